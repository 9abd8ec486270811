package io.cacheport.camel;

import static io.cacheport.camel.Routes.PRICES;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.camel.AggregationStrategy;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.builder.AggregationStrategies;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.SplitDefinition;
import org.apache.camel.support.processor.idempotent.MemoryIdempotentRepository;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A rejection that the {@code error} route takes ends one part of a message, and nothing else. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RejectedPartsTest {
    private static final String GOOD = Routes.json("{'sku':'A','region':'EU','price':1}");
    private static final String BAD = Routes.json("{'sku':'A','region':'EU','prise':1}");

    private final List<String> seen = new CopyOnWriteArrayList<>();

    @AutoClose
    private final Routes routes = new Routes(
            on -> {
                on.from("cache:prices:error").process(note("error"));
                on.from("direct:good").setBody(on.constant(GOOD)).to("direct:write");
                on.from("direct:bad").setBody(on.constant(BAD)).to("direct:write");
                on.from("seda:bad").to("direct:bad");
                on.from("direct:write").to("cache:prices").process(note("part"));
            },
            PRICES);

    private Processor note(String what) {
        return exchange -> seen.add(what);
    }

    private static RouteDefinition in(RouteBuilder on) {
        return on.from("direct:in").routeId("in");
    }

    @AfterEach
    void removeTheRoute() throws Exception {
        routes.context.getRouteController().stopRoute("in");
        routes.context.removeRoute("in");
    }

    private Exchange send(Object body, Map<String, Object> headers) {
        seen.clear();
        return routes.send("direct:in", body, headers);
    }

    private void assertAllButTheRejectedPartGoOn(Exchange sent) {
        assertThat(sent.getException()).isNull();
        assertThat(seen).containsExactlyInAnyOrder("error", "part", "part", "parent");
    }

    private static <T> List<T> among(T good, T bad, int place) {
        List<T> parts = new ArrayList<>(List.of(good, good));
        parts.add(place, bad);
        return parts;
    }

    static Stream<Named<Consumer<SplitDefinition>>> splits() {
        AggregationStrategy first = (before, part) -> before == null ? part : before;
        return Stream.of(
                Named.of("plain", split -> {}),
                Named.of("stopOnException", SplitDefinition::stopOnException),
                Named.of("streaming", split -> split.streaming().stopOnException()),
                Named.of("parallel", split -> split.parallelProcessing().stopOnException()),
                Named.of("shareUnitOfWork", split -> split.shareUnitOfWork().stopOnException()),
                Named.of("latest", split -> split.aggregationStrategy(AggregationStrategies.useLatest())),
                Named.of("first", split -> split.aggregationStrategy(first)),
                Named.of("grouped", split -> split.aggregationStrategy(AggregationStrategies.groupedBody())));
    }

    @ParameterizedTest
    @MethodSource("splits")
    void theOtherPartsOfASplitAndItsParentGoOn(Consumer<SplitDefinition> options) {
        routes.add(on -> {
            SplitDefinition split = in(on).split(on.body());
            options.accept(split);
            split.to("cache:prices").process(note("part")).end().process(note("parent"));
        });
        for (int bad = 0; bad < 3; bad++) {
            assertAllButTheRejectedPartGoOn(send(among(GOOD, BAD, bad), Map.of()));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"to", "enrich", "routingSlip", "seda"})
    void aPartEndsHoweverItReachedTheCache(String way) {
        routes.add(on -> {
            SplitDefinition split = in(on).split(on.body()).stopOnException();
            switch (way) {
                case "to" -> split.toD("direct:${body}");
                case "enrich" -> split.enrich().simple("direct:${body}");
                case "routingSlip" -> split.routingSlip(on.simple("direct:${body}"));
                default ->
                    split.choice()
                            .when(on.body().isEqualTo("bad"))
                            .to("seda:bad?waitForTaskToComplete=Always")
                            .otherwise()
                            .to("direct:good");
            }
            split.process(note("later")).end().process(note("parent"));
        });
        send(List.of("good", "bad", "good"), Map.of());
        assertThat(seen).containsExactly("part", "later", "error", "part", "later", "parent");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void theOtherBranchesOfAMulticastAndItsParentGoOn(int bad) {
        routes.add(on -> in(on).multicast()
                .stopOnException()
                .to(among("direct:good", "direct:bad", bad).toArray(String[]::new))
                .end()
                .process(note("parent")));
        assertAllButTheRejectedPartGoOn(send("", Map.of()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"direct:bad", "cache:prices", "seda:bad?waitForTaskToComplete=Always"})
    void theOtherRecipientsOfAListAndItsParentGoOn(String rejecting) {
        routes.add(on ->
                in(on).recipientList(on.header("to")).stopOnException().end().process(note("parent")));
        for (int bad = 0; bad < 3; bad++) {
            assertAllButTheRejectedPartGoOn(send(BAD, Map.of("to", among("direct:good", rejecting, bad))));
        }
    }

    @Test
    void thePartsOfNestedSplitsGoOn() {
        routes.add(on -> in(on).split(on.body(), AggregationStrategies.useLatest())
                .stopOnException()
                .split(on.body(), AggregationStrategies.useLatest())
                .stopOnException()
                .to("direct:write")
                .end()
                .process(note("middle"))
                .end()
                .process(note("parent")));
        send(List.of(List.of(GOOD, BAD), List.of(BAD, GOOD)), Map.of());
        assertThat(seen).containsExactly("part", "error", "middle", "error", "part", "middle", "parent");
    }

    @Test
    void aRejectedPartSkipsALaterTryButNotItsOnCompletion() {
        routes.add(on -> {
            on.from("direct:completing")
                    .onCompletion()
                    .process(note("completion"))
                    .end()
                    .to("cache:prices");
            in(on).split(on.body())
                    .stopOnException()
                    .to("direct:completing")
                    .doTry()
                    .process(note("try"))
                    .doFinally()
                    .process(note("finally"));
        });
        send(List.of(BAD, GOOD), Map.of());
        assertThat(seen).containsExactly("error", "completion", "try", "finally", "completion");
    }

    @Test
    void aSplitInTheOnCompletionOfARejectedMessageRunsWhole() {
        routes.add(on -> in(on).onCompletion()
                .split(on.constant(List.of(1, 2)))
                .process(note("part"))
                .process(note("later"))
                .end()
                .end()
                .to("cache:prices"));
        send(BAD, Map.of());
        assertThat(seen).containsExactly("error", "part", "later", "part", "later");
    }

    @Test
    void aFailureThatIsContinuedEndsOnlyItsPartIfItsHandlerIsRejected() {
        routes.add(on -> {
            on.onException(IllegalStateException.class).continued(true).to("cache:prices");
            in(on).split(on.body())
                    .stopOnException()
                    .throwException(new IllegalStateException("down"))
                    .process(note("part"))
                    .end()
                    .process(note("parent"));
        });
        assertAllButTheRejectedPartGoOn(send(List.of(GOOD, BAD, GOOD), Map.of()));
    }

    @Test
    void aSplitInAFailureHandlerGoesOnAndTheFailureStays() {
        routes.add(on -> {
            on.onException(IllegalStateException.class)
                    .split(on.body(), AggregationStrategies.useLatest())
                    .stopOnException()
                    .to("cache:prices")
                    .process(note("part"))
                    .end()
                    .process(note("parent"));
            in(on).throwException(new IllegalStateException("down"));
        });
        for (int bad = 0; bad < 3; bad++) {
            assertThat(send(among(GOOD, BAD, bad), Map.of()).getException()).hasMessage("down");
            assertThat(seen).containsExactlyInAnyOrder("error", "part", "part", "parent");
        }
    }

    @Test
    void aLaterFailureOfTheParentStillReachesItsHandler() {
        routes.add(on -> {
            on.onException(IllegalStateException.class).handled(true).process(note("handler"));
            in(on).split(on.body(), AggregationStrategies.useLatest())
                    .to("cache:prices")
                    .end()
                    .throwException(new IllegalStateException("down"));
        });
        assertThat(send(List.of(GOOD, BAD), Map.of()).getException()).isNull();
        assertThat(seen).containsExactly("error", "handler");
    }

    @Test
    void aRealFailureOfALaterPartStillStopsTheSplit() {
        routes.add(on -> in(on).split(on.body())
                .stopOnException()
                .to("direct:write")
                .throwException(new IllegalStateException("down"))
                .end()
                .process(note("parent")));
        assertThat(send(List.of(BAD, GOOD, GOOD), Map.of()).getException()).hasRootCauseMessage("down");
        assertThat(seen).containsExactly("error", "part");
    }

    @Test
    void anIdempotentConsumerTakesARejectedPartAgainOnceItIsMended() {
        routes.add(on -> in(on).split(on.body())
                .stopOnException()
                .idempotentConsumer(on.constant("id"), new MemoryIdempotentRepository())
                .to("direct:write"));
        send(List.of(BAD, GOOD, GOOD), Map.of());
        assertThat(seen).containsExactly("error", "part");
    }
}
