package io.cacheport.camel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.store.Members;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.apache.camel.builder.LambdaRouteBuilder;
import org.apache.camel.health.HealthCheck;
import org.apache.camel.health.HealthCheckHelper;
import org.junit.jupiter.api.Test;

/** Feeds whose routes have fallen behind by more than a feed's share of memory. */
class FullFeedTest {
    private static SheetBuilder pairs() {
        return Sheet.named("pairs").key("k", FieldType.INT).data("v", FieldType.STRING);
    }

    private static List<Map<String, Object>> entries(int count, String value) {
        return IntStream.range(0, count)
                .mapToObj(k -> Map.<String, Object>of("k", k, "v", value))
                .toList();
    }

    @Test
    void aServerThatRemovesItsRoutesLeavesTheRowsForAnothersRoutes() throws Exception {
        Set<String> delivered = ConcurrentHashMap.newKeySet();
        List<String> ports = List.of("evicted", "changes");
        LambdaRouteBuilder following = on -> ports.forEach(port -> on.from("cache:pairs:" + port + "?typedReply=true")
                .routeId(port)
                .process(exchange -> exchange.getMessage()
                        .getBody(CacheReply.class)
                        .forEach(row -> delivered.add(port + " " + row.sequence()))));
        Sheet sheet = pairs().threshold(1).build();
        try (Members members = new Members(1);
                Routes leaving = new Routes(members.get(0), following, sheet);
                Routes staying = new Routes(members.get(0), following, sheet)) {
            for (String port : ports) {
                leaving.context.getRouteController().stopRoute(port);
                staying.context.getRouteController().stopRoute(port);
            }
            leaving.template.sendBody("cache:pairs:put", entries(210, "x".repeat(85_000)));
            CompletableFuture<String> held =
                    CompletableFuture.supplyAsync(() -> leaving.ask("cache:pairs:delete", "{'k':209}"));

            for (String port : ports) {
                leaving.context.removeRoute(port);
            }
            await().during(Duration.ofMillis(1200)).until(() -> !held.isDone());
            for (String port : ports) {
                staying.context.getRouteController().startRoute(port);
            }

            await().atMost(Duration.ofSeconds(60)).untilAsserted(() -> {
                assertThat(delivered)
                        .filteredOn(row -> row.startsWith("evicted"))
                        .hasSize(209);
                assertThat(delivered).contains("changes 1", "changes 419").hasSizeGreaterThanOrEqualTo(209 + 419);
            });
        }
    }

    @Test
    void theHealthCheckIsDownUntilTheRouteHasCaughtUp() throws Exception {
        try (Routes routes = new Routes(
                on -> on.from("cache:pairs:changes?typedReply=true")
                        .routeId("changes")
                        .process(exchange -> {}),
                pairs().expireAfterWrite(Duration.ofMillis(300)).build())) {
            HealthCheck check = HealthCheckHelper.getHealthCheck(routes.context, "cache");
            routes.context.getRouteController().stopRoute("changes");
            assertThat(check.call().getState()).isEqualTo(HealthCheck.State.UP);

            routes.template.sendBody("cache:pairs:put", entries(1, "x".repeat(17 << 20)));
            await().until(() -> check.call().getState() == HealthCheck.State.DOWN);
            assertThat(check.call().getMessage().orElseThrow()).contains("pairs", "changes port has fallen behind");

            routes.context.getRouteController().startRoute("changes");
            await().until(() -> check.call().getState() == HealthCheck.State.UP);
        }
    }

    @Test
    void theRowsOfAReplaceTakeNoMoreHeapThanTheOldTableDidAndAllCome() throws Exception {
        int count = 20_000;
        Mirror mirror = new Mirror();
        try (Routes routes = new Routes(
                on -> on.from("cache:pairs:changes?typedReply=true")
                        .routeId("changes")
                        .process(mirror),
                pairs().build())) {
            TableCache cache = (TableCache) routes.component.cache("pairs");
            routes.template.sendBody("cache:pairs:replace", entries(count, "a".repeat(500)));
            await().atMost(Duration.ofSeconds(60)).until(() -> cache.changesBehind() == 0);
            long oneTable = cache.size().bytes();
            routes.context.getRouteController().stopRoute("changes");

            routes.template.sendBody("cache:pairs:replace", entries(count, "b".repeat(500)));

            assertThat(cache.changesBehind()).isEqualTo(count);
            assertThat(cache.size().bytes()).isBetween(oneTable * 3 / 2, oneTable * 2);
            routes.context.getRouteController().startRoute("changes");
            await().atMost(Duration.ofSeconds(60)).until(() -> cache.changesBehind() == 0);
            assertThat(mirror.entries()).isEqualTo(entries(count, "b".repeat(500)));
            assertThat(cache.size().bytes()).isEqualTo(oneTable);
        }
    }
}
