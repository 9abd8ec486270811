package io.cacheport.store.sharding;

import static java.util.Objects.requireNonNullElse;

import io.cacheport.shard.CallId;
import io.cacheport.shard.LogCommand;
import io.cacheport.store.Receipt;
import io.cacheport.store.ReplyForgotten;
import io.cacheport.store.ShardClient;
import io.cacheport.table.Action;
import io.cacheport.table.Fault;
import io.cacheport.table.Rejection;
import io.cacheport.table.Row;
import io.cacheport.table.Step;
import io.cacheport.table.reply.MoreRoomNeeded;
import io.cacheport.table.reply.ReplyBuilder;
import io.cacheport.table.reply.ReplyRoom;
import io.cacheport.table.reply.ReplySize;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** A request that writes to several shards, and what they have answered. {@link ShardRouter} describes the protocol. */
final class ShardedWrite {
    private static final int LONGEST_LIST = 2000;

    private final ShardedRequest request;
    private final ShardCalls calls;
    private final List<Row> rows = new ArrayList<>();
    private final List<ShardClient> committed = new ArrayList<>();
    private Receipt last = new Receipt(List.of(), 0, 0, 0, false);
    private int count;
    private boolean isForgotten;
    private @Nullable RuntimeException refusal;

    private ShardedWrite(ShardedRequest request, ShardCalls calls) {
        this.request = request;
        this.calls = calls;
    }

    static Receipt run(ShardedRequest request, ShardCalls calls) {
        return new ShardedWrite(request, calls).write();
    }

    private Receipt write() {
        boolean isSpread = request.parts().values().stream()
                        .filter(part -> !part.isEmpty())
                        .count()
                > 1;
        if (isSpread) {
            checkReplyFits();
        }
        // Others may have written since the rehearsal. By now it is better to exceed the reservation than to stop
        // halfway.
        ReplyRoom room = isSpread ? request.roomToOverdraw() : request.whole().replyRoom();
        List<ShardClient> shards = request.shards();
        int checkingId = request.id() == null ? 0 : 1;
        call(shards.subList(0, checkingId), room);
        if (refusal == null) {
            call(shards.subList(checkingId, shards.size()), room);
        }
        if (refusal != null) {
            // If the reply needs more room, only the shard that checks the id can have committed, and it had no steps.
            withdrawId();
            throw refusal instanceof Rejection e && (e.code() != Fault.Code.ID_REUSED || count > 0)
                    ? withEntriesApplied(e)
                    : refusal;
        }
        if (isForgotten) {
            throw new ReplyForgotten(count);
        }
        return new Receipt(request.merge(rows), count, last.version(), last.time(), committed.isEmpty());
    }

    /** Throws unless the whole reply fits its room. Changes nothing. */
    private void checkReplyFits() {
        List<Step> steps = request.whole().steps();
        ReplyRoom room = request.whole().replyRoom();
        if (steps.stream().allMatch(step -> step.answersItself(request.sheet()))) {
            ReplyBuilder reply = new ReplyBuilder(request.sheet().name(), room, steps.size());
            steps.forEach(step -> reply.add(new Row(step.index(), Action.ADDED, step.entry())));
            reply.build();
            return;
        }
        ReplySize size = ShardedReply.rehearse(request, calls);
        if (room.heapFor(size) > room.bytes()) {
            throw new MoreRoomNeeded(size);
        }
    }

    private void call(List<ShardClient> shards, ReplyRoom room) {
        calls.make(shards, shard -> request.applyOn(shard, room), ReplyForgotten.class::isInstance)
                .forEach(this::add);
    }

    private void add(ShardCalls.Outcome outcome) {
        try {
            Receipt receipt = outcome.get();
            rows.addAll(receipt.rows());
            count += receipt.count();
            last = request.stepsOf(outcome.shard()).isEmpty() ? last : receipt;
            if (!receipt.isRepeat()) {
                committed.add(outcome.shard());
            }
        } catch (ReplyForgotten e) {
            count += e.count();
            isForgotten = true;
        } catch (MoreRoomNeeded | Rejection e) {
            refusal = requireNonNullElse(refusal, e);
        }
    }

    private void withdrawId() {
        CallId id = request.id();
        if (id != null) {
            committed.forEach(shard -> shard.ask(new LogCommand.Withdraw(id), null));
        }
    }

    /** Adds to a shard's refusal which entries the others have applied. */
    private Rejection withEntriesApplied(Rejection refused) {
        BitSet applied = new BitSet();
        rows.stream().filter(row -> row.action().isWriteOrDelete()).forEach(row -> applied.set(row.index()));
        String which = applied.isEmpty()
                ? "No entry went in"
                : applied.cardinality() + " entries went in: " + ranges(applied)
                        + (request.whole().steps().stream().anyMatch(Step::hasCondition)
                                ? ". Send only the others again"
                                : ". Sending the whole message again does no harm");
        return new Rejection(refused.code(), refused.getMessage() + ". " + which);
    }

    private static String ranges(BitSet indexes) {
        StringJoiner ranges = new StringJoiner(", ");
        for (int from = indexes.nextSetBit(0); from >= 0; ) {
            if (ranges.length() > LONGEST_LIST) {
                return ranges + " and more (look the rest up to see)";
            }
            int to = indexes.nextClearBit(from);
            ranges.add(to == from + 1 ? Integer.toString(from) : from + "-" + (to - 1));
            from = indexes.nextSetBit(to);
        }
        return ranges.toString();
    }
}
