package io.cacheport.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;

/** The cases that run the jar as a user would. */
record Processes(Report report) {
    private static final int WARM_UP_ROUNDS = 4;
    private static final int ROUNDS = 5;
    private static final String INPUT = "cache.prices.input";
    private static final String OUTPUT = "cache.prices.output";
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
        Launcher launcher = Launcher.inNewFolder();
        Files.writeString(launcher.folder().resolve("echo.yaml"), ECHO);
        try (Served served = new Served(launcher, "--routes=echo.yaml")) {
            List<String> writes = Work.messages(1, 1);
            jms(
                    served,
                    "JMS, one write a message, not persistent",
                    writes.subList(0, 10_000),
                    1,
                    Served.Delivery.NOT_PERSISTENT);
            jms(served, "JMS, one write a message", writes.subList(0, 3000), 1, Served.Delivery.PERSISTENT);
            jms(
                    served,
                    "JMS, a write or a lookup a message",
                    Work.messages(1, 0.5).subList(0, 3000),
                    1,
                    Served.Delivery.PERSISTENT);
            jms(served, "JMS, one write at a time", writes.subList(0, 1000), 1, Served.Delivery.ONE_AT_A_TIME);
            jms(served, "JMS, 100 entries a message", Work.messages(100, 0.5), 100, Served.Delivery.PERSISTENT);
        }
    }

    private void jms(Served served, String what, List<String> messages, int entries, Served.Delivery delivery)
            throws Exception {
        compare(
                what,
                () -> served.drive(INPUT, OUTPUT, messages, delivery).of(entries),
                "echo",
                () -> served.drive("echo.input", "echo.output", messages, delivery)
                        .of(entries));
    }

    void http() throws Exception {
        Launcher launcher = Launcher.inNewFolder();
        Files.writeString(launcher.folder().resolve("constant.yaml"), CONSTANT);
        try (Served served = new Served(launcher, "--routes=constant.yaml")) {
            served.ask(INPUT, OUTPUT, Work.write(0, 0));
            http(served, "HTTP, one write a request", "input", Work.messages(1, 1), 1);
            http(served, "HTTP, 100 entries a request", "input", Work.messages(100, 0.5), 100);
            http(served, "HTTP, `enrich` of 100 records", "enrich", Work.lines(100, false), 100);
        }
    }

    private void http(Served served, String what, String port, List<String> messages, int entries) throws Exception {
        Wrk wrk = new Wrk(served.folder, served.httpPort, messages);
        compare(
                what,
                () -> wrk.drive("/caches/prices/" + port).of(entries),
                "constant",
                () -> wrk.drive("/constant").of(entries));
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

    void start() throws Exception {
        double[] seconds = new double[5];
        for (int run = 0; run < seconds.length; run++) {
            seconds[run] = start(Launcher.inNewFolder());
        }
        Arrays.sort(seconds);
        report.figure("`serve`, start to first reply", seconds[seconds.length / 2], " s");
    }

    private static double start(Launcher launcher) throws Exception {
        long start = System.nanoTime();
        try (Served served = new Served(launcher)) {
            served.ask(INPUT, OUTPUT, Work.write(0, 0));
            return secondsSince(start);
        }
    }

    void restart() throws Exception {
        Launcher launcher = Launcher.inNewFolder();
        Files.writeString(
                launcher.folder().resolve(Launcher.SHEET),
                Work.sheet().persist().build().toJson());
        double empty = medianStart(launcher);
        try (Served served = new Served(launcher)) {
            for (int from = 0; from < 1_000_000; from += 10_000) {
                served.ask(INPUT, OUTPUT, Work.message(from, from + 10_000, key -> Work.write(key, key)));
            }
        }
        report.figure(
                "`serve`, start with a million stored entries: time more than with none",
                medianStart(launcher) - empty,
                " s");
    }

    private static double medianStart(Launcher launcher) throws Exception {
        double[] seconds = {start(launcher), start(launcher), start(launcher)};
        Arrays.sort(seconds);
        return seconds[1];
    }

    void apply() throws Exception {
        double tenth = apply(100_000);
        double million = apply(1_000_000);
        report.figure(
                "`apply` in a 400 MB heap: time for 1,000,000 entries (" + Report.round(million)
                        + " s) against 100,000",
                million / tenth,
                "×");
    }

    private static double apply(int entries) throws IOException, InterruptedException {
        Launcher launcher = Launcher.inNewFolder();
        List<String> lines = IntStream.range(0, entries)
                .mapToObj(key -> Work.write(key, key))
                .toList();
        Files.write(launcher.folder().resolve("add.json"), lines);
        long start = System.nanoTime();
        if (launcher.start("400m", "apply", Launcher.SHEET, "add.json").waitFor() != 0) {
            throw new IllegalStateException(
                    "apply failed: see " + launcher.folder().resolve("log"));
        }
        double seconds = secondsSince(start);
        Files.delete(launcher.folder().resolve("add.json"));
        return seconds;
    }

    private static double secondsSince(long start) {
        return (double) (System.nanoTime() - start) / 1e9;
    }
}
