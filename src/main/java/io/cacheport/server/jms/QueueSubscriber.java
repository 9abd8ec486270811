package io.cacheport.server.jms;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import io.cacheport.server.broker.BrokerSession;
import io.cacheport.server.broker.ClusterNode;
import io.cacheport.server.broker.QueueManagement;
import io.cacheport.server.broker.Queues;
import io.cacheport.time.Clock;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.client.ClientConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens the subscriptions of a {@link QueueReader}, one at a time, and first mends what would keep the queue from being read. */
final class QueueSubscriber {
    /**
     * A consumer, on a connection of its own.
     *
     * @param brokerId empty unless the broker is one of a cluster
     * @param since when it was opened, by {@link Clock#nanos}
     */
    record Subscription(
            BrokerSession session,
            String brokerId,
            ClientConsumer consumer,
            RequestProcessor.Outlet outlet,
            long since) {}

    private static final Logger LOG = LoggerFactory.getLogger(QueueSubscriber.class);
    private static final long LONGEST_TURN_SECONDS = 30;

    private final QueueReader.Shared shared;
    private final String queue;
    private final RequestProcessor processor;
    private final AtomicBoolean warnedOfRedistribution = new AtomicBoolean();

    /** The broker of a cluster that this reader has moved to, until that broker fails. */
    private volatile @Nullable ClusterNode node;

    QueueSubscriber(QueueReader.Shared shared, String queue, RequestProcessor processor) {
        this.shared = shared;
        this.queue = queue;
        this.processor = processor;
    }

    /** Opens the next subscription at this broker of a cluster. */
    void moveTo(ClusterNode home) {
        node = home;
    }

    /** {@code windowBytes} is how many bytes of messages the consumer may fetch ahead. */
    Subscription open(int windowBytes) throws ActiveMQException {
        return open(windowBytes, false);
    }

    /** Clears away the message that made the broker drop the last consumer. The new consumer fetches nothing ahead. */
    Subscription openAfterDrop() throws ActiveMQException {
        return open(0, true);
    }

    private Subscription open(int windowBytes, boolean afterDrop) throws ActiveMQException {
        ClusterNode chosen = node;
        node = null;
        BrokerSession session =
                chosen == null ? shared.broker().connect() : shared.broker().connect(chosen);
        try {
            if (!Boolean.TRUE.equals(session.declare(Queues.requests(queue)).isExclusive())) {
                new QueueManagement(session, queue).makeExclusive();
            }
            if (afterDrop) {
                new QueueManagement(session, queue).removeUndeliverable();
            }
            RequestProcessor.Outlet outlet = processor.open(session, shared.outputTtl());
            ClientConsumer consumer =
                    session.isClustered() ? consumeInCluster(session, windowBytes) : consume(session, windowBytes);
            node = chosen;
            return new Subscription(
                    session,
                    session.isClustered() ? session.brokerId() : "",
                    consumer,
                    outlet,
                    session.clock().nanos());
        } catch (ActiveMQException | RuntimeException e) {
            session.close();
            throw e;
        }
    }

    private ClientConsumer consume(BrokerSession session, int windowBytes) throws ActiveMQException {
        return session.core().createConsumer(queue, null, windowBytes, -1, false);
    }

    /**
     * A cluster redistributes only while a queue has no reader, so the first reader must release the queue from the
     * redistributor. Until then it takes no message and no other server subscribes, or the two could each get a part of
     * the backlog.
     */
    private ClientConsumer consumeInCluster(BrokerSession session, int windowBytes) throws ActiveMQException {
        HazelcastInstance servers = shared.client().caches().getHazelcastInstance();
        IMap<String, String> turns = servers == null ? null : servers.getMap("cacheport.subscribing");
        if (turns != null) {
            turns.lock(queue, LONGEST_TURN_SECONDS, TimeUnit.SECONDS);
        }
        try {
            session.core().stop();
            ClientConsumer consumer = consume(session, windowBytes);
            if (session.declare(Queues.requests(queue)).getConsumerCount() == 1
                    && !new QueueManagement(session, queue).releaseFromRedistributor()
                    && !warnedOfRedistribution.getAndSet(true)) {
                LOG.warn(
                        "If the brokers redistribute {}, it will stall; let this server's user manage them, or set"
                                + " redistribution-delay to -1 for cache.#",
                        queue);
            }
            session.core().start();
            return consumer;
        } finally {
            if (turns != null) {
                turns.unlock(queue);
            }
        }
    }
}
