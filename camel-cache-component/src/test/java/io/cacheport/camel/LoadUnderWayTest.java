package io.cacheport.camel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.store.Members;
import io.cacheport.store.ServerStatus;
import io.cacheport.store.StoreException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.camel.builder.LambdaRouteBuilder;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What other messages meet while a table is being loaded whole. */
class LoadUnderWayTest {
    @AutoClose
    private static final Members members = new Members(1);

    private static final Executor THREADS = task -> new Thread(task).start();

    /** Each load takes a permit, and the first has one. */
    private final Semaphore gate = new Semaphore(1);

    private volatile String table = "{'k':1,'part':'a','v':1}{'k':2,'part':'a','v':1}";

    private final LambdaRouteBuilder source = on ->
            on.from("direct:table").setBody(exchange -> Routes.json(table)).process(exchange -> gate.acquire());

    private static SheetBuilder sheet(String name) {
        return Sheet.named(name)
                .key("k", FieldType.INT)
                .key("part", FieldType.STRING)
                .data("v", FieldType.INT)
                .source("direct:table");
    }

    private static CompletableFuture<String> begin(Supplier<String> message) {
        return CompletableFuture.supplyAsync(message, THREADS);
    }

    private CompletableFuture<String> beginLoad(Routes routes, String uri) {
        CompletableFuture<String> load = begin(() -> routes.ask(uri, ""));
        await().until(gate::hasQueuedThreads);
        return load;
    }

    private static Stream<Supplier<String>> lookups(Routes routes, String name) {
        String uri = "cache:" + name;
        return Stream.of(
                () -> routes.ask(uri, "{'k':1,'part':'a'}"),
                () -> routes.ask(uri + ":lookup", "{'k':1}"),
                () -> routes.ask(uri + ":enrich", "{'k':1,'part':'a'}"),
                () -> "'v':" + routes.ask(uri + ":get?key.k=1&key.part=a&field=v", ""),
                () -> routes.export(name),
                () -> Routes.json(((TableCache) routes.component.cache(name))
                                .page(null, 9)
                                .rows()
                                .toString())
                        .replace('"', '\''));
    }

    @ParameterizedTest
    @CsvSource({"CLUSTER,3", "REPLICATED,1"})
    void everyLookupOfEveryServerWaitsForTheLoadThatFollowsAClear(Sheet.Scope scope, int shards) {
        String name = "cleared" + shards;
        Sheet sheet = sheet(name).scope(scope).shards(shards).build();
        try (Routes first = new Routes(members.get(0), source, sheet);
                Routes second = new Routes(members.get(0), source, sheet)) {
            CompletableFuture<String> clear = beginLoad(first, "cache:" + name + ":clear");
            try {
                await().until(() -> second.component.cache(name).servers().stream()
                        .allMatch(server -> server.cause() == ServerStatus.Cause.REQUESTED));
                List<CompletableFuture<String>> answers = Stream.concat(lookups(first, name), lookups(second, name))
                        .map(LoadUnderWayTest::begin)
                        .toList();
                await().during(Duration.ofMillis(500))
                        .atMost(Duration.ofSeconds(5))
                        .until(() -> answers.stream().noneMatch(CompletableFuture::isDone));
                gate.release();

                assertThat(answers)
                        .allSatisfy(answer -> assertThat(answer.join()).contains("'v':1"));
                assertThat(clear.join()).isEqualTo("{'cleared':2}");
            } finally {
                gate.release(9);
            }
        }
    }

    @Test
    void aTableThatHasLostItsEntriesFailsEveryMessageWhileItsSourceDoes() {
        gate.release(99);
        try (Routes routes = new Routes(source, sheet("failing").build())) {
            String good = table;
            table = "{'k':'x'}";
            routes.ask("cache:failing:clear", "");

            Stream.concat(
                            lookups(routes, "failing"),
                            Stream.<Supplier<String>>of(() -> routes.ask("cache:failing", "{'k':1,'part':'a','v':2}")))
                    .forEach(message ->
                            assertThatThrownBy(message::get).hasStackTraceContaining("its source can't be loaded"));
            assertThatThrownBy(() -> routes.ask("cache:failing", "{'k':1}"))
                    .isInstanceOfSatisfying(
                            StoreException.class,
                            e -> assertThat(e.isTransient()).isTrue());

            table = good;
            routes.ask("cache:failing:refresh", "");
            assertThat(routes.ask("cache:failing", "{'k':1}")).contains("found");
        }
    }

