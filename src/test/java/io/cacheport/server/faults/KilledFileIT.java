package io.cacheport.server.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheport.server.http.Web;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A server that is killed in the midst of a file with more lines than a cache keeps ids for. */
class KilledFileIT {
    private static final int LINES = 300_000;
    private static final int ACCOUNTS = 100;

    @RegisterExtension
    final Rig rig = new Rig();

    private static long count(Node server, String counter) throws IOException {
        return Web.json(server.web().get("/caches/totals")).path(counter).asLong();
    }

    private String routes(Path file, int stallsAt) throws IOException {
        return rig.file("routes.yaml", """
        - from:
            uri: "file:%s?initialDelay=0"
            steps:
              - split:
                  tokenize: "\\n"
                  streaming: true
                  steps:
                    - filter:
                        simple: "${exchangeProperty.CamelSplitIndex} == %d"
                        steps:
                          - delay: {constant: "3600000", asyncDelayed: false}
                    - to: cache:totals
        """.formatted(file.getParent(), stallsAt));
    }

    @Test
    void everyLineCountsOnce() throws Exception {
        String sheet = rig.file("totals.json", """
        {"name": "totals", "persist": true, "fields": [{"name": "k", "type": "int", "key": true},
         {"name": "amount", "type": "int"}, {"name": "n", "type": "long", "compute": "COALESCE(_cacheValue, 0) + amount"}]}""");
        Path lines = Path.of(rig.file(
                "lines.jsonl",
                IntStream.range(0, LINES)
                        .mapToObj(line -> "{\"k\":" + line % ACCOUNTS + ",\"amount\":1}\n")
                        .collect(Collectors.joining())));
        Path file = Files.createDirectory(lines.resolveSibling("in")).resolve("lines.jsonl");
        Files.move(lines, file);
        int moment = LINES - 1 - new Random(Long.getLong("fault.seed", 1)).nextInt(40_000);
        // The first run stalls before its last line, so that the kill never comes too late.
        Node server = rig.server("server", Rig.SMALL_JVM, sheet, "--routes=" + routes(file, LINES - 1))
                .start()
                .awaitReady();

        await().atMost(Rig.PATIENCE).until(() -> count(server, "updates") + ACCOUNTS >= moment);
        server.kill();
        routes(file, LINES);
        server.start().awaitReady();
        await().atMost(Rig.PATIENCE).until(() -> Files.notExists(file));

        assertThat(count(server, "repeats")).isPositive();
        assertThat(Tally.values(server.web().get("/caches/totals/export").body()))
                .hasSize(ACCOUNTS)
                .containsOnly((long) LINES / ACCOUNTS);
    }
}
