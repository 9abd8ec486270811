package io.cacheport.store.sharding;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.cacheport.shard.CallId;
import io.cacheport.shard.Effect;
import io.cacheport.shard.Response;
import io.cacheport.shard.TwoPhaseCommand;
import io.cacheport.store.Receipt;
import io.cacheport.store.ReplyForgotten;
import io.cacheport.store.ShardClient;
import io.cacheport.store.SheetChanged;
import io.cacheport.store.StoreException;
import io.cacheport.table.Rejection;
import io.cacheport.table.Request;
import io.cacheport.table.Row;
import io.cacheport.table.Step;
import io.cacheport.table.reply.MoreRoomNeeded;
import io.cacheport.table.reply.ReplyBuilder;
import io.cacheport.table.reply.ReplyRoom;
import io.cacheport.time.Deadline;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One attempt to apply a message on several shards, whole or not at all. It is a two-phase commit with presumed abort. As in
 * Percolator, the decision is kept by one of the shards, so the sender's server keeps nothing and may die at any time.
 *
 * <ol>
 *   <li><b>Prepare.</b> Each shard works out its part, keeps the result, and holds its keys and the message's id. The shard
 *       with the lowest number, which decides, does so first. Whatever can reject the message does so now, and then the
 *       parts are dropped.
 *   <li><b>Decide.</b> The deciding shard commits its part, if it still has it, and in the same commit notes the decision.
 *   <li><b>Commit.</b> The other shards commit theirs, which nothing can refuse. Each uses the id up. A later transaction
 *       tells the deciding shard that it can forget the decision.
 * </ol>
 *
 * <p>Each of these is a commit like any other, which the backup and the database have before the next step begins.
 *
 * <p><b>Recovery.</b> A part has a lease of 2 s, or more for a large message, which also ends with the shard's term. After
 * that, any call that meets its keys settles it, and so does the next sweep. It tells the deciding shard to drop its
 * own part, so that no decision can follow, and is told whether there has been one. So a lease only says when to ask, and
 * no clock can make a message half done. A sender that was merely slow finds its transaction aborted, and tries again with
 * twice the lease. A message's retry waits for the parts that hold its id, and so finds it applied either everywhere or
 * nowhere.
 *
 * <p><b>No deadlock.</b> A transaction waits only for a shard with a higher number than all where it holds keys. It first
 * tries the other shards all at once, without waiting. If one has its keys held, it starts again, and takes them in order.
 * <b>No starvation.</b> A call that has waited for 50 ms gets a place in the shard's line, and no part is prepared ahead of it.
 *
 * <p>Lookups take no part in this. One that asks several shards may see a message on some, and not yet on others.
 */
final class ShardedTransaction {
    private static final Logger LOG = LoggerFactory.getLogger(ShardedTransaction.class);

    private static final long LEASE_MILLIS = 2000;
    private static final int STEPS_PER_MILLI = 20;

    /** How the shards have answered so far. A later constant outweighs an earlier one. */
    private enum Vote {
        PREPARED,
        TRY_AGAIN,
        NEEDS_ROOM,
        REJECTED,
        REPEAT
    }

    private final ShardedRequest request;
    private final ShardCalls calls;
    private final List<Integer> numbers;
    private final List<ShardClient> shards;
    private final long leaseMillis;
    private final long name = ThreadLocalRandom.current().nextLong();
    private final ReplyBuilder reply;
    private final List<ShardClient> prepared = new ArrayList<>();
    private Vote vote = Vote.PREPARED;
    private @Nullable Rejection rejection;
    private int count;

    private ShardedTransaction(ShardedRequest request, ShardCalls calls, long leaseMillis) {
        this.request = request;
        this.calls = calls;
        this.leaseMillis = leaseMillis;
        List<ShardClient> all = request.allShards();
        this.numbers = IntStream.range(0, all.size())
                .filter(number -> request.parts().containsKey(all.get(number)))
                .boxed()
                .toList();
        this.shards = numbers.stream().map(all::get).toList();
        Request whole = request.whole();
        this.reply = new ReplyBuilder(
                request.sheet().name(), whole.replyRoom(), whole.steps().size());
    }

    /**
     * Applies a request, or returns null if a shard knows its id.
     *
     * @param finished gives, for a deciding shard, the transactions whose decisions it has yet to be told to forget
     */
    static @Nullable Receipt run(
            ShardedRequest request, ShardCalls calls, IntFunction<Queue<Long>> finished, Deadline deadline) {
        if (!request.onEveryShard().isEmpty()) {
            // Otherwise a delete that is far too large would first hold all its entries.
            ShardedReply.checkFits(request, calls);
        }
        long lease = LEASE_MILLIS + request.whole().steps().size() / STEPS_PER_MILLI;
        for (boolean isFirst = true; ; isFirst = false) {
            ShardedTransaction attempt = new ShardedTransaction(request, calls, lease);
            List<Row> rows = attempt.prepare(isFirst);
            if (rows != null) {
                Receipt receipt = attempt.commit(rows, finished);
                if (receipt != null) {
                    return receipt;
                }
                lease *= 2;
            } else if (attempt.isRepeatOrThrow()) {
                return null;
            }
            if (!isFirst && deadline.hasPassed()) {
                throw HeldKeysWait.heldTooLong(request.sheet().name());
            }
        }
    }

