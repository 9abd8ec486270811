package io.cacheport.server.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.cacheport.server.Client;
import io.cacheport.server.Postgresql;
import io.cacheport.server.http.Web;
import io.cacheport.sheet.Sheet;
import io.cacheport.testing.TestKafka;
import java.io.IOException;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Payments of 1 come over HTTP, JMS and Kafka while the sheet of their persistent total changes. Each kind of change is
 * made twice, by file and by PUT. A restart costs most of the time, so the lone server is killed in two kinds of change, and
 * the cluster's in the other two, each once by file and once by PUT. The next {@code fault.seed} swaps them.
 */
class SheetChangeIT {
    private static final TestKafka KAFKA = TestKafka.broker();

    /** Enough for a change to take a while. */
    private static final int DORMANT_ACCOUNTS = 10_000;

    private record Version(String formula, String total, String migrate, int shards, int keys) {
        String text() {
            return """
                    {"name": "totals", "persist": true, "shards": %d, "migrate": {%s}, "fields": [
                      {"name": "account", "type": "int", "key": true},
                      {"name": "via", "type": "string", "key": %s}, {"name": "desk", "type": "int", "key": %s},
                      {"name": "amount", "type": "int"}, {"name": "%s", "type": "long", "compute": "%s"}]}
                    """.formatted(shards, migrate, keys > 1, keys > 2, total, formula);
        }
    }

    private static final String SUM = "amount + COALESCE(_cacheValue, 0)";
    private static final List<Version> VERSIONS = List.of(
            new Version("COALESCE(_cacheValue, 0) + amount", "total", "", 1, 1),
            new Version("COALESCE(_cacheValue, 0) + amount * 1", "total", "", 1, 1),
            new Version(SUM, "total", "", 1, 1),
            new Version(SUM, "sum", "\"rename\": {\"total\": \"sum\"}", 1, 1),
            new Version(SUM, "paid", "\"rename\": {\"sum\": \"paid\"}", 1, 1),
            new Version(SUM, "paid", "", 1, 2),
            new Version(SUM, "paid", "", 1, 3),
            new Version(SUM, "paid", "", 3, 3),
            new Version(SUM, "paid", "", 2, 3));

    private static final long SEED = Long.getLong("fault.seed", 1);

    @RegisterExtension
    final Rig rig = new Rig();

    private final Random random = new Random(SEED);
    private final String topic = KAFKA.newTopic(2);
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final AtomicInteger overHttp = new AtomicInteger();
    private final List<Future<Integer>> senders = new ArrayList<>();
    private Node broker;
    private volatile Web paidAt;
    private volatile boolean isDone;

    /** Odd from a kill until the server is back. */
    private final AtomicInteger outages = new AtomicInteger();

    private static ConditionFactory soon() {
        return await().atMost(Rig.PATIENCE).pollInterval(Duration.ofMillis(50));
    }

    private static String payment(int account, String via) {
        return "{\"account\":%d,\"via\":\"%s\",\"desk\":1,\"amount\":1}\n".formatted(account, via);
    }

    private Path fileOf(String server) throws IOException {
        return Path.of(rig.file(server + ".json", VERSIONS.get(0).text()));
    }

    private String[] arguments(String server, Path sheet, String... more) throws IOException {
        String route = """
                - from:
                    uri: %s&groupInstanceId=%s&sessionTimeoutMs=3000&heartbeatIntervalMs=200
                    steps:
                      - to: cache:totals
                """.formatted(KAFKA.uri(topic, topic), server);
        List<String> arguments = new ArrayList<>(List.of(more));
        arguments.addAll(
                List.of(sheet.toString(), "--broker=" + broker.url(), "--routes=" + rig.file(server + ".yaml", route)));
        return arguments.toArray(String[]::new);
    }

    @Test
    void aLoneServerChangesItsSheetUnderTrafficAndKills() throws Exception {
        broker = rig.broker();
        Path file = fileOf("server");
        Node server = rig.server("server", Rig.SMALL_JVM, arguments("server", file));

        changeUnderTraffic(server.start().awaitReady(), file, server, SEED % 2 == 0);
    }

    @Test
    @EnabledIfEnvironmentVariable(named = Postgresql.URL, matches = ".+")
    void aClusterChangesItsSheetUnderTrafficAndKills() throws Exception {
        broker = rig.broker();
        List<Integer> ports = Rig.ports(2);
        String[] shared = {
            "--cluster-size=1", "--database=" + Postgresql.newDatabase().url()
        };
        Path file = fileOf("first");
        Node first = rig.member("first", ports.get(0), ports, arguments("first", file, shared));
        Node second = rig.member("second", ports.get(1), ports, arguments("second", fileOf("second"), shared));
        first.start().awaitReady();
        second.start().awaitReady();

        changeUnderTraffic(first, file, second, SEED % 2 != 0);

        assertThat(status(second).path("differsFromFile").asBoolean()).isTrue();
    }

