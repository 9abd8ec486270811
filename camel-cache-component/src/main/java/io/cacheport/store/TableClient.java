package io.cacheport.store;

import io.cacheport.shard.CallId;
import io.cacheport.shard.Command;
import io.cacheport.shard.FeedKind;
import io.cacheport.shard.LoadState;
import io.cacheport.shard.LogCommand;
import io.cacheport.shard.RequestId;
import io.cacheport.shard.dedup.Fingerprint;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.change.Survey;
import io.cacheport.store.feed.FeedClient;
import io.cacheport.store.feed.FeedReaders;
import io.cacheport.store.sharding.ShardCalls;
import io.cacheport.store.sharding.ShardRouter;
import io.cacheport.table.Action;
import io.cacheport.table.Entry;
import io.cacheport.table.Key;
import io.cacheport.table.Page;
import io.cacheport.table.Rejection;
import io.cacheport.table.Request;
import io.cacheport.table.Row;
import io.cacheport.table.Step;
import io.cacheport.table.reply.MoreRoomNeeded;
import io.cacheport.table.reply.ReplyRoom;
import io.cacheport.time.Clock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collector;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A cache's table under one sheet, wherever its shards are. Every method throws {@link StoreException} if one can't be
 * reached, and {@link SheetChanged} once another sheet is in force. Entries
 * that a call makes leave by threshold or expiry go to the listener that the table was opened with.
 */
public final class TableClient {

    private final Sheet sheet;
    private final Key key;
    private final OpenTable table;
    private final List<ShardClient> shards;
    private final boolean isLocal;
    private final ShardCalls calls;
    private final ShardRouter router;
    private final Clock clock;

    TableClient(
            Sheet sheet,
            OpenTable table,
            ShardTransports transports,
            Consumer<List<Row>> departures,
            ShardCalls calls,
            Clock clock) {
        this.clock = clock;
        this.sheet = sheet;
        this.key = new Key(sheet);
        this.table = table;
        transports.keep(sheet.shards());
        this.shards = IntStream.range(0, sheet.shards())
                .mapToObj(shard -> new ShardClient(
                        sheet, table, transports.of(shard), transports.isLocal(), departures, calls.readers(), clock))
                .toList();
        this.isLocal = transports.isLocal();
        this.calls = calls;
        this.router = new ShardRouter(sheet, shards, calls, clock);
    }

    /** Takes note of which epoch each shard has for the sheet in force. */
    void takeUp(Survey survey) {
        for (int shard = 0; shard < shards.size(); shard++) {
            shards.get(shard).takeUp(survey.ifInForce(shard));
        }
    }

    /** Has its calls throw {@link SheetChanged} from now on. */
    void supersede() {
        shards.forEach(ShardClient::supersede);
    }

    /** Returns the sheet that its requests and rows go by. */
    public Sheet sheet() {
        return sheet;
    }

    /** Returns the clock of this server. */
    public Clock clock() {
        return clock;
    }

    /** Whether its shards are always in this JVM, so that rows share their entries with them. */
    public boolean isLocal() {
        return isLocal;
    }

    /**
     * Carries out a request, with one call to each shard that it touches.
     *
     * @param id makes a request that writes safe to repeat
     * @throws Rejection if the table refuses it
     * @throws MoreRoomNeeded if its reply needs more room than it holds
     */
    public Receipt apply(Request request, @Nullable RequestId id) {
        return id == null || !request.writes() ? apply(request, null, 0) : applyOnce(request, id, asSent(request));
    }

    @SuppressWarnings("ReferenceEquality") // most steps are as they were sent
    private static Request asSent(Request request) {
        for (Step step : request.steps()) {
            if (step.asSent() != step) {
                return new Request(request.steps().stream().map(Step::asSent).toList());
            }
        }
        return request;
    }

    /**
     * Replaces an entry if it is still as expected, and answers with the row of that write, or else of a lookup.
     *
     * @param id makes the swaps of one key a single request, of which only the first to succeed is applied
     */
    public Receipt swap(Step.Swap swap, @Nullable RequestId id) {
        return id == null
                ? apply(Request.of(swap), null, 0)
                : applyOnce(Request.of(swap), id, Request.of(new Step.Swap(0, key.of(swap.entry()), null)));
    }

