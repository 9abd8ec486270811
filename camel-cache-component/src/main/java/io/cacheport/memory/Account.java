package io.cacheport.memory;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.lang.ref.WeakReference;

/** What one holder takes of a {@link MemoryBudget}. */
public final class Account implements AutoCloseable {
    /** The kinds of spare bytes, in the order in which they are freed. */
    public enum Spare {
        /** Replies that are kept for repeats, except each sender's newest. */
        OLDER_REPLIES,
        /** Indexes that can be built again. */
        INDEXES,
        /**
         * The newest replies, which a retry would ask for, and the commits that a database or a replica would ask for.
         */
        NEWEST_REPLIES
    }

    /** Something that takes heap. */
    public interface Holder {
        /** Frees about this many spare bytes of a kind, if the holder has them, and updates its account. */
        default void giveWay(Spare kind, long bytes) {}
    }

    private final MemoryBudget budget;
    private final WeakReference<Holder> holder;

    @GuardedBy("this")
    private long stored;

    @GuardedBy("this")
    private long spare;

    @GuardedBy("this")
    private long packed;

    @GuardedBy("this")
    private long requestIds;

    @GuardedBy("this")
    private boolean closed;

    Account(MemoryBudget budget, Holder holder) {
        this.budget = budget;
        this.holder = new WeakReference<>(holder);
    }

    /**
     * Says what the holder takes now.
     *
     * @param packedBytes the holder's size when serialised, if it may have to move to another member, or else 0
     */
    public synchronized void set(long storedBytes, long spareBytes, long packedBytes) {
        if (closed) {
            return;
        }
        if (storedBytes != stored) {
            budget.stored.addAndGet(storedBytes - stored);
        }
        if (spareBytes != spare) {
            budget.spare.addAndGet(spareBytes - spare);
        }
        if (packedBytes > packed) {
            budget.largestPacked.accumulateAndGet(packedBytes, Math::max);
        }
        stored = storedBytes;
        spare = spareBytes;
        packed = packedBytes;
    }

    /** Says how many of the stored bytes are request ids. */
    public synchronized void setRequestIds(long bytes) {
        if (!closed && bytes != requestIds) {
            budget.requestIds.addAndGet(bytes - requestIds);
            requestIds = bytes;
        }
    }

    /** Adds to the stored bytes. A negative number subtracts. */
    public synchronized void add(long storedBytes) {
        set(Math.max(stored + storedBytes, 0), spare, packed);
    }

    synchronized long spare() {
        return spare;
    }

    synchronized long packed() {
        return packed;
    }

    void giveWay(Spare kind, long bytes) {
        Holder live = holder.get();
        if (live == null) {
            close();
        } else {
            live.giveWay(kind, bytes);
        }
    }

    void closeIfCollected() {
        if (holder.refersTo(null)) {
            close();
        }
    }

    /** Returns all the account's bytes to the budget. */
    @Override
    public synchronized void close() {
        set(0, 0, 0);
        setRequestIds(0);
        closed = true;
        budget.forget(this);
    }
}
