package io.cacheport.server.broker;

import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.ActiveMQExceptionType;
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

/** Changes a queue through the broker's management address. Someone else's broker may not allow that. */
public final class QueueManagement {
    private static final Logger LOG = LoggerFactory.getLogger(QueueManagement.class);
    private static final String ADDRESS = "activemq.management";
    private static final long PATIENCE_MILLIS = 5000;

    private final BrokerSession session;
    private final String queue;

    public QueueManagement(BrokerSession session, String queue) {
        this.session = session;
        this.queue = queue;
    }

    /** Makes a queue exclusive that a sender has made before us. */
    public void makeExclusive() {
        try {
            setExclusive(true);
        } catch (Exception e) {
            LOG.warn(
                    "Queue {} is not exclusive, so several servers would not keep its order; make it so on the broker ({})",
                    queue,
                    e.getMessage());
        }
    }

    /**
     * Frees an exclusive queue from a cluster's redistribution. Artemis treats its own redistributor as the exclusive
     * consumer, and delivers to no other afterwards, until the queue has ceased to be exclusive for a moment. It then
     * forgets any exclusive consumer, so none may be holding or taking messages meanwhile.
     *
     * @return whether the broker allowed it
     */
    public boolean releaseFromRedistributor() {
        try {
            setExclusive(false);
        } catch (Exception e) {
            LOG.debug("{} can't be updated", queue, e);
            return false;
        }
        makeExclusive();
        return true;
    }

    /** An update keeps every setting that it leaves out but the filter, which it erases. */
    private void setExclusive(boolean exclusive) throws Exception {
        QueueConfiguration update = QueueConfiguration.of(queue).setExclusive(exclusive);
        // A queue query would give the filter that the queue was made with, also after an update.
        if (invoke(ResourceNames.QUEUE + queue, "getFilter") instanceof String filter) {
            update.setFilterString(filter);
        }
        invoke(ResourceNames.BROKER, "updateQueue", update.toJSON());
    }

    /**
     * Moves the first message to the dead-letter queue if the broker can't deliver it: an AMQP message that it fails to
     * turn into a Core one. A browser shows that without counting a delivery.
     */
    public void removeUndeliverable() {
        try {
            Long first = first();
            if (first != null && !first.equals(browseFirst()) && first.equals(first())) {
                session.declare(Queues.plain(Queues.DEAD_LETTERS));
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

    /** Removes the messages that a filter selects, also those on disk. Returns how many. */
    public long remove(String filter) throws ActiveMQException {
        try {
            return invoke(ResourceNames.QUEUE + queue, "removeMessages", filter) instanceof Number count
                    ? count.longValue()
                    : 0;
        } catch (Exception e) {
            throw new ActiveMQException(
                    ActiveMQExceptionType.GENERIC_EXCEPTION, "Messages of " + queue + " can't be removed", e);
        }
    }

    private @Nullable Long first() throws Exception {
        return invoke(ResourceNames.QUEUE + queue, "peekFirstMessageAsJSON") instanceof String json
                ? JsonUtil.readJsonObject(json).getJsonNumber("messageID").longValue()
                : null;
    }

    private @Nullable Long browseFirst() throws ActiveMQException {
        try (ClientSession own = session.newSession(true);
                ClientConsumer browser = own.createConsumer(queue, null, 0, -1, true)) {
            ClientMessage message = Consumers.poll(browser);
            return message == null ? null : message.getMessageID();
        }
    }

    private @Nullable Object invoke(String resource, String operation, Object... arguments) throws Exception {
        try (ClientSession own = session.newSession(true)) {
            ClientMessage request = own.createMessage(false);
            ManagementHelper.putOperationInvocation(request, resource, operation, arguments);
            ClientRequestor requestor = new ClientRequestor(own, ADDRESS);
            ClientMessage reply = requestor.request(request, PATIENCE_MILLIS);
            try {
                requestor.close();
            } catch (ActiveMQException e) {
                LOG.debug("The queue of the answer stays until the connection ends", e);
            }
            if (reply == null || !ManagementHelper.hasOperationSucceeded(reply)) {
                throw new ActiveMQException(
                        reply == null ? "no answer" : String.valueOf(ManagementHelper.getResult(reply)));
            }
            return ManagementHelper.getResult(reply);
        }
    }
}
