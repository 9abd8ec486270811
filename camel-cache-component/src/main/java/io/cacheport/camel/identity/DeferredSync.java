package io.cacheport.camel.identity;

import io.cacheport.engine.RunningCache;
import io.cacheport.store.StoreException;
import org.apache.camel.Exchange;

/**
 * Lets one sync of the database serve many writes, where the consumer's own log stands in for the database meanwhile.
 *
 * <p>A write must be in the database before anything acts on its reply, and before its consumer lets the message go. So a
 * step that only calls a cache does not wait for the database, but marks its exchange. The next step of that exchange syncs
 * first, unless it too only calls a cache. If there is no next step, the {@linkplain Delivery#deferral delivery} has the
 * sync made. A crash loses only writes whose messages will come again, together with their ids.
 */
final class DeferredSync {
    private static final String UNSYNCED = "CamelCacheUnsynced";

    private DeferredSync() {}

    /** Returns whether the write of a call may be synced later, and if so sees to it that it will be. */
    static boolean begin(Exchange exchange, Place call, RunningCache cache) {
        Delivery delivery = call.delivery();
        if (delivery == null || !call.isWholeStep() || !cache.sheet().isPersistent()) {
            return false;
        }
        boolean defers = switch (delivery.deferral()) {
            case NONE -> false;
            case UNTIL_PARTS_END -> call.numbering().whole().isInParts();
            case UNTIL_COMMIT -> true;
        };
        if (defers) {
            call.state().noteDeferred(cache);
            exchange.setProperty(UNSYNCED, true);
        }
        return defers;
    }

    /** Syncs before a step that may read a reply, and returns whether the step may run. */
    static boolean before(RouteNode step, Exchange exchange, Place outer) {
        if (outer.state().deferred().isEmpty() || step.sendsToCache() || exchange.getProperty(UNSYNCED) == null) {
            return true;
        }
        return sync(exchange, outer);
    }

    /** Passes the marks of parts on to their parent, which has their replies now. */
    static void after(RouteNode step, Exchange exchange, Place outer) {
        Delivery delivery = outer.delivery();
        if (delivery == null
                || !(step.gathersParts() || step.isLoop())
                || outer.state().deferred().isEmpty()) {
            return;
        }
        exchange.setProperty(UNSYNCED, true);
        if (delivery.deferral() == Delivery.Deferral.UNTIL_PARTS_END
                && !outer.numbering().whole().isInParts()) {
            sync(exchange, outer);
        }
    }

    private static boolean sync(Exchange exchange, Place place) {
        try {
            boolean isSynced = DeliveryWait.run(
                    place.delivery(), exchange, () -> place.state().deferred().forEach(RunningCache::sync));
            if (isSynced) {
                exchange.removeProperty(UNSYNCED);
            }
            return isSynced;
        } catch (StoreException e) {
            exchange.setException(e);
            return false;
        }
    }
}
