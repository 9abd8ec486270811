package io.cacheport.camel;

import static org.apache.camel.builder.Builder.body;
import static org.apache.camel.builder.Builder.simple;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Fault;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.apache.camel.Exchange;
import org.apache.camel.model.ProcessorDefinition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Messages whose parts differ from one delivery to the next. A part {@code p5} adds 5 to p, and {@code p5!} fails first. */
class ReorderedPartsTest {
    @AutoClose
    private static final Broker broker = new Broker();

    @AutoClose
    private static final Routes routes = Routes.with(
            broker::connect,
            Sheet.parse(Routes.json("""
                    {'name':'sums','fields':[{'name':'k','type':'string','key':true},{'name':'amount','type':'long'},
                     {'name':'seen','type':'string'},
                     {'name':'v','type':'long','compute':'COALESCE(_cacheValue,0)+amount'}]}""")),
            Sheet.named("spread")
                    .key("k", FieldType.STRING)
                    .data("v", FieldType.LONG)
                    .shards(8)
                    .build(),
            Sheet.parse("{\"name\":\"files\",\"kind\":\"documents\"}"));

    private static final AtomicInteger names = new AtomicInteger();

    private final String name = "parts" + names.incrementAndGet();

    @AfterEach
    void reset() throws Exception {
        routes.context.getRouteController().stopAllRoutes();
        routes.context.getRouteController().removeAllRoutes();
        broker.dropSessions();
        routes.component
                .caches()
                .forEach(cache -> routes.ask("cache:" + cache.sheet().name() + ":clear", ""));
    }

    private static Map<String, Object> amountOf(String part) {
        if (part.endsWith("!")) {
            throw new IllegalStateException(part);
        }
        return Map.of("k", part.substring(0, 1), "amount", part.substring(1), "seen", "" + System.nanoTime());
    }

    private static String values(String cache) {
        Map<Object, Object> values = new TreeMap<>();
        routes.template
                .requestBody("cache:" + cache, Map.of("$all", true), CacheReply.class)
                .entries()
                .forEach(entry -> values.put(entry.get("k"), entry.get("v")));
        return values.entrySet().stream()
                .map(entry -> "" + entry.getKey() + entry.getValue())
                .collect(Collectors.joining(" "));
    }

    /** Has a queue deliver one message once for each list of parts, which the steps get as their body. */
    private void deliver(String deliveries, BiConsumer<ProcessorDefinition<?>, List<String>> steps) {
        List<String> lists = List.of(deliveries.split(" / ", -1));
        AtomicInteger delivery = new AtomicInteger();
        routes.add(builder -> {
            ProcessorDefinition<?> route = builder.from("jms:" + name)
                    .errorHandler(builder.noErrorHandler())
                    .setBody(exchange ->
                            List.of(lists.get(delivery.getAndIncrement()).split(" ", -1)));
            steps.accept(route, lists);
            route.process(exchange -> {
                if (delivery.get() < lists.size()) {
                    throw new IllegalStateException("not yet");
                }
            });
        });
        routes.template.sendBody("jms:" + name, "");
        await().until(() -> delivery.get() == lists.size() && broker.isEmpty(name));
    }

    @ParameterizedTest
    @CsvSource({
        "p1 / q2 p1 / r4 q2, p1 q2 r4",
        "p1 q2 / r4 / q2 r4 p1, p1 q2 r4",
        "p5 p7 / p7 p5 p9, p21",
        "p5 p7 q1 / p7 q1 p5, p12 q1",
        "p5 p7 / p7 p9 p5, p21",
        "p5! p7 / p5 p7, p12",
        "p1! p1 p1! / p1 p1! p1 / p1 p1 p1, p3",
        "p5 q7 / p6 q8, p5 q7",
        "p5 p7! p9 / q1 p7 p9 p5, p21 q1"
    })
    void eachPartCountsOnce(String deliveries, String totals) {
        for (boolean parallel : List.of(false, true)) {
            new ReorderedPartsTest()
                    .deliver(
                            deliveries,
                            (route, lists) -> route.split(body())
                                    .parallelProcessing(parallel)
                                    .setBody(exchange ->
                                            amountOf(exchange.getIn().getBody(String.class)))
                                    .to("cache:sums"));

            assertThat(values("sums")).as("parallel: %s", parallel).isEqualTo(totals);
            routes.ask("cache:sums:clear", "");
        }
    }

