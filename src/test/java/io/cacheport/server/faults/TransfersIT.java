package io.cacheport.server.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheport.server.Postgresql;
import io.cacheport.server.http.Web;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Eight senders move money between accounts on eight shards, under a check, while servers are killed. Half of them repeat a
 * transfer under its id, and count it in an account of their own. The others never repeat one.
 */
class TransfersIT {
    private static final int ACCOUNTS = 20;
    private static final int BALANCE = 100;

    @RegisterExtension
    final Rig rig = new Rig();

    @AutoClose("shutdownNow")
    private final ExecutorService threads = Executors.newCachedThreadPool();

    private final AtomicBoolean sending = new AtomicBoolean(true);
    private final AtomicLong applied = new AtomicLong();
    private final List<Future<?>> senders = new ArrayList<>();

    private String ledger(boolean isPersistent) throws IOException {
        return rig.file("ledger.json", """
        {"name": "ledger", "shards": 8, "persist": %b, "checks": [{"rule": "n >= 0", "message": "no overdraft"}],
         "fields": [{"name": "k", "type": "string", "key": true}, {"name": "amount", "type": "int"},
          {"name": "n", "type": "long", "compute": "COALESCE(_cacheValue, 0) + amount"}]}""".formatted(isPersistent));
    }

    @Test
    void aServerThatIsKilledAloneComesBackWithNoTransferHalfDone() throws Exception {
        Node server = rig.server("server", Rig.SMALL_JVM, ledger(true)).start().awaitReady();
        begin(List.of(server));

        for (int kills = 0; kills < 2; kills++) {
            server.kill();
            server.start().awaitReady();
            awaitTransfers();
        }

        checkSum(server);
    }

    @Test
    @EnabledIfEnvironmentVariable(named = Postgresql.URL, matches = ".+")
    void theSurvivorsCompleteOrDropTheTransfersOfAKilledServer() throws Exception {
        List<Node> servers = rig.cluster(
                Rig.ports(3),
                ledger(true),
                "--database=" + Postgresql.newDatabase().url());
        Rig.startAll(servers);
        begin(servers);

        servers.get(0).kill();
        awaitTransfers();

        checkSum(servers.get(1));
    }

    private static String add(String account, int amount) {
        return "{\"k\":\"" + account + "\",\"amount\":" + amount + "}";
    }

    private static String eachAccount(String shape) {
        return IntStream.range(0, ACCOUNTS)
                .mapToObj(account -> shape.replace("#", "a" + account))
                .collect(Collectors.joining());
    }

    private void begin(List<Node> servers) throws Exception {
        assertThat(servers.get(0)
                        .web()
                        .post("/caches/ledger/input", eachAccount(add("#", BALANCE)))
                        .statusCode())
                .isEqualTo(200);
        IntStream.range(0, 8).forEach(sender -> senders.add(threads.submit(() -> send(sender, servers))));
        awaitTransfers();
    }

    private void send(int sender, List<Node> servers) {
        Random random = new Random(sender);
        AtomicInteger turn = new AtomicInteger(sender);
        for (long counted = 0; sending.get(); ) {
            String id = sender % 2 == 0 ? sender + "-" + random.nextLong() : null;
            HttpResponse<String> reply = await().atMost(Rig.PATIENCE)
                    .pollInSameThread()
                    .pollDelay(Duration.ZERO)
                    .ignoreExceptions()
                    .until(
                            () -> {
                                Web web = servers.get(turn.getAndIncrement() % servers.size())
                                        .web();
                                // Under an id it is the same transfer each time, and without one another.
                                String transfer = transfer(sender, id == null ? random : new Random(id.hashCode()));
                                return (id == null ? web : web.with("Idempotency-Key", id))
                                        .post("/caches/ledger/input", transfer);
                            },
                            each -> each.statusCode() != 503);
            if (reply.statusCode() != 200) {
                assertThat(reply.body()).contains("check-failed");
            } else {
                applied.incrementAndGet();
                if (id != null) {
                    assertThat(Tally.values(reply.body()).findFirst()).hasValue(++counted);
                }
            }
        }
    }

    private static String transfer(int sender, Random random) {
        int amount = random.nextInt(1, 60);
        return add("sender" + sender, 1)
                + add("a" + random.nextInt(ACCOUNTS), amount)
                + add("a" + random.nextInt(ACCOUNTS), -amount);
    }

    private void awaitTransfers() {
        long before = applied.get();
        await().atMost(Rig.PATIENCE)
                .until(() -> applied.get() > before + 50 || senders.stream().anyMatch(Future::isDone));
    }

    private void checkSum(Node server) throws Exception {
        sending.set(false);
        for (Future<?> sender : senders) {
            sender.get();
        }
        String balances = server.web()
                .post("/caches/ledger/lookup", eachAccount("{\"k\":\"#\"}"))
                .body();
        assertThat(Tally.values(balances).sum()).as(balances).isEqualTo(ACCOUNTS * BALANCE);
    }
}
