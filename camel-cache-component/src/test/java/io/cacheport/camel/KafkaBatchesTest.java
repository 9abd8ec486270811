package io.cacheport.camel;

import static io.cacheport.camel.PaymentTopic.BALANCES;
import static io.cacheport.camel.PaymentTopic.KAFKA;
import static io.cacheport.camel.PaymentTopic.balances;
import static io.cacheport.camel.PaymentTopic.payment;
import static io.cacheport.camel.PaymentTopic.repeats;
import static io.cacheport.camel.PaymentTopic.soon;
import static io.cacheport.camel.PaymentTopic.total;
import static org.apache.camel.builder.Builder.body;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Fault;
import io.cacheport.table.Messages;
import io.cacheport.table.request.Intent;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.camel.Exchange;
import org.apache.camel.model.RouteDefinition;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Batches that go straight to a port, and records with keys of their own, from a real broker. */
@Tag("slow")
class KafkaBatchesTest {
    private final PaymentTopic payments = new PaymentTopic(1);
    private final List<Exchange> ended = new CopyOnWriteArrayList<>();

    @AutoClose
    private final Routes routes = new Routes(
            balances().check("amount < 100", "too much").build(),
            Sheet.named("names")
                    .key("id", FieldType.STRING)
                    .data("name", FieldType.STRING)
                    .shards(4)
                    .build());

    /** Sends records, each a value or {@code key=value}. An empty value is null. */
    private void send(String... records) {
        KAFKA.send(Stream.of(records)
                .map(record -> Routes.json(record).split("=", 2))
                .map(parts -> parts.length == 1
                        ? new ProducerRecord<String, String>(payments.topic, parts[0])
                        : new ProducerRecord<>(payments.topic, parts[0], parts[1].isEmpty() ? null : parts[1]))
                .toList());
    }

    /** Reads the whole topic in a new group, as one batch or record by record, and returns the last exchange. */
    private Exchange read(boolean batching, Consumer<RouteDefinition> steps) throws Exception {
        int records = (int) KAFKA.end(payments.topic);
        ended.clear();
        routes.add(builder -> {
            RouteDefinition route = builder.from(payments.uri(UUID.randomUUID().toString()) + "&batching=" + batching
                            + "&maxPollRecords=" + records)
                    .routeId("payments");
            route.doTry()
                    .to("direct:steps")
                    .doCatch(CacheRejectedException.class)
                    .process(exchange -> {});
            route.process(exchange -> ended.add(exchange.copy()));
            steps.accept(builder.from("direct:steps").routeId("steps"));
        });
        soon().until(() -> ended.size() == (batching ? 1 : records));
        for (String route : List.of("payments", "steps")) {
            routes.context.getRouteController().stopRoute(route);
            routes.context.removeRoute(route);
        }
        return ended.get(ended.size() - 1);
    }

    private static List<String> rowsOf(Exchange exchange) {
        return exchange.getMessage().getBody(CacheReply.class).stream()
                .map(row -> row.index() + " " + row.action() + " " + row.entry().get("total"))
                .toList();
    }

    private long commits(String cache) {
        return ((TableCache) routes.component.cache(cache))
                .running()
                .table()
                .apply(
                        Messages.request(
                                routes.component.cache(cache).sheet(), Intent.INPUT, "{'account':9,'amount':0}"),
                        null)
                .version();
    }

    @Test
    void aBatchIsOneCommitAndItsReplyHasTheRowsOfEachRecord() throws Exception {
        send(payment(0), "[{'account':1,'amount':2},{'account':2,'amount':5}]", "{'account':2}", payment(3));
        long before = commits("balances");

        Exchange batch = read(true, route -> route.to(BALANCES));

        assertThat(rowsOf(batch)).containsExactly("0 added 1", "1 updated 3", "1 added 5", "2 found 5", "3 updated 4");
        assertThat(batch.getMessage().getHeader(CacheConstants.REPEAT)).isNull();
        assertThat(commits("balances")).isEqualTo(before + 2);
    }

    @Test
    void aRecordsChangeIsOfItsOwnUserOrElseOfItsBatchs() throws Exception {
        List<String> users = new CopyOnWriteArrayList<>();
        routes.add(on -> on.from("cache:balances:changes?typedReply=true")
                .process(rows -> rows.getMessage().getBody(CacheReply.class).forEach(row -> users.add(row.user()))));
        send(payment(0), payment(1), payment(2));

        read(
                true,
                route -> route.setHeader(CacheConstants.USER)
                        .constant("ann")
                        .process(batch -> ((Exchange)
                                        batch.getMessage().getBody(List.class).get(1))
                                .getMessage()
                                .setHeader(CacheConstants.USER, "bob"))
                        .to(BALANCES));

        soon().until(() -> users.size() == 3);
        assertThat(users).containsExactly("ann", "bob", "ann");
    }

