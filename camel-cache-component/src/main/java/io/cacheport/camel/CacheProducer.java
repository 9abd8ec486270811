package io.cacheport.camel;

import io.cacheport.table.Fault;
import io.cacheport.table.Rejection;
import java.io.IOException;
import java.util.List;
import java.util.function.LongConsumer;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangePropertyKey;
import org.apache.camel.Message;
import org.apache.camel.support.DefaultProducer;
import org.apache.camel.support.ExchangeHelper;
import org.jspecify.annotations.Nullable;

/**
 * Sends a message to a port, and its outcome to the {@code output} or {@code error} routes. A failure anywhere leaves
 * the message as it came, request id and all, so that it can be tried again.
 */
final class CacheProducer extends DefaultProducer {
    private static final List<String> USED_UP =
            List.of(CacheConstants.REPLY_FORMAT, CacheConstants.ERROR_CODE, CacheConstants.ERROR);

    /** Where a reply waits when an output route has failed, so that Camel's redelivery does not apply the message again. */
    private static final String UNDELIVERED = "CamelCacheUndelivered";

    private record Applied(
            CacheProducer by, Dialogue dialogue, @Nullable Object reply) {}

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
        if (exchange.hasProperties()
                && exchange.removeProperty(UNDELIVERED) instanceof Applied earlier
                && earlier.by.equals(this)
                && ExchangeHelper.isRedelivered(exchange)) {
            deliver(cache, exchange, earlier);
            return;
        }
        Dialogue dialogue = cache instanceof TableCache table
                ? new TableDialogue(table, endpoint, exchange)
                : new DocumentDialogue((DocumentCache) cache, endpoint, exchange);
        Object reply;
        try {
            if (exchange.hasProperties()
                    && exchange.removeProperty(CacheConstants.REJECTION) instanceof Rejection found) {
                throw found;
            }
            reply = timed(cache, dialogue);
        } catch (Rejection rejection) {
            reject(cache, dialogue, exchange, rejection.faults());
            return;
        }
        deliver(cache, exchange, new Applied(this, dialogue, reply));
    }

    private void deliver(Cache cache, Exchange exchange, Applied applied) throws Exception {
        Dialogue dialogue = applied.dialogue;
        try {
            if (endpoint.getPort() != Port.EXPORT) {
                cache.outlets().pass(Port.OUTPUT, exchange, copy -> {
                    answer(dialogue, copy.getMessage(), applied.reply);
                    label(copy.getMessage());
                    copy.setProperty(CacheConstants.ROWS, new CacheReply(cache.sheet(), dialogue.rows(), List.of()));
                });
            }
        } catch (Exception e) {
            exchange.setProperty(UNDELIVERED, applied);
            throw e;
        }
        answer(dialogue, exchange.getMessage(), applied.reply);
    }

    private static @Nullable Object timed(Cache cache, Dialogue dialogue) throws IOException {
        LongConsumer latency = cache.latency();
        long start = latency == null ? 0 : System.nanoTime();
        try {
            return dialogue.answer();
        } finally {
            if (latency != null) {
                latency.accept(System.nanoTime() - start);
            }
        }
    }

    private void reject(Cache cache, Dialogue dialogue, Exchange exchange, List<Fault> faults) throws Exception {
        cache.count(Counter.REJECTIONS, 1);
        CacheRejectedException rejected = new CacheRejectedException(faults, dialogue.rejection(faults));
        boolean taken = endpoint.getOnReject() != OnReject.THROW
                && cache.outlets().pass(Port.ERROR, exchange, copy -> {
                    blame(dialogue, copy.getMessage(), rejected);
                    copy.setProperty(ExchangePropertyKey.EXCEPTION_CAUGHT, rejected);
                });
        if (taken) {
            answer(dialogue, exchange.getMessage(), rejected.reply());
            exchange.setRouteStop(true);
        }
        blame(dialogue, exchange.getMessage(), rejected);
        if (!taken) {
            throw rejected;
        }
    }

    private static void answer(Dialogue dialogue, Message message, @Nullable Object reply) {
        dialogue.describe(message);
        useUpHeaders(dialogue, message);
        message.setBody(reply);
    }

    private void blame(Dialogue dialogue, Message message, CacheRejectedException rejected) {
        useUpHeaders(dialogue, message);
        label(message);
        message.setHeader(CacheConstants.ERROR_CODE, rejected.code().toString());
        message.setHeader(CacheConstants.ERROR, rejected.getMessage());
    }

    private void label(Message message) {
        message.setHeader(CacheConstants.NAME, endpoint.getName());
        message.setHeader(CacheConstants.PORT, endpoint.getPort().toString());
    }

    private static void useUpHeaders(Dialogue dialogue, Message message) {
        if (message.hasHeaders()) {
            RequestIds.useUp(message);
            USED_UP.forEach(message::removeHeader);
            dialogue.useUpHeaders(message);
        }
    }
}
