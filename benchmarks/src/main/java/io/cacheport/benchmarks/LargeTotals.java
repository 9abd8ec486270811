package io.cacheport.benchmarks;

import static io.cacheport.benchmarks.Rounds.secondsSince;

import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Loads more totals into three {@code serve} processes than any of them could hold alone, kills one, and reads every total
 * back. The variable {@code TOTALS} sets another number than 20 million; the heaps follow it.
 */
final class LargeTotals {
    private static final int TOTALS = Integer.parseInt(System.getenv().getOrDefault("TOTALS", "20000000"));
    private static final int PER_MESSAGE = Math.min(20_000, TOTALS / 100);
    private static final int SERVERS = 3;

    /** A total takes about 80 bytes, and a server alone may fill 60% of what it has beyond {@link #BASE_MEGABYTES}. */
    private static final int HEAP_PER_TOTAL = 118;

    private static final int BASE_MEGABYTES = 48;
    private static final Duration PATIENCE = Duration.ofMinutes(15);

    private final Report report;
    private final HttpClient http = HttpClient.newHttpClient();
    private final List<Integer> httpPorts = new ArrayList<>();
    private final List<Process> servers = new ArrayList<>();

    LargeTotals(Report report) {
        this.report = report;
    }

    void run() throws Exception {
        long megabytes = BASE_MEGABYTES + (long) TOTALS * HEAP_PER_TOTAL / (1 << 20);
        try {
            start(megabytes);
            long began = System.nanoTime();
            sendAll("input", key -> "{\"account\":" + key + ",\"amount\":7}", "\"added\"");
            double loading = secondsSince(began);
            double share = storedBytes() / (0.6 * ((megabytes - BASE_MEGABYTES) << 20));
            String what = String.format(Locale.ROOT, "%,d totals on three servers of %,d MB", TOTALS, megabytes);
            report.figure(what + ": their size against what one could hold", share, "×");
            report.figure("Loading them", loading, " s");

            servers.get(SERVERS - 1).destroyForcibly().waitFor();
            long killed = System.nanoTime();
            // An amount of 0 leaves the totals as they are, and the answer shows that each shard takes writes again.
            send("input", 0, key -> "{\"account\":" + key + ",\"amount\":0}", "\"total\":7");
            report.figure("From `kill -9` of one to the next write to all shards", secondsSince(killed), " s");
            sendAll("lookup", key -> "{\"account\":" + key + "}", "\"total\":7");
        } finally {
            servers.forEach(Process::destroyForcibly);
        }
    }

    private void start(long megabytes) throws IOException, InterruptedException {
        Sheet sheet = Sheet.named("totals")
                .key("account", FieldType.LONG)
                .data("amount", FieldType.LONG)
                .computed("total", FieldType.LONG, "COALESCE(_cacheValue, 0) + amount")
                .shards(256)
                .build();
        List<Integer> ports =
                Stream.generate(Grid::freePort).distinct().limit(3 * SERVERS).toList();
        String join =
                ports.stream().limit(SERVERS).map(port -> "127.0.0.1:" + port).collect(Collectors.joining(","));
        for (int server = 0; server < SERVERS; server++) {
            Launcher launcher = Launcher.inNewFolder();
            Files.writeString(launcher.folder().resolve("totals.json"), sheet.toJson());
            httpPorts.add(ports.get(SERVERS + server));
            servers.add(launcher.start(
                    megabytes + "m",
                    "serve",
                    "totals.json",
                    "--join=" + join,
                    "--cluster-port=" + ports.get(server),
                    "--http-port=" + httpPorts.get(server),
                    "--jms-port=" + ports.get(2 * SERVERS + server)));
        }
        for (int server = 0; server < SERVERS; server++) {
            ask(request(server, "/health"));
        }
    }

    private void sendAll(String port, IntFunction<String> entry, String inEachRow) throws InterruptedException {
        for (int from = 0; from < TOTALS; from += PER_MESSAGE) {
            send(port, from, entry, inEachRow);
        }
    }

    private void send(String port, int from, IntFunction<String> entry, String inEachRow) throws InterruptedException {
        int to = Math.min(from + PER_MESSAGE, TOTALS);
        String reply = ask(request(0, "/caches/totals/" + port)
                .header("Content-Type", Traffic.JSON)
                .POST(HttpRequest.BodyPublishers.ofString(Work.message(from, to, entry))));
        if (Pattern.compile(inEachRow + "[,}]").matcher(reply).results().count() != to - from) {
            throw new IllegalStateException("Not every row from " + from + " has " + inEachRow);
        }
    }

    private long storedBytes() throws InterruptedException {
        return Long.parseLong(Pattern.compile("\"bytes\": *(\\d+)")
                .matcher(ask(request(0, "/caches/totals")))
                .results()
                .findFirst()
                .orElseThrow()
                .group(1));
    }

    private HttpRequest.Builder request(int server, String path) {
        return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + httpPorts.get(server) + path))
                .timeout(PATIENCE);
    }

    /** Sends a request until the server is there and its cluster answers. */
    private String ask(HttpRequest.Builder request) throws InterruptedException {
        String trouble = "";
        for (long began = System.nanoTime(); secondsSince(began) < PATIENCE.toSeconds(); TimeUnit.SECONDS.sleep(1)) {
            try {
                HttpResponse<String> reply = http.send(request.build(), HttpResponse.BodyHandlers.ofString());
                if (reply.statusCode() == 200) {
                    return reply.body();
                }
                trouble = reply.body();
                if (reply.statusCode() != 503) {
                    break;
                }
            } catch (IOException e) {
                trouble = e.toString();
                if (!servers.get(0).isAlive()) {
                    break;
                }
            }
        }
        throw new IllegalStateException("The servers, whose logs are in benchmarks/target, answer " + trouble);
    }
}
