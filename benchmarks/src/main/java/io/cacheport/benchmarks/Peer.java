package io.cacheport.benchmarks;

import static io.cacheport.camel.CacheFunction.cache;
import static org.apache.camel.builder.Builder.body;
import static org.apache.camel.builder.Builder.constant;
import static org.apache.camel.builder.Builder.header;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Matching;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.sheet.Threshold;
import io.cacheport.value.Json;
import java.io.StringWriter;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Locale;
import org.apache.camel.Exchange;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.SplitDefinition;
import org.apache.camel.support.builder.ExpressionBuilder;

/** The ways to do the work. Each is a route from {@code direct:work}. */
public enum Peer {
    /** The cache, with default settings. */
    CACHEPORT,
    /** The cache with a threshold that evicts, an expiry and a running total. */
    FEATURES,
    /** The cache with a running total. */
    TOTAL,
    /** The cache with a threshold that would remove the least recently accessed. */
    BY_ACCESS,
    /** The same with the least frequently accessed. */
    BY_FREQUENCY,
    /** The cache with a loader, which is never asked. */
    LOADER,
    /** The cache with a route on {@code changes} that takes each batch as text. */
    CHANGES,
    /** The cache with a check on each write. */
    CHECKED,
    /** The cache with the stock as its version. */
    VERSIONED,
    /** The cache with an index on the name. */
    INDEXED,
    /** The cache with a CSV file as its source. */
    SOURCED,
    /** The cache, told that messages are CSV. */
    CSV,
    /** The port {@code get}. */
    GET,
    /** The function {@code cache}, counting. */
    FUNCTION,
    /** The port {@code enrich}. */
    ENRICH,
    /** The port {@code enrich}, for the lines of orders. */
    ENRICH_LINES,
    /** A save to a document cache, and a read. */
    DOCUMENTS,
    /** The cache, kept in SQLite. */
    PERSISTENT,
    /** The cache with a whole copy in the client. */
    REPLICATED,
    /** The cache in 16 shards. */
    SHARDED,
    /** The cache in 16 shards, with a running total. */
    SHARDED_TOTAL,
    /** The cache, finding the greatest sku of a region that is not above the one asked for. */
    FLOOR_MATCH,
    /** The cache, finding the longest sku of a region that starts the one asked for. */
    PREFIX_MATCH,
    /** A choice and a split that can reach no cache, in a context that has one. */
    CLOSED_ROUTE,
    /** The same without the library. */
    CLOSED_ROUTE_ALONE,
    /** A choice and a split with a processor, which could call a cache. */
    OPEN_ROUTE,
    /** The same without the library. */
    OPEN_ROUTE_ALONE,
    /** Jackson, and one pipeline of calls to Redis. */
    REDIS,
    /** Jackson and camel-hazelcast with a near cache. A message of one entry is not split. */
    NEAR_CACHE,
    /** Jackson, a split, and camel-hazelcast for each entry. */
    STOCK,
    /** A PUT to camel-hazelcast, and a GET. */
    STOCK_DOCUMENTS,
    /** One processor with {@code getAll} and {@code setAll}. */
    HAND,
    /** Parses and prints the message, with no cache. */
    FLOOR,
    /** A GET from camel-caffeine. */
    CAFFEINE_GET,
    /** A PUT to camel-caffeine. */
    CAFFEINE_PUT,
    /** One processor that enriches a Jackson tree, or copies of maps, from Caffeine. */
    CAFFEINE_ENRICH;

