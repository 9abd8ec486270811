package io.cacheport.shard;

import io.cacheport.shard.TopicPosition.Skips;
import io.cacheport.table.Change;
import io.cacheport.table.Outcome;
import io.cacheport.table.Request;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the reader of a table's topic asks of a shard. Each step of a request here is one record, and one that the table
 * refuses is skipped. None of these waits for the database: a commit that is lost takes its position with it, and its
 * records are read again.
 */
public sealed interface TopicCommand extends Command {
    @Override
    default boolean changes() {
        return true;
    }

    /** Takes or renews the {@link TopicLease}, and if that succeeds, answers as {@link Command.Measure} does. */
    record Hold(long reader) implements TopicCommand {
        @Override
        public boolean changes() {
            return false;
        }

        @Override
        public Response run(ShardState shard, CommandContext context) {
            return shard.topicLease().hold(reader, context.now())
                    ? new Command.Measure().run(shard, context)
                    : new Response.Occupied();
        }
    }

    /** Applies records to the new table of this name. */
    record StageRecords(long name, Request records) implements TopicCommand {
        @Override
        public Response run(ShardState shard, CommandContext context) {
            if (!shard.stagingLease().builds(name)) {
                return new Response.Occupied();
            }
            List<String> faults = new ArrayList<>();
            List<Change> changes = shard.table()
                    .stageEach(
                            records, context.now(), shard.feeds().besideSwap(context.limit(), List.of()), faults::add);
            shard.stagingLease().renew(context.now());
            return shard.commit(
                    context,
                    new Effect.StagedChanges(context.now(), changes, plus(Skips.NONE, faults)),
                    new Outcome(List.of(), List.of()),
                    0);
        }
    }

    /**
     * Applies the records that lie between two positions, if the shard is at the first. That compare-and-set is what
     * keeps a reader that lags from putting an older value over a newer. It is also refused while a new table is being
     * built, which might otherwise be older than the live one when it takes its place.
     *
     * @param error why the reader can't go on, or empty. It and {@code detail} are those of {@link LoadState}
     */
    record Advance(TopicPosition from, TopicPosition to, Request records, String error, String detail)
            implements TopicCommand {
        @Override
        public @Nullable Feed heldUpBy(Feeds feeds, long now) {
            return records.steps().isEmpty() ? null : feeds.full();
        }

        @Override
        public Response run(ShardState shard, CommandContext context) {
            LoadState before = shard.source();
            if (!from.equals(before.topic()) || !shard.stagingLease().isFree(context.now())) {
                return new Response.Occupied();
            }
            shard.prepared().awaitAll();
            List<String> faults = new ArrayList<>();
            List<Change> changes = shard.table().applyEach(records, context.now(), context.limit(), faults::add);
            Effect effect = new Effect.Advanced(new LoadState(
                    before.loadedAt(), before.triedAt(), 0, error, detail, to.with(plus(to.skips(), faults))));
            return shard.commit(context, effect, 0, () -> changes);
        }
    }

    private static Skips plus(Skips skips, List<String> faults) {
        return faults.isEmpty() ? skips : skips.plus(new Skips(faults.size(), faults.get(faults.size() - 1)));
    }
}
