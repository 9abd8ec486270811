package io.cacheport.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;

/** The cases that reach a {@code serve} process over JMS or HTTP, beside a route of its own that does nothing. */
record Transports(Report report) {
    private static final int WARM_UP_ROUNDS = 4;
    private static final int ROUNDS = 5;
    private static final String ECHO = """
            - from:
                uri: jms:echo.input?transacted=true&lazyCreateTransactionManager=false
                steps:
                  - to: jms:echo.output?preserveMessageQos=true
            """;

    private static final String CONSTANT = """
        - from:
            uri: platform-http:/constant
            steps:
              - setBody:
                  constant: '[]'
        """;

    void jms() throws Exception {
        try (Served served = serve(ECHO)) {
            Traffic write = Traffic.json(Work.messages(1, 1), 1);
            Traffic hundred = Traffic.json(Work.messages(100, 0.5), 100);
            jms(served, "one write a message, not persistent", write.first(10_000), Served.Delivery.NOT_PERSISTENT);
            jms(served, "one write a message", write.first(3000), Served.Delivery.PERSISTENT);
            jms(
                    served,
                    "a write or a lookup a message",
                    Traffic.json(Work.messages(1, 0.5), 1).first(3000),
                    Served.Delivery.PERSISTENT);
            jms(served, "one write at a time", write.first(1000), Served.Delivery.ONE_AT_A_TIME);
            jms(served, "100 entries a message", hundred, Served.Delivery.PERSISTENT);
            jms(served, "100 entries in CSV", hundred.inCsv(), Served.Delivery.PERSISTENT);
            jms(served, "100 entries in XML", hundred.inXml(), Served.Delivery.PERSISTENT);
            jms(
                    served,
                    "`enrich` of 100 records",
                    Traffic.json(Work.lines(100, false), 100)
                            .to("prices", "enrich")
                            .times(10),
                    Served.Delivery.PERSISTENT);
            jms(served, "saving a document of 1 KB", documents("save").first(1000), Served.Delivery.PERSISTENT);
            jms(served, "reading it", documents("read").first(1000), Served.Delivery.PERSISTENT);
        }
    }

    private void jms(Served served, String what, Traffic traffic, Served.Delivery delivery) throws Exception {
        String queues = "cache." + traffic.cache() + ".";
        compare(
                "JMS, " + what,
                () -> served.drive(queues + traffic.port(), queues + "output", traffic, delivery),
                "echo",
                () -> served.drive("echo.input", "echo.output", traffic, delivery));
    }

    void http() throws Exception {
        try (Served served = serve(CONSTANT)) {
            served.ask(Work.write(0, 0));
            Traffic hundred = Traffic.json(Work.messages(100, 0.5), 100);
            http(served, "one write a request", Traffic.json(Work.messages(1, 1), 1));
            http(served, "100 entries a request", hundred);
            http(served, "100 entries in CSV", hundred.inCsv());
            http(served, "100 entries in XML", hundred.inXml());
            http(
                    served,
                    "`enrich` of 100 records",
                    Traffic.json(Work.lines(100, false), 100).to("prices", "enrich"));
            http(served, "saving a document of 1 KB", documents("save"));
            http(served, "reading it", documents("read"));
        }
    }

    private void http(Served served, String what, Traffic traffic) throws Exception {
        Wrk wrk = new Wrk(served.folder, served.httpPort, traffic);
        compare(
                "HTTP, " + what,
                () -> wrk.drive("/caches/" + traffic.cache() + "/" + traffic.port()),
                "constant",
                () -> wrk.drive("/constant"));
    }

    /** A read has the body of a save too, so that the route beside it moves as much text. */
    private static Traffic documents(String port) {
        return Traffic.json(Work.messages(12, 1), 1).to(Traffic.DOCUMENTS, port);
    }

    private static Served serve(String route) throws IOException, InterruptedException {
        Launcher launcher = Launcher.inNewFolder();
        Files.writeString(launcher.folder().resolve("route.yaml"), route);
        Files.writeString(launcher.folder().resolve("texts.json"), Work.DOCUMENTS);
        return new Served(launcher, "texts.json", "--routes=route.yaml");
    }

    /** Takes turns between the two, and reports each one's median round after those that warm the server up. */
    private void compare(String what, Callable<Timing> ours, String label, Callable<Timing> other) throws Exception {
        List<Timing> ourRounds = new ArrayList<>();
        List<Timing> otherRounds = new ArrayList<>();
        for (int round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++) {
            otherRounds.add(other.call());
            ourRounds.add(ours.call());
        }
        report.compare(what, median(ourRounds), label, median(otherRounds));
    }

    private static Timing median(List<Timing> rounds) {
        return rounds.stream()
                .skip(WARM_UP_ROUNDS)
                .sorted(Comparator.comparingDouble(Timing::rate))
                .toList()
                .get(ROUNDS / 2);
    }
}
