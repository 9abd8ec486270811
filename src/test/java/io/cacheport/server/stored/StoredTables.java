package io.cacheport.server.stored;

import static io.cacheport.server.stored.Fixtures.FOLDER;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cacheport.camel.SheetFiles;
import io.cacheport.server.Server;
import io.cacheport.server.Servers;
import io.cacheport.server.http.Web;
import io.cacheport.sheet.SimpleFolding;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.camel.ConsumerTemplate;

/** Holds a server on version 1 of the database to what the release that wrote it answered. */
final class StoredTables {
    private static final Path TABLES = FOLDER.resolve("tables-1");
    private static final ObjectMapper JSON = new ObjectMapper();

    private StoredTables() {}

    static void check(Path folder, String... options) throws Exception {
        List<String> all = new ArrayList<>(List.of(options));
        all.add("--routes=" + TABLES.resolve("routes.yaml"));
        List<String> exports;
        try (Server server = start(folder, all)) {
            ConsumerTemplate routes = server.context().createConsumerTemplate();
            for (String feed : List.of("recent-changes", "recent-evicted", "spread-changes")) {
                checkFeed(routes, feed);
            }
            checkAnswers(Web.at(server.httpUrl()));
            exports = exports(server);
        }
        // Commits of this release now follow the checkpoints and commits of version 1.
        try (Server server = start(folder, all)) {
            assertThat(Web.at(server.httpUrl())
                            .with("Idempotency-Key", "in-checkpoint")
                            .post("/caches/totals/input", "{\"account\":\"ann\",\"amount\":99.80}")
                            .body())
                    .contains("\"added\"");
            assertThat(exports(server)).isEqualTo(exports);
        }
    }

    /** Another folding of case would move keys and number their changes anew; see {@link StoredFoldingTest}. */
    private static Server start(Path folder, List<String> options) throws Exception {
        return Servers.start(
                folder,
                SheetFiles.read(List.of(TABLES.resolve("sheets"))).stream()
                        .map(SimpleFolding::of)
                        .toList(),
                options.toArray(String[]::new));
    }

    private static List<String> exports(Server server) {
        return Stream.of("totals", "recent", "spread")
                .map(cache -> lasting(Web.at(server.httpUrl())
                        .get("/caches/" + cache + "/export")
                        .body()))
                .toList();
    }

    private static void checkFeed(ConsumerTemplate routes, String feed) throws IOException {
        List<JsonNode> expected = new ArrayList<>();
        for (String line : Files.readAllLines(TABLES.resolve("feeds.txt"))) {
            if (line.startsWith(feed)) {
                expected.add(JSON.readTree(line.substring(feed.length())));
            }
        }
        List<JsonNode> rows = new ArrayList<>();
        while (rows.size() < expected.size()) {
            String message = routes.receiveBody("seda:" + feed, 60_000, String.class);
            assertThat(message).as("more of %s than %s", feed, rows).isNotNull();
            JSON.readTree(message).forEach(row -> rows.add(((ObjectNode) row).without(List.of("index", "time"))));
        }
        rows.sort(Comparator.comparing(row -> row.path("shard").asInt()));
        assertThat(rows).isNotEmpty().isEqualTo(expected);
    }

    private static void checkAnswers(Web web) throws IOException {
        String[] exchanges = Files.readString(TABLES.resolve("answers.txt")).split("(?m)^> ", -1);
        assertThat(exchanges).hasSizeGreaterThan(20);
        for (String exchange : List.of(exchanges).subList(1, exchanges.length)) {
            String[] lines = exchange.split("\n", 2);
            String[] request = lines[0].split(" ", 3);
            Web sender = request[1].equals("-") ? web : web.with("Idempotency-Key", request[1]);
            String path = "/caches/" + request[0];
            String answer = (request.length == 2 ? sender.get(path) : sender.post(path, request[2])).body();
            assertThat(lasting(answer)).as(lines[0]).isEqualTo(lasting(lines[1]));
        }
    }

    /** Leaves out the time that an entry has left, and the wording of a rejection. */
    private static String lasting(String answer) {
        return answer.replaceAll("(\"\\$ttl\":\"PT|\"reason\":\")(\\\\.|[^\"])*", "$1")
                .strip();
    }
}
