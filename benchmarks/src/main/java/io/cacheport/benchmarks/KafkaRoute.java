package io.cacheport.benchmarks;

import io.cacheport.camel.Cache;
import io.cacheport.camel.CacheComponent;
import io.cacheport.camel.CacheReply;
import io.cacheport.engine.Counter;
import io.cacheport.sheet.Sheet;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import javax.sql.DataSource;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.impl.DefaultCamelContext;
import org.apache.camel.model.RouteDefinition;
import org.postgresql.ds.PGSimpleDataSource;
import org.sqlite.SQLiteDataSource;

/** The cache's ways to read a topic. A run prints the nanoseconds that it took, and fails if the table is wrong. */
public enum KafkaRoute {
    SINGLY,
    BATCHES,
    /** Record by record, with a step after the cache, so that each write is synced. */
    REPLIES,
    /** A table whose source is the topic. */
    SOURCE;

    static final BigDecimal AMOUNT = new BigDecimal("1.25");

    /** Takes the way, the broker, the topic, how many records that has, and the database. */
    public static void main(String[] arguments) throws Exception {
        KafkaRoute way = valueOf(arguments[0]);
        String uri = "kafka:" + arguments[2] + "?brokers=" + arguments[1];
        int records = Integer.parseInt(arguments[3]);
        DefaultCamelContext context = new DefaultCamelContext();
        CacheComponent caches = new CacheComponent();
        caches.setDataSource(database(arguments[4]));
        context.addComponent("cache", caches);
        try {
            System.out.println(
                    way == SOURCE ? load(context, caches, uri, records) : way.total(context, caches, uri, records));
        } finally {
            context.stop();
        }
    }

    private static DataSource database(String url) {
        if (url.startsWith("jdbc:sqlite:")) {
            SQLiteDataSource sqlite = new SQLiteDataSource();
            sqlite.setUrl(url);
            return sqlite;
        }
        PGSimpleDataSource postgresql = new PGSimpleDataSource();
        postgresql.setUrl(url);
        return postgresql;
    }

    /** Times from the first record until the route has stopped, with all synced and committed. */
    private long total(DefaultCamelContext context, CacheComponent caches, String uri, int records) throws Exception {
        String name = name().toLowerCase(Locale.ROOT);
        caches.addSheet(Sheet.parse("""
                {"name": "%s", "persist": true, "fields": [
                  {"name": "account", "type": "string", "key": true}, {"name": "amount", "type": "decimal"},
                  {"name": "total", "type": "decimal", "compute": "COALESCE(_cacheValue, 0) + amount"}]}""".formatted(name)));
        RouteBuilder.addRoutes(context, routes -> {
            RouteDefinition route = routes.from(uri + "&autoOffsetReset=earliest&pollTimeoutMs=100&batching="
                            + (this == BATCHES) + "&groupId=" + UUID.randomUUID())
                    .routeId("totals")
                    .to("cache:" + name);
            if (this == REPLIES) {
                route.process(
                        exchange -> Objects.requireNonNull(exchange.getMessage().getBody()));
            }
        });
        context.start();
        Cache cache = Objects.requireNonNull(caches.cache(name));
        awaitCount(cache, 1);
        long start = System.nanoTime();
        awaitCount(cache, records);
        context.getRouteController().stopRoute("totals");
        long nanos = System.nanoTime() - start;
        CacheReply all =
                context.createProducerTemplate().requestBody("cache:" + name, Map.of("$all", true), CacheReply.class);
        BigDecimal sum = Objects.requireNonNull(all).entries().stream()
                .map(entry -> (BigDecimal) Objects.requireNonNull(entry.get("total")))
                .reduce(BigDecimal.ZERO, BigDecimal::add);
        check(sum.compareTo(AMOUNT.multiply(BigDecimal.valueOf(records))) == 0, "the sum is " + sum);
        return nanos;
    }

    private static void awaitCount(Cache cache, long least) throws InterruptedException {
        while (cache.count(Counter.ADDS) + cache.count(Counter.UPDATES) + cache.count(Counter.REPEATS) < least) {
            Thread.sleep(5);
        }
    }

    /** Times from the start until the first lookup is answered. */
    private static long load(DefaultCamelContext context, CacheComponent caches, String uri, int entries) {
        caches.addSheet(Sheet.parse("""
                {"name": "customers", "persist": true, "source": {"uri": "%s"}, "fields": [
                  {"name": "id", "type": "string", "key": true}, {"name": "name", "type": "string"},
                  {"name": "limit", "type": "decimal"}]}""".formatted(uri)));
        long start = System.nanoTime();
        context.start();
        context.createProducerTemplate().requestBody("cache:customers:get?key=customer-1", "");
        long nanos = System.nanoTime() - start;
        long size = Objects.requireNonNull(caches.cache("customers")).size().entries();
        check(size == entries, "it has " + size + " entries");
        return nanos;
    }

    static void check(boolean isRight, String otherwise) {
        if (!isRight) {
            throw new IllegalStateException("The table is wrong: " + otherwise);
        }
    }
}
