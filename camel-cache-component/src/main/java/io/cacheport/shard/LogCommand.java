package io.cacheport.shard;

import io.cacheport.shard.dedup.RequestLog;
import io.cacheport.table.Change;
import io.cacheport.table.Outcome;
import io.cacheport.table.Request;
import io.cacheport.table.Step;
import io.cacheport.table.Table;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A command that edits what a shard's {@link RequestLog} remembers, beyond the id of its own call. */
public sealed interface LogCommand extends Command {
    @Override
    default boolean changes() {
        return true;
    }

    @Override
    default boolean isAwaited() {
        return true;
    }

    /** Forgets a call's id, and leaves what the call did. */
    record Withdraw(CallId callId) implements LogCommand {
        @Override
        public Response run(ShardState shard, CommandContext context) {
            return shard.commit(context, new Effect.Withdrawal(callId), 0, List::of);
        }
    }

    /**
     * Only uses its call's id up, for a request that its sender's id has shown to be a repeat.
     */
    record Remember() implements LogCommand {
        @Override
        public Response run(ShardState shard, CommandContext context) {
            return shard.commit(context, new Effect.Repetition(), 0, List::of);
        }
    }

    /** Forgets all the ids of a pending message, by the name of its {@link RequestId.Origin}. */
    record ReleaseIds(String pending) implements LogCommand {
        @Override
        public Response run(ShardState shard, CommandContext context) {
            return shard.commit(context, new Effect.IdsReleased(pending), 0, List::of);
        }
    }

    /**
     * Carries out the records of a batch that have not been applied before, all or none, and marks their offsets. A record
     * that has been applied gets no row.
     *
     * @param request the steps of all the records, each with its record's index
     * @param records those of them that write
     */
    record ApplyRecords(Request request, List<RecordId> records) implements LogCommand {
        @Override
        public boolean syncsLater() {
            return true;
        }

        @Override
        public boolean usesEntries() {
            return true;
        }

        @Override
        public @Nullable Feed heldUpBy(Feeds feeds, long now) {
            return new Apply(request, true).heldUpBy(feeds, now);
        }

        @Override
        public Set<Integer> indexes(Table table) {
            return table.indexesFor(request);
        }

        @Override
        public Response run(ShardState shard, CommandContext context) {
            shard.prepared().awaitKeys(request);
            BitSet repeats = new BitSet();
            List<RecordId> fresh = new ArrayList<>(records.size());
            for (RecordId record : records) {
                if (shard.requestLog().hasRecord(record.partition(), record.offset())) {
                    repeats.set(record.index());
                } else {
                    fresh.add(record);
                }
            }
            List<Step> steps = repeats.isEmpty()
                    ? request.steps()
                    : request.steps().stream()
                            .filter(step -> !repeats.get(step.index()))
                            .toList();
            Outcome outcome = shard.apply(new Request(steps, request.replyRoom()), context);
            Effect effect = fresh.isEmpty() ? new Effect.Upkeep() : Effect.RecordsApplied.of(fresh);
            effect.applyTo(shard);
            return shard.commit(context.by(request.user()), effect, outcome, Change.countWrites(outcome.changes()));
        }
    }

    /**
     * A record of a batch.
     *
     * @param index its place in the batch
     * @param partition the name of its {@link RequestId.Origin}
     */
    record RecordId(int index, String partition, long offset) {}
}
