package io.cacheport.server.jms;

import io.cacheport.camel.Port;
import io.cacheport.server.broker.BrokerSession;
import io.cacheport.server.broker.Payload;
import io.cacheport.server.broker.Queues;
import io.cacheport.server.broker.ReplyTo;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.RoutingType;
import org.apache.activemq.artemis.api.core.client.ClientMessage;

/** Sends what a verdict calls for, in the transaction that will acknowledge the request. */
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

    /**
     * Sends the error or dead letter, if there is one, and the reply.
     *
     * @param shunReplyTo whether to act as if the reply's destination were gone
     */
    void post(JmsRequest request, Verdict verdict, boolean shunReplyTo)
            throws ActiveMQException, IOException, ReplyRefused {
        Map<String, String> labels = new HashMap<>(Map.of(Envelope.NAME, cache, Envelope.PORT, port.toString()));
        if (verdict instanceof Verdict.Rejected rejected) {
            labels.put(Envelope.ERROR_CODE, rejected.code());
            labels.put(Envelope.ERROR, rejected.reason());
            keep(request, Queues.of(cache, Port.ERROR), labels);
        } else if (verdict instanceof Verdict.Failed failed) {
            labels.put(Envelope.FAILURE, failed.reason());
            keep(request, Queues.DEAD_LETTERS, labels);
        }
        String contentType = verdict.contentType();
        if (contentType != null) {
            labels.put(Envelope.CONTENT_TYPE, contentType);
        }
        ReplyTo replyTo = request.envelope().replyTo();
        try {
            if (replyTo != null && !shunReplyTo && !replyTo.takesRequests() && replyTo.reach(session)) {
                session.send(replyTo.address(), replyTo.routing(), reply(request, verdict, labels));
                return;
            }
        } catch (ActiveMQException e) {
            if (session.isAlive()) {
                throw new ReplyRefused(e);
            }
            throw e;
        }
        if (verdict instanceof Verdict.Answered) {
            toOutput(reply(request, verdict, labels), request.envelope().isFirstDelivery());
        }
    }

    private void keep(JmsRequest request, String queue, Map<String, String> labels)
            throws ActiveMQException, IOException {
        session.declare(Queues.plain(queue));
        ClientMessage copy = session.newMessage(true);
        request.envelope().address(copy, labels);
        request.payload().copyTo(copy);
        session.send(queue, RoutingType.ANYCAST, copy);
    }

    private ClientMessage reply(JmsRequest request, Verdict verdict, Map<String, String> labels) {
        ClientMessage reply = session.newMessage(request.envelope().isDurable());
        request.envelope().address(reply, labels);
        Payload.write(verdict.reply(), reply);
        return reply;
    }

    /** The usual message saves a round trip. At worst that costs it one counted delivery, and the next try waits. */
    private void toOutput(ClientMessage reply, boolean firstDelivery) throws ActiveMQException {
        if (outputMayVanish) {
            session.declare(Queues.plain(output));
        }
        if (!outputTtl.isZero()) {
            reply.setExpiration(System.currentTimeMillis() + outputTtl.toMillis());
        }
        if (firstDelivery) {
            session.sendUnconfirmed(output, RoutingType.ANYCAST, reply);
        } else {
            session.send(output, RoutingType.ANYCAST, reply);
        }
    }
}
