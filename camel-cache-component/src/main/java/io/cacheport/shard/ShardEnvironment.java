package io.cacheport.shard;

import io.cacheport.memory.MemoryBudget;
import io.cacheport.time.Clock;
import java.util.function.Supplier;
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

    /**
     * Returns the bytes that may still be stored, which is negative once the share is passed.
     *
     * @param packedBytes what the shard that asks would take in a move, or 0
     */
    public long room(long packedBytes) {
        return inCluster ? budget.roomInCluster(packedBytes) : budget.roomAlone();
    }
}
