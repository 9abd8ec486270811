package io.cacheport.store;

import io.cacheport.shard.Call;
import io.cacheport.shard.Response;
import java.util.OptionalLong;
import java.util.function.Supplier;

/** A layer over another transport. It adds something to calls, and passes on all else. */
public interface ForwardingTransport extends Transport {
    /** Returns the transport below this one. */
    Transport delegate();

    /** No layer may leave this out, or its calls would silently go one by one. */
    @Override
    Supplier<Response> enlist(Call call, CallBatch batch);

    @Override
    default void sync() {
        delegate().sync();
    }

    @Override
    default boolean isSynced() {
        return delegate().isSynced();
    }

    @Override
    default <T> T confirmed(Supplier<T> look) {
        return delegate().confirmed(look);
    }

    @Override
    default void outdateReplica() {
        delegate().outdateReplica();
    }

    @Override
    default OptionalLong replicaClearedAt() {
        return delegate().replicaClearedAt();
    }

    @Override
    default void close() {
        delegate().close();
    }
}
