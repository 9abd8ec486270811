package io.cacheport.benchmarks;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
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
final class InProcess {
    private record Run(Load load, Peer peer) {}

    private final Report report;
    private final Map<Run, Timing> timings = new HashMap<>();

    InProcess(Report report) {
        this.report = report;
    }

    void batches() throws Exception {
        Map<Peer, Timing> thousand = new LinkedHashMap<>();
        for (Peer peer : List.of(Peer.STOCK, Peer.HAND, Peer.CACHEPORT, Peer.FLOOR)) {
            thousand.put(peer, time(new Run(Load.THOUSAND, peer)));
        }
        Files.writeString(
                Path.of("benchmarks/target/performance.svg"),
                Chart.of("Entries a second, 1,000 to a message", thousand));
        compare("1,000 entries a message", Load.THOUSAND, Peer.CACHEPORT, Peer.STOCK, Peer.HAND, Peer.FLOOR);
        compare("100 entries a message", Load.HUNDRED, Peer.CACHEPORT, Peer.HAND);
        compare("1,000 entries with a threshold, expiry and a total", Load.THOUSAND, Peer.FEATURES, Peer.CACHEPORT);
    }

    void shapes() throws RunnerException {
        compare("1,000 entries of 30 fields", Load.THOUSAND_WIDE, Peer.CACHEPORT, Peer.HAND);
        compare(
                "1,000 entries with 200 letters that are not Latin",
                Load.THOUSAND_NOT_LATIN,
                Peer.CACHEPORT,
                Peer.HAND);
        compare("1,000 entries among a million keys", Load.THOUSAND_IN_A_MILLION, Peer.CACHEPORT, Peer.HAND);
        compare("1,000 entries, from two threads", Load.THOUSAND_OF_TWO, Peer.CACHEPORT, Peer.HAND);
    }

    void features() throws RunnerException {
        compare("1,000 entries with a loader, all hits", Load.THOUSAND, Peer.LOADER, Peer.CACHEPORT);
        compare("1,000 entries with a route on `changes`", Load.THOUSAND, Peer.CHANGES, Peer.CACHEPORT);
        compare("1,000 entries with a check", Load.THOUSAND, Peer.CHECKED, Peer.CACHEPORT);
        compare("1,000 entries with versions, most of them stale", Load.THOUSAND, Peer.VERSIONED, Peer.CACHEPORT);
        compare("1,000 entries with an index", Load.THOUSAND, Peer.INDEXED, Peer.CACHEPORT);
        compare(
                "1,000 entries with `$if` on each write",
                new Run(Load.THOUSAND_WITH_IF, Peer.CACHEPORT),
                new Run(Load.THOUSAND, Peer.CACHEPORT),
                "cacheport");
        compare("One lookup with a loader", Load.LOOKUP, Peer.LOADER, Peer.CACHEPORT);
        compare("One write with a route on `changes`", Load.WRITE, Peer.CHANGES, Peer.CACHEPORT);
        compare(
                "One lookup by `$where`, with 10 matches",
                new Run(Load.WHERE, Peer.INDEXED),
                new Run(Load.PARTIAL, Peer.CACHEPORT),
                "partial key");
    }

    void singles() throws RunnerException {
        compare("One write in JSON", Load.WRITE, Peer.CACHEPORT, Peer.STOCK);
        compare("One lookup in JSON", Load.LOOKUP, Peer.CACHEPORT, Peer.STOCK);
        compare("One lookup of a `Map`", Load.LOOKUP_MAP, Peer.CACHEPORT, Peer.CAFFEINE_GET);
        compare("The same from two threads", Load.LOOKUP_MAP_OF_TWO, Peer.CACHEPORT, Peer.CAFFEINE_GET);
        compare("The same under `least-recently-accessed`", Load.LOOKUP_MAP, Peer.BY_ACCESS, Peer.CAFFEINE_GET);
        compare("The same under `least-frequently-accessed`", Load.LOOKUP_MAP, Peer.BY_FREQUENCY, Peer.CAFFEINE_GET);
        compare("One lookup by `get`", Load.HEADERS, Peer.GET, Peer.CAFFEINE_GET);
        compare("One write of a `Map`", Load.WRITE_MAP, Peer.CACHEPORT, Peer.CAFFEINE_PUT);
        compare("The same from two threads", Load.WRITE_MAP_OF_TWO, Peer.CACHEPORT, Peer.CAFFEINE_PUT);
        compare("One write with a request id", Load.WRITE_MAP_WITH_ID, Peer.CACHEPORT, Peer.CAFFEINE_PUT);
        compare("One total", Load.WRITE_MAP, Peer.TOTAL, Peer.CAFFEINE_PUT);
        compare(
                "One call of `cache()`",
                new Run(Load.HEADERS, Peer.FUNCTION),
                new Run(Load.WRITE_MAP, Peer.CAFFEINE_PUT),
                "caffeine put");
    }

