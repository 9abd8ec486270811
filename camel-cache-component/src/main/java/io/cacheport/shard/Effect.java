package io.cacheport.shard;

import static java.util.Objects.requireNonNull;

import io.cacheport.sheet.Sheet;
import io.cacheport.table.Change;
import io.cacheport.table.Replaced;
import io.cacheport.table.StagedEntry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a {@link Commit} does to its shard as a whole. The owner and the backup both apply it by the same method. */
public sealed interface Effect {
    /** Applies the effect, before the commit's changes. */
    default void applyTo(ShardState shard) {}

    /** Whether a user would notice if the commit were lost. */
    default boolean isWrite() {
        return false;
    }

    /**
     * Returns what a reader of the {@link CommitLog} needs of this effect, or null if that reader must take an image
     * instead.
     */
    default @Nullable Effect inLog() {
        return this;
    }

    /** A message wrote or deleted. */
    record Write() implements Effect {
        @Override
        public boolean isWrite() {
            return true;
        }
    }

    /** Entries were only accessed, expired or evicted. */
    record Upkeep() implements Effect {}

    /**
     * An owner began a term. As a shard's first commit, it also creates the shard.
     *
     * @param sheet the sheet in force
     * @param epoch what calls must carry
     * @param losses how often the shard has been lost
     * @param predecessor the latest history before this one that it has taken over, or counted as lost
     * @param termName rises with the term, but differs if two sides of a split each began a term with the same number
     */
    record Succession(Sheet sheet, long epoch, long losses, long predecessor, long termName) implements Effect {
        @Override
        public void applyTo(ShardState shard) {
            shard.succeed(this);
        }
    }

    /** A change of sheet was begun at this time, and so much room kept for the shard's copy. */
    record ChangeBegun(ChangePlan plan, long bytes, long time) implements ChangeStep {
        @Override
        public void applyTo(ShardState shard) {
            shard.beginChange(new PendingChange(plan, bytes, time));
        }
    }

    /** The change went on to a phase, and its coordinator was heard from at this time. */
    record ChangeAdvanced(PendingChange.Phase phase, long time) implements ChangeStep {
        @Override
        public void applyTo(ShardState shard) {
            requireNonNull(shard.change()).advance(phase, time);
        }
    }

    /** The shard's copy took a parcel. */
    record ParcelTaken(Parcel parcel) implements ChangeStep {
        @Override
        public void applyTo(ShardState shard) {
            requireNonNull(shard.change()).take(parcel);
        }
    }

    /** A change ended, if the shard had it. See {@link ChangeCommand.Settle}. */
    record ChangeSettled(long version, boolean switches, boolean keepsRecord) implements ChangeStep {
        @Override
        public void applyTo(ShardState shard) {
            shard.settleChange(this);
        }

        @Override
        public boolean isWrite() {
            return switches;
        }
    }

    /** A step of a change of sheet. */
    sealed interface ChangeStep extends Effect {}

    /** Release 0.2.0 put a sheet in force. No commit of that kind is replayed, but a stored request log may hold its reply. */
    record Adoption(Sheet sheet) implements Effect {}

    /** Every entry was removed, and with {@code forgetsIds} every request id and offset but the clear's own. */
    record Clearance(boolean forgetsIds) implements Effect {
        @Override
        public void applyTo(ShardState shard) {
            shard.feeds().beforeClear();
            shard.table().clear();
            shard.setSource(LoadState.NONE);
            if (forgetsIds) {
                shard.requestLog().forgetAll();
            }
        }

        /** A gap in the log forces a checkpoint, which is what deletes the entries from a database. */
        @Override
        public @Nullable Effect inLog() {
            return null;
        }

        @Override
        public boolean isWrite() {
            return true;
        }
    }

    /** A new table of this name was begun, for a load that began after the commit with this number. */
    record StagingBegun(long name, long time, long since) implements Effect {
        @Override
        public void applyTo(ShardState shard) {
            shard.stagingLease().begin(name, time, since);
        }

        @Override
        public Effect inLog() {
            return new Upkeep();
        }
    }

    /** Entries were added to the new table of this name. */
    record Staged(long name, long time, List<StagedEntry> batch) implements Effect {
        @Override
        public void applyTo(ShardState shard) {
            shard.stagingLease().stage(time, batch);
        }

        @Override
        public Effect inLog() {
            return new Upkeep();
        }
    }

    /** A topic's records made these changes to the new table, and these of them were skipped. */
    record StagedChanges(long time, List<Change> changes, TopicPosition.Skips skips) implements Effect {
        /** The owner has made the changes already, as it worked them out. */
        @Override
        public void applyTo(ShardState shard) {
            shard.table().replayStaged(changes, time);
            shard.stagingLease().renew(time);
        }

        @Override
        public Effect inLog() {
            return new Upkeep();
        }
    }

