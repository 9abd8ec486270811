package io.cacheport.store.journal;

import io.cacheport.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;

/**
 * Lets one caller at a time store a shard's commits, while the rest wait.
 *
 * <p>Busy senders come back as soon as they are answered. If a turn began as soon as the last had ended, they would just
 * miss it, and each write would wait for two transactions. So a turn gathers as many callers as there were at the end of
 * the last, but waits no longer after that end than a turn takes. A sender that is alone never waits.
 */
final class StoreTurns {
    /** Stands for every commit that has been made. No other caller's turn stores that. */
    static final long ALL = Long.MAX_VALUE;

    private final Clock clock;
    private final LongSupplier stored;
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition ended = lock.newCondition();

    /** For each caller that needs a turn, the commit that it waits for. The lock guards this, and the fields below. */
    private final List<Long> waiting = new ArrayList<>();

    private boolean isTaken;
    private long began;
    private long storedBefore;
    private long lastTook;
    private int expected;
    private long gathersUntil;

    /** Whether a caller will wake when the gathering ends, so that the others need not. */
    private boolean isWatched;

    /** {@code stored} gives the last commit that the database has. */
    StoreTurns(Clock clock, LongSupplier stored) {
        this.clock = clock;
        this.stored = stored;
    }

    /** Waits for the turn. Returns false if another caller has stored this commit meanwhile. */
    boolean take(long commit) throws InterruptedException {
        lock.lock();
        try {
            if (isStored(commit)) {
                return false;
            }
            waiting.add(commit);
        } finally {
            lock.unlock();
        }
        clock.beforeBlocking(() -> mayGoOn(commit));
        lock.lock();
        try {
            await(commit);
            if (isStored(commit)) {
                return false;
            }
            isTaken = true;
            began = clock.nanos();
            storedBefore = stored.getAsLong();
            return true;
        } finally {
            waiting.remove(Long.valueOf(commit));
            lock.unlock();
        }
    }

    private boolean isStored(long commit) {
        return commit <= stored.getAsLong();
    }

    /** A gathered turn goes to the last caller to come. So one that needs a turn of its own can't wait for that. */
    private boolean mayGoOn(long commit) {
        return isStored(commit) || (!isTaken && (commit == ALL || hasGathered()));
    }

    private boolean hasGathered() {
        return waiting.size() >= expected || gathersUntil - clock.nanos() <= 0;
    }

    private void await(long commit) throws InterruptedException {
        while (!mayGoOn(commit)) {
            if (isTaken || isWatched) {
                ended.await();
                continue;
            }
            isWatched = true;
            try {
                ended.awaitNanos(gathersUntil - clock.nanos());
            } finally {
                isWatched = false;
                if (!isTaken) {
                    ended.signal(); // if this caller leaves, another must watch
                }
            }
        }
    }

    /** Ends the turn. If it has stored nothing, nobody is answered and comes back, so the next begins at once. */
    void end() {
        lock.lock();
        try {
            long now = clock.nanos();
            // The shorter of two, as a turn that has met a checkpoint or an outage says nothing about the next.
            gathersUntil = now + Math.min(now - began, lastTook);
            lastTook = now - began;
            expected = stored.getAsLong() > storedBefore ? waiting.size() + 1 : 0;
            waiting.removeIf(this::isStored);
            isTaken = false;
            ended.signalAll();
        } finally {
            lock.unlock();
        }
    }
}
