package io.cacheport.store.hazelcast;

import io.cacheport.shard.Shard;
import org.jspecify.annotations.Nullable;

/** A shard as the value that Hazelcast keeps, as an object, and moves. */
public final class ShardValue extends Encoded<Shard> {
    ShardValue() {
        this(null);
    }

    public ShardValue(@Nullable Shard shard) {
        super(Shard.CODEC, shard);
    }
}
