package io.cacheport.shard;

import org.jspecify.annotations.Nullable;

/**
 * What makes a request safe to repeat.
 *
 * @param id the same for every repeat of the request, and for no other request
 * @param queue the queue that would redeliver the request, whose ids are remembered apart from all other traffic
 * @param message the same for all the requests that one message makes
 * @param isDelivery whether a queue guarantees that {@code message} is one message, so that a redelivery is a repeat
 *     even if it asks something else
 * @param isPart whether the message may make any number of requests, as in a split or a loop
 */
public record RequestId(String id, @Nullable String queue, String message, boolean isDelivery, boolean isPart) {

    /** The id of a message that is one request. */
    public RequestId(String id, @Nullable String queue) {
        this(id, queue, id, false, false);
    }

    /**
     * Whether the sender itself gave this id to exactly this request, and so can be told that the reply has been lost.
     */
    public boolean isSendersOwn() {
        return !isDelivery && id.equals(message);
    }
}
