package io.cacheport.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cacheport.camel.CacheComponent;
import io.cacheport.time.Clock;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.lang.ref.SoftReference;
import java.time.Duration;
import java.util.regex.Pattern;
import javax.management.JMException;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ends the process with status 2 when only a restart can mend it, so that a supervisor restarts it. It halts, as an
 * orderly stop might hang and would save nothing: the broker's journal is made to survive a kill.
 *
 * <p>After an {@link OutOfMemoryError}, any library may be left half way through anything. Most of them swallow the
 * error, and the JVM's own switch for this can't be set by a jar and exits with 3. But the JVM clears every soft
 * reference before it runs out of heap, and HotSpot counts the errors that it has thrown. So the watchdog keeps a soft
 * reference, and when that has been cleared it asks for the count, which is too slow to ask for all the time. A
 * collector may clear the reference and still find room, and then nothing happens.
 */
final class Watchdog implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Watchdog.class);
    private static final Duration LOOK = Duration.ofMillis(200);

    /** The error is thrown some time after the reference is cleared, so the count is asked for more than once. */
    private static final int LOOKS_AFTER_A_CLEARING = 5;

    private static final Pattern COUNTED = Pattern.compile("OutOfMemoryError \\w+_errors=[1-9]");

    /** Made beforehand, as there may be no heap to make it in. */
    private final byte[] noHeap =
            "The heap is exhausted, so the server ends; give Java more, as in JAVA_OPTS=-Xmx2g\n".getBytes(UTF_8);

    private final PrintStream err;
    private volatile Runnable lastAct = () -> {};
    private final Thread heapWatcher = new Thread(this::watchHeap, "Watchdog");
    private final Thread.@Nullable UncaughtExceptionHandler earlierHandler =
            Thread.getDefaultUncaughtExceptionHandler();

    Watchdog(PrintStream err) {
        this.err = err;
        Thread.setDefaultUncaughtExceptionHandler(this::uncaught);
        heapWatcher.setDaemon(true);
        heapWatcher.start();
    }

    /** Registers a task to run, as far as it can, before the process ends for lack of heap. */
    void beforeHaltForHeap(Runnable act) {
        lastAct = act;
    }

    /** Ends the process if the caches' Hazelcast has died. */
    void checkStore(CacheComponent caches) {
        if (caches.hasLostStore()) {
            halt(
                    "Hazelcast has shut down under the caches, so the server ends; start it again\n".getBytes(UTF_8),
                    () -> {});
        }
    }

    /** Also sees the lack of native memory or of threads, and the error of the watchdog's own thread. */
    private void uncaught(Thread thread, Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof OutOfMemoryError) {
                halt(noHeap, lastAct);
            }
        }
        LOG.error("Thread {} has died", thread.getName(), failure);
    }

    private void watchHeap() {
        SoftReference<Object> canary = new SoftReference<>(new Object());
        int looksLeft = 0;
        try {
            while (true) {
                Clock.SYSTEM.pauseInterruptibly(LOOK);
                if (canary.get() == null) {
                    canary = new SoftReference<>(new Object());
                    looksLeft = LOOKS_AFTER_A_CLEARING;
                }
                if (looksLeft > 0) {
                    looksLeft--;
                    checkCount();
                }
            }
        } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
        }
    }

    private void checkCount() {
        try {
            Object info = ManagementFactory.getPlatformMBeanServer()
                    .invoke(new ObjectName("com.sun.management:type=DiagnosticCommand"), "vmInfo", null, null);
            if (COUNTED.matcher(info.toString()).find()) {
                halt(noHeap, lastAct);
            }
        } catch (JMException e) {
            LOG.debug("This JVM does not say whether it has run out of heap", e);
        }
    }

    private synchronized void halt(byte[] why, Runnable last) {
        try {
            err.write(why, 0, why.length);
            err.flush();
            last.run();
        } finally {
            Runtime.getRuntime().halt(Main.FAULT);
        }
    }

    @Override
    public void close() {
        heapWatcher.interrupt();
        Thread.setDefaultUncaughtExceptionHandler(earlierHandler);
    }
}