    private void changeUnderTraffic(Node changer, Path file, Node payee, boolean killsInOddKinds) throws Exception {
        rig.closeLater(threads::shutdownNow);
        paidAt = payee.web();
        String dormant = IntStream.range(100, 100 + DORMANT_ACCOUNTS)
                .mapToObj(account -> payment(account, "earlier"))
                .collect(Collectors.joining());
        assertThat(paidAt.post("/caches/totals/input", dormant).statusCode()).isEqualTo(200);
        startSenders();

        boolean killsPut = random.nextBoolean();
        for (int kind = 0; kind < VERSIONS.size() / 2; kind++) {
            Version first = VERSIONS.get(2 * kind + 1);
            Version second = VERSIONS.get(2 * kind + 2);
            change(changer, file, first, !killsPut);
            awaitInForce(first, changer, payee);
            if ((kind % 2 == 1) == killsInOddKinds) {
                changeAndKill(changer, file, second, killsPut, payee);
                killsPut = !killsPut;
            } else {
                change(changer, file, second, killsPut);
            }
            awaitInForce(second, changer, payee);
        }

        isDone = true;
        checkSums(payee, VERSIONS.get(VERSIONS.size() - 1));
    }

    private static void change(Node server, Path file, Version version, boolean byPut) throws IOException {
        if (byPut) {
            HttpResponse<String> reply =
                    server.web().send("PUT", "/caches/totals/sheet", BodyPublishers.ofString(version.text()));
            assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
        } else {
            Files.writeString(file, version.text());
        }
    }

    /** The file is written before the change begins, so the next start must finish it. */
    private void changeAndKill(Node server, Path file, Version version, boolean byPut, Node payee) throws Exception {
        Future<?> changing = threads.submit(() -> {
            change(server, file, version, byPut);
            return null;
        });
        soon().pollInterval(Duration.ofMillis(10))
                .until(() -> changing.isDone() || Files.readString(file).equals(version.text()));
        // A file is read one to two seconds after it was written.
        Rig.letPass(Duration.ofMillis(1 + (byPut ? random.nextInt(200) : 1000 + random.nextInt(1200))));
        if (changing.isDone()) {
            changing.get();
        }
        outages.incrementAndGet();
        server.kill();
        server.start().awaitReady();
        paidAt = payee.web();
        awaitPayments();
        outages.incrementAndGet();
    }

    private void awaitInForce(Version version, Node changer, Node payee) throws Exception {
        for (Node server : List.of(changer, payee)) {
            soon().untilAsserted(() -> assertThat(
                            server.web().get("/caches/totals/sheet").body())
                    .as("%s, where the change shows %s", server.name, status(changer))
                    .isEqualTo(Sheet.parse(version.text()).toJson()));
        }
        soon().until(() -> !status(changer).path("differsFromFile").asBoolean(true));
        assertThat(sums(payee, version)).containsEntry("earlier", (long) DORMANT_ACCOUNTS);
        awaitPayments();
    }

    private static JsonNode status(Node server) throws IOException {
        return Web.json(server.web().get("/caches/totals")).path("sheet");
    }

    private void awaitPayments() throws Exception {
        int wanted = overHttp.get() + 5;
        soon().until(() -> overHttp.get() >= wanted || senders.stream().anyMatch(Future::isDone));
        for (Future<Integer> sender : senders) {
            if (sender.isDone()) {
                sender.get();
            }
        }
    }

    private interface Payer {
        void pay(int number) throws Exception;
    }

    private void startSenders() {
        Client jms = rig.client(broker);
        send(this::payOverHttp);
        send(number -> jms.send("cache.totals.input", payment(10 + number % 10, "jms")));
        send(number -> KAFKA.send(topic, 2, unused -> payment(20 + number % 10, "kafka")));
    }

    private void send(Payer payer) {
        Callable<Integer> sending = () -> {
            int sent = 0;
            while (!isDone) {
                payer.pay(sent++);
                Rig.letPass(Duration.ofMillis(20));
            }
            return sent;
        };
        senders.add(threads.submit(sending));
    }

    /** Only a kill excuses a failure, and the payment is then sent again under its id. */
    private void payOverHttp(int number) {
        while (!threads.isShutdown()) {
            int before = outages.get();
            String failure;
            try {
                HttpResponse<String> reply = paidAt.with("Idempotency-Key", "payment-" + number)
                        .post("/caches/totals/input", payment(number % 10, "http"));
                if (reply.statusCode() == 200) {
                    overHttp.incrementAndGet();
                    return;
                }
                assertThat(reply.statusCode()).as(reply.body()).isEqualTo(503);
                failure = reply.body();
            } catch (IllegalStateException noAnswer) {
                failure = String.valueOf(noAnswer.getCause());
            }
            assertThat(before % 2 == 1 || outages.get() != before).as(failure).isTrue();
            Rig.letPass(Duration.ofMillis(100));
        }
    }

    private void checkSums(Node server, Version last) throws Exception {
        List<Integer> sent = new ArrayList<>();
        for (Future<Integer> sender : senders) {
            sent.add(sender.get());
        }
        Client jms = rig.client(broker);
        assertThat(jms.ask("cache.totals.input", "{\"account\":100}")).contains("found");
        KAFKA.awaitCommitted(topic, topic);

        assertThat(sums(server, last))
                .containsEntry("http", (long) sent.get(0))
                .containsEntry("jms", (long) sent.get(1))
                .containsEntry("kafka", 2L * sent.get(2));
        assertThat(jms.count("cache.totals.output")).isEqualTo(sent.get(1));
    }

    private static Map<String, Long> sums(Node server, Version version) throws IOException {
        HttpResponse<String> all = server.web().post("/caches/totals/lookup", "{\"$all\":true}");
        return Web.json(all).findValues("entry").stream()
                .collect(Collectors.toMap(
                        entry -> entry.path("via").asText(),
                        entry -> entry.path(version.total()).asLong(),
                        Long::sum));
    }
}