    /**
     * Carries out a request that writes, unless it is a repeat.
     *
     * @param asked what the request has in common with its repeats
     */
    private Receipt applyOnce(Request request, RequestId id, Request asked) {
        long fingerprint = fingerprint(id, asked);
        Receipt receipt;
        try {
            receipt = apply(request, id, fingerprint);
        } catch (ReplyForgotten e) {
            receipt = new Receipt(asTheyStand(request).rows(), e.count(), 0, 0, true);
        }
        if (receipt.isRepeat() && id.given() != null) {
            // It may be a sender's duplicate at a new offset, whose replay will come when the given id has been
            // forgotten.
            CallId call = CallId.of(id, fingerprint);
            router.shardsOf(request, call).forEach(shard -> shard.ask(new LogCommand.Remember(), call.withoutGiven()));
        }
        return receipt;
    }

    private long fingerprint(RequestId id, Request asked) {
        return id.needsFingerprint() ? Fingerprint.of(asked.steps()) : 0;
    }

    /**
     * Returns whether a request would be a repeat, and applies nothing.
     *
     * @throws SlotTaken if its id is a slot that another part has filled
     */
    public boolean isRepeat(Request request, RequestId id) {
        CallId call = CallId.of(id, fingerprint(id, request));
        try {
            return router.shardsOf(request, call).get(0).recall(call, ReplyRoom.ROWS) != null;
        } catch (ReplyForgotten e) {
            return true;
        }
    }

    /** Answers a request that was applied, but whose reply has gone, with its entries as they are now. */
    public Receipt asTheyStand(Request request) {
        List<Row> rows = new ArrayList<>();
        List<Step> lookups = new ArrayList<>();
        List<Step> writes = new ArrayList<>();
        List<Step> written = new ArrayList<>();
        for (Step step : request.steps()) {
            if (step.asSent() instanceof Step.Delete || (step instanceof Step.Where && step.writes())) {
                rows.add(new Row(step.index(), Action.DELETED, step.entry()));
            } else if (step.writes()) {
                written.add(new Step.Find(writes.size(), key.of(step.entry()), List.of()));
                writes.add(step);
            } else {
                lookups.add(step);
            }
        }
        for (Row row : lookUp(written, request.replyRoom())) {
            Step write = writes.get(row.index());
            rows.add(
                    new Row(write.index(), Action.UPDATED, row.action() == Action.FOUND ? row.entry() : write.entry()));
        }
        rows.addAll(lookUp(lookups, request.replyRoom()));
        rows.sort(Comparator.comparingInt(Row::index));
        return new Receipt(rows, 0, 0, 0, true);
    }

    private List<Row> lookUp(List<Step> lookups, ReplyRoom room) {
        return lookups.isEmpty()
                ? List.of()
                : apply(new Request(lookups, room), null, 0).rows();
    }

    /** Returns the one shard that has all the entries of a request, or -1 if it has none, or no one shard can answer it. */
    public int shardOf(Request request) {
        return router.placement().shardOf(request);
    }

    /** Has a shard carry out records of a batch, as {@link LogCommand.ApplyRecords} says. A {@link #sync} must follow. */
    public Receipt applyRecords(int shard, Request request, List<LogCommand.RecordId> writing) {
        return writing.isEmpty()
                ? shards.get(shard).apply(request, null)
                : shards.get(shard).applyRecords(request, writing);
    }

    /** Returns once the database has the writes that were answered without it. */
    public void sync() {
        shards.forEach(ShardClient::sync);
    }

    /**
     * Runs some lookups in a persistent table of one shard, and returns their result once the database has every commit
     * that they may have seen. So no crash or takeover brings back an entry that they have found gone.
     *
     * @throws StoreException if the database is away, or another term has begun
     */
    public <T> T confirmed(Supplier<T> look) {
        return shards.get(0).confirmed(look);
    }

