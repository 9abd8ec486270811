package io.cacheport.server.jms;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.cacheport.server.broker.BrokerClient;
import io.cacheport.server.broker.BrokerSession;
import io.cacheport.server.broker.ClusterNode;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.api.core.client.ClientSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps every server's reader of a queue on one broker of a cluster, and takes them to requests that wait on another.
 *
 * <p>Each broker has its own part of a queue. It passes new messages on to a broker that has a reader, but by default
 * keeps those that came while none had. A reader on every broker would leave none behind either, but the brokers would
 * then deal out one sender's messages among themselves, and their order would be lost with no fault at all.
 *
 * <p>So each server asks every broker about its part, and reads the one with the strongest {@link Claim}, or among equals
 * the highest broker id. Servers that hear the same choose the same, and need not talk to each other.
 */
final class ClusterWatch {
    private static final Logger LOG = LoggerFactory.getLogger(ClusterWatch.class);

    /** After this many polls, messages that a reader does not get through are taken to be scheduled, or stuck. */
    private static final int PATIENCE_POLLS = 30;

    /** Why to read a broker's part of a queue, weakest first. */
    private enum Claim {
        NONE,
        HAS_READER,
        /**
         * The part has messages and no reader, and the messages have not become fewer, as they would if they were
         * redistributed.
         */
        STRANDED,
        /** The part is being read, and readers that left now would split its backlog. */
        BEING_READ
    }

    private record Part(ClusterNode node, String brokerId, long messages, int pollsUnchanged, Claim claim) {}

    private static final BinaryOperator<Part> STRONGER =
            BinaryOperator.maxBy(Comparator.comparing(Part::claim).thenComparing(Part::brokerId));

    private final BrokerClient broker;

    @GuardedBy("this")
    private final Map<String, Part> lastSeen = new HashMap<>();

    @GuardedBy("this")
    private final Set<ClusterNode> unreachable = new HashSet<>();

    ClusterWatch(BrokerClient broker) {
        this.broker = broker;
    }

    /** Asks every broker once. It does nothing where there is only one. */
    synchronized void poll(List<QueueReader> readers) {
        long askedAt = broker.clock().nanos();
        List<ClusterNode> nodes = broker.nodes();
        Map<QueueReader, Part> homes = new HashMap<>();
        for (ClusterNode node : nodes.size() > 1 ? nodes : List.<ClusterNode>of()) {
            try (BrokerSession session = broker.connect(node)) {
                for (QueueReader reader : readers) {
                    homes.merge(reader, ask(node, session, reader.queue()), STRONGER);
                }
                unreachable.remove(node);
            } catch (ActiveMQException | RuntimeException e) {
                LOG.debug("The broker at {} can't be asked", node, e);
                if (unreachable.add(node)) {
                    LOG.warn("The cluster's broker at {} can't be reached; requests may be waiting there", node);
                }
            }
        }
        homes.forEach((reader, home) -> {
            if (home.claim != Claim.NONE) {
                reader.readAt(home.node, home.brokerId, askedAt);
            }
        });
    }

    @GuardedBy("this")
    private Part ask(ClusterNode node, BrokerSession session, String queue) throws ActiveMQException {
        ClientSession.QueueQuery found = session.core().queueQuery(SimpleString.of(queue));
        long messages = found.getMessageCount();
        String key = session.brokerId() + queue;
        Part last = lastSeen.get(key);
        long before = last == null ? messages : last.messages;
        int unchanged = last != null && before == messages && last.claim != Claim.STRANDED
                ? Math.min(last.pollsUnchanged + 1, PATIENCE_POLLS)
                : 0;
        Claim claim;
        if (found.getConsumerCount() > 0) {
            claim = messages > 0 && unchanged < PATIENCE_POLLS ? Claim.BEING_READ : Claim.HAS_READER;
        } else {
            claim = before > 0 && messages >= before ? Claim.STRANDED : Claim.NONE;
        }
        Part part = new Part(node, session.brokerId(), messages, unchanged, claim);
        lastSeen.put(key, part);
        return part;
    }
}
