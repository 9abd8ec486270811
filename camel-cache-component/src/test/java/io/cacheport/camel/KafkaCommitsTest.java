package io.cacheport.camel;

import static io.cacheport.camel.PaymentTopic.BALANCES;
import static io.cacheport.camel.PaymentTopic.KAFKA;
import static io.cacheport.camel.PaymentTopic.balances;
import static io.cacheport.camel.PaymentTopic.payment;
import static io.cacheport.camel.PaymentTopic.soon;
import static io.cacheport.camel.PaymentTopic.total;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.persist.Database;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.testing.Ports;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.builder.LambdaRouteBuilder;
import org.apache.camel.component.kafka.DefaultKafkaClientFactory;
import org.apache.camel.component.kafka.KafkaConsumer;
import org.apache.camel.component.kafka.consumer.KafkaManualCommit;
import org.apache.camel.component.seda.SedaEndpoint;
import org.apache.camel.health.HealthCheck;
import org.apache.camel.health.HealthCheckAware;
import org.apache.camel.health.HealthCheckRegistry;
import org.apache.camel.impl.health.DefaultHealthCheckRegistry;
import org.apache.camel.spi.Synchronization;
import org.apache.camel.support.SynchronizationAdapter;
import org.apache.camel.support.processor.idempotent.MemoryIdempotentRepository;
import org.apache.camel.support.processor.state.MemoryStateRepository;
import org.apache.camel.support.service.ServiceHelper;
import org.apache.kafka.clients.consumer.Consumer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** When the offsets of a real broker are committed, and how records wait for a table whose database fails. */
@Tag("slow")
class KafkaCommitsTest {
    private static final String ROUTE = "payments";
    private static final List<String> STORED_IN = List.of("cacheport_commits", "cacheport_checkpoints");

    private final PaymentTopic payments = new PaymentTopic(1);
    private final AtomicInteger arrived = new AtomicInteger();
    private final Processor arrive = exchange -> arrived.incrementAndGet();

    @TempDir
    private Path folder;

    @AutoClose
    private Routes routes;

    private void start(LambdaRouteBuilder builder) {
        routes = new Routes(builder, balances().build());
    }

    private void startStored(LambdaRouteBuilder builder) {
        routes = Routes.stored(
                Routes.sqlite(folder.resolve("tables.db")),
                null,
                builder,
                balances().persist().build());
    }

