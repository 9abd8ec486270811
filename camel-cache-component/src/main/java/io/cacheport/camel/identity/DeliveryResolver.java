package io.cacheport.camel.identity;

import org.apache.camel.Exchange;
import org.apache.camel.Route;
import org.apache.camel.spi.UnitOfWork;
import org.jspecify.annotations.Nullable;

/** Recognises the messages of one kind of consumer. */
public interface DeliveryResolver {
    /**
     * Returns the delivery of an exchange that has just come from a consumer of this kind, or else null. It is asked at the
     * first step, on the consumer's thread, before a route can change the headers. It is asked for all other exchanges
     * too, so it must say no quickly.
     */
    @Nullable
    Delivery of(Exchange exchange);

    /** Whether the endpoint that made an exchange is that of its route, and not one that a {@code ConsumerTemplate} has asked. */
    static boolean isInRouteOfItsConsumer(Exchange exchange) {
        UnitOfWork work = exchange.getUnitOfWork();
        Route route = work == null ? null : work.getRoute();
        return route != null && route.getEndpoint().equals(exchange.getFromEndpoint());
    }
}
