package io.cacheport.server.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheport.server.Postgresql;
import io.cacheport.server.http.Web;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Persistent tables on real processes that are killed, under totals from JMS and HTTP. */
class PersistenceIT {
    private static final Duration PACE = Duration.ofMillis(10);

    /** Large enough for a checkpoint every few writes, so that kills fall into them. */
    private static final String NOTE = "x".repeat(200_000);

    @RegisterExtension
    final Rig rig = new Rig();

    @AutoClose("shutdownNow")
    private final ExecutorService threads = Executors.newCachedThreadPool();

    private final AtomicBoolean sending = new AtomicBoolean(true);
    private final AtomicLong answeredOverHttp = new AtomicLong();

    private String totals() throws IOException {
        return rig.file("totals.json", """
        {"name": "totals", "persist": true, "fields": [{"name": "k", "type": "string", "key": true},
         {"name": "amount", "type": "int"}, {"name": "note", "type": "string"},
         {"name": "n", "type": "long", "compute": "COALESCE(_cacheValue, 0) + amount"}]}""");
    }

    private Load overJms(List<Node> brokers) {
        return rig.closeLater(new Load(
                "totals", brokers, Load.EASY, (sender, number) -> "{\"k\":\"jms" + sender + "\",\"amount\":1}"));
    }

    /** Adds 1 again and again, each under an id until it is answered, and checks each answer. */
    private Future<?> overHttp(List<Node> servers) {
        return threads.submit(() -> {
            for (long n = 1; sending.get(); n++) {
                String message = "{\"k\":\"http\",\"amount\":1}{\"k\":\"large" + n % 10 + "\",\"amount\":0,\"note\":\""
                        + NOTE + "\"}";
                String id = "write-" + n;
                AtomicInteger turn = new AtomicInteger();
                HttpResponse<String> reply = await().atMost(Rig.PATIENCE)
                        .pollDelay(PACE)
                        .ignoreExceptions()
                        .until(
                                () -> servers.get(turn.getAndIncrement() % servers.size())
                                        .web()
                                        .with("Idempotency-Key", id)
                                        .post("/caches/totals/input", message),
                                each -> each.statusCode() != 503);
                assertThat(Tally.values(reply.body()).findFirst())
                        .as("status %d", reply.statusCode())
                        .hasValue(n);
                answeredOverHttp.set(n);
            }
            return null;
        });
    }

    private void awaitProgress(Load jms, Future<?> http) throws Exception {
        long before = answeredOverHttp.get();
        await().atMost(Rig.PATIENCE).until(() -> http.isDone() || answeredOverHttp.get() > before + 2);
        if (http.isDone()) {
            http.get();
        }
        jms.awaitProgress();
    }

    private void checkEachCountedOnce(Load jms, Future<?> http) throws Exception {
        sending.set(false);
        http.get();
        for (Load.Reply reply : jms.finish()) {
            assertThat(Tally.values(reply.body())).containsExactly(reply.number() + 1L);
        }
    }

    @Test
    void aLoneServerThatIsKilledTenTimesCountsEachMessageOnce() throws Exception {
        String recent = rig.file("recent.json", """
        {"name": "recent", "persist": true, "threshold": {"entries": 3, "remove": "least-recently-updated"},
         "fields": [{"name": "k", "type": "int", "key": true}, {"name": "v", "type": "int"}]}""");
        Node server =
                rig.server("server", Rig.SMALL_JVM, totals(), recent).start().awaitReady();
        server.web()
                .post(
                        "/caches/recent/input",
                        "{\"k\":1,\"v\":1}{\"k\":2,\"v\":1}{\"k\":3,\"v\":1,\"$ttl\":\"PT5S\"}{\"k\":1,\"v\":2}");
        Load jms = overJms(List.of(server));
        Future<?> http = overHttp(List.of(server));

        for (int kill = 0; kill < 10; kill++) {
            awaitProgress(jms, http);
            server.kill();
            server.start().awaitReady();
        }

        awaitProgress(jms, http);
        checkEachCountedOnce(jms, http);
        server.web().post("/caches/recent/input", "{\"k\":4,\"v\":1}{\"k\":5,\"v\":1}");
        assertThat(Web.json(server.web().get("/caches/recent/entries")).findValuesAsText("k"))
                .containsExactly("1", "4", "5");
    }

