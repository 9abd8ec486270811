package io.cacheport.camel.identity;

import io.cacheport.engine.Releases;
import io.cacheport.engine.RunningCache;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * A delivery of a message that its consumer keeps until it is done with it, as a file or a row of a table is kept.
 *
 * <p>Until then the message may come again at any time, so caches hold all its ids. Afterwards an equal message is a new
 * one, so they must hold none. A part that is still in a queue by then has no identity, as nothing would deliver it
 * again. A write that is under way would leave its id behind, so the release waits for it.
 */
final class PendingDelivery implements Delivery {
    private final Identity.Pending identity;
    private final CopyOnWriteArrayList<Releases> written = new CopyOnWriteArrayList<>();

    /** Calls to caches share it, and {@link #done} takes it alone. */
    private final ReadWriteLock calls = new ReentrantReadWriteLock();

    private volatile boolean isDone;

    /** Takes words that are the same when the message comes again, and for no other message. */
    PendingDelivery(String name) {
        identity = new Identity.Pending(name);
    }

    @Override
    public Identity identity() {
        return isDone ? Identity.NONE : identity;
    }

    @Override
    public Deferral deferral() {
        return isDone ? Deferral.NONE : Deferral.UNTIL_PARTS_END;
    }

    @Override
    public void beginCall() {
        calls.readLock().lock();
    }

    @Override
    public void wrote(RunningCache cache) {
        if (!isDone && !written.contains(cache.releases())) {
            cache.releases().settle(identity.origin());
            written.addIfAbsent(cache.releases());
        }
    }

    @Override
    public void endCall() {
        calls.readLock().unlock();
    }

    /** Takes note that the consumer will not deliver the message again. It never fails. */
    void done() {
        calls.writeLock().lock();
        try {
            isDone = true;
        } finally {
            calls.writeLock().unlock();
        }
        written.forEach(cache -> cache.release(identity.origin()));
    }
}
