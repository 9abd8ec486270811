package io.cacheport.camel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Messages with ids, for one shard and for several, while the number of shards changes. */
class ReshardedTotalsTest {
    @AutoClose("shutdownNow")
    private final ExecutorService threads = Executors.newCachedThreadPool();

    private final AtomicBoolean sending = new AtomicBoolean(true);
    private final AtomicInteger keys = new AtomicInteger();

    private static Sheet sheet(boolean computes, int shards) {
        SheetBuilder sheet = Sheet.named("t")
                .key("k", FieldType.INT)
                .data("v", FieldType.INT)
                .shards(shards);
        return (computes ? sheet.computed("total", FieldType.INT, "COALESCE(_cacheValue, 0) + v") : sheet).build();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void everyEntryIsAddedOnce(boolean computes) throws Exception {
        try (Routes routes = new Routes(sheet(computes, 4))) {
            List<? extends Future<?>> senders = IntStream.of(1, 1, 3, 6)
                    .mapToObj(entries -> threads.submit(() -> send(routes, entries)))
                    .toList();
            for (int shards : new int[] {7, 3, 8, 5}) {
                int before = keys.get();
                await().pollInterval(Duration.ofMillis(5))
                        .atMost(Duration.ofMinutes(1))
                        .until(() -> keys.get() > before + 50);
                routes.component.addSheet(sheet(computes, shards));
            }
            sending.set(false);
            for (Future<?> sender : senders) {
                sender.get();
            }

            String all = routes.template.requestBody("cache:t:lookup", "{\"$all\":true}", String.class);
            assertThat(all.split(computes ? "\"total\":1\\b" : "\"v\":1\\b", -1).length - 1)
                    .isEqualTo(keys.get());
        }
    }

    private void send(Routes routes, int entries) {
        while (sending.get()) {
            int first = keys.getAndAdd(entries);
            StringBuilder message = new StringBuilder();
            IntStream.range(first, first + entries).forEach(k -> message.append("{\"k\":" + k + ",\"v\":1}"));
            routes.template.requestBodyAndHeader("cache:t", message.toString(), CacheConstants.REQUEST_ID, "m" + first);
        }
    }
}
