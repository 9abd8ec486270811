package io.cacheport.camel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheport.table.Action;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;

/** A table that is built from the {@code changes} port alone. It checks that no row is skipped, and passes over those that come again. */
final class Mirror implements Processor {
    private final Map<Object, Map<String, Object>> entries = new TreeMap<>();
    private final Map<Object, Integer> shards = new HashMap<>();
    private final Map<Integer, Long> last = new HashMap<>();
    private final List<String> faults = new ArrayList<>();

    @Override
    public synchronized void process(Exchange exchange) {
        int shard = exchange.getMessage().getHeader(CacheConstants.SHARD, Integer.class);
        for (CacheRow row : exchange.getProperty(CacheConstants.ROWS, CacheReply.class)) {
            long next = last.getOrDefault(shard, 0L) + 1;
            if (row.sequence() > next) {
                faults.add("row " + next + " of shard " + shard + " was skipped");
            }
            if (row.sequence() >= next) {
                last.put(shard, row.sequence());
                apply(shard, row);
            }
        }
    }

    private void apply(int shard, CacheRow row) {
        Object key = row.entry().get("k");
        if (row.action() == Action.CLEARED) {
            entries.keySet().removeIf(each -> shards.get(each) == shard);
            return;
        }
        shards.put(key, shard);
        Map<String, Object> held = row.action().isWrite() ? entries.put(key, row.entry()) : entries.remove(key);
        if (!Objects.equals(held, row.action().isWrite() ? row.before() : row.entry())) {
            faults.add(row + " came to " + held);
        }
    }

    synchronized List<Map<String, Object>> entries() {
        assertThat(faults).isEmpty();
        return List.copyOf(entries.values());
    }

    /** Waits until it equals a cache. */
    void awaitEqual(Routes routes, String cache) {
        await().atMost(Duration.ofSeconds(60))
                .untilAsserted(() -> assertThat(entries())
                        .isEqualTo(routes.template
                                .requestBody("cache:" + cache, Map.of("$all", true), CacheReply.class)
                                .entries()));
    }
}
