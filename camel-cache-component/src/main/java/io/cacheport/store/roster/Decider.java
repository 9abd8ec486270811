package io.cacheport.store.roster;

import io.cacheport.store.Membership;
import io.cacheport.store.StoreException;
import io.cacheport.store.term.TermRegistry;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether one member may serve, so that two sides of a split never both do. A member's terms end when its
 * {@link #lapses} change, and a term begins only on a side that every member and the {@link #witness} admit.
 */
public interface Decider {
    /** Takes note that a member's heartbeat has arrived. It never waits. */
    void hear(String seat);

    /** Takes note that this member is awake. It is called at least once for each heartbeat's time, and never waits. */
    default void tick() {}

    /** Does what is due with the other members or the database. One thread calls it, several times a second. */
    void confer(Side side);

    /** See {@link Membership#lapses}. */
    long lapses();

    /** Whether a side may serve, as far as this member knows. */
    boolean admits(Side side);

    /** Returns how many members may hold data: those of a side, and those that are away. */
    int size(Side side);

    /** Returns what else must answer an inquiry of a side, beside its members; or null if nothing must. */
    default @Nullable Supplier<TermRegistry.Statement> witness(Side side, TermRegistry.Inquiry inquiry) {
        return null;
    }

    /** Returns the name that all the servers share, or null if they have to agree on one. */
    default @Nullable String clusterName() {
        return null;
    }

    /** Returns why this member does not yet count as one of the cluster, and the mend; or null once it does. */
    @Nullable
    String whyWaiting(Side side);

    /** Returns the cluster's servers, present or not. */
    ServerList servers(Side side);

    /**
     * Stops counting a server that has stopped.
     *
     * @throws StoreException if that can't be agreed on now
     */
    Retirement retire(Side side, String id);

    /** Takes leave, after the member has shut down. */
    default void leave() {}
}
