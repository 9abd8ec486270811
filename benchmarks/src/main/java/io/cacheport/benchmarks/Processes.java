package io.cacheport.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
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

    void jms() throws Exception {
        Launcher launcher = Launcher.inNewFolder();
        Files.writeString(launcher.folder().resolve("echo.yaml"), ECHO);
        List<String> messages = Work.messages(1, 0.5).subList(0, 20_000);
        try (Served served = new Served(launcher, "--routes=echo.yaml")) {
            jms(served, "JMS, one-way, not persistent", messages, false);
            jms(served, "JMS, one-way, persistent", messages.subList(0, 2000), true);
        }
    }

    /** Takes turns between the two, and reports each one's median round after those that warm the server up. */
    private void jms(Served served, String what, List<String> messages, boolean persistent) {
        List<Timing> echoes = new ArrayList<>();
        List<Timing> caches = new ArrayList<>();
        for (int round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++) {
            echoes.add(served.drive("echo.input", "echo.output", messages, persistent));
            caches.add(served.drive(INPUT, OUTPUT, messages, persistent));
        }
        Timing echo = median(echoes);
        Timing cache = median(caches);
        report.timing(what, "echo", echo);
        report.timing(what, Peer.CACHEPORT.label(), cache);
        report.atLeast(what + ": speed against the echo", cache.rate() / echo.rate(), 0.8, "×");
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
        report.atMost("`serve`, start to first reply", seconds[seconds.length / 2], 4, " s");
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
        report.atMost(
                "`serve`, start with a million stored entries: time more than with none",
                medianStart(launcher) - empty,
                3,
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
        report.atMost(
                "`apply` in a 400 MB heap: time for 1,000,000 entries (" + Report.round(million)
                        + " s) against 100,000",
                million / tenth,
                12,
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
