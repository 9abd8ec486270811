package io.cacheport.memory;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.cacheport.time.Clock;
import io.cacheport.time.Deadline;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The queue for the heap that messages share.
 *
 * <p>Waiters that hold nothing are served first come, first served, so a large one is not starved. Only a waiter that
 * wants a tenth or less may go ahead if it fits, so that a large waiter does not stop all others.
 *
 * <p>Waiters that already hold bytes and need more go first, as they keep the others waiting. If the latest of them
 * could be served only out of what other waiters hold, it is refused at once, which prevents deadlock.
 */
final class Reservations {
    /** Waiters poll, as nothing signals when stored or spare bytes are freed. */
    private static final long LOOK_AGAIN_MILLIS = 100;

    private static final int SMALL_PARTS = 10;

    private final MemoryBudget budget;
    private final Clock clock;

    @GuardedBy("this")
    private final Deque<Object> waiting = new ArrayDeque<>();

    /** Changed only under the lock. */
    private final AtomicLong reserved = new AtomicLong();

    @GuardedBy("this")
    private long heldByWaiting;

    Reservations(MemoryBudget budget, Clock clock) {
        this.clock = clock;
        this.budget = budget;
    }

    /** Turns the bytes that a caller holds into those that it wants, and returns whether it could. */
    boolean acquire(long held, long wanted, Duration patience) {
        Deadline deadline = clock.deadlineIn(patience);
        Object waiter = enter(held);
        try {
            while (!take(waiter, held, wanted)) {
                if (patience.isZero()) {
                    return false;
                }
                budget.audit();
                budget.shrinkSpareTo(budget.spareBeside(reserved() - held + wanted));
                if (take(waiter, held, wanted)) {
                    break;
                }
                if (!pause(waiter, held, wanted, deadline.nanosLeft())) {
                    return false;
                }
            }
            return true;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        } finally {
            leave(waiter, held);
        }
    }

    private synchronized Object enter(long held) {
        Object waiter = new Object();
        if (held > 0) {
            waiting.addFirst(waiter);
        } else {
            waiting.addLast(waiter);
        }
        heldByWaiting += held;
        return waiter;
    }

    private synchronized void leave(Object waiter, long held) {
        waiting.remove(waiter);
        heldByWaiting -= held;
        notifyAll();
    }

    long reserved() {
        return reserved.get();
    }

    private synchronized boolean take(Object waiter, long held, long wanted) {
        boolean fits =
                (held > 0 || wanted <= budget.mostToReserve() / SMALL_PARTS || waiter.equals(waiting.peekFirst()))
                        && reserved() - held + wanted <= budget.reservable(budget.spare.get());
        if (fits) {
            reserved.addAndGet(wanted - held);
        }
        return fits;
    }

    /** Waits a moment, and returns whether to try again. */
    private synchronized boolean pause(Object waiter, long held, long wanted, long nanosLeft)
            throws InterruptedException {
        long outOfReach = held > 0 && waiter.equals(waiting.peekFirst()) ? heldByWaiting - held : 0;
        if (nanosLeft <= 0 || outOfReach + wanted > budget.mostToReserve()) {
            return false;
        }
        TimeUnit.NANOSECONDS.timedWait(this, Math.min(nanosLeft, TimeUnit.MILLISECONDS.toNanos(LOOK_AGAIN_MILLIS)));
        return true;
    }

    synchronized void release(long bytes) {
        reserved.addAndGet(-bytes);
        notifyAll();
    }
}
