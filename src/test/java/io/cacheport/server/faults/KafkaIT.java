package io.cacheport.server.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheport.server.Postgresql;
import io.cacheport.server.http.Web;
import io.cacheport.testing.TestKafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Payments of 1 from a real broker. Each server sums them twice: record by record, and in batches. */
class KafkaIT {
    private static final TestKafka KAFKA = TestKafka.broker();
    private static final List<String> TABLES = List.of("records", "batches");
    private static final int PARTITIONS = 4;

    @RegisterExtension
    final Rig rig = new Rig();

    private final String topic = KAFKA.newTopic(PARTITIONS);
    private int sent;

    private static ConditionFactory soon() {
        return await().atMost(Rig.PATIENCE).pollInterval(Duration.ofMillis(20));
    }

    private String group(String table) {
        return topic + "-" + table;
    }

    /** A consumer has its server's name, so that a restarted one need not wait for its last session to end. */
    private String[] arguments(String server, boolean persist, String... more) throws IOException {
        List<String> arguments = new ArrayList<>(List.of(more));
        StringBuilder routes = new StringBuilder();
        for (String table : TABLES) {
            arguments.add(rig.file(table + ".json", """
                    {"name": "%s", "persist": %s, "fields": [{"name": "account", "type": "int", "key": true},
                     {"name": "amount", "type": "int"},
                     {"name": "total", "type": "long", "compute": "COALESCE(_cacheValue, 0) + amount"}]}
                    """.formatted(table, persist)));
            routes.append("""
                    - from:
                        uri: %s&groupInstanceId=%s&sessionTimeoutMs=3000&heartbeatIntervalMs=200&batching=%s
                        steps:
                          - to: cache:%s
                    """.formatted(KAFKA.uri(topic, group(table)), server, table.equals("batches"), table));
        }
        arguments.add("--routes=" + rig.file(server + ".yaml", routes.toString()));
        return arguments.toArray(String[]::new);
    }

    private void send(int count) {
        KAFKA.send(topic, count, n -> "{\"account\":" + n % 10 + ",\"amount\":1}");
        sent += count;
    }

    private static long total(Node server, String table) throws IOException {
        return Web.json(server.web().post("/caches/" + table + "/lookup", "{\"$all\":true}"))
                .findValues("total")
                .stream()
                .mapToLong(total -> total.asLong())
                .sum();
    }

    private void checkEachCountedOnce(Node server) throws IOException {
        for (String table : TABLES) {
            KAFKA.awaitCommitted(topic, group(table));
            assertThat(total(server, table)).as(table).isEqualTo(sent);
        }
    }

    private void checkCommitted(long offsets) {
        for (String table : TABLES) {
            assertThat(KAFKA.committed(topic, group(table))).as(table).isEqualTo(offsets);
        }
    }

    @Test
    void aServerThatIsKilledAtRandomMomentsCountsEachRecordOnce() throws Exception {
        Random random = new Random(Long.getLong("fault.seed", 1));
        Node server = rig.server("server", Rig.SMALL_JVM, arguments("server", true));

        for (int kill = 0; kill < 4; kill++) {
            int moment = sent + 1 + random.nextInt(8000);
            String table = TABLES.get(kill % 2);
            server.start().awaitReady();
            send(12_000);
            soon().until(() -> total(server, table) >= moment);
            server.kill();
        }

        checkEachCountedOnce(server.start().awaitReady());
    }

    @Test
    void aRestoredBackupCountsWhatItLacksFromAReplay() throws Exception {
        Node server = rig.server("server", Rig.SMALL_JVM, arguments("server", true));
        Path backup = Path.of(rig.file("backup.db", ""));
        Path database = backup.resolveSibling("work/server/tables.db");
        send(3000);
        checkEachCountedOnce(server.start().awaitReady());
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + database);
                Statement statement = connection.createStatement()) {
            statement.execute("VACUUM INTO '" + backup + "'");
        }
        send(1000);
        checkEachCountedOnce(server);
        assertThat(server.stop()).isZero();

        for (String end : List.of("", "-wal", "-shm")) {
            Files.deleteIfExists(Path.of(database + end));
        }
        Files.copy(backup, database);
        for (String table : TABLES) {
            for (int partition = 0; partition < PARTITIONS; partition++) {
                var start = Map.of(new TopicPartition(topic, partition), new OffsetAndMetadata(0));
                // The broker refuses while the stopped server's session lasts.
                soon().ignoreExceptions()
                        .untilAsserted(() -> KAFKA.admin()
                                .alterConsumerGroupOffsets(group(table), start)
                                .all()
                                .get());
            }
        }

        checkEachCountedOnce(server.start().awaitReady());
    }

    @Test
    @EnabledIfEnvironmentVariable(named = Postgresql.URL, matches = ".+")
    void recordsWaitWhileTheDatabaseIsAwayAlsoIfTheServerStops() throws Exception {
        Postgresql database = Postgresql.newDatabase();
        Node server = rig.server("server", Rig.SMALL_JVM, arguments("server", true, "--database=" + database.url()));
        send(100);
        checkEachCountedOnce(server.start().awaitReady());

        database.goAway();
        send(100);
        server.awaitLog("are not committed");
        send(100);
        server.awaitLog("wait, and their offsets");
        checkCommitted(100);
        database.comeBack();
        checkEachCountedOnce(server);

        database.goAway();
        send(100);
        soon().until(() -> total(server, "records") > 300);
        server.stop();
        checkCommitted(300);
        database.comeBack();

        checkEachCountedOnce(server.start().awaitReady());
    }

    @Test
    void twoServersOfAClusterCountEachRecordOnceThroughARebalanceAndAFailover() throws Exception {
        List<Integer> ports = Rig.ports(2);
        Node first = rig.member("first", ports.get(0), ports, arguments("first", false, "--cluster-size=1"));
        Node second = rig.member("second", ports.get(1), ports, arguments("second", false, "--cluster-size=1"));
        send(100);
        checkEachCountedOnce(first.start().awaitReady());

        second.start();
        soon().pollInterval(Duration.ofMillis(200)).until(() -> {
            send(100);
            return TABLES.stream().allMatch(table -> KAFKA.readers(group(table)) == 2);
        });
        second.awaitReady();
        checkEachCountedOnce(second);

        int moment = sent + 500;
        send(4000);
        soon().until(() -> total(second, "records") >= moment);
        first.kill();
        Node.retire(second.web(), first);

        checkEachCountedOnce(second);
    }
}
