package io.cacheport.camel;

import io.cacheport.table.Fault;
import io.cacheport.table.Rejection;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangePropertyKey;
import org.apache.camel.Message;
import org.apache.camel.support.DefaultProducer;
import org.jspecify.annotations.Nullable;

/**
 * Sends a message to a port, and its outcome to the {@code output} or {@code error} routes. A failure anywhere leaves
 * the message as it came, request id and all, so that it can be tried again.
 */
final class CacheProducer extends DefaultProducer {
    private static final List<String> USED_UP =
            List.of(CacheConstants.REPLY_FORMAT, CacheConstants.ERROR_CODE, CacheConstants.ERROR);

    private final CacheEndpoint endpoint;

    CacheProducer(CacheEndpoint endpoint) {
        super(endpoint);
        this.endpoint = endpoint;
    }

    @Override
    protected void doStart() throws Exception {
        super.doStart();
        endpoint.open();
    }

    @Override
    public void process(Exchange exchange) throws Exception {
        Cache cache = endpoint.cache();
        Incoming incoming = new Incoming(endpoint.getComponent(), cache.sheet(), endpoint, exchange);
        Object reply;
        try {
            reply = timed(cache, incoming);
        } catch (Rejection rejection) {
            reject(cache, incoming, exchange, rejection.faults());
            return;
        }
        String contentType = contentType(incoming, exchange.getMessage());
        if (endpoint.getPort() != Port.EXPORT) {
            cache.outlets().pass(Port.OUTPUT, exchange, copy -> {
                answer(copy.getMessage(), reply, contentType);
                label(copy.getMessage());
            });
        }
        answer(exchange.getMessage(), reply, contentType);
    }

    private @Nullable Object timed(Cache cache, Incoming incoming) throws IOException {
        LongConsumer latency = cache.latency();
        long start = latency == null ? 0 : System.nanoTime();
        try {
            return endpoint.getPort() == Port.CLEAR
                    ? clear(cache, incoming)
                    : cache.answer(endpoint.getPort(), incoming);
        } finally {
            if (latency != null) {
                latency.accept(System.nanoTime() - start);
            }
        }
    }

    private static Object clear(Cache cache, Incoming incoming) {
        long cleared = cache.clear(incoming.requestId());
        return incoming.wantsObjects() ? Map.of("cleared", cleared) : "{\"cleared\":" + cleared + "}";
    }

    private void reject(Cache cache, Incoming incoming, Exchange exchange, List<Fault> faults) throws Exception {
        cache.count(Counter.REJECTIONS, 1);
        CacheRejectedException rejected = new CacheRejectedException(faults, incoming.rejection(faults));
        String contentType = contentType(incoming, exchange.getMessage());
        boolean taken = endpoint.getOnReject() != OnReject.THROW
                && cache.outlets().pass(Port.ERROR, exchange, copy -> blame(copy, rejected));
        blame(exchange, rejected);
        if (!taken) {
            throw rejected;
        }
        setBody(exchange.getMessage(), rejected.reply(), contentType);
        exchange.setRouteStop(true);
    }

    /** Returns the content type that the reply must carry, or null if the request's own, or none, will do. */
    private static @Nullable String contentType(Incoming incoming, Message request) {
        return request.hasHeaders() && incoming.changesFormat()
                ? incoming.formatOfReply().contentType()
                : null;
    }

    private static void answer(Message message, @Nullable Object reply, @Nullable String contentType) {
        useUpHeaders(message);
        setBody(message, reply, contentType);
    }

    private static void setBody(Message message, @Nullable Object body, @Nullable String contentType) {
        message.setBody(body);
        if (contentType != null) {
            message.setHeader(Exchange.CONTENT_TYPE, contentType);
        }
    }

    private void blame(Exchange exchange, CacheRejectedException rejected) {
        Message message = exchange.getMessage();
        useUpHeaders(message);
        label(message);
        message.setHeader(CacheConstants.ERROR_CODE, rejected.code().toString());
        message.setHeader(CacheConstants.ERROR, rejected.getMessage());
        exchange.setProperty(ExchangePropertyKey.EXCEPTION_CAUGHT, rejected);
    }

    private void label(Message message) {
        message.setHeader(CacheConstants.NAME, endpoint.getName());
        message.setHeader(CacheConstants.PORT, endpoint.getPort().toString());
    }

    private static void useUpHeaders(Message message) {
        if (message.hasHeaders()) {
            RequestIds.useUp(message);
            USED_UP.forEach(message::removeHeader);
        }
    }
}
