package io.cacheport.documents;

import com.hazelcast.aggregation.Aggregator;
import com.hazelcast.map.IMap;
import com.hazelcast.query.Predicate;
import io.cacheport.documents.Look.Sight;
import io.cacheport.documents.Swap.Budget;
import io.cacheport.documents.Swap.Outcome;
import io.cacheport.store.Store;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** One of a document cache's Hazelcast maps. Every call is safe to repeat, and is while the cluster recovers. */
final class Shelf {
    private static final int CALLS_UNDER_WAY = 256;

    private final Store store;
    private final String name;
    private final IMap<String, byte[]> map;

    /** A value to set, or with null to remove, where the stored one has the expected stamp. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    record Change(String key, long expected, byte @Nullable [] value) {}

    Shelf(Store store, String holding, String cache) {
        this.store = store;
        this.name = "cacheport." + holding + "." + cache;
        this.map = store.map(name);
    }

    String name() {
        return name;
    }

    byte @Nullable [] get(String key) {
        return store.call(() -> Optional.ofNullable(map.get(key))).orElse(null);
    }

    Sight look(String key, int bytes) {
        return Sight.of(store.call(() -> map.executeOnKey(key, new Look(bytes))));
    }

    Map<String, Sight> look(Predicate<String, byte[]> which, int bytes) {
        Map<String, Sight> sights = new HashMap<>();
        store.call(() -> map.executeOnEntries(new Look(bytes), which))
                .forEach((key, answer) -> sights.put(key, Sight.of(answer)));
        return sights;
    }

    Set<String> keys() {
        return store.call(map::keySet);
    }

    <R> R aggregate(Aggregator<Map.Entry<String, byte[]>, R> aggregator) {
        return store.call(() -> map.aggregate(aggregator));
    }

    /** Makes a change that needs room in the heap budget. */
    Outcome fill(Change change, long deadline) {
        return swap(change, store.isAlone() ? Budget.ALONE : Budget.IN_CLUSTER, deadline);
    }

    /** Makes a change even if the heap budget is spent, as it frees heap or keeps a bounded record. */
    Outcome swap(Change change) {
        return swap(change, Budget.NONE, Swap.NO_DEADLINE);
    }

    private Outcome swap(Change change, Budget budget, long deadline) {
        return Outcome.valueOf(store.call(() ->
                map.executeOnKey(change.key(), new Swap(name, change.expected(), change.value(), budget, deadline))));
    }

    /** Does as {@link #swap} for each change, without waiting for one before sending the next. */
    List<Outcome> swapAll(List<Change> changes) {
        List<Outcome> outcomes = new ArrayList<>();
        for (int from = 0; from < changes.size(); from += CALLS_UNDER_WAY) {
            List<Change> batch = changes.subList(from, Math.min(from + CALLS_UNDER_WAY, changes.size()));
            List<CompletableFuture<String>> calls =
                    batch.stream().map(this::submit).toList();
            for (int i = 0; i < batch.size(); i++) {
                try {
                    outcomes.add(Outcome.valueOf(calls.get(i).join()));
                } catch (CompletionException e) {
                    outcomes.add(swap(batch.get(i)));
                }
            }
        }
        return outcomes;
    }

    private CompletableFuture<String> submit(Change change) {
        return store.call(() -> map.submitToKey(
                        change.key(), new Swap(name, change.expected(), change.value(), Budget.NONE, Swap.NO_DEADLINE))
                .toCompletableFuture());
    }
}
