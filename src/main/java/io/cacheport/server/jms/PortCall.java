package io.cacheport.server.jms;

import io.cacheport.camel.CacheConstants;
import io.cacheport.camel.CacheRejectedException;
import io.cacheport.camel.Port;
import io.cacheport.server.broker.Queues;
import io.cacheport.store.StoreException;
import io.cacheport.table.Rejection;
import java.io.IOException;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.util.ObjectHelper;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes requests to a {@code cache:} endpoint, like any route's message, so that the routes on its ports see them. */
final class PortCall {
    private static final Logger LOG = LoggerFactory.getLogger(PortCall.class);

    private final ProducerTemplate template;
    private final Endpoint endpoint;
    private final String queue;

    PortCall(ProducerTemplate template, String cache, Port port) {
        this.template = template;
        this.endpoint = template.getCamelContext().getEndpoint("cache:" + cache + ":" + port);
        this.queue = Queues.of(cache, port);
    }

    /**
     * Applies a request, once however often it is given.
     *
     * @throws StoreException if the store can't be reached
     */
    Verdict apply(JmsRequest request, String brokerId) throws IOException {
        Exchange exchange = endpoint.createExchange();
        try {
            request.fill(exchange.getMessage());
        } catch (Rejection rejection) {
            exchange.setProperty(CacheConstants.REJECTION, rejection);
        }
        exchange.getMessage().setHeader(CacheConstants.REQUEST_QUEUE, brokerId + " " + queue);
        exchange.getMessage()
                .setHeader(CacheConstants.REQUEST_ID, request.envelope().identity());
        return verdict(template.send(endpoint, exchange));
    }

    private Verdict verdict(Exchange exchange) {
        StoreException away = exchange.getException(StoreException.class);
        if (away != null) {
            throw away;
        }
        Message message = exchange.getMessage();
        String contentType = message.getHeader(Exchange.CONTENT_TYPE, String.class);
        Exception failure = exchange.getException();
        // Only our own cache labels this message. A rejection by one that a user's route sent to is that route's
        // failure.
        if (message.getHeader(CacheConstants.ERROR_CODE) instanceof String code) {
            Object rows = failure instanceof CacheRejectedException rejected ? rejected.reply() : message.getBody();
            return new Verdict.Rejected(
                    rows, contentType, code, String.valueOf(message.getHeader(CacheConstants.ERROR)));
        }
        if (failure != null) {
            LOG.debug("A message on {} failed", queue, failure);
            return new Verdict.Failed(
                    ObjectHelper.isEmpty(failure.getMessage())
                            ? failure.toString()
                            : String.valueOf(failure.getMessage()));
        }
        return new Verdict.Answered(message.getBody(), contentType);
    }
}
