package io.cacheport.camel;

import static io.cacheport.camel.CacheConstants.REQUEST_ID;
import static io.cacheport.camel.CacheFunction.cache;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.apache.camel.builder.Builder.body;
import static org.apache.camel.builder.Builder.constant;
import static org.apache.camel.builder.Builder.header;
import static org.apache.camel.builder.Builder.simple;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.store.Members;
import jakarta.jms.Connection;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.camel.CamelContext;
import org.apache.camel.ConsumerTemplate;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.builder.AggregationStrategies;
import org.apache.camel.impl.engine.PooledExchangeFactory;
import org.apache.camel.impl.engine.PooledProcessorExchangeFactory;
import org.apache.camel.model.RouteDefinition;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.apache.qpid.jms.message.JmsMessageIDBuilder;
import org.apache.qpid.jms.policy.JmsDefaultMessageIDPolicy;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Transacted JMS routes whose last step fails at first, so that each message comes again. */
@Tag("slow")
class RedeliveryTest {
    private static final Broker broker = new Broker();
    private static final Routes routes = started(context -> {});
    private static final AtomicInteger queues = new AtomicInteger();

    private final String queue = "q" + queues.incrementAndGet();
    private final List<Object> lastBodies = new CopyOnWriteArrayList<>();

    private static Routes started(Consumer<CamelContext> setUp) {
        return Routes.with(
                setUp.andThen(broker::connect),
                Routes.example("totals"),
                Sheet.parse(Routes.example("totals").toJson().replace("\"totals\"", "\"hourly\"")),
                pairs("sums").data("v", FieldType.LONG).build(),
                pairs("stamps").data("v", FieldType.STRING).build(),
                pairs("spread").data("v", FieldType.STRING).shards(8).build(),
                Sheet.parse("{\"name\":\"files\",\"kind\":\"documents\"}"));
    }

    private static SheetBuilder pairs(String name) {
        return Sheet.named(name).key("k", FieldType.STRING);
    }

    @AfterAll
    static void stop() {
        routes.close();
        broker.close();
    }

    @AfterEach
    void reset() throws Exception {
        routes.context.getRouteController().stopAllRoutes();
        routes.context.getRouteController().removeAllRoutes();
        broker.dropSessions();
        routes.component
                .caches()
                .forEach(cache -> routes.ask("cache:" + cache.sheet().name() + ":clear", ""));
    }

    private static Processor pay(String account, int amount) {
        return exchange -> exchange.getMessage().setBody(Map.of("account", account, "amount", amount));
    }

    private static Map<String, Integer> totals(Routes in) {
        Map<String, Integer> totals = new TreeMap<>();
        for (String cache : List.of("totals", "hourly", "sums")) {
            for (Map<String, Object> entry : in.template
                    .requestBody("cache:" + cache, Map.of("$all", true), CacheReply.class)
                    .entries()) {
                totals.put(
                        (String) entry.getOrDefault("account", entry.get("k")),
                        ((Number) entry.getOrDefault("total", entry.get("v"))).intValue());
            }
        }
        return totals;
    }

    /** Adds a route whose last step fails until a message has come so many times. */
    private void add(Routes to, String from, int deliveries, Consumer<RouteDefinition> steps) {
        to.add(on -> {
            RouteDefinition route = on.from(from);
            steps.accept(route);
            route.process(exchange -> {
                lastBodies.add(exchange.getMessage().getBody());
                if (exchange.getMessage().getHeader("JMSXDeliveryCount", int.class) < deliveries) {
                    throw new IllegalStateException("not yet");
                }
            });
        });
    }

    private void deliverTwice(int messages, Consumer<RouteDefinition> steps) {
        add(routes, "jms:" + queue, 2, steps);
        for (int i = 0; i < messages; i++) {
            routes.template.sendBody("jms:" + queue, "{\"account\":\"a\",\"amount\":10}");
        }
        settle(2 * messages);
    }

    private void settle(int deliveries) {
        await().pollInterval(5, MILLISECONDS).atMost(60, SECONDS).untilAsserted(() -> {
            assertThat(lastBodies).hasSize(deliveries);
            assertThat(broker.isEmpty(queue)).isTrue();
        });
    }

    record Shape(String name, int messages, Map<String, Integer> totals, Consumer<RouteDefinition> steps) {
        @Override
        public String toString() {
            return name;
        }
    }

