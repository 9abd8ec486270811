package io.cacheport.store.sharding;

import io.cacheport.shard.CallId;
import io.cacheport.shard.LogCommand;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.Receipt;
import io.cacheport.store.ShardClient;
import io.cacheport.table.Entry;
import io.cacheport.table.Key;
import io.cacheport.table.Request;
import io.cacheport.table.Step;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Spreads requests over the shards of a cache: a full key goes to its shard, and a partial key to all of them.
 *
 * <p>Each shard commits by itself, so whatever could refuse a request that writes is checked first. The request's id
 * always goes first to the same shard, whatever the request asks, so a reused id is refused there. Unless the request's
 * own entries give the size of its reply, it is rehearsed on every shard, which measures the reply and changes nothing.
 * After that, only a heap that fills on the way can refuse it. Then the shards that have committed forget the id, and
 * the refusal says which entries went in.
 *
 * <p>A redelivery may have other keys than the first delivery, which lead to other shards. So when the first shard
 * knows the id, every shard is asked what it answered. The entries that no shard has answered are those that the
 * earlier deliveries did not reach. They go as a request of their own, whose id is the same for every delivery.
 *
 * <p>The calls that a request takes back may be on any shard, so every shard forgets them before the request is sent.
 */
public final class ShardRouter {
    /** Part of the stored form: another seed would send keys to other shards. */
    private static final long SEED = 0x63616368_65706f72L;

    private final Sheet sheet;
    private final Key key;
    private final List<ShardClient> shards;
    private final ShardCalls calls;

    public ShardRouter(Sheet sheet, List<ShardClient> shards, ShardCalls calls) {
        this.sheet = sheet;
        this.key = new Key(sheet);
        this.shards = shards;
        this.calls = calls;
    }

    /** Returns the number of the shard that holds a full key. */
    public static int shardOf(Entry entry, Key key, int shards) {
        return shards == 1 ? 0 : Math.floorMod(key.hash(entry, SEED), shards);
    }

    /** Returns the shards in the order in which a call with this id goes to them. */
    public static int[] order(@Nullable CallId id, int shards) {
        int first = id == null || !isChecked(id)
                ? 0
                : Math.floorMod(id.forReply().id().hashCode(), shards);
        return IntStream.range(first, first + shards)
                .map(shard -> shard % shards)
                .toArray();
    }

    /** Nobody can reuse a numbered id, so only the shards that have its steps are called. */
    private static boolean isChecked(CallId id) {
        return !id.forReply().kind().isNumbered();
    }

    /** Returns the shards that a request with this id goes to. */
    public List<ShardClient> shardsOf(Request request, CallId id) {
        return divide(request, id).shards();
    }

    public Receipt apply(Request request, @Nullable CallId id) {
        ShardedRequest sharded = divide(request, id);
        return request.writes() ? ShardedWrite.run(sharded, calls) : ShardedReply.lookUp(sharded, calls);
    }

    /** Carries out a request that writes, and that a queue may have delivered before with other entries. */
    public Receipt deliver(Request request, CallId id) {
        if (!id.undoes().isEmpty()) {
            shards.forEach(shard -> shard.ask(new LogCommand.Remember(), id.forForgetting()));
            return deliver(request, id.withoutUndoes());
        }
        ShardedRequest sharded = divide(request, id);
        if (!isChecked(id)) {
            return ShardedWrite.run(sharded, calls);
        }
        ShardedRedelivery redelivery = new ShardedRedelivery(sharded, id);
        int[] order = order(id, shards.size());
        if (!redelivery.recall(shards.get(order[0]))) {
            return ShardedWrite.run(sharded, calls);
        }
        for (int i = 1; i < order.length; i++) {
            redelivery.recall(shards.get(order[i]));
        }
        return redelivery.finish(rest -> deliver(rest, id.forTheRest()));
    }

    private ShardedRequest divide(Request request, @Nullable CallId id) {
        List<List<Step>> byShard =
                shards.stream().<List<Step>>map(shard -> new ArrayList<>()).toList();
        BitSet partialKeys = new BitSet();
        for (Step step : request.steps()) {
            if (key.isIn(step.entry())) {
                byShard.get(shardOf(step.entry(), key, shards.size())).add(step);
            } else {
                byShard.forEach(part -> part.add(step));
                partialKeys.set(step.index());
            }
        }
        Map<ShardClient, List<Step>> parts = new LinkedHashMap<>();
        for (int shard : order(id, shards.size())) {
            boolean checksId = id != null && isChecked(id) && parts.isEmpty();
            if (checksId || !byShard.get(shard).isEmpty()) {
                parts.put(shards.get(shard), byShard.get(shard));
            }
        }
        return new ShardedRequest(sheet, key, request, id, parts, partialKeys);
    }
}
