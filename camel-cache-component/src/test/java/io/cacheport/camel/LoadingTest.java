package io.cacheport.camel;

import static io.cacheport.camel.CacheFunction.cache;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cacheport.camel.source.LoadContext;
import io.cacheport.engine.Counter;
import io.cacheport.engine.LoadException;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.store.Members;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** A loader beside writes, other loads and its caller's transaction. */
class LoadingTest {
    private static final String TOTALS = Routes.json("""
            {'name':'totals','loader':'direct:load',%s'fields':[{'name':'k','type':'string','key':true},
              {'name':'amount','type':'long'}, {'name':'total','type':'long','compute':'COALESCE(_cacheValue, 0) + amount'}]}""");

    private static Routes loading(Function<Object, Object> source, Sheet sheet) {
        return new Routes(
                on -> on.from("direct:load")
                        .errorHandler(on.noErrorHandler())
                        .setBody(exchange -> source.apply(
                                exchange.getMessage().getBody(Map.class).get("k"))),
                sheet);
    }

    private static SheetBuilder pairs() {
        return Sheet.named("pairs")
                .key("k", FieldType.STRING)
                .data("v", FieldType.LONG)
                .loader("direct:load");
    }

    @Test
    void anAmountIsAddedToTheSourcesTotalAlsoWhenItsMessageComesAgain() {
        try (Routes routes = loading(key -> Map.of("total", 1000), Sheet.parse(TOTALS.formatted("")))) {
            for (int sending = 0; sending < 2; sending++) {
                assertThat(routes.ask("cache:totals", "{'k':'a','amount':5}", Map.of(CacheConstants.REQUEST_ID, "1")))
                        .contains("'total':1005");
            }
            assertThat(routes.ask("cache:totals", "{'k':'a','amount':5}")).contains("'total':1010");
            assertThat(routes.component.cache("totals").count(Counter.HITS)).isZero();
        }
    }

    @Test
    void aMessageOfMoreKeysThanTheThresholdAddsToTheSourcesTotalOfEach() {
        Sheet sheet = Sheet.parse(TOTALS.formatted("\"threshold\":{\"entries\":1},"));
        try (Members members = new Members(1);
                Routes routes = new Routes(
                        members.get(0), on -> on.from("direct:load").setBody(on.constant("{\"total\":1000}")), sheet)) {
            CacheReply reply = routes.template.requestBody(
                    "cache:totals",
                    Stream.of("a", "b", "c")
                            .map(key -> Map.of("k", key, "amount", 5))
                            .toList(),
                    CacheReply.class);
            assertThat(reply.entries()).extracting(entry -> entry.get("total")).containsExactly(1005L, 1005L, 1005L);
        }
    }

    @Test
    void theFunctionReadsAndAddsToWhatTheSourceHas() {
        try (Routes routes = loading(key -> Map.of("v", 1000), pairs().build())) {
            routes.add(on -> {
                on.from("direct:read").setBody(cache("pairs", on.body()));
                on.from("direct:add")
                        .setBody(cache("pairs", on.body(), on.simple("${sum(${variable._cacheValue}, 5)}")));
            });
            assertThat(routes.ask("direct:read", "a")).isEqualTo("1000");
            assertThat(routes.ask("direct:add", "b")).isEqualTo("1005");
            assertThat(routes.ask("direct:read", "b")).isEqualTo("1005");
        }
    }

    @Test
    void aWriteThatLeavesFieldsOutIsMergedOverTheLoadedEntry() {
        try (Routes routes = loading(
                key -> Map.of("name", "Ada", "v", 1),
                pairs().data("name", FieldType.STRING).build())) {
            routes.ask("cache:pairs", "{'k':'a','v':2}");
            assertThat(routes.ask("cache:pairs:lookup", "{'k':'a'}")).contains("{'k':'a','v':2,'name':'Ada'}");
        }
    }

