package io.cacheport.camel;

import static io.cacheport.camel.PaymentTopic.BALANCES;
import static io.cacheport.camel.PaymentTopic.KAFKA;
import static io.cacheport.camel.PaymentTopic.balances;
import static io.cacheport.camel.PaymentTopic.payment;
import static io.cacheport.camel.PaymentTopic.repeats;
import static io.cacheport.camel.PaymentTopic.soon;
import static io.cacheport.camel.PaymentTopic.total;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.builder.Builder;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.impl.DefaultCamelContext;
import org.apache.camel.model.RouteDefinition;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the records of a real broker are known by. */
@Tag("slow")
class KafkaRecordsTest {
    private static final String BATCHING = "&batching=true&maxPollRecords=7";

    @AutoClose
    private final Routes routes = new Routes(balances().build());

    /** Has a route with no id read the whole topic in a group, and removes it. */
    private void read(PaymentTopic payments, String group, String options, Consumer<RouteDefinition> steps)
            throws Exception {
        String id = start(payments, group, options, steps);
        payments.awaitCommitted(group);
        routes.context.getRouteController().stopRoute(id);
        routes.context.removeRoute(id);
    }

    private void read(PaymentTopic payments, String group) throws Exception {
        read(payments, group, "", route -> route.to(BALANCES));
    }

    private String start(PaymentTopic payments, String group, String options, Consumer<RouteDefinition> steps) {
        RouteDefinition[] route = new RouteDefinition[1];
        routes.add(builder -> {
            route[0] = builder.from(payments.uri(group) + options);
            steps.accept(route[0]);
        });
        return route[0].getRouteId();
    }

    @Test
    void anotherGroupOnTheSameRouteIsAReplay() throws Exception {
        PaymentTopic payments = new PaymentTopic(3);
        payments.send(300);
        read(payments, "first");
        payments.send(30);

        read(payments, "second");

        assertThat(total(routes)).isEqualTo(330);
        assertThat(repeats(routes)).isEqualTo(300);
    }

    @Test
    void recordsAreKnownThoughTheComponentIsFirstNeededByOneOfThem() throws Exception {
        PaymentTopic payments = new PaymentTopic(1);
        payments.send(5);
        CacheComponent caches = new CacheComponent().addSheet(balances().build());
        CamelContext context = new DefaultCamelContext();
        try {
            context.getRegistry().bind("cache", caches);
            RouteBuilder.addRoutes(
                    context,
                    builder -> builder.from(payments.uri("g") + "&seekTo=BEGINNING")
                            .routeId("late")
                            .recipientList(Builder.constant(BALANCES)));
            context.start();
            payments.awaitCommitted("g");
            context.getRouteController().stopRoute("late");
            payments.send(1);

            context.getRouteController().startRoute("late");
            payments.awaitCommitted("g");

            assertThat(context.createProducerTemplate()
                            .requestBody(BALANCES + ":get?key=1&field=total", "", Long.class))
                    .isEqualTo(6);
        } finally {
            context.stop();
        }
    }

    @Test
    void aRouteThatSeeksToTheBeginningCountsOnlyWhatIsNew() throws Exception {
        PaymentTopic payments = new PaymentTopic(2);
        payments.send(20);
        String id = start(payments, "g", "&seekTo=BEGINNING", route -> route.to(BALANCES));
        payments.awaitCommitted("g");
        routes.context.getRouteController().stopRoute(id);
        payments.send(2);

        routes.context.getRouteController().startRoute(id);

        payments.awaitCommitted("g");
        assertThat(total(routes)).isEqualTo(22);
        assertThat(repeats(routes)).isEqualTo(20);
    }

    @ParameterizedTest
    @ValueSource(strings = {"seda", "threads", "removeHeaders"})
    void aRecordIsKnownWhateverComesBeforeTheCache(String step) throws Exception {
        PaymentTopic payments = new PaymentTopic(2);
        payments.send(100);
        routes.add(builder ->
                builder.from("seda:book?concurrentConsumers=4&pollTimeout=20").to(BALANCES));
        Consumer<RouteDefinition> steps = switch (step) {
            case "seda" -> route -> route.to("seda:book");
            case "threads" -> route -> route.threads(4).to(BALANCES);
            default -> route -> route.removeHeaders("*").to(BALANCES);
        };

        read(payments, "first", "", steps);
        assertThat(total(routes)).isEqualTo(100);
        read(payments, "second", "", steps);

        assertThat(total(routes)).isEqualTo(100);
        assertThat(repeats(routes)).isEqualTo(100);
    }

    @Test
    void aReplayCountsTheRecordsThatAFilterLeftOutBefore() throws Exception {
        PaymentTopic payments = new PaymentTopic(1);
        payments.send(100);
        read(
                payments,
                "first",
                "",
                route -> route.filter(Builder.body().regex(".*[05]}")).to(BALANCES));
        assertThat(total(routes)).isEqualTo(20);

        read(
                payments,
                "second",
                "",
                route -> route.filter(Builder.body().regex(".*")).to(BALANCES));

        assertThat(total(routes)).isEqualTo(100);
    }

    @Test
    void theGapsThatTransactionsLeaveAreCommittedPast() throws Exception {
        PaymentTopic payments = new PaymentTopic(1);
        try (Producer<String, String> producer = KAFKA.producer(Map.of("transactional.id", payments.topic))) {
            producer.initTransactions();
            for (int transaction = 0; transaction < 4; transaction++) {
                producer.beginTransaction();
                for (int n = 0; n < 5; n++) {
                    producer.send(new ProducerRecord<>(payments.topic, payment(n)))
                            .get();
                }
                if (transaction == 1) {
                    producer.abortTransaction();
                } else {
                    producer.commitTransaction();
                }
            }
        }
        soon().until(() -> KAFKA.end(payments.topic) == 24);

        read(payments, "first", "&isolationLevel=read_committed", route -> route.to(BALANCES));
        read(payments, "second", "&isolationLevel=read_committed", route -> route.to(BALANCES));

        assertThat(total(routes)).isEqualTo(15);
    }

