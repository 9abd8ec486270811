package io.cacheport.persist;

import io.cacheport.shard.Position;

/**
 * What the database says of one shard.
 *
 * @param holder the server or cluster that last began a term
 * @param fence that term, which is the only one that may write
 * @param position the last commit that is stored
 * @param commitBytes about how much the commits since the checkpoint take
 * @param checkpoint the number of the checkpoint
 * @param checkpointBytes how much that takes
 */
public record ShardHeader(
        String holder, long fence, Position position, long commitBytes, long checkpoint, long checkpointBytes) {
    private static final long FEWEST_BYTES_TO_FOLD = 1 << 20;

    /** Returns how many times the commits have outgrown the checkpoint. From 1, another is due. */
    public long overgrowth() {
        return commitBytes / Math.max(checkpointBytes, FEWEST_BYTES_TO_FOLD);
    }
}
