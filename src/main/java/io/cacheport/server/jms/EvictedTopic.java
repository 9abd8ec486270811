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

/** Publishes the rows of the entries that leave one cache, in a session of its own: a topic that is full holds up no other. */
final class EvictedTopic implements AutoCloseable {

    private final BrokerClient broker;
    private final String cache;

    /** Set and used for sending under the lock, but inspected and closed without it, as a send may never return. */
    private volatile @Nullable BrokerSession own;

    EvictedTopic(BrokerClient broker, String cache) {
        this.broker = broker;
        this.cache = cache;
    }

    synchronized void publish(String rows) throws ActiveMQException {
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
