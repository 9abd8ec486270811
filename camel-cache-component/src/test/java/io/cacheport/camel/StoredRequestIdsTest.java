package io.cacheport.camel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheport.camel.identity.Identity;
import io.cacheport.camel.identity.Place;
import io.cacheport.camel.identity.RequestIds;
import io.cacheport.camel.identity.StableHash;
import io.cacheport.shard.CallId;
import io.cacheport.shard.RequestId;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.Answer;
import io.cacheport.table.Messages;
import io.cacheport.table.Request;
import io.cacheport.table.request.Intent;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.builder.LambdaRouteBuilder;
import org.junit.jupiter.api.Test;

/**
 * Databases keep the ids that are made of a message and its {@link Place}. The values are those of release 0.2.0. They
 * rest on Camel's names and labels of steps, so a new Camel can break them too.
 */
class StoredRequestIdsTest {
    private final List<String> ids = new CopyOnWriteArrayList<>();
    private final Processor note = exchange -> ids.add(show(idOf(exchange)));

    private static RequestId idOf(Exchange exchange) {
        return idOf(exchange, "prices");
    }

    private static RequestId idOf(Exchange exchange, String cache) {
        CacheComponent caches = exchange.getContext().getComponent("cache", CacheComponent.class);
        return RequestIds.send(exchange, caches.cache(cache).running(), id -> id);
    }

    private static String show(RequestId id) {
        return id.id() + "|"
                + (id.origin().name().isEmpty() ? null : id.origin().name().replaceFirst("queue ", "")) + "|"
                + id.message() + (id.isDelivery() ? "|delivery" : "") + (id.isPart() ? "|part" : "");
    }

    private void send(LambdaRouteBuilder builder, Map<String, Object> headers) {
        try (Routes routes = new Routes(builder, Routes.PRICES, Routes.example("totals"))) {
            Exchange exchange = routes.send("direct:in", "a,b", headers);
            assertThat(exchange.getException()).isNull();
        }
    }

    @Test
    void theStepsOfARouteKeepTheirNames() {
        send(
                routes -> {
                    routes.from("direct:in?timeout=9000")
                            .split(routes.body().tokenize(","))
                            .process(note)
                            .end()
                            .to("direct:named?timeout=9000")
                            .to("direct:named")
                            .multicast()
                            .to("direct:named")
                            .end()
                            .recipientList(routes.constant("direct:named"))
                            .end()
                            .toD("direct:named")
                            .enrich("direct:named")
                            .choice()
                            .when(routes.constant(true))
                            .process(note)
                            .end()
                            .loop(2)
                            .process(note)
                            .end()
                            .doTry()
                            .throwException(new IllegalStateException())
                            .doCatch(IllegalStateException.class)
                            .process(exchange -> ids.add(show(idOf(exchange, "totals")))) // so that it is no undo
                            .end();
                    routes.from("direct:named").routeId("named").process(note);
                },
                Map.of(CacheConstants.REQUEST_ID, "é"));

        assertThat(ids)
                .containsExactly(
                        "aac7b486-1092-2f9b-e8d5-a939aa59186c é|null| é|part",
                        "b5df2be9-75b5-2635-470d-8dc0c5b1437c é|null| é|part",
                        "c338cc87-c28c-d73d-41ed-0a9110e5f429 é|null| é",
                        "203af692-7261-2b79-7c6a-8ad72b0a8e6d é|null| é",
                        "28ca726c-1393-caf9-2cfb-07a80d0c860d é|null| é",
                        "773d9df1-a71f-844d-3a23-a7c8957950d9 é|null| é",
                        "81b07627-034d-ad27-0862-dbf9d09f41c2 é|null| é",
                        "f8f70763-631b-2bd2-9a7c-1149f7650b56 é|null| é",
                        "4b78e857-e5a3-6c5c-3b00-72953f7634df é|null| é",
                        "38a05ac0-ef60-db56-79dc-bae8b522248a é|null| é|part",
                        "bc6f0235-1b3c-d000-88eb-93db37940e88 é|null| é|part",
                        "19478cc8-52ee-1825-9e1b-8be3e6a70913 é|null| é");
    }

