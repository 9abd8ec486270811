package io.cacheport.shard;

import java.util.Arrays;
import java.util.List;

/**
 * How far a shard has followed its table's topic. It is committed with the entries, so the two always agree.
 *
 * @param topicId the id that Kafka gave the topic, which differs for a topic that is made anew
 * @param offsets for each partition, the offset of the first record that the shard does not have
 * @param caughtUpAt when the reader was last at the topic's end, in milliseconds
 * @param behind how many offsets the reader had still to read when it last looked
 * @param skips the bad records since the topic was last read from its start. Each counts in one shard only
 */
public record TopicPosition(String topicId, List<Long> offsets, long caughtUpAt, long behind, Skips skips) {

    /**
     * Records that were skipped.
     *
     * @param example which one was the latest, and what was wrong with it
     */
    public record Skips(long count, String example) {
        /** No record was skipped. */
        public static final Skips NONE = new Skips(0, "");

        /** Returns these with one more. */
        public Skips plus(String fault) {
            return new Skips(count + 1, fault);
        }

        /** Returns these with some later ones. */
        public Skips plus(Skips later) {
            return later.count == 0 ? this : new Skips(count + later.count, later.example);
        }
    }

    /** Returns the first offset that the shard does not have, which is 0 for a partition that it has not heard of. */
    public long offset(int partition) {
        return partition < offsets.size() ? offsets.get(partition) : 0;
    }

    /** Returns the same position with other skipped records. */
    public TopicPosition with(Skips others) {
        return new TopicPosition(topicId, offsets, caughtUpAt, behind, others);
    }

    /** Combines this shard's position with another's in the same topic. The table has what both have. */
    public TopicPosition and(TopicPosition other) {
        Long[] least = new Long[Math.min(offsets.size(), other.offsets.size())];
        Arrays.setAll(least, partition -> Math.min(offset(partition), other.offset(partition)));
        return new TopicPosition(
                topicId,
                List.of(least),
                Math.min(caughtUpAt, other.caughtUpAt),
                Math.max(behind, other.behind),
                skips.plus(other.skips));
    }
}
