package io.cacheport.benchmarks;

import io.cacheport.camel.CacheComponent;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** How the time for an entry grows with its sheet. The two sheets take turns, and each has the median of the later rounds. */
record WideSheets(Report report) {
    private static final int ROUNDS = 400;

    void run() throws Exception {
        int[] widths = {200, 800};
        long[][] times = new long[widths.length][ROUNDS];
        CacheComponent component = new CacheComponent();
        Arrays.stream(widths).forEach(fields -> component.addSheet(sheet(fields)));
        try (StartedCaches caches = new StartedCaches(component)) {
            String[] messages =
                    Arrays.stream(widths).mapToObj(WideSheets::message).toArray(String[]::new);
            for (int round = 0; round < ROUNDS; round++) {
                for (int i = 0; i < widths.length; i++) {
                    long start = System.nanoTime();
                    caches.send("cache:wide" + widths[i], messages[i]);
                    times[i][round] = System.nanoTime() - start;
                }
            }
        }
        report.figure(
                "An entry of 800 fields with 200 formulas: time against 200 fields with 50",
                median(times[1]) / median(times[0]),
                "×");
    }

    private static double median(long[] times) {
        Arrays.sort(times, ROUNDS / 2, ROUNDS);
        return (double) times[ROUNDS * 3 / 4];
    }

    /** A quarter of its fields are totals. */
    private static Sheet sheet(int fields) {
        SheetBuilder sheet = Sheet.named("wide" + fields).key("k", FieldType.INT);
        IntStream.range(1, fields * 3 / 4).forEach(i -> sheet.data("d" + i, FieldType.INT));
        IntStream.range(0, fields / 4)
                .forEach(i -> sheet.computed("c" + i, FieldType.LONG, "COALESCE(_cacheValue, 0) + d" + (3 * i + 1)));
        return sheet.build();
    }

    private static String message(int fields) {
        String data = IntStream.range(1, fields * 3 / 4)
                .mapToObj(i -> ",\"d" + i + "\":" + i % 100)
                .collect(Collectors.joining());
        return Work.message(0, 20, key -> "{\"k\":" + key + data + "}");
    }
}
