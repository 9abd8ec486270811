package io.cacheport.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.cacheport.server.access.Logins;
import io.cacheport.server.http.Web;
import io.cacheport.sheet.Sheet;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Errors and dead letters, worked over HTTP. */
class ErrorQueuesTest {
    private static final String ERRORS = "/caches/totals/errors";

    @TempDir
    Path folder;

    private Server serve(Sheet sheet, String... options) throws Exception {
        return new Server(
                List.of(sheet, JmsTest.example("prices")),
                ServeOptions.parse(Stream.concat(
                                Stream.of("--jms-port=0", "--http-port=0", "--data=" + folder.resolve("data")),
                                Stream.of(options))
                        .toArray(String[]::new)));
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
        try (Server server = serve(JmsTest.example("totals"));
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
        try (Server server = serve(JmsTest.example("totals"));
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

    @Test
    void rejectedMessageShowsEveryFaultAndIsRetriedWithItsOptions() throws Exception {
        try (Server server = serve(JmsTest.example("totals"));
                Client client = Client.core(server.brokerUrl())) {
            Web web = Web.at(server.httpUrl());
            client.ask(FlakyTotals.INPUT, "{\"account\":\"a\",\"amount\":\"x\"}".repeat(100));
            Message orders = client.bytes("account;note\nä;é\n".getBytes(java.nio.charset.StandardCharsets.ISO_8859_1));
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
        Sheet persistent = Sheet.parse(JmsTest.example("totals").toJson().replaceFirst("\\{", "{\"persist\": true,"));
        Path failing = Files.writeString(folder.resolve("fail.camel.yaml"), """
        - from:
            uri: cache:totals:output
            steps:
              - to: direct:nobody?block=false
        """);
        try (Server server = serve(persistent, "--routes=" + failing);
                Client client = Client.core(server.brokerUrl())) {
            client.send(FlakyTotals.INPUT, FlakyTotals.TEN);
            client.jms
                    .createProducer()
                    .setTimeToLive(300)
                    .send(client.jms.createQueue(FlakyTotals.INPUT), FlakyTotals.TEN.replace("10", "5"));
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
        try (Server server = serve(JmsTest.example("totals"), "--users=" + Logins.write(folder.resolve("users")));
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
