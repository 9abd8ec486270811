package io.cacheport.store;

import com.hazelcast.nio.ObjectDataInput;
import com.hazelcast.nio.ObjectDataOutput;
import com.hazelcast.spi.merge.MergingValue;
import com.hazelcast.spi.merge.SplitBrainMergePolicy;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** When a split cluster heals, keeps the majority's shard, and counts and logs the writes that only the other had. */
final class ShardMerge implements SplitBrainMergePolicy<Shard, MergingValue<Shard>, Object> {
    private static final Logger LOG = LoggerFactory.getLogger(ShardMerge.class);

    @Override
    public Object merge(MergingValue<Shard> minority, @Nullable MergingValue<Shard> majority) {
        if (majority == null) {
            return minority.getRawValue();
        }
        Shard winner = majority.getDeserializedValue();
        Shard loser = minority.getDeserializedValue();
        long discarded = winner.prevailOver(loser);
        loser.release();
        if (discarded > 0) {
            LOG.warn(
                    "Cache {}: a cut-off server is back, and the writes of {} messages that only it had are discarded",
                    winner.name(),
                    discarded);
        }
        return winner;
    }

    @Override
    public void writeData(ObjectDataOutput out) {}

    @Override
    public void readData(ObjectDataInput in) {}
}
