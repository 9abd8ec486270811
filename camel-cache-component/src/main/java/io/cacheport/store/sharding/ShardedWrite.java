package io.cacheport.store.sharding;

import static java.util.Objects.requireNonNullElse;

import io.cacheport.shard.CallId;
import io.cacheport.shard.LogCommand;
import io.cacheport.store.Receipt;
import io.cacheport.store.ReplyForgotten;
import io.cacheport.store.ShardClient;
import io.cacheport.store.SlotTaken;
import io.cacheport.table.Fault;
import io.cacheport.table.Rejection;
import io.cacheport.table.Row;
import io.cacheport.table.reply.MoreRoomNeeded;
import io.cacheport.table.reply.ReplyRoom;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A write that each shard applies at once and by itself. {@link ShardRouter} says which writes may go so. */
final class ShardedWrite {
    private final ShardedRequest request;
    private final ShardCalls calls;
    private final AmpleRoom ampleRoom;

    private final ReplyRoom room;
    private final List<Row> rows = new ArrayList<>();
    private final List<ShardClient> committed = new ArrayList<>();
    private Receipt last = new Receipt(List.of(), 0, 0, 0, false);
    private int count;
    private boolean isForgotten;
    private @Nullable RuntimeException refusal;

    ShardedWrite(ShardedRequest request, ShardCalls calls, AmpleRoom ampleRoom) {
        this.request = request;
        this.calls = calls;
        this.ampleRoom = ampleRoom;
        // Others may have written since the reply was measured. It is better to exceed the reservation than to stop
        // halfway.
        this.room =
                request.isSpread() ? request.roomToOverdraw() : request.whole().replyRoom();
    }

    /**
     * Applies the request on the shards that do not know its id.
     *
     * @param stopsAtRepeat whether to return null, with nothing applied, if the first shard knows it
     */
    @Nullable
    Receipt run(boolean stopsAtRepeat) {
        if (request.isSpread()) {
            ShardedReply.checkFits(request, calls);
        }
        List<ShardClient> shards = request.shards();
        int checkingId = request.hasCheckedId() ? 1 : 0;
        call(shards.subList(0, checkingId));
        if (refusal == null) {
            if (stopsAtRepeat && committed.isEmpty()) {
                return null;
            }
            call(shards.subList(checkingId, shards.size()));
        }
        boolean isRepeat = committed.stream().allMatch(this::hasNoSteps);
        if (refusal != null || request.whole().isUnmet(count)) {
            withdrawId();
        }
        if (refusal != null) {
            throw refusal;
        }
        if (isForgotten) {
            throw new ReplyForgotten(count);
        }
        return new Receipt(request.merge(rows), count, last.version(), last.time(), isRepeat);
    }

    private boolean hasNoSteps(ShardClient shard) {
        return request.stepsOf(shard).isEmpty();
    }

    private void call(List<ShardClient> shards) {
        if (!shards.isEmpty()) {
            calls.make(
                            shards,
                            (shard, batch) -> request.enlistOn(shard, room, batch),
                            e -> e instanceof ReplyForgotten || e instanceof Rejection)
                    .forEach(this::add);
        }
    }

    private void add(ShardCalls.Outcome<Receipt> outcome) {
        try {
            Receipt receipt = receiptOf(outcome);
            rows.addAll(receipt.rows());
            count += receipt.count();
            last = hasNoSteps(outcome.shard()) ? last : receipt;
            if (!receipt.isRepeat()) {
                committed.add(outcome.shard());
            }
        } catch (ReplyForgotten e) {
            count += e.count();
            isForgotten |= !hasNoSteps(outcome.shard());
        } catch (MoreRoomNeeded | Rejection | SlotTaken e) {
            refusal = requireNonNullElse(refusal, e);
        }
    }

    private Receipt receiptOf(ShardCalls.Outcome<Receipt> outcome) {
        if (outcome.thrown() instanceof Rejection e
                && e.code() == Fault.Code.CACHE_FULL
                && request.isSpread()
                && request.whole().isSendersChange()) {
            ampleRoom.doubt();
            return outcome.shard().overdraw(request.partOf(outcome.shard(), room), request.idOn(outcome.shard()));
        }
        return outcome.get();
    }

    /** Frees the id on the shard that has only checked it. */
    private void withdrawId() {
        CallId id = request.id();
        if (id != null) {
            committed.stream().filter(this::hasNoSteps).forEach(shard -> shard.ask(new LogCommand.Withdraw(id), null));
        }
    }
}
