package io.cacheport.store.sharding;

import io.cacheport.shard.CallId;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.CallBatch;
import io.cacheport.store.Receipt;
import io.cacheport.store.ShardClient;
import io.cacheport.table.Action;
import io.cacheport.table.Key;
import io.cacheport.table.Request;
import io.cacheport.table.Row;
import io.cacheport.table.Step;
import io.cacheport.table.reply.ReplyRoom;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A request that {@link ShardRouter} has divided among shards.
 *
 * @param allShards the shards of the table, by their number
 * @param parts the steps for each shard that is called, in the order of the calls
 * @param onEveryShard the indexes of the steps that no one shard can answer, and so are in every part
 */
record ShardedRequest(
        Sheet sheet,
        Key key,
        List<ShardClient> allShards,
        Request whole,
        @Nullable CallId id,
        Map<ShardClient, List<Step>> parts,
        BitSet onEveryShard) {

    List<ShardClient> shards() {
        return List.copyOf(parts.keySet());
    }

    List<Step> stepsOf(ShardClient shard) {
        return parts.getOrDefault(shard, List.of());
    }

    Request partOf(ShardClient shard, ReplyRoom room) {
        return whole.with(stepsOf(shard), room);
    }

    /** Whether more than one shard has steps. */
    boolean isSpread() {
        return shardsWithSteps() > 1;
    }

    private int shardsWithSteps() {
        int withSteps = 0;
        for (List<Step> part : parts.values()) {
            withSteps += part.isEmpty() ? 0 : 1;
        }
        return withSteps;
    }

    /** Returns the id for a shard that applies its part by itself. */
    @Nullable
    CallId idOn(ShardClient shard) {
        return id == null ? null : id.onShards(stepsOf(shard).isEmpty() ? 0 : shardsWithSteps());
    }

    /** Whether its first shard is the one that its id chooses. */
    boolean hasCheckedId() {
        return id != null && ShardRouter.isChecked(id);
    }

    boolean undoes() {
        return id != null && !id.undoes().isEmpty();
    }

    /** Whether every step {@link Step#answersItself}, so that only a full heap can refuse it. */
    boolean answersItself() {
        for (Step step : whole.steps()) {
            if (!step.answersItself(sheet)) {
                return false;
            }
        }
        return true;
    }

    /** As {@link #applyOn}, with a first try in a batch. */
    Supplier<Receipt> enlistOn(ShardClient shard, ReplyRoom room, CallBatch batch) {
        return shard.apply(partOf(shard, room), idOn(shard), batch);
    }

    /** Has a shard carry out its part. */
    Receipt applyOn(ShardClient shard, ReplyRoom room) {
        return shard.apply(partOf(shard, room), idOn(shard));
    }

    /** Returns all the room that the caller could get, for calls that must not stop halfway for lack of room. */
    ReplyRoom roomToOverdraw() {
        return whole.replyRoom().holding(whole.replyRoom().most());
    }

    /** Puts rows in the order that one shard would have given, with a miss only where every shard missed. */
    List<Row> merge(List<Row> rows) {
        rows.sort((a, b) -> a.index() != b.index() ? Integer.compare(a.index(), b.index()) : matchesFirst(a, b));
        List<Row> merged = new ArrayList<>(rows.size());
        for (Row row : rows) {
            boolean isPartialMiss = row.action() == Action.MISSED && onEveryShard.get(row.index());
            if (!isPartialMiss
                    || merged.isEmpty()
                    || merged.get(merged.size() - 1).index() != row.index()) {
                merged.add(row);
            }
        }
        return BestMatch.among(merged, this);
    }

    private int matchesFirst(Row a, Row b) {
        boolean aMissed = a.action() == Action.MISSED;
        boolean bMissed = b.action() == Action.MISSED;
        return aMissed || bMissed ? Boolean.compare(aMissed, bMissed) : key.compare(a.entry(), b.entry());
    }
}
