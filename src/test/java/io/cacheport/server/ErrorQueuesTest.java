package io.cacheport.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.cacheport.memory.Reservation;
import io.cacheport.server.access.Logins;
import io.cacheport.server.faults.OutsideBroker;
import io.cacheport.server.http.Web;
import io.cacheport.sheet.Sheet;
import io.cacheport.time.Clock;
import jakarta.jms.JMSContext;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import java.net.InetAddress;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.apache.activemq.artemis.api.core.Interceptor;
import org.apache.activemq.artemis.core.protocol.core.impl.wireformat.SessionConsumerFlowCreditMessage;
import org.apache.activemq.artemis.core.protocol.core.impl.wireformat.SessionReceiveContinuationMessage;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.ActiveMQServers;
import org.apache.activemq.artemis.core.server.ServerConsumer;
import org.apache.activemq.artemis.core.server.plugin.ActiveMQServerConsumerPlugin;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Errors and dead letters, worked over HTTP. */
@Tag("slow")
class ErrorQueuesTest {
    private static final String ERRORS = "/caches/totals/errors";

    @TempDir
    Path folder;

    private Server serve(Sheet sheet, String... options) throws Exception {
        return Servers.start(folder, List.of(sheet, Servers.example("prices")), options);
    }

    private static JsonNode awaitErrors(Web web, int size) {
        return await().atMost(Duration.ofMinutes(1))
                .until(
                        () -> Web.json(web.get(ERRORS)),
                        page -> page.path("size").asInt() == size);
    }

    private static List<String> pageThrough(Web web, String query) {
        List<String> seen = new ArrayList<>();
        for (String next = ERRORS + query; next != null; ) {
            HttpResponse<String> page = web.get(next);
            seen.addAll(Web.json(page).findValuesAsText("correlationId"));
            next = page.headers()
                    .firstValue("Link")
                    .map(link -> link.substring(1, link.indexOf('>')))
                    .orElse(null);
        }
        return seen;
    }

    @Test
    void everyMessageIsListedOnceInEitherOrderAndCanBeDownloadedAndDiscarded() throws Exception {
        try (Server server = serve(Servers.example("totals"));
                Client client = Client.core(server.brokerUrl())) {
            Web web = Web.at(server.httpUrl());
            List<String> sent =
                    IntStream.range(0, 130).mapToObj(Integer::toString).toList();
            for (int i = 0; i < sent.size(); i++) {
                Message request = client.text("é" + i + " ".repeat(i % 20 == 1 ? 200_000 : 0));
                request.setJMSCorrelationID(sent.get(i));
                client.send(FlakyTotals.INPUT, request);
            }
            client.ask("cache.prices.input", "nonsense");
            JsonNode first = awaitErrors(web, 130).path("messages");

            for (int round = 0; round < 5; round++) {
                assertThat(pageThrough(web, "")).isEqualTo(sent);
            }
            List<String> newest = new ArrayList<>(pageThrough(web, "?$order=newest&$limit=40"));
            Collections.reverse(newest);
            assertThat(newest).isEqualTo(sent);

            String large = ERRORS + "/" + first.at("/1/id").asText();
            assertThat(web.get(large).body()).isEqualTo("é1" + " ".repeat(200_000));
            assertThat(web.get(large.replace("totals", "prices")).statusCode()).isEqualTo(404);
            assertThat(web.delete(large).body()).isEqualTo("{\"discarded\":1}");
            assertThat(web.delete(large).statusCode()).isEqualTo(404);
            assertThat(web.delete(ERRORS + "/x'%20OR%20'1'='1").statusCode()).isEqualTo(404);
            assertThat(pageThrough(web, "")).hasSize(129).doesNotContain("1");
            assertThat(web.delete(ERRORS).body()).isEqualTo("{\"discarded\":129}");
            assertThat(client.count("cache.totals.error")).isZero();
            assertThat(client.count("cache.prices.error")).isOne();
        }
    }

