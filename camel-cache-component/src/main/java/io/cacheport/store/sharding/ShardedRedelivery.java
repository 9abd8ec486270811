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

    ShardedRedelivery(ShardedRequest request, CallId id) {
        this.request = request;
        this.id = id;
    }

    /** Asks a shard what it has answered, and returns whether an earlier delivery has reached it. */
    boolean recall(ShardClient shard) {
        try {
            Receipt receipt = shard.recall(id, request.roomToOverdraw());
            if (receipt == null) {
                unreached.add(shard);
                return false;
            }
            add(receipt);
        } catch (ReplyForgotten e) {
            count += e.count();
            isForgotten = true;
            request.stepsOf(shard).forEach(step -> answered.set(step.index()));
        }
        return true;
    }

    private void add(Receipt receipt) {
        rows.addAll(receipt.rows());
        receipt.rows().forEach(row -> answered.set(row.index()));
        count += receipt.count();
        isRepeat &= receipt.isRepeat();
    }

    /**
     * Does what is left to do once every shard has been asked, and returns the answer to the whole request.
     *
     * @param deliverRest carries out the steps with a full key that no shard has answered
     */
    Receipt finish(Function<Request, Receipt> deliverRest) {
        List<Step> rest = unanswered();
        List<Step> partial = request.whole().steps().stream()
                .filter(step -> request.partialKeys().get(step.index()))
                .toList();
        // A partial key goes to every shard, and the shards that know the id have applied it already.
        if (!partial.isEmpty()) {
            unreached.forEach(shard -> add(shard.apply(new Request(partial, request.roomToOverdraw()), id)));
        }
        if (!rest.isEmpty()) {
            add(deliverRest.apply(new Request(rest, request.roomToOverdraw())));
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
                && request.partialKeys().isEmpty()
                && count >= steps.stream().filter(Step::writes).count()) {
            return List.of();
        }
        return steps.stream()
                .filter(step ->
                        !answered.get(step.index()) && !request.partialKeys().get(step.index()))
                .toList();
    }
}
