package io.cacheport.server.jms;

import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.JsonUtil;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.client.ClientConsumer;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.apache.activemq.artemis.api.core.client.ClientRequestor;
import org.apache.activemq.artemis.api.core.client.ClientSession;
import org.apache.activemq.artemis.api.core.management.ManagementHelper;
import org.apache.activemq.artemis.api.core.management.ResourceNames;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Mends a request queue on someone else's broker, through its management address. The broker may not allow that. */
final class Management {
    private static final Logger LOG = LoggerFactory.getLogger(Management.class);
    private static final String ADDRESS = "activemq.management";
    private static final long PATIENCE_MILLIS = 5000;

    private final Link link;
    private final String queue;

    Management(Link link, String queue) {
        this.link = link;
        this.queue = queue;
    }

    /** Makes a queue exclusive that a sender has made before us. */
    void makeExclusive() {
        try {
            invoke(
                    ResourceNames.BROKER,
                    "updateQueue",
                    QueueConfiguration.of(queue).setExclusive(true).toJSON());
        } catch (Exception e) {
            LOG.warn(
                    "Queue {} is not exclusive, so several servers would not keep its order; make it so on the broker ({})",
                    queue,
                    e.getMessage());
        }
    }

    /**
     * Moves the first message to the dead-letter queue if the broker can't deliver it: an AMQP message that it fails to
     * turn into a Core one. A browser shows that without counting a delivery.
     */
    void removeUndeliverable() {
        try {
            Long first = first();
            if (first != null && !first.equals(browseFirst()) && first.equals(first())) {
                link.declare(Queues.plain(Queues.DEAD_LETTERS));
                invoke(ResourceNames.QUEUE + queue, "moveMessage", first, Queues.DEAD_LETTERS);
                LOG.error(
                        "A message on {} goes to {}: the broker can't deliver it over Core",
                        queue,
                        Queues.DEAD_LETTERS);
            }
        } catch (Exception e) {
            LOG.warn(
                    "The broker will not let us look for a message on {} that it can't deliver: {}",
                    queue,
                    e.getMessage());
        }
    }

    private @Nullable Long first() throws Exception {
        return invoke(ResourceNames.QUEUE + queue, "peekFirstMessageAsJSON") instanceof String json
                ? JsonUtil.readJsonObject(json).getJsonNumber("messageID").longValue()
                : null;
    }

    private @Nullable Long browseFirst() throws ActiveMQException {
        try (ClientSession session = link.newSession(true);
                ClientConsumer browser = session.createConsumer(queue, null, 0, -1, true)) {
            ClientMessage message = browser.receiveImmediate();
            return message == null ? null : message.getMessageID();
        }
    }

    private @Nullable Object invoke(String resource, String operation, Object... arguments) throws Exception {
        try (ClientSession session = link.newSession(true)) {
            ClientMessage request = session.createMessage(false);
            ManagementHelper.putOperationInvocation(request, resource, operation, arguments);
            ClientMessage reply = new ClientRequestor(session, ADDRESS).request(request, PATIENCE_MILLIS);
            if (reply == null || !ManagementHelper.hasOperationSucceeded(reply)) {
                throw new ActiveMQException(
                        reply == null ? "no answer" : String.valueOf(ManagementHelper.getResult(reply)));
            }
            return ManagementHelper.getResult(reply);
        }
    }
}
