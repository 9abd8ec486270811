package io.cacheport.camel;

import static io.cacheport.camel.CacheConstants.REQUEST_ID;
import static io.cacheport.camel.CacheFunction.cache;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.apache.camel.builder.Builder.body;
import static org.apache.camel.builder.Builder.constant;
import static org.apache.camel.builder.Builder.simple;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.Route;
import org.apache.camel.RuntimeCamelException;
import org.apache.camel.builder.LambdaRouteBuilder;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.saga.InMemorySagaService;
import org.apache.camel.support.RoutePolicySupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;

/** Failure handlers that write to a cache. Unless a test says otherwise, a message fails twice and then succeeds. */
class UndoTest {
    private static final String SUMS = """
            {'name':'sums','fields':[{'name':'k','type':'string','key':true},{'name':'amount','type':'long'},
             {'name':'v','type':'long','compute':'COALESCE(_cacheValue,0)+amount'}]}""";
    private static final String UNDO = "cache:sums?undo=true";
    private static final String DELIVERY = "JMSXDeliveryCount";

    @AutoClose
    private static final Broker broker = new Broker();

    @AutoClose
    private static final Routes routes = Routes.with(
            broker::connect,
            Sheet.parse(Routes.json(SUMS)),
            plain("states", 1),
            plain("spread", 8),
            Sheet.named("counts")
                    .key("k", FieldType.STRING)
                    .data("v", FieldType.LONG)
                    .build(),
            Sheet.parse("{\"name\":\"files\",\"kind\":\"documents\"}"));

    private static final AtomicInteger names = new AtomicInteger();

    /** The endpoints whose route has succeeded. A queue also looks empty for a moment while it takes a message back. */
    private static final Set<String> succeeded = ConcurrentHashMap.newKeySet();

    private final String name = "undo" + names.incrementAndGet();
    private final AtomicInteger tries = new AtomicInteger();

    private static Sheet plain(String name, int shards) {
        return Sheet.named(name)
                .key("k", FieldType.STRING)
                .data("v", FieldType.STRING)
                .shards(shards)
                .build();
    }

