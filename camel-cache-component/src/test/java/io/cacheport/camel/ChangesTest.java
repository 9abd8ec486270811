package io.cacheport.camel;

import static java.util.stream.Collectors.counting;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.sheet.Threshold;
import io.cacheport.store.StoreException;
import io.cacheport.table.Action;
import io.cacheport.table.Messages;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.camel.Exchange;
import org.apache.camel.Route;
import org.apache.camel.support.RoutePolicySupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The {@code changes} port of one server. */
class ChangesTest {
    private final List<String> seen = new CopyOnWriteArrayList<>();

    private static SheetBuilder pairs() {
        return Sheet.named("pairs").key("k", FieldType.INT).data("v", FieldType.STRING);
    }

    private void note(Exchange exchange) {
        exchange.getMessage()
                .getBody(CacheReply.class)
                .forEach(row -> seen.add(row.sequence() + " " + row.action() + " "
                        + row.entry().values() + (row.loaded() ? " loaded" : "")));
    }

    @Test
    void aRowHasItsEntryItsNumberAndWhatAnUpdateReplaced() {
        try (Routes routes = new Routes(
                on -> on.from("cache:pairs:changes")
                        .process(exchange -> seen.add(exchange.getMessage().getBody(String.class))),
                pairs().threshold(1).build())) {
            routes.ask("cache:pairs", "{'k':1,'v':'a'}{'k':1}{'k':1,'v':'b'}{'k':2,'v':'c'}");
            await().until(() -> seen.size() == 1);
            routes.ask("cache:pairs:clear", "");
        }
        assertThat(seen)
                .map(rows -> rows.replaceAll("\"time\":\"20[-\\d]+T[\\d:.]+Z\"", "TIME"))
                .containsExactly(
                        Routes.json(
                                "[{'index':0,'action':'added','entry':{'k':1,'v':'a'},'sequence':1,TIME},"
                                        + "{'index':1,'action':'updated','entry':{'k':1,'v':'b'},'before':{'k':1,'v':'a'},'sequence':2,TIME},"
                                        + "{'index':2,'action':'evicted','entry':{'k':1,'v':'b'},'sequence':3,TIME},{'index':3,'action':'added','entry':{'k':2,'v':'c'},'sequence':4,TIME}]"),
                        Routes.json("[{'index':0,'action':'cleared','entry':{},'sequence':5,TIME}]"));
    }

    @Test
    void aWriteThatLeavesAnEntryAsItWasGivesNoRowButStillRenewsIt() {
        try (Routes routes = new Routes(
                on -> on.from("cache:pairs:changes?typedReply=true").process(this::note),
                pairs().threshold(2, Threshold.Remove.LEAST_RECENTLY_UPDATED).build())) {
            routes.ask("cache:pairs", "{'k':1,'v':'a','$ttl':'PT1M'}{'k':2,'v':'b'}");
            assertThat(routes.ask("cache:pairs", "{'k':1,'v':'a','$ttl':'PT1H'}"))
                    .contains("updated");
            routes.clock.skip(Duration.ofMinutes(2));
            routes.ask("cache:pairs", "{'k':3,'v':'c'}");
        }
        assertThat(seen).containsExactly("1 added [1, a]", "2 added [2, b]", "3 evicted [2, b]", "4 added [3, c]");
    }