    @Test
    void aReplayedRecordIsAnsweredWithItsEntryAsItStandsAloneOrInABatch() throws Exception {
        send(payment(0), payment(1));
        read(false, route -> route.to(BALANCES));

        Exchange replay = read(true, route -> route.to(BALANCES));
        send(payment(2));
        Exchange longer = read(true, route -> route.to(BALANCES));

        assertThat(rowsOf(replay)).containsExactly("0 updated 2", "1 updated 2");
        assertThat(replay.getMessage().getHeader(CacheConstants.REPEAT)).isEqualTo(true);
        assertThat(longer.getMessage().getHeader(CacheConstants.REPEAT)).isNull();
        assertThat(total(routes)).isEqualTo(3);
        assertThat(repeats(routes)).isEqualTo(4);
    }

    @Test
    void aRecordThatABatchHasTwiceAsAfterARebalanceCountsOnce() throws Exception {
        send(payment(0), payment(1));

        read(
                true,
                route -> route.setBody(exchange -> {
                            List<?> records = exchange.getIn().getBody(List.class);
                            return List.of(records.get(0), records.get(1), records.get(0), records.get(1));
                        })
                        .to(BALANCES));

        assertThat(total(routes)).isEqualTo(2);
    }

    private void sendSomeBad() {
        send(payment(0), "not json {", payment(2), "{'account':1,'amount':500}", "{'amount':1}", payment(5));
    }

    @Test
    void badRecordsAreNamedInTheExceptionAndHoldNoOtherBack() throws Exception {
        sendSomeBad();

        Exchange batch = read(true, route -> route.to(BALANCES));

        assertThat(batch.getProperty(Exchange.EXCEPTION_CAUGHT, CacheRejectedException.class)
                        .faults())
                .extracting(Fault::index)
                .containsExactly(1, 3, 4);
        assertThat(batch.getProperty(Exchange.EXCEPTION_CAUGHT, CacheRejectedException.class))
                .hasMessageContainingAll(Stream.of(1, 3, 4)
                        .map(offset -> "topic " + payments.topic + ", partition 0, offset " + offset)
                        .toArray(String[]::new));
        assertThat(total(routes)).isEqualTo(3);
    }

    @Test
    void badRecordsGoToTheErrorPortOneByOne() {
        List<String> errors = new CopyOnWriteArrayList<>();
        sendSomeBad();

        routes.add(builder -> {
            builder.from(BALANCES + ":error")
                    .process(exchange -> errors.add(exchange.getIn().getHeader(CacheConstants.ERROR_CODE) + " "
                            + exchange.getIn().getBody(String.class)));
            builder.from(payments.uri("g") + "&batching=true&maxPollRecords=6").to(BALANCES);
        });
        payments.awaitCommitted("g");

        assertThat(errors).hasSize(3).contains("check-failed {\"account\":1,\"amount\":500}");
        assertThat(total(routes)).isEqualTo(3);
    }

    @ParameterizedTest
    @ValueSource(strings = {"alone", "batch", "split"})
    void theKeyOfARecordFillsInAndANullDeletesOnSeveralShards(String way) throws Exception {
        Consumer<RouteDefinition> steps =
                route -> (way.equals("split") ? route.split(body()) : route).to("cache:names:put");
        send(
                "a={'name':'Ann'}",
                "{'id':'b'}={'name':'Bob'}",
                "[{'id':'c','name':'Cy'},{'id':'d','name':'Di'},{'id':'e','name':'Ed'},{'id':'a','name':'Anna'}]",
                "b=",
                "c={'name':'Cyd'}");
        read(!way.equals("alone"), steps);
        routes.ask("cache:names:put", "[{'id':'a','name':'Al'},{'id':'b','name':'Bo'}]");
        send("d=");

        read(!way.equals("alone"), steps);

        assertThat(routes.export("names").split(" ", -1))
                .containsExactlyInAnyOrder(
                        "{'id':'a','name':'Al'}",
                        "{'id':'b','name':'Bo'}",
                        "{'id':'c','name':'Cyd'}",
                        "{'id':'e','name':'Ed'}");
    }

    @Test
    void enrichSetsTheDataOnEachRecord() throws Exception {
        routes.ask("cache:names", "{'id':'a','name':'Ann'}");
        send("{'id':'a'}", "{'id':'x'}");

        Exchange batch = read(true, route -> route.to("cache:names:enrich"));

        assertThat((List<?>) batch.getMessage().getBody(List.class))
                .extracting(record -> ((Exchange) record).getMessage().getBody(String.class))
                .containsExactly("{\"id\":\"a\",\"name\":\"Ann\"}", "{\"id\":\"x\"}");
    }

    @Test
    void aSendersDuplicateAtANewOffsetStaysARepeatWhenItsIdHasChanged() throws Exception {
        send(payment(0), payment(0), payment(1));
        for (String prefix : List.of("first ", "second ")) {
            read(
                    false,
                    route -> route.setHeader(CacheConstants.REQUEST_ID)
                            .body(String.class, text -> prefix + text)
                            .to(BALANCES));
        }

        assertThat(total(routes)).isEqualTo(2);
    }
}
