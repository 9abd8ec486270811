package io.cacheport.camel;

import static java.util.Objects.requireNonNull;

import io.cacheport.camel.identity.DeliveryWait;
import io.cacheport.camel.identity.Place;
import io.cacheport.camel.operation.TableOperation;
import io.cacheport.memory.Reservation;
import java.io.IOException;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.RuntimeCamelException;
import org.apache.camel.support.ExpressionAdapter;
import org.jspecify.annotations.Nullable;

/** The lookup of a {@code get} endpoint, as a value. It leaves the exchange as it is, and tells no route on a port. */
final class LookupExpression extends ExpressionAdapter {
    private interface Question {
        @Nullable
        Object ask(TableOperation operation, Reservation reservation) throws IOException;
    }

    private final String uri;
    private volatile @Nullable CacheEndpoint endpoint;
    private volatile boolean isOpen;

    LookupExpression(String uri) {
        this.uri = uri;
    }

    /** The sheet may come with a later endpoint, so the options are checked once all routes are built, before any takes a message. */
    @Override
    public void init(CamelContext context) {
        if (endpoint != null) {
            return;
        }
        CacheEndpoint get = context.getEndpoint(uri, CacheEndpoint.class);
        if (get.getToHeader() != null || get.getToVariable() != null) {
            throw new IllegalArgumentException(get.getName()
                    + ": the language cache gives its result as a value; take out toHeader and toVariable");
        }
        endpoint = get;
        try {
            context.addStartupListener((started, wasRunning) -> open());
        } catch (Exception e) {
            throw RuntimeCamelException.wrapRuntimeException(e);
        }
    }

    private CacheEndpoint open() {
        CacheEndpoint get = requireNonNull(endpoint);
        if (!isOpen) {
            get.open();
            isOpen = true;
        }
        return get;
    }

    @Override
    public @Nullable Object evaluate(Exchange exchange) {
        return ask(exchange, TableOperation::result);
    }

    @Override
    public boolean matches(Exchange exchange) {
        return Boolean.TRUE.equals(ask(exchange, TableOperation::finds));
    }

    private @Nullable Object ask(Exchange exchange, Question question) {
        init(exchange.getContext());
        CacheEndpoint get = open();
        return DeliveryWait.evaluate(Place.deliveryOf(exchange), exchange, () -> ask(get, exchange, question));
    }

    private static @Nullable Object ask(CacheEndpoint get, Exchange exchange, Question question) {
        CacheComponent caches = get.getComponent();
        TableCache cache = (TableCache) get.cache();
        try (Reservation reservation = caches.budget().newReservation()) {
            reservation.enter();
            try {
                return cache.evaluate(exchange, table -> {
                    TableOperation lookup = new TableOperation(
                            table,
                            get.plan(table.sheet()),
                            caches.loaders().of(table.sheet()),
                            false,
                            caches.running().mappers(),
                            exchange,
                            new TransportContext(reservation));
                    return question.ask(lookup, reservation);
                });
            } finally {
                reservation.leave();
            }
        }
    }

    @Override
    public String toString() {
        return uri;
    }
}
