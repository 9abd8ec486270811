package io.cacheport.store;

import io.cacheport.shard.Call;
import io.cacheport.shard.Response;

/** How calls reach one shard. */
public interface Transport {
    /**
     * Makes a call, applied at most once.
     *
     * @throws StoreException if the shard can't be reached
     */
    Response send(Call call);

    /** Takes note that another server has changed the shard, so that a copy here must catch up before it is used. */
    default void outdateCopy() {}

    /** Releases a shard that only this server holds. */
    default void close() {}
}
