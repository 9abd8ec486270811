package io.cacheport.store.hazelcast;

import com.hazelcast.core.ReadOnly;
import com.hazelcast.map.EntryProcessor;
import com.hazelcast.nio.ObjectDataInput;
import com.hazelcast.nio.ObjectDataOutput;
import com.hazelcast.nio.serialization.DataSerializable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Returns a map's value. As a processor, it waits for a partition that is moving. */
final class Fetch<V> implements EntryProcessor<String, V, @Nullable V>, ReadOnly, DataSerializable {
    @Override
    public @Nullable V process(Map.Entry<String, V> entry) {
        return entry.getValue();
    }

    @Override
    public @Nullable EntryProcessor<String, V, @Nullable V> getBackupProcessor() {
        return null;
    }

    @Override
    public void writeData(ObjectDataOutput out) {}

    @Override
    public void readData(ObjectDataInput in) {}
}