    @Test
    void anIdOfBytesAndTheQueueThatItNamesKeepTheirSpelling() {
        send(
                routes -> routes.from("direct:in").process(note),
                Map.of(CacheConstants.REQUEST_ID, new byte[] {-1, 1}, CacheConstants.REQUEST_QUEUE, "orders"));

        assertThat(ids).containsExactly(" \0ff01|orders| \0ff01");
    }

    @Test
    void theDeliveryOfAJmsMessageKeepsItsSpelling() {
        try (Broker broker = new Broker();
                Routes routes = Routes.with(broker::connect, Routes.PRICES)) {
            routes.add(builder -> builder.from("jms:queue:orders?concurrentConsumers=1")
                    .routeId("orders")
                    .setHeader("other", builder.constant(1))
                    .process(exchange -> ids.add(show(idOf(exchange))
                            .replace(exchange.getIn().getHeader("JMSMessageID", String.class), "ID")
                            .replace(exchange.getIn().getHeader("JMSTimestamp", String.class), "TIME"))));
            routes.template.sendBody("jms:queue:orders", "a");

            await().until(() -> !ids.isEmpty());
        }

        assertThat(ids)
                .containsExactly(" jms://queue:orders TIME ID|jms://queue:orders|jms://queue:orders TIME ID|delivery");
    }

    /** Returns the stored ids of a write at the top of a route, in a part, and in a part that is not matched by its keys. */
    private static List<String> storedIdsOf(Identity identity) {
        List<String> stored = new ArrayList<>();
        Sheet totals = Routes.example("totals");
        Request request = Messages.request(totals, Intent.INPUT, "{'account':'é','amount':1.50}");
        try (Routes routes = new Routes(totals)) {
            Processor write = exchange -> RequestIds.send(
                    exchange, ((TableCache) routes.component.cache("totals")).running(), request, id -> {
                        CallId call = CallId.of(id, 0);
                        stored.add(call.source() + "|" + call.id() + "|"
                                + call.fingerprints().request() + "|"
                                + call.fingerprints().delivery());
                        return new Answer<>("", true);
                    });
            routes.component.places().add(exchange -> () -> identity);
            routes.add(on -> on.from("direct:in")
                    .process(write)
                    .split(on.constant(IntStream.rangeClosed(0, 100_000).boxed().toList()))
                    .filter(part -> part.getIn().getBody(int.class) % 100_000 == 0)
                    .process(write));
            assertThat(routes.send("direct:in", "", Map.of()).getException()).isNull();
        }
        return stored;
    }

    /** These began with release 0.3.0. */
    @Test
    void theIdsOfRecordsFilesAndTheirPartsKeepTheirSpelling() {
        assertThat(storedIdsOf(new Identity.Numbered(7, 8)))
                .containsExactly(
                        "836a3fd28f4ba89e|00000000-0000-0008-0000-000000000000|0|0",
                        "83e0dd6418fe3ca8|00000000-0000-0008-8807-dd29715830f3|-1346584317|1605492971",
                        "83e0dd6418fe3ca8|00000000-0000-0008-8902-d0c239d85aa7|0|0");
        assertThat(storedIdsOf(new Identity.Pending("é")))
                .containsExactly(
                        "pending 66ddcd97-cfde-3bb2-b6fb-8a999b4bc76f|d41d8cd9-8f00-3204-a980-0998ecf8427e|0|0",
                        "pending 66ddcd97-cfde-3bb2-b6fb-8a999b4bc76f|a3cb71f7-34b2-3650-8807-dd29715830f2|-1346584317|1605492971",
                        "pending 66ddcd97-cfde-3bb2-b6fb-8a999b4bc76f 5c1e97dcb34cda0|00000000-0001-86a0-0000-000000000000|0|0");
    }

    @Test
    void theNameOfACallToACacheNeverChanges() {
        assertThat(Long.toHexString(StableHash.of("prices"))).isEqualTo("9d1d711434822031");
    }
}
