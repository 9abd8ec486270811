package io.cacheport.store;

import static java.util.Objects.requireNonNullElse;

import io.cacheport.shard.CallId;
import io.cacheport.shard.Command;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Action;
import io.cacheport.table.Entry;
import io.cacheport.table.Fault;
import io.cacheport.table.Key;
import io.cacheport.table.Limits;
import io.cacheport.table.MoreRoomNeeded;
import io.cacheport.table.Rejection;
import io.cacheport.table.ReplyBuilder;
import io.cacheport.table.ReplyRoom;
import io.cacheport.table.Request;
import io.cacheport.table.Row;
import io.cacheport.table.Step;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One request, spread over the shards of a cache: a full key goes to its shard, and part of a key to all of them.
 *
 * <p>Each shard commits by itself, so whatever could refuse a request that writes is found out first. Its id goes to the
 * same shard whatever it asks, before any other is called, and a reuse stops there. Unless its own entries tell the size of
 * its reply, it is rehearsed on every shard, which measures the reply and changes nothing. That leaves a heap that fills on
 * the way. Then the shards that have committed give the id back, and the refusal says which entries went in.
 *
 * <p>A redelivery may have other keys than at first, which lead to other shards. So when its first shard knows its id,
 * every shard is asked what it answered. The entries that none has answered are those that the earlier deliveries did not
 * reach, and go as a request of their own, whose id is the same for every delivery.
 */
final class ShardRouter {
    /** Part of the format: another seed would send keys to other shards. */
    private static final long SEED = 0x63616368_65706f72L;

    private static final int LONGEST_LIST = 2000;

    private final Sheet sheet;
    private final Key key;

    private final List<ShardClient> shards;
    private final ShardCalls calls;
    private final Request request;
    private final @Nullable CallId id;

    /** The steps for each shard that is called, in the order of the calls. */
    private final Map<ShardClient, List<Step>> parts = new LinkedHashMap<>();

    private final BitSet everywhere = new BitSet();

    ShardRouter(
            Sheet sheet, Key key, List<ShardClient> shards, ShardCalls calls, Request request, @Nullable CallId id) {
        this.sheet = sheet;
        this.key = key;

        this.shards = shards;
        this.calls = calls;
        this.request = request;
        this.id = id;
        List<List<Step>> byShard =
                shards.stream().<List<Step>>map(shard -> new ArrayList<>()).toList();
        for (Step step : request.steps()) {
            if (key.isIn(step.entry())) {
                byShard.get(shardOf(step.entry(), key, shards.size())).add(step);
            } else {
                byShard.forEach(part -> part.add(step));
                everywhere.set(step.index());
            }
        }
        for (int shard : order(id, shards.size())) {
            if (!byShard.get(shard).isEmpty() || (id != null && parts.isEmpty())) {
                parts.put(shards.get(shard), byShard.get(shard));
            }
        }
    }

    /** Returns which of so many shards holds a full key. */
    static int shardOf(Entry entry, Key key, int shards) {
        return shards == 1 ? 0 : Math.floorMod(key.hash(entry, SEED), shards);
    }

    /** Returns the shards in the order in which a call with this id goes to them. */
    static int[] order(@Nullable CallId id, int shards) {
        int first = id == null ? 0 : Math.floorMod(id.id().hashCode(), shards);
        return IntStream.range(first, first + shards)
                .map(shard -> shard % shards)
                .toArray();
    }

    Receipt run() {
        return request.writes() ? write() : look();
    }

    /** Runs a request that writes, and that a queue may have delivered before with other entries. */
    Receipt deliver() {
        CallId call = Objects.requireNonNull(id);
        Earlier earlier = new Earlier();
        int[] order = order(call, shards.size());
        if (!earlier.ask(shards.get(order[0]), call)) {
            return write();
        }
        List<ShardClient> unreached = new ArrayList<>();
        for (int i = 1; i < order.length; i++) {
            if (!earlier.ask(shards.get(order[i]), call)) {
                unreached.add(shards.get(order[i]));
            }
        }
        List<Step> partial = request.steps().stream()
                .filter(step -> everywhere.get(step.index()))
                .toList();
        List<Step> rest = earlier.unanswered();
        // Part of a key is for every shard, and those that know the id have had it.
        for (ShardClient shard : partial.isEmpty() ? List.<ShardClient>of() : unreached) {
            earlier.add(shard.apply(new Request(partial, roomToOverdraw()), call));
        }
        if (!rest.isEmpty()) {
            earlier.add(
                    new ShardRouter(sheet, key, shards, calls, new Request(rest, roomToOverdraw()), call.forTheRest())
                            .deliver());
        }
        return earlier.receipt();
    }

