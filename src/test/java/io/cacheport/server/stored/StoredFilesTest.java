package io.cacheport.server.stored;

import static io.cacheport.server.stored.Fixtures.FOLDER;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.cacheport.camel.SheetFiles;
import io.cacheport.server.Client;
import io.cacheport.server.Server;
import io.cacheport.server.Servers;
import io.cacheport.server.http.Web;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.Threshold;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Version 1 of the sheet, the snapshot, the users file and the broker's data folder. */
@Tag("slow")
class StoredFilesTest {
    private static final long PATIENCE_MILLIS = 60_000;

    private final Map<String, Sheet> sheets = SheetFiles.read(List.of(FOLDER.resolve("sheets-1"))).stream()
            .collect(Collectors.toMap(Sheet::name, sheet -> sheet));

    @TempDir
    private Path folder;

    @Test
    void sheetsMeanWhatTheyMeant() {
        assertThat(sheets).containsOnlyKeys("totals", "prices", "Customers_by-id", "pages", "flags", "sessions");
        assertThat(sheets.get("totals").fields()).hasSize(14);
        assertThat(sheets.get("totals").formulas()).hasSize(1);
        assertThat(sheets.get("prices").keyFields()).hasSize(2);
        assertThat(sheets.get("prices").update()).isEqualTo(Sheet.Update.REPLACE);
        assertThat(sheets.get("pages").kind()).isEqualTo(Sheet.Kind.DOCUMENTS);
        assertThat(sheets.get("flags").scope()).isEqualTo(Sheet.Scope.NODE);
        assertThat(sheets.get("Customers_by-id"))
                .extracting(Sheet::shards, Sheet::loader, Sheet::expireAfterWrite, Sheet::expireAfterAccess)
                .containsExactly(4, "direct:load", Duration.ofMinutes(10), Duration.ofMinutes(1));
        assertThat(List.of("prices", "totals", "sessions", "flags"))
                .map(name -> sheets.get(name).threshold())
                .containsExactly(
                        new Threshold(2, Threshold.Remove.LEAST_RECENTLY_ADDED),
                        new Threshold(10, Threshold.Remove.LEAST_RECENTLY_UPDATED),
                        new Threshold(100, Threshold.Remove.LEAST_RECENTLY_ACCESSED),
                        new Threshold(3, Threshold.Remove.ALL));
    }

    @Test
    void aSnapshotIsReloadedWholeAndEachUserKeepsPasswordAndRole() throws Exception {
        Path snapshot = Files.copy(FOLDER.resolve("snapshot-1.jsonl"), folder.resolve("snapshot.jsonl"));
        String saved = Files.readString(snapshot);
        System.setProperty("snapshot.file", snapshot.toString());
        try (Server server = Servers.start(
                folder,
                List.of(sheets.get("totals")),
                "--routes=../routes/snapshot/routes.yaml",
                "--users=" + FOLDER.resolve("users-1.txt"))) {
            Web web = Web.at(server.httpUrl());
            Map.of("ann", "admin", "till", "write", "shop", "read")
                    .forEach((user, role) -> assertThat(
                                    Web.json(web.as(user, "pässword of " + user).get("/user"))
                                            .path("role")
                                            .asText())
                            .isEqualTo(role));
            assertThat(web.as("shop", "pässword of shop")
                            .get("/caches/totals/export")
                            .body())
                    .isEqualTo(saved);
        } finally {
            System.clearProperty("snapshot.file");
        }
    }

    @Test
    void theBrokersFolderStillHasEveryMessage() throws Exception {
        Fixtures.unzip("broker-1.zip", folder.resolve("data"));
        try (Server server = Servers.start(folder, List.copyOf(sheets.values()), "--output-ttl=0");
                Client client = Client.core(server.brokerUrl())) {
            for (int total : List.of(1, 2, 12, 112, 1112)) {
                assertThat(client.take("cache.totals.output").getBody(String.class))
                        .as("the reply to a request that was waiting")
                        .containsPattern("[:,]" + total + "[,}]");
            }
            for (String sku : List.of("A", "B", "C")) {
                Message reply = client.take("cache.prices.output");
                assertThat(reply.getJMSCorrelationID()).isEqualTo("add-" + sku);
                assertThat(reply.getBody(String.class)).contains("added", "\"sku\":\"" + sku + "\"");
            }
            checkErrors(Web.at(server.httpUrl()), client);
            try (JMSConsumer audit =
                    client.jms.createSharedDurableConsumer(client.jms.createTopic("cache.prices.evicted"), "audit")) {
                assertThat(audit.receiveBody(String.class, PATIENCE_MILLIS)).contains("evicted", "\"sku\":\"A\"");
            }
            try (JMSConsumer paged = client.jms.createConsumer(client.jms.createQueue("orders"))) {
                for (int order = 0; order < 300; order++) {
                    assertThat(paged.receiveBody(String.class, PATIENCE_MILLIS)).isEqualTo(order + " ".repeat(20_000));
                }
            }
        }
    }

    private static void checkErrors(Web web, Client client) throws JMSException {
        JsonNode errors = Web.json(web.get("/caches/prices/errors")).required("messages");
        assertThat(errors).hasSize(1);
        assertThat(errors.get(0).required("reason").asText()).contains("price", "cheap");
        Message rejected = client.take("cache.prices.error");
        assertThat(rejected.getBody(String.class)).isEqualTo("{\"sku\":\"A\",\"region\":\"EU\",\"price\":\"cheap\"}");
        assertThat(rejected.getIntProperty("till")).isEqualTo(7);

        JsonNode deadLetters =
                Web.json(web.get("/caches/Customers_by-id/errors")).required("messages");
        assertThat(deadLetters).hasSize(1);
        assertThat(deadLetters.get(0).required("body").asText()).isEqualTo("{\"id\":1}");
    }
}
