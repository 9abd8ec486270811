package io.cacheport.store;

import com.hazelcast.client.impl.clientside.HazelcastClientProxy;
import com.hazelcast.client.properties.ClientProperty;
import com.hazelcast.cluster.Member;
import com.hazelcast.config.InvalidConfigurationException;
import com.hazelcast.config.MapConfig;
import com.hazelcast.core.HazelcastException;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import com.hazelcast.map.impl.proxy.MapProxyImpl;
import com.hazelcast.nio.serialization.HazelcastSerializationException;
import com.hazelcast.spi.properties.HazelcastProperties;
import com.hazelcast.splitbrainprotection.SplitBrainProtectionException;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetException;
import io.cacheport.table.Row;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Hazelcast member or client, checked and made ready to hold caches. */
public final class Store implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Store.class);

    /** Well inside the time for which a shard remembers a channel's last call. */
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    /** A majority can look absent for a moment while a member's death is being agreed on. */
    private static final Duration PATIENCE_IN_MINORITY = Duration.ofSeconds(2);

    private static final Duration PAUSE = Duration.ofMillis(50);

    private final HazelcastInstance hazelcast;
    private final boolean alone;
    private final Map<String, Boolean> checkedMaps = new ConcurrentHashMap<>();

    private Store(HazelcastInstance hazelcast, boolean alone) {
        this.hazelcast = hazelcast;
        this.alone = alone;
    }

    /** Starts a member that nobody can join or connect to. It and its entries end when the store is closed. */
    public static Store onPrivateMember() {
        return new Store(Cluster.privateMember(), true);
    }

    /** Uses someone else's member or client, which closing the store leaves running and as it is. */
    public static Store on(HazelcastInstance hazelcast) {
        if (hazelcast instanceof HazelcastClientProxy client
                && !new HazelcastProperties(client.getClientConfig().getProperties())
                        .getBoolean(ClientProperty.FAIL_ON_INDETERMINATE_OPERATION_STATE)) {
            LOG.warn(
                    "This Hazelcast client reports success when a backup has stalled; pass its ClientConfig through io.cacheport.store.Cluster.prepare");
        }
        return new Store(hazelcast, false);
    }

    /** Returns the member or client. */
    public HazelcastInstance hazelcast() {
        return hazelcast;
    }

    /** Whether this is the private member, which can never have peers. */
    public boolean isAlone() {
        return alone;
    }

    /**
     * Opens a cache's table, and makes its shards if no server has yet.
     *
     * @param departures takes the entries that this server's calls remove by threshold or expiry
     * @throws SheetException if the cluster runs the cache with a sheet that this one can't follow
     */
    public StoredTable open(Sheet sheet, Consumer<List<Row>> departures) {
        List<ShardLink> shards = new ArrayList<>();
        if (sheet.scope() == Sheet.Scope.NODE) {
            agreeOn(sheet);
            shards.add(new ShardLink(sheet, new LocalTransport(sheet, alone), departures));
        } else {
            for (int shard = 0; shard < sheet.shards(); shard++) {
                shards.add(link(sheet, shard, departures));
            }
        }
        return new StoredTable(sheet, List.copyOf(shards), departures);
    }

    /**
     * Holds a cache that keeps nothing in shards to the cluster's sheet, which an empty shard stands for.
     *
     * @throws SheetException if the cluster runs the cache with a sheet that this one can't follow
     */
    public void agreeOn(Sheet sheet) {
        link(sheet, 0, departed -> {}).close();
    }

    private ShardLink link(Sheet sheet, int shard, Consumer<List<Row>> departures) {
        return new ShardLink(
                sheet, new HazelcastTransport(this, map(MapCheck.SHARDS), sheet.name() + "/" + shard), departures);
    }

    /**
     * Returns a map whose name starts with {@code cacheport.}, once every member is known to have our classes and to
     * keep its entries until they are removed, with a backup.
     */
    public <K, V> IMap<K, V> map(String name) {
        if (!alone && !checkedMaps.containsKey(name)) {
            for (Member member : hazelcast.getCluster().getMembers()) {
                if (!member.isLiteMember()) {
                    prepare(member, name);
                }
            }
            checkedMaps.put(name, true);
        }
        IMap<K, V> map = hazelcast.getMap(name);
        if (map instanceof MapProxyImpl<?, ?> onMember) {
            // Whatever the member's own setting, a write whose backup has not answered must not pass for a success.
            onMember.setFailOnIndeterminateOperationState(true);
        }
        return map;
    }

    private void prepare(Member member, String map) {
        String[] finding = check(member, map);
        if (!finding[0].isEmpty() && !finding[1].equals(map)) {
            MapConfig needed = MapCheck.needed(map);
            try {
                hazelcast
                        .getConfig()
                        .addMapConfig(finding[2].isEmpty() ? needed : needed.setSplitBrainProtectionName(finding[2]));
            } catch (InvalidConfigurationException e) {
                throw new StoreException(
                        StoreException.Kind.MISCONFIGURED,
                        "Hazelcast refuses the settings of map " + map + ": " + e.getMessage(),
                        e);
            }
            finding = check(member, map);
        }
        if (!finding[0].isEmpty()) {
            throw new StoreException(
                    StoreException.Kind.MISCONFIGURED,
                    "Hazelcast member " + member.getAddress() + " gives map " + map + " " + finding[0]
                            + ", through its map configuration \"" + finding[1]
                            + "\". Narrow that name, or pass the member's"
                            + " Config through io.cacheport.store.Cluster.prepare");
        }
    }

    private String[] check(Member member, String map) {
        try {
            return hazelcast
                    .getExecutorService("cacheport")
                    .submitToMember(new MapCheck(map), member)
                    .get();
        } catch (ExecutionException | HazelcastException e) {
            if (!hazelcast.getCluster().getMembers().contains(member)) {
                return new String[] {"", "", ""};
            }
            if (e instanceof HazelcastSerializationException
                    || e.getCause() instanceof HazelcastSerializationException) {
                throw new StoreException(
                        StoreException.Kind.MISCONFIGURED,
                        "Hazelcast member " + member.getAddress() + " lacks Cacheport's classes; put"
                                + " cacheport.jar, or camel-cache-component and its dependencies, on every member's class path",
                        e);
            }
            throw new StoreException(
                    StoreException.Kind.UNAVAILABLE,
                    "Hazelcast member " + member.getAddress() + " can't be reached: " + e.getMessage(),
                    e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new StoreException(
                    StoreException.Kind.UNAVAILABLE, "Interrupted while checking the Hazelcast members", e);
        }
    }

    /**
     * Makes a call to Hazelcast that is safe to repeat, again and again while the cluster is getting over a loss.
     *
     * @throws StoreException if it still fails after half a minute, or this side of the cluster is a minority
     */
    public <T> T call(Supplier<T> call) {
        long firstFailure = 0;
        for (int failures = 0; ; failures++) {
            try {
                return call.get();
            } catch (HazelcastException | IllegalStateException e) {
                firstFailure = failures == 0 ? System.nanoTime() : firstFailure;
                boolean minority = e instanceof SplitBrainProtectionException;
                if (!mayPass(e)
                        || System.nanoTime() - firstFailure > (minority ? PATIENCE_IN_MINORITY : PATIENCE).toNanos()) {
                    String why = minority
                            ? "this server does not see a majority of its cluster"
                            : String.valueOf(e.getMessage());
                    throw new StoreException(StoreException.Kind.UNAVAILABLE, "The store can't be reached: " + why, e);
                }
                LockSupport.parkNanos(PAUSE.toNanos());
            }
        }
    }

    private boolean mayPass(RuntimeException e) {
        return !alone
                && !(e instanceof HazelcastSerializationException)
                && hazelcast.getLifecycleService().isRunning()
                && !Thread.currentThread().isInterrupted();
    }

    @Override
    public void close() {
        if (alone) {
            hazelcast.getLifecycleService().terminate();
        }
    }
}