    /** Forgets the ids of a pending message, which will not come again. */
    public void release(RequestId.Origin pending) {
        shards.forEach(shard -> shard.ask(new LogCommand.ReleaseIds(pending.name()), null));
    }

    /** Whether a {@link #sync} would have nothing to do. */
    public boolean isSynced() {
        return shards.stream().allMatch(ShardClient::isSynced);
    }

    /** Returns its key. */
    public Key key() {
        return key;
    }

    /**
     * Whether a table of one shard has applied a request with this id and {@link Fingerprint}.
     *
     * @throws Rejection if the id was used for another request
     * @throws ReplyForgotten if it has, and the reply is gone
     */
    public boolean hasApplied(RequestId id, long fingerprint) {
        return shards.get(0).recall(CallId.of(id, fingerprint), ReplyRoom.ROWS) != null;
    }

    /** Returns the rows that a delivery was first answered by a table of one shard, as far as they are kept. */
    public List<Row> firstReply(RequestId delivery) {
        try {
            Receipt receipt = shards.get(0).recall(CallId.of(delivery, 0), ReplyRoom.ROWS);
            return receipt == null ? List.of() : receipt.rows();
        } catch (ReplyForgotten e) {
            return List.of();
        }
    }

    /**
     * Carries out a request whose repeats are known by a {@link Fingerprint} of the caller's own.
     *
     * @throws ReplyForgotten if it is a repeat that can't be answered
     */
    public Receipt apply(Request request, @Nullable RequestId id, long fingerprint) {
        CallId call = id == null ? null : CallId.of(id, fingerprint);
        if (shards.size() == 1) {
            return shards.get(0).apply(request, call);
        }
        return router.apply(request, call, id != null && id.isDelivery());
    }

    /**
     * Does the same in a table of one shard, after a preparation that depends on {@link CacheTable#sheetOfShards}. If
     * another sheet comes into force before the request is applied, the preparation is run again.
     */
    public Receipt applyAfter(Runnable preparation, Request request, @Nullable RequestId id, long fingerprint) {
        return shards.get(0).applyAfter(preparation, request, id == null ? null : CallId.of(id, fingerprint));
    }

    /**
     * Returns a new table to replace this one's entries with, which the caller begins and closes.
     *
     * @param id makes the replacing safe to repeat
     */
    public Replacement replacement(@Nullable RequestId id) {
        return new Replacement(sheet, shards, id, clock);
    }

    /** Returns a reader's way to the shards, for a table that follows a topic. */
    public TopicClient topic() {
        return new TopicClient(router.placement(), shards);
    }

    /** Returns what its calls know of this server's routes on its feeds. */
    public FeedReaders feedReaders() {
        return calls.readers();
    }

    /** Returns a reader of one of its feeds. */
    public FeedClient feed(FeedKind kind) {
        return new FeedClient(kind, shards, calls.readers());
    }

    /** Returns how many rows of the {@code changes} port no route has taken yet. */
    public long changesBehind() {
        return shards.stream().mapToLong(ShardClient::changesBehind).sum();
    }

    /** Returns how the loading of its source stands. */
    public LoadState source() {
        return shards.stream().map(ShardClient::source).reduce(LoadState::and).orElseThrow();
    }

    /** Removes every entry, and returns how many there were. Request ids are still remembered. */
    public Answer<Long> clear(@Nullable RequestId id) {
        return clear(id, false);
    }

    /**
     * Removes every entry, and returns how many there were.
     *
     * @param forgetsIds whether every other request id and offset goes too
     */
    public Answer<Long> clear(@Nullable RequestId id, boolean forgetsIds) {
        return clear(id, forgetsIds, null);
    }

    /** As the other {@code clear}, by a user. */
    public Answer<Long> clear(@Nullable RequestId id, boolean forgetsIds, @Nullable String user) {
        CallId call = id == null ? null : CallId.of(id, forgetsIds ? 1 : 0).onShards(shards.size());
        long cleared = 0;
        boolean isRepeat = true;
        for (int shard : ShardRouter.order(call, shards.size())) {
            Answer<Integer> ofShard = shards.get(shard).update(new Command.Clear(forgetsIds, user), call);
            cleared += ofShard.value();
            isRepeat &= ofShard.isRepeat();
        }
        return new Answer<>(cleared, isRepeat);
    }