    @Test
    void aStoredTableWhoseSourceFailsAtStartUpServesItsEmptyShardsToo(@TempDir Path folder) {
        gate.release(99);
        Sheet sheet = sheet("stored").shards(4).set("persist", true).build();
        Routes.stored(Routes.sqlite(folder.resolve("db")), null, source, sheet).close();
        table = "{'k':'x'}";

        try (Routes routes = Routes.stored(Routes.sqlite(folder.resolve("db")), null, source, sheet)) {
            assertThat(routes.ask("cache:stored", "{'part':'a'}")).contains("'k':1", "'k':2");
            assertThat(((TableCache) routes.component.cache("stored")).source().error())
                    .isNotNull();
        }
    }

    @Test
    void aSourcesOwnRouteMayLookIntoTheTableThatItIsLoading() {
        try (Routes routes = new Routes(
                on -> on.from("direct:table")
                        .setBody(on.constant(Routes.json("{'part':'a'}")))
                        .to("cache:own:lookup")
                        .setBody(exchange -> Routes.json(table)),
                sheet("own").shards(2).build())) {
            routes.ask("cache:own:clear", "");

            assertThat(routes.size("own")).isEqualTo(2);
        }
    }

    @ParameterizedTest
    @CsvSource({"1", "3"})
    void anEntryWithAVersionThatIsWrittenDuringALoadOutlivesThatLoadAlone(int shards) {
        try (Routes routes = new Routes(
                source, sheet("kept").shards(shards).set("version.field", "v").build())) {
            routes.ask("cache:kept:put", "{'k':3,'part':'a','v':1}{'k':4,'part':'a','v':1}");
            CompletableFuture<String> load = beginLoad(routes, "cache:kept:refresh");
            routes.ask("cache:kept:put", "{'k':4,'part':'a','v':2}{'k':5,'part':'a','v':1}{'k':6,'part':'a','v':1}");
            routes.ask("cache:kept:delete", "{'k':6,'part':'a'}");
            gate.release(2);

            assertThat(load.join()).isEqualTo("{'added':0,'updated':0,'unchanged':4,'deleted':1}");
            assertThat(routes.export("kept")).contains("'k':4", "'k':5").doesNotContain("'k':3", "'k':6");
            assertThat(routes.ask("cache:kept:refresh", "")).contains("'deleted':2");
        }
    }

    @Test
    void anEntryThatIsWrittenWhileAReplaceWaitsForItsTurnOutlivesItToo() {
        try (Routes routes =
                new Routes(source, sheet("queued").set("version.field", "v").build())) {
            CompletableFuture<String> load = beginLoad(routes, "cache:queued:refresh");
            routes.ask("cache:queued:put", "{'k':3,'part':'a','v':1}");
            Thread sender = new Thread(() -> routes.ask("cache:queued:replace", "{'k':9,'part':'a','v':1}"));
            sender.start();
            await().until(() -> sender.getState() == Thread.State.TIMED_WAITING);
            routes.ask("cache:queued:put", "{'k':4,'part':'a','v':1}");
            gate.release();
            load.join();
            await().until(() -> !sender.isAlive());

            assertThat(routes.export("queued")).isEqualTo("{'k':9,'part':'a','v':1} {'k':4,'part':'a','v':1}");
        }
    }

    @Test
    void theThresholdMakesRoomForAnEntryThatOutlivesALoad() {
        try (Routes routes = new Routes(
                source, sheet("full").threshold(2).set("version.field", "v").build())) {
            CompletableFuture<String> load = beginLoad(routes, "cache:full:refresh");
            routes.ask("cache:full:put", "{'k':3,'part':'a','v':1}");
            gate.release();
            load.join();

            assertThat(routes.export("full")).isEqualTo("{'k':2,'part':'a','v':1} {'k':3,'part':'a','v':1}");
        }
    }

    @ParameterizedTest
    @CsvSource({"1", "3"})
    void aLoadThatGivesAwayTheUniqueValueOfANewerEntryIsRefused(int key) {
        Sheet sheet = Sheet.parse(Routes.json("""
                {'name':'unique','version':{'field':'v'},'source':{'uri':'direct:table'},'fields':[
                 {'name':'k','type':'int','key':true},{'name':'part','type':'string','index':'unique'},{'name':'v','type':'int'}]}"""));
        table = "{'k':1,'part':'a','v':1}";
        try (Routes routes = new Routes(source, sheet)) {
            table = "{'k':2,'part':'b','v':1}{'k':1,'part':'a','v':1}";
            CompletableFuture<String> load = beginLoad(routes, "cache:unique:refresh");
            routes.ask("cache:unique:put", "{'k':" + key + ",'part':'b','v':2}");
            gate.release();

            assertThatThrownBy(load::join).hasMessageContaining("must be unique");
            assertThat(routes.export("unique")).contains("{'k':" + key + ",'part':'b','v':2}");
        }
    }
}
