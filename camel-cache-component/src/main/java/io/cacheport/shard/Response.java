package io.cacheport.shard;

import io.cacheport.sheet.Sheet;
import io.cacheport.table.Change;
import io.cacheport.table.ChangeRow;
import io.cacheport.table.Entry;
import io.cacheport.table.Fault;
import io.cacheport.table.Page;
import io.cacheport.table.ReplacePreview;
import io.cacheport.table.Row;
import io.cacheport.table.reply.ReplySize;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a shard says to a {@link Command}. */
public sealed interface Response {
    /**
     * The shard has changed, by this call or by an earlier one with its id. This is also what the backup is sent, and
     * what both keep for a repeat.
     *
     * @param count how many entries the call wrote, deleted or cleared
     */
    record Applied(List<Row> rows, int count, Commit commit) implements Response {
        /** Returns this response with a fuller or shorter form of the same changes. */
        public Applied with(List<Change> changes) {
            return new Applied(rows, count, commit.with(commit.effect(), changes));
        }
    }

    /** The call was applied earlier, and changed {@code count} entries. Its rows are no longer kept. */
    record AppliedEarlier(int count) implements Response {}

    /**
     * The call's id is a slot that another part has filled. Nothing changed.
     *
     * @param by that part's fingerprints, or null if its write has been taken back
     * @param message the hash of that part's message
     */
    record SlotTaken(CallId.@Nullable Fingerprints by, int message) implements Response {}

    /** No call with this id has been applied, as far as the shard remembers. */
    record UnknownId() implements Response {}

    /** The position of the owner's copy. */
    record Reached(Position position) implements Response {}

    /** The rows of lookups, at a time by the shard's clock. Nothing changed. */
    record Found(List<Row> rows, long time) implements Response {}

    /** The request is at fault. Nothing changed. */
    record Refused(List<Fault> faults) implements Response {}

    /** The reply would have this size, which the caller has no room for yet. Nothing changed. */
    record NeedsRoom(ReplySize size) implements Response {}

    /** A page of entries. */
    record Paged(Page page) implements Response {}

    /** What a new table would do to the shard's entries. */
    record WouldReplace(ReplacePreview preview) implements Response {}

    /**
     * The shard's sheet.
     *
     * @param epoch what calls must carry while it is in force
     * @param version see {@link ChangePlan#version}
     * @param since when it came into force, or 0 if the shard does not know
     * @param replaced the earlier sheets
     * @param pending the change that the shard has begun and not seen the end of
     */
    record Described(
            long epoch,
            Sheet sheet,
            long version,
            long since,
            ReplacedSheets replaced,
            @Nullable Pending pending,
            Holding holding)
            implements Response {
        /** A change of sheet, as its {@link ChangePlan} has it. */
        public record Pending(long version, int span) {}

        /** How much a change would have to copy. */
        public record Holding(long entries, long bytes, long idBytes) {}
    }

    /** The shard's sheet is about to change, or to stay after all. Nothing changed. */
    record Changing() implements Response {}

    /** The next parcel for a change of sheet, or none if there is no other yet. */
    record Parcels(List<Parcel> parcels) implements Response {}

    /** How many entries a new threshold would remove, and the first of them. */
    record Surplus(long count, Entry oldest) implements Response {}

    /**
     * How much the shard holds, what it has lost, and for how long it needs no sweep.
     *
     * @param fullFeed the feed that is holding writes up, if any
     * @param sequence the number of the shard's latest commit
     * @param clearedAt the time of the shard's last clear, or 0
     * @param isChanging whether it has a part in a change of sheet
     */
    record Measured(
            long entries,
            long bytes,
            long discardedWrites,
            long losses,
            long millisUntilSweep,
            long changesBehind,
            @Nullable FeedKind fullFeed,
            long sequence,
            LoadState source,
            long clearedAt,
            long epoch,
            boolean isChanging)
            implements Response {}

    /** The owner's copy is at this position, and serves nothing until it has begun another term. Nothing changed. */
    record Unclaimed(Position position) implements Response {}

    /** The call's epoch is not the shard's, or the call is a delayed duplicate. Nothing changed. */
    record Stale() implements Response {}

    /** The shard has lost its backup, and acknowledges no change until it has another. */
    record AwaitsBackup() implements Response {}

    /** The snapshot or the change of sheet is gone, as after a move. */
    record SnapshotGone() implements Response {}

    /**
     * The shard is not building the new table that was named, or another server has the feed's lease. Nothing changed.
     */
    record Occupied() implements Response {}

    /** No copy that has every acknowledged write is within reach. */
    record Missing() implements Response {}

    /** A feed must first deliver rows that it holds. If it is an orphan, no route will. Nothing changed. */
    record Behind(FeedKind kind, boolean isOrphan) implements Response {}

    /**
     * The shard lacks the entries of its table's source. Nothing changed.
     *
     * @param error why the last load failed, unless another is under way; or empty
     */
    record Unloaded(String error) implements Response {}

    /** Whether a feed is followed, and how many rows it holds. */
    record Backlog(boolean isFollowed, int rows) implements Response {}

    /** The oldest rows of a feed. */
    record Fed(List<ChangeRow> rows) implements Response {}

    /** The commits that lead to the shard's position at a time by its clock. The list is empty if the log has a gap. */
    record Commits(List<Applied> commits, boolean hasGap, Position position, long time) implements Response {}

    /** A piece of the image of a shard at a position. */
    @SuppressWarnings("ArrayRecordComponent") // it is passed on, and never compared
    record Piece(Position position, byte[] bytes, boolean hasMore) implements Response {}

    /**
     * A message for several shards holds what the call needs, or others have waited for longer. Nothing changed.
     *
     * @param overdue that message's part, if the caller may settle it
     */
    record Held(Unsettled.@Nullable Part overdue) implements Response {}

    /** The id of the part to prepare has been applied. Nothing changed. */
    record KnownId() implements Response {}

    /** How many others are ahead in the line for held keys. */
    record InLine(int ahead) implements Response {}

    /** Whether the shard has the room that was asked for. */
    record Room(boolean isEnough) implements Response {}

    /**
     * What a shard has of messages for several shards.
     *
     * @param prepared how many parts hold keys
     * @param parts those of them that are overdue
     * @param decisions the decisions that are overdue to be forgotten
     */
    record Unsettled(int prepared, List<Part> parts, List<Decision> decisions) implements Response {
        /** A prepared part, and the shard that decides on it. */
        public record Part(long transaction, int decider) {}

        /** A transaction that is committed, and the other shards that have a part of it. */
        public record Decision(long transaction, List<Integer> others) {}
    }
}
