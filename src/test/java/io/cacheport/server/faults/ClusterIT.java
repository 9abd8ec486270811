package io.cacheport.server.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.hazelcast.core.server.HazelcastMemberStarter;
import io.cacheport.server.Client;
import io.cacheport.testing.Ports;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Servers share caches, change their sheets, and lose sight of each other. */
class ClusterIT {
    private static final String OUTPUT = "cache.things.output";

    @RegisterExtension
    final Rig rig = new Rig();

    private final Model model = Model.withShards(1);
    private final List<Integer> ports = Rig.ports(3);

    @Test
    void lookupNeverMissesOrSeesHalfAMessageWhileOthersUpdate() throws Exception {
        List<Node> servers = rig.cluster(ports, rig.file("things.json", model.sheet()));
        servers.get(0).start().awaitLog("Waiting for a majority");
        Rig.startAll(servers.subList(1, 3));
        Client reader = rig.client(servers.get(0).awaitReady());
        String pair = "[{\"k\":\"left\",\"v\":%1$d},{\"k\":\"right\",\"v\":%1$d}]";
        reader.ask(Model.INPUT, pair.formatted(0));
        Load load = rig.closeLater(new Load(
                Model.CACHE,
                servers.subList(1, 3),
                Duration.ZERO,
                (sender, number) -> pair.formatted(4 * number + sender)));
        load.awaitProgress();

        ObjectMapper json = new ObjectMapper();
        Set<Integer> seen = new HashSet<>();
        for (int lookup = 0; lookup < 1000; lookup++) {
            JsonNode rows = json.readTree(reader.ask("cache.things.lookup", "[{\"k\":\"left\"},{\"k\":\"right\"}]"));
            assertThat(rows.findValuesAsText("action")).containsExactly("found", "found");
            assertThat(rows.at("/0/entry/v")).isEqualTo(rows.at("/1/entry/v"));
            assertThat(rows.at("/0/entry/writes")).isEqualTo(rows.at("/1/entry/writes"));
            seen.add(rows.at("/0/entry/writes").asInt());
        }

        assertThat(seen).as("states that the lookups met").hasSizeGreaterThan(20);
        int writes = 1 + load.finish().size();
        assertThat(reader.ask(Model.INPUT, "{\"k\":\"left\"}")).contains("\"writes\":" + writes + "}");
    }

    @Test
    void sheetGainsAFieldServerByServerButOneThatDisagreesIsRefused() throws Exception {
        Node broker = rig.broker();
        String url = "--broker=" + broker.url();
        List<Node> servers = rig.cluster(ports, rig.file("things.json", model.sheet()), url);
        Rig.startAll(servers);
        Load load = rig.closeLater(new Load(Model.CACHE, List.of(broker), Load.EASY, model::message));

        rig.file(
                "things.json",
                model.sheet()
                        .replace("\"fields\"", "\"threshold\": {\"entries\": 1000000}, \"fields\"")
                        .replace("]}", ", {\"name\": \"note\", \"type\": \"string\"}]}"));
        for (Node server : servers) {
            load.awaitProgress();
            assertThat(server.stop()).isZero();
            server.start().awaitReady();
        }
        String other =
                rig.file("other.json", model.sheet().replace("\"v\", \"type\": \"int\"", "\"v\", \"type\": \"date\""));
        Node refused = rig.member("refused", Ports.free(), ports, other, url).start();

        assertThat(refused.awaitExit()).isEqualTo(2);
        assertThat(refused.log()).contains("things", "\"v\"", "date").doesNotContain("\tat ");
        load.awaitProgress();
        Client client = rig.client(broker);
        model.check(load.finish(), client);
        assertThat(client.ask(Model.INPUT, "{\"k\":\"new\",\"note\":\"kept\"}")).contains("\"note\":\"kept\"");
    }

    @Test
    void minorityStopsAnsweringAndTheMajoritysShardWinsTheMerge() throws Exception {
        Switchboard network = rig.closeLater(new Switchboard(3));
        String sheet = rig.file("things.json", model.sheet());
        List<Node> servers = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            String config = rig.memberFile(network.ownPorts.get(i), network.publicPorts, network.network(i));
            servers.add(rig.server("server" + i, Rig.SMALL_JVM, sheet, "--hazelcast=" + config, "--cluster-size=3"));
        }
        Rig.startAll(servers);
        int owner = Rig.owner("things/0", network.publicPorts);
        Client minority = rig.client(servers.get(owner));
        Client majority = rig.client(servers.get((owner + 1) % 3));
        minority.ask(Model.INPUT, "{\"k\":\"shared\",\"v\":1}");

        network.cutOff(owner);
        long cut = System.nanoTime();
        minority.send(Model.INPUT, "{\"k\":\"waiting\",\"v\":1}");
        assertThat(majority.ask(Model.INPUT, "{\"k\":\"shared\",\"v\":2}")).contains("updated", "\"writes\":2");
        Rig.report("the majority goes on", Duration.ofNanos(System.nanoTime() - cut), Duration.ofSeconds(10));
        minority.send("cache.things.lookup", "{\"k\":\"shared\"}");
        servers.get(owner).awaitLog("cache.things.input are waiting").awaitLog("cache.things.lookup are waiting");
        assertThat(minority.count(OUTPUT)).as("replies from the minority").isZero();
        network.heal();

        assertThat(List.of(
                        minority.take(OUTPUT).getBody(String.class),
                        minority.take(OUTPUT).getBody(String.class)))
                .containsExactlyInAnyOrder(
                        "[{\"index\":0,\"action\":\"added\",\"entry\":{\"k\":\"waiting\",\"v\":1,\"writes\":1}}]",
                        "[{\"index\":0,\"action\":\"found\",\"entry\":{\"k\":\"shared\",\"v\":2,\"writes\":2}}]");
        for (Node server : servers) {
            assertThat(rig.client(server).ask(Model.INPUT, "{\"$all\":true}"))
                    .contains("{\"k\":\"shared\",\"v\":2,\"writes\":2}", "{\"k\":\"waiting\",\"v\":1,\"writes\":1}");
        }
        assertThat(minority.count("DLQ")).isZero();
    }

    @Test
    void clusterThatLacksOurClassesIsNamedWithTheMend() throws Exception {
        List<Integer> plain = ports.subList(0, 1);
        List<String> hazelcastAlone = List.of(
                "-Dhazelcast.config=" + rig.memberFile(plain.get(0), plain, ""),
                "-cp",
                Rig.classPathOf(HazelcastMemberStarter.class),
                HazelcastMemberStarter.class.getName());
        rig.java("hazelcast", 0, Rig.SMALL_JVM, hazelcastAlone).start().awaitLog("is STARTED");

        Node server = rig.server(
                        "server",
                        Rig.SMALL_JVM,
                        rig.file("things.json", model.sheet()),
                        "--hazelcast=" + rig.clientFile(plain))
                .start();

        assertThat(server.awaitExit()).isEqualTo(2);
        assertThat(server.log())
                .contains("lacks Cacheport's classes", "class path")
                .doesNotContain("\tat ");
    }
}