    @BeforeAll
    static void setUp() throws Exception {
        InMemorySagaService sagas = new InMemorySagaService();
        sagas.setRetryDelayInMilliseconds(1);
        routes.context.addService(sagas);
        routes.context.addRoutePolicyFactory((context, id, definition) -> new RoutePolicySupport() {
            @Override
            public void onExchangeDone(Route route, Exchange exchange) {
                if (!exchange.isFailed()) {
                    succeeded.add(route.getEndpoint().getEndpointUri());
                }
            }
        });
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

    private static Processor add(String key, int amount) {
        return exchange -> exchange.getMessage().setBody(Map.of("k", key, "amount", amount));
    }

    private static Processor set(String key, String value) {
        return exchange -> exchange.getMessage().setBody(Map.of("k", key, "v", value));
    }

    /** Adds a part such as {@code p5}, which is in the header {@code part}, or takes it back. */
    private static Processor addPart(int sign) {
        return exchange -> {
            String part = exchange.getMessage().getHeader("part", String.class);
            add(part.substring(0, 1), sign * Integer.parseInt(part.substring(1)))
                    .process(exchange);
        };
    }

    private void failTwice(Exchange exchange) throws IOException {
        if (tries.incrementAndGet() <= 2) {
            throw new IOException("not yet");
        }
    }

    private static void rethrow(Exchange exchange) throws Exception {
        throw exchange.getProperty(Exchange.EXCEPTION_CAUGHT, Exception.class);
    }

    private static String values(String cache) {
        return values(routes, cache);
    }

    private static String values(Routes in, String cache) {
        Map<Object, Object> values = new TreeMap<>();
        in.template
                .requestBody("cache:" + cache, Map.of("$all", true), CacheReply.class)
                .entries()
                .forEach(entry -> values.put(entry.get("k"), entry.get("v")));
        return values.entrySet().stream().map(Object::toString).collect(Collectors.joining(" "));
    }

    private static void addRoutes(Routes to, LambdaRouteBuilder more) {
        to.add(on -> {
            on.errorHandler(on.defaultErrorHandler().logExhausted(false));
            more.accept(on);
        });
    }

    /** Has a queue deliver one message until its route succeeds. */
    private void deliver(BiConsumer<RouteBuilder, String> route) {
        addRoutes(routes, on -> route.accept(on, "jms:" + name));
        routes.template.sendBody("jms:" + name, "");
        await().pollInterval(5, MILLISECONDS).until(() -> succeeded.contains("jms://" + name) && broker.isEmpty(name));
    }

    /** Builds a route of some work that then fails twice, with a handler of some kind. */
    private void handle(
            RouteBuilder on, String from, String kind, Processor work, String to, Processor handling, String undo) {
        String sub = "direct:" + name + "-handler";
        if (kind.equals("global")) {
            on.onException(IOException.class).process(handling).to(undo);
        }
        RouteDefinition route = on.from(from);
        ProcessorDefinition<?> body = route;
        switch (kind) {
            case "onException" ->
                route.onException(IOException.class).process(handling).to(undo).end();
            case "subRoute" -> route.onException(IOException.class).to(sub).end();
            case "onFailureOnly" ->
                route.onCompletion().onFailureOnly().process(handling).to(undo).end();
            case "beforeConsumer" ->
                route.onCompletion()
                        .onFailureOnly()
                        .modeBeforeConsumer()
                        .process(handling)
                        .to(undo)
                        .end();
            case "saga" -> body = route.saga().compensation(sub).completion(sub + "-not");
            case "doCatch" -> {
                route.process(work)
                        .to(to)
                        .doTry()
                        .process(this::failTwice)
                        .doCatch(IOException.class)
                        .process(handling)
                        .to(undo)
                        .process(UndoTest::rethrow);
                return;
            }
            default -> {}
        }
        body.process(work).to(to).process(this::failTwice);
        on.from(sub).process(handling).to(undo);
        on.from(sub + "-not").log("completed");
    }

    private void payAndTakeBack(RouteBuilder on, String from, String kind) {
        handle(on, from, kind, add("a", 10), "cache:sums", add("a", -10), UNDO);
    }

    @ParameterizedTest
    @ValueSource(strings = {"onException", "global", "subRoute", "doCatch", "onFailureOnly", "beforeConsumer", "saga"})
    void whatAHandlerTakesBackIsAppliedAgain(String kind) {
        deliver((on, from) -> payAndTakeBack(on, from, kind));
        assertThat(tries).hasValue(3);
        assertThat(values("sums")).isEqualTo("a=10");
    }

    @ParameterizedTest
    @CsvSource({"onException,states", "doCatch,states", "onFailureOnly,states", "saga,states", "onException,spread"})
    void aStatusThatAHandlerHasSetGivesWayToTheNextDelivery(String kind, String cache) {
        deliver((on, from) ->
                handle(on, from, kind, set("a", "booked"), "cache:" + cache, set("a", "failed"), "cache:" + cache));
        assertThat(values(cache)).isEqualTo("a=booked");
    }

    @Test
    void aHandlerOnOneShardTakesBackTheWritesOnAll() {
        List<Map<String, String>> entries = IntStream.range(0, 40)
                .mapToObj(key -> Map.of("k", "k" + key, "v", "booked"))
                .toList();
        deliver((on, from) -> handle(
                on,
                from,
                "onException",
                exchange -> exchange.getMessage()
                        .setBody(entries.stream()
                                .map(entry -> Map.of("k", entry.get("k"), "v", "try" + tries))
                                .toList()),
                "cache:spread",
                set("k0", "failed"),
                "cache:spread"));
        assertThat(values("spread").split(" ", -1)).hasSize(40).allMatch(entry -> entry.endsWith("=try2"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "cache:states:delete|{'k':'a'}",
                "cache:states:clear|{}",
                "cache:states:replace|{'k':'a','v':'failed'}",
                "cache:spread:clear|{}",
                "cache:spread:replace|{'k':'a','v':'failed'}"
            })
    void anyPortThatWritesCanTakeBack(String undo, String body) {
        String cache = undo.split(":", -1)[1];
        deliver((on, from) -> handle(
                on,
                from,
                "onException",
                set("a", "booked"),
                "cache:" + cache,
                exchange -> exchange.getMessage().setBody(Routes.json(body)),
                undo));
        assertThat(values(cache)).isEqualTo("a=booked");
    }

    @Test
    void aReplacementThatWasTakenBackIsMadeAgain() {
        deliver((on, from) -> handle(
                on, from, "onException", set("a", "booked"), "cache:states:replace", set("b", "x"), "cache:states"));
        assertThat(values("states")).isEqualTo("a=booked");
    }

    @ParameterizedTest
    @ValueSource(strings = {"save", "delete"})
    void aDocumentThatWasTakenBackIsSavedAgain(String port) {
        deliver((on, from) -> handle(
                on,
                from,
                "onException",
                exchange -> exchange.getMessage().setBody("booked"),
                "cache:files:save?key=a",
                exchange -> exchange.getMessage().setBody("failed"),
                "cache:files:" + port + "?key=a"));
        assertThat(routes.ask("cache:files:read?key=a", "")).isEqualTo("booked");
    }

    @Test
    void theFunctionTakesBackOnlyTheWritesOfItsKey() {
        deliver((on, from) -> on.from(from)
                .onException(IOException.class)
                .setBody(cache("counts", "a", simple("${sum(${variable._cacheValue}, -10)}")))
                .setBody(cache("counts", "failed", simple("${sum(${variable._cacheValue}, 1)}")))
                .end()
                .setBody(cache("counts", "a", simple("${sum(${variable._cacheValue}, 10)}")))
                .setBody(cache("counts", "seen", simple("${sum(${variable._cacheValue}, 1)}")))
                .process(this::failTwice));
        assertThat(values("counts")).isEqualTo("a=10 failed=1 seen=1");
    }

    @Test
    void aHandlerThatIsNoUndoCountsOnceAndStaysBesideOneThatIs() {
        deliver((on, from) -> on.from(from)
                .onException(IOException.class)
                .process(add("failed", 1))
                .to("cache:sums?undo=false")
                .process(add("a", -10))
                .to(UNDO)
                .process(add("b", 10))
                .to(UNDO)
                .end()
                .process(add("a", 10))
                .to("cache:sums")
                .process(add("b", -10))
                .to("cache:sums")
                .process(this::failTwice));
        assertThat(values("sums")).isEqualTo("a=10 b=-10 failed=1");
    }

    @Test
    void aHandlersWriteToACacheThatItsMessageHasNotWrittenCountsOnce() {
        deliver((on, from) ->
                handle(on, from, "onException", set("a", "booked"), "cache:states", add("failed", 1), "cache:sums"));
        assertThat(values("sums")).isEqualTo("failed=1");
    }

    @Test
    void aDeliveryThatEndsBeforeItsHandlerLeavesItsWriteToTheNextHandler() {
        deliver((on, from) -> on.from(from)
                .onException(IOException.class)
                .process(add("a", -10))
                .to(UNDO)
                .end()
                .process(add("a", 10))
                .to("cache:sums")
                .filter(simple("${header." + DELIVERY + "} in '1,3'"))
                .throwException(new IllegalStateException("no handler runs"))
                .end()
                .process(this::failTwice));
        assertThat(values("sums")).isEqualTo("a=10");
    }

    @ParameterizedTest
    @CsvSource({"p1 q2 r4,q2,false,p=1 q=2 r=4", "p1 p2 p4,p2,true,p=7", "p1 p1 p1 p1,p1,true,p=4"})
    void aHandlerInASplitTakesBackItsOwnPart(String parts, String failing, boolean isParallel, String expected) {
        deliver((on, from) -> on.from(from)
                .onException(IOException.class)
                .process(addPart(-1))
                .to(UNDO)
                .end()
                .process(add("z", 1))
                .to("cache:sums")
                .split(constant(List.of(parts.split(" ", -1))))
                .parallelProcessing(isParallel)
                .setHeader("part", body())
                .process(addPart(1))
                .to("cache:sums")
                .filter(simple("${header.part} == '" + failing + "'"))
                .process(this::failTwice));
        assertThat(values("sums")).isEqualTo(expected + " z=1");
    }

    @Test
    void theHandlerOfAPartThatHasNotWrittenTakesBackNoOtherPart() {
        deliver((on, from) -> on.from(from)
                .onException(IOException.class)
                .process(add("p", 0))
                .to(UNDO)
                .end()
                .split(constant(List.of("p10", "p10", "p1")))
                .setHeader("part", body())
                .filter(simple("${header.part} == 'p1'"))
                .process(this::failTwice)
                .end()
                .process(addPart(1))
                .to("cache:sums"));
        assertThat(values("sums")).isEqualTo("p=21");
    }

    @ParameterizedTest
    @ValueSource(strings = {"loop", "multicast", "recipientList", "doTry"})
    void aHandlerTakesBackItsOwnRoundBranchOrTry(String kind) {
        String sub = "direct:" + name;
        AtomicInteger calls = new AtomicInteger();
        deliver((on, from) -> {
            on.from(sub)
                    .onException(IOException.class)
                    .process(add("a", -10))
                    .to(UNDO)
                    .end()
                    .process(add("a", 10))
                    .to("cache:sums")
                    .filter(exchange -> calls.incrementAndGet() % 2 == 0)
                    .process(this::failTwice);
            RouteDefinition route = on.from(from);
            switch (kind) {
                case "loop" -> route.loop(2).to(sub);
                case "multicast" -> route.multicast().to(sub, sub);
                case "recipientList" -> route.recipientList(constant(sub + "," + sub));
                default ->
                    route.process(add("a", 10))
                            .to("cache:sums")
                            .doTry()
                            .process(add("a", 10))
                            .to("cache:sums")
                            .process(this::failTwice)
                            .doCatch(IOException.class)
                            .process(add("a", -10))
                            .to(UNDO)
                            .process(UndoTest::rethrow);
            }
        });
        assertThat(values("sums")).isEqualTo("a=20");
    }

    @Test
    void anErrorHandlerThatRetriesTheWriteAndItsUndoAppliesBothEachTime() {
        deliver((on, from) -> {
            on.from(from)
                    .errorHandler(
                            on.defaultErrorHandler().maximumRedeliveries(5).redeliveryDelay(0))
                    .to("direct:" + name);
            on.from("direct:" + name)
                    .errorHandler(on.noErrorHandler())
                    .doTry()
                    .process(add("a", 10))
                    .to("cache:sums")
                    .process(this::failTwice)
                    .doCatch(IOException.class)
                    .process(add("a", -10))
                    .to(UNDO)
                    .process(UndoTest::rethrow);
        });
        assertThat(values("sums")).isEqualTo("a=10");
    }

    @Test
    void aFailedMessageWaitsForTheCompensationsOfAllItsSagaSteps() {
        AtomicInteger attempts = new AtomicInteger();
        CountDownLatch overtaken = new CountDownLatch(1);
        deliver((on, from) -> {
            on.from(from)
                    .saga()
                    .filter(simple("${header." + DELIVERY + "} == 3"))
                    .process(exchange -> overtaken.countDown())
                    .end()
                    .split(constant(List.of("p1", "q2")))
                    .setHeader("part", body())
                    .to("direct:pay")
                    .end()
                    .process(this::failTwice);
            on.from("direct:pay")
                    .saga()
                    .option("part", simple("${header.part}"))
                    .compensation("direct:refund")
                    .process(exchange -> add("a", 10).process(exchange))
                    .to("cache:sums");
            on.from("direct:refund")
                    .process(exchange ->
                            assertThat(overtaken.await(50, MILLISECONDS)).isFalse())
                    .process(add("a", -10))
                    .to(UNDO)
                    .filter(exchange -> attempts.incrementAndGet() == 1)
                    .throwException(new IOException("The saga tries this again"));
        });
        assertThat(attempts).hasValue(5);
        assertThat(values("sums")).isEqualTo("a=20");
    }

    @Test
    void aMessageThatIsSentAgainWithItsIdIsAppliedAgain() {
        addRoutes(routes, on -> payAndTakeBack(on, "direct:" + name, "onException"));
        assertThat(sendFourTimes(Map.of(REQUEST_ID, name))).containsExactly("a=0", "a=0", "a=10", "a=10");
    }

    @Test
    void aMessageWithNoIdentityMakesOrdinaryWrites() {
        addRoutes(routes, on -> payAndTakeBack(on, "direct:" + name, "onException"));
        assertThat(sendFourTimes(Map.of())).containsExactly("a=0", "a=0", "a=10", "a=20");
    }

    @Test
    void theRouteOfADeadLetterChannelTakesBackWhereItSaysSo() {
        addRoutes(routes, on -> {
            on.from("direct:" + name)
                    .errorHandler(on.deadLetterChannel("direct:dead"))
                    .process(add("a", 10))
                    .to("cache:sums")
                    .process(this::failTwice);
            on.from("direct:dead").process(add("a", -10)).to(UNDO);
        });
        assertThat(sendFourTimes(Map.of(REQUEST_ID, name))).containsExactly("a=0", "a=0", "a=10", "a=10");
    }

    private List<String> sendFourTimes(Map<String, Object> headers) {
        return IntStream.range(0, 4)
                .mapToObj(time -> {
                    routes.send("direct:" + name, "", headers);
                    return values("sums");
                })
                .toList();
    }

    @Test
    void aMessageThatIsRefusedForItsIdDoesNotFreeThatId() {
        addRoutes(
                routes,
                on -> on.from("direct:" + name)
                        .onException(CacheRejectedException.class)
                        .process(set("b", "failed"))
                        .to("cache:states")
                        .end()
                        .to("cache:states"));
        for (String value : List.of("first", "second", "second")) {
            routes.send("direct:" + name, Map.of("k", "a", "v", value), Map.of(REQUEST_ID, name));
        }
        assertThat(values("states")).isEqualTo("a=first b=failed");
    }

    @Test
    void aFileThatWasTakenBackIsAppliedAgain(@TempDir Path folder) throws Exception {
        Path file = Files.writeString(folder.resolve("payment"), "");
        addRoutes(routes, on -> payAndTakeBack(on, "file:" + folder + "?initialDelay=0&delay=5&delete=true", "global"));
        await().pollInterval(5, MILLISECONDS).until(() -> !Files.exists(file));
        assertThat(values("sums")).isEqualTo("a=10");
    }

    @Test
    void aRowThatWasTakenBackIsAppliedAgain(@TempDir Path folder) {
        DataSource database = Routes.sqlite(folder.resolve("rows.db"));
        JdbcTemplate sql = new JdbcTemplate(database);
        sql.execute("create table payment as select 1 as id");
        routes.context.getRegistry().bind("rows", database);
        addRoutes(
                routes,
                on -> payAndTakeBack(
                        on,
                        "sql:select * from payment?dataSource=#rows&initialDelay=0&delay=5&onConsume=delete from payment",
                        "global"));
        await().pollInterval(5, MILLISECONDS)
                .until(() -> sql.queryForList("select * from payment").isEmpty());
        assertThat(values("sums")).isEqualTo("a=10");
    }

    @Test
    void whatWasTakenBackStaysSoAfterARestart(@TempDir Path folder) {
        Sheet stored = Sheet.parse(Routes.json(SUMS.replace("'sums',", "'sums','persist':true,")));
        DataSource database = Routes.sqlite(folder.resolve("tables.db"));
        for (String expected : List.of("a=0", "a=0", "a=10", "a=10")) {
            try (Routes restarted = Routes.stored(database, null, on -> {}, stored)) {
                addRoutes(restarted, on -> payAndTakeBack(on, "direct:pay", "onException"));
                restarted.send("direct:pay", "", Map.of(REQUEST_ID, name));
                assertThat(values(restarted, "sums")).isEqualTo(expected);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"onException", "global", "doCatch", "onFailureOnly"})
    void aRouteThatDoesNotSayWhetherItTakesATotalBackDoesNotStart(String kind) {
        assertThatThrownBy(() -> new Routes(
                        on -> handle(
                                on, "direct:pay", kind, add("a", 10), "cache:sums:put", add("a", -10), "cache:sums"),
                        Sheet.parse(Routes.json(SUMS))))
                .rootCause()
                .hasMessageContainingAll("sums has computed fields", "undo=true", "undo=false");
    }

    @Test
    void aStepOfAnotherRouteThatDoesNotSayFailsWhenItRuns() {
        addRoutes(
                routes,
                on -> handle(
                        on, "direct:" + name, "subRoute", add("a", 10), "cache:sums", add("a", -10), "cache:sums"));
        assertThat(routes.send("direct:" + name, "", Map.of(REQUEST_ID, name)).getException())
                .hasMessageContainingAll("sums has computed fields", "undo=true", "undo=false");
        assertThat(values("sums")).isEqualTo("a=10");
    }

    @Test
    void aStepThatWritesNothingCannotBeAnUndo() {
        assertThatThrownBy(() -> routes.ask("cache:sums:lookup?undo=true", "{'k':'a'}"))
                .isInstanceOf(RuntimeCamelException.class)
                .rootCause()
                .hasMessage("The lookup port of sums writes nothing, so it can't take a write back; take out undo");
    }

    @Test
    void aHandlerAroundTooManyWritesFailsButOneInTheirLastPartDoesNot() {
        addRoutes(
                routes,
                on -> on.from("direct:" + name)
                        .onException(IOException.class)
                        .process(add("a", -1))
                        .to(UNDO)
                        .end()
                        .loop(20_001)
                        .doTry()
                        .process(add("a", 1))
                        .to("cache:sums")
                        .filter(simple("${exchangeProperty.CamelLoopIndex} == 20000"))
                        .throwException(new IOException("last"))
                        .end()
                        .endDoTry()
                        .doCatch(IOException.class)
                        .process(add("a", -1))
                        .to(UNDO)
                        .end()
                        .end()
                        .throwException(new IOException("all")));
        assertThat(routes.send("direct:" + name, "", Map.of(REQUEST_ID, name)).getException())
                .hasMessageContaining("can take back at most 20000 writes");
        assertThat(values("sums")).isEqualTo("a=20000");
    }
}
