package io.cacheport.camel;

import io.cacheport.engine.Counter;
import io.cacheport.engine.RunningCache;
import io.cacheport.engine.RunningTable;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.ServerStatus;
import io.cacheport.store.Size;
import io.cacheport.store.StoreException;
import java.time.Instant;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A running cache, as this server sees it. This class is for inspecting a cache; messages reach it through endpoints.
 * Methods that ask the store throw {@link StoreException} if the store can't be reached.
 */
public abstract sealed class Cache permits TableCache, DocumentCache {
    private final RunningCache running;
    private final PortRoutes portRoutes;
    private volatile @Nullable LongConsumer latency;

    Cache(RunningCache running, PortRoutes portRoutes) {
        this.running = running;
        this.portRoutes = portRoutes;
    }

    /** Returns this server's sheet of the cache. */
    public Sheet sheet() {
        return running.sheet();
    }

    /** Asks the store for the sheet in force, which another server may have changed since this one started. */
    public Sheet sheetInForce() {
        return running instanceof RunningTable table ? table.table().sheetInForce() : sheet();
    }

    /** Asks the store how much the cache holds. */
    public Size size() {
        return running.size();
    }

    /** Returns what this server has counted. */
    public long count(Counter counter) {
        return running.count(counter);
    }

    /** Asks the store when a clear was last requested, if ever. */
    public @Nullable Instant lastCleared() {
        return running.clears().lastCleared();
    }

    /** Asks the store which servers are live, and when each was last clean. */
    public List<ServerStatus> servers() {
        return running.clears().servers();
    }

    /** Tells a meter how many nanoseconds each message takes from now on, not counting the routes that it feeds. */
    public void timeWith(LongConsumer meter) {
        latency = meter;
    }

    /** Whether a route starts from its {@code output} or {@code error} port. */
    public boolean feedsRoutes() {
        return portRoutes.hasRoutes();
    }

    @Nullable
    LongConsumer latency() {
        return latency;
    }

    RunningCache running() {
        return running;
    }

    PortRoutes portRoutes() {
        return portRoutes;
    }
}
