package io.cacheport.engine;

import io.cacheport.documents.Documents;
import io.cacheport.memory.Overhead;
import io.cacheport.shard.FeedKind;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetException;
import io.cacheport.store.CacheTable;
import io.cacheport.store.Store;
import io.cacheport.store.StoreException;
import io.cacheport.store.UpgradeRehearsal;
import io.cacheport.store.clear.Clears;
import io.cacheport.time.BackgroundTasks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** The caches that run on one store in this server, and what they share. */
public final class Engine implements AutoCloseable {

    /** However many caches there are, their sweeps take no more threads than this, and nor do the looks at their sources. */
    private static final int PERIODIC_THREADS = 4;

    private final Store store;
    private final Consumer<Sheet> routes;
    private final Clears clears;
    private final Overhead overhead;
    private final BackgroundTasks tasks;
    private final BackgroundTasks sweeps;
    private final BackgroundTasks sourceLooks;
    private final Map<String, Claims> claims = new ConcurrentHashMap<>();
    private final List<OpenCache> caches = new CopyOnWriteArrayList<>();

    /**
     * Takes over a store.
     *
     * @param serverId what this server is called in the status of a clear, if not by the store's default
     * @param tasks runs the sweeps, feeds, sources and clears, and the upkeep of the database and replicas
     * @param database where persistent tables are kept, if anywhere
     * @param routes throws {@link SheetException} for a sheet that would break a route of this server's
     */
    public Engine(
            Store store,
            @Nullable String serverId,
            BackgroundTasks tasks,
            @Nullable DataSource database,
            Consumer<Sheet> routes) {
        store.equip(tasks, database);
        this.tasks = tasks;
        this.sweeps = tasks.limitedTo(PERIODIC_THREADS);
        this.sourceLooks = tasks.limitedTo(PERIODIC_THREADS);
        this.store = store;
        this.routes = routes;
        this.overhead = new Overhead(store.budget());
        this.clears = new Clears(
                store.openClearBoard(),
                serverId != null ? serverId : store.defaultServerId(),
                routes,
                store.clock(),
                tasks);
        store.transports().askBeforeChanges(clears::propose);
    }

    public Store store() {
        return store;
    }

    /**
     * Starts a cache.
     *
     * @throws SheetException if the cache has a sheet that this one can't take the place of
     * @throws StoreException if the heap has no room for another cache
     */
    public OpenCache open(Sheet sheet) {
        OpenCache cache = new OpenCache(sheet, store, clears, sweeps, overhead);
        cache.start(store);
        caches.add(cache);
        return cache;
    }

    /** Stops a cache, and leaves what it has in the cluster or the database. */
    public void close(OpenCache cache) {
        caches.remove(cache);
        clears.leave(cache.running().sheet().name());
        cache.close();
    }

    /** Runs a task in the background. */
    public void soon(Runnable task) {
        sweeps.after(Duration.ZERO, task);
    }

    /**
     * Checks that all these caches could be started, before any is given its sheet.
     *
     * @throws SheetException with the faults of them all
     */
    public void check(Collection<Sheet> sheets) {
        checkBeforeUpgrade(sheets);
        List<String> faults = new ArrayList<>();
        List<CacheTable> changing = new ArrayList<>();
        for (Sheet sheet : sheets) {
            collect(faults, () -> {
                CacheTable table = prepare(sheet);
                if (table.sheetToReplace() != null) {
                    routes.accept(sheet);
                    changing.add(table);
                }
            });
        }
        // One change alone is its own check, as it is whole or not at all.
        if (changing.size() > 1 || !faults.isEmpty()) {
            changing.forEach(table -> collect(faults, table::checkStart));
        }
        if (!faults.isEmpty()) {
            throw new SheetException(faults);
        }
    }

    /** The mend for a refusal may need the earlier release, which would refuse a database whose tables have been opened. */
    private void checkBeforeUpgrade(Collection<Sheet> sheets) {
        List<Sheet> stored = sheets.stream()
                .filter(sheet -> sheet.isPersistent() && sheet.kind() == Sheet.Kind.TABLE)
                .toList();
        UpgradeRehearsal rehearsal = new UpgradeRehearsal(store);
        if (stored.isEmpty() || !rehearsal.isDue(stored.get(0))) {
            return;
        }
        List<String> faults = new ArrayList<>();
        stored.forEach(sheet -> collect(faults, () -> rehearsal.check(sheet)));
        // If another server has started meanwhile, the copies may be of different instants.
        if (!faults.isEmpty() && rehearsal.isDue(stored.get(0))) {
            throw new SheetException(faults);
        }
    }

    private CacheTable prepare(Sheet sheet) {
        return store.transports()
                .prepare(sheet, sheet.kind() == Sheet.Kind.TABLE ? null : Documents.sheetOfHeads(sheet));
    }

    /**
     * Checks that a cache that is not running here could be started.
     *
     * @throws SheetException if not
     */
    public void preview(Sheet sheet) {
        long bytes = OpenCache.bytesOf(sheet);
        if (!overhead.take(bytes)) {
            throw new SheetException(List.of(Overhead.refusal(sheet.name(), bytes)));
        }
        overhead.release(bytes);
        checkBeforeUpgrade(List.of(sheet));
        CacheTable table = prepare(sheet);
        try {
            table.checkStart();
        } finally {
            store.transports().discard(sheet);
        }
    }

    private static void collect(List<String> faults, Runnable check) {
        try {
            check.run();
        } catch (SheetException e) {
            faults.addAll(e.faults());
        }
    }

    /**
     * Returns the dispatcher that gives some routes one of a table's feeds. The shards keep the feed's rows from the
     * first time that this returns.
     */
    public FeedDispatcher follow(RunningTable table, FeedKind kind, FeedDispatcher.Routes routes) {
        return table.follow(kind, routes, tasks);
    }

    /** Tells a table whose sheet has a source how to read that source. Nothing is loaded yet. */
    public void loadFrom(RunningTable table, SourceOrigin origin) {
        table.loadFrom(origin, sourceLooks);
    }

    /**
     * Returns the reason and the mend for each table whose writes are held up by a full feed. The answer lags by a
     * sweep, and never blocks.
     */
    public List<String> feedTroubles() {
        List<String> troubles = new ArrayList<>();
        for (OpenCache cache : caches) {
            if (cache.running() instanceof RunningTable table) {
                table.fullFeed()
                        .ifPresent(kind -> troubles.add(table.sheet().name() + " takes no writes, as the route on its "
                                + kind + " port has fallen behind; mend or start that route"));
            }
        }
        return troubles;
    }

    /** Returns the claims on the ids of a table that serves as an idempotent repository. */
    public Claims claimsOn(Sheet ids) {
        return claims.computeIfAbsent(ids.name(), unused -> new Claims(ids, store, tasks, Claims.LEASE));
    }

    @Override
    public void close() {
        claims.values().forEach(Claims::close);
        caches.forEach(OpenCache::close);
        overhead.close();
        clears.close();
        store.close();
    }
}
