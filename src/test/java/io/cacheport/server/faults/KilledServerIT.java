package io.cacheport.server.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.cacheport.server.Client;
import jakarta.jms.JMSConsumer;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Servers of a cluster die by {@code kill -9}, under load. */
class KilledServerIT {
    private static final Duration LONGEST_STALL = Duration.ofSeconds(5);
    private static final int KILLS = 3;

    @RegisterExtension
    final Rig rig = new Rig();

    private final List<Integer> ports = Rig.ports(3);

    private void killOwners(List<Node> servers, Load load, int shards) throws Exception {
        for (int kill = 0; kill < KILLS; kill++) {
            Node owner = servers.get(Rig.owner(Model.CACHE + "/" + kill % shards, ports));
            load.awaitProgress();
            owner.kill();
            owner.start().awaitReady();
        }
        load.awaitProgress();
    }

    @Test
    void killingTheOwnerKeepsRepliesThresholdAndEvictionsExact() throws Exception {
        Model model = Model.withThreshold(100);
        Node broker = rig.broker();
        List<Node> servers = rig.cluster(ports, rig.file("things.json", model.sheet()), "--broker=" + broker.url());
        Rig.startAll(servers);
        Map<Long, String> announced = listenToEvictions(rig.client(broker));
        Load load = rig.closeLater(new Load(Model.CACHE, List.of(broker), Load.EASY, model::message));

        killOwners(servers, load, 1);

        model.check(load.finish(), rig.client(broker));
        await().atMost(Rig.PATIENCE)
                .untilAsserted(() -> assertThat(List.copyOf(announced.values())).isEqualTo(model.evicted));
        Rig.report("the longest stall of three members", load.longestStall(), LONGEST_STALL);
    }

    /** Returns the keys by their rows' numbers, as a row comes again if its server is killed. */
    private static Map<Long, String> listenToEvictions(Client client) {
        Map<Long, String> keys = new ConcurrentSkipListMap<>();
        ObjectMapper json = new ObjectMapper();
        JMSConsumer topic = client.jms.createConsumer(client.jms.createTopic("cache.things.evicted"));
        topic.setMessageListener(rows -> {
            try {
                json.readTree(rows.getBody(String.class))
                        .forEach(row -> keys.put(
                                row.required("sequence").asLong(),
                                row.at("/entry/k").asText()));
            } catch (Exception e) {
                keys.put(0L, e.toString());
            }
        });
        return keys;
    }

    @Test
    void killingTheOwnerLosesNothingForAHazelcastClient() throws Exception {
        Model model = Model.withThreshold(100);
        String sheet = rig.file("things.json", model.sheet());
        List<Node> members = new ArrayList<>();
        for (int port : ports) {
            String config = "--hazelcast=" + rig.memberFile(port, ports, "");
            members.add(rig.server("member-" + port, Rig.SMALL_JVM, sheet, config, "--cluster-size=3"));
        }
        Rig.startAll(members);
        Node caller = rig.server("caller", Rig.SMALL_JVM, sheet, "--hazelcast=" + rig.clientFile(ports));
        Load load =
                rig.closeLater(new Load(Model.CACHE, List.of(caller.start().awaitReady()), Load.EASY, model::message));

        killOwners(members, load, 1);

        model.check(load.finish(), rig.client(caller));
        Rig.report("the longest stall of a client", load.longestStall(), LONGEST_STALL);
    }

    @Test
    void killingServersWithTheirBrokersLosesNothingOfEightShards() throws Exception {
        Model model = Model.withShards(8);
        List<Node> servers = rig.cluster(ports, rig.file("things.json", model.sheet()));
        Rig.startAll(servers);
        Load load = rig.closeLater(new Load(Model.CACHE, servers, Load.EASY, model::message));

        killOwners(servers, load, 8);

        model.check(load.finish(), rig.client(servers.get(0)));
    }