    /** Returns the rows if every shard has prepared its part. Otherwise it drops the parts. */
    private @Nullable List<Row> prepare(boolean mayRush) {
        List<Row> rows = null;
        try {
            for (int next = 0; next < shards.size() && vote == Vote.PREPARED; ) {
                int end = mayRush && next > 0 ? shards.size() : next + 1;
                prepareOn(shards.subList(next, end));
                next = end;
            }
            rows = vote == Vote.PREPARED ? request.merge(reply.build()) : null;
            return rows;
        } catch (StoreException e) {
            // What a shard says of its own call, such as that it will be stored later, is not true of the message.
            throw e.kind() != StoreException.Kind.UNAVAILABLE || e instanceof SheetChanged
                    ? e
                    : new StoreException(
                            e.kind(),
                            request.sheet() + " has a shard that can't take its part of the message now."
                                    + " Nothing was applied; send it again",
                            e);
        } finally {
            if (rows == null) {
                abort();
            }
        }
    }

    private void prepareOn(List<ShardClient> some) {
        ReplyRoom room = request.whole().replyRoom().holding(reply.left() / some.size());
        List<ShardCalls.Outcome<Response>> outcomes = calls.make(
                some,
                (shard, batch) -> shard.enlist(
                        new TwoPhaseCommand.Prepare(
                                name,
                                numbers.get(0),
                                leaseMillis,
                                request.partOf(shard, room),
                                request.id(),
                                some.size() == 1),
                        batch),
                e -> !(e instanceof StoreException));
        for (ShardCalls.Outcome<Response> outcome : outcomes) {
            Response response = outcome.answer();
            if (response instanceof Response.Applied || response instanceof Response.AppliedEarlier) {
                prepared.add(outcome.shard());
            }
        }
        for (ShardCalls.Outcome<Response> outcome : outcomes) {
            Vote its = voteOf(outcome);
            vote = its.compareTo(vote) > 0 ? its : vote;
        }
    }

    private Vote voteOf(ShardCalls.Outcome<Response> outcome) {
        Response answer;
        try {
            answer = outcome.get();
        } catch (MoreRoomNeeded e) {
            return Vote.NEEDS_ROOM;
        } catch (Rejection e) {
            noteRejection(e);
            return Vote.REJECTED;
        }
        if (answer instanceof Response.Applied applied) {
            Response.Applied promised =
                    ((Effect.Prepared) applied.commit().effect()).part().outcome();
            promised.rows().forEach(reply::add);
            count += promised.count();
            return Vote.PREPARED;
        }
        return answer instanceof Response.KnownId ? Vote.REPEAT : Vote.TRY_AGAIN;
    }

    private void noteRejection(Rejection another) {
        if (rejection == null || placeOf(another) < placeOf(rejection)) {
            rejection = another;
        }
    }

    private static int placeOf(Rejection rejection) {
        return requireNonNullElse(rejection.faults().get(0).index(), -1);
    }

    /** Returns null if another server has aborted the transaction first. */
    private @Nullable Receipt commit(List<Row> rows, IntFunction<Queue<Long>> finished) {
        if (request.whole().isUnmet(count)) {
            abort();
            return new Receipt(rows, 0, 0, 0, false);
        }
        Queue<Long> toForget = finished.apply(numbers.get(0));
        List<Long> earlier = new ArrayList<>();
        for (Long transaction; (transaction = toForget.poll()) != null; ) {
            earlier.add(transaction);
        }
        Response decision = shards.get(0)
                .ask(new TwoPhaseCommand.CommitPart(name, numbers.subList(1, numbers.size()), earlier), null);
        if (!TwoPhaseCommand.isCommitted(decision)) {
            abort();
            return null;
        }
        try {
            calls.ask(shards.subList(1, shards.size()), new TwoPhaseCommand.CommitPart(name));
            toForget.add(name);
        } catch (StoreException e) {
            // The message is safe, and a sender that was told otherwise would send it again.
            LOG.debug("The parts of a decided message to {} are left to be settled", request.sheet(), e);
        }
        return decision instanceof Response.Applied applied
                ? new Receipt(
                        rows,
                        count,
                        applied.commit().position().sequence(),
                        applied.commit().time(),
                        false)
                : new Receipt(rows, count, 0, 0, false);
    }

    private void abort() {
        try {
            calls.ask(prepared, new TwoPhaseCommand.AbortPart(name, false));
        } catch (StoreException e) {
            LOG.debug("The parts of a message to {} are left to their leases", request.sheet(), e);
        }
    }

    /** Says what follows from a vote against, now that nothing is held. False means another attempt. */
    private boolean isRepeatOrThrow() {
        if (vote == Vote.NEEDS_ROOM) {
            ShardedReply.checkFits(request, calls);
        }
        if (vote != Vote.REJECTED) {
            return vote == Vote.REPEAT;
        }
        if (isKnownToItsShard()) {
            return true;
        }
        shards.stream().filter(shard -> !prepared.contains(shard)).forEach(this::findEarlierFault);
        throw requireNonNull(rejection);
    }

    /** A redelivery with other keys must not be rejected for them, if the shard that checks its id was not reached. */
    private boolean isKnownToItsShard() {
        CallId id = request.id();
        ShardClient checking = request.shards().get(0);
        try {
            return id != null && !prepared.contains(checking) && checking.recall(id, request.roomToOverdraw()) != null;
        } catch (ReplyForgotten e) {
            return true;
        }
    }

    /** One shard would have named the first entry that is at fault. */
    private void findEarlierFault(ShardClient shard) {
        int place = placeOf(requireNonNull(rejection));
        List<Step> earlier = request.stepsOf(shard).stream()
                .filter(step -> step.index() < place)
                .toList();
        if (earlier.stream().anyMatch(Step::writes)) {
            try {
                shard.apply(new Request(earlier, request.whole().replyRoom().rehearsal()), null);
            } catch (Rejection e) {
                noteRejection(e);
            } catch (MoreRoomNeeded e) {
                return; // the end of a rehearsal that has found no fault
            }
        }
    }
}
