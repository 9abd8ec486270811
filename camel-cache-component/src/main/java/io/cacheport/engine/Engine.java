package io.cacheport.engine;

import io.cacheport.documents.Documents;
import io.cacheport.memory.HeapEstimates;
import io.cacheport.memory.Overhead;
import io.cacheport.shard.FeedKind;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetException;
import io.cacheport.store.SheetReplaced;
import io.cacheport.store.StoreException;
import io.cacheport.store.clear.Clears;
import io.cacheport.store.hazelcast.Store;
import io.cacheport.time.BackgroundTasks;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The caches that run on one store in this server, and what they share. */
public final class Engine implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Engine.class);

    /** However many caches there are, their sweeps take no more threads than this, and nor do the looks at their sources. */
    private static final int PERIODIC_THREADS = 4;

    private final Store store;
    private final Clears clears;
    private final Overhead overhead;
    private final BackgroundTasks tasks;
    private final BackgroundTasks sweeps;
    private final BackgroundTasks sourceLooks;
    private final Map<String, Claims> claims = new ConcurrentHashMap<>();
    private final List<RunningCache> caches = new CopyOnWriteArrayList<>();

    /**
     * Takes over a store.
     *
     * @param serverId what this server is called in the status of a clear, if not its address
     * @param tasks runs the sweeps, feeds, sources and clears, and the upkeep of the database and replicas
     * @param database where persistent tables are kept, if anywhere
     */
    public Engine(Store store, @Nullable String serverId, BackgroundTasks tasks, @Nullable DataSource database) {
        store.equip(tasks, database);
        this.tasks = tasks;
        this.sweeps = tasks.limitedTo(PERIODIC_THREADS);
        this.sourceLooks = tasks.limitedTo(PERIODIC_THREADS);
        this.store = store;
        this.overhead = new Overhead(store.budget());
        this.clears =
                new Clears(store.openClearBoard(), serverId != null ? serverId : store.address(), store.clock(), tasks);
    }

    public Store store() {
        return store;
    }

    /**
     * Starts a cache.
     *
     * @throws SheetException if the cluster runs the cache with a sheet that this one can't follow
     * @throws StoreException if the heap has no room for another cache
     */
    public RunningCache open(Sheet sheet) {
        long bytes = HeapEstimates.CACHE + sheet.shards() * HeapEstimates.SHARD;
        if (!overhead.take(bytes)) {
            throw new StoreException(StoreException.Kind.NO_HEAP, Overhead.refusal(sheet.name(), bytes));
        }
        try {
            return start(sheet);
        } catch (RuntimeException e) {
            overhead.release(bytes);
            throw e;
        }
    }

    private RunningCache start(Sheet sheet) {
        RunningCache cache = openInForce(sheet);
        cache.start(clears, sweeps);
        caches.add(cache);
        return cache;
    }

    private RunningCache openInForce(Sheet sheet) {
        boolean isTable = sheet.kind() == Sheet.Kind.TABLE;
        try {
            return isTable ? new RunningTable(sheet, store) : new RunningDocuments(sheet, store);
        } catch (SheetReplaced e) {
            LOG.warn(
                    "{}, so this server runs with the cluster's; give it that sheet too,"
                            + " or add {} to its own to put that back in force",
                    e.getMessage(),
                    "\"migrate\": {}");
            return isTable
                    ? new RunningTable(e.inForce(), store)
                    : new RunningDocuments(Documents.sheetLike(e.inForce()), store);
        }
    }

    /**
     * Checks that all these caches could be started, before any is.
     *
     * @throws SheetException with the faults of them all
     */
    public void check(Collection<Sheet> sheets) {
        List<String> faults = new ArrayList<>();
        for (Sheet sheet : sheets) {
            try {
                if (sheet.kind() == Sheet.Kind.TABLE) {
                    store.check(sheet);
                } else {
                    Documents.check(sheet, store);
                }
            } catch (SheetException e) {
                faults.addAll(e.faults());
            }
        }
        if (!faults.isEmpty()) {
            throw new SheetException(faults);
        }
    }

    /**
     * Gives a running table a sheet that adds data fields or changes the threshold, and returns the table to use from now.
     *
     * @throws SheetException if it differs in more
     */
    public RunningTable change(RunningTable table, Sheet sheet) {
        RunningTable changed = new RunningTable(sheet, table);
        changed.takeOverDispatchers();
        table.stopTimers();
        changed.startSweeping(sweeps);
        caches.set(caches.indexOf(table), changed);
        return changed;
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
        for (RunningCache cache : caches) {
            if (cache instanceof RunningTable table) {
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
        overhead.close();
        claims.values().forEach(Claims::close);
        caches.forEach(RunningCache::close);
        clears.close();
        store.close();
    }
}
