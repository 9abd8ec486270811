package io.cacheport.shard;

import org.jspecify.annotations.Nullable;

/**
 * What makes a request safe to repeat.
 *
 * @param id the same for every repeat of the request, and for no other request
 * @param queue the queue that would redeliver the request, whose ids are remembered apart from all other traffic
 * @param message the same for all the requests that one message makes
 * @param isDelivery whether a queue vouches for {@code message}, so that what comes from it again is a repeat whatever
 *     it asks
 * @param isPart whether the message may make any number of requests, as in a split or a loop
 */
public record RequestId(String id, @Nullable String queue, String message, boolean isDelivery, boolean isPart) {

    /** The id of a message that is one request. */
    public RequestId(String id, @Nullable String queue) {
        this(id, queue, id, false, false);
    }

    /** Whether a sender gave this very id to this very request, and so can be told that its reply has been lost. */
    public boolean isSendersOwn() {
        return !isDelivery && id.equals(message);
    }
}
