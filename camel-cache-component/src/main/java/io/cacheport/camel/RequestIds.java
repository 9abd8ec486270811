package io.cacheport.camel;

import io.cacheport.shard.RequestId;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangePropertyKey;
import org.apache.camel.Message;
import org.apache.camel.spi.CamelEvent;
import org.apache.camel.spi.UnitOfWork;
import org.apache.camel.support.EventNotifierSupport;
import org.apache.camel.support.SynchronizationAdapter;
import org.jspecify.annotations.Nullable;

/**
 * Gives the parts of a split, which inherit one header, request ids of their own.
 *
 * <p>A part knows only its index in the innermost split. So that the parts of nested splits differ too, this listens for
 * new exchanges and adds each one's index to a path that it has inherited.
 */
final class RequestIds extends EventNotifierSupport {
    private static final String PATH = "CamelCacheSplitPath";
    private static final Map<UnitOfWork, Map<String, Integer>> OCCURRENCES =
            Collections.synchronizedMap(new WeakHashMap<>());

    /** The split indexes that lead to an exchange. Its copies inherit them. */
    private record Path(String owner, String steps) {}

    RequestIds() {
        setIgnoreCamelContextEvents(true);
        setIgnoreRouteEvents(true);
        setIgnoreServiceEvents(true);
        setIgnoreStepEvents(true);
        setIgnoreExchangeCompletedEvent(true);
        setIgnoreExchangeFailedEvents(true);
        setIgnoreExchangeRedeliveryEvents(true);
        setIgnoreExchangeSendingEvents(true);
        setIgnoreExchangeSentEvents(true);
    }

    @Override
    public boolean isEnabled(CamelEvent event) {
        return event instanceof CamelEvent.ExchangeCreatedEvent;
    }

    @Override
    public void notify(CamelEvent event) {
        Exchange exchange = ((CamelEvent.ExchangeEvent) event).getExchange();
        Object index = exchange.getProperty(ExchangePropertyKey.SPLIT_INDEX);
        if (index != null) {
            extendPath(exchange, "/" + index);
        }
    }

    private static void extendPath(Exchange exchange, String step) {
        exchange.setProperty(PATH, new Path(exchange.getExchangeId(), inherited(exchange) + step));
    }

    private static String inherited(Exchange exchange) {
        return exchange.getProperty(PATH) instanceof Path path ? path.steps : "";
    }

    /** Camel tells nobody of a part that shares its parent's unit of work, so such a part gets its step here. */
    private static String path(Exchange exchange) {
        Object index = exchange.getProperty(ExchangePropertyKey.SPLIT_INDEX);
        boolean hasOwnStep =
                exchange.getProperty(PATH) instanceof Path path && path.owner.equals(exchange.getExchangeId());
        if (index != null && !hasOwnStep) {
            boolean nested = exchange.getProperty(ExchangePropertyKey.AGGREGATION_STRATEGY) instanceof Map<?, ?> splits
                    && splits.size() > 1;
            extendPath(exchange, "/" + index + (nested ? "#" + occurrence(exchange, index) : ""));
        }
        return inherited(exchange);
    }

    /** Where the outer index is lost, counts the parts of a delivery that have the same inner one. */
    private static int occurrence(Exchange part, Object index) {
        UnitOfWork shared = Objects.requireNonNull(part.getUnitOfWork());
        Map<String, Integer> counts = OCCURRENCES.computeIfAbsent(shared, unused -> {
            shared.addSynchronization(new SynchronizationAdapter() {
                @Override
                public void onDone(Exchange done) {
                    OCCURRENCES.remove(shared);
                }
            });
            return new ConcurrentHashMap<>();
        });
        return counts.merge(
                part.getMessage().getHeader(Exchange.REDELIVERY_COUNTER) + inherited(part) + "/" + index,
                1,
                Integer::sum);
    }

    static @Nullable RequestId of(Exchange exchange) {
        Message message = exchange.getMessage();
        String id = message.hasHeaders() ? message.getHeader(CacheConstants.REQUEST_ID, String.class) : null;
        if (id == null || id.isBlank()) {
            return null;
        }
        // The path comes first and has no spaces, so no id can be mistaken for a part of another.
        return new RequestId(path(exchange) + " " + id, message.getHeader(CacheConstants.REQUEST_QUEUE, String.class));
    }

    static void useUp(Message message) {
        message.removeHeader(CacheConstants.REQUEST_ID);
        message.removeHeader(CacheConstants.REQUEST_QUEUE);
    }
}
