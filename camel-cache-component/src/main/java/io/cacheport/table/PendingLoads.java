package io.cacheport.table;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The keys that missed and are being loaded. A write, delete or clear forgets the key, even one that is not stored, and
 * a load may be stored only while its key is remembered: so an old answer never replaces a newer change. A
 * backup keeps none, so a load that outlives its shard's owner is answered but not stored.
 */
final class PendingLoads {
    /** A load that fails is never removed, so the oldest loads are forgotten past this many bytes. */
    private static final int MOST_BYTES = 4 << 20;

    private static final int MOST_LOADS_OF_A_KEY = 16;

    /** A key, and the tokens of the latest loads of it. */
    private record Load(Entry key, List<Long> tokens) {
        int bytes() {
            return 3 * key.size() + 150 + 24 * tokens.size();
        }
    }

    private final Key key;
    private final Map<String, Load> loads = new LinkedHashMap<>();
    private long bytes;

    PendingLoads(Key key) {
        this.key = key;
    }

    /** Whether the key has been left alone since the load with this token began. */
    boolean isUndisturbed(Entry entry, long token) {
        Load load = loads.get(key.identity(entry));
        return load != null && load.tokens.contains(token);
    }

    void watch(Entry entry, long token) {
        String identity = key.identity(entry);
        Load earlier = drop(identity);
        Stream<Long> others = earlier == null ? Stream.empty() : earlier.tokens.stream();
        Load load = new Load(
                entry,
                Stream.concat(Stream.of(token), others)
                        .limit(MOST_LOADS_OF_A_KEY)
                        .toList());
        loads.put(identity, load);
        bytes += load.bytes();
        while (bytes > MOST_BYTES) {
            drop(loads.keySet().iterator().next());
        }
    }

    /** Forgets every key that has the key fields of this entry. */
    void disturb(Entry probe) {
        if (loads.isEmpty()) {
            return;
        }
        if (key.isIn(probe)) {
            drop(key.identity(probe));
            return;
        }
        Key part = key.part(key.subsetIn(probe));
        loads.entrySet().stream()
                .filter(load -> part.same(probe, load.getValue().key))
                .map(Map.Entry::getKey)
                .toList()
                .forEach(this::drop);
    }

    private @Nullable Load drop(String identity) {
        Load load = loads.remove(identity);
        bytes -= load == null ? 0 : load.bytes();
        return load;
    }

    long bytes() {
        return bytes;
    }

    void clear() {
        loads.clear();
        bytes = 0;
    }
}
