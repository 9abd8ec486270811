package io.cacheport.persist;

import io.cacheport.shard.Position;

/**
 * What the database says of one shard.
 *
 * @param holder the server or cluster that last began a term
 * @param fence the fencing token: the number of that term, which is the only term that may write
 * @param position the last commit that is stored
 * @param commitBytes about how much the commits since the checkpoint take
 * @param checkpoint the number of the checkpoint
 * @param checkpointBytes the size of the checkpoint
 */
public record ShardHeader(
        String holder, long fence, Position position, long commitBytes, long checkpoint, long checkpointBytes) {
    private static final long FEWEST_BYTES_TO_FOLD = 1 << 20;

    /** Returns the size of the commits as a multiple of the checkpoint's. From 1, a new checkpoint is due. */
    public long overgrowth() {
        return commitBytes / Math.max(checkpointBytes, FEWEST_BYTES_TO_FOLD);
    }
}
