package io.cacheport.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cacheport.camel.Cache;
import io.cacheport.camel.SourceStatus;
import io.cacheport.camel.TableCache;
import io.cacheport.engine.Counter;
import io.cacheport.server.access.Role;
import io.cacheport.server.access.User;
import io.cacheport.store.Size;
import io.cacheport.store.StoreException;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** The Micrometer meters of the caches, and their text for Prometheus. */
final class Meters implements AutoCloseable {
    private static final Duration[] BUCKETS = LongStream.of(
                    50, 100, 250, 500, 1_000, 2_500, 5_000, 10_000, 25_000, 100_000, 250_000, 1_000_000, 10_000_000)
            .mapToObj(micros -> Duration.ofNanos(micros * 1000))
            .toArray(Duration[]::new);

    private static final Pattern OF_A_CACHE = Pattern.compile("[{,]cache=\"([^\"]*)\"");

    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

    private final Set<Cache> watched = ConcurrentHashMap.newKeySet();

    Meters() {
        new JvmMemoryMetrics().bindTo(registry);
    }

    /** Adds the meters of a cache, unless it has them: Camel reports its start again for every route that starts later. */
    void watch(Cache cache) {
        if (!watched.add(cache)) {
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

    void forget(String cache) {
        registry.getMeters().stream()
                .filter(meter -> cache.equals(meter.getId().getTag("cache")))
                .forEach(registry::remove);
        watched.removeIf(each -> each.sheet().name().equals(cache));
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

    HttpReply scrape(User user) {
        String text = registry.scrape()
                .lines()
                .filter(line -> isShown(line, user))
                .collect(Collectors.joining("\n", "", "\n"));
        return HttpReply.of(200, "text/plain; version=0.0.4; charset=utf-8", text.getBytes(UTF_8));
    }

    /** A figure with no cache is the JVM's, and goes by the user's own role. */
    private static boolean isShown(String line, User user) {
        Matcher cache = OF_A_CACHE.matcher(line);
        return cache.find()
                ? user.sees(cache.group(1))
                : line.startsWith("#") || user.role().includes(Role.READ);
    }

    @Override
    public void close() {
        registry.close();
    }
}