    /** The commit's changes are those of a topic's records, which left the source in this state. */
    record Advanced(LoadState source) implements Effect {
        @Override
        public void applyTo(ShardState shard) {
            shard.setSource(source);
        }
    }

    /** The new table took the place of the entries. */
    record Replacement(
            Replaced counts,
            long time,
            boolean isFromSource,
            long checksum,
            @Nullable TopicPosition topic) implements Effect {
        @Override
        public void applyTo(ShardState shard) {
            shard.table()
                    .swap(
                            shard.stagingLease().writes().sinceLoadBegan(),
                            time,
                            () -> shard.feeds().beforeSwap(time, isFromSource));
            if (isFromSource) {
                shard.setSource(new LoadState(time, time, checksum, "", "", topic));
            }
        }

        @Override
        public boolean isWrite() {
            return !isFromSource;
        }

        @Override
        public @Nullable Effect inLog() {
            return null;
        }
    }

    /** The new table was given up, and left the source in this state. */
    record Abandonment(LoadState source) implements Effect {
        @Override
        public void applyTo(ShardState shard) {
            shard.table().dropStaging();
            shard.setSource(source);
        }
    }

    /** A call's id was removed from the request log, as another shard refused its part of the request. */
    record Withdrawal(CallId callId) implements Effect {
        @Override
        public void applyTo(ShardState shard) {
            shard.requestLog().forget(callId);
        }
    }

    /** A call changed nothing but the ids that the request log remembers. There is no reply to keep. */
    record Repetition() implements Effect {}

    /** A pending message was done with, and its ids were forgotten. */
    record IdsReleased(String pending) implements Effect {
        @Override
        public void applyTo(ShardState shard) {
            shard.requestLog().release(pending);
        }
    }

    /** The records of a batch wrote or deleted. They have these offsets, by the name of their partition. */
    record RecordsApplied(Map<String, List<Long>> offsets) implements Effect {
        static RecordsApplied of(List<LogCommand.RecordId> records) {
            Map<String, List<Long>> offsets = new HashMap<>();
            for (LogCommand.RecordId record : records) {
                offsets.computeIfAbsent(record.partition(), unused -> new ArrayList<>())
                        .add(record.offset());
            }
            return new RecordsApplied(offsets);
        }

        @Override
        public void applyTo(ShardState shard) {
            offsets.forEach(shard.requestLog()::mark);
        }

        @Override
        public boolean isWrite() {
            return true;
        }
    }

    /** A feed was begun or dropped, or its lease changed hands. */
    sealed interface FeedNote extends Effect {}

    /** A route began to follow a feed. */
    record Following(FeedKind kind, boolean hasMissedRows) implements FeedNote {
        @Override
        public void applyTo(ShardState shard) {
            shard.feeds().follow(kind, hasMissedRows);
        }
    }

    /** A feed that nobody wants was dropped. */
    record Unfollowing(FeedKind kind) implements FeedNote {
        @Override
        public void applyTo(ShardState shard) {
            shard.feeds().of(kind).drop();
        }
    }

    /**
     * A feed's rows up to a number were delivered, and from this time its lease is held by {@code reader}, which may be
     * nobody.
     */
    record Lease(FeedKind kind, long reader, long time, long delivered) implements FeedNote {
        @Override
        public void applyTo(ShardState shard) {
            shard.feeds().of(kind).lease(reader, time, delivered);
        }
    }

    /** A part of a message for several shards was prepared or settled. */
    sealed interface TwoPhase extends Effect {}

    /** A part was prepared. The commit's own changes are only what had expired. */
    record Prepared(PreparedPart part) implements TwoPhase {
        @Override
        public void applyTo(ShardState shard) {
            shard.prepared().add(part);
        }
    }

    /**
     * The commit's changes are those of a prepared part.
     *
     * @param others if this commit decides the transaction, the shards that have its other parts
     * @param finished the decisions that no shard needs any more
     */
    record Committed(long transaction, List<Integer> others, List<Long> finished) implements TwoPhase {
        @Override
        public void applyTo(ShardState shard) {
            shard.prepared().remove(transaction);
            shard.prepared().forget(finished);
            if (!others.isEmpty()) {
                shard.prepared().decide(transaction, others);
            }
        }

        @Override
        public boolean isWrite() {
            return true;
        }
    }

    /** A prepared part was dropped. */
    record Aborted(long transaction) implements TwoPhase {
        @Override
        public void applyTo(ShardState shard) {
            shard.prepared().remove(transaction);
        }
    }

    /** Every shard has committed its part of these transactions, so their decisions were forgotten. */
    record Finished(List<Long> transactions) implements TwoPhase {
        @Override
        public void applyTo(ShardState shard) {
            shard.prepared().forget(transactions);
        }
    }
}
