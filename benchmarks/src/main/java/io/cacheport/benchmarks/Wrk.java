package io.cacheport.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Posts messages to a server on loopback with wrk, which leaves it more of the cores than a client in Java would. */
record Wrk(Path folder, int port, Traffic traffic) {
    private static final String SCRIPT = """
        local requests, sent = {}, 0
        function init(arguments)
          for body in io.open("messages"):read("*a"):gmatch("[^\\f]+") do
            local query = arguments[2] == "true" and "?readFromApi=true&key=text" .. #requests % 250 or ""
            requests[#requests + 1] = wrk.format("POST", wrk.path .. query, {["Content-Type"] = arguments[1]}, body)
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
        Files.writeString(folder.resolve("messages"), String.join("\f", traffic.messages()));
        Files.writeString(folder.resolve("post.lua"), SCRIPT);
        Path output = folder.resolve("wrk.out");
        new ProcessBuilder(
                        "wrk",
                        "-t1",
                        "-c16",
                        "-d2s",
                        "-s",
                        "post.lua",
                        "http://127.0.0.1:" + port + path,
                        traffic.contentType(),
                        String.valueOf(traffic.hasKeys()))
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
                        Double.parseDouble(figures[0]), Double.parseDouble(figures[1]), Double.parseDouble(figures[2]))
                .of(traffic.entries());
    }
}