    @Test
    void roundsOfALoopAreMatchedByTheirKeys() {
        deliver("p1 / q2 p1 / r4 q2", (route, lists) -> {
            route.setProperty("parts", body());
            route.loop(simple("${body.size()}"))
                    .setBody(exchange -> amountOf((String) exchange.getProperty("parts", List.class)
                            .get(exchange.getProperty(Exchange.LOOP_INDEX, int.class))))
                    .to("cache:sums");
        });

        assertThat(values("sums")).isEqualTo("p1 q2 r4");
    }

    @Test
    void onSeveralShardsAPartKeepsItsFirstValueAndNoneIsLost() {
        deliver(
                "p1 / q2 p9 / r4 q9",
                (route, lists) -> route.split(body())
                        .to("cache:spread:put?key=${body.substring(0,1)}&data.v=${body.substring(1)}"));

        assertThat(values("spread")).isEqualTo("p1 q2 r4");
    }

    @Test
    void noDocumentIsTakenForAnother() {
        deliver("p / q p / r q", (route, lists) -> route.split(body()).to("cache:files:save?key=${body}"));

        assertThat(routes.size("files")).isEqualTo(3);
    }

    private Exchange sendBatch(String parts, Map<String, Object> headers) {
        return routes.send("direct:" + name, List.of(parts.split(" ", -1)), headers);
    }

    /** A part is its id, a colon, and its amounts with commas between. */
    private void nameEachPart() {
        routes.add(builder -> builder.from("direct:" + name)
                .split(body())
                .setHeader(CacheConstants.REQUEST_ID)
                .body(String.class, part -> name + part.replaceFirst(":.*", ""))
                .split(simple("${body.replaceFirst('.*:', '')}"), ",")
                .to("cache:sums:put?key=${body.substring(0,1)}&data.amount=${body.substring(1)}"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anIdThatIsSetInsideASplitNamesItsPartInAnyBatch(boolean hasOuterId) {
        nameEachPart();

        sendBatch("a:p1 b:p1,p1,q2", hasOuterId ? Map.of(CacheConstants.REQUEST_ID, name + 1) : Map.of());
        Exchange second = sendBatch(
                "c:p1 d:r4 b:q2,p1,p1 a:p1 c:p1", hasOuterId ? Map.of(CacheConstants.REQUEST_ID, name + 2) : Map.of());

        assertThat(second.getException()).isNull();
        assertThat(values("sums")).isEqualTo("p4 q2 r4");
    }

    @Test
    void twoPartsOfOneDeliveryThatAreGivenOneIdClash() {
        AtomicInteger clashes = new AtomicInteger();
        routes.add(builder -> builder.from("cache:sums:error")
                .filter(simple("${header.CamelCacheErrorCode} == 'id-reused'"))
                .process(exchange -> clashes.incrementAndGet()));

        deliver(
                "p1 q2",
                (route, lists) -> route.split(body())
                        .setHeader(CacheConstants.REQUEST_ID, simple(name))
                        .setBody(exchange -> amountOf(exchange.getIn().getBody(String.class)))
                        .to("cache:sums"));

        assertThat(clashes).hasValue(1);
    }

    @Test
    void aSendersIdOnTheSameAmountsOfOneKeyInAnotherOrderIsARepeat() {
        routes.add(builder -> builder.from("direct:" + name)
                .split(body())
                .to("cache:sums:put?key=${body.substring(0,1)}&data.amount=${body.substring(1)}"));

        sendBatch("p1 p2 p4", Map.of(CacheConstants.REQUEST_ID, name));
        Exchange again = sendBatch("p4 p1 p2", Map.of(CacheConstants.REQUEST_ID, name));

        assertThat(again.getException()).isNull();
        assertThat(values("sums")).isEqualTo("p7");
    }

    @Test
    void aSendersIdOnOtherAmountsForTheSamePartIsAClash() {
        routes.add(builder -> builder.from("direct:" + name)
                .split(body())
                .to("cache:sums:put?key=${body.substring(0,1)}&data.amount=${body.substring(1)}"));

        sendBatch("p1 q2", Map.of(CacheConstants.REQUEST_ID, name));
        Exchange reused = sendBatch("p5 q2", Map.of(CacheConstants.REQUEST_ID, name));

        assertThat(reused.getException(CacheRejectedException.class).code()).isEqualTo(Fault.Code.ID_REUSED);
        assertThat(values("sums")).isEqualTo("p1 q2");
    }
}
