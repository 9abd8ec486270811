package io.cacheport.server.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheport.server.Client;
import io.cacheport.server.http.Web;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A server with 60 caches is left idle, kept busy over JMS and HTTP, and left idle again. Nothing may pile up. */
class SoakIT {
    private static final int CACHES = 60;
    private static final int WARM_ROUNDS = 600;
    private static final int BUSY_ROUNDS = 4500;
    private static final int MOST_IDLE_THREADS = 150;

    /** A leak of 700 bytes a round would exceed it. */
    private static final long SLACK_BYTES = 3 << 20;

    private static final Duration IDLE = Duration.ofSeconds(45);

    @RegisterExtension
    final Rig rig = new Rig();

    private Node server;
    private Client client;
    private Web web;
    private int rounds;

    @Test
    void heapAndThreadsStayFlat() throws Exception {
        List<String> sheets = new ArrayList<>();
        for (int cache = 0; cache < CACHES; cache++) {
            sheets.add(rig.file("c" + cache + ".json", """
                    {"name": "c%d", "threshold": {"entries": 5},
                     "fields": [{"name": "k", "type": "int", "key": true}, {"name": "v", "type": "int"}]}""".formatted(cache)));
        }
        // The collector and Hazelcast have threads for each core.
        server = rig.server("server", List.of("-Xmx512m", "-XX:ActiveProcessorCount=2"), sheets.toArray(String[]::new))
                .start()
                .awaitReady();
        web = server.web();

        checkIdle("from the start");

        client = rig.client(server);
        // This fills the caches, and makes whatever is made on first use.
        keepBusy(WARM_ROUNDS);
        long warm = server.liveHeap();
        keepBusy(BUSY_ROUNDS);
        checkFlat("over " + BUSY_ROUNDS + " busy rounds", warm);

        checkIdle("after the load");
        assertThat(server.log()).doesNotContain("WARN", "ERROR");
    }

    private void checkIdle(String when) throws Exception {
        long heap = server.liveHeap();
        Duration cpu = server.cpu();
        await().during(IDLE)
                .atMost(IDLE.plus(Rig.PATIENCE))
                .pollInterval(Duration.ofSeconds(5))
                .until(() -> web.get("/health").statusCode() == 200);
        Rig.report("CPU while idle " + when, server.cpu().minus(cpu), IDLE.dividedBy(20));
        checkFlat("while idle " + when, heap);
        long threads = await().atMost(Rig.PATIENCE).until(server::threads, count -> count < MOST_IDLE_THREADS);
        System.out.println("THREADS while idle " + when + ": " + threads);
    }

    private void checkFlat(String when, long before) throws Exception {
        long after = server.liveHeap();
        System.out.println("HEAP " + when + ": from " + (before >> 10) + " to " + (after >> 10) + " KiB");
        assertThat(after).as("the live heap " + when).isLessThan(before + SLACK_BYTES);
    }

    /**
     * Counts rounds and not seconds, so that a leak shows as well on busy cores. A cache rightly remembers the ids of JMS
     * writes, up to 10,000 of them, so only one cache takes those.
     */
    private void keepBusy(int count) throws Exception {
        for (int end = rounds + count; rounds < end; rounds++) {
            String cache = "c" + rounds % CACHES;
            String key = "{\"k\":" + rounds + "}";
            assertThat(web.post("/caches/" + cache + "/input", "{\"k\":" + rounds + ",\"v\":1}")
                            .body())
                    .contains("added");
            assertThat(client.ask("cache." + cache + ".lookup", key)).contains("found");
            assertThat(web.post("/caches/" + cache + "/input", "nonsense").statusCode())
                    .isEqualTo(400);
            assertThat(web.get("/caches/" + cache + "/export").body()).contains("\"k\":" + rounds);
            if (rounds % 10 == 0) {
                assertThat(client.ask("cache.c0.input", "{\"k\":-1,\"v\":" + rounds + "}"))
                        .contains("\"v\":" + rounds);
                assertThat(client.ask("cache." + cache + ".input", "nonsense")).contains("malformed");
                client.take("cache." + cache + ".error");
                assertThat(web.get("/metrics").statusCode()).isEqualTo(200);
            }
        }
    }
}