    /** What the shards have answered to a request, in its earlier deliveries and then in this one. */
    private final class Earlier {
        private final List<Row> rows = new ArrayList<>();
        private final BitSet answered = new BitSet();
        private int count;
        private boolean isForgotten;
        private boolean isRepeat = true;

        /** Returns whether the shard knows the call. */
        boolean ask(ShardClient shard, CallId call) {
            try {
                Receipt receipt = shard.recall(call, roomToOverdraw());
                if (receipt != null) {
                    add(receipt);
                }
                return receipt != null;
            } catch (ReplyForgotten e) {
                count += e.count();
                isForgotten = true;
                stepsOf(shard).forEach(step -> answered.set(step.index()));
                return true;
            }
        }

        void add(Receipt receipt) {
            rows.addAll(receipt.rows());
            receipt.rows().forEach(row -> answered.set(row.index()));
            count += receipt.count();
            isRepeat &= receipt.isRepeat();
        }

        /** Returns the steps with a full key that are still to do. Without the rows, only their count can tell. */
        List<Step> unanswered() {
            if (isForgotten
                    && everywhere.isEmpty()
                    && count >= request.steps().stream().filter(Step::writes).count()) {
                return List.of();
            }
            return request.steps().stream()
                    .filter(step -> !answered.get(step.index()) && !everywhere.get(step.index()))
                    .toList();
        }

        Receipt receipt() {
            if (isForgotten) {
                throw new ReplyForgotten(count);
            }
            return new Receipt(gather(rows), count, 0, 0, isRepeat);
        }
    }

    private ReplyRoom roomToOverdraw() {
        return request.replyRoom().holding(request.replyRoom().most());
    }

    private Receipt look() {
        ReplyBuilder reply = newReply(request.replyRoom());
        callAll(reply);
        List<Row> rows = gather(reply.build());
        if (rows.size() > Limits.ROWS) {
            throw Limits.tooManyRows(sheet.name());
        }
        return new Receipt(rows, 0, 0, 0, false);
    }

    private ReplyBuilder newReply(ReplyRoom room) {
        return new ReplyBuilder(sheet.name(), room, request.steps().size());
    }

    /**
     * Gives a reply the rows or the size that each shard answers. Shards that are called at once have equal shares of the room.
     * One that is called alone, or again as it needs more, has what the others have left.
     */
    private void callAll(ReplyBuilder reply) {
        long share = Math.floorDiv(reply.left(), Math.max(parts.size(), 1));
        Iterator<Supplier<Receipt>> ahead = calls.mayOverlap()
                        && sheet.scope() != Sheet.Scope.REPLICATED
                        && parts.size() > 1
                ? calls.make(
                                callsTo(parts.keySet(), request.replyRoom().holding(share)),
                                e -> e instanceof MoreRoomNeeded || e instanceof ReplyForgotten)
                        .iterator()
                : Collections.emptyIterator();
        long hits = 0;
        for (Map.Entry<ShardClient, List<Step>> part : parts.entrySet()) {
            try {
                Supplier<Receipt> alone = () -> part.getKey()
                        .apply(new Request(part.getValue(), request.replyRoom().holding(reply.left())), id);
                for (Row row :
                        (ahead.hasNext() ? orElse(ahead.next(), alone, reply.left() > share) : alone.get()).rows()) {
                    reply.add(row);
                    hits += row.action() == Action.MISSED ? 0 : 1;
                }
            } catch (MoreRoomNeeded e) {
                reply.add(e.size());
                hits += e.size().rows() - e.size().misses();
            } catch (ReplyForgotten e) {
                continue; // nothing will be applied there
            }
            // A miss of a partial key is many rows here and one in the reply, so misses are not counted yet.
            if (hits > Limits.ROWS) {
                throw Limits.tooManyRows(sheet.name());
            }
        }
    }

    private static Receipt orElse(Supplier<Receipt> made, Supplier<Receipt> again, boolean hasMoreRoom) {
        try {
            return made.get();
        } catch (MoreRoomNeeded e) {
            if (!hasMoreRoom) {
                throw e;
            }
            return again.get();
        }
    }

    private List<Supplier<Receipt>> callsTo(Collection<ShardClient> some, ReplyRoom room) {
        return some.stream()
                .<Supplier<Receipt>>map(shard -> () -> shard.apply(new Request(stepsOf(shard), room), id))
                .toList();
    }

    private List<Step> stepsOf(ShardClient shard) {
        return parts.getOrDefault(shard, List.of());
    }

