package io.cacheport.documents;

import io.cacheport.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Finds the sets of chunks that a dead server has left. One thread at a time may use it.
 *
 * <p>A set that no head names is either still being uploaded, or a stray. The servers do not ask each other which.
 * Instead, a set counts as a stray once it has not grown for the grace period, and a saver gives up if it can't add its
 * next chunks, or store its head, within two thirds of that period. So a head never names chunks that were swept.
 */
final class Strays {
    /** A set that no head names, with its size and the time since which it has had that size. */
    private record Suspect(int size, long sinceNanos) {}

    private final Duration grace;
    private final Clock clock;
    private Map<Long, Suspect> suspects = Map.of();

    Strays(Duration grace, Clock clock) {
        this.grace = grace;
        this.clock = clock;
    }

    /**
     * Returns the sets that have been suspected for long enough, with their sizes.
     *
     * @param listing gives every set, with a size that grows with each chunk
     * @param named gives the sets that heads name
     */
    Map<Long, Integer> find(Supplier<Map<Long, Integer>> listing, Supplier<Set<Long>> named) {
        long began = clock.nanos();
        Map<Long, Integer> sets = new HashMap<>(listing.get());
        long listed = clock.nanos();
        if (!sets.isEmpty()) {
            sets.keySet().removeAll(named.get());
        }
        Map<Long, Suspect> still = new HashMap<>();
        Map<Long, Integer> strays = new HashMap<>();
        sets.forEach((set, size) -> {
            Suspect earlier = suspects.get(set);
            Suspect suspect = earlier != null && earlier.size == size ? earlier : new Suspect(size, listed);
            still.put(set, suspect);
            if (began - suspect.sinceNanos >= grace.toNanos()) {
                strays.put(set, size);
            }
        });
        suspects = still;
        return strays;
    }
}
