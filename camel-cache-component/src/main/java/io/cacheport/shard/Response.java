package io.cacheport.shard;

import io.cacheport.table.Change;
import io.cacheport.table.Fault;
import io.cacheport.table.Page;
import io.cacheport.table.ReplySize;
import io.cacheport.table.Row;
import java.util.List;

/** What a shard says to a {@link Command}. */
public sealed interface Response {
    /**
     * The shard has changed, by this call or by an earlier one with its id. This is also what the backup is sent, and
     * what both keep for a repeat.
     *
     * @param count how many entries the call wrote, deleted or cleared
     */
    record Applied(List<Row> rows, int count, Commit commit) implements Response {
        /** Returns this with the same changes, told more or less fully. */
        Applied with(List<Change> changes) {
            return new Applied(
                    rows,
                    count,
                    new Commit(commit.position(), commit.time(), commit.callId(), commit.effect(), changes));
        }
    }

    /** The call was applied earlier, and changed so many entries. Its rows are no longer kept. */
    record AppliedEarlier(int count) implements Response {}

    /** The rows of lookups, at a time by the shard's clock. Nothing changed. */
    record Found(List<Row> rows, long time) implements Response {}

    /** The request is at fault. Nothing changed. */
    record Refused(List<Fault> faults) implements Response {}

    /** The reply would have this size, which the caller has no room for yet. Nothing changed. */
    record NeedsRoom(ReplySize size) implements Response {}

    /** A page of entries. */
    record Paged(Page page) implements Response {}

    /** The shard's sheet, as JSON, and the epoch that calls must carry while it is in force. */
    record Described(long epoch, String sheet) implements Response {}

    /** How much the shard holds, what has befallen it, and for how long it needs no sweep. */
    record Measured(
            long entries, long bytes, long discardedWrites, long losses, long millisUntilSweep, SourceState source)
            implements Response {}

    /** The owner's copy is in this term, and serves nothing until it has begun another. Nothing changed. */
    record Unclaimed(long term) implements Response {}

    /** The call's epoch is not the shard's, or the call is a late copy. Nothing changed. */
    record Stale() implements Response {}

    /** The shard has lost its backup, and acknowledges no change until it has another. */
    record AwaitsBackup() implements Response {}

    /** The snapshot is gone, as after a move. */
    record SnapshotGone() implements Response {}

    /** The shard is building another new table than the one named, or none. Nothing changed. */
    record Occupied() implements Response {}

    /** No copy that has every acknowledged write is within reach. */
    record Missing() implements Response {}
}