    /** Returns if the whole reply fits its room, and has changed nothing. */
    private void checkReplyFits() {
        ReplyRoom room = request.replyRoom();
        if (request.steps().stream().allMatch(step -> step.answersItself(sheet))) {
            ReplyBuilder reply = newReply(room);
            request.steps().forEach(step -> reply.add(new Row(step.index(), Action.ADDED, step.entry())));
            reply.build();
            return;
        }
        ReplyBuilder rehearsal = newReply(room.holding(-1));
        callAll(rehearsal);
        if (room.heapFor(rehearsal.size()) > room.bytes()) {
            throw new MoreRoomNeeded(rehearsal.size());
        }
    }

    private Receipt write() {
        boolean spread = parts.values().stream().filter(part -> !part.isEmpty()).count() > 1;
        if (spread) {
            checkReplyFits();
        }
        // Others may have written since the rehearsal, and by now it is better to overdraw than to stop halfway.
        ReplyRoom room = spread ? roomToOverdraw() : request.replyRoom();
        List<ShardClient> all = List.copyOf(parts.keySet());
        int first = id == null ? 0 : 1;
        Writing writing = new Writing(room);
        writing.call(all.subList(0, first));
        writing.call(all.subList(first, all.size()));
        return writing.receipt();
    }

    /** What the shards have answered to their parts of a request that writes. */
    private final class Writing {
        private final ReplyRoom room;
        private final List<Row> rows = new ArrayList<>();
        private final List<ShardClient> committed = new ArrayList<>();
        private Receipt last = new Receipt(List.of(), 0, 0, 0, false);
        private int count;
        private boolean isForgotten;
        private @Nullable RuntimeException refusal;

        Writing(ReplyRoom room) {
            this.room = room;
        }

        /** Calls some shards at once, unless one has refused. */
        void call(List<ShardClient> some) {
            if (refusal == null) {
                Iterator<ShardClient> called = some.iterator();
                calls.make(callsTo(some, room), ReplyForgotten.class::isInstance)
                        .forEach(outcome -> add(called.next(), outcome));
            }
        }

        private void add(ShardClient shard, Supplier<Receipt> outcome) {
            try {
                Receipt receipt = outcome.get();
                rows.addAll(receipt.rows());
                count += receipt.count();
                last = stepsOf(shard).isEmpty() ? last : receipt;
                if (!receipt.isRepeat()) {
                    committed.add(shard);
                }
            } catch (ReplyForgotten e) {
                count += e.count();
                isForgotten = true;
            } catch (MoreRoomNeeded | Rejection e) {
                refusal = requireNonNullElse(refusal, e);
            }
        }

        Receipt receipt() {
            if (refusal != null) {
                // If room is wanted, only the shard that checks the id can have committed, and it had no steps.
                withdraw(committed);
                throw refusal instanceof Rejection e && (e.code() != Fault.Code.ID_REUSED || count > 0)
                        ? naming(rows, e)
                        : refusal;
            }
            if (isForgotten) {
                throw new ReplyForgotten(count);
            }
            return new Receipt(gather(rows), count, last.version(), last.time(), committed.isEmpty());
        }
    }

    private void withdraw(List<ShardClient> committed) {
        if (id != null) {
            committed.forEach(shard -> shard.update(new Command.Withdraw(id), null));
        }
    }

    /** Puts rows in the order that one shard would have given, with a miss only where every shard missed. */
    private List<Row> gather(List<Row> rows) {
        rows.sort(Comparator.comparingInt(Row::index).thenComparing(this::matchesFirst));
        List<Row> gathered = new ArrayList<>(rows.size());
        for (Row row : rows) {
            boolean isPartialMiss = row.action() == Action.MISSED && everywhere.get(row.index());
            if (!isPartialMiss
                    || gathered.isEmpty()
                    || gathered.get(gathered.size() - 1).index() != row.index()) {
                gathered.add(row);
            }
        }
        return gathered;
    }

    private int matchesFirst(Row a, Row b) {
        boolean aMissed = a.action() == Action.MISSED;
        boolean bMissed = b.action() == Action.MISSED;
        return aMissed || bMissed ? Boolean.compare(aMissed, bMissed) : key.compare(a.entry(), b.entry());
    }

    /** Adds to a shard's refusal which entries the others have applied. */
    private Rejection naming(List<Row> rows, Rejection refusal) {
        BitSet applied = new BitSet();
        rows.stream()
                .filter(row -> row.action().isWrite() || row.action() == Action.DELETED)
                .forEach(row -> applied.set(row.index()));
        String which = applied.isEmpty()
                ? "No entry went in"
                : applied.cardinality() + " entries went in: " + ranges(applied)
                        + (request.steps().stream().anyMatch(Step::hasCondition)
                                ? ". Send only the others again"
                                : ". Sending the whole message again does no harm");
        return new Rejection(refusal.code(), refusal.getMessage() + ". " + which);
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
