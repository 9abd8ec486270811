package io.cacheport.store;

import io.cacheport.shard.Call;
import io.cacheport.shard.Response;
import java.util.OptionalLong;
import java.util.function.Supplier;

/** How calls reach one shard. */
public interface Transport {
    /**
     * Makes a call, applied at most once.
     *
     * @throws StoreException if the shard can't be reached
     */
    Response send(Call call);

    /** Puts the first try of a call into a batch, if it can. Once that is sent, the result does the rest of {@link #send}. */
    default Supplier<Response> enlist(Call call, CallBatch batch) {
        return () -> send(call);
    }

    /**
     * Returns once the database has the writes that were answered without it.
     *
     * @throws StoreException if it can't be reached
     */
    default void sync() {}

    /** Whether a {@link #sync} would have nothing to do. */
    default boolean isSynced() {
        return true;
    }

    /** See {@link TableClient#confirmed}. */
    default <T> T confirmed(Supplier<T> look) {
        throw new IllegalStateException("The shard has no database");
    }

    /** Has this server's replica, if it has one, catch up before it is used again. */
    default void outdateReplica() {}

    /** Returns the time of the last clear that this server's replica has followed, or 0; or nothing if it has no replica. */
    default OptionalLong replicaClearedAt() {
        return OptionalLong.empty();
    }

    /** Releases a shard that only this server holds. */
    default void close() {}
}
