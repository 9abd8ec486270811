package io.cacheport.server.broker;

import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.RoutingType;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.api.core.client.ClientSession;
import org.apache.activemq.artemis.utils.CompositeAddress;

/** The destination that a request's {@code JMSReplyTo} names. */
public record ReplyTo(String address, RoutingType routing, boolean temporary) {
    /** The property of a Core message that holds the destination. */
    public static final String PROPERTY = "JMSReplyTo";

    private static final Pattern KIND = Pattern.compile("(temp-)?(queue|topic)://");

    public static ReplyTo parse(String name) {
        Matcher kind = KIND.matcher(name);
        return kind.lookingAt()
                ? new ReplyTo(
                        name.substring(kind.end()),
                        kind.group(2).equals("topic") ? RoutingType.MULTICAST : RoutingType.ANYCAST,
                        kind.group(1) != null)
                : new ReplyTo(name, RoutingType.ANYCAST, false);
    }

    /** Whether a reply would be taken for a request, by a cache or by the broker itself. */
    public boolean takesRequests() {
        return Arrays.stream(address.split(CompositeAddress.SEPARATOR, -1))
                .anyMatch(part -> Queues.takesRequests(part) || part.startsWith("activemq."));
    }

    /** Returns whether a reply can go here. A named queue is made if the broker would make it for a JMS producer. */
    public boolean reach(BrokerSession session) throws ActiveMQException {
        if (address.isBlank()) {
            return false;
        }
        if (routing == RoutingType.MULTICAST) {
            return session.core().addressQuery(SimpleString.of(address)).isExists();
        }
        ClientSession.QueueQuery queue = session.core().queueQuery(SimpleString.of(address));
        if (queue.isExists()) {
            return true;
        }
        // This also finds a queue on another broker of a cluster.
        ClientSession.AddressQuery found = session.core().addressQuery(SimpleString.of(address));
        return !found.getQueueNames().isEmpty()
                || (!temporary
                        && found.isAutoCreateQueues()
                        && session.declare(Queues.plain(address).setAutoCreated(true))
                                .isExists());
    }
}
