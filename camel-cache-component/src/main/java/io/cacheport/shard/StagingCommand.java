package io.cacheport.shard;

import io.cacheport.table.Replaced;
import io.cacheport.table.StagedEntry;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a {@code Replacement} asks of a shard, to build a new table and put it in the place of the entries. Each command names
 * that table, and all but {@link Begin} are answered {@link Response.Occupied} if the shard is not building it.
 */
public sealed interface StagingCommand extends Command {
    @Override
    default boolean changes() {
        return true;
    }

    /**
     * Begins a new table, if no other is being built.
     *
     * @param name what the caller calls the new table
     * @param since the shard's latest commit when the load began, which may have had to wait for its turn
     */
    record Begin(long name, long since) implements StagingCommand {
        @Override
        public boolean waitsFor(PendingChange change) {
            return change.hasReached(PendingChange.Phase.COPYING);
        }

        /** The caller may hold earlier shards, and must keep those alive. */
        @Override
        public Response whileWaiting(ShardState shard, CommandContext context) {
            return new Response.Occupied();
        }

        @Override
        public Response run(ShardState shard, CommandContext context) {
            if (!shard.stagingLease().isFree(context.now())) {
                return new Response.Occupied();
            }
            // A shard that has been made anew meanwhile counts its commits from the start.
            long known = Math.min(since, shard.position().sequence());
            return shard.commit(context, new Effect.StagingBegun(name, context.now(), known), 0, List::of);
        }
    }

    /**
     * Adds entries to a new table, or with none shows that its caller is alive.
     *
     * @param name what the caller calls the new table
     */
    record Stage(long name, List<StagedEntry> batch) implements StagingCommand {
        @Override
        public Response run(ShardState shard, CommandContext context) {
            if (!shard.stagingLease().builds(name)) {
                return new Response.Occupied();
            }
            shard.table().checkRoom(batch, shard.feeds().besideSwap(context.limit(), batch));
            return shard.commit(context, new Effect.Staged(name, context.now(), batch), 0, List::of);
        }
    }

    /** Asks what a {@link Replace} with a new table would do. */
    record Preview(long name) implements StagingCommand {
        @Override
        public boolean changes() {
            return false;
        }

        @Override
        public Response run(ShardState shard, CommandContext context) {
            if (!shard.stagingLease().builds(name)) {
                return new Response.Occupied();
            }
            return new Response.WouldReplace(
                    shard.table().previewSwap(shard.stagingLease().writes().sinceLoadBegan(), context.now()));
        }
    }

    /**
     * Puts a new table in the place of the entries. The checksum and the topic are those of {@link LoadState}.
     *
     * @param deletes may refuse the swap, and so is given only to the shard that swaps first
     */
    record Replace(
            long name,
            boolean isFromSource,
            long checksum,
            @Nullable TopicPosition topic,
            @Nullable String user,
            @Nullable DeleteCheck deletes)
            implements StagingCommand {
        /** A swap of no user's, with no limit. */
        public Replace(long name, boolean isFromSource, long checksum, @Nullable TopicPosition topic) {
            this(name, isFromSource, checksum, topic, null, null);
        }

        /** Returns the same swap with a limit on its deletes. */
        public Replace under(DeleteCheck limit) {
            return new Replace(name, isFromSource, checksum, topic, user, limit);
        }

        @Override
        public boolean isAwaited() {
            return true;
        }

        @Override
        public @Nullable Feed heldUpBy(Feeds feeds, long now) {
            return feeds.full();
        }

        @Override
        public Response run(ShardState shard, CommandContext context) {
            if (!shard.stagingLease().builds(name)) {
                return new Response.Occupied();
            }
            shard.prepared().awaitAll();
            Replaced counts =
                    shard.table().prepareSwap(shard.stagingLease().writes().sinceLoadBegan(), context.now());
            if (deletes != null) {
                deletes.check(shard.name(), counts);
            }
            int entries = Math.toIntExact(counts.added() + counts.updated() + counts.unchanged());
            return shard.commit(
                    context.by(user),
                    new Effect.Replacement(counts, context.now(), isFromSource, checksum, topic),
                    entries,
                    () -> shard.table().sweep(context.now()));
        }
    }

    /** Gives a new table up. With an error, that was a load of the source that has failed. */
    record Abandon(long name, String error, String detail) implements StagingCommand {
        @Override
        public Response run(ShardState shard, CommandContext context) {
            if (!shard.stagingLease().builds(name)) {
                return new Response.Occupied();
            }
            LoadState before = shard.source();
            LoadState after = error.isEmpty() ? before : before.failed(context.now(), error, detail);
            return shard.commit(context, new Effect.Abandonment(after), 0, List::of);
        }
    }
}
