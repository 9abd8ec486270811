package io.cacheport.benchmarks;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import org.apache.kafka.common.utils.Utils;

/** Totals from a topic beside Kafka Streams, and a compacted topic beside a GlobalKTable. Each is one run in a fresh JVM. */
final class KafkaCases {
    private static final int RECORDS = 3_000_000;
    private static final int FEW_RECORDS = 100_000;
    private static final int ENTRIES = 1_000_000;
    private static final String PAYMENT = "{\"account\":\"KEY\",\"amount\":1.25}";

    private final Report report;

    KafkaCases(Report report) {
        this.report = report;
    }

    void run() throws Exception {
        Path folder =
                Files.createTempDirectory(Path.of("benchmarks/target"), "kafka").toAbsolutePath();
        try (KafkaBroker broker = new KafkaBroker(folder)) {
            Random random = new Random(1);
            broker.fill("many", "delete", RECORDS, record -> "account-" + random.nextInt(100_000), PAYMENT);
            broker.fill("few", "delete", RECORDS, record -> "account-" + random.nextInt(100), PAYMENT);
            broker.fill("short", "delete", FEW_RECORDS, record -> "account-" + random.nextInt(100_000), PAYMENT);
            broker.fill(
                    "customers",
                    "compact",
                    ENTRIES,
                    record -> "customer-" + record,
                    "{\"id\":\"KEY\",\"name\":\"The name of KEY\",\"limit\":2500.00}");
            compare(new Runs(broker.address, folder));
        } finally {
            Utils.delete(folder.toFile());
        }
    }

    private void compare(Runs runs) throws Exception {
        double streams = runs.streams("many", RECORDS);
        String stored = runs.sqlite();
        totals("record by record", runs.ours(KafkaRoute.SINGLY, "many", RECORDS, stored), streams);
        totals("the same again, as a replay", runs.ours(KafkaRoute.SINGLY, "many", RECORDS, stored), streams);
        totals("`batching=true`", runs.ours(KafkaRoute.BATCHES, "many", RECORDS, runs.sqlite()), streams);
        totals(
                "a route that uses each reply",
                runs.ours(KafkaRoute.REPLIES, "short", FEW_RECORDS, runs.sqlite()),
                streams);
        String postgresql = System.getenv("POSTGRESQL_URL");
        if (postgresql != null) {
            totals(
                    "record by record, on PostgreSQL",
                    runs.ours(KafkaRoute.SINGLY, "many", RECORDS, postgresql),
                    streams);
            totals(
                    "`batching=true`, on PostgreSQL",
                    runs.ours(KafkaRoute.BATCHES, "many", RECORDS, postgresql),
                    streams);
        }
        double ofFew = runs.streams("few", RECORDS);
        totals("100 accounts, record by record", runs.ours(KafkaRoute.SINGLY, "few", RECORDS, runs.sqlite()), ofFew);
        totals("100 accounts, `batching=true`", runs.ours(KafkaRoute.BATCHES, "few", RECORDS, runs.sqlite()), ofFew);
        report.compareRates(
                "Loading a compacted topic of a million entries",
                runs.ours(KafkaRoute.SOURCE, "customers", ENTRIES, runs.sqlite()),
                "global table",
                runs.streams("customers", ENTRIES));
    }

    private void totals(String how, double ours, double streams) {
        report.compareRates("Totals from Kafka, " + how, ours, "streams", streams);
    }

    /** Makes runs, and returns their records a second. */
    private record Runs(String broker, Path folder) {
        String sqlite() throws Exception {
            return "jdbc:sqlite:" + Files.createTempDirectory(folder, "ours").resolve("tables.db");
        }

        double ours(KafkaRoute route, String topic, int records, String database) throws Exception {
            return rate(
                    records,
                    Jvm.output(KafkaRoute.class.getName(), route.name(), broker, topic, "" + records, database));
        }

        double streams(String topic, int records) throws Exception {
            String state = Files.createTempDirectory(folder, "streams").toString();
            return rate(records, Jvm.output(StreamsPeer.class.getName(), broker, topic, "" + records, state));
        }

        private static double rate(int records, String nanos) {
            return records * 1e9 / Long.parseLong(nanos);
        }
    }
}
