package io.cacheport.store.sharding;

import io.cacheport.shard.CallId;
import io.cacheport.sheet.Sheet;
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
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A request that {@link ShardRouter} has divided among shards.
 *
 * @param parts the steps for each shard that is called, in the order of the calls
 * @param partialKeys the indexes of the steps that have part of a key, and so are in every part
 */
record ShardedRequest(
        Sheet sheet,
        Key key,
        Request whole,
        @Nullable CallId id,
        Map<ShardClient, List<Step>> parts,
        BitSet partialKeys) {

    List<ShardClient> shards() {
        return List.copyOf(parts.keySet());
    }

    List<Step> stepsOf(ShardClient shard) {
        return parts.getOrDefault(shard, List.of());
    }

    /** Has a shard carry out its part. */
    Receipt applyOn(ShardClient shard, ReplyRoom room) {
        return shard.apply(new Request(stepsOf(shard), room), id);
    }

    /** Returns all the room that the caller could get, for calls that must not stop halfway for lack of room. */
    ReplyRoom roomToOverdraw() {
        return whole.replyRoom().holding(whole.replyRoom().most());
    }

    /** Puts rows in the order that one shard would have given, with a miss only where every shard missed. */
    List<Row> merge(List<Row> rows) {
        rows.sort(Comparator.comparingInt(Row::index).thenComparing(this::matchesFirst));
        List<Row> merged = new ArrayList<>(rows.size());
        for (Row row : rows) {
            boolean isPartialMiss = row.action() == Action.MISSED && partialKeys.get(row.index());
            if (!isPartialMiss
                    || merged.isEmpty()
                    || merged.get(merged.size() - 1).index() != row.index()) {
                merged.add(row);
            }
        }
        return merged;
    }

    private int matchesFirst(Row a, Row b) {
        boolean aMissed = a.action() == Action.MISSED;
        boolean bMissed = b.action() == Action.MISSED;
        return aMissed || bMissed ? Boolean.compare(aMissed, bMissed) : key.compare(a.entry(), b.entry());
    }
}
