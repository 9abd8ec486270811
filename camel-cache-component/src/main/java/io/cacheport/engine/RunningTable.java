package io.cacheport.engine;

import static java.util.Objects.requireNonNull;

import io.cacheport.shard.FeedKind;
import io.cacheport.shard.RequestId;
import io.cacheport.sheet.DeleteLimit;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.Answer;
import io.cacheport.store.CacheTable;
import io.cacheport.store.Replacement;
import io.cacheport.store.Size;
import io.cacheport.store.Swept;
import io.cacheport.store.TableClient;
import io.cacheport.table.Action;
import io.cacheport.table.Rejection;
import io.cacheport.table.ReplacePreview;
import io.cacheport.table.Replaced;
import io.cacheport.table.Request;
import io.cacheport.table.Row;
import io.cacheport.table.Step;
import io.cacheport.table.request.RequestBuilder;
import io.cacheport.time.BackgroundTasks;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A running cache of entries. */
public final class RunningTable extends RunningCache {
    /** The health check goes by the sweeps, and should soon know that a feed has room again. */
    private static final long FULL_FEED_SWEEP_MILLIS = 1000;

    private final TableClient table;
    private final Map<FeedKind, FeedDispatcher> dispatchers;
    private final Loader loader;
    private final MissLog missLog;
    private final MissCounts missCounts;
    private volatile @Nullable SourceRefresher refresher;
    private volatile @Nullable FeedKind fullFeed;

    RunningTable(OpenCache cache, TableClient table) {
        this(cache, table, new ConcurrentHashMap<>());
    }

    private RunningTable(OpenCache cache, TableClient table, Map<FeedKind, FeedDispatcher> dispatchers) {
        super(cache, table.sheet());
        this.table = table;
        this.dispatchers = dispatchers;
        this.loader = new Loader(table.sheet(), table);
        this.missLog = new MissLog(table.sheet());
        this.missCounts = new MissCounts(table.sheet(), cache.budget);
    }

    @Override
    RunningCache under(TableClient client, Sheet given) {
        return client.equals(table) ? this : new RunningTable(cache(), client, dispatchers);
    }

    @Override
    void takeOverFrom(RunningCache before) {
        ((RunningTable) before).stopLoading();
        ((RunningTable) before).missCounts.close();
        dispatchers.values().forEach(dispatcher -> dispatcher.moveTo(table));
    }

    @Override
    List<String> change(CacheTable ofCache, Sheet next, boolean isDryRun) {
        return ofCache.change(next, isDryRun);
    }

    /** Returns what gives some routes a feed. The shards keep its rows from the first time that this returns. */
    FeedDispatcher follow(FeedKind kind, FeedDispatcher.Routes routes, BackgroundTasks tasks) {
        return dispatchers.computeIfAbsent(kind, unused -> new FeedDispatcher(sheet(), table, kind, routes, tasks));
    }

    /**
     * Returns the row of a lookup of a full key, with a miss answered by a loader.
     *
     * @param toWrite whether a write will build on it
     */
    public Row load(Row row, Loader.Backend source, boolean toWrite) {
        return loader.load(row, source, toWrite);
    }

    /** Gives a table whose sheet has a source the way to read that. Nothing is loaded yet. */
    void loadFrom(SourceOrigin origin, BackgroundTasks tasks) {
        refresher = new SourceRefresher(this, requireNonNull(sheet().source()), origin, tasks);
    }

    /** Returns what keeps the table as its source has it, if it has one. */
    public @Nullable SourceRefresher source() {
        return refresher;
    }

    /** Returns once the table may take messages. See {@link SourceRefresher#awaitFirstLoad}. */
    public void awaitSource() {
        SourceRefresher source = refresher;
        if (source != null) {
            source.awaitFirstLoad();
        }
    }

    /**
     * Makes the entries of a message the whole table.
     *
     * @param message gives a request its entries, and builds it
     * @throws Rejection if they can't be
     */
    public Answer<Replaced> replace(
            Reading message,
            boolean allowEmpty,
            @Nullable DeleteLimit maxDeletes,
            @Nullable RequestId id,
            @Nullable String user)
            throws IOException {
        try (Replacement replacement = table.replacement(id)) {
            stage(message, maxDeletes, replacement);
            replacement.sentBy(user);
            Answer<Replaced> counts = replacement.finish(allowEmpty);
            if (!counts.isRepeat()) {
                count(counts.value());
            }
            return counted(counts);
        }
    }

    /** Returns what {@link #replace} would do now, or throws as that would, and leaves the table as it is. */
    public ReplacePreview previewReplace(Reading message, boolean allowEmpty, @Nullable DeleteLimit maxDeletes)
            throws IOException {
        try (Replacement replacement = table.replacement(null)) {
            stage(message, maxDeletes, replacement);
            return replacement.preview(allowEmpty);
        }
    }

