package io.cacheport.memory;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The heap that one message and its reply may take until it is closed. One thread at a time uses it. The first megabyte
 * is not counted, so that a small message touches nothing shared.
 */
public final class Reservation implements AutoCloseable {
    /** The bytes that any message may take without holding them. */
    public static final long UNCOUNTED = 1 << 20;

    private static final Duration PATIENCE = Duration.ofSeconds(30);

    /** Reserve more than half, so that only one large message runs at a time and two can't deadlock. */
    private static final double MOST_FOR_A_BODY = 0.51;

    private static final ThreadLocal<@Nullable Reservation> INNERMOST = new ThreadLocal<>();

    private final MemoryBudget budget;
    private volatile long held;
    private @Nullable Reservation outer;

    Reservation(MemoryBudget budget) {
        this.budget = budget;
    }

    /**
     * Marks this thread as working on the message until {@link #leave}. A cache step that a loader or an output route
     * runs on this thread must not wait for this heap, which is freed only after that step. The thread is the only link
     * between the two: the user's route may send a new exchange, as a bean with a producer template does.
     */
    public void enter() {
        outer = INNERMOST.get();
        INNERMOST.set(this);
    }

    /** Ends what {@link #enter} began. */
    public void leave() {
        INNERMOST.set(outer);
        outer = null;
    }

    private long heldFurtherOut() {
        return outer == null ? 0 : outer.heldFurtherOut() + (outer.budget.equals(budget) ? outer.held : 0);
    }

    /** Returns the bytes that may be taken. */
    public long bytes() {
        return Math.max(held, UNCOUNTED);
    }

    /** Returns the most that the reservation could grow to, however long it waited. */
    public long most() {
        return Math.max(budget.mostToReserve() - heldFurtherOut(), bytes());
    }

    /** Grows to this many bytes, waiting in line for up to half a minute, and returns whether it succeeded. */
    public boolean growTo(long bytes) {
        return growTo(bytes, PATIENCE);
    }

    /**
     * Grows to this many bytes, waiting in line for up to {@code patience}, and returns whether it succeeded. With a
     * zero duration, it takes only what is free now.
     */
    public boolean growTo(long bytes, Duration patience) {
        if (bytes > bytes()
                && budget.reservations.acquire(held + heldFurtherOut(), bytes + heldFurtherOut(), patience)) {
            held = bytes;
        }
        return bytes <= bytes();
    }

    /** Grows, as {@link #growTo(long)} does, to what reading a message of this size is likely to take. */
    public boolean growForBody(long bodyBytes) {
        long likely = bodyBytes * HeapEstimates.PER_BODY_BYTE;
        return likely <= bytes() || growTo(Math.min(likely, (long) (most() * MOST_FOR_A_BODY)));
    }

    /** Releases all but this many bytes. */
    public void shrinkTo(long bytes) {
        if (held > bytes) {
            release(bytes <= UNCOUNTED ? 0 : bytes);
        }
    }

    private synchronized void release(long kept) {
        if (held > kept) {
            budget.reservations.release(held - kept);
            held = kept;
        }
    }

    /** Releases everything. Any thread may call this, any number of times. */
    @Override
    public void close() {
        shrinkTo(0);
    }
}
