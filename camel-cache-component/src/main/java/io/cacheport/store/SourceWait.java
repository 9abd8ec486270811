package io.cacheport.store;

import io.cacheport.shard.Call;
import io.cacheport.shard.Response;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Makes a call to a shard, and again for as long as that lacks the entries of its table's source. The shard itself says
 * so, as no server can know in time that it has been lost, or that another has cleared it.
 */
record SourceWait(String cache, FeedWait shard) {
    private static final long PATIENCE_SECONDS = 10;
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    Response send(Call call) {
        Response response = shard.send(call);
        return response instanceof Response.Unloaded ? afterLoad(call, response) : response;
    }

    private Response afterLoad(Call call, Response first) {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS);
        Response response = first;
        while (response instanceof Response.Unloaded unloaded) {
            if (!unloaded.error().isEmpty()) {
                throw new StoreException(
                        StoreException.Kind.UNAVAILABLE,
                        cache + " lacks its entries, and its source can't be loaded; mend the source, and send the"
                                + " message again. The last load said: " + unloaded.error());
            }
            if (System.nanoTime() - deadline > 0 || Thread.currentThread().isInterrupted()) {
                throw new StoreException(
                        StoreException.Kind.UNAVAILABLE,
                        cache + " has not been loaded from its source in " + PATIENCE_SECONDS
                                + " s; send the message again when it has");
            }
            LockSupport.parkNanos(PAUSE_NANOS);
            response = shard.send(call);
        }
        return response;
    }
}
