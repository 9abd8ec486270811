package io.cacheport.store;

import com.hazelcast.nio.ObjectDataInput;
import com.hazelcast.nio.ObjectDataOutput;
import com.hazelcast.spi.merge.MergingValue;
import com.hazelcast.spi.merge.SplitBrainMergePolicy;
import io.cacheport.store.hazelcast.ClearRequestValue;
import io.cacheport.store.hazelcast.ShardValue;
import org.jspecify.annotations.Nullable;

/**
 * Chooses between two copies of a value when a split cluster heals. It does not matter which copy Hazelcast calls the
 * existing one: between sides of equal size, their addresses decide. Members' own configurations name this class.
 */
public final class ShardMerge implements SplitBrainMergePolicy<Object, MergingValue<Object>, Object> {
    @Override
    public Object merge(MergingValue<Object> arriving, @Nullable MergingValue<Object> existing) {
        if (existing == null) {
            return arriving.getRawValue();
        }
        Object held = existing.getDeserializedValue();
        if (held instanceof ShardValue ours && arriving.getDeserializedValue() instanceof ShardValue theirs) {
            // A new value, or Hazelcast would not send the backup what the merge has counted.
            return new ShardValue(ours.value().mergeWith(theirs.value()));
        }
        if (held instanceof ClearRequestValue ours
                && arriving.getDeserializedValue() instanceof ClearRequestValue theirs
                && theirs.value().follows(ours.value())) {
            return arriving.getRawValue();
        }
        return existing.getRawValue();
    }

    @Override
    public void writeData(ObjectDataOutput out) {}

    @Override
    public void readData(ObjectDataInput in) {}
}