    @Test
    void messagesThatTheBrokerHasPagedToDiskAreWorkedToo() throws Exception {
        try (Server server = serve(Servers.example("totals"));
                Client client = Client.core(server.brokerUrl())) {
            Web web = Web.at(server.httpUrl());
            int count = (int) (server.caches().budget().brokerBytes() / 2 / 80_000);
            for (int i = 0; i < count; i++) {
                client.send(FlakyTotals.INPUT, "x".repeat(40_000));
            }
            awaitErrors(web, count);
            List<String> newest =
                    Web.json(web.get(ERRORS + "?$order=newest&$limit=2")).findValuesAsText("id");

            assertThat(web.delete(ERRORS + "/" + newest.get(0)).statusCode()).isEqualTo(200);
            assertThat(web.post(ERRORS + "/" + newest.get(1) + "/retry", "").statusCode())
                    .isEqualTo(200);
            awaitErrors(web, count - 1);
            newest.forEach(
                    id -> assertThat(web.get(ERRORS + "/" + id).statusCode()).isEqualTo(404));
            assertThat(web.delete(ERRORS).body()).isEqualTo("{\"discarded\":" + (count - 1) + "}");
            assertThat(client.count("cache.totals.error")).isZero();
        }
    }

    /** Behind another cache's dead letters, no consumer is offered those on disk. */
    @ParameterizedTest
    @CsvSource({"cache.totals.error, 0", "DLQ, 0", "DLQ, 30"})
    void discardingAllLeavesWhatArrivesMeanwhile(String queue, int ofOthers) throws Exception {
        int port = ServeOptions.parse()
                .claim(InetAddress.getLoopbackAddress(), 0, "--jms-port")
                .getPort();
        String url = "tcp://127.0.0.1:" + port;
        ActiveMQServer broker = ActiveMQServers.newActiveMQServer(
                OutsideBroker.configuration(port, folder)
                        .addAddressSetting(
                                queue,
                                new AddressSettings().setMaxSizeMessages(10).setMaxReadPageMessages(10)),
                true);
        broker.start();
        try (Server server = serve(Servers.example("totals"), "--broker=" + url);
                Client client = Client.core(url)) {
            sendFailures(client, queue, "prices", "other", ofOthers);
            sendFailures(client, queue, "totals", "early", 250);
            AtomicBoolean removing = new AtomicBoolean();
            broker.registerBrokerPlugin(new ActiveMQServerConsumerPlugin() {
                @Override
                public void afterCreateConsumer(ServerConsumer consumer) {
                    if (!consumer.isBrowseOnly() && !removing.getAndSet(true)) {
                        sendFailures(client, queue, "totals", "late", 3);
                    }
                }
            });
            Web web = Web.at(server.httpUrl());

            assertThat(web.delete(ERRORS).body()).isEqualTo("{\"discarded\":250}");

            assertThat(Web.json(web.get(ERRORS)).findValuesAsText("body")).containsExactly("late", "late", "late");
            assertThat(client.count(queue)).isEqualTo(ofOthers + 3);
        } finally {
            broker.stop();
        }
    }

    /** On busy cores the credit for a large message's last part is overtaken by the next request. Here it always is. */
    @Test
    void largeMessageEndsNeitherAListNorADiscard() throws Exception {
        int port = ServeOptions.parse()
                .claim(InetAddress.getLoopbackAddress(), 0, "--jms-port")
                .getPort();
        String url = "tcp://127.0.0.1:" + port;
        ActiveMQServer broker = ActiveMQServers.newActiveMQServer(OutsideBroker.configuration(port, folder), true);
        broker.start();
        AtomicBoolean creditIsLate = new AtomicBoolean();
        broker.getRemotingService().addOutgoingInterceptor((Interceptor) (packet, connection) -> {
            if (packet instanceof SessionReceiveContinuationMessage part && !part.isContinues()) {
                creditIsLate.set(true);
            }
            return true;
        });
        broker.getRemotingService().addIncomingInterceptor((Interceptor) (packet, connection) -> {
            int credit = packet instanceof SessionConsumerFlowCreditMessage flow ? flow.getCredits() : -1;
            return credit <= 1 || !creditIsLate.getAndSet(false);
        });
        try (Server server = serve(Servers.example("totals"), "--broker=" + url);
                Client client = Client.core(url)) {
            for (String queue : List.of("cache.totals.error", "DLQ")) {
                for (int round = 0; round < 3; round++) {
                    sendFailures(client, queue, "totals", "x".repeat(200_000), 1);
                    sendFailures(client, queue, "totals", "small", 2);
                }
            }
            Web web = Web.at(server.httpUrl());

            for (String order : List.of("", "?$order=newest")) {
                JsonNode page = Web.json(web.get(ERRORS + order));
                assertThat(page.path("messages").size()).isEqualTo(18);
                assertThat(page.path("size").asInt()).isEqualTo(18);
            }
            assertThat(web.delete(ERRORS).body()).isEqualTo("{\"discarded\":18}");
            assertThat(client.count("cache.totals.error") + client.count("DLQ")).isZero();
        } finally {
            broker.stop();
        }
    }

