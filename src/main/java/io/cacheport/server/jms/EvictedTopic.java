package io.cacheport.server.jms;

import io.cacheport.camel.Port;
import io.cacheport.server.broker.BrokerClient;
import io.cacheport.server.broker.BrokerSession;
import io.cacheport.server.broker.Payload;
import io.cacheport.server.broker.Queues;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.RoutingType;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.jspecify.annotations.Nullable;

/**
 * Publishes the rows of the entries that leave one cache.
 *
 * <p>The store announces again what a redelivered request removed. So on the thread of a JMS request the rows join that
 * request's transaction, and are published once. Any other thread commits them at once, in a session that only this
 * cache uses: a topic that is full then holds up no other.
 */
final class EvictedTopic implements AutoCloseable {
    /** Has the rows that this thread announces join a session's transaction, until it is closed. */
    static final class Enlistment implements AutoCloseable {
        private final BrokerSession session;
        private @Nullable ActiveMQException failure;

        Enlistment(BrokerSession session) {
            this.session = session;
            ENLISTMENT.set(this);
        }

        /** Fails the transaction if rows are missing from it. */
        @Override
        public void close() throws ActiveMQException {
            ENLISTMENT.remove();
            if (failure != null) {
                throw failure;
            }
        }
    }

    private static final ThreadLocal<Enlistment> ENLISTMENT = new ThreadLocal<>();

    private final BrokerClient broker;
    private final String cache;

    /** Written and sent on under the lock, but looked at and closed without it, as a send may never return. */
    private volatile @Nullable BrokerSession own;

    EvictedTopic(BrokerClient broker, String cache) {
        this.broker = broker;
        this.cache = cache;
    }

    void publish(String rows) throws ActiveMQException {
        Enlistment enlistment = ENLISTMENT.get();
        if (enlistment == null) {
            commit(rows);
            return;
        }
        try {
            send(enlistment.session, rows);
        } catch (ActiveMQException e) {
            enlistment.failure = e;
        }
    }

    private synchronized void commit(String rows) throws ActiveMQException {
        BrokerSession session = own;
        if (session == null || !session.isAlive()) {
            close();
            session = broker.connect();
            own = session;
        }
        try {
            send(session, rows);
            session.core().commit();
        } catch (ActiveMQException e) {
            close();
            throw e;
        }
    }

    private void send(BrokerSession session, String rows) throws ActiveMQException {
        ClientMessage message = session.newMessage(true);
        message.putStringProperty(Envelope.NAME, cache);
        Payload.write(rows, message);
        session.send(Queues.of(cache, Port.EVICTED), RoutingType.MULTICAST, message);
    }

    @Nullable
    String blockage() {
        BrokerSession session = own;
        return session == null ? null : session.blockage();
    }

    @Override
    public void close() {
        BrokerSession session = own;
        if (session != null) {
            session.close();
        }
    }
}
