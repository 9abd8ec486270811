package io.cacheport.camel.identity;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Makes the deliveries of pending messages, and knows those whose copies are still in a queue or a wire tap. */
final class PendingDeliveries {
    private final Map<String, PendingDelivery> held = new ConcurrentHashMap<>();

    /**
     * Returns the delivery of a message. A redelivery shares that of the copies that are still under way, so that the ids
     * outlast all of them. An equal message that is new can't share the ids, so those copies then go on with no identity.
     *
     * @param name words that are the same when the message comes again, and for no other message
     */
    PendingDelivery begin(String name) {
        PendingDelivery earlier = held.get(name);
        if (earlier != null && !earlier.isConsumed()) {
            return earlier;
        }
        if (earlier != null) {
            earlier.release();
        }
        return new PendingDelivery(name, held);
    }
}
