package io.cacheport.store.hazelcast;

import com.hazelcast.core.HazelcastException;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import io.cacheport.memory.MemoryBudget;
import io.cacheport.shard.ShardEnvironment;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetException;
import io.cacheport.store.Cluster;
import io.cacheport.store.ClusterLink;
import io.cacheport.store.Retries;
import io.cacheport.store.StoreException;
import io.cacheport.store.TableClient;
import io.cacheport.store.TransportFactory;
import io.cacheport.store.clear.ClearBoard;
import io.cacheport.store.roster.Retirement;
import io.cacheport.store.roster.ServerList;
import io.cacheport.table.Row;
import io.cacheport.time.BackgroundTasks;
import io.cacheport.time.Clock;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** A Hazelcast member or client, checked and made ready to hold caches. */
public final class Store implements AutoCloseable {

    private static final int PROBE_SECONDS = 2;

    private final HazelcastInstance hazelcast;
    private final ShardEnvironment environment;
    private final HazelcastLink cluster;
    private final TransportFactory transports;

    /** The member that the store has started to join a cluster, if it has. */
    private final @Nullable ClusterMember joined;

    private Store(HazelcastInstance hazelcast, ShardEnvironment environment, @Nullable ClusterMember joined) {
        this.joined = joined;
        HazelcastInternals.check(hazelcast);
        this.hazelcast = hazelcast;
        this.environment = environment;
        this.cluster = new HazelcastLink(hazelcast, isAlone());
        this.transports = new TransportFactory(cluster, environment, new Random());
        if (Cluster.isMember(hazelcast)) {
            MemberMemory.install(hazelcast, environment);
        }
    }

    /** Starts a member that nobody can join or connect to. It and its entries end when the store is closed. */
    public static Store onPrivateMember(MemoryBudget budget, Clock clock) {
        return new Store(Cluster.privateMember(), new ShardEnvironment(budget, false, clock), null);
    }

    /** Uses someone else's member or client, which closing the store leaves running and as it is. */
    public static Store on(HazelcastInstance hazelcast, MemoryBudget budget, Clock clock) {
        if (HazelcastInternals.hidesStalledBackups(hazelcast)) {
            throw new StoreException(
                    StoreException.Kind.MISCONFIGURED,
                    "This Hazelcast client reports success when a backup has stalled, so a split could lose a write. Pass its"
                            + " ClientConfig through io.cacheport.store.Cluster.prepare, or set its property"
                            + " hazelcast.client.operation.fail.on.indeterminate.state to true");
        }
        return new Store(hazelcast, new ShardEnvironment(budget, true, clock), null);
    }

    /** Waits until a member may serve, and takes it over. It leaves its cluster when the store is closed. */
    public static Store on(ClusterMember member, MemoryBudget budget, Clock clock) {
        try {
            member.awaitServing(clock);
            return new Store(member.hazelcast(), new ShardEnvironment(budget, true, clock), member);
        } catch (InterruptedException e) {
            member.close();
            Thread.currentThread().interrupt();
            throw new StoreException(StoreException.Kind.UNAVAILABLE, "Interrupted while waiting for the cluster", e);
        } catch (RuntimeException e) {
            member.close();
            throw e;
        }
    }

    /** Gives the store what persistent and replicated tables need, before any is opened. */
    public void equip(BackgroundTasks tasks, @Nullable DataSource database) {
        transports.equip(tasks, database);
    }

    /** Returns why some persistent cache takes no writes, or null if all do. */
    public @Nullable String databaseTrouble() {
        return transports.trouble();
    }

    public HazelcastInstance hazelcast() {
        return hazelcast;
    }

    ClusterLink cluster() {
        return cluster;
    }

    /** Whether this is the private member, which can never have peers. */
    boolean isAlone() {
        return !environment.inCluster();
    }

    /** Returns the budget of this JVM's part of the store. */
    public MemoryBudget budget() {
        return environment.budget();
    }

    /** Returns the clock of this server. */
    public Clock clock() {
        return environment.clock();
    }

    /** Whether the member or client has not shut down. */
    public boolean isRunning() {
        return cluster.isRunning();
    }

    /** Returns how many members the cluster has. */
    public int members() {
        return cluster.members();
    }

    /** Returns the servers of the cluster. A server that is alone goes by {@code serverId}, if that is given. */
    public ServerList servers(@Nullable String serverId) {
        return isAlone()
                ? new ServerList(1, List.of(new ServerList.Server(serverId != null ? serverId : address(), null, true)))
                : RosterTasks.servers(hazelcast);
    }

    /** Stops counting a server that has stopped. */
    public Retirement retire(String id, @Nullable String serverId) {
        if (isAlone()) {
            return servers(serverId).servers().get(0).id().equals(id) ? Retirement.RUNNING : Retirement.UNKNOWN;
        }
        return RosterTasks.retire(hazelcast, id);
    }

    /** Returns the address of the member or client. */
    public String address() {
        return hazelcast.getLocalEndpoint().getSocketAddress() instanceof InetSocketAddress address
                ? address.getHostString() + ":" + address.getPort()
                : hazelcast.getName();
    }

    /** Returns why the store can't be reached, or null if it can. It waits two seconds at most. */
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

    /**
     * Opens a cache's table, and makes its shards if no server has yet.
     *
     * @param departures takes the entries that this server's calls remove by threshold or expiry
     * @throws SheetException if the cluster runs the cache with a sheet that this one can't follow
     */
    public TableClient open(Sheet sheet, Consumer<List<Row>> departures) {
        return transports.openTable(sheet, departures);
    }

    /** Returns what opens its tables. */
    public TransportFactory transports() {
        return transports;
    }

    /** Opens the table of the claims on a cache's ids. A shard of it that is out of reach is begun anew. */
    public TableClient openClaims(String cache, Sheet claims) {
        return transports.openDisposableTable(claims, cache + "/claims");
    }

    /** Opens the chunks of a document cache. */
    public ChunkMap openChunks(Sheet documents) {
        return new ChunkMap(this, documents.name());
    }

    /** Opens the board on which this server takes part in clears. The caller closes it. */
    public ClearBoard openClearBoard() {
        return new HazelcastClearBoard(this);
    }

    /** See {@link HazelcastLink#map}. */
    public <K, V> IMap<K, V> map(String name) {
        return cluster.map(name);
    }

    /**
     * Returns a value as its owner has it. A {@code get} would not: a client's near cache may be seconds behind, and
     * while a partition moves, its old owner goes on answering reads after the new one has taken writes. The private
     * member has neither problem, and there a {@code get} copies the value once rather than four times.
     */
    <V> @Nullable V fetch(IMap<String, V> map, String key) {
        return call(() -> Optional.ofNullable(isAlone() ? map.get(key) : map.executeOnKey(key, new Fetch<V>())))
                .orElse(null);
    }

    /** See {@link Retries#call}. */
    <T> T call(Supplier<T> call) {
        return transports.retries().call(call);
    }

    @Override
    public void close() {
        transports.close();
        if (isAlone()) {
            hazelcast.getLifecycleService().terminate();
        } else if (joined != null) {
            joined.close();
        }
    }
}
