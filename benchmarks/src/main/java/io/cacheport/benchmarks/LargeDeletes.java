package io.cacheport.benchmarks;

import io.cacheport.camel.CacheComponent;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/** Deletes a million entries, which were added in no order, while another thread looks up every millisecond. */
record LargeDeletes(Report report) {
    private static final int ENTRIES = 1_000_000;

    /** It has no factor in common with the number of entries, and so shuffles them. */
    private static final long STRIDE = 618_041;

    void run() throws Exception {
        Sheet sheet = Sheet.named("prices")
                .key("region", FieldType.STRING)
                .key("sku", FieldType.STRING)
                .data("stock", FieldType.INT)
                .build();
        try (StartedCaches caches = new StartedCaches(new CacheComponent().addSheet(sheet))) {
            caches.fill(
                    "cache:prices",
                    ENTRIES,
                    key -> "{\"region\":\"EU\",\"sku\":\"S" + key * STRIDE % ENTRIES + "\",\"stock\":1}");
            CompletableFuture<Void> delete = CompletableFuture.runAsync(
                    () -> caches.send("cache:prices:delete", "{\"region\":\"EU\",\"$match\":true}"));
            long longest = 0;
            while (!delete.isDone()) {
                long start = System.nanoTime();
                caches.send("cache:prices", "{\"region\":\"US\",\"sku\":\"S1\"}");
                longest = Math.max(longest, System.nanoTime() - start);
                LockSupport.parkNanos(Duration.ofMillis(1).toNanos());
            }
            delete.join();
            report.figure(
                    "Deleting a million entries by `$match`: the longest wait of a lookup",
                    (double) longest / 1e9,
                    " s");
        }
    }
}
