package io.cacheport.shard;

import io.cacheport.table.Change;
import io.cacheport.table.ChangeKind;
import io.cacheport.table.Outcome;
import io.cacheport.table.Rejection;
import io.cacheport.table.Request;
import io.cacheport.table.Table;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a message for several shards asks of each. {@code ShardedTransaction} describes the protocol. */
public sealed interface TwoPhaseCommand extends CoordinatorCommand {
    /** Whether the answer to a {@link CommitPart} or an {@link AbortPart} says that the transaction is committed. */
    static boolean isCommitted(Response response) {
        return response instanceof Response.Applied applied
                ? applied.commit().effect() instanceof Effect.Committed || applied.count() == 1
                : ((Response.AppliedEarlier) response).count() == 1;
    }

    /**
     * Answers with the count that {@link #isCommitted} reads. It commits even if nothing changes, so that the backup and
     * the database have what the answer rests on before anybody acts on it.
     */
    private static Response confirm(ShardState shard, CommandContext context, long transaction, Effect effect) {
        return shard.commit(context, effect, shard.prepared().hasDecided(transaction) ? 1 : 0, List::of);
    }

    /** A command that carries steps, and is admitted as they would be by themselves. */
    sealed interface WithSteps extends TwoPhaseCommand {
        Request request();

        @Override
        default boolean waitsFor(PendingChange change) {
            return new Apply(request(), true).waitsFor(change);
        }

        @Override
        default boolean suitsAnyEpoch() {
            return false;
        }

        @Override
        default boolean usesEntries() {
            return true;
        }

        @Override
        default @Nullable Feed heldUpBy(Feeds feeds, long now) {
            return new Apply(request(), true).heldUpBy(feeds, now);
        }

        @Override
        default Set<Integer> indexes(Table table) {
            return table.indexesFor(request());
        }
    }

    /**
     * Works out what a request would do, and keeps that as a {@link PreparedPart}.
     *
     * @param id the message's id, which only the part's commit will use up
     * @param waits whether its caller may wait for held keys
     */
    record Prepare(
            long transaction,
            int decider,
            long leaseMillis,
            Request request,
            @Nullable CallId id,
            boolean waits) implements WithSteps {
        @Override
        public Response run(ShardState shard, CommandContext context) {
            Response known = id == null ? null : shard.requestLog().recall(id, shard.name());
            if (known != null) {
                return known instanceof Response.Applied || known instanceof Response.AppliedEarlier
                        ? new Response.KnownId()
                        : known;
            }
            PreparedParts prepared = shard.prepared();
            prepared.awaitId(id);
            prepared.awaitKeys(request);
            if (prepared.line.aheadOf(transaction) > 0) {
                return new Response.Held(null);
            }
            shard.checkRoomForId(id, context);
            Outcome outcome = shard.table().rehearse(request, context.now(), context.limit());
            prepared.awaitChanges(outcome.changes());
            prepared.line.leave(transaction);
            // What has expired goes now. If the part held it, every other write to the shard would have to wait.
            List<Change> changes = outcome.changes().stream()
                    .dropWhile(change -> change.kind() == ChangeKind.EXPIRED)
                    .toList();
            Commit.IdRoom idRoom = id == null ? Commit.IdRoom.NO_ID : Commit.IdRoom.KEEPS_ALL;
            Commit promised =
                    new Commit(Position.NONE, context.now(), id, idRoom, new Effect.Write(), changes, request.user());
            PreparedPart part = new PreparedPart(
                    transaction,
                    decider,
                    leaseMillis,
                    new Response.Applied(outcome.rows(), Change.countWrites(changes), promised));
            return shard.commit(
                    context,
                    new Effect.Prepared(part),
                    0,
                    () -> changes.size() == outcome.changes().size()
                            ? List.of()
                            : shard.table().sweep(context.now()));
        }
    }

    /** Makes the changes of a part, if it is still prepared. The components are {@link Effect.Committed}'s. */
    record CommitPart(long transaction, List<Integer> others, List<Long> finished) implements TwoPhaseCommand {
        /** The commit of a part on a shard that does not decide. */
        public CommitPart(long transaction) {
            this(transaction, List.of(), List.of());
        }

        @Override
        public Response run(ShardState shard, CommandContext context) {
            PreparedPart part = shard.prepared().get(transaction);
            if (part == null) {
                return confirm(shard, context, transaction, new Effect.Finished(finished));
            }
            List<Change> changes = shard.table().redo(part.changes(), context.now());
            Effect effect = new Effect.Committed(transaction, others, finished);
            effect.applyTo(shard);
            CallId id = part.id();
            CommandContext ofSender = context.by(part.outcome().commit().user());
            return id == null
                    ? shard.commit(ofSender, effect, new Outcome(List.of(), changes), 1)
                    : shard.commit(
                            ofSender.withId(id),
                            effect,
                            new Outcome(part.outcome().rows(), changes),
                            part.outcome().count());
        }
    }

    /** Drops a part, if it is still prepared. On the shard that decides, that settles the transaction either way. */
    record AbortPart(long transaction, boolean mayGiveUpShard) implements TwoPhaseCommand {
        @Override
        public Response run(ShardState shard, CommandContext context) {
            return confirm(shard, context, transaction, new Effect.Aborted(transaction));
        }
    }

    /** Forgets the decisions of transactions whose parts are all committed. */
    record Finish(List<Long> transactions) implements TwoPhaseCommand {
        @Override
        public Response run(ShardState shard, CommandContext context) {
            return shard.commit(context, new Effect.Finished(transactions), 0, List::of);
        }
    }

    /** Asks what is {@link Response.Unsettled}. */
    record ListUnsettled() implements TwoPhaseCommand {
        @Override
        public boolean changes() {
            return false;
        }

        @Override
        public Response run(ShardState shard, CommandContext context) {
            return shard.prepared().unsettled();
        }
    }

    /** Takes, keeps or leaves a place in the {@link WaitingLine}. A transaction's ticket is its name. */
    record StandInLine(long ticket, boolean stays) implements TwoPhaseCommand {
        @Override
        public boolean changes() {
            return false;
        }

        @Override
        public Response run(ShardState shard, CommandContext context) {
            WaitingLine line = shard.prepared().line;
            if (stays) {
                line.stay(ticket);
            } else {
                line.leave(ticket);
            }
            return new Response.InLine(line.aheadOf(ticket));
        }
    }

    /** Asks whether the shard could take so many more bytes, and more ids. Amid a change of sheet it says no. */
    record HasRoom(long bytes) implements TwoPhaseCommand {
        @Override
        public boolean changes() {
            return false;
        }

        @Override
        public Response run(ShardState shard, CommandContext context) {
            try {
                context.limit().check(bytes, shard.table().packedBytes() + bytes);
                return new Response.Room(context.hasRoomForIds() && shard.change() == null);
            } catch (Rejection full) {
                return new Response.Room(false);
            }
        }
    }

    /** Carries out a request although the heap has filled, as other shards may have applied their parts. */
    record Overdraw(Request request) implements WithSteps {
        @Override
        public boolean mayOverdraw() {
            return true;
        }

        @Override
        public Response run(ShardState shard, CommandContext context) {
            return new Apply(request, true).run(shard, context.withoutLimit());
        }
    }
}