    static Stream<Arguments> shapes() {
        var three = constant(List.of(1, 1, 1));
        var addTen = simple("${sum(${variable._cacheValue}, 10)}");
        return Stream.of(
                        new Shape("payments", 10, Map.of("a", 100), route -> route.to("cache:totals")),
                        new Shape(
                                "enrich first",
                                10,
                                Map.of("a", 100),
                                route -> route.to("cache:stamps:enrich").to("cache:totals")),
                        new Shape(
                                "two caches",
                                10,
                                Map.of("a", 100, "h", 100),
                                route -> route.to("cache:totals")
                                        .process(pay("h", 10))
                                        .to("cache:hourly")),
                        new Shape(
                                "two functions",
                                10,
                                Map.of("a", 100, "h", 100),
                                route -> route.setHeader("a", cache("sums", "a", addTen))
                                        .setHeader("h", cache("sums", "h", addTen))),
                        new Shape(
                                "a function in a function",
                                1,
                                Map.of("a", 10, "b", 20, "10", 20),
                                route -> route.setHeader("a", cache("sums", "a", addTen))
                                        .setHeader(
                                                "b",
                                                cache("sums", cache("sums", "b", addTen), cache("sums", "b", addTen)))),
                        new Shape(
                                "debits, then credits",
                                1,
                                Map.of("debit", -15, "credit", 15),
                                route -> route.split(three)
                                        .process(pay("debit", -5))
                                        .to("cache:totals")
                                        .end()
                                        .split(three)
                                        .process(pay("credit", 5))
                                        .to("cache:totals")
                                        .end()),
                        new Shape(
                                "two equal splits",
                                1,
                                Map.of("a", 6),
                                route -> route.split(three)
                                        .process(pay("a", 1))
                                        .to("cache:totals")
                                        .end()
                                        .split(three)
                                        .process(pay("a", 1))
                                        .to("cache:totals")
                                        .end()),
                        new Shape(
                                "a loop of copies",
                                1,
                                Map.of("a", 30),
                                route -> route.loop(3).copy().to("cache:totals").end()),
                        new Shape(
                                "a loop",
                                1,
                                Map.of("a", 3),
                                route -> route.loop(3)
                                        .process(pay("a", 1))
                                        .to("cache:totals")
                                        .end()),
                        new Shape(
                                "multicast",
                                1,
                                Map.of("a", 1, "b", 2),
                                route -> route.multicast()
                                        .parallelProcessing()
                                        .pipeline()
                                        .process(pay("a", 1))
                                        .to("cache:totals")
                                        .end()
                                        .pipeline()
                                        .process(pay("b", 2))
                                        .to("cache:totals")
                                        .end()
                                        .end()),
                        new Shape(
                                "one recipient twice",
                                1,
                                Map.of("a", 20),
                                route -> route.recipientList(constant("cache:totals,cache:totals"))
                                        .parallelProcessing()
                                        .end()),
                        new Shape(
                                "wire taps",
                                1,
                                Map.of("a", 1, "b", 2),
                                route -> route.process(pay("a", 1))
                                        .wireTap("cache:totals")
                                        .end()
                                        .process(pay("b", 2))
                                        .wireTap("cache:totals")
                                        .end()))
                .flatMap(shape -> Stream.of(Arguments.of(shape, false), Arguments.of(shape, true)));
    }

    @ParameterizedTest(name = "{0}, with an id: {1}")
    @MethodSource("shapes")
    void everyWriteCountsOnce(Shape shape, boolean hasId) throws Exception {
        deliverTwice(shape.messages, route -> {
            if (hasId) {
                route.setHeader(REQUEST_ID, header("JMSMessageID"));
            }
            shape.steps.accept(route);
        });
        routes.context.getRouteController().stopAllRoutes(); // which waits for wire taps
        assertThat(totals(routes)).isEqualTo(shape.totals);
    }

    @ParameterizedTest
    @CsvSource({"stamps, ''", "stamps, ${header.JMSMessageID}", "stamps, payment 1", "spread, ''", "spread, payment 2"})
    void aRedeliveryWhoseEntriesDifferIsAnsweredAsAtFirst(String cache, String id) {
        deliverTwice(
                1,
                route -> route.setHeader(REQUEST_ID, simple(id.isEmpty() ? "${null}" : id))
                        .setBody(simple("{\"k\":\"${uuid}\",\"v\":\"${date:now}\"}".repeat(3)
                                + "{\"k\":\"same\",\"v\":\"${uuid}\"}"))
                        .to("cache:" + cache));
        assertThat(lastBodies.get(1)).isEqualTo(lastBodies.get(0));
        assertThat(routes.size(cache)).isEqualTo(4);
    }