    void build(Rig rig, RouteDefinition route, SheetBuilder sheet) throws Exception {
        switch (this) {
            case CACHEPORT -> route.to(rig.cache(sheet));
            case FEATURES ->
                route.to(rig.cache(
                        withTotal(sheet).threshold(Work.KEYS * 9 / 10).expireAfterWrite(Duration.ofMinutes(10))));
            case TOTAL -> route.to(rig.cache(withTotal(sheet)));
            case BY_FREQUENCY ->
                route.to(rig.cache(sheet.threshold(2 * Work.KEYS, Threshold.Remove.LEAST_FREQUENTLY_ACCESSED)));
            case BY_ACCESS ->
                route.to(rig.cache(sheet.threshold(2 * Work.KEYS, Threshold.Remove.LEAST_RECENTLY_ACCESSED)));
            case LOADER -> {
                rig.from("direct:load").setBody().constant("[]");
                route.to(rig.cache(sheet.loader("direct:load")));
            }
            case CHANGES -> {
                route.to(rig.cache(sheet));
                rig.from("cache:prices:changes").process(exchange -> {});
            }
            case CHECKED -> route.to(rig.cache(sheet.check("stock >= 0 && price > 0", "must be for sale")));
            case VERSIONED -> route.to(rig.cache(sheet.version("stock")));
            case INDEXED -> route.to(rig.cache(Work.indexedSheet()));
            case SOURCED -> {
                Files.writeString(rig.source(), Forms.csv(Work.message(0, 1, key -> Work.write(key, key))));
                route.to(rig.cache(sheet.source("file:" + rig.source())));
            }
            case CSV -> route.to(rig.cache(sheet) + "?format=csv");
            case GET -> route.to(rig.cache(sheet) + ":get?key.sku=${header.sku}&key.region=${header.region}");
            case FUNCTION -> {
                rig.cache(sheet);
                rig.caches.addSheet(Sheet.named("visits")
                        .key("sku", FieldType.STRING)
                        .data("count", FieldType.LONG)
                        .build());
                route.setBody(cache(
                        "visits",
                        header("sku"),
                        ExpressionBuilder.simpleExpression("${sum(${variable._cacheValue}, 1)}")));
            }
            case ENRICH -> route.to(rig.cache(sheet) + ":enrich");
            case ENRICH_LINES -> route.to(rig.cache(sheet) + ":enrich?records=lines");
            case DOCUMENTS -> {
                rig.cache(sheet);
                rig.caches.addSheet(Sheet.parse(Work.DOCUMENTS));
                route.to("cache:texts:save?key=one").to("cache:texts:read?key=one");
            }
            case PERSISTENT -> route.to(rig.cache(sheet.persist()));
            case REPLICATED -> route.to(rig.cache(sheet.scope(Sheet.Scope.REPLICATED)));
            case SHARDED -> route.to(rig.cache(sheet.shards(16)));
            case SHARDED_TOTAL -> route.to(rig.cache(withTotal(sheet).shards(16)));
            case FLOOR_MATCH -> route.to(rig.cache(Work.sheet(Matching.Kind.FLOOR)));
            case PREFIX_MATCH -> route.to(rig.cache(Work.sheet(Matching.Kind.PREFIX)));
            case CLOSED_ROUTE, OPEN_ROUTE -> {
                rig.cache(sheet);
                chooseAndSplit(route, this == OPEN_ROUTE);
            }
            case CLOSED_ROUTE_ALONE, OPEN_ROUTE_ALONE -> chooseAndSplit(route, this == OPEN_ROUTE_ALONE);
            case REDIS -> route.process(rig.grid.redis());
            case NEAR_CACHE -> new StockRoutes(rig, route).nearCache();
            case STOCK -> new StockRoutes(rig, route).entries();
            case STOCK_DOCUMENTS -> new StockRoutes(rig, route).documents();
            case HAND -> route.process(new HandWritten(rig.grid.hazelcast().getMap("prices")));
            case FLOOR -> route.process(Peer::copy);
            case CAFFEINE_GET -> new CaffeineRoutes(rig, route).action("GET");
            case CAFFEINE_PUT -> new CaffeineRoutes(rig, route).action("PUT");
            case CAFFEINE_ENRICH -> new CaffeineRoutes(rig, route).enrich();
        }
    }

    String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }

    private static void chooseAndSplit(RouteDefinition route, boolean hasProcessor) {
        SplitDefinition split = route.choice()
                .when(header("kind").isEqualTo("bulk"))
                .setHeader("lane", constant("slow"))
                .otherwise()
                .setHeader("lane", constant("fast"))
                .end()
                .split(body());
        if (hasProcessor) {
            split.process(exchange -> exchange.getMessage().setHeader("seen", true));
        } else {
            split.setHeader("seen", constant(true));
        }
    }

    private static SheetBuilder withTotal(SheetBuilder sheet) {
        return sheet.computed("total", FieldType.DECIMAL, "COALESCE(_cacheValue, 0) + price");
    }

    private static void copy(Exchange exchange) throws Exception {
        StringWriter text = new StringWriter();
        try (JsonParser in = Json.FACTORY.createParser(exchange.getMessage().getMandatoryBody(String.class));
                JsonGenerator out = Json.FACTORY.createGenerator(text)) {
            in.nextToken();
            Json.copy(in, out);
        }
        exchange.getMessage().setBody(text.toString());
    }
}
