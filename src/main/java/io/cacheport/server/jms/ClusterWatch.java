package io.cacheport.server.jms;

import io.cacheport.server.broker.BrokerClient;
import io.cacheport.server.broker.BrokerSession;
import io.cacheport.server.broker.ClusterNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.api.core.client.ClientSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds requests that wait on a broker of a cluster where nobody reads them, and moves their queue's reader there.
 *
 * <p>Each broker has its own part of a queue. It passes new messages on to a broker that has a reader, but by default
 * keeps those that came while none had. A reader on every broker would leave none behind either, but the brokers would
 * then deal out one sender's messages among themselves, and their order would be lost with no fault at all.
 */
final class ClusterWatch {
    private static final Logger LOG = LoggerFactory.getLogger(ClusterWatch.class);

    private final BrokerClient broker;
    private volatile List<String> troubles = List.of();

    ClusterWatch(BrokerClient broker) {
        this.broker = broker;
    }

    /** Looks at every broker once. It does nothing where there is only one. */
    void look(List<QueueReader> readers) {
        List<ClusterNode> nodes = new ArrayList<>(broker.nodes());
        Collections.shuffle(nodes); // a reader moves once in a look, and no broker may always come second
        List<String> found = new ArrayList<>();
        for (ClusterNode node : nodes.size() > 1 ? nodes : List.<ClusterNode>of()) {
            try (BrokerSession session = broker.connect(node)) {
                for (QueueReader reader : readers) {
                    ClientSession.QueueQuery queue = session.core().queueQuery(SimpleString.of(reader.queue()));
                    if (queue.isExists() && queue.getMessageCount() > 0 && queue.getConsumerCount() == 0) {
                        reader.moveTo(node);
                    }
                }
            } catch (ActiveMQException | RuntimeException e) {
                LOG.debug("The broker at {} can't be asked", node, e);
                found.add("The cluster's broker at " + node + " can't be reached; requests may be waiting there");
            }
        }
        troubles = List.copyOf(found);
    }

    List<String> troubles() {
        return troubles;
    }
}
