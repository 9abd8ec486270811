package io.cacheport.camel;

import static io.cacheport.camel.CacheConstants.FORGET_IDS;
import static io.cacheport.camel.CacheConstants.REPEAT;
import static io.cacheport.camel.CacheConstants.REQUEST_ID;
import static io.cacheport.camel.Routes.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheport.camel.identity.PlaceTracker;
import io.cacheport.engine.Counter;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.testing.TestKafka;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.camel.Exchange;
import org.apache.camel.builder.AdviceWith;
import org.apache.camel.builder.Builder;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.model.LogDefinition;
import org.apache.camel.model.SplitDefinition;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The options that say what counts once: {@code once}, {@code forgetIds} and {@code tracking}. */
class CountingOptionsTest {
    private static final String ENTRY = json("{'k':1,'v':'a'}");

    @AutoClose
    private static final Routes routes = new Routes(
            Routes.example("totals"),
            pairs("tried").build(),
            pairs("one").build(),
            pairs("eight").shards(8).build(),
            pairs("own").scope(Sheet.Scope.NODE).build(),
            Sheet.parse(json("{'name':'files','kind':'documents'}")));

    /** Adds a route with a choice and a split, and returns whether a message gets a place in it. */
    private static boolean followsParts(
            Consumer<RouteBuilder> before, Consumer<SplitDefinition> inSplit, Map<String, Object> headers) {
        String from = "direct:" + UUID.randomUUID();
        routes.add(on -> {
            before.accept(on);
            SplitDefinition split = on.from(from)
                    .choice()
                    .when(on.header("kind").isEqualTo("a"))
                    .log("${body}")
                    .otherwise()
                    .setHeader("lane", on.simple("${header.kind}"))
                    .end()
                    .split()
                    .tokenize(",");
            split.setProperty("seen", on.constant(true));
            inSplit.accept(split);
        });
        Exchange sent = routes.send(from, "a,b", headers);
        assertThat(sent.getException()).isNull();
        return sent.getProperty("CamelCachePlace") != null;
    }

    private static SheetBuilder pairs(String name) {
        return Sheet.named(name).key("k", FieldType.INT).data("v", FieldType.STRING);
    }

    private static boolean isRepeat(Routes to, String uri, String id) {
        Exchange sent = to.send(uri, ENTRY, Map.of(REQUEST_ID, id));
        assertThat(sent.getException()).isNull();
        return sent.getMessage().getHeader(REPEAT) != null;
    }

    @Test
    void aRouteThatCanReachNoCacheFollowsOnlyAMessageThatHasAnId() {
        assertThat(followsParts(on -> {}, split -> split.to("log:parts?level=OFF"), Map.of()))
                .isFalse();
        assertThat(followsParts(on -> on.errorHandler(on.noErrorHandler()), split -> {}, Map.of()))
                .isFalse();
        assertThat(followsParts(on -> {}, split -> {}, Map.of(REQUEST_ID, "a"))).isTrue();
    }

    @Test
    void aStepThatCouldReachACacheOrGiveAnIdHasItsRouteFollowed() {
        List<Consumer<SplitDefinition>> steps = List.of(
                split -> split.process(exchange -> {}),
                split -> split.filter(Builder.header("never")).to("direct:elsewhere"),
                split -> split.choice()
                        .when(Builder.header("never"))
                        .stop()
                        .otherwise()
                        .process(exchange -> {}),
                split -> split.filter(Builder.header("never")).toD("${header.never}"),
                split -> split.filter(exchange -> false).stop(),
                split -> split.filter(Builder.header("kind").isEqualTo(Builder.method(String.class, "valueOf(1)")))
                        .stop(),
                split -> split.setBody(Builder.simple("${body.trim()}")),
                split -> split.log("${body.trim()}"),
                split -> split.setHeader(REQUEST_ID, Builder.body()),
                split -> split.onPrepare(exchange -> {}),
                split -> split.aggregationStrategy((first, next) -> next),
                split -> split.doTry().stop().doCatch(Exception.class).to("cache:tried"));

        assertThat(steps).allMatch(step -> followsParts(on -> {}, step, Map.of()));
    }

