package io.cacheport.server.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheport.server.Client;
import io.cacheport.server.http.Web;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Some requests can't go on. The others must not notice, and the server must not pay a thread or a reply for each. */
class StallIT {
    @RegisterExtension
    final Rig rig = new Rig();

    private String sheet(String name, String settings) throws IOException {
        return rig.file(name + ".json", """
                {"name": "%s", %s "fields": [{"name": "k", "type": "int", "key": true}, {"name": "v", "type": "string"}]}
                """.formatted(name, settings));
    }

    private Socket post(Web web, String cache, String message) throws IOException {
        Socket socket = rig.closeLater(
                web.open("POST /caches/" + cache + "/input", "Host: localhost", "Content-Length: " + message.length()));
        socket.getOutputStream().write(message.getBytes(UTF_8));
        return socket;
    }

    private static void checkOthersAnswer(Web web, String stuck) {
        assertThat(web.post("/caches/other/input", "{\"k\":1,\"v\":1}").body()).contains("added");
        assertThat(web.post("/caches/" + stuck + "/lookup", "{\"k\":-1}").body())
                .contains("missed");
        assertThat(web.get("/metrics").body()).contains("cacheport_size{cache=\"other\"} 1.0");
        assertThat(web.get("/caches").statusCode()).isEqualTo(200);
    }

    @Test
    void slowLoadersHoldUpNoOtherCacheOrPort() throws Exception {
        List<String> arguments = new ArrayList<>(List.of(sheet("other", ""), "--routes=" + rig.file("slow.yaml", """
                - from:
                    uri: direct:slow
                    steps:
                      - log: Loading
                      - delay: {constant: 3600000, asyncDelayed: false}
                """)));
        int stuck = 20;
        for (int cache = 0; cache < stuck; cache++) {
            arguments.add(sheet("slow" + cache, "\"loader\": \"direct:slow\","));
        }
        Node server = rig.server("server", Rig.SMALL_JVM, arguments.toArray(String[]::new))
                .start()
                .awaitReady();
        Web web = server.web();
        Client client = rig.client(server);

        for (int cache = 0; cache < stuck; cache++) {
            client.send("cache.slow" + cache + ".input", "{\"k\":0}");
        }
        for (int miss = 1; miss <= 600; miss++) {
            post(web, "slow" + miss % stuck, "{\"k\":" + miss + "}");
        }
        await().atMost(Rig.PATIENCE).until(() -> server.log().split("Loading", -1).length > stuck + 32);

        checkOthersAnswer(web, "slow0");
        assertThat(web.get("/health").statusCode()).isEqualTo(200);
        assertThat(client.ask("cache.other.input", "{\"k\":1}")).contains("found");
        assertThat(server.threads()).isLessThan(300);
    }

    @Test
    void fullDiskIsLoggedAndShownAndHoldsUpOnlyWhatEvicts() throws Exception {
        List<String> jvm = new ArrayList<>(Rig.SMALL_JVM);
        jvm.add("-Dbrokerconfig.minDiskFree=" + Long.MAX_VALUE); // Artemis then finds any disk full
        Node server = rig.server("server", jvm, sheet("other", ""), sheet("small", "\"threshold\": {\"entries\": 1},"))
                .start()
                .awaitReady();
        Web web = server.web();
        await().atMost(Rig.PATIENCE).until(() -> web.get("/health").body().contains("disk"));

        for (int key = 0; key < 200; key++) {
            post(web, "small", "{\"k\":" + key + ",\"v\":1}");
        }
        await().atMost(Rig.PATIENCE)
                .until(() ->
                        Web.json(web.get("/caches/small")).path("evictions").asInt() >= 32);

        server.awaitLog("The broker takes nothing for cache.small.evicted");

        checkOthersAnswer(web, "small");
        assertThat(web.get("/health").statusCode()).isEqualTo(503);
        assertThat(server.log()).containsPattern("WARN.*The disk of .* is full");
    }

    @Test
    void clientsThatStopReadingHoldNoHeapAndGetTheirWholeRepliesLater() throws Exception {
        Node server = rig.server(
                        "server",
                        Rig.SMALL_JVM,
                        sheet("things", ""),
                        rig.file("files.json", "{\"name\": \"files\", \"kind\": \"documents\"}"))
                .start()
                .awaitReady();
        Web web = server.web();
        String document = "0123456789".repeat(1_600_000);
        web.post("/caches/files/save?key=large&readFromApi=true", document);
        for (int key = 0; key < 16; key++) {
            web.post("/caches/things/input", "{\"k\":" + key + ",\"v\":\"" + "x".repeat(1_000_000) + "\"}");
        }
        List<String> paths = List.of(
                "files/documents/large", "things/export", "things/entries?$limit=1000000", "things/entries?k=1");
        long before = server.liveHeap();

        List<HttpResponse<InputStream>> unread = new ArrayList<>();
        for (int client = 0; client < 80; client++) {
            unread.add(web.send(
                    "GET",
                    "/caches/" + paths.get(client % paths.size()),
                    BodyPublishers.noBody(),
                    BodyHandlers.ofInputStream()));
        }

        assertThat(unread).allMatch(reply -> reply.statusCode() == 200);
        await().atMost(Rig.PATIENCE).until(() -> server.liveHeap() < before + (12 << 20));
        for (HttpResponse<InputStream> reply : unread) {
            String path = reply.uri().toString().substring(web.base().toString().length());
            try (InputStream body = reply.body()) {
                assertThat(new String(body.readAllBytes(), UTF_8)
                                .equals(web.get(path).body()))
                        .as(path)
                        .isTrue();
            }
        }
        assertThat(web.get("/caches/files/documents/large").body().equals(document))
                .isTrue();
    }
}