    @Test
    void aClusterSaysThatItNeedsPostgresql() throws Exception {
        List<Integer> ports = Rig.ports(1);
        Node server = rig.member("server", ports.get(0), ports, totals()).start();

        assertThat(server.awaitExit()).isEqualTo(2);
        assertThat(server.log()).contains("one PostgreSQL");
    }

    @Test
    @EnabledIfEnvironmentVariable(named = Postgresql.URL, matches = ".+")
    void aClusterLosesNothingWhenAllItsServersDieOrItsDatabaseIsAway() throws Exception {
        Postgresql database = Postgresql.newDatabase();
        String routes = rig.file("changes.yaml", """
        - from:
            uri: cache:totals:changes?typedReply=true
            steps:
              - split:
                  simple: ${body}
                  steps:
                    - setBody:
                        simple: "${body.sequence} ${body.entry[k]} ${body.entry[n]} ;"
                    - to: file:work?fileName=changes.txt&fileExist=Append
        """);
        List<Node> servers = rig.cluster(Rig.ports(3), totals(), "--database=" + database.url(), "--routes=" + routes);
        Rig.startAll(servers);
        Load jms = overJms(servers);
        Future<?> http = overHttp(servers);
        awaitProgress(jms, http);

        for (Node server : servers) {
            server.pause();
        }
        for (Node server : servers) {
            server.kill();
        }
        Rig.startAll(List.of(servers.get(2), servers.get(1)));
        servers.get(0).start().awaitReady();
        awaitProgress(jms, http);

        database.goAway();
        Web web = servers.get(0).web();
        await().atMost(Rig.PATIENCE)
                .until(() -> web.get("/health").body().contains("Persistent caches take no writes"));
        assertThat(web.post("/caches/totals/input", "{\"k\":\"refused\",\"amount\":1}")
                        .statusCode())
                .isEqualTo(503);
        assertThat(web.post("/caches/totals/lookup", "{\"k\":\"http\"}").body()).contains("found");
        database.comeBack();
        awaitProgress(jms, http);

        Node stranger = rig.server("stranger", Rig.SMALL_JVM, totals(), "--database=" + database.url())
                .start();
        assertThat(stranger.awaitExit()).isEqualTo(2);
        assertThat(stranger.log()).contains("another server or cluster is running");

        servers.get(1).kill();
        servers.get(1).start().awaitReady();
        awaitProgress(jms, http);
        checkEachCountedOnce(jms, http);
        checkFeed(
                Path.of(routes).resolveSibling("work/changes.txt"),
                servers.get(0).web());
    }

    /** Every number is there, a row that came again is the same, and the rows make the table. */
    private static void checkFeed(Path file, Web web) throws IOException {
        await().atMost(Rig.PATIENCE)
                .until(() -> Web.json(web.get("/caches/totals"))
                                .required("changesBehind")
                                .asInt()
                        == 0);
        Map<Integer, String> rows = new HashMap<>();
        Map<String, String> table = new HashMap<>();
        for (String line : Files.readString(file).split(";", -1)) {
            if (line.isEmpty()) {
                continue;
            }
            String[] words = line.split(" ", -1);
            int sequence = Integer.parseInt(words[0]);
            assertThat(sequence).isLessThanOrEqualTo(rows.size() + 1);
            if (rows.putIfAbsent(sequence, line) == null) {
                table.put(words[1], words[2]);
            }
            assertThat(line).isEqualTo(rows.get(sequence));
        }
        Map<String, String> cache = new HashMap<>();
        Web.json(web.post("/caches/totals/lookup", "{\"$all\":true}"))
                .forEach(row -> cache.put(
                        row.at("/entry/k").asText(), row.at("/entry/n").asText()));
        assertThat(table).isEqualTo(cache);
    }
}