    @Test
    void aHandlerThatCouldReachACacheHasItsRoutesFollowed() {
        List<Consumer<RouteBuilder>> handlers = List.of(
                on -> on.onException(Exception.class).to("cache:tried"),
                on -> on.onCompletion().process(exchange -> {}),
                on -> on.intercept().process(exchange -> {}),
                on -> on.errorHandler(on.deadLetterChannel("cache:tried")),
                on -> on.errorHandler(on.defaultErrorHandler().onRedelivery(exchange -> {})));

        assertThat(handlers).allMatch(handler -> followsParts(handler, split -> {}, Map.of()));
    }

    /** Counts how often Camel, or anyone else, looks into it. */
    public static final class WatchedLog extends LogDefinition {
        private int looks;

        WatchedLog() {
            super("part");
        }

        @Override
        public String getLogLanguage() {
            looks++;
            return super.getLogLanguage();
        }
    }

    private static int looksAtOneStepOf(int steps, Consumer<SplitDefinition> last) {
        WatchedLog watched = new WatchedLog();
        followsParts(
                on -> {},
                split -> {
                    split.addOutput(watched);
                    IntStream.range(1, steps).forEach(step -> split.removeHeader("none"));
                    last.accept(split);
                },
                Map.of());
        return watched.looks;
    }

    @Test
    void aRouteIsJudgedNoMoreOftenForHavingManySteps() {
        assertThat(looksAtOneStepOf(20, split -> {})).isEqualTo(looksAtOneStepOf(1, split -> {}));
        assertThat(looksAtOneStepOf(20, split -> split.process(exchange -> {})))
                .isEqualTo(looksAtOneStepOf(1, split -> split.process(exchange -> {})));
    }

    @Test
    void aRouteThatIsAdvisedToReachACacheIsFollowedFromThenOn() throws Exception {
        routes.add(on -> on.from("direct:advised")
                .routeId("advised")
                .split()
                .tokenize(",")
                .removeHeader("none")
                .id("inPart"));
        List<Object> places = new CopyOnWriteArrayList<>();
        AdviceWith.adviceWith(
                routes.context,
                "advised",
                false,
                advice -> advice.weaveById("inPart")
                        .before()
                        .process(part -> places.add(String.valueOf(part.getProperty("CamelCachePlace")))));
        routes.send("direct:advised", "a,b", Map.of());

        assertThat(places).hasSize(2).doesNotHaveDuplicates();
    }

