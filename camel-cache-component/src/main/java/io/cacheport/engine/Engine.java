package io.cacheport.engine;

import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetException;
import io.cacheport.store.ClearSignals;
import io.cacheport.store.Store;
import io.cacheport.table.Row;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The caches that run on one store in this server, and what they share. */
public final class Engine implements AutoCloseable {
    private final Store store;
    private final ClearSignals clears;
    private final ScheduledExecutorService sweeps;
    private final List<RunningCache> caches = new CopyOnWriteArrayList<>();

    /**
     * Takes over a store.
     *
     * @param serverId what this server is called in the status of a clear, if not its address
     * @param timer looks for clear requests
     * @param sweeps frees what has expired, and so runs users' evicted routes, which must not hold up the timer
     */
    public Engine(
            Store store, @Nullable String serverId, ScheduledExecutorService timer, ScheduledExecutorService sweeps) {
        this.store = store;
        this.clears = new ClearSignals(store, serverId != null ? serverId : store.address(), timer);
        this.sweeps = sweeps;
    }

    /** Returns the store. */
    public Store store() {
        return store;
    }

    /**
     * Starts a cache.
     *
     * @param announce takes the entries of a table that this server's calls remove by threshold or expiry
     * @param isHeard whether an announcement would be heard now; no sweep removes an entry until it is
     * @throws SheetException if the cluster runs the cache with a sheet that this one can't follow
     */
    public RunningCache open(Sheet sheet, Consumer<List<Row>> announce, BooleanSupplier isHeard) {
        RunningCache cache = sheet.kind() == Sheet.Kind.TABLE
                ? new RunningTable(sheet, store, announce, isHeard)
                : new RunningDocuments(sheet, store);
        cache.start(clears, sweeps);
        caches.add(cache);
        return cache;
    }

    /**
     * Gives a running table a sheet that adds data fields or changes the threshold, and returns the table to use from now.
     *
     * @throws SheetException if it differs in more
     */
    public RunningTable change(RunningTable table, Sheet sheet, Consumer<List<Row>> announce) {
        RunningTable changed = new RunningTable(sheet, table, announce);
        table.stopTimers();
        changed.startSweeping(sweeps);
        caches.set(caches.indexOf(table), changed);
        return changed;
    }

    /** Gives a table whose sheet has a source the way to read that. Nothing is loaded yet. */
    public void loadFrom(RunningTable table, SourceKeeper.Origin origin) {
        table.loadFrom(origin, sweeps);
    }

    @Override
    public void close() {
        caches.forEach(RunningCache::close);
        clears.close();
        store.close();
    }
}
