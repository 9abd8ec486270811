package io.cacheport.server.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheport.server.Postgresql;
import io.cacheport.server.access.Logins;
import io.cacheport.server.http.Web;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Servers on several {@link Hosts}, whose network really splits. */
class NamespacesIT {
    @RegisterExtension
    final Rig rig = new Rig();

    @TempDir
    Path folder;

    private Hosts hosts;

    private Node server(String name, int host, String... arguments) {
        List<String> all = new ArrayList<>(List.of(arguments));
        all.add(hosts.bind(host));
        all.add("--users=" + folder.resolve("users"));
        return hosts.place(rig.server(name, Rig.SMALL_JVM, all.toArray(String[]::new)), host);
    }

    private static Web web(Node server) throws IOException {
        return server.web().as("admin");
    }

    private static boolean answers(Node server) throws IOException {
        return web(server).get("/health").statusCode() == 200;
    }

    private static void awaitWhole(List<Node> servers) {
        await().atMost(Rig.PATIENCE).untilAsserted(() -> {
            for (Node server : servers) {
                var list = Web.json(web(server).get("/servers"));
                assertThat(list.path("size").asInt()).isEqualTo(servers.size());
                assertThat(list.findValuesAsText("present")).containsOnly("true");
                assertThat(answers(server)).isTrue();
            }
        });
    }

    @Test
    @EnabledIfEnvironmentVariable(named = Postgresql.URL, matches = ".+")
    void ofTwoPodsThatAreSplitTheDatabaseLeavesOneServing() throws Exception {
        hosts = Hosts.make(rig, 2);
        Logins.write(folder.resolve("users"));
        String url = Postgresql.newDatabase().url();
        String memory = Adder.sheet(rig, "memory", false);
        String kept = Adder.sheet(rig, "kept", true);
        List<Node> pods = new ArrayList<>();
        for (int host = 0; host < 2; host++) {
            pods.add(server(
                    "pod" + host,
                    host,
                    memory,
                    kept,
                    "--join=database",
                    "--database=" + hosts.database(host, url),
                    "--cluster-host=" + hosts.address(host)));
        }
        pods.get(0).start().awaitReady();
        Node onLoopback = server("loopback", 1, kept, "--join=database", "--database=" + hosts.database(1, url));
        assertThat(onLoopback.start().awaitLog("--cluster-host").log()).doesNotContain("Ready");
        onLoopback.kill();
        pods.get(1).start().awaitReady();
        Node.retire(web(pods.get(0)), onLoopback);
        List<Adder> adders = List.of(
                rig.closeLater(new Adder(web(pods.get(0)), "memory", "kept")),
                rig.closeLater(new Adder(web(pods.get(1)), "memory", "kept")));
        for (Adder adder : adders) {
            adder.awaitProgress();
        }

        hosts.split(1);
        long[] before = {adders.get(0).total(), adders.get(1).total()};
        int winner = await().atMost(Rig.PATIENCE)
                .until(
                        () -> IntStream.of(0, 1)
                                .filter(pod -> adders.get(pod).total() > before[pod] + 20)
                                .findFirst()
                                .orElse(-1),
                        pod -> pod >= 0);
        int loser = 1 - winner;
        long stopped = adders.get(loser).total();
        assertThat(web(pods.get(loser))
                        .post("/caches/kept/lookup", "{\"$all\":true}")
                        .statusCode())
                .isEqualTo(503);
        adders.get(winner).awaitProgress();
        assertThat(adders.get(loser).total()).isEqualTo(stopped);

        // The other takes over the persistent table, but knows that its copy of the one in memory is out of date.
        hosts.setReachesDatabase(winner, false);
        rig.closeLater(new Adder(web(pods.get(loser)), "kept")).awaitProgress();
        assertThat(answers(pods.get(winner))).isFalse();
        assertThat(Web.json(web(pods.get(loser)).get("/caches/memory"))
                        .path("unavailableShards")
                        .asInt())
                .isOne();

        hosts.setReachesDatabase(winner, true);
        hosts.heal(1);
        awaitWhole(pods);
        for (Adder adder : adders) {
            adder.awaitProgress();
        }
    }

    @Test
    void threeServersGrowToFiveOutvoteTwoAndShrinkAgain() throws Exception {
        hosts = Hosts.make(rig, 5);
        Logins.write(folder.resolve("users"));
        String sheet = Adder.sheet(rig, "memory", false);
        List<Node> servers = new ArrayList<>();
        for (int host = 0; host < 5; host++) {
            String join = IntStream.range(0, Math.max(host + 1, 3))
                    .mapToObj(hosts::address)
                    .collect(Collectors.joining(","));
            servers.add(server("server" + host, host, sheet, "--join=" + join));
        }
        Rig.startAll(servers.subList(0, 3));
        Adder first = rig.closeLater(new Adder(web(servers.get(0)), "memory"));
        Adder third = rig.closeLater(new Adder(web(servers.get(2)), "memory"));
        third.awaitProgress();
        Rig.startAll(servers.subList(3, 5));
        awaitWhole(servers);
        first.awaitProgress();

        hosts.split(0, 1);
        await().atMost(Rig.PATIENCE)
                .until(() -> Web.json(web(servers.get(0)).get("/servers")).findValuesAsText("present").stream()
                                .filter("true"::equals)
                                .count()
                        == 2);
        assertThat(web(servers.get(0))
                        .post("/caches/memory/input", "{\"account\":\"a\",\"amount\":1}")
                        .statusCode())
                .isEqualTo(503);
        assertThat(web(servers.get(0)).delete("/servers/server4").statusCode()).isEqualTo(503);
        await().atMost(Rig.PATIENCE).until(() -> answers(servers.get(2)));
        hosts.heal(0, 1);
        awaitWhole(servers);
        first.awaitProgress();
        third.awaitProgress();

        Web admin = web(servers.get(0));
        assertThat(admin.delete("/servers/server4").statusCode()).isEqualTo(409);
        third.turnTo(admin);
        for (int last = 4; last >= 2; last--) {
            assertThat(servers.get(last).stop()).isZero();
            Node.retire(admin, servers.get(last));
        }
        awaitWhole(servers.subList(0, 2));
        first.awaitProgress();
        third.awaitProgress();
    }
}