    /**
     * Returns when the last clear reached its first shard, by that owner's clock, or 0. A shard that knows of no clear, as
     * when it has been lost, is passed over.
     *
     * @param ifOutOfReach stands for the time of a shard that can't be asked
     */
    public long clearedAt(long ifOutOfReach) {
        return shards.stream()
                .mapToLong(shard -> shard.clearedAt(ifOutOfReach))
                .filter(time -> time > 0)
                .min()
                .orElse(0);
    }

    /**
     * Returns the time of the last clear that all this server's replicas have followed, or 0; or nothing if it has none. It
     * asks no shard, and so never waits.
     */
    public OptionalLong replicasClearedAt() {
        return shards.stream()
                .flatMapToLong(shard -> shard.replicaClearedAt().stream())
                .min();
    }

    /** Has this server's replicas, if it has any, catch up before they are used again. */
    public void outdateReplicas() {
        shards.forEach(ShardClient::outdateReplica);
    }

    /** Frees the entries that have expired, and settles the messages for several shards that their senders have left. */
    public Swept sweep() {
        List<Swept> swept = shards.stream().map(ShardClient::sweep).toList();
        for (int shard = 0; shard < shards.size(); shard++) {
            if (shards.size() > 1 && swept.get(shard).millisUntilNext() == 0) {
                settle(shard);
            }
        }
        return swept.stream().reduce(Swept::and).orElseThrow();
    }

    /**
     * Settles a shard's parts of messages for several shards that their senders have left, and returns whether it then has
     * no such part, not even of a message that is under way.
     */
    public boolean settle(int shard) {
        return router.settle(shard);
    }

    /** Returns how much the table holds. */
    public Size size() {
        return shards.stream().map(ShardClient::size).reduce(new Size(0, 0, 0, 0, 0), Size::plus);
    }

    /** Returns up to {@code limit} entries in ascending key order, from after a key, or with no key from the first. */
    public Page page(@Nullable Entry after, int limit) {
        List<Entry> entries = new ArrayList<>();
        boolean hasMore = false;
        for (ShardClient shard : shards) {
            Page page = shard.page(after, limit);
            // Past the end of a page that has more, some shard has entries that it did not give.
            Entry frontier = hasMore ? entries.get(entries.size() - 1) : null;
            if (page.hasMore() && (frontier == null || key.compare(page.last(), frontier) < 0)) {
                frontier = page.last();
            }
            entries.addAll(page.entries());
            entries.sort(key);
            int known = frontier == null ? entries.size() : Collections.binarySearch(entries, frontier, key) + 1;
            Page merged = Page.of(entries.subList(0, known).iterator(), limit);
            entries = new ArrayList<>(merged.entries());
            hasMore = frontier != null || merged.hasMore();
        }
        return new Page(entries, List.of(), hasMore);
    }

    /** Returns how many shards it has. */
    public int shards() {
        return shards.size();
    }

    /**
     * Collects the entries of one shard as of one instant, in the order in which the threshold would remove them. If
     * the shard moves meanwhile, the collector starts again. It must not dawdle, as the shard holds those entries until
     * it is done; for the same reason, callers take turns.
     */
    public synchronized <A, R> R snapshot(int shard, Collector<Page, A, R> collector) {
        long name = ThreadLocalRandom.current().nextLong();
        A collected = collector.supplier().get();
        for (int from = 0; ; ) {
            Page page = shards.get(shard).snapshotPage(name, from);
            if (page == null) {
                collected = collector.supplier().get();
                from = 0;
                continue;
            }
            collector.accumulator().accept(collected, page);
            from += page.entries().size();
            if (!page.hasMore()) {
                return collector.finisher().apply(collected);
            }
        }
    }

    /** Lets go of the table. Its entries end only if they are this server's alone. */
    public void close() {
        table.close();
    }
}
