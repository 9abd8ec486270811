package io.cacheport.store;

import com.hazelcast.nio.ObjectDataInput;
import com.hazelcast.nio.ObjectDataOutput;
import com.hazelcast.spi.merge.MergingValue;
import com.hazelcast.spi.merge.SplitBrainMergePolicy;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** When a split cluster heals, keeps the majority's shard, and counts and logs the writes that only the other had. */
final class ShardMerge implements SplitBrainMergePolicy<ShardValue, MergingValue<ShardValue>, Object> {
    private static final Logger LOG = LoggerFactory.getLogger(ShardMerge.class);

    @Override
    public Object merge(MergingValue<ShardValue> minority, @Nullable MergingValue<ShardValue> majority) {
        if (majority == null) {
            return minority.getRawValue();
        }
        ShardValue winner = majority.getDeserializedValue();
        ShardValue loser = minority.getDeserializedValue();
        long discarded = winner.value().prevailOver(loser.value());
        if (discarded > 0) {
            LOG.warn(
                    "Cache {}: a cut-off server is back, and the writes of {} messages that only it had are discarded",
                    winner.value().name(),
                    discarded);
        }
        return winner;
    }

    @Override
    public void writeData(ObjectDataOutput out) {}

    @Override
    public void readData(ObjectDataInput in) {}
}