    @Test
    void aStepThatIsNotOnceWritesOnEveryDeliveryAndTheOthersOnce() {
        routes.add(on -> {
            on.from("direct:tries")
                    .split(on.body().tokenize("\n"))
                    .to("cache:totals?once=false&toHeader=try")
                    .end()
                    .setBody(on.constant(Payments.of(100)))
                    .to("cache:totals");
            on.from("cache:totals:output").setBody(on.constant(ENTRY)).to("cache:tried");
        });
        for (int delivery = 0; delivery < 3; delivery++) {
            routes.ask("direct:tries", Payments.of(1).repeat(2), Map.of(REQUEST_ID, "tries"));
        }

        Cache after = routes.component.cache("tried");
        assertThat(after.count(Counter.ADDS) + after.count(Counter.UPDATES)).isEqualTo(3);
        assertThat(routes.ask("cache:totals", "{'account':'a'}")).contains("'total':106,");
        assertThat(isRepeat(routes, "cache:files:save?key=b&once=false", "tries"))
                .isFalse();
        assertThat(isRepeat(routes, "cache:files:save?key=b&once=false", "tries"))
                .isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "&batching=true&maxPollRecords=3"})
    @Tag("slow")
    void aReplayOfATopicIsAppliedAgainOnlyByAStepThatIsNotOnce(String options) throws Exception {
        TestKafka kafka = TestKafka.broker();
        String topic = kafka.newTopic(1);
        List.of(1, 1, 1).forEach(amount -> kafka.send(topic, "a", Payments.of(amount)));
        try (Payments payments = new Payments()) {
            for (String group : List.of(topic + "-first", topic + "-second")) {
                payments.add(on -> on.from(kafka.uri(topic, group) + options)
                        .to("cache:totals?once=false&toVariable=reply")
                        .to("cache:totals"));
                kafka.awaitCommitted(topic, group);
                payments.removeRoutes();
            }
            assertThat(payments.total()).isEqualTo(9);
        }
    }

    @ParameterizedTest
    @CsvSource({"one,input", "eight,input", "own,input", "files,save?key=a"})
    void aClearThatForgetsIdsLetsAReplayRebuildTheCacheAndKeepsItsOwnId(String cache, String port) {
        String write = "cache:" + cache + ":" + port;
        String clear = "cache:" + cache + ":clear";
        assertThat(isRepeat(routes, write, "write")).isFalse();
        assertThat(isRepeat(routes, clear, "plain")).isFalse();
        assertThat(isRepeat(routes, write, "write")).isTrue();

        assertThat(isRepeat(routes, clear + "?forgetIds=true", "forget")).isFalse();
        assertThat(isRepeat(routes, clear, "plain")).isFalse();
        assertThat(isRepeat(routes, write, "write")).isFalse();
        assertThat(isRepeat(routes, clear + "?forgetIds=true", "forget")).isTrue();
        assertThat(isRepeat(routes, write, "write")).isTrue();
        assertThat(routes.size(cache)).isOne();

        assertThat(routes.send(clear, "", Map.of(FORGET_IDS, true)).getMessage().getHeaders())
                .doesNotContainKey(FORGET_IDS);
        assertThat(isRepeat(routes, write, "write")).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"one:input", "files:save"})
    void forgetIdsIsRefusedOnAnotherPort(String port) {
        assertThatThrownBy(() -> routes.ask("cache:" + port + "?forgetIds=true", ENTRY))
                .hasStackTraceContaining("forgetIds is for clear");
    }

    @Test
    void forgottenIdsStayForgottenOverARestart(@TempDir Path folder) {
        for (int run = 0; run < 2; run++) {
            try (Routes stored = Routes.stored(
                    Routes.sqlite(folder.resolve("db")),
                    null,
                    none -> {},
                    pairs("kept").persist().build())) {
                assertThat(isRepeat(stored, "cache:kept", "write")).isFalse();
                assertThat(isRepeat(stored, "cache:kept:clear?forgetIds=true", "forget"))
                        .isEqualTo(run > 0);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void withoutTrackingNoStepIsInterceptedAGivenIdCountsOnceAndNoPartIsLost(boolean byProperty) {
        try (Routes plain = Routes.with(
                context -> {
                    if (byProperty) {
                        context.getPropertiesComponent().addInitialProperty("camel.component.cache.tracking", "false");
                    }
                },
                Routes.example("totals"))) {
            plain.component.setTracking(byProperty);
            List<String> callers = new CopyOnWriteArrayList<>();
            plain.add(on -> {
                on.from("direct:whole")
                        .to("cache:totals")
                        .process(exchange -> Arrays.stream(new Throwable().getStackTrace())
                                .forEach(frame -> callers.add(frame.getClassName())));
                on.from("direct:parts")
                        .split(on.body().tokenize("\n"))
                        .parallelProcessing()
                        .to("cache:totals");
                on.from("direct:both")
                        .to("cache:totals:input?toHeader=all")
                        .split(on.body().tokenize("\n"))
                        .to("cache:totals");
            });

            plain.ask("direct:whole", Payments.of(1), Map.of(REQUEST_ID, "a"));
            assertThat(plain.ask("direct:whole", Payments.of(1), Map.of(REQUEST_ID, "a")))
                    .contains("'total':1,");
            assertThat(callers).isNotEmpty().noneMatch(name -> name.startsWith(PlaceTracker.class.getName()));

            plain.ask("direct:parts", Payments.of(10).repeat(20), Map.of(REQUEST_ID, "b"));
            plain.ask("direct:both", Payments.of(1000).repeat(3), Map.of(REQUEST_ID, "c"));
            assertThat(plain.ask("cache:totals", "{'account':'a'}")).contains("'total':6201,");
        }
    }
}
