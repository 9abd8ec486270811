package io.cacheport.store.sharding;

import io.cacheport.shard.CallId;
import io.cacheport.store.Receipt;
import io.cacheport.store.ReplyForgotten;
import io.cacheport.store.ShardClient;
import io.cacheport.table.Request;
import io.cacheport.table.Row;
import io.cacheport.table.Step;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * What several shards have answered to a request, in its earlier deliveries and then in this one. {@link ShardRouter}
 * describes the protocol.
 */
final class ShardedRedelivery {
    private final ShardedRequest request;
    private final CallId id;
    private final List<ShardClient> unreached = new ArrayList<>();
    private final List<Row> rows = new ArrayList<>();
    private final BitSet answered = new BitSet();
    private int count;
    private boolean isForgotten;
    private boolean isRepeat = true;
    private boolean hasWritten;

    private ShardedRedelivery(ShardedRequest request, CallId id) {
        this.request = request;
        this.id = id;
    }

    /**
     * Asks the request's shards what they have answered.
     *
     * @param mayDiffer whether an earlier delivery may have had other keys, so that other shards may have the missing rows
     */
    static ShardedRedelivery recall(ShardedRequest request, CallId id, ShardCalls calls, boolean mayDiffer) {
        ShardedRedelivery earlier = new ShardedRedelivery(request, id);
        earlier.recall(request.shards(), calls);
        if (mayDiffer && !earlier.isAllAnswered()) {
            earlier.recall(
                    request.allShards().stream()
                            .filter(shard -> !request.parts().containsKey(shard))
                            .toList(),
                    calls);
        }
        return earlier;
    }

    private void recall(List<ShardClient> shards, ShardCalls calls) {
        ShardClient checking = request.hasCheckedId() ? request.shards().get(0) : null;
        for (ShardCalls.Outcome<Optional<Receipt>> outcome : calls.make(
                shards,
                (shard, batch) -> shard.recall(id, request.roomToOverdraw(), batch),
                ReplyForgotten.class::isInstance)) {
            ShardClient shard = outcome.shard();
            try {
                Receipt receipt = outcome.get().orElse(null);
                if (receipt == null) {
                    unreached.add(shard);
                } else {
                    add(receipt);
                    hasWritten |= !shard.equals(checking) || !receipt.rows().isEmpty();
                }
            } catch (ReplyForgotten e) {
                count += e.count();
                boolean hadSteps = !shard.equals(checking)
                        || e.count() > 0
                        || !request.stepsOf(shard).isEmpty();
                isForgotten |= hadSteps;
                hasWritten |= hadSteps;
                request.stepsOf(shard).forEach(step -> answered.set(step.index()));
            }
        }
    }

    private boolean isAllAnswered() {
        return request.whole().steps().stream().allMatch(step -> answered.get(step.index()));
    }

    /** Whether an earlier delivery has come further than the check of its id. */
    boolean hasWritten() {
        return hasWritten;
    }

    /** Returns the answer to a request that has been applied whole. */
    Receipt answer() {
        if (isForgotten || !isAllAnswered()) {
            throw new ReplyForgotten(count);
        }
        return new Receipt(request.merge(rows), count, 0, 0, true);
    }

    private void add(Receipt receipt) {
        rows.addAll(receipt.rows());
        receipt.rows().forEach(row -> answered.set(row.index()));
        count += receipt.count();
        isRepeat &= receipt.isRepeat();
    }

    /**
     * Does what is left of a request that may be half done, and returns the answer to all of it. The entries that no shard
     * has answered go as a request of their own, whose id is the same for every delivery.
     *
     * @param deliverRest carries out the steps with a full key that no shard has answered
     */
    Receipt finish(Function<Request, Receipt> deliverRest) {
        List<Step> rest = unanswered();
        List<Step> partial = request.whole().steps().stream()
                .filter(step -> request.onEveryShard().get(step.index()))
                .toList();
        // A partial key goes to every shard, and the shards that know the id have applied it already.
        if (!partial.isEmpty()) {
            unreached.forEach(shard -> add(shard.apply(request.whole().with(partial, request.roomToOverdraw()), id)));
        }
        if (!rest.isEmpty()) {
            add(deliverRest.apply(request.whole().with(rest, request.roomToOverdraw())));
        }
        if (isForgotten) {
            throw new ReplyForgotten(count);
        }
        return new Receipt(request.merge(rows), count, 0, 0, isRepeat);
    }

    /**
     * Returns the steps with a full key that are still to do. If the earlier rows are no longer kept, only their count
     * shows whether any are left.
     */
    private List<Step> unanswered() {
        List<Step> steps = request.whole().steps();
        if (isForgotten
                && request.onEveryShard().isEmpty()
                && count >= steps.stream().filter(Step::writes).count()) {
            return List.of();
        }
        return steps.stream()
                .filter(step ->
                        !answered.get(step.index()) && !request.onEveryShard().get(step.index()))
                .toList();
    }
}
