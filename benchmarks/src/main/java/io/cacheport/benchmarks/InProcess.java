package io.cacheport.benchmarks;

import static java.util.Objects.requireNonNull;

import io.cacheport.benchmarks.RouteBenchmark.Load;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;
import org.openjdk.jmh.util.Statistics;

/** The cases that run inside one JVM: a fresh one for each route, under JMH. */
record InProcess(Report report) {

    void batches() throws Exception {
        Map<Peer, Timing> thousand = batch("1,000 entries a message", Load.THOUSAND);
        Files.writeString(
                Path.of("benchmarks/target/performance.svg"),
                Chart.of("Entries a second, 1,000 to a message", thousand));
        batch("100 entries a message", Load.HUNDRED);
        Timing features = time("1,000 entries a message", Load.THOUSAND, Peer.FEATURES);
        report.atMost(
                "Threshold, expiry and a computed field: time against the plain cache",
                rate(thousand, Peer.CACHEPORT) / features.rate(),
                2,
                "×");
    }

    private Map<Peer, Timing> batch(String what, Load load) throws RunnerException {
        Map<Peer, Timing> timings = time(what, load, Peer.STOCK, Peer.HAND, Peer.CACHEPORT, Peer.FLOOR);
        against(what, timings, Peer.STOCK, 15);
        against(what, timings, Peer.HAND, 3);
        against(what, timings, Peer.FLOOR, 0.5);
        return timings;
    }

    void singles() throws RunnerException {
        String write = "One write a message";
        against(write, time(write, Load.WRITE, Peer.STOCK, Peer.HAND, Peer.CACHEPORT), Peer.STOCK, 1);
        String lookup = "One lookup a message";
        against(lookup, time(lookup, Load.LOOKUP, Peer.STOCK, Peer.HAND, Peer.CACHEPORT), Peer.STOCK, 5);
    }

    void cluster() throws RunnerException {
        String what = "3 members and a client, 1,000 a message";
        against(what, time(what, Load.CLUSTER, Peer.STOCK, Peer.HAND, Peer.CACHEPORT), Peer.STOCK, 15);
    }

    void keys() throws RunnerException {
        Timing few = time("Partial key, 10 matches in 10,000", Load.PARTIAL, Peer.CACHEPORT);
        Timing many = time("Partial key, 10 matches in 1,000,000", Load.PARTIAL_IN_A_MILLION, Peer.CACHEPORT);
        report.atMost("Partial key: time in 1,000,000 entries against 10,000", few.rate() / many.rate(), 2, "×");
        Timing ordinary = time("100,000 ordinary keys", Load.ORDINARY_KEYS, Peer.CACHEPORT);
        Timing colliding = time("100,000 keys with one hashCode", Load.COLLIDING_KEYS, Peer.CACHEPORT);
        report.atMost("Keys with one hashCode: time against ordinary keys", ordinary.rate() / colliding.rate(), 5, "×");
    }

    void match() throws RunnerException {
        for (Peer peer : List.of(Peer.FLOOR_MATCH, Peer.PREFIX_MATCH)) {
            Timing few = time("One match in 10,000", Load.NEAR, peer);
            Timing many = time("One match in 1,000,000", Load.NEAR_IN_A_MILLION, peer);
            report.atMost(
                    "A " + peer.label() + ": time in 1,000,000 entries against 10,000",
                    few.rate() / many.rate(),
                    3,
                    "×");
        }
    }

    /** Takes turns between the two on one table, and compares their medians of five after two to warm up. */
    void replace() throws Exception {
        double[] adds = new double[7];
        double[] replaces = new double[adds.length];
        try (Rig rig = new Rig(Peer.CACHEPORT, 1)) {
            for (int round = 0; round < adds.length; round++) {
                rig.clear();
                String added = Work.message(0, 1_000_000, key -> Work.write(key, key));
                String changed = Work.message(0, 1_000_000, key -> Work.write(key, key + 1));
                adds[round] = seconds(() -> rig.send("input?typedReply=true", added));
                replaces[round] = seconds(() -> rig.send("replace", changed));
            }
        }
        report.atMost(
                "`replace` of a million entries, all changed: time against adding them",
                median(replaces) / median(adds),
                2,
                "×");
    }

