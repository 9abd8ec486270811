package io.cacheport.benchmarks;

import static io.cacheport.benchmarks.Rounds.median;

import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.apache.camel.ProducerTemplate;

/** The cases that work on a whole table of a million entries, in this JVM. Each time is a median of five, after two to warm up. */
record LargeTables(Report report) {
    private static final int ENTRIES = 1_000_000;

    void replace() throws Exception {
        double[] adds = new double[Rounds.COUNT];
        double[] replaces = new double[Rounds.COUNT];
        double[] exports = new double[Rounds.COUNT];
        try (Rig rig = new Rig(Peer.CACHEPORT, Load.THOUSAND)) {
            for (int round = 0; round < Rounds.COUNT; round++) {
                rig.clear();
                String added = table(0);
                String changed = table(1);
                adds[round] = seconds(() -> rig.send("input?typedReply=true", added));
                replaces[round] = seconds(() -> rig.send("replace", changed));
                exports[round] = seconds(rig::export);
            }
        }
        report.figure(
                "`replace` of a million entries, all changed: time against adding them",
                median(replaces) / median(adds),
                "×");
        report.figure("`export` of them: time against adding them", median(exports) / median(adds), "×");
    }

    void source() throws Exception {
        double[] replaces = new double[Rounds.COUNT];
        double[] loads = new double[Rounds.COUNT];
        String sent = table(0);
        String saved = Forms.csv(table(1));
        try (Rig rig = new Rig(Peer.SOURCED, Load.THOUSAND)) {
            for (int round = 0; round < Rounds.COUNT; round++) {
                replaces[round] = seconds(() -> rig.send("replace", sent));
                Path next = Files.writeString(rig.source().resolveSibling("next"), saved);
                Files.move(next, rig.source(), StandardCopyOption.ATOMIC_MOVE);
                loads[round] = seconds(() -> rig.send("refresh", ""));
            }
        }
        report.figure(
                "Loading a million entries from a CSV source, with the second for which its file must rest ("
                        + Report.round(median(loads)) + " s): time against a `replace` in JSON",
                median(loads) / median(replaces),
                "×");
    }

    void workbook() throws Exception {
        int rows = Integer.getInteger("workbook.rows", 500_000);
        Workbooks table = new Workbooks(Work.message(0, rows, key -> Work.write(key, key)));
        byte[] csv = table.csv();
        byte[] xlsx = table.xlsx();
        double[] ofCsv = new double[Rounds.COUNT];
        double[] ofXlsx = new double[Rounds.COUNT];
        try (Rig rig = new Rig(Peer.CACHEPORT, Load.THOUSAND);
                ProducerTemplate sender = rig.caches.getCamelContext().createProducerTemplate()) {
            for (int round = 0; round < Rounds.COUNT; round++) {
                rig.clear();
                ofCsv[round] = seconds(() -> sender.sendBody("cache:prices:replace?format=csv", csv));
                rig.clear();
                ofXlsx[round] = seconds(() -> sender.sendBody("cache:prices:replace", xlsx));
            }
        }
        report.figure(
                "`replace` with a workbook of " + Report.round(rows) + " rows (" + Report.round(median(ofXlsx))
                        + " s): time against the same CSV",
                median(ofXlsx) / median(ofCsv),
                "×");
    }

    private static String table(int variation) {
        return Work.message(0, ENTRIES, key -> Work.write(key, key + variation));
    }

    private static double seconds(Runnable work) {
        long start = System.nanoTime();
        work.run();
        return Rounds.secondsSince(start);
    }

    void heap() throws Exception {

        try (Rig rig = new Rig(Peer.CACHEPORT, Load.THOUSAND)) {
            long empty = usedHeap();
            rig.fill(ENTRIES);
            rig.send(Work.partialLookup(0));
            report.figure(
                    "Heap for each of a million entries, with one partial-key index",
                    (double) (usedHeap() - empty) / ENTRIES,
                    " bytes");
        }
    }

    private static long usedHeap() {
        ManagementFactory.getMemoryMXBean().gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
