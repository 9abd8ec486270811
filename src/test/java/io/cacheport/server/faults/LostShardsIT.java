package io.cacheport.server.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheport.server.http.Web;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A table with a source loses both copies of some shards. */
class LostShardsIT {
    private static final int KEYS = 200;

    @RegisterExtension
    final Rig rig = new Rig();

    private static String lines(String header) {
        return IntStream.range(0, KEYS).mapToObj(k -> k + "\n").collect(Collectors.joining("", header + "\n", ""));
    }

    @Test
    void noKeyOfTheFileIsMissedWhileTwoOfThreeServersRestart() throws Exception {
        rig.file("codes.csv", lines("k"));
        String sheet = rig.file("codes.json", """
                {"name": "codes", "shards": 32, "source": {"uri": "file:codes.csv"},
                 "fields": [{"name": "k", "type": "int", "key": true}]}""");
        List<Node> servers = rig.cluster(Rig.ports(3), sheet);
        Rig.startAll(servers);
        Web survivor = servers.get(0).web();
        Web lookups = survivor.with("Content-Type", "text/csv");
        await().atMost(Rig.PATIENCE)
                .until(() -> lookups.post("/caches/codes/lookup", lines("k")).statusCode() == 200);

        servers.get(1).kill();
        servers.get(2).kill();
        await().atMost(Rig.PATIENCE).until(() -> survivor.get("/health").statusCode() == 503);
        CompletableFuture<HttpResponse<String>> firstAnswer = CompletableFuture.supplyAsync(() -> await().atMost(
                        Rig.PATIENCE.multipliedBy(2))
                .pollInterval(Duration.ofMillis(10))
                .until(() -> lookups.post("/caches/codes/lookup", lines("k")), answer -> answer.statusCode() != 503));
        Rig.startAll(servers.subList(1, 3));

        assertThat(firstAnswer.get().body().lines().skip(1)).hasSize(KEYS).allMatch(row -> row.contains("found"));
        assertThat(Web.json(survivor.get("/caches/codes"))
                        .required("lostShards")
                        .asInt())
                .isPositive();
    }
}
