package io.cacheport.server.jms;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.cacheport.camel.Port;
import io.cacheport.format.Format;
import io.cacheport.server.broker.BrokerSession;
import io.cacheport.server.broker.Payload;
import io.cacheport.server.broker.Queues;
import io.cacheport.server.broker.ReplyTo;
import io.cacheport.server.port.PortResult;
import io.cacheport.table.Fault;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.RoutingType;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.jspecify.annotations.Nullable;

/** Sends what the result of a request calls for, in the transaction that will acknowledge the request. */
final class ReplySender {

    /** The broker will not take the reply where {@code JMSReplyTo} asks for it, and the transaction is spoilt. */
    static final class ReplyRefused extends Exception {
        ReplyRefused(ActiveMQException cause) {
            super(cause.getMessage(), cause);
        }
    }

    private final BrokerSession session;
    private final String cache;
    private final Port port;
    private final Duration outputTtl;
    private final String output;
    private final boolean outputMayVanish;

    ReplySender(BrokerSession session, String cache, Port port, Duration outputTtl) throws ActiveMQException {
        this.session = session;
        this.cache = cache;
        this.port = port;
        this.outputTtl = outputTtl;
        this.output = Queues.of(cache, Port.OUTPUT);
        // A broker may delete an idle queue that it made by itself for a reader.
        this.outputMayVanish = session.declare(Queues.plain(output)).isAutoCreated();
    }

    /** Returns a value that is equal for two results exactly when {@link #send} sends them to the same places. */
    static Object destinationOf(JmsRequest request, PortResult result) {
        return List.of(result.getClass(), Optional.ofNullable(request.envelope().replyTo()));
    }

    /**
     * Sends the error or dead letter, if there is one, and the reply.
     *
     * @param ignoreReplyTo whether to act as if the reply's destination were gone
     * @param retryToken for a dead letter
     */
    void send(JmsRequest request, PortResult result, @Nullable String retryToken, boolean ignoreReplyTo)
            throws ActiveMQException, IOException, ReplyRefused {
        Map<String, String> labels = new HashMap<>(Map.of(Envelope.NAME, cache, Envelope.PORT, port.toString()));
        Object body;
        String contentType;
        if (result instanceof PortResult.Rejected rejected) {
            labels.put(Envelope.ERROR_CODE, rejected.code().toString());
            labels.put(Envelope.ERROR, rejected.reason());
            keep(request, Queues.of(cache, Port.ERROR), labels, rejected.faults(), null);
            body = rejected.rows();
            contentType = rejected.contentType();
        } else if (result instanceof PortResult.Failed failed) {
            labels.put(Envelope.FAILURE, failed.reason());
            keep(request, Queues.DEAD_LETTERS, labels, List.of(), retryToken);
            body = JsonNodeFactory.instance.objectNode().put("error", failed.reason());
            contentType = Format.JSON.contentType();
        } else {
            PortResult.Answered answered = (PortResult.Answered) result;
            body = answered.body();
            contentType = answered.contentType();
        }
        if (contentType != null) {
            labels.put(Envelope.CONTENT_TYPE, contentType);
        }
        ReplyTo replyTo = request.envelope().replyTo();
        try {
            if (replyTo != null && !ignoreReplyTo && !replyTo.takesRequests() && replyTo.reach(session)) {
                session.send(replyTo.address(), replyTo.routing(), reply(request, result, body, labels));
                return;
            }
        } catch (ActiveMQException e) {
            if (session.isAlive()) {
                throw new ReplyRefused(e);
            }
            throw e;
        }
        if (result instanceof PortResult.Answered) {
            toOutput(reply(request, result, body, labels), request.envelope().isFirstDelivery());
        }
    }

    private void keep(
            JmsRequest request,
            String queue,
            Map<String, String> labels,
            List<Fault> faults,
            @Nullable String retryToken)
            throws ActiveMQException, IOException {
        session.declare(Queues.plain(queue));
        ClientMessage copy = session.newMessage(true);
        request.envelope().copyTo(copy, labels, faults);
        if (retryToken != null) {
            request.envelope().markForRetry(copy, Queues.of(cache, port), retryToken);
        }
        request.payload().copyTo(copy);
        session.send(queue, RoutingType.ANYCAST, copy);
    }

    private ClientMessage reply(
            JmsRequest request, PortResult result, @Nullable Object body, Map<String, String> labels) {
        ClientMessage reply = session.newMessage(request.envelope().isDurable());
        request.envelope().putProperties(reply, labels);
        if (result instanceof PortResult.Answered answered) {
            if (answered.hits() != null) {
                reply.putIntProperty(Envelope.HITS, answered.hits());
            }
            if (answered.misses() != null) {
                reply.putIntProperty(Envelope.MISSES, answered.misses());
            }
            if (answered.isRepeat()) {
                reply.putBooleanProperty(Envelope.REPEAT, true);
            }
        }
        Payload.write(body, reply);
        return reply;
    }

    /**
     * A first delivery saves a round trip by not waiting for the broker. If the reply is refused, the commit fails and counts as one
     * failed delivery; the next delivery then waits.
     */
    private void toOutput(ClientMessage reply, boolean firstDelivery) throws ActiveMQException {
        if (outputMayVanish) {
            session.declare(Queues.plain(output));
        }
        if (!outputTtl.isZero()) {
            reply.setExpiration(session.clock().millis() + outputTtl.toMillis());
        }
        if (firstDelivery) {
            session.sendUnconfirmed(output, RoutingType.ANYCAST, reply);
        } else {
            session.send(output, RoutingType.ANYCAST, reply);
        }
    }
}
