package io.cacheport.benchmarks;

import static io.cacheport.benchmarks.Rounds.secondsSince;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The cases that time whole commands. */
record Processes(Report report) {
    private static final String ENTRIES = "add.json";

    void start() throws Exception {
        double[] seconds = new double[5];
        for (int run = 0; run < seconds.length; run++) {
            seconds[run] = start(Launcher.inNewFolder());
        }
        report.figure("`serve`, start to first reply", Rounds.medianOfAll(seconds), " s");
    }

    private static double start(Launcher launcher) throws Exception {
        long start = System.nanoTime();
        try (Served served = new Served(launcher)) {
            served.ask(Work.write(0, 0));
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
                served.ask(Work.message(from, from + 10_000, key -> Work.write(key, key)));
            }
        }
        report.figure(
                "`serve`, start with a million stored entries: time more than with none",
                medianStart(launcher) - empty,
                " s");
    }

    private static double medianStart(Launcher launcher) throws Exception {
        return Rounds.medianOfAll(start(launcher), start(launcher), start(launcher));
    }

    void commands() throws Exception {
        Launcher launcher = Launcher.inNewFolder();
        double tenth = apply(launcher, ENTRIES, lines(100_000));
        double million = apply(launcher, ENTRIES, lines(1_000_000));
        report.figure(
                "`apply` in a 400 MB heap: time for 1,000,000 entries (" + Report.round(million)
                        + " s) against 100,000",
                million / tenth,
                "×");
        String json = Work.message(0, 500_000, key -> Work.write(key, key));
        double half = apply(launcher, "half.json", json);
        report.figure(
                "`apply` of 500,000 entries in CSV: time against JSON",
                apply(launcher, "half.csv", Forms.csv(json)) / half,
                "×");
        report.figure("The same in XML", apply(launcher, "half.xml", Forms.xml(json)) / half, "×");
        try (Served served = new Served(launcher)) {
            double sent = run(launcher, "send", "--jms-port=" + served.jmsPort, "prices", ENTRIES);
            report.figure("`send` of 1,000,000 entries: time against `apply`", sent / million, "×");
        }
        for (String name : List.of(ENTRIES, "half.json", "half.csv", "half.xml")) {
            Files.delete(launcher.folder().resolve(name));
        }
    }

    private static String lines(int entries) {
        return IntStream.range(0, entries)
                .mapToObj(key -> Work.write(key, key) + "\n")
                .collect(Collectors.joining());
    }

    private static double apply(Launcher launcher, String name, String message)
            throws IOException, InterruptedException {
        Files.writeString(launcher.folder().resolve(name), message);
        return run(launcher, "apply", Launcher.SHEET, name);
    }

    private static double run(Launcher launcher, String... command) throws IOException, InterruptedException {
        long start = System.nanoTime();
        if (launcher.start("400m", command).waitFor() != 0) {
            throw new IllegalStateException(
                    command[0] + " failed: see " + launcher.folder().resolve("log"));
        }
        return secondsSince(start);
    }
}
