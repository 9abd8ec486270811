package io.cacheport.camel;

import io.cacheport.store.RequestId;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangePropertyKey;
import org.apache.camel.Message;
import org.apache.camel.spi.CamelEvent;
import org.apache.camel.support.EventNotifierSupport;
import org.jspecify.annotations.Nullable;

/**
 * Gives the parts of a split, which inherit one header, request ids of their own.
 *
 * <p>A part knows only its index in the innermost split. So that the parts of nested splits differ too, this listens for
 * new exchanges and adds each one's index to a path that it has inherited.
 */
final class RequestIds extends EventNotifierSupport {
    private static final String PATH = "CamelCacheSplitPath";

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
            exchange.setProperty(PATH, exchange.getProperty(PATH, "", String.class) + "/" + index);
        }
    }

    static @Nullable RequestId of(Exchange exchange) {
        Message message = exchange.getMessage();
        String id = message.hasHeaders() ? message.getHeader(CacheConstants.REQUEST_ID, String.class) : null;
        if (id == null || id.isBlank()) {
            return null;
        }
        // The path comes first and has no spaces, so no id can be mistaken for a part of another.
        return new RequestId(
                exchange.getProperty(PATH, "", String.class) + " " + id,
                message.getHeader(CacheConstants.REQUEST_QUEUE, String.class));
    }

    static void useUp(Message message) {
        message.removeHeader(CacheConstants.REQUEST_ID);
        message.removeHeader(CacheConstants.REQUEST_QUEUE);
    }
}
