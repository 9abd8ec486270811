package io.cacheport.camel;

import io.cacheport.engine.Counter;
import io.cacheport.store.Size;
import io.cacheport.store.StoreException;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;
import org.apache.camel.CamelContext;
import org.jspecify.annotations.Nullable;

/** The meters of the running caches, in the application's Micrometer registry. Only this class needs Micrometer. */
final class CacheMeters {
    static final String REGISTRY_CLASS = "io.micrometer.core.instrument.MeterRegistry";

    private static final Duration[] BUCKETS = LongStream.of(
                    50, 100, 250, 500, 1_000, 2_500, 5_000, 10_000, 25_000, 100_000, 250_000, 1_000_000, 10_000_000)
            .mapToObj(micros -> Duration.ofNanos(micros * 1000))
            .toArray(Duration[]::new);

    private final MeterRegistry registry;
    private final Set<String> metered = ConcurrentHashMap.newKeySet();

    private CacheMeters(MeterRegistry registry) {
        this.registry = registry;
    }

    /** Returns null unless the context has one registry, or one that is primary. */
    static @Nullable CacheMeters of(CamelContext context) {
        MeterRegistry registry = context.getRegistry().findSingleByType(MeterRegistry.class);
        return registry == null ? null : new CacheMeters(registry);
    }

    /** Adds the meters of a cache, unless it has them. */
    void add(Cache cache) {
        if (!metered.add(cache.sheet().name())) {
            return;
        }
        Tags tags = Tags.of("cache", cache.sheet().name());
        Gauge.builder("cacheport.size", () -> measure(cache, Size::entries))
                .description("Entries or documents held")
                .tags(tags)
                .register(registry);
        Gauge.builder("cacheport.bytes", () -> measure(cache, Size::bytes))
                .description("Heap that one copy of the cache takes")
                .tags(tags)
                .register(registry);
        Gauge.builder("cacheport.lost.shards", () -> measure(cache, Size::lostShards))
                .description("How often a shard has been lost with the servers that held it")
                .tags(tags)
                .register(registry);
        Gauge.builder("cacheport.unavailable.shards", () -> measure(cache, Size::unavailableShards))
                .description("Shards whose copies are out of reach now")
                .tags(tags)
                .register(registry);
        if (cache instanceof TableCache table) {
            Gauge.builder("cacheport.changes.behind", () -> measure(table::changesBehind))
                    .description("Rows of the changes port that no route has taken yet")
                    .tags(tags)
                    .register(registry);
            Gauge.builder("cacheport.source.behind", () -> measure(() -> behindOf(table)))
                    .description("Offsets of the source's topic that the table has still to read")
                    .tags(tags)
                    .register(registry);
        }
        for (Counter counter : Counter.values()) {
            FunctionCounter.builder("cacheport." + counter, cache, counted -> counted.count(counter))
                    .description("This server's " + counter + " since it started")
                    .tags(tags)
                    .register(registry);
        }
        Timer latency = Timer.builder("cacheport.latency")
                .description("Time that the cache takes over a message")
                .serviceLevelObjectives(BUCKETS)
                .tags(tags)
                .register(registry);
        cache.timeWith(nanos -> latency.record(nanos, TimeUnit.NANOSECONDS));
    }

    /** A meter that stayed would go on reading the stopped cache, and be given out again for the next of that name. */
    void remove(String cache) {
        registry.getMeters().stream()
                .filter(meter -> meter.getId().getName().startsWith("cacheport.")
                        && cache.equals(meter.getId().getTag("cache")))
                .forEach(registry::remove);
        metered.remove(cache);
    }

    private static long behindOf(TableCache table) {
        SourceStatus source = table.source();
        return source == null ? 0 : source.behind();
    }

    private static double measure(Cache cache, ToLongFunction<Size> part) {
        return measure(() -> part.applyAsLong(cache.size()));
    }

    /** Gives NaN rather than fail, as the other meters are wanted most when the store can't be reached. */
    private static double measure(LongSupplier figure) {
        try {
            return (double) figure.getAsLong();
        } catch (StoreException e) {
            return Double.NaN;
        }
    }
}
