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
 * Publishes the rows of departed entries.
 *
 * <p>The store announces again what a redelivered request removed. So on a queue's thread the rows join that queue's
 * transaction, and are published once. Any other thread commits them at once.
 */
final class EvictedTopics implements AutoCloseable {

    private static final class Transaction {
        final BrokerSession link;

        @Nullable
        ActiveMQException failure;

        Transaction(BrokerSession link) {
            this.link = link;
        }
    }

    private static final ThreadLocal<Transaction> TRANSACTION = new ThreadLocal<>();

    private final BrokerClient broker;
    private @Nullable BrokerSession own;

    EvictedTopics(BrokerClient broker) {
        this.broker = broker;
    }

    void joinTransaction(BrokerSession link) {
        TRANSACTION.set(new Transaction(link));
    }

    void leaveTransaction() {
        TRANSACTION.remove();
    }

    /** Fails this thread's transaction if rows are missing from it. */
    void checkSent() throws ActiveMQException {
        ActiveMQException failure = TRANSACTION.get().failure;
        if (failure != null) {
            throw failure;
        }
    }

    void publish(String cache, String rows) throws ActiveMQException {
        Transaction transaction = TRANSACTION.get();
        if (transaction == null) {
            commit(cache, rows);
            return;
        }
        try {
            send(transaction.link, cache, rows);
        } catch (ActiveMQException e) {
            transaction.failure = e;
        }
    }

    private synchronized void commit(String cache, String rows) throws ActiveMQException {
        if (own == null || !own.isAlive()) {
            close();
            own = broker.connect();
        }
        try {
            send(own, cache, rows);
            own.core().commit();
        } catch (ActiveMQException e) {
            close();
            throw e;
        }
    }

    private static void send(BrokerSession link, String cache, String rows) throws ActiveMQException {
        ClientMessage message = link.newMessage(true);
        message.putStringProperty(Envelope.NAME, cache);
        Payload.write(rows, message);
        link.send(Queues.of(cache, Port.EVICTED), RoutingType.MULTICAST, message);
    }

    @Override
    public synchronized void close() {
        if (own != null) {
            own.close();
            own = null;
        }
    }
}
