package io.cacheport.camel;

import io.cacheport.engine.Counter;
import io.cacheport.engine.OpenCache;
import io.cacheport.engine.RunningCache;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.ServerStatus;
import io.cacheport.store.Size;
import io.cacheport.store.StoreException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A running cache, as this server sees it, through all its sheets. This class is for inspecting a cache; messages reach it through endpoints.
 * Methods that ask the store throw {@link StoreException} if the store can't be reached.
 */
public abstract sealed class Cache permits TableCache, DocumentCache {
    private final OpenCache cache;
    private final PortRoutes portRoutes;
    private volatile @Nullable LongConsumer latency;

    Cache(OpenCache cache, PortRoutes portRoutes) {
        this.cache = cache;
        this.portRoutes = portRoutes;
    }

    /** Returns the sheet in force, as this server last saw it. */
    public Sheet sheet() {
        return running().sheet();
    }

    /** Asks the store for the sheet in force, which another server may have changed a moment ago. */
    public Sheet sheetInForce() {
        cache.follow();
        return sheet();
    }

    /** Returns when the sheet came into force. */
    public Instant sheetInForceSince() {
        return cache.inForceSince();
    }

    /** Asks the store how much the cache holds. */
    public Size size() {
        return cache.run(RunningCache::size);
    }

    /** Returns what this server has counted. */
    public long count(Counter counter) {
        return running().count(counter);
    }

    /** Asks the store when a clear was last requested, if ever. */
    public @Nullable Instant lastCleared() {
        return cache.run(running -> Optional.ofNullable(running.clears().lastCleared()))
                .orElse(null);
    }

    /** Asks the store which servers are live, and when each was last clean. */
    public List<ServerStatus> servers() {
        return cache.run(running -> running.clears().servers());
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

    OpenCache open() {
        return cache;
    }

    /** Returns the cache under the sheet in force. One message must keep to what it has got here. */
    RunningCache running() {
        return cache.running();
    }

    PortRoutes portRoutes() {
        return portRoutes;
    }
}
