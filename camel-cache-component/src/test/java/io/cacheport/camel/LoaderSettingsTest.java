package io.cacheport.camel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cacheport.engine.LoadException;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Matching;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.table.Messages;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.camel.Exchange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LoaderSettingsTest {
    private final List<Object> asked = new CopyOnWriteArrayList<>();
    private volatile Function<Object, Object> source = key -> null;

    private static SheetBuilder pairs() {
        return Messages.pairs().loader("direct:load");
    }

    private Routes routes(SheetBuilder sheet) {
        return new Routes(
                on -> on.from("direct:load").errorHandler(on.noErrorHandler()).setBody(exchange -> {
                    asked.add(exchange.getMessage().getBody());
                    return source.apply(exchange.getMessage().getBody());
                }),
                sheet.build());
    }

    private static String keys(int count) {
        return IntStream.range(0, count).mapToObj(k -> "{'k':" + k + "}").collect(Collectors.joining());
    }

    private static Object get(Routes routes) {
        return routes.template.requestBody("cache:pairs:get?key=1&field=v", "");
    }

    private static Object down(Object key) {
        throw new IllegalStateException("down for " + key);
    }

    @Test
    void theMissesOfOneMessageAreAskedForSideBySide() {
        CountDownLatch allAsked = new CountDownLatch(10);
        source = key -> {
            allAsked.countDown();
            await().until(() -> allAsked.getCount() == 0);
            return Map.of("v", "x");
        };
        try (Routes routes = routes(pairs())) {
            assertThat(routes.ask("cache:pairs", keys(10))).doesNotContain("missed");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 4})
    void aBatchIsAListOfKeysAndIsAnsweredWithTheEntriesThatExist(int shards) {
        source = keys -> ((List<?>) keys)
                .stream()
                        .map(key -> (Integer) ((Map<?, ?>) key).get("k"))
                        .filter(k -> k % 2 == 0)
                        .map(k -> Map.of("K", k, "V", "v" + k, "OTHER", 1))
                        .toList();
        try (Routes routes = routes(pairs().set("loader.batch", 20).shards(shards))) {
            Exchange done = routes.send("cache:pairs", Routes.json(keys(50) + keys(50)), Map.of());

            assertThat(done.getMessage().getHeaders())
                    .containsEntry(CacheConstants.HITS, 50)
                    .containsEntry(CacheConstants.MISSES, 50);
            assertThat(asked).extracting(keys -> ((List<?>) keys).size()).containsExactlyInAnyOrder(20, 20, 10);
            assertThat(routes.size("pairs")).isEqualTo(25);
        }
    }

    @Test
    void aMissIsRememberedUntilItsKeyIsWrittenOrTheCacheCleared() {
        try (Routes routes = routes(pairs().set("loader.rememberMisses", "PT1H"))) {
            IntStream.range(0, 100).forEach(again -> assertThat(get(routes)).isNull());
            assertThat(asked).hasSize(1);

            routes.ask("cache:pairs:put", "{'k':1,'v':'a'}{'k':1,'$delete':true}");
            assertThat(get(routes)).isNull();
            routes.ask("cache:pairs:clear", "");
            assertThat(get(routes)).isNull();
            assertThat(asked).hasSize(3);
        }
    }

    @Test
    void aRememberedMissEndsWithItsTime() {
        try (Routes routes = routes(pairs().set("loader.rememberMisses", "PT0.2S"))) {
            assertThat(get(routes)).isNull();
            source = key -> Map.of("v", "new");
            await().until(() -> "new".equals(get(routes)));
        }
    }

    @Test
    void anOldEntryIsAnsweredAtOnceAndLoadedAgainBehindItsLookup() {
        source = key -> Map.of("v", "old");
        try (Routes routes = routes(pairs().set("loader.refreshAfter", "PT0.1S"))) {
            get(routes);
            CompletableFuture<Object> answer = new CompletableFuture<>();
            source = key -> answer.join();

            await().until(() -> "old".equals(get(routes)) && asked.size() == 2);
            assertThat(get(routes)).isEqualTo("old");
            answer.complete(Map.of("v", "new"));
            await().until(() -> "new".equals(get(routes)));

            source = key -> null;
            await().until(() -> get(routes) == null);
        }
    }

    @Test
    void anExpiredEntryIsServedWhileTheLoaderFailsButNotBuiltOnOrServedOnceDeleted() {
        source = key -> Map.of("v", "old", "$ttl", "PT0.1S");
        try (Routes routes = routes(pairs().data("w", FieldType.INT)
                .expireAfterWrite(Duration.ofHours(1))
                .set("loader.staleIfError", "PT1H"))) {
            get(routes);
            source = LoaderSettingsTest::down;
            await().until(() -> routes.size("pairs") == 0);

            assertThat(get(routes)).isEqualTo("old");
            assertThatThrownBy(() -> routes.ask("cache:pairs", "{'k':1,'w':1}")).isInstanceOf(LoadException.class);
            assertThatThrownBy(() -> routes.ask("cache:pairs", "{'k':1}{'k':1,'w':1}"))
                    .isInstanceOf(LoadException.class);
            routes.ask("cache:pairs:delete", "{'$all':true}");
            assertThatThrownBy(() -> get(routes)).hasCauseInstanceOf(LoadException.class);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"{'k':1}{'k':2}", "{'k':1,'w':0}{'k':2,'w':0}"})
    void aWriteBuildsOnTheLoadedEntryThoughItsOwnMessageHasEvictedThat(String before) {
        source = key -> Map.of("v", "loaded");
        try (Routes routes = routes(pairs().data("w", FieldType.INT).threshold(1))) {
            routes.ask("cache:pairs", before + "{'k':3,'v':'a','w':0}{'k':1,'w':1}");

            assertThat(routes.export("pairs")).isEqualTo("{'k':1,'v':'loaded','w':1}");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"{'k':1,'v':'first'}", "{'k':1,'v':'first','w':0}", "{'k':1,'$delete':true}{'k':1,'v':'first'}"})
    void aWriteBuildsOnAnEarlierOneThoughItsOwnMessageHasEvictedThat(String first) {
        source = key -> Map.of("v", "loaded");
        try (Routes routes = routes(pairs().data("w", FieldType.INT).threshold(1))) {
            routes.ask("cache:pairs:put", first + "{'k':3,'v':'a','w':0}{'k':1,'w':1}");

            assertThat(routes.export("pairs")).isEqualTo("{'k':1,'v':'first','w':1}");
        }
    }

    @Test
    void aWriteDoesNotBuildOnAnEarlierOneThatWasEvictedAndThenDeleted() {
        source = key -> Map.of("v", "loaded");
        try (Routes routes = routes(pairs().data("w", FieldType.INT).threshold(1))) {
            routes.ask(
                    "cache:pairs:put", "{'k':1,'v':'first'}{'k':3,'v':'a','w':0}{'k':1,'$delete':true}{'k':1,'w':1}");

            assertThat(routes.export("pairs")).isEqualTo("{'k':1,'w':1}");
        }
    }

    @Test
    void aDeleteIsHeldAgainstWhatItsOwnMessageHasEvicted() {
        source = key -> Map.of("v", "loaded");
        try (Routes routes = routes(pairs().threshold(1))) {
            assertThat(routes.ask(
                            "cache:pairs:put",
                            "{'k':1,'v':'first'}{'k':3,'v':'a'}{'k':1,'$delete':true,'$if':{'v':'first'}}"))
                    .contains("'deleted','entry':{'k':1,'v':'first'}");
            assertThat(routes.ask("cache:pairs:delete", "{'k':5,'$if':{'v':'loaded'}}{'k':6,'$if':{'v':'loaded'}}"))
                    .contains("'deleted','entry':{'k':5,", "'deleted','entry':{'k':6,");
        }
    }

    @Test
    void aLateDeleteIsStaleThoughItsOwnMessageHasEvictedTheNewerWrite() {
        source = key -> Map.of("v", "loaded", "lsn", 0);
        try (Routes routes =
                routes(pairs().data("lsn", FieldType.INT).version("lsn").threshold(1))) {
            assertThat(routes.ask(
                            "cache:pairs:put?replyFormat=csv",
                            "{'k':1,'lsn':10}{'k':3,'lsn':1}{'k':1,'$delete':true,'lsn':5}{'k':1,'lsn':7}"))
                    .contains("2,stale,1,loaded,10", "3,stale,1,loaded,10");
        }
    }

    @Test
    void aDeleteByPartOfAKeyHidesOnlyTheEntriesThatItMatches() {
        source = key -> Map.of("v", "loaded");
        try (Routes routes = routes(pairs().key("bank", FieldType.STRING).threshold(1))) {
            String deletes = "{'bank':'x','k':5,'$if':{'v':'loaded'}}{'bank':'x','k':6,'$if':{'v':'loaded'}}";

            assertThat(routes.ask("cache:pairs:delete?replyFormat=csv", "{'bank':'y','$match':true}" + deletes))
                    .contains("1,deleted,5,", "2,deleted,6,");
            assertThatThrownBy(() -> routes.ask("cache:pairs:delete", "{'bank':'x','$match':true}" + deletes))
                    .hasMessageContaining("no such entry");
        }
    }

    @Test
    void aWriteDoesNotBuildOnWhatItsOwnMessageHasDeleted() {
        source = key -> Map.of("v", "loaded");
        try (Routes routes = routes(pairs().data("w", FieldType.INT))) {
            routes.ask("cache:pairs:put", "{'k':1,'w':0}{'k':1,'$delete':true}{'k':1,'w':1}");

            assertThat(routes.export("pairs")).isEqualTo("{'k':1,'w':1}");
        }
    }

    @Test
    void aTableThatMatchesNearKeysTakesNoLoaderFromAnEndpointEither() {
        try (Routes routes = routes(Sheet.named("bands")
                .key("k", FieldType.INT)
                .match(Matching.Kind.FLOOR)
                .data("v", FieldType.STRING))) {
            assertThatThrownBy(() -> routes.ask("cache:bands?loader=direct:load", "{'k':1}"))
                    .hasMessageContaining("takes no loader");

            assertThat(routes.ask("cache:bands", "{'k':1}")).contains("missed");
            assertThat(asked).isEmpty();
        }
    }

    @Test
    void aConditionIsHeldAgainstWhatTheLoaderHas() {
        source = key -> Map.of("v", "there");
        try (Routes routes = routes(pairs())) {
            assertThatThrownBy(() -> routes.ask("cache:pairs:put", "{'k':1,'v':'a','$if':'absent'}"))
                    .hasMessageContaining("there already");
            assertThat(routes.ask("cache:pairs:delete", "{'k':2,'$if':{'v':'there'}}{'k':3}"))
                    .contains("'deleted'", "'missed'");
        }
    }

    @Test
    void anAnswerThatNamesNoFieldIsAFailureAndNoMiss() {
        try (Routes routes = new Routes(
                on -> on.from("direct:wrapped").setBody(on.constant(Routes.json("{'data':{'v':1}}"))),
                Sheet.named("wrapped")
                        .key("k", FieldType.INT)
                        .data("v", FieldType.INT)
                        .loader("direct:wrapped")
                        .build())) {
            assertThatThrownBy(() -> routes.ask("cache:wrapped", "{'k':1}")).hasMessageContaining("names no field");
        }
    }
}
