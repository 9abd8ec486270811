package io.cacheport.shard;

import io.cacheport.memory.MemoryBudget;
import io.cacheport.time.Clock;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What a copy of a shard has from the JVM that holds it.
 *
 * @param budget the heap
 * @param inCluster whether the JVM's member may have peers, so that it must keep room to move a shard
 * @param clock the time
 * @param view how its member sees the cluster, or null for a shard that has no other copy and so serves at any time
 */
public record ShardEnvironment(
        MemoryBudget budget,
        boolean inCluster,
        Clock clock,
        @Nullable Supplier<ClusterView> view) {
    /** The environment of shards that only this server sees. */
    public ShardEnvironment(MemoryBudget budget, boolean inCluster, Clock clock) {
        this(budget, inCluster, clock, null);
    }

    /** Returns a member's environment with a view that is amended each time that it is asked for. */
    public ShardEnvironment seenAs(UnaryOperator<ClusterView> amendment) {
        Supplier<ClusterView> own = Objects.requireNonNull(view);
        return new ShardEnvironment(budget, inCluster, clock, () -> amendment.apply(own.get()));
    }

    /**
     * Returns the bytes that may still be stored, which is negative once the share is passed.
     *
     * @param packedBytes what the shard that asks would take in a move, or 0
     */
    public long room(long packedBytes) {
        return inCluster ? budget.roomInCluster(packedBytes) : budget.roomAlone();
    }
}
