package io.cacheport.benchmarks;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.Threshold;
import io.cacheport.table.Action;
import io.cacheport.table.Entry;
import io.cacheport.table.Request;
import io.cacheport.table.Step;
import io.cacheport.table.Table;
import io.cacheport.table.WriteOptions;
import java.util.List;
import java.util.Locale;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** The hit rate of a table that is given each key that it misses, beside Caffeine's. Nothing is timed. */
record HitRates(Report report) {
    private static final int[] SIZES = {100, 1000, 10_000};

    void run() {
        for (Trace trace : Trace.values()) {
            for (int size : SIZES) {
                int[] keys = trace.keys(size);
                double ours = ofTable(keys, size, Threshold.Remove.LEAST_FREQUENTLY_ACCESSED);
                double byRecency = ofTable(keys, size, Threshold.Remove.LEAST_RECENTLY_ACCESSED);
                report.figure(
                        String.format(
                                Locale.ROOT,
                                "Hit rate, %s, %,d entries (%.1f%%; by recency %.1f%%): against Caffeine's",
                                trace.name().toLowerCase(Locale.ROOT).replace('_', ' '),
                                size,
                                100 * ours,
                                100 * byRecency),
                        ours / ofCaffeine(keys, size),
                        "×");
            }
        }
    }

    static double ofTable(int[] keys, int size, Threshold.Remove remove) {
        Table table = new Table(Sheet.named("hits")
                .key("k", FieldType.INT)
                .data("v", FieldType.INT)
                .threshold(size, remove)
                .build());
        return rate(keys, key -> {
            String text = Integer.toString(key);
            Request lookup = Request.of(new Step.Find(0, Entry.of(text), List.of()));
            if (table.look(lookup, 0).get(0).action() == Action.FOUND) {
                return true;
            }
            Step write = new Step.Write(0, Entry.of(text, text), List.of(), WriteOptions.NONE);
            table.apply(Request.of(write), 0, Table.GrowthLimit.NONE);
            return false;
        });
    }

    /** Caffeine evicts on the caller's thread here, so that it too never holds more than its size. */
    static double ofCaffeine(int[] keys, int size) {
        Cache<Integer, Integer> cache =
                Caffeine.newBuilder().maximumSize(size).executor(Runnable::run).build();
        return rate(keys, key -> {
            if (cache.getIfPresent(key) != null) {
                return true;
            }
            cache.put(key, key);
            return false;
        });
    }

    private static double rate(int[] keys, IntPredicate isHit) {
        return (double) IntStream.of(keys).filter(isHit).count() / keys.length;
    }
}
