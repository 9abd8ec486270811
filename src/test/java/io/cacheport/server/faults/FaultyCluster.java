package io.cacheport.server.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.cacheport.server.Postgresql;
import io.cacheport.server.http.Web;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpResponse;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Servers that can be killed, paused and cut off, and the checks that must hold after each round of that. */
final class FaultyCluster {
    /** The faults of one round. They must all have ended when it returns. */
    interface Faults {
        void happen(Traffic traffic) throws Exception;
    }

    /** How far a replicated copy may be behind the writes of other servers, by the page on clusters. */
    private static final Duration OLDEST_COPY = Duration.ofSeconds(1);

    final Map<String, Tally> caches = new TreeMap<>();
    final Switchboard network;
    private final Rig rig;
    private final Random random;
    private final List<Node> servers = new ArrayList<>();
    private final Map<Integer, URI> urls = new ConcurrentHashMap<>();
    private final AtomicInteger kills = new AtomicInteger();

    /** By cache, what the counter of each earlier round came to. */
    private final Map<String, Map<String, Long>> counters = new HashMap<>();

    private final Map<String, Long> lostShards = new HashMap<>();
    private int rounds;
    long writes;
    long lookups;

    FaultyCluster(Rig rig, List<String> jvm, int size, int totals, long seed) throws IOException, SQLException {
        this.rig = rig;
        this.random = new Random(seed);
        this.network = rig.closeLater(new Switchboard(size));
        IntStream.range(0, totals).forEach(number -> caches.put("totals" + number, Tally.TOTAL));
        caches.put("spread", Tally.SPREAD);
        caches.put("documents", Tally.DOCUMENT);
        List<String> arguments = new ArrayList<>(List.of("--cluster-size=" + size));
        caches.put("replicated", Tally.TOTAL);
        if (Postgresql.isRunning()) {
            caches.put("persistent", Tally.TOTAL);
            caches.put("persistent-replicated", Tally.SPREAD);
            arguments.add("--database=" + Postgresql.newDatabase().url());
        }
        for (Map.Entry<String, Tally> cache : caches.entrySet()) {
            String more = (isPersistent(cache.getKey()) ? "\"persist\": true, " : "")
                    + (cache.getKey().endsWith("replicated") ? "\"scope\": \"replicated\", " : "");
            arguments.add(rig.file(cache.getKey() + ".json", cache.getValue().sheet(cache.getKey(), more)));
            counters.put(cache.getKey(), new HashMap<>());
        }
        for (int i = 0; i < size; i++) {
            String config =
                    "--hazelcast=" + rig.memberFile(network.ownPorts.get(i), network.publicPorts, network.network(i));
            servers.add(rig.server(
                    "server" + i,
                    jvm,
                    Stream.concat(Stream.of(config), arguments.stream()).toArray(String[]::new)));
        }
        start(IntStream.range(0, size).toArray());
    }

    int size() {
        return servers.size();
    }

    URI uri(int server, String cache) {
        return urls.get(server).resolve("/caches/" + cache + "/");
    }

    Node server(int server) {
        return servers.get(server);
    }

    void kill(int server) throws InterruptedException {
        kills.incrementAndGet();
        servers.get(server).kill();
    }

    /** Starts servers, and waits until they are ready. */
    void start(int... which) throws IOException {
        Rig.startAll(IntStream.of(which).mapToObj(servers::get).toList());
        for (int server : which) {
            urls.put(server, servers.get(server).web().base());
        }
    }

    /** Waits until a server serves on a side with so many servers. */
    void awaitServers(int server, int count) {
        await(count + " servers")
                .atMost(Rig.PATIENCE)
                .ignoreExceptions()
                .until(() -> Web.json(servers.get(server).web().get("/caches"))
                                .required(0)
                                .required("servers")
                                .size()
                        == count);
    }

    /** Returns a figure of each cache's status, as a server has it. */
    Map<String, Long> status(int server, String figure) throws IOException {
        Map<String, Long> figures = new TreeMap<>();
        for (JsonNode cache : Web.json(servers.get(server).web().get("/caches"))) {
            figures.put(cache.required("name").asText(), cache.required(figure).asLong());
        }
        return figures;
    }

    /**
     * Runs faults under traffic, and checks the history once all has healed. Only two kills can end every copy of
     * something. A cache whose status then tells of a lost shard is excused, unless it is persistent; and so are documents, whose chunks may be
     * lost.
     */
    void round(String what, Faults faults) throws Exception {
        String key = "round" + ++rounds;
        System.out.println("ROUND " + rounds + ": " + what);
        kills.set(0);
        Traffic traffic = rig.closeLater(new Traffic(this, key, random));
        traffic.awaitProgress();
        faults.happen(traffic);
        await("one cluster")
                .atMost(Rig.PATIENCE)
                .ignoreExceptions()
                .pollInterval(Duration.ofMillis(500))
                .untilAsserted(this::checkWhole);
        traffic.awaitProgress();
        traffic.finish();
        traffic.close();
        Rig.letPass(OLDEST_COPY);

        Map<String, Long> lost =
                await().atMost(Rig.PATIENCE).ignoreExceptions().until(() -> status(0, "lostShards"), Objects::nonNull);
        List<String> violations = new ArrayList<>();
        for (Map.Entry<String, History> cache : traffic.histories.entrySet()) {
            String name = cache.getKey();
            boolean saysLost = lost.get(name) > lostShards.getOrDefault(name, 0L);
            writes += cache.getValue().writes();
            lookups += cache.getValue().lookups();
            if (kills.get() >= 2 && !isPersistent(name) && (saysLost || mayBeGone(name))) {
                counters.get(name).clear();
                continue;
            }
            counters.get(name).put(key, cache.getValue().writes());
            checkCounters(name, cache.getValue());
            Stream.concat(
                            Stream.of("a shard is counted as lost").filter(unused -> saysLost),
                            cache.getValue().violations().stream().limit(3))
                    .forEach(violation -> violations.add(name + ": " + violation));
        }
        lostShards.putAll(lost);
        assertThat(violations).as("round %d, %s", rounds, what).isEmpty();
    }

    private static boolean isPersistent(String cache) {
        return cache.startsWith("persistent");
    }

    private boolean mayBeGone(String cache) {
        return caches.get(cache) == Tally.DOCUMENT;
    }

    private void checkWhole() throws IOException {
        for (Node server : servers) {
            HttpResponse<String> caches = server.web().get("/caches");
            assertThat(caches.statusCode())
                    .as("%s answers %s", server.name, caches.body())
                    .isEqualTo(200);
            assertThat(Web.json(caches))
                    .as("the caches of " + server.name)
                    .allMatch(cache -> cache.required("servers").size() == size()
                            && cache.required("unavailableShards").asInt() == 0);
        }
    }

    private void checkCounters(String cache, History history) {
        counters.get(cache).forEach((key, expected) -> {
            int server = random.nextInt(size());
            long found = await().atMost(Rig.PATIENCE)
                    .pollDelay(Duration.ZERO)
                    .until(() -> Traffic.find(this, server, cache, key, history), Objects::nonNull);
            if (found != expected) {
                history.surprised("the counter of " + key + " is " + found + " after " + expected + " writes");
            }
        });
    }
}
