package io.cacheport.store.sharding;

import static java.util.Objects.requireNonNull;

import io.cacheport.shard.CallId;
import io.cacheport.shard.LogCommand;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.Receipt;
import io.cacheport.store.ShardClient;
import io.cacheport.table.Key;
import io.cacheport.table.Request;
import io.cacheport.table.Step;
import io.cacheport.time.Clock;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Spreads requests over the shards of a cache: a step that gives the {@code shardBy} fields goes to their shard, and any
 * other to all of them.
 *
 * <p>A write to several shards is a {@link ShardedTransaction}. So is one that takes others back, as every shard must forget
 * their ids in the same instant. Two kinds do without, and each shard applies its part at once. One is a loader's answers,
 * which belong to no message. The other is whole entries, in a table with no formulas, checks or versions, while there
 * is {@link AmpleRoom}. Nothing can reject those, and applying them again does no harm. If such a message fails midway, its
 * retry applies the rest.
 *
 * <p>Each shard that applies a part remembers the request's id. An id that is not an offset or a part's number also goes
 * to a shard that the id itself chooses, whatever the request asks. So a reused id is refused there, and a redelivery is
 * recognised though it has other keys. Then the shards are asked what they answered. If only the id's own shard knows it, the
 * earlier delivery died before it wrote anything, and this one starts afresh.
 */
public final class ShardRouter {
    private final Sheet sheet;
    private final Key key;
    private final Placement placement;
    private final List<ShardClient> shards;
    private final ShardCalls calls;
    private final Clock clock;

    private final AmpleRoom ampleRoom;
    private final TransactionRecovery recovery;
    private final Map<Integer, Queue<Long>> finishedByDecider = new ConcurrentHashMap<>();

    public ShardRouter(Sheet sheet, List<ShardClient> shards, ShardCalls calls, Clock clock) {
        this.sheet = sheet;
        this.key = new Key(sheet);
        this.placement = new Placement(sheet);
        this.shards = shards;
        this.calls = calls;
        this.clock = clock;
        this.ampleRoom = new AmpleRoom(calls, clock);
        this.recovery = new TransactionRecovery(
                sheet.name(), (shard, command) -> shards.get(shard).ask(command, null));
    }

    public Placement placement() {
        return placement;
    }

    /** Returns the shards in the order in which a call with this id goes to them. */
    public static int[] order(@Nullable CallId id, int shards) {
        int first = firstFor(id, shards);
        return IntStream.range(first, first + shards)
                .map(shard -> shard % shards)
                .toArray();
    }

    private static int firstFor(@Nullable CallId id, int shards) {
        return id == null || !isChecked(id)
                ? 0
                : Math.floorMod(id.forReply().id().hashCode(), shards);
    }

    /** Nobody can reuse a numbered id, so only the shards that have its steps are called. */
    static boolean isChecked(CallId id) {
        return !id.forReply().kind().isNumbered();
    }

    /** Returns the shards that a request with this id goes to. */
    public List<ShardClient> shardsOf(Request request, CallId id) {
        return divide(request, id).shards();
    }

    /** Settles the transactions that are overdue on a shard, and returns whether none then holds keys there. */
    public boolean settle(int shard) {
        return recovery.settleOverdue(shard);
    }

    /**
     * Carries out a request.
     *
     * @param isDelivery whether a queue may have delivered it before with other entries
     */
    public Receipt apply(Request request, @Nullable CallId id, boolean isDelivery) {
        if (id == null || (!isChecked(id) && id.undoes().isEmpty())) {
            int only = placement.shardOf(request);
            if (only != Placement.SEVERAL) {
                return shards.get(only).apply(request, id);
            }
        }
        if (!request.writes()) {
            return ShardedReply.lookUp(divide(request, id), calls);
        }
        ShardedRequest sharded = divide(request, id == null || computes() ? id : id.undoingTheRestToo());
        boolean mayDiffer = isDelivery && sharded.hasCheckedId();
        Receipt receipt = needsTransaction(sharded)
                ? ShardedTransaction.run(
                        sharded,
                        calls,
                        decider -> finishedByDecider.computeIfAbsent(decider, any -> new ConcurrentLinkedQueue<>()),
                        clock.deadlineIn(HeldKeysWait.PATIENCE))
                : new ShardedWrite(sharded, calls, ampleRoom).run(mayDiffer);
        return receipt != null ? receipt : repeat(sharded, requireNonNull(id), mayDiffer);
    }

    private boolean computes() {
        return !sheet.formulas().isEmpty();
    }

    private boolean needsTransaction(ShardedRequest request) {
        return request.undoes()
                || (request.isSpread()
                        && request.whole().isSendersChange()
                        && !(request.answersItself() && ampleRoom.isThereFor(request)));
    }

    /** Answers a request whose id some shard knows. */
    private Receipt repeat(ShardedRequest request, CallId id, boolean mayDiffer) {
        // Release 0.2.0 may have left any write to several shards half done, but it had no formulas on several.
        boolean mayBeHalfDone = request.isSpread() && !computes() && !request.undoes();
        if (mayBeHalfDone && !mayDiffer) {
            return requireNonNull(new ShardedWrite(request, calls, ampleRoom).run(false));
        }
        ShardedRedelivery earlier = ShardedRedelivery.recall(request, id, calls, mayDiffer);
        if (mayBeHalfDone) {
            return earlier.finish(rest -> apply(rest, id.forTheRest(), true));
        }
        if (earlier.hasWritten()) {
            return earlier.answer();
        }
        request.shards().get(0).ask(new LogCommand.Withdraw(id), null);
        return apply(request.whole(), id, mayDiffer);
    }

    private ShardedRequest divide(Request request, @Nullable CallId id) {
        List<List<Step>> byShard = new ArrayList<>(shards.size());
        shards.forEach(shard -> byShard.add(new ArrayList<>()));
        BitSet onEveryShard = new BitSet();
        for (Step step : request.steps()) {
            int shard = placement.shardOf(step);
            if (shard != Placement.SEVERAL) {
                byShard.get(shard).add(step);
            } else {
                byShard.forEach(part -> part.add(step));
                onEveryShard.set(step.index());
            }
        }
        Map<ShardClient, List<Step>> parts = new LinkedHashMap<>();
        int first = firstFor(id, shards.size());
        for (int place = 0; place < shards.size(); place++) {
            int shard = (first + place) % shards.size();
            boolean needsId =
                    id != null && ((place == 0 && isChecked(id)) || !id.undoes().isEmpty());
            if (needsId || !byShard.get(shard).isEmpty()) {
                parts.put(shards.get(shard), byShard.get(shard));
            }
        }
        return new ShardedRequest(sheet, key, shards, request, id, parts, onEveryShard);
    }
}