    private static void sendFailures(Client client, String queue, String cache, String body, int count) {
        for (int i = 0; i < count; i++) {
            client.jms
                    .createProducer()
                    .setProperty("cacheName", cache)
                    .setProperty("cacheFailure", "It failed")
                    .send(client.jms.createQueue(queue), body);
        }
    }

    @Test
    void largePageWaitsForItsHeapAndAnyPageMayBeAskedFor() throws Exception {
        try (Server server = serve(Servers.example("totals"));
                Client client = Client.core(server.brokerUrl())) {
            Web web = Web.at(server.httpUrl());
            sendFailures(client, "DLQ", "totals", "x".repeat(4000), 100);
            assertThat(web.get(ERRORS + "?$cursor=5000000").statusCode()).isEqualTo(200);

            CompletableFuture<HttpResponse<String>> page;
            try (Reservation others = server.caches().budget().newReservation()) {
                assertThat(others.growTo(others.most())).isTrue();
                page = CompletableFuture.supplyAsync(() -> web.get(ERRORS));
                await().during(Duration.ofSeconds(2)).until(() -> !page.isDone());
            }
            assertThat(Web.json(page.get()).path("messages")).hasSize(100);
        }
    }

    @Test
    void aBodyIsShownAsItsSenderMeantIt() throws Exception {
        try (Server server = serve(Servers.example("totals"));
                Client client = Client.core(server.brokerUrl())) {
            Web web = Web.at(server.httpUrl());
            Message table = client.bytes("account;amount\nä;x".getBytes(ISO_8859_1));
            table.setStringProperty("contentType", "text/csv; charset=ISO-8859-1");
            client.ask(FlakyTotals.INPUT, table);
            client.ask(FlakyTotals.INPUT, client.bytes("{ä".getBytes(UTF_16)));
            MapMessage map = client.jms.createMapMessage();
            map.setString("amount", "ä");
            client.ask(FlakyTotals.INPUT, map);

            JsonNode messages = awaitErrors(web, 3).path("messages");

            assertThat(messages.findValuesAsText("body"))
                    .containsExactly("account;amount\nä;x", "{ä", "{\"amount\":\"ä\"}");
            assertThat(web.get(ERRORS + "/" + messages.at("/2/id").asText()).body())
                    .isEqualTo("{\"amount\":\"ä\"}");
        }
    }