    void routes() throws RunnerException {
        compare(
                "A choice and a split of ten, which can reach no cache",
                new Run(Load.TEN_MAPS, Peer.CLOSED_ROUTE),
                new Run(Load.TEN_MAPS, Peer.CLOSED_ROUTE_ALONE),
                "no library");
        compare(
                "The same with a processor, which could",
                new Run(Load.TEN_MAPS, Peer.OPEN_ROUTE),
                new Run(Load.TEN_MAPS, Peer.OPEN_ROUTE_ALONE),
                "no library");
    }

    void enrich() throws RunnerException {
        compare("`enrich`, 1,000 JSON records", Load.LINES, Peer.ENRICH, Peer.CAFFEINE_ENRICH);
        compare("The same from two threads", Load.LINES_OF_TWO, Peer.ENRICH, Peer.CAFFEINE_ENRICH);
        compare("`enrich`, 1,000 nested JSON records", Load.NESTED_LINES, Peer.ENRICH_LINES, Peer.CAFFEINE_ENRICH);
        compare("`enrich`, 1,000 maps", Load.LINE_MAPS, Peer.ENRICH, Peer.CAFFEINE_ENRICH);
    }

    void formats() throws RunnerException {
        Run thousand = new Run(Load.THOUSAND, Peer.CACHEPORT);
        compare("1,000 entries in CSV", new Run(Load.THOUSAND_IN_CSV, Peer.CSV), thousand, "JSON");
        compare("1,000 entries in XML", new Run(Load.THOUSAND_IN_XML, Peer.CACHEPORT), thousand, "JSON");
        Run one = new Run(Load.LOOKUP, Peer.CACHEPORT);
        compare("One lookup in CSV", new Run(Load.LOOKUP_IN_CSV, Peer.CSV), one, "JSON");
        compare("One lookup in XML", new Run(Load.LOOKUP_IN_XML, Peer.CACHEPORT), one, "JSON");
    }

    void documents() throws RunnerException {
        compare("Saving and reading a document of 1 KB", Load.SMALL_DOCUMENT, Peer.DOCUMENTS, Peer.STOCK_DOCUMENTS);
        compare("Saving and reading a document of 1 MB", Load.LARGE_DOCUMENT, Peer.DOCUMENTS, Peer.STOCK_DOCUMENTS);
    }

    void member() throws RunnerException {
        compare("One lookup on an application's own member", Load.MEMBER_LOOKUP, Peer.CACHEPORT, Peer.STOCK);
        compare("One write there, with no other member", Load.MEMBER_WRITE, Peer.CACHEPORT, Peer.STOCK);
    }

    void cluster() throws RunnerException {
        compare("Cluster, 1,000 entries a message", Load.CLUSTER, Peer.CACHEPORT, Peer.STOCK, Peer.HAND);
        compare("Cluster, one lookup", Load.CLUSTER_LOOKUP, Peer.CACHEPORT, Peer.NEAR_CACHE);
        compare("Cluster, one lookup on a replica", Load.CLUSTER_LOOKUP, Peer.REPLICATED, Peer.NEAR_CACHE);
    }

    void shards() throws RunnerException {
        onShards("Cluster, 100 writes to 16 shards", Load.CLUSTER_WRITES, Peer.SHARDED, Peer.CACHEPORT);
        onShards("The same with a total", Load.CLUSTER_WRITES, Peer.SHARDED_TOTAL, Peer.TOTAL);
        onShards("Cluster, a total on one shard of 16", Load.CLUSTER_WRITE, Peer.SHARDED_TOTAL, Peer.TOTAL);
        onShards("The same without a cluster", Load.WRITE, Peer.SHARDED_TOTAL, Peer.TOTAL);
    }

