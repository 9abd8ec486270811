package io.cacheport.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Posts messages to a server on loopback with wrk, which leaves it more of the cores than a client in Java would. */
record Wrk(Path folder, int port, List<String> messages) {
    private static final String SCRIPT = """
        local requests, sent = {}, 0
        function init()
          for body in io.lines("messages") do
            requests[#requests + 1] = wrk.format("POST", nil, {["Content-Type"] = "application/json"}, body)
          end
        end
        function request()
          sent = sent % #requests + 1
          return requests[sent]
        end
        function done(summary, latency)
          local failed = summary.errors
          print(summary.requests * 1e6 / summary.duration, latency:percentile(50), latency:percentile(99),
            failed.status + failed.connect + failed.read + failed.write + failed.timeout)
        end
        """;

    Timing drive(String path) throws IOException, InterruptedException {
        Files.write(folder.resolve("messages"), messages);
        Files.writeString(folder.resolve("post.lua"), SCRIPT);
        Path output = folder.resolve("wrk.out");
        new ProcessBuilder("wrk", "-t1", "-c16", "-d2s", "-s", "post.lua", "http://127.0.0.1:" + port + path)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start()
                .waitFor();
        List<String> lines = Files.readAllLines(output);
        String[] figures = lines.get(lines.size() - 1).split("\t", -1);
        if (figures.length != 4 || !figures[3].equals("0")) {
            throw new IllegalStateException("Some requests have failed: " + lines);
        }
        return new Timing(
                Double.parseDouble(figures[0]), Double.parseDouble(figures[1]), Double.parseDouble(figures[2]));
    }
}
