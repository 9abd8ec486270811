package io.cacheport.benchmarks;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import org.apache.camel.Exchange;
import org.apache.camel.builder.AggregationStrategies;
import org.apache.camel.builder.Builder;
import org.apache.camel.component.hazelcast.HazelcastConstants;
import org.apache.camel.component.hazelcast.HazelcastOperation;
import org.apache.camel.component.jackson.ListJacksonDataFormat;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.dataformat.JsonLibrary;

/** The peers that are made of camel-hazelcast. */
record StockRoutes(Rig rig, RouteDefinition route) {
    void entries() {
        route.unmarshal(new ListJacksonDataFormat())
                .split(Builder.body(), AggregationStrategies.groupedBody())
                .process(StockRoutes::chooseOperation)
                .to(map("prices"))
                .end()
                .marshal()
                .json(JsonLibrary.Jackson)
                .convertBodyTo(String.class);
    }

    void nearCache() {
        rig.from("direct:all")
                .split(Builder.body())
                .process(StockRoutes::chooseOperation)
                .to(map("near"));
        route.unmarshal(new ListJacksonDataFormat())
                .choice()
                .when(exchange -> entriesOf(exchange).size() > 1)
                .to("direct:all")
                .otherwise()
                .setBody(exchange -> entriesOf(exchange).get(0))
                .process(StockRoutes::chooseOperation)
                .to(map("near"))
                .end()
                .marshal()
                .json(JsonLibrary.Jackson)
                .convertBodyTo(String.class);
    }

    void documents() {
        route.process(exchange -> ask(exchange, HazelcastOperation.PUT, "one"))
                .to(map("texts"))
                .process(exchange -> ask(exchange, HazelcastOperation.GET, "one"))
                .to(map("texts"));
    }

    private String map(String name) {
        rig.bind("hazelcast", rig.grid.hazelcast());
        return "hazelcast-map:" + name + "?hazelcastInstance=#hazelcast";
    }

    private static List<?> entriesOf(Exchange exchange) {
        return (List<?>) requireNonNull(exchange.getMessage().getBody());
    }

    private static void chooseOperation(Exchange exchange) throws Exception {
        Map<?, ?> entry = exchange.getMessage().getMandatoryBody(Map.class);
        ask(exchange, entry.size() > 2 ? HazelcastOperation.PUT : HazelcastOperation.GET, Work.keyOf(entry));
    }

    private static void ask(Exchange exchange, HazelcastOperation operation, String key) {
        exchange.getMessage().setHeader(HazelcastConstants.OBJECT_ID, key);
        exchange.getMessage().setHeader(HazelcastConstants.OPERATION, operation);
    }
}
