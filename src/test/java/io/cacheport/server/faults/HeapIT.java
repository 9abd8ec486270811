package io.cacheport.server.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.server.http.Web;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.Writer;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Indexes, kept replies, large replies and moves share 512 MB with the entries. The rig fails a server that runs out. */
class HeapIT {
    private static final List<String> HEAP = List.of("-Xmx512m");
    private static final int BATCH = 10_000;
    private static final String PAIRS =
            "\"fields\": [{\"name\": \"k\", \"type\": \"int\", \"key\": true}, {\"name\": \"v\", \"type\": \"string\"}]";

    @RegisterExtension
    final Rig rig = new Rig();

    @AutoClose("shutdownNow")
    private final ExecutorService threads = Executors.newCachedThreadPool();

    private String sheet(String name, String settings) throws IOException {
        return rig.file(name + ".json", "{\"name\": \"" + name + "\", " + settings + "}");
    }

    private static String entries(int from, int count, String shape) {
        return IntStream.range(from, from + count)
                .mapToObj(n -> shape.replace("#", Integer.toString(n)))
                .collect(Collectors.joining("\n"));
    }

    private static void fill(Web web, String cache, int count, String shape) {
        for (int from = 0; from < count; from += BATCH) {
            assertThat(web.post("/caches/" + cache + "/input", entries(from, BATCH, shape))
                            .statusCode())
                    .isEqualTo(200);
        }
    }

    private static String pair(String value) {
        return "{\"k\":#,\"v\":\"" + value + "\"}";
    }

    private static long size(Web web, String cache) {
        return Web.json(web.get("/caches/" + cache)).required("size").asLong();
    }

    /** Counts the characters of a reply as they come, since a few such replies would fill the test's own heap. */
    private static long lengthOfAll(Web web, String cache) throws IOException {
        InputStream body = web.send(
                        "POST",
                        "/caches/" + cache + "/lookup",
                        BodyPublishers.ofString("{\"$all\":true}"),
                        BodyHandlers.ofInputStream())
                .body();
        try (Reader reply = new InputStreamReader(body, UTF_8)) {
            return reply.transferTo(Writer.nullWriter());
        }
    }

    @Test
    void whatCanGiveWayDoesAndRepliesTakeTurns() throws Exception {
        List<String> key = List.of("a", "b", "c", "d", "e");
        List<String> sheets = new ArrayList<>(List.of(
                sheet(
                        "wide",
                        key.stream()
                                .map(field -> "{\"name\": \"" + field + "\", \"type\": \"int\", \"key\": true}")
                                .collect(Collectors.joining(
                                        ",", "\"fields\": [", ", {\"name\": \"v\", \"type\": \"int\"}]"))),
                sheet("spread", "\"shards\": 8, " + PAIRS),
                sheet("large", PAIRS)));
        for (int cache = 0; cache < 34; cache++) {
            sheets.add(sheet("small" + cache, PAIRS));
        }
        Web web = rig.server("server", HEAP, sheets.toArray(String[]::new))
                .start()
                .awaitReady()
                .web();

        fill(web, "wide", 1_000_000, "{\"a\":#,\"b\":#,\"c\":#,\"d\":#,\"e\":#,\"v\":#}");
        for (int subset = 1; subset < 32; subset++) {
            String query = BitSet.valueOf(new long[] {subset}).stream()
                    .mapToObj(field -> key.get(field) + "=77")
                    .collect(Collectors.joining("&"));
            assertThat(web.get("/caches/wide/entries?" + query).body()).contains("\"v\":77}");
        }
        web.delete("/caches/wide");

        for (int round = 0; round < 40; round++) {
            String message = entries(0, 500, pair("x".repeat(500 + round)));
            for (int cache = 0; cache < 34; cache++) {
                assertThat(web.with("Idempotency-Key", "" + round)
                                .post("/caches/small" + cache + "/input", message)
                                .statusCode())
                        .isEqualTo(200);
            }
        }

        fill(web, "spread", 160_000, pair("x".repeat(1000)));
        Web once = web.with("Idempotency-Key", "once");
        assertThat(once.post("/caches/spread/delete", "{\"$all\":true}").statusCode())
                .isEqualTo(413);
        assertThat(size(web, "spread")).isEqualTo(160_000);
        assertThat(once.post("/caches/spread/delete", "{\"k\":1}").body()).contains("deleted");
        web.delete("/caches/spread");

        for (String letter : List.of("x", "ж")) {
            fill(web, "large", 60_000, pair(letter + "x".repeat(1000)));
            Callable<Long> asking = () -> lengthOfAll(web, "large");
            for (Future<Long> reply : threads.invokeAll(Collections.nCopies(4, asking))) {
                assertThat(reply.get()).isGreaterThan(63_000_000);
            }
        }
    }

    @Test
    void aMemberKeepsRoomOnlyForItsLargestShardAndAnotherStillJoins() throws Exception {
        List<Node> servers = rig.pair(HEAP, sheet("things", "\"shards\": 8, " + PAIRS));
        Web first = servers.get(0).start().awaitReady().web();
        String shape = pair("The product that has the number #");

        int from = 0;
        while (from < 3_000_000
                && first.post("/caches/things/input", entries(from, BATCH, shape))
                                .statusCode()
                        == 200) {
            from += BATCH;
        }
        long size = size(first, "things");
        assertThat(size).isBetween(1_600_000L, 2_900_000L);

        Web second = servers.get(1).start().awaitReady().web();
        servers.get(0).kill();
        Node.retire(second, servers.get(0));
        assertThat(size(second, "things")).isEqualTo(size);
    }
}
