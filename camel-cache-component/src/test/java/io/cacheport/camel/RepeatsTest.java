package io.cacheport.camel;

import static io.cacheport.camel.CacheConstants.REPEAT;
import static io.cacheport.camel.CacheConstants.REQUEST_ID;
import static io.cacheport.camel.Routes.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.engine.Counter;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.camel.Exchange;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A repeat succeeds, and can be told from a first sending. */
class RepeatsTest {
    private static final List<Boolean> marksOnOutput = new CopyOnWriteArrayList<>();

    @AutoClose
    private static final Routes routes = new Routes(
            on -> {
                on.from("cache:one:output")
                        .process(copy -> marksOnOutput.add(copy.getMessage().getHeader(REPEAT) != null));
                on.from("direct:source").setBody(on.constant(json("{'k':1,'v':'a'}")));
            },
            pairs("one").build(),
            pairs("eight").shards(8).build(),
            pairs("own").scope(Sheet.Scope.NODE).build(),
            pairs("loaded").source("direct:source").build(),
            pairs("large").build(),
            pairs("replayed").build(),
            Sheet.parse(json("{'name':'files','kind':'documents'}")));

    private static SheetBuilder pairs(String name) {
        return Sheet.named(name).key("k", FieldType.INT).data("v", FieldType.STRING);
    }

    private static long repeats(String cache) {
        return routes.component.cache(cache).count(Counter.REPEATS);
    }

    @ParameterizedTest
    @CsvSource({
        "one,input", "one,put", "one,delete", "one,replace", "one,clear", "one,put?toHeader=reply",
        "eight,input", "eight,delete", "eight,replace", "eight,clear", "own,clear", "loaded,refresh",
        "files,save?key=a", "files,delete?key=a", "files,clear"
    })
    void onlyARepeatIsMarkedAndCounted(String cache, String port) {
        String uri = "cache:" + cache + ":" + port;
        String body = json("[{'k':1,'v':'a'},{'k':2,'v':'b'},{'k':3,'v':'c'}]");
        String sent = port.equals("delete") ? body.replaceAll(",\"v\":\".\"", "") : body;
        long before = repeats(cache);
        marksOnOutput.clear();

        Exchange first = routes.send(uri, sent, Map.of(REQUEST_ID, uri, REPEAT, true));
        Exchange second = routes.send(uri, sent, Map.of(REQUEST_ID, uri));

        assertThat(first.getException()).isNull();
        assertThat(second.getException()).isNull();
        assertThat(first.getMessage().getHeaders()).doesNotContainKey(REPEAT);
        assertThat(second.getMessage().getHeaders()).containsEntry(REPEAT, true);
        assertThat(second.getMessage().getBody()).isEqualTo(first.getMessage().getBody());
        assertThat(repeats(cache)).isEqualTo(before + 1);
        assertThat(marksOnOutput).isEqualTo(cache.equals("one") ? List.of(false, true) : List.of());
    }

    @ParameterizedTest
    @CsvSource({"one:lookup,{\"k\":1}", "one:input,{", "files:read?key=a,''"})
    void aLookupOrARejectionRemovesTheMarkOfAnEarlierStep(String port, String body) {
        assertThat(routes.send("cache:" + port, body, Map.of(REPEAT, true))
                        .getMessage()
                        .getHeaders())
                .doesNotContainKey(REPEAT);
    }

    @Test
    void aRepeatWhoseReplyIsGoneGetsItsEntriesAsTheyStand() {
        routes.ask("cache:large", "{'k':1,'v':'first'}", Map.of(REQUEST_ID, "first"));
        for (int i = 0; i < 10; i++) {
            routes.ask("cache:large", "{'k':2,'v':'" + (i + "x".repeat(1 << 20)) + "'}", Map.of(REQUEST_ID, "" + i));
        }
        routes.ask("cache:large", "{'k':1,'v':'later'}");

        assertThat(routes.ask("cache:large", "{'k':1,'v':'first'}", Map.of(REQUEST_ID, "first")))
                .isEqualTo("[{'index':0,'action':'updated','entry':{'k':1,'v':'later'}}]");
        assertThat(repeats("large")).isOne();
    }

    @Test
    void eachLongRunIsLoggedOnce() {
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        PrintStream usual = System.err;
        System.setErr(new PrintStream(log, true, UTF_8));
        try {
            for (int run : new int[] {900, 2500, 900, 1100}) {
                for (int i = 0; i < run; i++) {
                    routes.ask("cache:replayed", "{'k':1,'v':'a'}", Map.of(REQUEST_ID, "id"));
                }
                routes.clock.skip(Duration.ofMinutes(2));
            }
        } finally {
            System.setErr(usual);
        }
        assertThat(log.toString(UTF_8).lines().filter(line -> line.contains("Cache replayed")))
                .hasSize(2)
                .allMatch(line -> line.contains("forgetIds=true"));
    }
}
