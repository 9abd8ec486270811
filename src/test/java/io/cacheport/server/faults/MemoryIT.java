package io.cacheport.server.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.server.Client;
import jakarta.jms.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Caches fill a small heap. The rig fails any test in which a process runs out of it. */
class MemoryIT {
    private static final List<String> HEAP = List.of("-Xmx256m");
    private static final int BATCH = 2000;
    private static final int MOST_BATCHES = 2000;
    private static final String SHEET = """
            {"name": "things", "fields": [{"name": "k", "type": "string", "key": true},
              {"name": "name", "type": "string"}, {"name": "price", "type": "decimal"}]}""";

    @RegisterExtension
    final Rig rig = new Rig();

    private static String batch(int number) {
        return IntStream.range(0, BATCH)
                .mapToObj(i -> "{\"k\":\"" + number + "/" + i + "\",\"name\":\"The thing numbered " + i
                        + "\",\"price\":19.90}")
                .collect(Collectors.joining("\n"));
    }

    /** Adds from four senders until each is told that the cache is full, and returns the batches that went in. */
    private static List<Integer> fill(Node server) throws Exception {
        AtomicInteger next = new AtomicInteger();
        Callable<List<Integer>> sender = () -> {
            List<Integer> added = new ArrayList<>();
            try (Client client = Client.core(server.url())) {
                for (int number; (number = next.getAndIncrement()) < MOST_BATCHES; added.add(number)) {
                    Message reply = client.ask(Model.INPUT, client.text(batch(number)));
                    if (reply.propertyExists("cacheErrorCode")) {
                        assertThat(reply.getStringProperty("cacheErrorCode")).isEqualTo("cache-full");
                        return added;
                    }
                }
            }
            throw new AssertionError("The cache never filled");
        };
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            List<Integer> added = new ArrayList<>();
            for (Future<List<Integer>> done : threads.invokeAll(List.of(sender, sender, sender, sender))) {
                added.addAll(done.get());
            }
            return added;
        } finally {
            threads.shutdown();
        }
    }

    @Test
    void addsWithoutEndMeetCacheFullWhileUnreadRepliesPileUp() throws Exception {
        Node server = rig.server("server", HEAP, rig.file("things.json", SHEET))
                .start()
                .awaitReady();
        Client client = rig.client(server);

        List<Integer> added = fill(server);

        assertThat(added.size() * BATCH).isGreaterThan(250_000);
        // Each reply is just too small to be kept in a file of its own, and together they are larger than the heap.
        String lookup = batch(added.get(0)).lines().limit(300).collect(Collectors.joining("\n"));
        for (int i = 0; i < 5000; i++) {
            client.send("cache.things.lookup", lookup);
        }
        assertThat(client.ask("cache.things.lookup", lookup)).contains("found").doesNotContain("missed");
        assertThat(client.take("cache.things.output").getBody(String.class)).contains("found");
        assertThat(client.ask(Model.INPUT, batch(-1))).contains("cache-full");
        assertThat(client.ask(Model.INPUT, "{\"k\":\"-1/0\"}")).contains("missed");
        for (int number : added.subList(0, 5)) {
            assertThat(client.ask("cache.things.delete", batch(number)))
                    .contains("deleted")
                    .doesNotContain("missed");
        }
        assertThat(client.ask(Model.INPUT, batch(-1))).contains("added").doesNotContain("rejected");
    }

    @Test
    void aThousandPersistentCachesStartIn512MegabytesAndMeetCacheFull() throws Exception {
        List<String> sheets = new ArrayList<>();
        for (int i = 1; i <= 1000; i++) {
            String name = i < 1000 ? "empty" + i : "things";
            sheets.add(rig.file(name + ".json", SHEET.replace("\"things\"", "\"" + name + "\", \"persist\": true")));
        }
        Node server = rig.server("server", List.of("-Xmx512m"), sheets.toArray(String[]::new))
                .start()
                .awaitReady();
        assertThat(server.liveHeap()).isLessThan(200_000_000);
        assertThat(server.threads()).isLessThan(400);

        List<Integer> added = fill(server);

        assertThat(added.size() * BATCH).isGreaterThan(250_000);
        Client client = rig.client(server);
        assertThat(client.ask("cache.empty999.input", batch(-1))).contains("cache-full");
        assertThat(client.ask("cache.things.lookup", batch(added.get(0))))
                .contains("found")
                .doesNotContain("missed");
    }

    @Test
    void serverThatJoinsAFullCacheGetsItsBackup() throws Exception {
        List<Node> servers = rig.pair(HEAP, rig.file("things.json", SHEET));
        List<Integer> added = fill(servers.get(0).start().awaitReady());

        servers.get(1).start().awaitReady();
        servers.get(0).kill();
        Node.retire(servers.get(1).web(), servers.get(0));

        Client client = rig.client(servers.get(1));
        for (int number : added) {
            assertThat(client.ask("cache.things.lookup", batch(number)))
                    .contains("found")
                    .doesNotContain("missed");
        }
        assertThat(client.ask("cache.things.clear", "")).isEqualTo("{\"cleared\":" + added.size() * BATCH + "}");
    }
}