    private static double seconds(Runnable work) {
        long start = System.nanoTime();
        work.run();
        return (double) (System.nanoTime() - start) / 1e9;
    }

    private static double median(double[] rounds) {
        return Arrays.stream(rounds).skip(2).sorted().skip(2).findFirst().orElseThrow();
    }

    void persist() throws RunnerException {
        persist("Persistent, 1,000 writes a message", Load.THOUSAND_WRITES, 2);
        Timing alone = persist("Persistent, one write a message", Load.WRITE, 1);
        String what = "Persistent, one write a message, 16 senders";
        Map<Peer, Timing> sixteen = time(what, Load.WRITE_OF_SIXTEEN, Peer.REDIS, Peer.PERSISTENT);
        report.atLeast(what + ": speed against redis with one", rate(sixteen, Peer.PERSISTENT) / alone.rate(), 3, "×");
    }

    /** Returns the timing of Redis. */
    private Timing persist(String what, Load load, double goal) throws RunnerException {
        Timing redis = time(what, load, Peer.REDIS);
        report.atLeast(
                what + ": speed against redis",
                time(what, load, Peer.PERSISTENT).rate() / redis.rate(),
                goal,
                "×");
        return redis;
    }

    void replica() throws RunnerException {
        String what = "3 members and a client, one lookup a message";
        Map<Peer, Timing> timings = time(what, Load.CLUSTER_LOOKUP, Peer.NEAR_CACHE, Peer.CACHEPORT, Peer.REPLICATED);
        report.atLeast(
                "One lookup on a replica: speed against near cache",
                rate(timings, Peer.REPLICATED) / rate(timings, Peer.NEAR_CACHE),
                1,
                "×");
    }

    void heap() throws Exception {
        int entries = 1_000_000;
        try (Rig rig = new Rig(Peer.CACHEPORT, 1)) {
            long empty = usedHeap();
            rig.fill(entries);
            rig.send(Work.partialLookup(0));
            report.atMost(
                    "Heap for each of a million entries, with one partial-key index",
                    (double) (usedHeap() - empty) / entries,
                    250,
                    " bytes");
        }
    }

    private static long usedHeap() {
        ManagementFactory.getMemoryMXBean().gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }

    private void against(String what, Map<Peer, Timing> timings, Peer peer, double goal) {
        report.atLeast(
                what + ": speed against " + peer.label(),
                rate(timings, Peer.CACHEPORT) / rate(timings, peer),
                goal,
                "×");
    }

    private static double rate(Map<Peer, Timing> timings, Peer peer) {
        return requireNonNull(timings.get(peer)).rate();
    }

    private Map<Peer, Timing> time(String what, Load load, Peer... peers) throws RunnerException {
        Map<Peer, Timing> timings = new LinkedHashMap<>();
        for (Peer peer : peers) {
            timings.put(peer, time(what, load, peer));
        }
        return timings;
    }

    private Timing time(String what, Load load, Peer peer) throws RunnerException {
        Statistics micros = new Runner(new OptionsBuilder()
                        .include(RouteBenchmark.class.getName())
                        .param("peer", peer.name())
                        .param("load", load.name())
                        .mode(Mode.SampleTime)
                        .timeUnit(TimeUnit.MICROSECONDS)
                        .forks(1)
                        .threads(load.threads())
                        .warmupIterations(load == Load.CLUSTER ? 20 : 8)
                        .warmupTime(TimeValue.seconds(1))
                        .measurementIterations(5)
                        .measurementTime(TimeValue.seconds(1))
                        .jvmArgs("-Xms2g", "-Xmx2g")
                        .shouldFailOnError(true)
                        .verbosity(VerboseMode.SILENT)
                        .build())
                .runSingle()
                .getPrimaryResult()
                .getStatistics();
        Timing timing = new Timing(
                load.entries * load.threads() * 1e6 / micros.getMean(),
                micros.getPercentile(50),
                micros.getPercentile(99));
        report.timing(what, peer.label(), timing);
        return timing;
    }
}
