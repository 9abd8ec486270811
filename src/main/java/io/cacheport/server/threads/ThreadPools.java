package io.cacheport.server.threads;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.camel.util.concurrent.CamelThreadFactory;

/** The two kinds of pool that the server has. */
public final class ThreadPools {
    private static final long IDLE_SECONDS = 5;

    private ThreadPools() {}

    /**
     * Returns a pool in which no task waits for a thread, and idle threads end soon. Its users bound how many tasks
     * there are. Once it is shut down, it drops tasks.
     */
    public static ExecutorService elastic(String name) {
        return new ThreadPoolExecutor(
                0,
                Integer.MAX_VALUE,
                IDLE_SECONDS,
                TimeUnit.SECONDS,
                new SynchronousQueue<>(),
                daemons(name),
                new ThreadPoolExecutor.DiscardPolicy());
    }

    /** Returns one thread for tasks that never block. Once it is shut down, it drops tasks. */
    public static ScheduledExecutorService timer(String name) {
        ScheduledThreadPoolExecutor timer =
                new ScheduledThreadPoolExecutor(1, daemons(name), new ThreadPoolExecutor.DiscardPolicy());
        timer.setRemoveOnCancelPolicy(true);
        return timer;
    }

    private static CamelThreadFactory daemons(String name) {
        return new CamelThreadFactory("#name# #counter#", name, true);
    }
}