    @Test
    void rejectedMessageShowsEveryFaultAndIsRetriedWithItsOptions() throws Exception {
        try (Server server = serve(Servers.example("totals"));
                Client client = Client.core(server.brokerUrl())) {
            Web web = Web.at(server.httpUrl());
            client.ask(FlakyTotals.INPUT, "{\"account\":\"a\",\"amount\":\"x\"}".repeat(100));
            Message orders = client.bytes("account;note\nä;é\n".getBytes(ISO_8859_1));
            orders.setStringProperty("contentType", "text/csv; charset=ISO-8859-1");
            orders.setStringProperty("cacheOnMiss", "reject");
            client.ask("cache.totals.enrich", orders);

            JsonNode messages = awaitErrors(web, 2).path("messages");
            assertThat(messages.at("/0/faults")).hasSize(100);
            assertThat(messages.at("/0/faults/99/reason").asText()).contains("entry 99");
            assertThat(messages.at("/1/options").toString()).isEqualTo("{\"onMiss\":\"reject\"}");

            web.post("/caches/totals/input", "{\"account\":\"ä\",\"amount\":5}");
            assertThat(web.post(ERRORS + "/" + messages.at("/1/id").asText() + "/retry", "")
                            .statusCode())
                    .isEqualTo(200);
            Message reply = client.take(FlakyTotals.OUTPUT);
            assertThat(reply.getBody(String.class)).contains("ä;é;5");
            assertThat(reply.getJMSCorrelationID()).isEqualTo(orders.getJMSMessageID());
            assertThat(reply.propertyExists("cacheFaults")).isFalse();
            awaitErrors(web, 1);
        }
    }

    @Test
    void deadLetterThatWasAppliedIsNotAppliedAgainAfterARestartAndAnExpiredOneIs() throws Exception {
        Sheet persistent = Sheet.parse(Servers.example("totals").toJson().replaceFirst("\\{", "{\"persist\": true,"));
        Path failing = Files.writeString(folder.resolve("fail.camel.yaml"), """
        - from:
            uri: cache:totals:output
            steps:
              - to: direct:nobody?block=false
        """);
        try (Server server = Servers.start(folder, List.of(persistent), Clock.SYSTEM, "--routes=" + failing);
                Client client = Client.core(server.brokerUrl());
                JMSContext together = client.jms.createContext(JMSContext.SESSION_TRANSACTED)) {
            // The second expires while the first is tried again and again.
            Queue input = together.createQueue(FlakyTotals.INPUT);
            together.createProducer().send(input, FlakyTotals.TEN);
            together.createProducer().setTimeToLive(50).send(input, FlakyTotals.TEN.replace("10", "5"));
            together.commit();
            awaitErrors(Web.at(server.httpUrl()), 2);
        }
        try (Server server = serve(persistent);
                Client client = Client.core(server.brokerUrl())) {
            Web web = Web.at(server.httpUrl());
            JsonNode page = awaitErrors(web, 2);
            assertThat(page.path("deadLetters").asInt()).isEqualTo(2);
            assertThat(page.findValuesAsText("reason"))
                    .anyMatch(reason -> reason.contains("expired"))
                    .anyMatch(reason -> reason.contains("nobody"));
            assertThat(Web.json(web.get("/caches/prices/errors")).path("messages"))
                    .isEmpty();

            for (String id : page.findValuesAsText("id")) {
                assertThat(web.post(ERRORS + "/" + id + "/retry", "").statusCode())
                        .isEqualTo(200);
                client.take(FlakyTotals.OUTPUT);
            }
            assertThat(client.ask(FlakyTotals.INPUT, "{\"account\":\"a\"}")).contains("\"total\":15,");
            assertThat(client.count("DLQ")).isZero();
        }
    }

    @Test
    void retryTakesTheRoleOfThePort() throws Exception {
        try (Server server = serve(Servers.example("totals"), "--users=" + Logins.write(folder.resolve("users")));
                ActiveMQConnectionFactory factory = new ActiveMQConnectionFactory(server.brokerUrl());
                JMSContext jms = factory.createContext("write", Logins.password("write"))) {
            Web web = Web.at(server.httpUrl());
            jms.createProducer().send(jms.createQueue(FlakyTotals.INPUT), "nonsense");
            String error = ERRORS + "/"
                    + awaitErrors(web.as("write"), 1).at("/messages/0/id").asText();

            for (int round = 0; round < 12; round++) {
                assertThat(web.as("read").post(error + "/retry", "").statusCode())
                        .isEqualTo(403);
            }
            assertThat(web.as("write").delete(error).statusCode()).isEqualTo(403);
            assertThat(web.as("write").post(error + "/retry", "").statusCode()).isEqualTo(200);
        }
    }
}
