package io.cacheport.benchmarks;

import io.cacheport.camel.CacheComponent;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import java.io.IOException;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.stream.LongStream;

/**
 * Renames a field of a million entries, or gives them other shards, while one thread looks up and another writes, each
 * every millisecond. The change is made and undone once to warm up, and then several times, as one has too few
 * lookups for a p99.
 */
record SheetChanges(Report report) {
    private static final int ENTRIES = 1_000_000;
    private static final int CHANGES = 8;

    /** The times of the lookups and of the writes, sorted. */
    @SuppressWarnings("ArrayRecordComponent") // it is never compared
    private record Waits(long[] lookups, long[] writes) {
        Waits and(Waits other) {
            return new Waits(merged(lookups, other.lookups), merged(writes, other.writes));
        }

        private static long[] merged(long[] some, long[] others) {
            return LongStream.concat(LongStream.of(some), LongStream.of(others))
                    .sorted()
                    .toArray();
        }

        double p99OfLookups() {
            return (double) lookups[lookups.length * 99 / 100];
        }
    }

    void run() throws Exception {
        change("Renaming a field", 1, false, 1);
        change("Renaming a field of a persistent table", 1, true, 1);
        change("From one shard to 16, persistent", 1, true, 16);
        change("From one shard to 16, on three members", 3, false, 16);
    }

    private static Sheet sheet(String field, String before, boolean persists, int shards) {
        SheetBuilder sheet = Sheet.named("prices")
                .key("sku", FieldType.STRING)
                .data(field, FieldType.STRING)
                .data("stock", FieldType.INT)
                .migrateRename(before, field)
                .shards(shards);
        return (persists ? sheet.persist() : sheet).build();
    }

    private void change(String what, int members, boolean persists, int shards) throws Exception {
        Sheet first = sheet("note", "remark", persists, 1);
        Sheet next = sheet("remark", "note", persists, shards);
        CacheComponent caches = new CacheComponent().addSheet(first);
        try (Grid grid = new Grid(members);
                StartedCaches started = start(caches, grid)) {
            started.fill(
                    "cache:prices", ENTRIES, key -> "{\"sku\":\"S" + key + "\",\"note\":\"in stock\",\"stock\":1}");
            under(started, () -> caches.addSheet(next).addSheet(first));

            Waits idle = under(started, () -> LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(5)));
            Waits changing = new Waits(new long[0], new long[0]);
            long nanos = 0;
            for (int change = 0; change < CHANGES; change++) {
                long start = System.nanoTime();
                changing = changing.and(under(started, () -> caches.addSheet(next)));
                nanos += System.nanoTime() - start;
                caches.addSheet(first);
            }

            report.figure(what + ": the change", (double) nanos / CHANGES / 1e9, " s");
            report.figure(
                    what + ": the longest write", (double) changing.writes[changing.writes.length - 1] / 1e9, " s");
            report.figure(
                    what + ": the p99 of lookups, against before", changing.p99OfLookups() / idle.p99OfLookups(), "×");
        }
    }

    private static StartedCaches start(CacheComponent caches, Grid grid) throws IOException {
        caches.setHazelcastInstance(grid.isCluster() ? grid.hazelcast() : null);
        caches.setDataSource(grid.sqlite());
        return new StartedCaches(caches);
    }

    private static Waits under(StartedCaches started, Runnable work) {
        AtomicBoolean isOver = new AtomicBoolean();
        ExecutorService threads = Executors.newFixedThreadPool(2);
        try {
            CompletableFuture<long[]> lookups = CompletableFuture.supplyAsync(
                    () -> time(isOver, key -> started.send("cache:prices", "{\"sku\":\"S" + key + "\"}")), threads);
            CompletableFuture<long[]> writes = CompletableFuture.supplyAsync(
                    () -> time(isOver, key -> started.send("cache:prices", "{\"sku\":\"S" + key + "\",\"stock\":2}")),
                    threads);
            work.run();
            isOver.set(true);
            return new Waits(lookups.join(), writes.join());
        } finally {
            isOver.set(true);
            threads.shutdown();
        }
    }

    private static long[] time(AtomicBoolean isOver, IntConsumer call) {
        Random random = new Random(1);
        LongStream.Builder times = LongStream.builder();
        while (!isOver.get()) {
            long start = System.nanoTime();
            call.accept(random.nextInt(ENTRIES));
            times.add(System.nanoTime() - start);
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
        }
        return times.build().sorted().toArray();
    }
}