    @Test
    void aRedeliveredDocumentThatDiffersIsAnsweredAsAtFirst() {
        deliverTwice(1, route -> route.setBody(simple("${uuid}")).to("cache:files:save?key=${uuid}"));
        assertThat(lastBodies.get(1)).isEqualTo(lastBodies.get(0));
        assertThat(routes.size("files")).isEqualTo(1);
    }

    @Test
    void aSendersIdJoinsItsMessagesAndIsRefusedForOtherEntriesHoweverOftenTheyCome() {
        add(
                routes,
                "jms:" + queue,
                2,
                route -> route.setHeader(REQUEST_ID, constant(queue))
                        .doTry()
                        .to("cache:totals")
                        .setBody(constant("booked"))
                        .doCatch(CacheRejectedException.class)
                        .setBody(simple("${exception.code}"))
                        .convertBodyTo(String.class)
                        .end());
        for (int amount : new int[] {10, 10, 7}) {
            routes.template.sendBody("jms:" + queue, "{\"account\":\"a\",\"amount\":" + amount + "}");
        }
        settle(6);
        assertThat(lastBodies)
                .containsExactlyInAnyOrder("booked", "booked", "booked", "booked", "id-reused", "id-reused");
        assertThat(totals(routes)).isEqualTo(Map.of("a", 10));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void nestedSplitsOfPooledExchangesCountOnce(boolean hasId) {
        try (Routes pooled = started(context -> {
            context.getCamelContextExtension().setExchangeFactory(new PooledExchangeFactory());
            context.getCamelContextExtension().setProcessorExchangeFactory(new PooledProcessorExchangeFactory());
        })) {
            var two = constant(List.of(1, 1));
            add(
                    pooled,
                    "jms:" + queue,
                    3,
                    route -> route.setHeader(REQUEST_ID, hasId ? header("JMSMessageID") : constant(null))
                            .split(two)
                            .split(two)
                            .process(pay("a", 1))
                            .to("cache:totals")
                            .end()
                            .end());
            // After a split, Camel may reuse an exchange that it has not reset, and fail a delivery before its first
            // step.
            for (int messages = 1; messages <= 3; messages++) {
                int before = lastBodies.size();
                pooled.template.sendBody("jms:" + queue, "");
                await().pollInterval(5, MILLISECONDS)
                        .until(() -> lastBodies.size() >= before + 2 && broker.isEmpty(queue));
                assertThat(totals(pooled)).isEqualTo(Map.of("a", 4 * messages));
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"jms, false", "jms, true", "amqp, false", "amqp, true"})
    void equalMessagesOfASenderThatNumbersThemAnewOnEveryRunAllCount(String reader, boolean hasId) throws Exception {
        add(
                routes,
                reader + ":" + queue,
                2,
                route -> route.setHeader(REQUEST_ID, hasId ? header("JMSMessageID") : constant(null))
                        .to("cache:totals"));
        for (int run = 0; run < 3; run++) {
            AtomicLong ids = new AtomicLong();
            JmsDefaultMessageIDPolicy numbering = new JmsDefaultMessageIDPolicy();
            JmsMessageIDBuilder next = (producer, sequence) -> String.valueOf(ids.incrementAndGet());
            numbering.setMessageIDBuilder(next);
            JmsConnectionFactory sender = broker.amqp();
            sender.setMessageIDPolicy(numbering);
            try (Connection connection = sender.createConnection()) {
                Session session = connection.createSession();
                MessageProducer producer = session.createProducer(session.createQueue(queue));
                producer.setDisableMessageTimestamp(true);
                for (int i = 0; i < 3; i++) {
                    producer.send(session.createTextMessage("{\"account\":\"a\",\"amount\":10}"));
                }
            }
        }
        settle(18);
        assertThat(totals(routes)).isEqualTo(Map.of("a", 90));
    }

    /** The splitter reads over Core, so it passes the id of the AMQP message on to each part. */
    @ParameterizedTest
    @CsvSource({"amqp, jms", "amqp, amqp", "jms, amqp", "jms, jms"})
    void equalPartsOfOneAmqpMessageAllCountAndEachOnce(String sender, String reader) {
        routes.add(
                on -> on.from("jms:whole" + queue).split(body().tokenize("\n")).to(sender + ":" + queue));
        add(routes, reader + ":" + queue, 2, route -> route.to("cache:totals"));

        routes.template.sendBody("amqp:whole" + queue, "{\"account\":\"a\",\"amount\":1}\n".repeat(60));

        settle(120);
        assertThat(totals(routes)).isEqualTo(Map.of("a", 60));
    }

    /** A broker numbers a message anew when it moves it, as it does when a cluster redistributes it. */
    @ParameterizedTest
    @CsvSource({"amqp, false", "amqp, true", "jms, true"})
    void messageThatTheBrokerHasMovedCountsOnce(String sender, boolean borrowsAnId) throws Exception {
        routes.template.sendBodyAndHeaders(
                sender + ":" + queue,
                "{\"account\":\"a\",\"amount\":10}",
                borrowsAnId ? Map.of("NATIVE_MESSAGE_ID", "ID:another") : Map.of());
        broker.duplicateFirst(queue);
        add(routes, "jms:" + queue, 1, route -> route.to("cache:totals"));

        settle(2);
        assertThat(totals(routes)).isEqualTo(Map.of("a", 10));
    }

    @ParameterizedTest
    @CsvSource({"amqp, jms", "amqp, amqp", "jms, amqp", "jms, jms"})
    void aRedeliveryIsKnownToAnotherServerWhicheverProtocolsCarryIt(String sender, String reader) throws Exception {
        try (Members members = new Members(1)) {
            for (int server = 1; server <= 2; server++) {
                boolean fails = server == 1;
                try (Routes each = Routes.with(members.get(0), broker::connect, Routes.example("totals"))) {
                    if (fails) {
                        each.template.sendBody(sender + ":" + queue, "{\"account\":\"a\",\"amount\":10}");
                    }
                    lastBodies.clear();
                    add(each, reader + ":" + queue, fails ? Integer.MAX_VALUE : 1, route -> route.to("cache:totals"));
                    await().pollInterval(5, MILLISECONDS).until(() -> !lastBodies.isEmpty());
                    assertThat(each.ask("cache:totals", "{'account':'a'}")).contains("'total':10,");
                }
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void everyResultOfAnAggregatorCountsThoughAllAreBuiltOnOneMessage(boolean hasId) {
        add(
                routes,
                "jms:" + queue,
                1,
                route -> route.setHeader(REQUEST_ID, hasId ? header("JMSMessageID") : constant(null))
                        .split(constant(List.of(1, 2, 3, 4, 5, 6)))
                        .to("direct:batches")
                        .end());
        routes.add(on -> on.from("direct:batches")
                .aggregate(constant(true), AggregationStrategies.useLatest())
                .completionSize(2)
                .process(exchange ->
                        assertThat(exchange.getMessage().getHeaders()).doesNotContainKey(REQUEST_ID))
                .process(pay("a", 1))
                .to("cache:totals"));
        routes.template.sendBody("jms:" + queue, "");
        settle(1);
        await().untilAsserted(() -> assertThat(totals(routes)).isEqualTo(Map.of("a", 3)));
    }

    @Test
    void eachSubscribersCopyOfATopicsMessageCountsOnce() {
        for (int subscriber = 0; subscriber < 2; subscriber++) {
            add(routes, "jms:topic:" + queue, 2, route -> route.to("cache:totals"));
        }
        await().until(() -> broker.subscribers(queue) == 2);
        routes.template.sendBody("jms:topic:" + queue, "{\"account\":\"a\",\"amount\":10}");
        await().until(() -> lastBodies.size() == 4);
        assertThat(totals(routes)).isEqualTo(Map.of("a", 20));
    }

    @Test
    void concurrentMessagesOfMorePartsThanAQueueRemembersCountOnce() {
        add(
                routes,
                "jms:" + queue + "?concurrentConsumers=2",
                2,
                route -> route.to("cache:totals")
                        .setBody(exchange ->
                                Collections.nCopies(exchange.getMessage().getHeader("parts", int.class), 1))
                        .split(body())
                        .streaming()
                        .stopOnException()
                        .process(pay("part", 1))
                        .to("cache:totals")
                        .end());
        for (int parts : new int[] {50_000, 11_000}) {
            routes.template.sendBodyAndHeader("jms:" + queue, "{\"account\":\"a\",\"amount\":10}", "parts", parts);
        }
        settle(4);
        assertThat(totals(routes)).isEqualTo(Map.of("a", 20, "part", 61_000));
    }

    @Test
    void whatAQueuesOwnReaderSendsCountsOnceInTheCachesThatItsOutputRouteFeeds() throws Exception {
        routes.add(on -> on.from("cache:totals:output")
                .split(constant(List.of(1, 2)))
                .process(pay("h", 1))
                .to("cache:hourly")
                .end()
                .setBody(simple("{\"k\":\"${uuid}\",\"v\":\"now\"}"))
                .to("cache:stamps"));
        for (String id : List.of("1", "1", "2", "1")) {
            routes.ask(
                    "cache:totals",
                    "{'account':'a','amount':10}",
                    Map.of(REQUEST_ID, id, CacheConstants.REQUEST_QUEUE, queue));
        }
        routes.context.getRouteController().stopAllRoutes();
        assertThat(totals(routes)).isEqualTo(Map.of("a", 20, "h", 4));
        assertThat(routes.size("stamps")).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"cache:totals", "direct:split"})
    void anExchangeThatIsSentAgainIsARepeatAndStillHasItsId(String uri) {
        routes.add(on -> on.from("direct:split").split(body()).to("cache:totals"));
        Exchange exchange = routes.context.getEndpoint(uri).createExchange();
        exchange.getMessage().setHeader(REQUEST_ID, queue);
        for (int sending = 0; sending < 2; sending++) {
            exchange.getMessage().setBody(List.of(Map.of("account", "a", "amount", 10)));
            assertThat(routes.template.send(uri, exchange).getException()).isNull();
        }
        assertThat(totals(routes)).isEqualTo(Map.of("a", 10));
    }

    @ParameterizedTest
    @ValueSource(strings = {"cache:totals", "direct:book"})
    void aMessageThatCodeHasFetchedFromAQueueWritesEachTimeItIsSent(String uri) throws Exception {
        routes.add(on -> on.from("direct:book").to("cache:totals"));
        routes.template.sendBody("jms:" + queue, "");
        try (ConsumerTemplate consumer = routes.context.createConsumerTemplate()) {
            Exchange exchange = consumer.receive("jms:" + queue, 10_000);
            for (String account : List.of("a", "b")) {
                pay(account, 1).process(exchange);
                assertThat(routes.template.send(uri, exchange).getException()).isNull();
            }
        }
        assertThat(totals(routes)).isEqualTo(Map.of("a", 1, "b", 1));
    }

    @Test
    void retriesOfASubRouteThatFailAtDifferentStepsWriteOnce() {
        Deque<String> failures = new ArrayDeque<>(List.of("late", "early"));
        Function<String, Processor> failing = step -> exchange -> {
            if (step.equals(failures.peek())) {
                throw new IllegalStateException(failures.remove());
            }
        };
        routes.add(on -> {
            on.from("direct:slip")
                    .errorHandler(
                            on.defaultErrorHandler().maximumRedeliveries(2).redeliveryDelay(0))
                    .routingSlip(constant("direct:book,direct:book"));
            on.from("direct:book")
                    .errorHandler(on.noErrorHandler())
                    .process(failing.apply("early"))
                    .process(pay("a", 1))
                    .to("cache:totals")
                    .process(failing.apply("late"));
        });
        routes.ask("direct:slip", "", Map.of(REQUEST_ID, queue));
        assertThat(failures).isEmpty();
        assertThat(totals(routes)).isEqualTo(Map.of("a", 2));
    }

    @Test
    void routesThatWereBuiltWithoutThePluginDropNoWrite() {
        try (Routes late = started(context ->
                context.getCamelContextExtension().getInterceptStrategies().clear())) {
            late.context.getCamelContextExtension().getInterceptStrategies().clear();
            late.add(on -> on.from("direct:unseen")
                    .split(constant(List.of(1, 2, 3)))
                    .process(pay("a", 1))
                    .to("cache:totals"));
            late.ask("direct:unseen", "", Map.of(REQUEST_ID, queue));
            assertThat(totals(late)).isEqualTo(Map.of("a", 3));
        }
    }

    @Test
    void aRouteThatGainsStepsOfOtherKindsStillKnowsItsWrites() throws Exception {
        for (boolean logs : new boolean[] {false, true}) {
            routes.add(on -> {
                RouteDefinition route = on.from("direct:deployed");
                if (logs) {
                    route.to("log:before").filter(constant(false)).stop().end();
                }
                route.split(body()).to("cache:totals");
            });
            routes.template.sendBodyAndHeader(
                    "direct:deployed", List.of(Map.of("account", "a", "amount", 10)), REQUEST_ID, queue);
            routes.context.getRouteController().stopAllRoutes();
            routes.context.getRouteController().removeAllRoutes();
        }
        assertThat(totals(routes)).isEqualTo(Map.of("a", 10));
    }
}
