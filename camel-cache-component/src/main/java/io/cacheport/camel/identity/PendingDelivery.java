package io.cacheport.camel.identity;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.cacheport.engine.Releases;
import io.cacheport.engine.RunningCache;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * A delivery of a message that its consumer keeps until it is done with it, as a file or a row of a table is kept.
 *
 * <p>Until then the message may come again at any time, so caches hold all its ids. Afterwards an equal message is a new
 * one, so they must hold none. A part that is still in a queue by then may be a repeat, so the release waits for the
 * copies that {@linkplain #hold hold} it, and for a write that is under way. Any later write has no identity.
 */
final class PendingDelivery implements Delivery {
    private final String name;
    private final Map<String, PendingDelivery> held;
    private final Identity.Pending identity;
    private final CopyOnWriteArrayList<Releases> written = new CopyOnWriteArrayList<>();

    /** Calls to caches share it, and {@link #release} takes it alone. */
    private final ReentrantReadWriteLock calls = new ReentrantReadWriteLock();

    private volatile boolean isReleased;

    @GuardedBy("this")
    private boolean isConsumed;

    @GuardedBy("this")
    private int holds;

    /** Takes its name, and the map in which it is found by that while copies hold it. */
    PendingDelivery(String name, Map<String, PendingDelivery> held) {
        this.name = name;
        this.held = held;
        this.identity = new Identity.Pending(name);
    }

    @Override
    public Identity identity() {
        return isReleased ? Identity.NONE : identity;
    }

    @Override
    public Deferral deferral() {
        return isReleased ? Deferral.NONE : Deferral.UNTIL_PARTS_END;
    }

    @Override
    public void beginCall() {
        calls.readLock().lock();
    }

    @Override
    public void wrote(RunningCache cache) {
        if (!isReleased && !written.contains(cache.releases())) {
            cache.releases().settle(identity.origin());
            written.addIfAbsent(cache.releases());
        }
    }

    @Override
    public void endCall() {
        calls.readLock().unlock();
    }

    @Override
    public synchronized Runnable hold() {
        if (holds++ == 0 && !isReleased) {
            held.put(name, this);
        }
        return this::endHold;
    }

    private void endHold() {
        synchronized (this) {
            if (--holds > 0) {
                return;
            }
            if (!isConsumed) {
                held.remove(name, this);
                return;
            }
        }
        release();
    }

    synchronized boolean isConsumed() {
        return isConsumed;
    }

    /** Takes note that the consumer will not deliver the message again. It never fails. */
    void done() {
        synchronized (this) {
            isConsumed = true;
            if (holds > 0) {
                return;
            }
        }
        release();
    }

    /** Has the caches forget its ids, once. A second caller waits for the first. */
    void release() {
        // A hold can end inside a call, in a route on a port. That call's write has been made.
        Lock lock = calls.getReadHoldCount() > 0 ? calls.readLock() : calls.writeLock();
        lock.lock();
        try {
            isReleased = true;
        } finally {
            lock.unlock();
        }
        synchronized (written) {
            written.forEach(cache -> cache.release(identity.origin()));
            written.clear();
        }
        held.remove(name, this);
    }
}