    @Test
    void aPartitionThatIsAddedLaterHasRecordsOfItsOwn() throws Exception {
        PaymentTopic payments = new PaymentTopic(1);
        payments.send(10);
        read(payments, "first");
        KAFKA.grow(payments.topic, 3);
        payments.send(30);

        read(payments, "second");

        assertThat(total(routes)).isEqualTo(40);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTopicThatIsMadeAnewHasNewRecordsEvenWithOldTimestamps(boolean whileItIsRead) throws Exception {
        PaymentTopic payments = new PaymentTopic(1);
        List<ProducerRecord<String, String>> records = IntStream.range(0, 10)
                .mapToObj(n ->
                        new ProducerRecord<String, String>(payments.topic, 0, routes.clock.millis(), null, payment(n)))
                .toList();
        KAFKA.send(records);
        String id =
                start(payments, "first", "&commitTimeoutMs=200&heartbeatIntervalMs=100", route -> route.to(BALANCES));
        payments.awaitCommitted("first");
        if (!whileItIsRead) {
            routes.context.getRouteController().stopRoute(id);
        }

        KAFKA.delete(payments.topic);
        KAFKA.create(payments.topic, 1, Map.of());
        KAFKA.send(records.subList(0, 6));
        routes.context.getRouteController().startRoute(id);

        soon().until(() -> total(routes) + repeats(routes) >= 16);
        assertThat(total(routes)).isEqualTo(16);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTopicThatIsMadeAnewAndFilledPastASlowConsumerIsReadFromItsBeginning(boolean batching) throws Exception {
        PaymentTopic payments = new PaymentTopic(1);
        CountDownLatch refilled = new CountDownLatch(1);
        AtomicInteger frozen = new AtomicInteger();
        payments.send(10);
        String options = batching ? BATCHING : "";
        Consumer<RouteDefinition> steps = route -> route.to(BALANCES).process(exchange -> {
            if (refilled.getCount() > 0 && total(routes) == 10) {
                frozen.incrementAndGet();
                refilled.await();
            }
        });
        String id = start(payments, "first", options, steps);
        soon().until(() -> frozen.get() > 0);

        KAFKA.delete(payments.topic);
        KAFKA.create(payments.topic, 1, Map.of());
        payments.send(25);
        routes.clock.skip(Duration.ofSeconds(1));
        refilled.countDown();

        payments.awaitCommitted("first");
        assertThat(total(routes)).isEqualTo(35);
        routes.context.getRouteController().stopRoute(id);
        routes.context.removeRoute(id);
        read(payments, "second", options, steps);
        assertThat(total(routes)).isEqualTo(35);
    }

    @Test
    void twoRoutesWithNoIdsInTwoGroupsEachCountEveryRecord() {
        PaymentTopic payments = new PaymentTopic(1);
        payments.send(10);

        try (Routes twins = new Routes(
                builder -> {
                    builder.from(payments.uri("first")).to(BALANCES);
                    builder.from(payments.uri("second")).to(BALANCES);
                },
                balances().build())) {
            payments.awaitCommitted("first");
            payments.awaitCommitted("second");

            assertThat(total(twins)).isEqualTo(20);
        }
    }

    @ParameterizedTest
    @CsvSource({"'', false", "&breakOnFirstError=true, false", "&breakOnFirstError=true, true"})
    void aRequestIdMadeOfTheOffsetRunsThroughAReplay(String options, boolean namesQueue) throws Exception {
        PaymentTopic payments = new PaymentTopic(2);
        payments.send(200);
        Consumer<RouteDefinition> steps = route -> route.process(exchange -> {
                    Object id = header(exchange, "Partition") + "-" + header(exchange, "Offset");
                    exchange.getIn().setHeader(CacheConstants.REQUEST_ID, id);
                    exchange.getIn().setHeader(CacheConstants.REQUEST_QUEUE, namesQueue ? payments.topic : null);
                })
                .to(BALANCES);

        read(payments, "first", options, steps);
        read(payments, "second", options, steps);

        assertThat(total(routes)).isEqualTo(200);
        assertThat(repeats(routes)).isEqualTo(200);
    }

    /** Reads a header of camel-kafka by the name that it has in Camel 4.18, or else in later ones. */
    private static Object header(Exchange exchange, String name) {
        return exchange.getIn()
                .getHeader(
                        "kafka." + name.toUpperCase(Locale.ROOT),
                        exchange.getIn().getHeader("CamelKafka" + name));
    }

    @ParameterizedTest
    @ValueSource(strings = {"whole", "split", "processor"})
    void aBatchThatIsCutDifferentlyIsAReplay(String way) throws Exception {
        PaymentTopic payments = new PaymentTopic(3);
        payments.send(60);
        Consumer<RouteDefinition> steps = switch (way) {
            case "whole" -> route -> route.to(BALANCES);
            case "split" ->
                route -> route.split(Builder.body())
                        .setBody(part ->
                                part.getIn().getBody(Exchange.class).getIn().getBody())
                        .to(BALANCES);
            default ->
                route -> route.process(batch -> {
                    for (Object record : batch.getIn().getBody(List.class)) {
                        routes.template.send(BALANCES, (Exchange) record);
                    }
                });
        };
        read(payments, "first", BATCHING, steps);
        payments.send(6);

        read(payments, "second", "&batching=true&maxPollRecords=25", steps);

        assertThat(total(routes)).isEqualTo(66);
    }
}
