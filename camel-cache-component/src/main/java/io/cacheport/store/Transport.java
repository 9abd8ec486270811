package io.cacheport.store;

/** How calls reach one shard. */
interface Transport {

    /**
     * Makes a call, applied at most once.
     *
     * @throws StoreException if the shard can't be reached
     */
    Answer send(Call call);

    /** Lets go of a shard that ends with this server. */
    void close();
}
