package io.cacheport.camel.identity;

import io.cacheport.camel.CacheRejectedException;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangeExtension;
import org.apache.camel.ExchangePropertyKey;
import org.apache.camel.support.ExchangeHelper;

/**
 * How an exchange is ended once the {@code error} route has taken its rejection.
 *
 * <p>Camel ends an exchange by flags on it. A split, multicast or recipient list reads the same flags on its parts: with
 * {@code stopOnException} it drops the parts that follow, and an aggregation strategy copies the flags to the parent, which
 * then ends too. So a part loses the flag that stops it as soon as it is back among the part's own steps, and {@link
 * PlaceTracker} skips the rest of those. It stays marked as a handled failure, so that an idempotent consumer forgets it, and
 * the parent loses that mark if it has inherited it.
 */
public enum RejectionStop {
    /** As a dead letter channel ends it. */
    AS_HANDLED,
    /** As the step {@code stop} ends it. In a failure handler, the other way would pass that failure off as handled. */
    AS_STOPPED;

    private static final String PROPERTY = "CamelCacheRejectionStop";

    /** Ends an exchange that stands under a guard. */
    public static void stop(Exchange exchange, Place.Guard guard, CacheRejectedException rejected) {
        if (guard == Place.Guard.HANDLING) {
            exchange.setProperty(PROPERTY, AS_STOPPED);
            exchange.setRouteStop(true);
            return;
        }
        exchange.setProperty(PROPERTY, AS_HANDLED);
        exchange.setProperty(ExchangePropertyKey.EXCEPTION_CAUGHT, rejected);
        ExchangeHelper.setFailureHandled(exchange);
        exchange.getExchangeExtension().setErrorHandlerHandled(true);
    }

    /** Takes the flag that would stop other parts off a part, and returns whether a rejection had ended it. */
    static boolean liftFrom(Exchange part) {
        Object stop = part.getProperty(PROPERTY);
        if (stop == AS_STOPPED && part.isRouteStop()) {
            part.setRouteStop(false);
            return true;
        }
        ExchangeExtension flags = part.getExchangeExtension();
        if (stop == AS_HANDLED && Boolean.TRUE.equals(flags.getErrorHandlerHandled())) {
            flags.setErrorHandlerHandled(null);
            return true;
        }
        return false;
    }

    /** Takes off a parent what it has inherited from a rejected part. Its error handler would ignore a later failure otherwise. */
    static void clearFrom(Exchange parent) {
        ExchangeExtension flags = parent.getExchangeExtension();
        if (parent.removeProperty(PROPERTY) == AS_HANDLED && !flags.isErrorHandlerHandledSet()) {
            flags.setFailureHandled(false);
        }
    }
}
