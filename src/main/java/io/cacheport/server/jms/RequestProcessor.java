package io.cacheport.server.jms;

import io.cacheport.camel.CacheConstants;
import io.cacheport.camel.Port;
import io.cacheport.memory.Reservation;
import io.cacheport.server.broker.BrokerSession;
import io.cacheport.server.broker.Payload;
import io.cacheport.server.broker.Queues;
import io.cacheport.server.port.PortClient;
import io.cacheport.server.port.PortResult;
import io.cacheport.sheet.Sheet;
import java.io.IOException;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Settles the messages of one request queue, one at a time: applies each, and acknowledges it in one transaction with
 * its reply and its error.
 *
 * <p>That makes a message take effect and be answered exactly once. If anything fails before the commit, nothing has
 * been sent, and the broker delivers the message again. Its {@link MessageIdentity} is its request id, so the
 * cache then gives the reply that it gave before, and changes nothing.
 *
 * <p>Messages are not batched into transactions: a lookup that was redelivered would see the writes that followed it.
 */
final class RequestProcessor {
    /** The message is to stay on its queue, and be tried again. */
    static final class Postponed extends Exception {
        final PortResult.Failed failed;
        final int failures;

        Postponed(PortResult.Failed failed, int failures) {
            super(failed.reason(), failed.exception());
            this.failed = failed;
            this.failures = failures;
        }
    }

    private static final Logger LOG = LoggerFactory.getLogger(RequestProcessor.class);

    /** How often a message is tried whose route or loader fails, before it is a dead letter. */
    private static final int TRIES = 6;

    private final PortClient client;
    private final RetryTokens tokens;
    private final CrashSuspects suspects;
    private final Sheet sheet;
    private final Port port;
    private final String queue;

    // What earlier tries have shown about the message at the head of the queue.
    private @Nullable MessageIdentity head;
    private int failures;
    private boolean replyRefused;

    RequestProcessor(PortClient client, RetryTokens tokens, CrashSuspects suspects, Sheet sheet, Port port) {
        this.tokens = tokens;
        this.suspects = suspects;
        this.client = client;
        this.sheet = sheet;
        this.port = port;
        this.queue = Queues.of(sheet.name(), port);
    }

    /** Returns once the message has left its queue. After any exception the session must be closed. */
    void settle(BrokerSession session, ReplySender replies, ClientMessage message)
            throws ActiveMQException, IOException, Postponed, ReplySender.ReplyRefused {
        Envelope envelope = new Envelope(message);
        try (Reservation reservation = client.newReservation();
                JmsRequest request = new JmsRequest(
                        sheet,
                        envelope,
                        payload(session, message),
                        client.caches().budget(),
                        reservation)) {
            MessageIdentity identity = identify(session, request);
            if (!identity.equals(head)) {
                head = identity;
                failures = 0;
                replyRefused = false;
            }
            PortResult result = suspects.admit(queue, identity)
                    ? apply(request, identity, reservation)
                    : new PortResult.Failed(
                            PortResult.Cause.UNANSWERABLE,
                            new IllegalStateException(
                                    "The server has run out of heap twice while this message was under way"));
            String retryToken = null;
            if (result instanceof PortResult.Failed failed) {
                postponeUnlessHopeless(failed);
                retryToken = tokens.issue(identity, queue, request.payload());
            }
            replies.send(request, result, retryToken, replyRefused);
        } catch (ReplySender.ReplyRefused e) {
            LOG.warn(
                    "The broker refuses a reply to a message on {}, so its JMSReplyTo is passed over: {}",
                    queue,
                    e.getMessage());
            replyRefused = true;
            throw e;
        } catch (Postponed e) {
            suspects.postponed(queue);
            throw e;
        }
        // A plain acknowledgement would also cover a message before this one that the broker failed to deliver.
        message.individualAcknowledge();
        session.core().commit();
        suspects.settled(queue);
        head = null; // a dead letter that comes back has all its tries again
    }

    private MessageIdentity identify(BrokerSession session, JmsRequest request) throws ActiveMQException, IOException {
        MessageIdentity earlier = tokens.redeem(request.envelope().retryToken(), queue, request.payload());
        return earlier != null ? earlier : MessageIdentity.of(session, queue, request.envelope(), request.payload());
    }

    private PortResult apply(JmsRequest request, MessageIdentity identity, Reservation reservation) throws IOException {
        return client.send(sheet.name(), port, "", reservation, message -> {
            message.setHeader(CacheConstants.REQUEST_QUEUE, identity.source());
            message.setHeader(CacheConstants.REQUEST_ID, identity.id());
            request.fill(message);
        });
    }

    private void postponeUnlessHopeless(PortResult.Failed failed) throws Postponed {
        boolean hopeless = switch (failed.cause()) {
            case OUTAGE, MISCONFIGURATION -> false;
            case ROUTE -> ++failures >= TRIES;
            case UNANSWERABLE -> true;
        };
        if (!hopeless) {
            throw new Postponed(failed, failures);
        }
        LOG.error("A message on {} goes to {}: {}", queue, Queues.DEAD_LETTERS, failed.reason());
    }

    /** A body that can't even be fetched can't be copied anywhere either. It is left to the broker's dead-letter rule. */
    private static Payload payload(BrokerSession session, ClientMessage message) throws ActiveMQException, IOException {
        try {
            return Payload.of(message);
        } catch (ActiveMQException | RuntimeException e) {
            if (session.isAlive()
                    && Boolean.TRUE.equals(message.getObjectProperty(ClientMessage.HDR_LARGE_COMPRESSED))) {
                message.acknowledge();
                session.core().rollback();
            }
            throw e;
        }
    }
}
