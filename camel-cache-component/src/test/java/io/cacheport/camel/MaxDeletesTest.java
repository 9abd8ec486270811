package io.cacheport.camel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.sheet.SheetException;
import io.cacheport.table.Fault;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A new table that would delete too much is refused whole. */
class MaxDeletesTest {
    private static final AtomicReference<String> source = new AtomicReference<>(table(0, 20, 0));

    @AutoClose
    private static final Routes routes = new Routes(
            on -> on.from("direct:table").bean(source, "get"),
            sheet("one").build(),
            sheet("four").shards(4).build(),
            sheet("sourced")
                    .shards(4)
                    .source("direct:table")
                    .set("source.maxDeletes", 2)
                    .build());

    private static SheetBuilder sheet(String name) {
        return Sheet.named(name).key("k", FieldType.INT).data("v", FieldType.INT);
    }

    private static String table(int from, int to, int value) {
        return IntStream.range(from, to)
                .mapToObj(k -> "{\"k\":" + k + ",\"v\":" + value + "}")
                .collect(Collectors.joining());
    }

    @ParameterizedTest
    @CsvSource({"one,0,0", "one,3,3", "one,10%,2", "four,3,3", "four,10%,2", "four,14.9%,2", "four,15%,3"})
    void theLimitHoldsForTheWholeTableAndARefusalChangesNothing(String cache, String limit, int most) {
        String replace = "cache:" + cache + ":replace";
        String limited = replace + "?maxDeletes=" + limit + "&onReject=throw";
        routes.ask(replace, table(0, 20, 0));
        String before = routes.export(cache);

        assertThatThrownBy(() -> routes.ask(limited, table(most + 1, 99, 1)))
                .isInstanceOfSatisfying(
                        CacheRejectedException.class, e -> assertThat(e.code()).isEqualTo(Fault.Code.CONFLICT))
                .hasMessageContainingAll("delete " + (most + 1) + " of 20", limit);

        assertThat(routes.export(cache)).isEqualTo(before);
        assertThat(routes.ask(limited, table(most, 99, 1))).contains("'deleted':" + most + "}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"one", "four"})
    void aRepeatIsAnsweredThoughItWouldNowDeleteTooMuch(String cache) {
        String replace = "cache:" + cache + ":replace";
        Map<String, Object> headers = Map.of(CacheConstants.REQUEST_ID, "monday", CacheConstants.MAX_DELETES, 1);
        routes.ask(replace, table(0, 20, 0));
        assertThatThrownBy(() -> routes.ask(replace, table(2, 20, 0), headers)).hasMessageContaining("maxDeletes");
        String first = routes.ask(replace, table(1, 20, 0), headers);
        routes.ask("cache:" + cache, table(20, 30, 0));

        assertThat(routes.ask(replace, table(1, 20, 0), headers)).isEqualTo(first);
        assertThat(routes.size(cache)).isEqualTo(29);
    }

    @Test
    void anEntryThatIsWrittenJustBeforeTheSwapCounts() {
        String replace = "cache:one:replace";
        routes.ask(replace, table(0, 20, 0));
        CompletableFuture<?> writer = CompletableFuture.runAsync(() -> {
            for (int i = 0; i < 1000; i++) {
                routes.ask("cache:one", table(20, 21, 0));
                routes.ask("cache:one:delete", "{\"k\":20}");
            }
        });

        while (!writer.isDone()) {
            try {
                assertThat(routes.ask(replace + "?maxDeletes=0&onReject=throw", table(0, 20, 0)))
                        .contains("'deleted':0}");
            } catch (CacheRejectedException e) {
                assertThat(e).hasMessageContaining("delete 1 of 21");
            }
        }
        writer.join();
    }

    @Test
    void aSourceThatHasLostTooMuchLeavesTheTableAsItIs() {
        source.set(table(3, 20, 1));
        assertThatThrownBy(() -> routes.ask("cache:sourced:refresh", "")).hasMessageContaining("delete 3 of 20");
        assertThat(routes.export("sourced")).doesNotContain("'v':1");
        assertThat(routes.size("sourced")).isEqualTo(20);

        source.set(table(2, 20, 1));
        assertThat(routes.ask("cache:sourced:refresh", "")).contains("'deleted':2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-1", "1.5", "101%", "%", "some"})
    void aLimitIsANumberOrAShare(String limit) {
        assertThatThrownBy(() ->
                        routes.ask("cache:one:replace", table(0, 1, 0), Map.of(CacheConstants.MAX_DELETES, limit)))
                .hasMessageContainingAll("maxDeletes", limit);
        assertThatThrownBy(() -> sheet("a")
                        .source("direct:table")
                        .set("source.maxDeletes", limit)
                        .build())
                .isInstanceOf(SheetException.class)
                .hasMessageContainingAll("maxDeletes", limit);
    }
}
