package io.cacheport.camel;

import io.cacheport.store.StoreException;
import io.cacheport.value.Words;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangePattern;
import org.apache.camel.support.ExchangeHelper;
import org.apache.camel.support.MessageHelper;

/** The routes that start from one cache's {@code output} and {@code error} ports. Each gets its own copy of a message, on the sender's thread. */
final class PortRoutes {
    private final List<CacheConsumer> consumers = new CopyOnWriteArrayList<>();

    /** Whether any route gets copies of senders' exchanges. */
    boolean hasRoutes() {
        return !consumers.isEmpty();
    }

    /**
     * Checks that no route on a port is suspended. A route that is suspended after the check still gets the message.
     *
     * @throws StoreException if a route is suspended, which tells senders to try again later
     */
    void checkNotSuspended(Port port) {
        for (CacheConsumer consumer : consumers) {
            if (consumer.isSuspendedOn(port)) {
                throw new StoreException(
                        StoreException.Kind.UNAVAILABLE,
                        consumer.cacheName() + ": its " + port + " route " + Words.quote(consumer.getRouteId())
                                + " is suspended, so nothing was applied; send the message again when it has resumed");
            }
        }
    }

    void add(CacheConsumer consumer) {
        if (!consumers.contains(consumer)) {
            consumers.add(consumer);
        }
    }

    void remove(CacheConsumer consumer) {
        consumers.remove(consumer);
    }

    /**
     * Gives a copy of an exchange to each route on a port, and returns whether there was one.
     *
     * @throws Exception whatever a route failed with
     */
    boolean pass(Port port, Exchange exchange, Consumer<Exchange> prepare) throws Exception {
        boolean taken = false;
        for (CacheConsumer consumer : consumers) {
            if (consumer.listensOn(port)) {
                Exchange copy = ExchangeHelper.createCorrelatedCopy(exchange, false);
                copy.setPattern(ExchangePattern.InOnly);
                prepare.accept(copy);
                consumer.take(copy);
                MessageHelper.resetStreamCache(exchange.getMessage());
                if (copy.getException() != null) {
                    throw copy.getException();
                }
                taken = true;
            }
        }
        return taken;
    }
}
