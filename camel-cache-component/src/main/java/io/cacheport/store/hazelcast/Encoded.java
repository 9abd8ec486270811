package io.cacheport.store.hazelcast;

import static java.util.Objects.requireNonNull;

import com.hazelcast.nio.ObjectDataInput;
import com.hazelcast.nio.ObjectDataOutput;
import com.hazelcast.nio.serialization.DataSerializable;
import io.cacheport.shard.codec.Codec;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A value that Hazelcast sends in one of our own forms. Hazelcast makes a subclass with its empty constructor, and then
 * calls {@code readData}.
 *
 * @param <T> the type of the value
 */
public abstract class Encoded<T> implements DataSerializable {
    private final Codec<T> codec;
    private @Nullable T value;
    private boolean travelled;

    protected Encoded(Codec<T> codec, @Nullable T value) {
        this.codec = codec;
        this.value = value;
    }

    public final T value() {
        return requireNonNull(value);
    }

    /** Whether this object was deserialised, rather than made by its sender. */
    final boolean hasTravelled() {
        return travelled;
    }

    @Override
    public final void writeData(ObjectDataOutput out) throws IOException {
        codec.write(out, value());
    }

    @Override
    public final void readData(ObjectDataInput in) throws IOException {
        value = codec.read(in);
        travelled = true;
    }
}