    private void stage(Reading message, @Nullable DeleteLimit maxDeletes, Replacement replacement) throws IOException {
        replacement.begin(Duration.ofSeconds(30));
        message.read(RequestBuilder.ofTable(sheet(), false, replacement::add));
        replacement.limitDeletes(maxDeletes);
    }

    /** Reads a message. */
    public interface Reading {
        /** Gives a request the message's entries, and builds it. */
        void read(RequestBuilder request) throws IOException;
    }

    void count(Replaced counts) {
        count(Counter.ADDS, counts.added());
        count(Counter.UPDATES, counts.updated());
        count(Counter.DELETES, counts.deleted());
    }

    @Override
    public Answer<Long> clear(@Nullable RequestId id, boolean forgetsIds) {
        return clear(id, forgetsIds, null);
    }

    /** As the other {@code clear}, by a user. */
    public Answer<Long> clear(@Nullable RequestId id, boolean forgetsIds, @Nullable String user) {
        Answer<Long> cleared = counted(clears().request(id, forgetsIds, () -> table.clear(id, forgetsIds, user)));
        SourceRefresher source = refresher;
        if (source != null) {
            source.reload();
        }
        return cleared;
    }

    private void stopLoading() {
        SourceRefresher source = refresher;
        if (source != null) {
            source.stop();
        }
    }

    /**
     * Carries out a message, and counts its rows, or else that it is a repeat.
     *
     * @param id makes a message that writes safe to repeat
     * @param source what to ask for a full key that misses, if anything
     * @throws Rejection if the table refuses it
     */
    public Answer<List<Row>> apply(
            Request request, @Nullable RequestId id, ReplyBudget reply, Loader.@Nullable Backend source) {
        Loader.Answered answered = source == null
                ? new Loader.Answered(reply.run(table, request, id))
                : loader.apply(request, ready -> reply.run(table, ready, id), source);
        if (!answered.isRepeat()) {
            tally(answered.rows(), answered.loaded(), request.onlyWrites());
        }
        return counted(new Answer<>(answered.rows(), answered.isRepeat()));
    }

    /** Answers lookups, but counts nothing and asks no loader. */
    public List<Row> browse(Request lookups, ReplyBudget reply) {
        return reply.run(table, lookups, null).rows();
    }

    /**
     * Counts rows, and logs the misses.
     *
     * @param loaded how many of the {@code found} rows were misses until the loader answered
     * @param onlyWrites whether the message has no lookup, so that a {@code missed} row is a delete's and counts as no miss
     */
    public void tally(List<Row> rows, int loaded, boolean onlyWrites) {
        int hits = 0;
        int misses = 0;
        int adds = 0;
        int updates = 0;
        int deletes = 0;
        long now = 0;
        for (Row row : rows) {
            switch (row.action()) {
                case FOUND -> hits++;
                case ADDED -> adds++;
                case UPDATED -> updates++;
                case DELETED -> deletes++;
                case MISSED -> {
                    now = misses == 0 ? table.clock().millis() : now;
                    misses++;
                    missLog.missed(row.entry(), now);
                    if (!onlyWrites) {
                        missCounts.missed(row.entry(), now);
                    }
                }
                default -> {}
            }
        }
        count(Counter.HITS, hits - loaded);
        count(Counter.MISSES, onlyWrites ? 0 : misses + loaded);
        count(Counter.ADDS, adds);
        count(Counter.UPDATES, updates);
        count(Counter.DELETES, deletes);
    }

    /** Returns the keys that were missed most. Each is looked up again, as any server may have written it since. */
    public List<MissCounts.Count> stillMissed(int limit) {
        List<MissCounts.Count> missing = new ArrayList<>();
        for (MissCounts.Count count : missCounts.counts()) {
            if (missing.size() >= limit) {
                break;
            }
            Request lookup = Request.of(new Step.Find(0, count.key(), List.of()));
            if (table.apply(lookup, null).rows().get(0).action() == Action.MISSED) {
                missing.add(count);
            } else {
                missCounts.forget(count.key());
            }
        }
        return missing;
    }

    /** Returns the table itself, which counts nothing and asks no loader. */
    public TableClient table() {
        return table;
    }

    @Override
    TableClient shards() {
        return table;
    }

    @Override
    public Size size() {
        return table.size();
    }

    @Override
    Answer<Long> removeAll(@Nullable RequestId id, boolean forgetsIds) {
        return table.clear(id, forgetsIds);
    }

    @Override
    long sweep() {
        missCounts.settle();
        Swept swept = table.sweep();
        fullFeed = swept.fullFeed();
        return swept.fullFeed() == null
                ? swept.millisUntilNext()
                : Math.min(swept.millisUntilNext(), FULL_FEED_SWEEP_MILLIS);
    }

    /** Returns a feed that was holding writes up at the last sweep, if any. It asks no shard, and so never waits. */
    Optional<FeedKind> fullFeed() {
        return Optional.ofNullable(fullFeed);
    }

    @Override
    void close() {
        stopLoading();
        missCounts.close();
        dispatchers.values().forEach(FeedDispatcher::close);
    }
}
