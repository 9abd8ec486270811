package io.cacheport.memory;

import com.google.errorprone.annotations.concurrent.GuardedBy;

/** What some caches take of a {@link MemoryBudget} by being open, however empty they are. It counts as stored bytes. */
public final class Overhead implements AutoCloseable {
    private final MemoryBudget budget;

    @GuardedBy("this")
    private long taken;

    /** Begins with nothing taken. */
    public Overhead(MemoryBudget budget) {
        this.budget = budget;
    }

    /** Takes these bytes if there is room for them, and returns whether there was. */
    public synchronized boolean take(long bytes) {
        boolean fits = budget.takeOverhead(bytes);
        taken += fits ? bytes : 0;
        return fits;
    }

    /** Gives back bytes that were taken. */
    public synchronized void release(long bytes) {
        taken -= bytes;
        budget.releaseOverhead(bytes);
    }

    /** Returns what to tell the user of a cache for which {@link #take} found no room. */
    public static String refusal(String cache, long bytes) {
        return "The heap has no room to open " + cache + ", which needs " + (bytes >> 10)
                + " KB even while it is empty; raise -Xmx, or run fewer caches or shards";
    }

    @Override
    public synchronized void close() {
        release(taken);
    }
}