    @Test
    void aTotalGivesARowUnlessItAndItsAmountStay() {
        try (Routes routes = new Routes(
                on -> on.from("cache:totals:changes?typedReply=true").process(this::note),
                Messages.totals().build())) {
            for (int amount : new int[] {5, 5, 0, 0}) {
                routes.ask("cache:totals", "{'account':'A','amount':" + amount + "}");
            }
        }
        assertThat(seen).containsExactly("1 added [A, 5, 5]", "2 updated [A, 5, 10]", "3 updated [A, 0, 10]");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 4})
    void deletingWhatOnlyAnEndpointsLoaderHasIsOneChange(int shards) {
        try (Routes routes = new Routes(
                on -> {
                    on.from("cache:pairs:changes?typedReply=true").process(this::note);
                    on.from("direct:find").to("cache:pairs?loader=direct:load");
                    on.from("direct:load").setBody(on.constant(Map.of("v", "loaded")));
                },
                pairs().shards(shards).build())) {
            for (int sending = 0; sending < 2; sending++) {
                assertThat(routes.ask("cache:pairs:delete", "{'k':1}", Map.of(CacheConstants.REQUEST_ID, "a")))
                        .contains("missed");
            }
            await().until(() -> !seen.isEmpty());
        }
        assertThat(seen).containsExactly("1 deleted [1]");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 4})
    void aTableBuiltFromTheFeedEqualsTheCacheThoughItsRouteKeepsFailing(int shards) {
        Mirror mirror = new Mirror();
        AtomicInteger calls = new AtomicInteger();
        try (Routes routes = new Routes(
                on -> on.from("cache:pairs:changes")
                        .errorHandler(on.noErrorHandler())
                        .process(mirror)
                        .process(exchange -> {
                            if (calls.incrementAndGet() % 4 == 0) {
                                throw new IllegalStateException("down");
                            }
                        }),
                (shards == 1 ? pairs().threshold(30) : pairs().shards(shards)).build())) {
            IntStream.range(0, 3).parallel().forEach(seed -> {
                Random random = new Random(seed);
                for (int step = 0; step < 500; step++) {
                    int kind = random.nextInt(100);
                    String entry =
                            "{'k':" + random.nextInt(50) + ",'v':'" + step + (kind > 90 ? "','$ttl':'PT0.02S'}" : "'}");
                    routes.ask(
                            "cache:pairs:"
                                    + (kind == 0 ? "clear" : kind == 1 ? "replace" : kind < 20 ? "delete" : "put"),
                            entry);
                }
            });
            mirror.awaitEqual(routes, "pairs");
        }
    }

    @Test
    void aRouteThatIsStoppedMissesNothingAndWritersWaitOnceItIsFarBehind() throws Exception {
        Mirror mirror = new Mirror();
        try (Routes routes = new Routes(
                on -> on.from("cache:pairs:changes").routeId("changes").process(mirror), pairs().build())) {
            routes.context.getRouteController().stopRoute("changes");
            routes.ask("cache:pairs", "{'k':1,'v':'" + "x".repeat(17 << 20) + "'}");
            assertThat(((TableCache) routes.component.cache("pairs")).changesBehind())
                    .isEqualTo(1);

            assertThatThrownBy(() -> routes.clock.hurry(() -> routes.ask("cache:pairs", "{'k':2,'v':'a'}")))
                    .isInstanceOf(StoreException.class)
                    .hasMessageContaining("changes port has fallen behind");
            assertThat(routes.ask("cache:pairs", "{'k':2}")).contains("missed");

            CompletableFuture<String> waiting =
                    CompletableFuture.supplyAsync(() -> routes.ask("cache:pairs", "{'k':1,'v':'a'}"));
            routes.context.getRouteController().startRoute("changes");
            assertThat(waiting.get()).contains("updated");
            mirror.awaitEqual(routes, "pairs");
        }
    }

    @Test
    void aFeedWhoseRouteIsRemovedHoldsNobodyUpAndStartsAnewForTheNext() throws Exception {
        try (Routes routes = new Routes(
                on -> on.from("cache:pairs:changes").routeId("changes").log("${body}"), pairs().build())) {
            routes.context.getRouteController().stopRoute("changes");
            routes.context.removeRoute("changes");
            routes.ask("cache:pairs", "{'k':1,'v':'" + "x".repeat(17 << 20) + "'}");
            routes.ask("cache:pairs", "{'k':1,'v':'a'}");
            assertThat(((TableCache) routes.component.cache("pairs")).changesBehind())
                    .isZero();

            routes.add(on -> on.from("cache:pairs:changes?typedReply=true").process(this::note));
            await().untilAsserted(() -> assertThat(seen).containsExactly("2 cleared []", "3 added [1, a]"));
        }
    }

    @Test
    void aCacheThatNobodyFollowsKeepsNoRows() {
        try (Routes routes = new Routes(
                on -> on.from("cache:pairs:changes").autoStartup(false).log("${body}"), pairs().build())) {
            routes.ask("cache:pairs", "{'k':1,'v':'a'}");
            assertThat(((TableCache) routes.component.cache("pairs")).changesBehind())
                    .isZero();
        }
    }

    @Test
    void aSenderThatStartsBeforeTheRouteIsHeard() {
        Routes routes = new Routes(
                on -> {
                    on.from("direct:early")
                            .startupOrder(1)
                            .routePolicy(new RoutePolicySupport() {
                                @Override
                                public void onStart(Route route) {
                                    route.getCamelContext()
                                            .createProducerTemplate()
                                            .sendBody("direct:early", Routes.json("{'k':1,'v':'a'}"));
                                }
                            })
                            .to("cache:pairs");
                    on.from("cache:pairs:changes?typedReply=true")
                            .startupOrder(2)
                            .process(this::note);
                },
                pairs().build());
        try (routes) {
            await().untilAsserted(() -> assertThat(seen).containsExactly("1 added [1, a]"));
        }
    }

    @Test
    void aKeyIsNotLoadedUntilItsChangeHasReachedTheSource() {
        Map<Object, String> source = new ConcurrentHashMap<>(Map.of(1, "old", 2, "old"));
        Semaphore gate = new Semaphore(0);
        try (Routes routes = new Routes(
                on -> {
                    on.from("direct:load")
                            .setBody(exchange -> Optional.ofNullable(source.get(exchange.getMessage()
                                            .getBody(Map.class)
                                            .get("k")))
                                    .map(v -> Map.of("v", v))
                                    .orElse(null));
                    on.from("cache:pairs:changes?typedReply=true")
                            .process(this::note)
                            .process(exchange -> {
                                gate.acquire();
                                exchange.getMessage().getBody(CacheReply.class).stream()
                                        .filter(row -> row.action() == Action.DELETED)
                                        .forEach(
                                                row -> source.remove(row.entry().get("k")));
                            });
                },
                pairs().loader("direct:load").build())) {
            routes.ask("cache:pairs:delete", "{'k':1}");
            assertThat(routes.ask("cache:pairs", "{'k':2}")).contains("old");
            CompletableFuture<String> deleted =
                    CompletableFuture.supplyAsync(() -> routes.ask("cache:pairs", "{'k':1}"));
            await().during(Duration.ofMillis(200)).until(() -> !deleted.isDone());
            gate.release(10);

            assertThat(deleted.join()).contains("missed");
            await().untilAsserted(() -> assertThat(seen).containsExactly("1 deleted [1]", "2 added [2, old] loaded"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"cache:pairs:put?key=2&data.v=noted", "direct:function"})
    void aRouteThatWritesToItsOwnCacheDoesNotWaitForItself(String write) {
        try (Routes routes = new Routes(
                on -> {
                    on.from("cache:pairs:changes")
                            .filter(on.body().contains("xxx"))
                            .multicast()
                            .parallelProcessing()
                            .to(write);
                    on.from("direct:function").setBody(CacheFunction.cache("pairs", "2", on.constant("noted")));
                },
                pairs().build())) {
            routes.ask("cache:pairs", "{'k':1,'v':'" + "x".repeat(17 << 20) + "'}");
            await().until(() -> routes.size("pairs") == 2);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 4})
    void aRowSaysWhenAndByWhomOnEveryPortThatWrites(int shards) {
        List<CacheRow> rows = new CopyOnWriteArrayList<>();
        String several =
                IntStream.range(0, 8).mapToObj(k -> "{'k':" + k + ",'v':'a'}").collect(Collectors.joining());
        Instant start = Instant.now().minusMillis(1);
        try (Routes routes = new Routes(
                on -> on.from("cache:pairs:changes?typedReply=true")
                        .process(exchange -> rows.addAll(exchange.getMessage().getBody(CacheReply.class))),
                pairs().set("shards", shards).build())) {
            routes.ask("cache:pairs", several, by("input"));
            // A condition that may fail has the shards agree first.
            routes.ask("cache:pairs:put", several.replace("'a'", "'b','$if':'present'"), by("put"));
            routes.ask("cache:pairs", "{'k':1,'v':'c'}");
            routes.ask("cache:pairs:delete", "{'k':1}", by("delete"));
            routes.ask("cache:pairs:replace", "{'k':2,'v':'d'}", by("replace"));
            routes.ask("cache:pairs:clear", "", by("clear"));
        }

        assertThat(rows.stream().collect(Collectors.groupingBy(row -> row.user() + " " + row.action(), counting())))
                .isEqualTo(Map.of(
                        "input added", 8L,
                        "put updated", 8L,
                        "null updated", 1L,
                        "delete deleted", 1L,
                        "replace updated", 1L,
                        "replace deleted", 6L,
                        "clear cleared", (long) shards));
        assertThat(rows).allSatisfy(row -> assertThat(row.time()).isAfter(start));
    }

    private static Map<String, Object> by(String user) {
        return Map.of(CacheConstants.USER, user);
    }

    @Test
    void whatALoaderOrTheThresholdDoesIsNoUsersChange() {
        try (Routes routes = new Routes(
                on -> {
                    on.from("direct:load").setBody(on.constant("{\"v\":\"loaded\"}"));
                    on.from("cache:pairs:changes?typedReply=true")
                            .process(exchange -> exchange.getMessage()
                                    .getBody(CacheReply.class)
                                    .forEach(row -> seen.add(row.action() + " " + row.user())));
                },
                pairs().threshold(1).set("loader", "direct:load").build())) {
            routes.ask("cache:pairs", "{'k':1}", by("ann"));
            routes.ask("cache:pairs:put", "{'k':2,'v':'a'}", by("ann"));

            assertThatThrownBy(() -> routes.ask("cache:pairs:put", "{'k':2,'v':'b'}", by("x".repeat(257))))
                    .hasMessageContaining("up to 256 characters");
        }

        assertThat(seen).containsExactly("added null", "evicted null", "added ann");
    }
}
