package io.cacheport.camel;

import io.cacheport.sheet.Sheet;
import io.cacheport.store.Clearing;
import io.cacheport.store.RequestId;
import io.cacheport.store.ServerStatus;
import io.cacheport.store.Size;
import io.cacheport.store.StoreException;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A running cache, as this server sees it. Messages reach it through endpoints; this is for looking at it. What asks
 * the store throws {@link StoreException} if that can't be reached.
 */
public abstract sealed class Cache permits TableCache, DocumentCache {
    private final Sheet sheet;
    private final Outlets outlets;
    private final Map<Counter, LongAdder> counts = new EnumMap<>(Counter.class);
    private volatile @Nullable LongConsumer latency;

    Cache(Sheet sheet, Outlets outlets) {
        this.sheet = sheet;
        this.outlets = outlets;
        for (Counter counter : Counter.values()) {
            counts.put(counter, new LongAdder());
        }
    }

    /** Returns this server's sheet of the cache. */
    public Sheet sheet() {
        return sheet;
    }

    /** Asks the store how much the cache holds. */
    public abstract Size size();

    /** Returns what this server has counted. */
    public long count(Counter counter) {
        return counter(counter).sum();
    }

    /** Asks the store when a clear was last requested, if ever. */
    public @Nullable Instant lastCleared() {
        return clearing().lastCleared();
    }

    /** Asks the store which servers are live, and when each was last clean. */
    public List<ServerStatus> servers() {
        return clearing().servers();
    }

    /** Tells a meter how many nanoseconds each message takes from now on, not counting the routes that it feeds. */
    public void timeWith(LongConsumer meter) {
        latency = meter;
    }

    @Nullable
    LongConsumer latency() {
        return latency;
    }

    void count(Counter counter, long times) {
        if (times > 0) {
            counter(counter).add(times);
        }
    }

    private LongAdder counter(Counter counter) {
        return Objects.requireNonNull(counts.get(counter));
    }

    Outlets outlets() {
        return outlets;
    }

    /** Empties the cache on every server, and returns how much this one saw go. */
    long clear(@Nullable RequestId id) {
        return clearing().request(id, () -> removeAll(id));
    }

    abstract long removeAll(@Nullable RequestId id);

    abstract Clearing clearing();

    abstract void close();
}