    @Test
    void aLoadThatNeverAnswersFailsAndIsInterrupted() {
        AtomicBoolean interrupted = new AtomicBoolean();
        Function<Object, Object> silent = key -> {
            try {
                new CountDownLatch(1).await();
            } catch (InterruptedException e) {
                interrupted.set(true);
            }
            return Map.of("v", 1);
        };
        try (Routes routes =
                loading(silent, pairs().set("loader.timeout", "PT0.5S").build())) {
            assertThat(pairs().build().loading().timeout()).isEqualTo(Duration.ofSeconds(30));

            assertThatThrownBy(() -> routes.ask("cache:pairs", "{'k':'a'}"))
                    .isInstanceOf(LoadException.class)
                    .hasMessageContaining("no answer for k=\"a\" within 0.5 s");
            await().untilTrue(interrupted);
            assertThat(routes.size("pairs")).isZero();
        }
    }

    @Test
    void twoLoadsThatNeedEachOtherFail() {
        CountDownLatch bothBegun = new CountDownLatch(2);
        try (Routes routes = new Routes(pairs().set("loader.timeout", "PT0.5S").build())) {

            routes.add(on -> on.from("direct:load")
                    .errorHandler(on.noErrorHandler())
                    .process(exchange -> {
                        bothBegun.countDown();
                        bothBegun.await();
                        boolean isA = exchange.getMessage().getBody().equals(Map.of("k", "a"));
                        exchange.getMessage().setBody(Map.of("k", isA ? "b" : "a"));
                    })
                    .to("cache:pairs"));
            List<CompletableFuture<Object>> lookups = Stream.of("a", "b")
                    .map(key -> routes.template.asyncRequestBody("cache:pairs", Map.of("k", key)))
                    .toList();
            lookups.forEach(lookup -> assertThatThrownBy(lookup::join).hasStackTraceContaining("LoadException"));
        }
    }

    @Test
    void loadsThatTakeAllTheThreadsOfOneCacheCanStillLoadFromAnother() {
        int threads = LoadContext.THREADS;
        CountDownLatch allBegun = new CountDownLatch(threads);
        Sheet rates = Sheet.named("rates")
                .key("k", FieldType.STRING)
                .data("v", FieldType.LONG)
                .loader("direct:rate")
                .build();
        ExecutorService callers = Executors.newFixedThreadPool(threads);
        try (Routes routes = new Routes(pairs().set("loader.timeout", "PT10S").build(), rates)) {

            routes.add(on -> {
                on.from("direct:rate").setBody(on.constant(Map.of("v", 7)));
                on.from("direct:load")
                        .errorHandler(on.noErrorHandler())
                        .process(exchange -> {
                            allBegun.countDown();
                            allBegun.await();
                        })
                        .to("cache:rates:enrich");
            });
            List<CompletableFuture<String>> lookups = IntStream.range(0, threads)
                    .mapToObj(key -> CompletableFuture.supplyAsync(
                            () -> routes.ask("cache:pairs", "{'k':'" + key + "'}"), callers))
                    .toList();
            assertThat(lookups).allSatisfy(lookup -> assertThat(lookup.join()).contains("'v':7"));
        } finally {
            callers.shutdownNow();
        }
    }

    @Test
    void aLoadDoesNotSeeWhatItsCallersTransactionHasYetToCommit() {
        JdbcDataSource database = new JdbcDataSource();
        database.setURL("jdbc:h2:mem:loading;DB_CLOSE_DELAY=-1");
        JdbcTemplate sql = new JdbcTemplate(database);
        sql.execute("CREATE TABLE pairs(k VARCHAR, v INT); INSERT INTO pairs VALUES ('a', 1)");
        try (Routes routes =
                loading(key -> sql.queryForList("SELECT v FROM pairs WHERE k = ?", key), pairs().build())) {
            new TransactionTemplate(new DataSourceTransactionManager(database)).executeWithoutResult(transaction -> {
                sql.update("UPDATE pairs SET v = 2");
                routes.ask("cache:pairs", "{'k':'a'}");
                transaction.setRollbackOnly();
            });
            assertThat(routes.ask("cache:pairs:lookup", "{'k':'a'}")).contains("'v':1");
        } finally {
            sql.execute("SHUTDOWN");
        }
    }
}
