package io.cacheport.benchmarks;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import io.cacheport.camel.CacheComponent;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Matching;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.value.Json;
import java.io.IOException;
import java.io.StringWriter;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.camel.Exchange;
import org.apache.camel.builder.AggregationStrategies;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.component.hazelcast.HazelcastConstants;
import org.apache.camel.component.hazelcast.HazelcastOperation;
import org.apache.camel.component.jackson.ListJacksonDataFormat;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.dataformat.JsonLibrary;
import org.sqlite.SQLiteDataSource;

/** The ways to do the work. Each is a route from {@code direct:work} that takes JSON text and gives JSON text. */
public enum Peer {
    /** The cache, with default settings. */
    CACHEPORT {
        @Override
        void build(RouteBuilder routes, RouteDefinition route, Grid grid) {
            cache(routes, route, grid, Work.sheet());
        }
    },
    /** The cache with a threshold that evicts, an expiry and a running total. */
    FEATURES {
        @Override
        void build(RouteBuilder routes, RouteDefinition route, Grid grid) {
            cache(
                    routes,
                    route,
                    grid,
                    Work.sheet()
                            .computed("total", FieldType.DECIMAL, "COALESCE(_cacheValue, 0) + price")
                            .threshold(Work.KEYS * 9 / 10)
                            .expireAfterWrite(Duration.ofMinutes(10)));
        }
    },
    /** The cache, kept in SQLite. */
    PERSISTENT {
        @Override
        void build(RouteBuilder routes, RouteDefinition route, Grid grid) throws IOException {
            SQLiteDataSource database = new SQLiteDataSource();
            database.setUrl("jdbc:sqlite:" + grid.folder().resolve("tables.db"));
            cache(routes, route, grid, Work.sheet().persist()).setDataSource(database);
        }
    },
    /** The cache with a whole copy in the client. */
    REPLICATED {
        @Override
        void build(RouteBuilder routes, RouteDefinition route, Grid grid) {
            cache(routes, route, grid, Work.sheet().scope(Sheet.Scope.REPLICATED));
        }
    },
    /** The cache, finding the greatest sku of a region that is not above the one asked for. */
    FLOOR_MATCH {
        @Override
        void build(RouteBuilder routes, RouteDefinition route, Grid grid) {
            cache(routes, route, grid, Work.sheet(Matching.Kind.FLOOR));
        }
    },
    /** The cache, finding the longest sku of a region that starts the one asked for. */
    PREFIX_MATCH {
        @Override
        void build(RouteBuilder routes, RouteDefinition route, Grid grid) {
            cache(routes, route, grid, Work.sheet(Matching.Kind.PREFIX));
        }
    },
    /** Jackson, and one pipeline of calls to Redis. */
    REDIS {
        @Override
        void build(RouteBuilder routes, RouteDefinition route, Grid grid) throws Exception {
            route.process(grid.redis());
        }
    },
    /** Jackson and camel-hazelcast with a near cache. A message of one entry is not split. */
    NEAR_CACHE {
        @Override
        void build(RouteBuilder routes, RouteDefinition route, Grid grid) {
            routes.getContext().getRegistry().bind("hazelcast", grid.hazelcast());
            String map = "hazelcast-map:near?hazelcastInstance=#hazelcast";
            routes.from("direct:all")
                    .split(routes.body())
                    .process(Peer::chooseOperation)
                    .to(map);
            route.unmarshal(new ListJacksonDataFormat())
                    .choice()
                    .when(exchange -> entries(exchange).size() > 1)
                    .to("direct:all")
                    .otherwise()
                    .setBody(exchange -> entries(exchange).get(0))
                    .process(Peer::chooseOperation)
                    .to(map)
                    .end()
                    .marshal()
                    .json(JsonLibrary.Jackson)
                    .convertBodyTo(String.class);
        }
    },
    /** Jackson, a split, and camel-hazelcast for each entry. */
    STOCK {
        @Override
        void build(RouteBuilder routes, RouteDefinition route, Grid grid) {
            routes.getContext().getRegistry().bind("hazelcast", grid.hazelcast());
            route.unmarshal(new ListJacksonDataFormat())
                    .split(routes.body(), AggregationStrategies.groupedBody())
                    .process(Peer::chooseOperation)
                    .to("hazelcast-map:prices?hazelcastInstance=#hazelcast")
                    .end()
                    .marshal()
                    .json(JsonLibrary.Jackson)
                    .convertBodyTo(String.class);
        }
    },
    /** One processor with {@code getAll} and {@code setAll}. */
    HAND {
        @Override
        void build(RouteBuilder routes, RouteDefinition route, Grid grid) {
            route.process(new HandWritten(grid.hazelcast().getMap("prices")));
        }
    },
    /** Parses and prints the message, with no cache. */
    FLOOR {
        @Override
        void build(RouteBuilder routes, RouteDefinition route, Grid grid) {
            route.process(exchange -> {
                StringWriter text = new StringWriter();
                try (JsonParser in =
                                Json.FACTORY.createParser(exchange.getMessage().getMandatoryBody(String.class));
                        JsonGenerator out = Json.FACTORY.createGenerator(text)) {
                    in.nextToken();
                    Json.copy(in, out);
                }
                exchange.getMessage().setBody(text.toString());
            });
        }
    };

    abstract void build(RouteBuilder routes, RouteDefinition route, Grid grid) throws Exception;

    String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }

    private static CacheComponent cache(RouteBuilder routes, RouteDefinition route, Grid grid, SheetBuilder sheet) {
        CacheComponent component = new CacheComponent().addSheet(sheet.build());
        component.setHazelcastInstance(grid.isCluster() ? grid.hazelcast() : null);
        routes.getContext().addComponent("cache", component);
        route.to("cache:prices");
        return component;
    }

    private static List<?> entries(Exchange exchange) {
        return (List<?>) requireNonNull(exchange.getMessage().getBody());
    }

    private static void chooseOperation(Exchange exchange) throws Exception {
        Map<?, ?> entry = exchange.getMessage().getMandatoryBody(Map.class);
        exchange.getMessage().setHeader(HazelcastConstants.OBJECT_ID, entry.get("sku") + "|" + entry.get("region"));
        exchange.getMessage()
                .setHeader(
                        HazelcastConstants.OPERATION,
                        entry.size() > 2 ? HazelcastOperation.PUT : HazelcastOperation.GET);
    }
}
