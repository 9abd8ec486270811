package io.cacheport.store;

import io.cacheport.shard.Commit;
import io.cacheport.shard.Effect;
import io.cacheport.shard.FeedKind;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** What this server's calls to a table must know of the routes here that take its rows. */
public final class FeedReaders {
    /** Whose work a thread is doing. */
    public enum Role {
        /** A sender's, which waits for a feed and then fails. */
        SENDER,
        /**
         * That of a route on another cache's feed. It waits, and then goes on, as each of two feeds may be waiting for
         * the other.
         */
        OTHER_FEED,
        /** That of a route on this cache's feed, which is waiting for it. */
        OWN_FEED,
        /** That of a load of the source into a table that lacks its entries. All others wait for it, so it waits for none. */
        AWAITED_LOAD
    }

    /** The time for which a thread has a role. */
    public interface Acting extends AutoCloseable {
        @Override
        void close();
    }

    private final Map<FeedKind, Runnable> nudges = new ConcurrentHashMap<>();
    private final Map<Thread, Role> roles = new ConcurrentHashMap<>();

    FeedReaders() {}

    void add(FeedKind kind, Runnable nudge) {
        nudges.put(kind, nudge);
    }

    /** Wakes the readers that a commit may have rows for. */
    void tell(Commit commit, boolean hasDepartures) {
        if (!nudges.isEmpty() && !(commit.effect() instanceof Effect.FeedNote)) {
            nudge(FeedKind.EVICTED, hasDepartures);
            nudge(
                    FeedKind.CHANGES,
                    !commit.changes().isEmpty() || !(commit.effect().inLog() instanceof Effect.Upkeep));
        }
    }

    void nudge(FeedKind kind, boolean isDue) {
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

    Role role() {
        return roles.getOrDefault(Thread.currentThread(), Role.SENDER);
    }
}
