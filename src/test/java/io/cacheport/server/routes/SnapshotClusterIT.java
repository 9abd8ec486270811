package io.cacheport.server.routes;

import static io.cacheport.server.routes.Example.await;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.LocalMapStats;
import io.cacheport.camel.Cache;
import io.cacheport.server.Client;
import io.cacheport.server.ServeOptions;
import io.cacheport.server.Server;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.Cluster;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Three servers in this process, each with a snapshot file of its own. */
class SnapshotClusterIT {
    private final List<Integer> ports = new ArrayList<>();
    private final Map<Integer, Server> servers = new ConcurrentHashMap<>();
    private final List<HazelcastInstance> plainMembers = new CopyOnWriteArrayList<>();

    /** What to put in the place of the example's defaults. */
    private final Map<String, String> settings = new HashMap<>(Map.of("60s", "1h"));

    private List<String> caches = List.of("totals");
    private IntFunction<List<String>> membership =
            server -> List.of("--cluster-port=" + ports.get(server), "--join=" + String.join(",", addresses()));

    @TempDir
    Path folder;

    SnapshotClusterIT() throws Exception {
        while (ports.size() < 3) {
            try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                ports.add(socket.getLocalPort());
            }
        }
    }

    private List<String> addresses() {
        return ports.stream().map(port -> "127.0.0.1:" + port).toList();
    }

    private Path file(int server) {
        return file(server, "totals");
    }

    private Path file(int server, String cache) {
        return folder.resolve(cache + server + ".jsonl");
    }

    /** Runs a copy of the example for each cache. */
    private Server serve(int server) throws Exception {
        Path example = Example.folder("snapshot");
        Path routes = Files.createDirectories(folder.resolve("routes" + server));
        List<Sheet> sheets = new ArrayList<>();
        for (String cache : caches) {
            String text = Files.readString(example.resolve("routes.yaml"));
            for (Map.Entry<String, String> setting : settings.entrySet()) {
                text = text.replace(":" + setting.getKey() + "}}", ":" + setting.getValue() + "}}");
            }
            Files.writeString(
                    routes.resolve(cache + ".yaml"),
                    text.replace(":totals}}", ":" + cache + "}}")
                            .replaceAll("(name: |bean:|id: |timer:|direct:)[a-z-]+", "$0-" + cache)
                            .replace(
                                    "cacheport-data/snapshot.jsonl",
                                    file(server, cache).toString()));
            sheets.add(
                    Sheet.parse(Files.readString(example.resolve("totals.json")).replace("totals", cache)));
        }
        List<String> options = new ArrayList<>(membership.apply(server));
        options.addAll(List.of(
                "--jms-port=0", "--http-port=0", "--data=" + folder.resolve("broker" + server), "--routes=" + routes));
        return new Server(sheets, ServeOptions.parse(options.toArray(String[]::new)));
    }

    private FutureTask<?> begin(int server) {
        FutureTask<?> start = new FutureTask<>(() -> servers.put(server, serve(server)));
        new Thread(start).start();
        return start;
    }

    private void start(int... together) throws Exception {
        for (FutureTask<?> start : Arrays.stream(together).mapToObj(this::begin).toList()) {
            await().until(start::isDone);
            start.get();
        }
    }

    private void startPlainMember(int server) {
        plainMembers.add(Hazelcast.newHazelcastInstance(
                Cluster.member(InetAddress.getLoopbackAddress(), ports.get(server), addresses(), 3)));
    }

    private HazelcastInstance hazelcast(int server) {
        return requireNonNull(servers.get(server).caches().getHazelcastInstance());
    }

    private int serverWithoutTheShard() {
        await().until(() -> hazelcast(0).getPartitionService().isClusterSafe());
        return IntStream.range(0, 3)
                .filter(server -> {
                    LocalMapStats held =
                            hazelcast(server).getMap("cacheport.shards").getLocalMapStats();
                    return held.getOwnedEntryCount() + held.getBackupEntryCount() == 0;
                })
                .findFirst()
                .orElseThrow();
    }

    /** They hand over no shard, and save nothing. */
    private void kill(int... together) {
        Arrays.stream(together)
                .parallel()
                .forEach(server -> hazelcast(server).getLifecycleService().terminate());
        for (int server : together) {
            assertThatThrownBy(servers.remove(server)::close).hasMessageContaining("on-stop-save");
        }
    }

    private void save(int... inTurn) {
        for (int server : inTurn) {
            servers.get(server).context().createProducerTemplate().sendBody("direct:on-stop-save-totals", "");
        }
    }

    private void stop(int... inTurn) {
        for (int server : inTurn) {
            servers.remove(server).close();
        }
    }

    private String ask(int server, String port, String message) {
        return servers.get(server)
                .context()
                .createProducerTemplate()
                .requestBody("cache:totals" + port, Example.json(message), String.class);
    }

    @AfterEach
    void stopAll() {
        servers.values().forEach(Server::close);
        plainMembers.forEach(member -> member.getLifecycleService().terminate());
    }

    @Test
    void newestSnapshotIsReloadedAndARejoiningServerReloadsNothing() throws Exception {
        start(0, 1, 2);
        ask(0, "", "{'account':'a','amount':100}");
        stop(0);
        ask(1, "", "{'account':'a','amount':100}");
        stop(1, 2);
        assertThat(file(2)).as("the file of the server without a majority").doesNotExist();

        start(0, 1, 2);
        assertThat(ask(0, "", "{'account':'a'}")).contains("\"total\":200");

        stop(0);
        ask(1, ":clear", "");
        start(0);
        assertThat(ask(0, "", "{'$all':true}")).isEqualTo("[]");
    }

    @Test
    void newestSnapshotIsReloadedIntoACacheThatALossHasLeftEmpty() throws Exception {
        start(0, 1, 2);
        ask(0, "", "{'account':'a','amount':100}");
        save(0, 1, 2);
        ask(0, "", "{'account':'a','amount':100}");
        int survivor = serverWithoutTheShard();
        save(survivor);

        int[] others = IntStream.range(0, 3).filter(other -> other != survivor).toArray();
        kill(others);
        start(others);

        assertThat(servers.get(survivor).caches().cache("totals").size().lostShards())
                .isOne();
        assertThat(ask(others[0], "", "{'account':'a'}")).contains("\"total\":200");

        ask(survivor, ":clear", "");
        save(0, 1, 2);
        assertThat(ask(survivor, "", "{'$all':true}"))
                .as("a clear after the reload")
                .isEqualTo("[]");
    }

    @Test
    void requestWaitsForAShardAndTheSnapshotFromBeforeItsLossIsKept() throws Exception {
        settings.put("2s", "1h");
        start(0, 1, 2);
        ask(0, "", "{'account':'a','amount':200}");
        int survivor = serverWithoutTheShard();
        save(survivor);
        Path copy = Path.of(
                file(survivor) + "." + Files.getLastModifiedTime(file(survivor)).toMillis());
        Map<Object, Object> notes = Map.copyOf(hazelcast(survivor).getMap("cacheport.snapshot.totals"));

        int[] others = IntStream.range(0, 3).filter(other -> other != survivor).toArray();
        kill(others);
        startPlainMember(others[0]);
        Cache totals = servers.get(survivor).caches().cache("totals");
        await().ignoreExceptions().until(() -> totals.size().unavailableShards() == 1);
        try (Client client = Client.core(servers.get(survivor).brokerUrl())) {
            client.send("cache.totals.input", Example.json("{'account':'b','amount':1}"));
            client.send("cache.totals.input", Example.json("{'account':'b','amount':2}"));
            // Longer than it takes a request that fails to become a dead letter.
            await().during(Duration.ofSeconds(4))
                    .atMost(Duration.ofSeconds(10))
                    .until(() -> client.count("cache.totals.output") + client.count("DLQ") == 0);
            startPlainMember(others[1]);
            assertThat(client.take("cache.totals.output").getBody(String.class)).contains("\"total\":1");
            assertThat(client.take("cache.totals.output").getBody(String.class)).contains("\"total\":3");
        }
        // The notes may have been lost too, by chance. Here the lost shard is to be the only sign.
        hazelcast(survivor).getMap("cacheport.snapshot.totals").putAll(notes);
        save(survivor);

        assertThat(file(survivor)).content().contains("\"total\":3").doesNotContain("\"total\":200");
        assertThat(copy).content().contains("\"total\":200");

        ask(survivor, "", "{'account':'b','amount':1}");
        hazelcast(survivor).getMap("cacheport.snapshot.totals").set("origin", "1  0 1");
        save(survivor);
        assertThat(file(survivor))
                .as("a write that was taken during a reload that never finished")
                .content()
                .contains("\"total\":4");
    }

    @Test
    void clientsWaitForEachOtherAndForAllTheirCachesAtOnce() throws Exception {
        settings.put("15s", "6s");
        HazelcastInstance member = Hazelcast.newHazelcastInstance(Cluster.member(
                InetAddress.getLoopbackAddress(), ports.get(0), addresses().subList(0, 1), 1));
        plainMembers.add(member);
        Path client = Files.writeString(
                folder.resolve("client.yaml"), """
                hazelcast-client:
                  cluster-name: cacheport
                  network: {cluster-members: ['%s']}
                """.formatted(addresses().get(0)));
        membership = server -> List.of("--hazelcast=" + client);
        caches = List.of("totals", "more");
        for (String cache : caches) {
            for (int server : List.of(0, 1)) {
                Files.writeString(file(server, cache), Example.json("{'account':'a','total':" + server + "}\n"));
                Files.setLastModifiedTime(file(server, cache), FileTime.fromMillis(1_000_000 + server));
            }
        }

        FutureTask<?> early = begin(0);
        await().until(() -> early.isDone()
                || caches.stream()
                        .noneMatch(cache -> member.getMap("cacheport.snapshot-offers." + cache)
                                .isEmpty()));
        start(1);
        early.get();

        for (String cache : caches) {
            assertThat(servers.get(0)
                            .context()
                            .createProducerTemplate()
                            .requestBody("cache:" + cache, Example.json("{'account':'a'}"), String.class))
                    .contains("\"total\":1");
        }
    }

    @Test
    void serverThatComesLateWithANewerSnapshotStopsAndKeepsIt() throws Exception {
        String older = Example.json("{'account':'a','amount':100,'total':100,'count':1}\n");
        String newer = Example.json("{'account':'a','amount':100,'total':200,'count':2}\n");
        Files.writeString(file(0), older);
        Files.setLastModifiedTime(file(0), FileTime.fromMillis(1_000_000));
        Files.writeString(file(2), newer);
        settings.put("15s", "5s");
        start(0, 1);
        save(0);

        assertThatThrownBy(() -> start(2)).hasMessageContaining(file(2) + " is newer");
        assertThat(file(2)).hasContent(newer);

        Files.writeString(file(2), older);
        Files.setLastModifiedTime(file(2), FileTime.fromMillis(2_000_000));
        start(2);
        assertThat(ask(2, "", "{'account':'a'}"))
                .as("a later file with the same entries")
                .contains("\"total\":100");
    }
}
