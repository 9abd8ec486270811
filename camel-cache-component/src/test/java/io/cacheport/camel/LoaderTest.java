package io.cacheport.camel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Messages;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LoaderTest {
    private static final String ASK = "{'sku':'A','region':'EU'}";
    private static final String FOUND = "[{'index':0,'action':'found','entry':{'sku':'A','region':'EU','stock':7}}]";
    private static final List<Object> asked = new CopyOnWriteArrayList<>();
    private static final Set<Thread.State> WAITING = Set.of(Thread.State.WAITING, Thread.State.TIMED_WAITING);
    private static volatile Supplier<Object> source;

    @AutoClose
    private static final Routes routes = new Routes(
            on -> {
                on.from("direct:load").errorHandler(on.noErrorHandler()).process(exchange -> {
                    asked.add(exchange.getMessage().getBody());
                    exchange.getMessage().setBody(source.get());
                });
                on.from("direct:elsewhere").to("cache:pairs?loader=direct:load");
                on.from("direct:yonder").to("cache:stocks?loader=direct:load");
            },
            Messages.prices().loader("direct:load").build(),
            Messages.pairs().build(),
            Sheet.named("stocks")
                    .key("sku", FieldType.STRING)
                    .key("region", FieldType.STRING)
                    .data("price", FieldType.DECIMAL)
                    .data("stock", FieldType.INT)
                    .build());

    @BeforeEach
    void reset() {
        routes.ask("cache:prices:clear", "");
        asked.clear();
        source = () -> Map.of("stock", 7);
    }

    @Test
    void aFullKeyThatMissesIsLoadedOnceAndStored() {
        assertThat(routes.ask("cache:prices", ASK)).isEqualTo(FOUND);
        assertThat(routes.ask("cache:prices", ASK)).isEqualTo(FOUND);
        assertThat(asked).containsExactly(Map.of("sku", "A", "region", "EU"));
    }

    @Test
    void aLoaderOnOneEndpointServesTheWholeCache() {
        source = () -> "{\"v\":\"loaded\"}";
        assertThat(routes.ask("cache:pairs", "{'k':1}")).contains("found", "loaded");
    }

    @ParameterizedTest
    @ValueSource(strings = {"cache:prices", "cache:stocks"})
    void aWriteOverALoadedEntryIsSafeToRepeatWhereverItsLoaderIsNamed(String cache) {
        String write = "{'sku':'A','region':'EU','price':2}";
        Map<String, Object> id = Map.of(CacheConstants.REQUEST_ID, "once");
        String first = routes.ask(cache, write, id);
        assertThat(first).contains("'price':2", "'stock':7");
        assertThat(routes.ask(cache, write, id)).isEqualTo(first);
    }

    @Test
    void partialKeysOtherPortsAndKeysWrittenWholeLoadNothing() {
        routes.ask("cache:prices", "{'sku':'A'}");
        routes.ask("cache:prices:lookup", ASK);
        routes.ask("cache:prices:delete", ASK);
        routes.ask("cache:prices", "{'sku':'A','region':'EU','price':2,'stock':1}" + ASK);
        assertThat(asked).isEmpty();
    }

    @Test
    void amongWholeWritesOnlyTheKeysThatAreLookedUpFirstAreLoaded() {
        String write = "{'sku':'A','region':'EU','price':2,'stock':1}";
        String other = ASK.replace("'A'", "'B'");
        assertThat(routes.ask("cache:prices", write + ASK + other + other + write.replace("'A'", "'B'")))
                .contains("'index':3,'action':'found','entry':{'sku':'B','region':'EU','stock':7}")
                .doesNotContain("missed");
        assertThat(routes.ask("cache:prices", other + write + ASK)).doesNotContain("missed");
        assertThat(asked).containsExactly(Map.of("sku", "B", "region", "EU"));
    }

    @Test
    void noAnswerIsAMiss() {
        Stream.of(null, "", "[]", List.of(), Map.of("sku", "A")).forEach(nothing -> {
            source = () -> nothing;
            assertThat(routes.ask("cache:prices", ASK)).contains("missed");
        });
        assertThat(routes.size("prices")).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"throw", "{'stock':'many'}", "{'sku':'B','stock':1}", "[{'stock':1},{'stock':2}]"})
    void aFailedLoadIsAFailureThatStoresNothingOfItsMessage(String answer) {
        source = () -> answer.equals("throw") ? Integer.valueOf(answer) : Routes.json(answer);
        assertThatThrownBy(() -> routes.ask("cache:prices", "{'sku':'Z','region':'EU','price':2,'stock':1}" + ASK))
                .isNotInstanceOf(CacheRejectedException.class)
                .hasMessageContaining("the loader failed for sku=\"A\", region=\"EU\"");
        assertThat(routes.size("prices")).isZero();
    }

    @Test
    void fiftyThreadsThatMissOneKeyLoadItOnce() {
        CompletableFuture<Object> answer = new CompletableFuture<>();
        source = answer::join;
        List<Thread> callers = new CopyOnWriteArrayList<>();
        ExecutorService threads = Executors.newCachedThreadPool();
        List<CompletableFuture<String>> replies = Stream.generate(() -> CompletableFuture.supplyAsync(
                        () -> {
                            callers.add(Thread.currentThread());
                            return routes.ask("cache:prices", ASK);
                        },
                        threads))
                .limit(50)
                .toList();
        threads.shutdown();
        await().until(() ->
                callers.size() == 50 && callers.stream().allMatch(thread -> WAITING.contains(thread.getState())));

        answer.complete(Map.of("stock", 7));

        assertThat(replies).extracting(CompletableFuture::join).containsOnly(FOUND);
        assertThat(asked).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            input  | {'sku':'A','region':'EU','stock':1} | 'stock':1
            delete | {'sku':'A','region':'EU'}           | missed
            delete | {'region':'EU','$match':true}       | missed
            delete | {'$all':true}                       | missed
            clear  | {}                                  | missed
            delete | {'region':'US','$match':true}       | 'stock':7
            input  | {'sku':'B','region':'EU','stock':1} | 'stock':7
            """)
    void aLoadNeverOverwritesAChangeOfItsKeyThatCameAfterItBegan(String port, String change, String afterwards) {
        source = () -> {
            routes.ask("cache:prices:" + port, change);
            return Map.of("stock", 7);
        };
        assertThat(routes.ask("cache:prices", ASK)).contains("found");
        assertThat(routes.ask("cache:prices:lookup", ASK)).contains(afterwards);
    }
}
