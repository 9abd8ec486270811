package io.cacheport.server.broker;

import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.client.ClientConsumer;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.jspecify.annotations.Nullable;

/** Finds the end of a queue with a consumer that fetches nothing ahead, whose window is 0. */
public final class Consumers {
    private Consumers() {}

    /**
     * Returns the next message, or null if a browser has shown all. The last message must have been read in full. Null from a
     * consumer that is no browser proves less: the broker may not have read the next message from disk yet.
     *
     * <p>A null from {@code receiveImmediate} means only that the broker could send nothing just then. After a large message it
     * may lack credit, which another thread of the client gives back, or still be closing that message. But the null is itself a
     * packet, which the broker sends after it has closed the message, and the client handles after it has given back the credit.
     * The client then sets the credit to 0, and gives 1 with the next request. So nothing earlier stands in the way of a request
     * that follows a null, however slow either side is, and a second null is the end.
     */
    public static @Nullable ClientMessage poll(ClientConsumer consumer) throws ActiveMQException {
        ClientMessage message = consumer.receiveImmediate();
        return message != null ? message : consumer.receiveImmediate();
    }
}
