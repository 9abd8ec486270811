package io.cacheport.store.feed;

import io.cacheport.shard.Commit;
import io.cacheport.shard.Effect;
import io.cacheport.shard.FeedKind;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What this server's calls to a table must know of the routes here that take its rows.
 *
 * <p>A role belongs to a thread, and is not passed as an argument, because a user's route lies between the code that
 * gives the role and the call. That route may reach the cache with a new exchange, as a bean with a producer template
 * does.
 */
public final class FeedReaders {
    /** Whose work a thread is doing. */
    public enum Role {
        /** A sender. It waits for a feed that is behind, and fails if that does not catch up. */
        SENDER,
        /**
         * A route on another cache's feed. It waits, and then writes anyway, as two feeds may be waiting for each other.
         */
        OTHER_FEED,
        /** A route on this cache's feed. It never waits, as the feed can't catch up until the route returns. */
        OWN_FEED,
        /** The load of a table that lacks its source's entries. All other calls wait for the load, so it never waits. */
        AWAITED_LOAD
    }

    /** The time for which a thread has a role. */
    public interface Acting extends AutoCloseable {
        @Override
        void close();
    }

    private final Map<FeedKind, Runnable> nudges = new ConcurrentHashMap<>();
    private final Map<Thread, Role> roles = new ConcurrentHashMap<>();

    public FeedReaders() {}

    void add(FeedKind kind, Runnable nudge) {
        nudges.put(kind, nudge);
    }

    /** Wakes the readers that a commit may have rows for. */
    public void tell(Commit commit, boolean hasDepartures) {
        if (!nudges.isEmpty() && !(commit.effect() instanceof Effect.FeedNote)) {
            nudge(FeedKind.EVICTED, hasDepartures);
            nudge(
                    FeedKind.CHANGES,
                    !commit.changes().isEmpty() || !(commit.effect().inLog() instanceof Effect.Upkeep));
        }
    }

    public void nudge(FeedKind kind, boolean isDue) {
        Runnable nudge = isDue ? nudges.get(kind) : null;
        if (nudge != null) {
            nudge.run();
        }
    }

    /** Gives this thread's calls a role, until the result is closed. */
    public Acting actAs(Role role) {
        Role before = roles.put(Thread.currentThread(), role);
        return () -> roles.compute(Thread.currentThread(), (thread, same) -> before);
    }

    public Role role() {
        return roles.getOrDefault(Thread.currentThread(), Role.SENDER);
    }
}
