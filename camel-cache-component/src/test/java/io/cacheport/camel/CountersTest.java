package io.cacheport.camel;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.engine.Counter;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CountersTest {
    @ParameterizedTest
    @CsvSource({
        "cache:pairs, 1",
        "cache:pairs, 4",
        "cache:pairs:replace, 1",
        "cache:pairs:replace, 4",
        "direct:function, 1"
    })
    void aRepeatIsNotCountedAsAnotherWrite(String uri, int shards) {
        try (Routes routes = new Routes(
                on -> on.from("direct:function")
                        .setBody(CacheFunction.cache("pairs", on.constant(1), on.constant("a"))),
                Sheet.named("pairs")
                        .key("k", FieldType.INT)
                        .data("v", FieldType.STRING)
                        .shards(shards)
                        .build())) {
            for (int sending = 0; sending < 3; sending++) {
                routes.ask(uri, "{'k':1,'v':'a'}", Map.of(CacheConstants.REQUEST_ID, "once"));
            }

            Cache cache =
                    routes.context.getComponent("cache", CacheComponent.class).cache("pairs");
            assertThat(cache.count(Counter.ADDS)).isOne();
            assertThat(cache.count(Counter.UPDATES)).isZero();
        }
    }

    @Test
    void anIdInBytesIsTheSameAsItsText() {
        try (Routes routes = new Routes(
                on -> {},
                Sheet.named("pairs")
                        .key("k", FieldType.INT)
                        .data("v", FieldType.STRING)
                        .build())) {
            routes.ask("cache:pairs", "{'k':1,'v':'a'}", Map.of(CacheConstants.REQUEST_ID, "é"));

            assertThat(routes.ask(
                            "cache:pairs",
                            "{'k':1,'v':'a'}",
                            Map.of(CacheConstants.REQUEST_ID, "é".getBytes(StandardCharsets.UTF_8))))
                    .contains("added");
        }
    }

    @Test
    void aRepeatedRefreshIsNotCountedAgain() {
        AtomicInteger loads = new AtomicInteger();
        try (Routes routes = new Routes(
                on -> on.from("direct:all")
                        .setBody(exchange -> Map.of("k", 1, "v", loads.incrementAndGet() == 1 ? "a" : "b")),
                Sheet.parse(
                        Routes.json(
                                "{'name':'pairs','source':{'uri':'direct:all'},'fields':[{'name':'k','type':'int','key':true},{'name':'v','type':'string'}]}")))) {
            routes.ask("cache:pairs", "{'k':1}");
            for (int sending = 0; sending < 2; sending++) {
                routes.ask("cache:pairs:refresh", "", Map.of(CacheConstants.REQUEST_ID, "once"));
            }

            assertThat(routes.context
                            .getComponent("cache", CacheComponent.class)
                            .cache("pairs")
                            .count(Counter.UPDATES))
                    .isOne();
        }
    }
}
