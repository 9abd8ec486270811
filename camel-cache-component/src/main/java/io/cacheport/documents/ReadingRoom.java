package io.cacheport.documents;

import io.cacheport.store.StoreException;
import java.lang.ref.WeakReference;

/**
 * Holds heap for a large document while it is put together. Readers keep what they have read for as long as they like,
 * so it is the real heap that is asked, and not the caches' budget.
 */
final class ReadingRoom implements AutoCloseable {
    private static final long HEAP = Runtime.getRuntime().maxMemory();
    private static final long SMALL = HEAP / 64;

    /** What is left for all other threads, Hazelcast's among them. */
    private static final long MARGIN = HEAP / 10;

    private static long held;

    private final long bytes;

    private ReadingRoom(long bytes) {
        this.bytes = bytes;
    }

    /**
     * Takes room until it is closed.
     *
     * @throws StoreException if there is none now
     */
    static ReadingRoom of(long bytes) {
        if (bytes <= SMALL) {
            return new ReadingRoom(0);
        }
        synchronized (ReadingRoom.class) {
            if (!fits(bytes) && collect() && !fits(bytes)) {
                throw new StoreException(
                        StoreException.Kind.BUSY,
                        "This server has no heap free to read a document of that size now;"
                                + " try again, read fewer at once, or raise -Xmx");
            }
            held += bytes;
        }
        return new ReadingRoom(bytes);
    }

    private static boolean fits(long bytes) {
        Runtime runtime = Runtime.getRuntime();
        return runtime.totalMemory() - runtime.freeMemory() + held + bytes <= HEAP - MARGIN;
    }

    /** Returns whether there was a collection. Where the JVM is told to ignore the call, garbage must refuse nobody. */
    private static boolean collect() {
        WeakReference<Object> witness = new WeakReference<>(new Object());
        System.gc();
        return witness.refersTo(null);
    }

    @Override
    public void close() {
        if (bytes > 0) {
            synchronized (ReadingRoom.class) {
                held -= bytes;
            }
        }
    }
}