    private void onShards(String what, Load load, Peer sharded, Peer whole) throws RunnerException {
        compare(what, new Run(load, sharded), new Run(load, whole), "one shard");
    }

    void keys() throws RunnerException {
        inAMillion("Partial key", Load.PARTIAL_IN_A_MILLION, Load.PARTIAL, Peer.CACHEPORT);
        inAMillion("`floor` match", Load.NEAR_IN_A_MILLION, Load.NEAR, Peer.FLOOR_MATCH);
        inAMillion("`prefix` match", Load.NEAR_IN_A_MILLION, Load.NEAR, Peer.PREFIX_MATCH);
        inAMillion("`network` match", Load.ADDRESS_IN_A_MILLION, Load.ADDRESS, Peer.CACHEPORT);
        besideExact("Wildcard lookup", Load.WILDCARD, Load.WILDCARD_IN_A_MILLION);
        besideExact("Lookup in nested ranges", Load.RANGE, Load.RANGE_IN_A_MILLION);
        compare(
                "Keys with one `hashCode`",
                new Run(Load.COLLIDING_KEYS, Peer.CACHEPORT),
                new Run(Load.ORDINARY_KEYS, Peer.CACHEPORT),
                "ordinary keys");
    }

    private void besideExact(String what, Load few, Load many) throws RunnerException {
        compare(what + ", 10,000 entries", new Run(few, Peer.CACHEPORT), new Run(Load.LOOKUP, Peer.CACHEPORT), "exact");
        compare(
                what + ", a million entries",
                new Run(many, Peer.CACHEPORT),
                new Run(Load.LOOKUP_IN_A_MILLION, Peer.CACHEPORT),
                "exact");
    }

    private void inAMillion(String what, Load many, Load few, Peer peer) throws RunnerException {
        compare(what + " in a million entries", new Run(many, peer), new Run(few, peer), "10,000 entries");
    }

    void persist() throws RunnerException {
        compare("Persistent, 1,000 writes a message", Load.THOUSAND_WRITES, Peer.PERSISTENT, Peer.REDIS);
        compare("Persistent, one write a message", Load.WRITE, Peer.PERSISTENT, Peer.REDIS);
        compare("The same from 16 threads", Load.WRITE_OF_SIXTEEN, Peer.PERSISTENT, Peer.REDIS);
    }

    private void compare(String what, Load load, Peer ours, Peer... others) throws RunnerException {
        for (Peer other : others) {
            compare(what, new Run(load, ours), new Run(load, other), other.label());
        }
    }

    private void compare(String what, Run ours, Run other, String label) throws RunnerException {
        report.compare(what, time(ours), label, time(other));
    }

    /** Times a run once, however many cases it is in. */
    private Timing time(Run run) throws RunnerException {
        Timing known = timings.get(run);
        if (known != null) {
            return known;
        }
        Statistics micros = new Runner(new OptionsBuilder()
                        .include(RouteBenchmark.class.getName())
                        .param("peer", run.peer.name())
                        .param("load", run.load.name())
                        .mode(Mode.SampleTime)
                        .timeUnit(TimeUnit.MICROSECONDS)
                        .forks(1)
                        .threads(run.load.threads())
                        .warmupIterations(secondsOfWarmUp(run.load))
                        .warmupTime(TimeValue.seconds(1))
                        .measurementIterations(3)
                        .measurementTime(TimeValue.seconds(1))
                        .jvmArgs("-Xms2g", "-Xmx2g", "-XX:+AlwaysPreTouch")
                        .shouldFailOnError(true)
                        .verbosity(VerboseMode.SILENT)
                        .build())
                .runSingle()
                .getPrimaryResult()
                .getStatistics();
        Timing timing = new Timing(
                run.load.entries * run.load.threads() * 1e6 / micros.getMean(),
                micros.getPercentile(50),
                micros.getPercentile(99));
        timings.put(run, timing);
        return timing;
    }

    /** The compiler needs longer where the load leaves it no core, and a cluster has far more code. */
    private static int secondsOfWarmUp(Load load) {
        if (load.members() > 1) {
            return 35;
        }
        return load.threads() > 1 ? 15 : 6;
    }
}
