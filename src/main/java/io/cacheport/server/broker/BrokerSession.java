package io.cacheport.server.broker;

import io.cacheport.time.Clock;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.ActiveMQInterruptedException;
import org.apache.activemq.artemis.api.core.ActiveMQNotConnectedException;
import org.apache.activemq.artemis.api.core.ActiveMQQueueExistsException;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.RoutingType;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.api.core.client.ActiveMQClient;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.apache.activemq.artemis.api.core.client.ClientProducer;
import org.apache.activemq.artemis.api.core.client.ClientSession;
import org.apache.activemq.artemis.api.core.client.ClientSessionFactory;
import org.apache.activemq.artemis.api.core.client.SendAcknowledgementHandler;
import org.apache.activemq.artemis.utils.UUIDGenerator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One connection to the broker, with one transacted session, for one thread at a time.
 *
 * <p>This is Artemis's Core API, which its JMS client wraps. The wrapper hides the broker's own id of a message, and
 * reads a whole body into the heap before anyone can see how large it is.
 */
public final class BrokerSession implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(BrokerSession.class);
    private static final long POLL_MILLIS = 200;
    private static final Duration LONGEST_USUAL_SEND = Duration.ofSeconds(10);

    /** An empty queue, whose filter holds an id for the broker that has it. */
    private static final String ID_QUEUE = "cache.broker-id";

    private final ClientSessionFactory connection;
    private final BooleanSupplier clustered;
    private final @Nullable String user;
    private final @Nullable String password;
    private final Clock clock;
    private final ClientSession session;
    private final ClientProducer producer;
    private @Nullable String brokerId;
    private volatile @Nullable PendingSend waiting;

    private record PendingSend(String address, long since) {}

    BrokerSession(
            ClientSessionFactory connection,
            BooleanSupplier clustered,
            @Nullable String user,
            @Nullable String password,
            Clock clock)
            throws ActiveMQException {
        this.clock = clock;
        this.connection = connection;
        this.clustered = clustered;
        this.user = user;
        this.password = password;
        session = newSession(false);
        producer = session.createProducer();
    }

    ClientSession newSession(boolean autoCommit) throws ActiveMQException {
        return connection
                .createSession(
                        user, password, false, autoCommit, autoCommit, false, ActiveMQClient.DEFAULT_ACK_BATCH_SIZE)
                .start();
    }

    public ClientSession core() {
        return session;
    }

    /** Returns the login of a request's sender. Only an embedded broker that has users vouches for one. */
    public @Nullable String senderOf(ClientMessage request) {
        return BrokerSecurity.SERVER.equals(user) ? request.getStringProperty(SenderNames.PROPERTY) : null;
    }

    /** Marks a request that the server sends as a user's. */
    public void sendAs(String sender, ClientMessage request) {
        if (BrokerSecurity.SERVER.equals(user)) {
            request.putStringProperty(SenderNames.PROPERTY, sender);
        }
    }

    /** Returns the clock of its client. */
    public Clock clock() {
        return clock;
    }

    /** Whether the broker has a cluster connection, and so may pass a message on to another. */
    public boolean isClustered() {
        return clustered.getAsBoolean();
    }

    /**
     * Returns an id that the broker keeps with its journal, so its backup has the same, and a wiped broker a new one.
     * Artemis tells a broker's own id only to a client that spells its host as it does, so this is an id of our own,
     * stored on the broker.
     */
    public String brokerId() throws ActiveMQException {
        if (brokerId == null) {
            brokerId =
                    String.valueOf(declare(Queues.plain(ID_QUEUE).setFilterString("id = '" + UUID.randomUUID() + "'"))
                            .getFilterString());
        }
        return brokerId;
    }

    public boolean isAlive() {
        return !session.isClosed() && !connection.isClosed();
    }

    /** Makes a queue unless it is there, and returns what the broker says of it. A send to no queue would vanish. */
    public ClientSession.QueueQuery declare(QueueConfiguration queue) throws ActiveMQException {
        ClientSession.QueueQuery found = session.queueQuery(queue.getName());
        if (found.isExists()) {
            return found;
        }
        try {
            session.createQueue(queue);
        } catch (ActiveMQQueueExistsException e) {
            LOG.debug("Another client has just made {}", queue.getName(), e);
        }
        return session.queueQuery(queue.getName());
    }

    /** Returns how many messages a queue has, with those that a consumer holds. */
    public long count(String queue) throws ActiveMQException {
        return session.queueQuery(SimpleString.of(queue)).getMessageCount();
    }

    public void declareTopic(String name) throws ActiveMQException {
        if (!session.addressQuery(SimpleString.of(name)).isExists()) {
            session.createAddress(SimpleString.of(name), RoutingType.MULTICAST, false);
        }
    }

    /** Returns an empty message, with the id and time that a JMS producer would give it. */
    public ClientMessage newMessage(boolean durable) {
        ClientMessage message = session.createMessage(durable);
        message.setUserID(UUIDGenerator.getInstance().generateUUID());
        return message;
    }

    /**
     * Adds a message to the transaction, and waits to hear that the broker will take it. Learning of a refusal only at
     * the commit would count as a failed delivery of the request, and a broker may drop a message after a few of those.
     */
    public void send(String address, RoutingType routing, ClientMessage message) throws ActiveMQException {
        Confirmation confirmation = new Confirmation();
        produce(address, routing, message, confirmation);
        while (!confirmation.await()) {
            if (!isAlive()) {
                throw new ActiveMQNotConnectedException("The connection was lost");
            }
        }
    }

    /** Adds a message to the transaction without waiting. If the broker refuses it, the commit fails. */
    public void sendUnconfirmed(String address, RoutingType routing, ClientMessage message) throws ActiveMQException {
        produce(address, routing, message, null);
    }

    private void produce(
            String address, RoutingType routing, ClientMessage message, @Nullable Confirmation confirmation)
            throws ActiveMQException {
        message.setRoutingType(routing);
        // A streamed body may take any time.
        waiting = message.getBodyInputStream() == null ? new PendingSend(address, clock.nanos()) : null;
        try {
            producer.send(SimpleString.of(address), message, confirmation);
        } finally {
            waiting = null;
        }
    }

    /**
     * Returns a description if the broker has long been holding up a send, as a full broker does; or else null. Any
     * thread may ask.
     */
    public @Nullable String blockage() {
        PendingSend send = waiting;
        return send == null || clock.nanos() - send.since < LONGEST_USUAL_SEND.toNanos()
                ? null
                : "The broker takes nothing for " + send.address + "; that address, or the broker's disk, may be full";
    }

    /** Ends the session. What was received but not acknowledged goes back to its queue, and counts as no delivery. */
    @Override
    public void close() {
        try {
            session.close();
        } catch (ActiveMQException | ActiveMQInterruptedException e) {
            LOG.debug("The session had ended already", e);
        } finally {
            connection.close();
        }
    }

    private static final class Confirmation implements SendAcknowledgementHandler {
        private final CompletableFuture<Boolean> taken = new CompletableFuture<>();

        @Override
        public void sendAcknowledged(Message message) {
            taken.complete(true);
        }

        @Override
        public void sendFailed(Message message, Exception e) {
            taken.completeExceptionally(e);
        }

        boolean await() throws ActiveMQException {
            try {
                return taken.get(POLL_MILLIS, TimeUnit.MILLISECONDS);
            } catch (TimeoutException e) {
                return false;
            } catch (ExecutionException e) {
                throw e.getCause() instanceof ActiveMQException refusal
                        ? refusal
                        : new ActiveMQException(e.getMessage());
            } catch (InterruptedException e) {
                throw new ActiveMQInterruptedException(e);
            }
        }
    }
}
