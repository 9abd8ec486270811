package io.cacheport.store.feed;

import io.cacheport.shard.Call;
import io.cacheport.shard.FeedCommand;
import io.cacheport.shard.FeedKind;
import io.cacheport.shard.Response;
import io.cacheport.store.StoreException;
import io.cacheport.store.Transport;
import io.cacheport.time.Clock;
import io.cacheport.time.Deadline;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Repeats a call for as long as a feed that has fallen behind holds it up. */
public record FeedWait(String cache, Transport transport, FeedReaders readers, Clock clock) {
    private static final Logger LOG = LoggerFactory.getLogger(FeedWait.class);
    private static final long PATIENCE_SECONDS = 10;
    private static final Duration PAUSE = Duration.ofMillis(10);

    public Response send(Call call) {
        Response response = transport.send(call);
        return response instanceof Response.Behind ? afterFeed(call, response) : response;
    }

    private Response afterFeed(Call call, Response first) {
        Deadline deadline = clock.deadlineIn(Duration.ofSeconds(PATIENCE_SECONDS));
        FeedReaders.Role role = readers.role();
        Response response = first;
        while (response instanceof Response.Behind behind) {
            boolean hasWaited = role == FeedReaders.Role.OWN_FEED
                    || role == FeedReaders.Role.AWAITED_LOAD
                    || deadline.hasPassed()
                    || Thread.currentThread().isInterrupted();
            if (behind.isOrphan()) {
                drop(behind.kind(), call.epoch());
            } else if (!hasWaited) {
                readers.nudge(behind.kind(), true);
                clock.pause(PAUSE);
            } else if (role == FeedReaders.Role.SENDER) {
                throw new StoreException(
                        StoreException.Kind.UNAVAILABLE,
                        cache + ": the route on its " + behind.kind()
                                + " port has fallen behind, and has not caught up in " + PATIENCE_SECONDS
                                + " s; mend or start that route, and send the message again");
            }
            response = transport.send(new Call(
                    call.command(),
                    call.epoch(),
                    call.id(),
                    hasWaited && role != FeedReaders.Role.SENDER,
                    call.needsSource()));
        }
        return response;
    }

    private void drop(FeedKind kind, long epoch) {
        if (transport.send(new Call(new FeedCommand.Drop(kind), epoch, null)) instanceof Response.Applied dropped) {
            LOG.warn(
                    "No server has a route on the {} port of cache {} any more, so the {} rows that were kept for one are dropped",
                    kind,
                    cache,
                    dropped.count());
        }
    }
}
