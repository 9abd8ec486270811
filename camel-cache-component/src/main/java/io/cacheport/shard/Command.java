package io.cacheport.shard;

import io.cacheport.table.Change;
import io.cacheport.table.Entry;
import io.cacheport.table.Indexes;
import io.cacheport.table.Outcome;
import io.cacheport.table.Request;
import io.cacheport.table.Table;
import io.cacheport.table.reply.MoreRoomNeeded;
import io.cacheport.table.reply.ReplyBuilder;
import io.cacheport.table.reply.ReplyRoom;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a caller asks of a shard. Each kind of command carries its own behaviour. */
public sealed interface Command
        permits Command.Update,
                Command.Query,
                Command.Apply,
                TermCommand,
                StagingCommand,
                FeedCommand,
                TopicCommand,
                CopyCommand,
                LogCommand,
                CoordinatorCommand {
    /** Whether the shard may change, so that the command must have it alone and its backup must follow. */
    boolean changes();

    /** Whether it means the same whichever sheet is in force. */
    default boolean suitsAnyEpoch() {
        return false;
    }

    /** Whether a copy takes it before it may serve. */
    default boolean opensTerm() {
        return false;
    }

    /** Whether it needs nothing that the shard held, so that one that is out of reach may be given up for it. */
    default boolean mayGiveUpShard() {
        return false;
    }

    /** Whether a persistent table's database must have what it did before its caller is answered. */
    default boolean isAwaited() {
        return false;
    }

    /** Whether its caller will ask for the database to have it, so that it need not be awaited. */
    default boolean syncsLater() {
        return false;
    }

    /** Whether its outcome depends on the entries, and so would be wrong on a shard that has yet to be loaded. */
    default boolean usesEntries() {
        return false;
    }

    /** Whether it must wait for a change of sheet to end. */
    default boolean waitsFor(PendingChange change) {
        return changes() && !opensTerm() && change.hasReached(PendingChange.Phase.FENCED);
    }

    /** Answers it while it {@link #waitsFor} a change, and changes nothing. */
    default Response whileWaiting(ShardState shard, CommandContext context) {
        return new Response.Changing();
    }

    /** Whether it is carried out although the heap has no room for its entries or its id. */
    default boolean mayOverdraw() {
        return false;
    }

    /** Returns the feed that must deliver some rows first, if any. */
    default @Nullable Feed heldUpBy(Feeds feeds, long now) {
        return null;
    }

    /** Returns the {@link Indexes} that would speed it up. */
    default Set<Integer> indexes(Table table) {
        return Set.of();
    }

    /** Carries it out, under the shard's lock. */
    Response run(ShardState shard, CommandContext context);

    /**
     * Answers a repeat with what the first call was answered.
     *
     * @throws MoreRoomNeeded if the caller has no room for that
     */
    default Response repeat(ShardState shard, Response.Applied first) {
        return first;
    }

    /** A command that changes the shard. */
    sealed interface Update extends Command {
        @Override
        default boolean changes() {
            return true;
        }
    }

    /** A command that only looks. */
    sealed interface Query extends Command {
        @Override
        default boolean changes() {
            return false;
        }
    }

    /**
     * Carries out a request.
     *
     * @param changes whether the request writes, is part of one that does, or has lookups that count as accesses
     */
    record Apply(Request request, boolean changes) implements Command {
        @Override
        public boolean usesEntries() {
            return true;
        }

        @Override
        public boolean isAwaited() {
            return changes && request.isSendersChange();
        }

        @Override
        public @Nullable Feed heldUpBy(Feeds feeds, long now) {
            if (!changes || feeds.bytes() == 0 || !request.writes()) {
                return null;
            }
            Feed full = feeds.full();
            return full != null ? full : feeds.aheadOfLoads(request, now);
        }

        @Override
        public Set<Integer> indexes(Table table) {
            return table.indexesFor(request);
        }

        @Override
        public Response run(ShardState shard, CommandContext context) {
            shard.prepared().awaitKeys(request);
            if (!changes) {
                return new Response.Found(shard.table().look(request, context.now()), context.now());
            }
            Outcome outcome = shard.apply(request, context);
            int count = Change.countWrites(outcome.changes());
            boolean unmet = request.isUnmet(count);
            Effect effect = !unmet && request.isSendersChange() ? new Effect.Write() : new Effect.Upkeep();
            return shard.commit(unmet ? context.withoutId() : context.by(request.user()), effect, outcome, count);
        }

        /** Lookups go on, at the price of their accesses. */
        @Override
        public Response whileWaiting(ShardState shard, CommandContext context) {
            CallId id = context.callId();
            return request.writes() || (id != null && id.kind() != CallId.Kind.CHANNEL)
                    ? new Response.Changing()
                    : new Response.Found(shard.table().glance(request, context.now()), context.now());
        }

        @Override
        public Response repeat(ShardState shard, Response.Applied first) {
            return new Recall(request.replyRoom()).repeat(shard, first);
        }
    }

    /** Asks what the call with this call's id was answered. It does not use the id up. */
    record Recall(ReplyRoom room) implements Query {
        /** The request log has been asked first, so this runs only for an id that it lacks. */
        @Override
        public Response run(ShardState shard, CommandContext context) {
            return new Response.UnknownId();
        }

        @Override
        public Response repeat(ShardState shard, Response.Applied first) {
            ReplyBuilder reply = new ReplyBuilder(shard.name(), room, 0);
            first.rows().forEach(reply::add);
            return new Response.Applied(reply.build(), first.count(), first.commit());
        }
    }

    /** Returns once the backup has every earlier commit. It makes an empty commit, as a backup takes none out of turn. */
    record AwaitBackup() implements Update {
        @Override
        public boolean suitsAnyEpoch() {
            return true;
        }

        @Override
        public boolean waitsFor(PendingChange change) {
            return false;
        }

        @Override
        public Response run(ShardState shard, CommandContext context) {
            return shard.commit(context, new Effect.Upkeep(), 0, List::of);
        }
    }

    /** Removes every entry. */
    record Clear(boolean forgetsIds, @Nullable String user) implements Update {
        /** A clear of no user's. */
        public Clear(boolean forgetsIds) {
            this(forgetsIds, null);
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
        public boolean mayGiveUpShard() {
            return true;
        }

        @Override
        public Response run(ShardState shard, CommandContext context) {
            shard.prepared().awaitAll();
            return shard.commit(
                    context.by(user),
                    new Effect.Clearance(forgetsIds),
                    shard.table().size(context.now()),
                    List::of);
        }
    }

    /** Removes what has expired. */
    record Sweep() implements Update {
        @Override
        public Response run(ShardState shard, CommandContext context) {
            return shard.commit(context, new Effect.Upkeep(), 0, () -> shard.sweep(context.now()));
        }
    }

    /** Asks for the sheet in force. */
    record Describe() implements Query {
        @Override
        public boolean suitsAnyEpoch() {
            return true;
        }

        @Override
        public Response run(ShardState shard, CommandContext context) {
            return shard.describe(context.now());
        }
    }

    /** Asks how much the shard holds. */
    record Measure() implements Query {
        @Override
        public boolean suitsAnyEpoch() {
            return true;
        }

        @Override
        public Response run(ShardState shard, CommandContext context) {
            Feed full = shard.feeds().full();
            return new Response.Measured(
                    shard.table().size(context.now()),
                    shard.storedBytes() + shard.spareBytes(),
                    shard.discardedWrites(),
                    shard.losses(),
                    shard.stagingLease().isAbandoned(context.now())
                            ? 0
                            : shard.prepared().millisUntilDue(shard.table().millisUntilSweep(context.now())),
                    shard.feeds().of(FeedKind.CHANGES).size(),
                    full == null || full.isOrphan(context.now()) ? null : full.kind,
                    shard.position().sequence(),
                    shard.source(),
                    shard.clearedAt(),
                    shard.epoch(),
                    shard.change() != null);
        }
    }

    /** Asks for the entries that follow a key in ascending order, or with no key for the first. */
    record ReadPage(@Nullable Entry after, int limit) implements Query {
        @Override
        public boolean usesEntries() {
            return true;
        }

        @Override
        public Set<Integer> indexes(Table table) {
            return Set.of(Indexes.SORTED);
        }

        @Override
        public Response run(ShardState shard, CommandContext context) {
            shard.prepared().awaitOverdue();
            return new Response.Paged(shard.table().page(after, limit, context.now()));
        }
    }

    /** Asks for a page of a snapshot, which the caller names. The page from 0 takes the snapshot. */
    record ReadSnapshot(long name, int from) implements Query {
        @Override
        public boolean usesEntries() {
            return true;
        }

        @Override
        public Response run(ShardState shard, CommandContext context) {
            shard.prepared().awaitOverdue();
            return shard.snapshots().page(name, from, () -> shard.table().snapshot(context.now()));
        }
    }
}
