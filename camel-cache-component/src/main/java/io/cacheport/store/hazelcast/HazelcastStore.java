package io.cacheport.store.hazelcast;

import com.hazelcast.core.HazelcastException;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import io.cacheport.memory.MemoryBudget;
import io.cacheport.shard.ShardEnvironment;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.Cluster;
import io.cacheport.store.ClusterLink;
import io.cacheport.store.Deployment;
import io.cacheport.store.Retries;
import io.cacheport.store.Store;
import io.cacheport.store.StoreException;
import io.cacheport.store.TransportFactory;
import io.cacheport.store.clear.ClearBoard;
import io.cacheport.store.roster.Retirement;
import io.cacheport.store.roster.ServerList;
import io.cacheport.time.Clock;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A Hazelcast member or client, checked and made ready to hold caches. */
public final class HazelcastStore implements Store {

    private static final int PROBE_SECONDS = 2;

    private final HazelcastInstance hazelcast;

    private final HazelcastLink cluster;
    private final Retries retries;
    private final TransportFactory transports;

    /** The member that the store has started to join a cluster, if it has. */
    private final @Nullable ClusterMember joined;

    private HazelcastStore(HazelcastInstance hazelcast, ShardEnvironment environment, @Nullable ClusterMember joined) {
        this.joined = joined;
        HazelcastInternals.check(hazelcast);
        this.hazelcast = hazelcast;

        this.cluster = new HazelcastLink(hazelcast);
        this.retries = new Retries(cluster, environment.clock(), new Random());
        this.transports = new TransportFactory(new Deployment.Clustered(cluster, retries), environment);
        if (Cluster.isMember(hazelcast)) {
            MemberMemory.install(hazelcast, environment);
        }
    }

    /** Uses someone else's member or client, which closing the store leaves running and as it is. */
    public static HazelcastStore on(HazelcastInstance hazelcast, MemoryBudget budget, Clock clock) {
        if (HazelcastInternals.hidesStalledBackups(hazelcast)) {
            throw new StoreException(
                    StoreException.Kind.MISCONFIGURED,
                    "This Hazelcast client reports success when a backup has stalled, so a split could lose a write. Pass its"
                            + " ClientConfig through io.cacheport.store.Cluster.prepare, or set its property"
                            + " hazelcast.client.operation.fail.on.indeterminate.state to true");
        }
        return new HazelcastStore(hazelcast, new ShardEnvironment(budget, true, clock), null);
    }

    /** Waits until a member may serve, and takes it over. It leaves its cluster when the store is closed. */
    public static HazelcastStore on(ClusterMember member, MemoryBudget budget, Clock clock) {
        try {
            member.awaitServing(clock);
            return new HazelcastStore(member.hazelcast(), new ShardEnvironment(budget, true, clock), member);
        } catch (InterruptedException e) {
            member.close();
            Thread.currentThread().interrupt();
            throw new StoreException(StoreException.Kind.UNAVAILABLE, "Interrupted while waiting for the cluster", e);
        } catch (RuntimeException e) {
            member.close();
            throw e;
        }
    }

    public HazelcastInstance hazelcast() {
        return hazelcast;
    }

    ClusterLink cluster() {
        return cluster;
    }

    @Override
    public boolean isRunning() {
        return cluster.isRunning();
    }

    @Override
    public int members() {
        return cluster.members();
    }

    @Override
    public ServerList servers(String serverId) {
        return RosterTasks.servers(hazelcast);
    }

    @Override
    public Retirement retire(String id, String serverId) {
        return RosterTasks.retire(hazelcast, id);
    }

    @Override
    public String defaultServerId() {
        return hazelcast.getLocalEndpoint().getSocketAddress() instanceof InetSocketAddress address
                ? address.getHostString() + ":" + address.getPort()
                : hazelcast.getName();
    }

    @Override
    public @Nullable String trouble() {
        try {
            if (!isRunning()) {
                return Retries.SHUT_DOWN;
            }
            if (!cluster.hasMajority()) {
                return Retries.NO_MAJORITY;
            }
            hazelcast
                    .getMap(HazelcastClearBoard.REQUESTS)
                    .removeAsync("") // a get might be answered by a near cache
                    .toCompletableFuture()
                    .get(PROBE_SECONDS, TimeUnit.SECONDS);
            return null;
        } catch (TimeoutException e) {
            return "Hazelcast has not answered for " + PROBE_SECONDS + " seconds";
        } catch (ExecutionException | HazelcastException | IllegalStateException e) {
            return String.valueOf(e.getMessage());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return "the check was interrupted";
        }
    }

    @Override
    public TransportFactory transports() {
        return transports;
    }

    @Override
    public ChunkMap openChunks(Sheet documents) {
        return new ChunkMap(this, documents.name());
    }

    @Override
    public ClearBoard openClearBoard() {
        return new HazelcastClearBoard(this);
    }

    /** See {@link HazelcastLink#map}. */
    public <K, V> IMap<K, V> map(String name) {
        return cluster.map(name);
    }

    /**
     * Returns a value as its owner has it. A {@code get} would not: a client's near cache may be seconds behind, and
     * while a partition moves, its old owner goes on answering reads after the new one has taken writes.
     */
    <V> @Nullable V fetch(IMap<String, V> map, String key) {
        return call(() -> Optional.ofNullable(map.executeOnKey(key, new Fetch<V>())))
                .orElse(null);
    }

    /** See {@link Retries#call}. */
    <T> T call(Supplier<T> call) {
        return retries.call(call);
    }

    @Override
    public void close() {
        transports.close();
        if (joined != null) {
            joined.close();
        }
    }
}
