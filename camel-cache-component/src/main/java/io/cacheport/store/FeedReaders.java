package io.cacheport.store;

import io.cacheport.shard.Commit;
import io.cacheport.shard.Effect;
import io.cacheport.shard.FeedKind;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;

/** What this server's calls to a table must know of the routes here that take its rows. */
final class FeedReaders {
    private final Map<FeedKind, Runnable> nudges = new ConcurrentHashMap<>();
    private final Set<Thread> delivering = ConcurrentHashMap.newKeySet();

    void add(FeedKind kind, Runnable nudge) {
        nudges.put(kind, nudge);
    }

    /** Wakes the readers that a commit may have rows for. */
    void tell(Commit commit, boolean hasDepartures) {
        if (!nudges.isEmpty() && !(commit.effect() instanceof Effect.FeedNote)) {
            nudge(FeedKind.EVICTED, hasDepartures);
            nudge(
                    FeedKind.CHANGES,
                    !commit.changes().isEmpty()
                            || !(commit.effect() instanceof Effect.Upkeep || commit.effect() instanceof Effect.Staged));
        }
    }

    void nudge(FeedKind kind, boolean isDue) {
        Runnable nudge = isDue ? nudges.get(kind) : null;
        if (nudge != null) {
            nudge.run();
        }
    }

    /** Returns what a route makes of some rows. */
    boolean deliver(BooleanSupplier route) {
        delivering.add(Thread.currentThread());
        try {
            return route.getAsBoolean();
        } finally {
            delivering.remove(Thread.currentThread());
        }
    }

    boolean isDeliveringHere() {
        return delivering.contains(Thread.currentThread());
    }
}
