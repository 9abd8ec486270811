package io.cacheport.camel.identity;

import org.jspecify.annotations.Nullable;

/** A message as a queue delivers it. The broker keeps it until its route has succeeded, so there is no more to do. */
record QueuedDelivery(Identity.Queued identity) implements Delivery {
    QueuedDelivery(String id, String queue, @Nullable String label) {
        this(new Identity.Queued(id, queue, label));
    }
}