    private void sql(String sql) throws SQLException {
        try (Connection connection = Routes.sqlite(folder.resolve("tables.db")).getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    private void databaseFails() throws SQLException {
        for (String table : STORED_IN) {
            sql("CREATE TRIGGER full_%1$s BEFORE INSERT ON %1$s BEGIN SELECT RAISE(FAIL, 'disk full'); END"
                    .formatted(table));
        }
    }

    /** Has the table refuse writes from now on, rather than take them and fail to store them. */
    private void tableRefuses() throws SQLException {
        databaseFails();
        aWriteFails();
    }

    private void aWriteFails() {
        routes.clock.hurry(() -> assertThat(routes.template
                        .send(BALANCES, exchange -> exchange.getIn().setBody("{\"account\":2,\"amount\":0}"))
                        .getException())
                .isNotNull());
    }

    private void databaseRecovers() throws SQLException {
        for (String table : STORED_IN) {
            sql("DROP TRIGGER full_" + table);
        }
    }

    /** Waits while the table's time-outs and the pauses between tries pass quickly. */
    private void hurryUntil(Callable<Boolean> condition) {
        soon().until(() -> {
            routes.clock.skip(Duration.ofMillis(500));
            return condition.call();
        });
    }

    /** Makes a call that waits for a write, whose time-outs pass quickly. */
    private void inAHurry(Callable<?> call) throws Exception {
        FutureTask<?> task = new FutureTask<>(call);
        new Thread(task).start();
        hurryUntil(task::isDone);
        task.get();
    }

    private void stopRoute() throws Exception {
        inAHurry(() -> routes.context.getRouteController().stopRoute(ROUTE, 1, TimeUnit.MINUTES, false));
    }

    private void sendNumbered(int from, int to) {
        KAFKA.send(payments.topic, to - from, n -> payment(from + n));
    }

    /** Camel 4.18 has no option for the group protocol, and sets properties that the newer one refuses. */
    private static DefaultKafkaClientFactory speaking(String protocol) {
        return new DefaultKafkaClientFactory() {
            @Override
            public Consumer<?, ?> getConsumer(Properties properties) {
                List.of("session.timeout.ms", "heartbeat.interval.ms", "partition.assignment.strategy")
                        .forEach(properties::remove);
                properties.put("group.protocol", protocol);
                return super.getConsumer(properties);
            }
        };
    }

    private static void commitByHand(Exchange exchange) {
        exchange.getIn()
                .getHeader("CamelKafkaManualCommit", KafkaManualCommit.class)
                .commit();
    }

    @ParameterizedTest
    @ValueSource(strings = {"last step", "reply used", "seda", "batches", "breakOnFirstError", "by hand"})
    void recordsWaitThroughAnOutageAndASuspensionAndKeepTheirOrder(String way) throws Exception {
        String options = switch (way) {
            case "batches" -> "&batching=true&maxPollRecords=4";
            case "breakOnFirstError" -> "&breakOnFirstError=true";
            case "by hand" -> "&autoCommitEnable=false&allowManualCommit=true";
            default -> "";
        };
        AtomicInteger failures = new AtomicInteger();
        startStored(builder -> {
            builder.onException(Exception.class).process(exchange -> failures.incrementAndGet());
            var route = builder.from(payments.uri("g") + options).id(ROUTE).process(arrive);
            switch (way) {
                case "reply used" -> route.to(BALANCES).log("${body}");
                case "seda" -> route.to("seda:book");
                case "by hand" -> route.to(BALANCES).process(KafkaCommitsTest::commitByHand);
                default -> route.to(BALANCES);
            }
            builder.from("seda:book?pollTimeout=20").to(BALANCES);
        });
        sendNumbered(0, 5);
        payments.awaitCommitted("g");
        tableRefuses();
        int before = arrived.get();
        sendNumbered(5, 15);
        hurryUntil(() -> arrived.get() > before);

        Object consumer = routes.context.getRoute(ROUTE).getConsumer();
        ServiceHelper.suspendService(consumer);
        hurryUntil(() -> ((KafkaConsumer) consumer).isKafkaPaused()
                && routes.context.getInflightRepository().size() == 0);
        assertThat(payments.committed("g")).isEqualTo(5);
        databaseRecovers();
        ServiceHelper.resumeService(consumer);

        hurryUntil(() -> payments.committed("g") == 15);
        assertThat(routes.ask(BALANCES + ":lookup", "{'account':1}")).contains("'last':14,'total':15");
        assertThat(failures).hasValue(0);
    }

    @Test
    void recordsThatWereLeftOverFromABatchThatGaveUpDoNotOvertakeIt() throws Exception {
        // Two polls of three fill a batch of four, and leave two records for the next.
        String options = "&batching=true&maxPollRecords=4&additionalProperties.max.poll.records=3";
        CompletableFuture<Void> gaveUp = new CompletableFuture<>();
        CompletableFuture<Void> resumed = new CompletableFuture<Void>().orTimeout(1, TimeUnit.MINUTES);
        Synchronization holdConsumer = new SynchronizationAdapter() {
            @Override
            public void onDone(Exchange exchange) {
                gaveUp.complete(null);
                resumed.join();
            }
        };
        startStored(builder -> builder.from(payments.uri("g") + options)
                .id(ROUTE)
                .process(exchange -> exchange.getExchangeExtension().addOnCompletion(holdConsumer))
                .process(arrive)
                .to(BALANCES));
        Object consumer = routes.context.getRoute(ROUTE).getConsumer();
        tableRefuses();
        sendNumbered(0, 6);
        soon().until(() -> arrived.get() > 0);

        ServiceHelper.suspendService(consumer);
        hurryUntil(gaveUp::isDone);
        databaseRecovers();
        ServiceHelper.resumeService(consumer);
        resumed.complete(null);

        hurryUntil(() -> payments.committed("g") == 6);
        assertThat(routes.ask(BALANCES + ":lookup", "{'account':1}")).contains("'last':5,'total':6");
    }

    @Test
    void aRecordThatWaitsIsAppliedOnceItsTableIsBack() throws Exception {
        startStored(builder -> builder.from(payments.uri("g")).process(arrive).to(BALANCES));
        tableRefuses();
        payments.send(10);
        long since = routes.clock.millis();
        hurryUntil(() -> arrived.get() > 0 && routes.clock.millis() - since > 20_000);
        assertThat(arrived).hasValue(1);
        assertThat(payments.committed("g")).isZero();

        databaseRecovers();

        hurryUntil(() -> payments.committed("g") == 10);
        assertThat(total(routes)).isEqualTo(10);
        assertThat(arrived).hasValue(10);
    }

    @Test
    void theCacheFunctionWaitsAsAStepDoesAndItsRouteGoesNoFurtherAtAStop() throws Exception {
        AtomicInteger passed = new AtomicInteger();
        routes = Routes.stored(
                Routes.sqlite(folder.resolve("tables.db")),
                null,
                builder -> builder.from(payments.uri("g"))
                        .routeId(ROUTE)
                        .process(arrive)
                        .setHeader(
                                "count",
                                CacheFunction.cache(
                                        "counts",
                                        builder.constant("all"),
                                        builder.simple("${sum(${variable._cacheValue}, 1)}")))
                        .process(exchange -> passed.incrementAndGet()),
                Sheet.named("counts")
                        .key("k", FieldType.STRING)
                        .data("v", FieldType.LONG)
                        .persist()
                        .build());
        databaseFails();
        payments.send(3);
        long since = routes.clock.millis();
        hurryUntil(() -> arrived.get() > 0 && routes.clock.millis() - since > 20_000);
        stopRoute();
        assertThat(passed).hasValue(0);
        assertThat(payments.committed("g")).isZero();

        databaseRecovers();
        routes.context.getRouteController().startRoute(ROUTE);

        hurryUntil(() -> payments.committed("g") == 3);
        assertThat(routes.ask("cache:counts:get?key=all&field=v", "")).isEqualTo("3");
    }

    /** Kafka's newer group protocol revokes partitions once more while a consumer closes. */
    @ParameterizedTest
    @CsvSource({"false, classic", "true, classic", "true, consumer"})
    void writesThatWereAnsweredButNeverStoredAreNotCommittedAtAStop(boolean batching, String protocol)
            throws Exception {
        String options = "&maxPollRecords=100&kafkaClientFactory=#speaking&batching=" + batching;
        LambdaRouteBuilder route = builder -> {
            builder.getContext().getRegistry().bind("speaking", speaking(protocol));
            builder.from(payments.uri("g") + options).to(BALANCES);
        };
        startStored(route);
        payments.send(5);
        payments.awaitCommitted("g");
        databaseFails();
        payments.send(5);
        soon().until(() -> total(routes) > 5);

        inAHurry(Executors.callable(routes::close));

        assertThat(payments.committed("g")).isEqualTo(5);
        databaseRecovers();
        startStored(route);
        payments.awaitCommitted("g");
        assertThat(total(routes)).isEqualTo(10);
    }

    @Test
    void aStopDoesNotWaitOutADatabaseThatIsKnownToBeAway() throws Exception {
        String uri = payments.uri("g").replace("autoCommitIntervalMs=50", "autoCommitIntervalMs=3600000");
        startStored(builder -> builder.from(uri).id(ROUTE).to(BALANCES));
        databaseFails();
        payments.send(1);
        soon().until(() -> total(routes) == 1);
        aWriteFails();

        boolean hasStopped = routes.context
                .getRouteController()
                .stopRoute(ROUTE, Database.PATIENCE.toMillis(), TimeUnit.MILLISECONDS, true);

        assertThat(hasStopped).isTrue();
        assertThat(payments.committed("g")).isZero();
        databaseRecovers();
    }

    @Test
    void aNewGroupThatIsStoppedAtItsFirstRecordDoesNotSkipToTheEnd() throws Exception {
        String uri = payments.uri("g").replace("earliest", "latest");
        startStored(builder -> builder.from(uri + "&batching=true&maxPollRecords=100")
                .id(ROUTE)
                .process(arrive)
                .to(BALANCES));
        tableRefuses();
        soon().until(() -> {
            payments.send(1);
            return arrived.get() > 0;
        });

        stopRoute();
        databaseRecovers();
        routes.context.getRouteController().startRoute(ROUTE);

        hurryUntil(() -> total(routes) > 0);
    }

    /** Returns a repository that keeps its offsets when its route stops. */
    private static MemoryStateRepository offsetRepository() {
        return new MemoryStateRepository() {
            @Override
            protected void doStop() {}
        };
    }

    @Test
    void withAnOffsetRepositoryEvenTheLastStepWaitsForTheDatabase() throws Exception {
        MemoryStateRepository offsets = offsetRepository();
        startStored(builder -> {
            builder.getContext().getRegistry().bind("offsets", offsets);
            builder.from(payments.uri("g") + "&offsetRepository=#offsets")
                    .id(ROUTE)
                    .to(BALANCES);
        });
        databaseFails();
        payments.send(3);
        soon().until(() -> total(routes) > 0);

        stopRoute();

        assertThat(offsets.getState(payments.topic + "/0")).isEqualTo("-1");
        databaseRecovers();
    }

    @Test
    void aRecordThatIsGivenUpIsNotStoredAsDoneAndItsRouteGoesNoFurther() throws Exception {
        MemoryStateRepository offsets = offsetRepository();
        AtomicInteger booked = new AtomicInteger();
        startStored(builder -> {
            builder.getContext().getRegistry().bind("offsets", offsets);
            builder.from(payments.uri("g") + "&offsetRepository=#offsets")
                    .id(ROUTE)
                    .process(arrive)
                    .idempotentConsumer(builder.body(), new MemoryIdempotentRepository() {
                        @Override
                        protected void doStop() {}
                    })
                    .split(builder.body().tokenize("\n"))
                    .to(BALANCES)
                    .end()
                    .process(exchange -> booked.incrementAndGet());
        });
        sendNumbered(0, 3);
        soon().until(() -> "2".equals(offsets.getState(payments.topic + "/0")));
        tableRefuses();
        sendNumbered(3, 8);
        soon().until(() -> arrived.get() > 3);

        stopRoute();

        assertThat(offsets.getState(payments.topic + "/0")).isEqualTo("2");
        assertThat(booked).hasValue(3);
        databaseRecovers();
        routes.context.getRouteController().startRoute(ROUTE);
        hurryUntil(() -> "7".equals(offsets.getState(payments.topic + "/0")));
        assertThat(total(routes)).isEqualTo(8);
    }

    @Test
    void aWireTapThatSendsNoCopyHoldsNoCommitBack() throws Exception {
        start(builder -> {
            builder.from(payments.uri("g"))
                    .id(ROUTE)
                    .wireTap("direct:tapped")
                    .copy(false)
                    .to(BALANCES);
            builder.from("direct:tapped").stop();
        });
        payments.send(10);

        payments.awaitCommitted("g");

        assertThat(total(routes)).isEqualTo(10);
    }

    @ParameterizedTest
    @ValueSource(strings = {"whole", "part", "toD", "placeholder", "tap", "tap to a queue", "tap in a batch"})
    void noOffsetIsCommittedPastARecordThatIsStillInAQueueOrAWireTap(String way) throws Exception {
        CountDownLatch release = new CountDownLatch(1);
        start(builder -> {
            builder.getContext().getPropertiesComponent().addInitialProperty("queue", "seda:book");
            String options = way.equals("tap in a batch") ? "&batching=true&maxPollRecords=1" : "";
            var route = builder.from(payments.uri("g") + options).id(ROUTE);
            var lines = builder.body().tokenize("\n");
            switch (way) {
                case "whole" -> route.to("seda:book");
                case "part" -> route.split(lines).to("seda:book");
                case "toD" -> route.split(lines).toD("seda:${header.queue}book");
                case "placeholder" -> route.split(lines).to("{{queue}}");
                case "tap" -> route.wireTap("direct:tapped");
                case "tap to a queue" -> route.wireTap("{{queue}}");
                default ->
                    route.split(builder.body())
                            .setBody(part ->
                                    ((Exchange) part.getIn().getBody()).getIn().getBody())
                            .wireTap("direct:tapped");
            }
            // A stop would wait for a copy that stayed on the tap's own thread.
            builder.from("direct:tapped").to("seda:book");
            builder.from("seda:book?concurrentConsumers=2&pollTimeout=20")
                    .process(exchange -> {
                        if (exchange.getIn().getBody(String.class).equals(payment(3))) {
                            assertThat(release.await(1, TimeUnit.MINUTES)).isTrue();
                        }
                    })
                    .to(BALANCES);
        });
        payments.send(10);
        soon().until(() -> total(routes) == 9 && payments.committed("g") >= 3);

        stopRoute();

        long committed = payments.committed("g");
        release.countDown();
        assertThat(committed).isEqualTo(3);
        routes.context.getRouteController().startRoute(ROUTE);
        payments.awaitCommitted("g");
        assertThat(total(routes)).isEqualTo(10);
    }

    @Test
    void recordsThatAQueueHasDroppedDoNotHoldCommitsBackForEver() {
        start(builder -> builder.from(payments.uri("g")).to("seda:unread").process(arrive));
        payments.send(5);
        soon().until(() -> arrived.get() == 5);
        assertThat(payments.committed("g")).isZero();

        routes.context.getEndpoint("seda:unread", SedaEndpoint.class).purgeQueue();

        soon().pollInterval(Duration.ofMillis(200)).until(() -> {
            System.gc();
            return payments.committed("g") == 5;
        });
    }

    @Test
    void withBreakOnFirstErrorAFailedRecordComesAgainBeforeTheNext() {
        List<String> done = new CopyOnWriteArrayList<>();
        payments.send(6);
        start(builder -> builder.from(payments.uri("g") + "&breakOnFirstError=true")
                .errorHandler(builder.noErrorHandler())
                .to(BALANCES + "?toVariable=reply")
                .process(exchange -> {
                    if (arrived.incrementAndGet() == 4) {
                        throw new IllegalStateException("once");
                    }
                    done.add(exchange.getIn().getBody(String.class));
                }));

        payments.awaitCommitted("g");

        assertThat(done)
                .isEqualTo(IntStream.range(0, 6).mapToObj(PaymentTopic::payment).toList());
        assertThat(total(routes)).isEqualTo(6);
    }

    @Test
    void aConsumerThatReachesNoCacheKeepsItsFactoryAndSkipsAFailedRecordAsEver() {
        AtomicInteger made = new AtomicInteger();
        payments.send(5);
        start(builder -> {
            builder.getContext().getRegistry().bind("own", new DefaultKafkaClientFactory() {
                @Override
                public Consumer<?, ?> getConsumer(Properties properties) {
                    made.incrementAndGet();
                    return super.getConsumer(properties);
                }
            });
            builder.from(payments.uri("g") + "&kafkaClientFactory=#own")
                    .process(arrive)
                    .filter(builder.body().isEqualTo(payment(2)))
                    .throwException(new IllegalStateException("skipped"));
        });

        payments.awaitCommitted("g");

        assertThat(arrived).hasValue(5);
        assertThat(made).hasValue(1);
    }

    @Test
    void healthStillTellsWhetherAConsumerReachesItsBrokers() {
        routes = Routes.with(
                context -> context.getCamelContextExtension()
                        .addContextPlugin(HealthCheckRegistry.class, new DefaultHealthCheckRegistry(context)),
                balances().build());
        routes.add(builder -> {
            builder.from(payments.uri("g")).id(ROUTE).to(BALANCES);
            builder.from("kafka:none?pollTimeoutMs=50&brokers=127.0.0.1:" + Ports.free())
                    .id("cut-off")
                    .to(BALANCES);
        });

        soon().until(() -> health(ROUTE).getState() == HealthCheck.State.UP);
        soon().until(() -> health("cut-off").getMessage().orElse("").contains("no connection to a broker"));
    }

    private HealthCheck.Result health(String route) {
        return ((HealthCheckAware) routes.context.getRoute(route).getConsumer())
                .getHealthCheck()
                .call();
    }
}
