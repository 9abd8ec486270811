package io.cacheport.server.jms;

import io.cacheport.camel.Cache;
import io.cacheport.camel.CacheConstants;
import io.cacheport.camel.Port;
import io.cacheport.camel.TransportContext;
import io.cacheport.engine.DeliveryGroup;
import io.cacheport.memory.Reservation;
import io.cacheport.server.broker.BrokerSession;
import io.cacheport.server.broker.Payload;
import io.cacheport.server.broker.Queues;
import io.cacheport.server.port.PortClient;
import io.cacheport.server.port.PortResult;
import io.cacheport.sheet.Sheet;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Settles the messages of one request queue, in order: applies each, and acknowledges it in one transaction with its
 * reply and its error.
 *
 * <p>That makes a message take effect and be answered exactly once. If anything fails before the commit, nothing has
 * been sent, and the broker delivers the message again. Its {@link MessageIdentity} is its request id, so the cache
 * then gives the reply that it gave before, and changes nothing.
 *
 * <p>Messages that are waiting share a {@link GroupCommit}, as far as their {@link DeliveryGroup} lets them. A group
 * takes requests for a table's entries, and saves and reads of documents. Any other message goes alone. So does a large
 * one, and one that passes through a user's route, which may read and write any cache. A message that is not answered
 * is the last of its group, as it might have another outcome if it were redelivered after a later one.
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

    /** Carries the failure of a commit out through the cache, whose write was waiting for it. */
    private static final class CommitFailed extends RuntimeException {
        final ActiveMQException failure;

        CommitFailed(ActiveMQException failure) {
            super(failure);
            this.failure = failure;
        }
    }

    private static final Set<Port> GROUPED_OF_A_TABLE =
            Set.of(Port.INPUT, Port.LOOKUP, Port.PUT, Port.DELETE, Port.ENRICH);

    private static final Set<Port> GROUPED_OF_DOCUMENTS = Set.of(Port.SAVE, Port.READ);
    private static final Logger LOG = LoggerFactory.getLogger(RequestProcessor.class);

    /** How often a message is tried whose route or loader fails, before it is a dead letter. */
    private static final int TRIES = 6;

    private final PortClient client;
    private final RetryTokens tokens;
    private final CrashSuspects suspects;
    private final Cache cache;
    private final String name;
    private final Port port;
    private final String queue;

    // What earlier tries have shown about the last message that failed. The reader's lock guards these fields and
    // leftToGoAlone.
    private @Nullable MessageIdentity lastFailed;
    private int failures;
    private boolean replyRefused;

    /**
     * After a failure, a group's worth of messages are committed one by one, so that the faulty one does not hold up
     * those before it.
     */
    private int leftToGoAlone;

    RequestProcessor(PortClient client, RetryTokens tokens, CrashSuspects suspects, Cache cache, Port port) {
        this.tokens = tokens;
        this.suspects = suspects;
        this.client = client;
        this.cache = cache;
        this.name = cache.sheet().name();
        this.port = port;
        this.queue = Queues.of(name, port);
    }

    /** What one subscription answers through. The group is null on a port whose messages each go alone. */
    record Outlet(
            GroupCommit transaction,
            ReplySender replies,
            @Nullable DeliveryGroup group) {
        void commit() throws ActiveMQException {
            transaction.commit();
            if (group != null) {
                group.clear();
            }
        }
    }

    Outlet open(BrokerSession session, Duration outputTtl) throws ActiveMQException {
        GroupCommit transaction = new GroupCommit(session);
        Runnable acknowledge = () -> {
            try {
                transaction.commit();
            } catch (ActiveMQException e) {
                throw new CommitFailed(e);
            }
        };
        return new Outlet(
                transaction,
                new ReplySender(session, name, port, outputTtl),
                isGrouped() ? new DeliveryGroup(cache.sheet(), acknowledge) : null);
    }

    /** A group need know nothing of documents: a save's repeat is answered from its id alone, and a queue of reads has no write. */
    private boolean isGrouped() {
        return (cache.sheet().kind() == Sheet.Kind.DOCUMENTS ? GROUPED_OF_DOCUMENTS : GROUPED_OF_A_TABLE)
                .contains(port);
    }

    /**
     * Applies and answers a message, and commits unless another can join it. After any exception the session must be closed.
     *
     * @param anotherWaits whether the next message has been fetched
     */
    void settle(Outlet outlet, ClientMessage message, BooleanSupplier anotherWaits)
            throws ActiveMQException, IOException, Postponed, ReplySender.ReplyRefused {
        boolean isAlone =
                leftToGoAlone > 0 || message.getDeliveryCount() > 1 || message.isLargeMessage() || cache.feedsRoutes();
        DeliveryGroup group = isAlone ? null : outlet.group;
        int left = Math.max(leftToGoAlone - 1, 0);
        leftToGoAlone = GroupCommit.MOST_MESSAGES; // unless all goes well
        if (group == null) {
            outlet.commit();
        }
        if (!answer(outlet, group, message) || group == null || group.isFull() || !anotherWaits.getAsBoolean()) {
            outlet.commit();
        }
        leftToGoAlone = left;
        suspects.settled(queue);
    }

    /** Returns whether another message may follow this one in its transaction. */
    private boolean answer(Outlet outlet, @Nullable DeliveryGroup group, ClientMessage message)
            throws ActiveMQException, IOException, Postponed, ReplySender.ReplyRefused {
        BrokerSession session = outlet.transaction.session;
        try (Reservation reservation = client.newReservation();
                JmsRequest request = new JmsRequest(
                        cache.sheet(),
                        port,
                        new Envelope(message),
                        payload(session, message),
                        client.caches().budget(),
                        reservation)) {
            MessageIdentity identity = identify(session, message.getMessageID(), request);
            boolean isRetry = identity.equals(lastFailed);
            PortResult result = suspects.admit(queue, identity)
                    ? apply(request, identity, session.senderOf(message), reservation, group)
                    : new PortResult.Failed(
                            PortResult.Cause.UNANSWERABLE,
                            new IllegalStateException(
                                    "The server has run out of heap twice while this message was under way"));
            String retryToken =
                    result instanceof PortResult.Failed failed ? giveUpOrPostpone(identity, request, failed) : null;
            try {
                boolean hasRoom = outlet.transaction.add(
                        message,
                        ReplySender.destinationOf(request, result),
                        () -> outlet.replies.send(request, result, retryToken, isRetry && replyRefused));
                if (identity.equals(lastFailed)) {
                    lastFailed = null; // a dead letter that comes back has all its tries again
                }
                return hasRoom && result instanceof PortResult.Answered;
            } catch (ReplySender.ReplyRefused e) {
                LOG.warn(
                        "The broker refuses a reply to a message on {}, so its JMSReplyTo is passed over: {}",
                        queue,
                        e.getMessage());
                noteFailure(identity);
                replyRefused = true;
                throw e;
            }
        }
    }

    private void noteFailure(MessageIdentity identity) {
        if (!identity.equals(lastFailed)) {
            lastFailed = identity;
            failures = 0;
            replyRefused = false;
        }
    }

    private MessageIdentity identify(BrokerSession session, long number, JmsRequest request)
            throws ActiveMQException, IOException {
        MessageIdentity earlier = tokens.redeem(request.envelope().retryToken(), queue, request.payload());
        return earlier != null
                ? earlier
                : MessageIdentity.of(session, queue, number, request.envelope(), request.payload());
    }

    private PortResult apply(
            JmsRequest request,
            MessageIdentity identity,
            @Nullable String sender,
            Reservation reservation,
            @Nullable DeliveryGroup group)
            throws IOException {
        return client.send(name, port, "", new TransportContext(reservation).inGroup(group), message -> {
            message.setHeader(CacheConstants.REQUEST_QUEUE, identity.source());
            message.setHeader(CacheConstants.REQUEST_ID, identity.id());
            if (sender != null) {
                message.setHeader(CacheConstants.USER, sender);
            }
            request.fill(message);
        });
    }

    /** Returns the retry token for the message's dead letter, or throws if it is worth another try. */
    private String giveUpOrPostpone(MessageIdentity identity, JmsRequest request, PortResult.Failed failed)
            throws ActiveMQException, IOException, Postponed {
        if (failed.exception() instanceof CommitFailed commit) {
            suspects.postponed(queue);
            throw commit.failure;
        }
        noteFailure(identity);
        boolean hopeless = switch (failed.cause()) {
            case OUTAGE, MISCONFIGURATION -> false;
            case ROUTE -> ++failures >= TRIES;
            case UNANSWERABLE -> true;
        };
        if (!hopeless) {
            suspects.postponed(queue);
            throw new Postponed(failed, failures);
        }
        LOG.error("A message on {} goes to {}: {}", queue, Queues.DEAD_LETTERS, failed.reason());
        return tokens.issue(identity, queue, request.payload());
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