    /** Starts three servers. The first reads the queue, and stops for good between applying a marked message and committing it. */
    private List<Node> clusterWithAStallingReader(String cache, String sheet, Node broker, String marked)
            throws Exception {
        String routes = rig.file("stall.yaml", """
                - from:
                    uri: cache:%s:output
                    steps:
                      - filter:
                          simple: "${header.JMSCorrelationID} == '%s'"
                          steps:
                            - log: Applied, and not committed
                            - delay: {constant: 3600000, asyncDelayed: false}
                """.formatted(cache, marked));
        // The broker bears silence for longer than a test waits, so only the reader's death can hand its queue on.
        String url = "--broker=" + broker.url() + "?connectionTTL=3600000";
        List<Node> servers = List.of(
                rig.member("reader", ports.get(0), ports, sheet, url, "--routes=" + routes),
                rig.member("second", ports.get(1), ports, sheet, url),
                rig.member("third", ports.get(2), ports, sheet, url));
        // The second makes the majority, but on another broker, so that the queue goes to the first.
        Node quorum = rig.member("quorum", ports.get(1), ports, sheet);
        Rig.startAll(List.of(servers.get(0), quorum));
        rig.client(broker).ask("cache." + cache + ".input", "[]");
        servers.get(2).start().awaitReady();
        assertThat(quorum.stop()).isZero();
        Node.retire(servers.get(0).web(), quorum);
        servers.get(1).start().awaitReady();
        return servers;
    }

    @Test
    void messageAppliedButNotCommittedIsAnsweredOnceAsAdded() throws Exception {
        Model model = Model.withShards(1);
        Node broker = rig.broker();
        Node reader = clusterWithAStallingReader(Model.CACHE, rig.file("things.json", model.sheet()), broker, "0-0")
                .get(0);
        Load load = rig.closeLater(new Load(Model.CACHE, List.of(broker), Load.EASY, model::message));

        reader.awaitLog("Applied, and not committed").kill();

        load.awaitProgress();
        List<Load.Reply> replies = load.finish();
        assertThat(replies)
                .filteredOn(reply -> reply.sender() == 0 && reply.number() == 0)
                .singleElement()
                .satisfies(reply -> assertThat(reply.body()).startsWith("[{\"index\":0,\"action\":\"added\""));
        model.check(replies, rig.client(broker));
    }

    @Test
    void totalsEqualTheSequentialSumsThoughAmountsAreRedelivered() throws Exception {
        int each = 10_000 / Load.SENDERS;
        Node broker = rig.broker();
        String sheet =
                Path.of("../cps-schemas/examples/totals.json").toAbsolutePath().toString();
        Node reader = clusterWithAStallingReader("totals", sheet, broker, "1-" + each / 2)
                .get(0);
        Load load = rig.closeLater(new Load(
                "totals",
                List.of(broker),
                Duration.ZERO,
                (sender, number) -> number < each
                        ? "{\"account\":\"%s\",\"amount\":%s}"
                                .formatted(account(sender, number), amount(sender, number))
                        : null));

        reader.awaitLog("Applied, and not committed").kill();

        Map<String, BigDecimal> sums = new TreeMap<>();
        for (Load.Reply reply : load.awaitEnd()) {
            BigDecimal sum = sums.merge(
                    account(reply.sender(), reply.number()), amount(reply.sender(), reply.number()), BigDecimal::add);
            assertThat(reply.body()).contains("\"total\":" + sum + ",");
        }
        Client client = rig.client(broker);
        assertThat(sums).hasSize(100);
        for (Map.Entry<String, BigDecimal> sum : sums.entrySet()) {
            assertThat(client.ask("cache.totals.lookup", "{\"account\":\"" + sum.getKey() + "\"}"))
                    .contains("\"total\":" + sum.getValue() + ",\"count\":100,");
        }
    }

    private static String account(int sender, int number) {
        return "a" + (number + 25 * sender) % 100;
    }

    private static BigDecimal amount(int sender, int number) {
        return BigDecimal.valueOf(new SplittableRandom(31L * number + sender).nextInt(100_000), 2);
    }
}
