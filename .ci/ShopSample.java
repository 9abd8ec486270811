import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheport.testing.Ports;
import io.cacheport.testing.TestKafka;
import java.io.InputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/**
 * Deploys examples/spring-boot as a shop would: two instances on one topic and on the PostgreSQL of .ci/postgresql. Its
 * arguments are the built project, and a Java home for each instance.
 */
class ShopSample {
    private static final String TOPIC = "payments";
    private static final List<Instance> STARTED = new ArrayList<>();

    private static Path project;
    private static TestKafka kafka;

    private record Instance(Process process, int port, Path log) {
        String get(String path) throws Exception {
            try (InputStream body = URI.create("http://127.0.0.1:" + port + path).toURL().openStream()) {
                return new String(body.readAllBytes(), StandardCharsets.UTF_8);
            }
        }

        long count(String meter) throws Exception {
            String name = "cacheport_" + meter + "_total{cache=\"balances\"} ";
            return get("/actuator/prometheus")
                    .lines()
                    .filter(line -> line.startsWith(name))
                    .mapToLong(line -> (long) Double.parseDouble(line.substring(name.length())))
                    .sum();
        }

        void checkTotals() throws Exception {
            assertThat(get("/balances/ann")).isEqualTo("70.10");
            assertThat(get("/balances/bob")).isEqualTo("40.00");
        }

        void stopQuietly() throws Exception {
            process.destroy();
            assertThat(process.waitFor(2, TimeUnit.MINUTES)).isTrue();
            // Busy cores can cause real warnings, so this names the noise.
            assertThat(Files.readString(log))
                    .contains("Members {size:")
                    .doesNotContain("add-opens", "Copyright", "Removing connection", "reason: No connection")
                    .doesNotContainPattern("ShutdownHook.*marked as broken");
        }
    }

    public static void main(String[] arguments) throws Exception {
        int status = 1;
        try {
            project = Path.of(arguments[0]);
            kafka = TestKafka.broker();
            run(arguments[1], arguments[2]);
            status = 0;
        } catch (Exception | AssertionError e) {
            for (Instance instance : STARTED) {
                System.out.println(Files.readString(instance.log()));
            }
            e.printStackTrace();
        } finally {
            STARTED.forEach(instance -> instance.process().destroyForcibly());
        }
        System.exit(status);
    }

    private static void run(String oneJava, String otherJava) throws Exception {
        kafka.create(TOPIC, 2, Map.of());
        List<Instance> both = List.of(start(oneJava, "balances"), start(otherJava, "balances"));
        awaitReaders("balances", 2);

        // The partitions take turns, so each account has payments at both instances.
        List<String> payments = Files.readAllLines(project.resolve("samples/payments.jsonl"));
        kafka.send(TOPIC, payments.size(), payments::get);
        kafka.awaitCommitted(TOPIC, "balances");
        for (Instance instance : both) {
            awaitHealth(instance);
            instance.checkTotals();
            assertThat(instance.count("adds") + instance.count("updates")).isPositive();
        }
        for (Instance instance : both) {
            instance.stopQuietly();
        }

        // A new group reads the topic again. Only the database can know that its good records have been counted.
        Instance next = start(oneJava, "replay");
        awaitReaders("replay", 1);
        kafka.awaitCommitted(TOPIC, "replay");
        awaitHealth(next);
        next.checkTotals();
        assertThat(next.count("repeats")).isEqualTo(payments.size() - 1);
        next.stopQuietly();
    }

    private static Instance start(String java, String group) throws Exception {
        int port = Ports.free();
        Path log = project.resolve("target/instance-" + STARTED.size() + ".log");
        ProcessBuilder command = new ProcessBuilder(
                java + "/bin/java",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Xmx512m",
                "-jar",
                project.resolve("target/shop.jar").toString(),
                "--server.port=" + port,
                "--shop.payments=" + kafka.uri(TOPIC, group) + "&heartbeatIntervalMs=200");
        command.environment().put("DATABASE_URL", System.getenv("POSTGRESQL_URL"));
        command.environment().remove("POD_IP");
        STARTED.add(new Instance(command.redirectErrorStream(true).redirectOutput(log.toFile()).start(), port, log));
        return STARTED.get(STARTED.size() - 1);
    }

    private static void awaitReaders(String group, int count) {
        awaitUntil(() -> count
                == kafka.admin().describeConsumerGroups(List.of(group)).all().get().get(group).members().stream()
                        .filter(member -> !member.assignment().topicPartitions().isEmpty())
                        .count());
    }

    private static void awaitHealth(Instance instance) {
        awaitUntil(() -> instance.get("/actuator/health").contains("UP"));
    }

    private static void awaitUntil(Callable<Boolean> condition) {
        await().atMost(Duration.ofMinutes(3))
                .failFast(() -> !STARTED.get(STARTED.size() - 1).process().isAlive())
                .ignoreExceptions()
                .until(condition);
    }
}
