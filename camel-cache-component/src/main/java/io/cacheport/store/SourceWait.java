package io.cacheport.store;

import io.cacheport.shard.Call;
import io.cacheport.shard.Response;
import io.cacheport.store.feed.FeedWait;
import io.cacheport.time.Clock;
import io.cacheport.time.Deadline;
import java.time.Duration;

/**
 * Repeats a call for as long as the shard lacks the entries of its table's source. The shard itself reports that, as no
 * server can know in time that the shard has been lost, or cleared by another server.
 */
record SourceWait(String cache, FeedWait shard, Clock clock) {
    private static final long PATIENCE_SECONDS = 10;
    private static final Duration PAUSE = Duration.ofMillis(20);

    Response send(Call call) {
        Response response = shard.send(call);
        return response instanceof Response.Unloaded ? afterLoad(call, response) : response;
    }

    private Response afterLoad(Call call, Response first) {
        Deadline deadline = clock.deadlineIn(Duration.ofSeconds(PATIENCE_SECONDS));
        Response response = first;
        while (response instanceof Response.Unloaded unloaded) {
            if (!unloaded.error().isEmpty()) {
                throw new StoreException(
                        StoreException.Kind.UNAVAILABLE,
                        cache + " lacks its entries, and its source can't be loaded; mend the source, and send the"
                                + " message again. The last load said: " + unloaded.error());
            }
            if (deadline.hasPassed() || Thread.currentThread().isInterrupted()) {
                throw new StoreException(
                        StoreException.Kind.UNAVAILABLE,
                        cache + " has not been loaded from its source in " + PATIENCE_SECONDS
                                + " s; send the message again when it has");
            }
            clock.pause(PAUSE);
            response = shard.send(call);
        }
        return response;
    }
}
