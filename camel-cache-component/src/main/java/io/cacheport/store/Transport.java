package io.cacheport.store;

import io.cacheport.shard.Call;
import io.cacheport.shard.Response;

/** How calls reach one shard. */
interface Transport {
    /**
     * Makes a call, applied at most once.
     *
     * @throws StoreException if the shard can't be reached
     */
    Response send(Call call);

    /** Lets go of a shard that ends with this server. */
    default void close() {}
}
