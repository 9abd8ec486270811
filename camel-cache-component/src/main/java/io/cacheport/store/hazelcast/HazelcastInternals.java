package io.cacheport.store.hazelcast;

import com.hazelcast.client.impl.clientside.HazelcastClientProxy;
import com.hazelcast.client.properties.ClientProperty;
import com.hazelcast.config.Config;
import com.hazelcast.config.MapConfig;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.instance.EndpointQualifier;
import com.hazelcast.instance.impl.HazelcastInstanceImpl;
import com.hazelcast.instance.impl.HazelcastInstanceProxy;
import com.hazelcast.instance.impl.Node;
import com.hazelcast.instance.impl.NodeState;
import com.hazelcast.internal.partition.InternalPartition;
import com.hazelcast.internal.partition.InternalPartitionService;
import com.hazelcast.internal.partition.PartitionReplica;
import com.hazelcast.internal.partition.impl.InternalPartitionServiceImpl;
import com.hazelcast.internal.partition.impl.PartitionReplicaManager;
import com.hazelcast.internal.serialization.Data;
import com.hazelcast.internal.server.ServerConnection;
import com.hazelcast.internal.server.tcp.TcpServerConnection;
import com.hazelcast.internal.util.ConcurrencyUtil;
import com.hazelcast.map.EntryProcessor;
import com.hazelcast.map.IMap;
import com.hazelcast.map.impl.MapContainer;
import com.hazelcast.map.impl.MapService;
import com.hazelcast.map.impl.MapServiceContext;
import com.hazelcast.map.impl.PartitionContainer;
import com.hazelcast.map.impl.proxy.MapProxyImpl;
import com.hazelcast.map.impl.record.Record;
import com.hazelcast.map.impl.recordstore.RecordStore;
import com.hazelcast.map.impl.recordstore.Storage;
import com.hazelcast.spi.exception.SilentException;
import com.hazelcast.spi.properties.ClusterProperty;
import com.hazelcast.spi.properties.HazelcastProperties;
import com.hazelcast.splitbrainprotection.HeartbeatAware;
import io.cacheport.store.Cluster;
import io.cacheport.store.StoreException;
import io.cacheport.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** All that we need of Hazelcast and that its public API lacks. {@link #check} tries each at start-up. */
public final class HazelcastInternals {
    private HazelcastInternals() {}

    /**
     * Checks that this release of Hazelcast has what the other methods use.
     *
     * @throws StoreException if not
     */
    static void check(HazelcastInstance hazelcast) {
        try {
            hidesStalledBackups(hazelcast);
            ConcurrencyUtil.class.getMethod("setDefaultAsyncExecutor", Executor.class);
            MapProxyImpl.class.getMethod("setFailOnIndeterminateOperationState", boolean.class);
            MapProxyImpl.class.getMethod("executeOnKeyInternal", Object.class, EntryProcessor.class);
            TcpServerConnection.class.getMethod("getStartTime");
            TcpServerConnection.class.getMethod("isAcceptorSide");
            RecordStore.class.getMethod("getOwnedEntryCost");
            Storage.class.getMethod("mutationTolerantIterator");
            PartitionReplicaManager.class.getMethod(
                    "triggerPartitionReplicaSync", int.class, Collection.class, int.class);
            if (Cluster.isMember(hazelcast)) {
                heapOfMaps(hazelcast, MapCheck.CHUNKS);
                valuesOf(hazelcast, MapCheck.SHARDS);
                liveConfig(hazelcast, MapCheck.SHARDS);
                memberListVersion(hazelcast);
                hasJoined(hazelcast);
                reviewProtection(hazelcast);
                awaitsBackup(hazelcast, "");
                Object unused = ownedValue(hazelcast, MapCheck.SHARDS, "").get();
                isAlone(hazelcast);
                closeUngreeted(hazelcast, Duration.ofDays(1));
            }
        } catch (LinkageError | ClassCastException | NoSuchMethodException e) {
            throw new StoreException(
                    StoreException.Kind.MISCONFIGURED,
                    "Cacheport can't work with this release of Hazelcast; use 5.5 to 5.7",
                    e);
        }
    }

    /**
     * With two cores or fewer, Hazelcast starts a thread for the end of each asynchronous call, which costs more than the
     * call. This has the JVM's instances use such threads again, unless the application has chosen an executor.
     */
    static void reuseCallbackThreads() {
        Executor present = ConcurrencyUtil.getDefaultAsyncExecutor();
        if (present.getClass().isHidden() && present.getClass().getNestHost() == ConcurrencyUtil.class) {
            ConcurrencyUtil.setDefaultAsyncExecutor(
                    new ThreadPoolExecutor(0, Integer.MAX_VALUE, 1, TimeUnit.SECONDS, new SynchronousQueue<>()));
        }
    }

    /**
     * Submits an entry processor, and returns what waits for its result, or throws {@link CompletionException}. On a member,
     * {@code submitToKey} would also wake a pooled thread for each result, to complete a future that nobody needs.
     */
    static <V, R> Supplier<@Nullable R> submit(
            HazelcastInstance hazelcast,
            IMap<String, V> map,
            String key,
            EntryProcessor<String, V, @Nullable R> processor) {
        if (map instanceof MapProxyImpl<?, ?> onMember) {
            CompletableFuture<Data> result = onMember.executeOnKeyInternal(key, processor);
            return () -> node(hazelcast).getSerializationService().toObject(result.join());
        }
        return map.submitToKey(key, processor).toCompletableFuture()::join;
    }

    /** Whether this is a client that reports a write as done when its backup has not answered. */
    static boolean hidesStalledBackups(HazelcastInstance hazelcast) {
        return hazelcast instanceof HazelcastClientProxy client
                && !new HazelcastProperties(client.getClientConfig().getProperties())
                        .getBoolean(ClientProperty.FAIL_ON_INDETERMINATE_OPERATION_STATE);
    }

    /** Makes a member's writes to a map fail when their backup has not answered, whatever the member's own setting. */
    static void failOnStalledBackups(IMap<?, ?> map) {
        if (map instanceof MapProxyImpl<?, ?> onMember) {
            onMember.setFailOnIndeterminateOperationState(true);
        }
    }

    /** Returns the seconds between a member's heartbeats. */
    public static int heartbeatSeconds(Config config) {
        return new HazelcastProperties(config).getSeconds(ClusterProperty.HEARTBEAT_INTERVAL_SECONDS);
    }

    /** Returns the very objects that a member holds in a map, as owner or as backup. */
    public static List<Object> valuesOf(HazelcastInstance member, String map) {
        List<Object> values = new ArrayList<>();
        for (PartitionContainer partition : partitions(member)) {
            RecordStore<?> records = partition.getExistingRecordStore(map);
            if (records != null) {
                Storage<?, ?> storage = records.getStorage();
                storage.mutationTolerantIterator()
                        .forEachRemaining(held -> values.add(((Record<?>) held.getValue()).getValue()));
            }
        }
        return values;
    }

    /**
     * Returns what gives the very object that a map has for a key, while a running member owns that key and is not handing it
     * over. Any thread may ask.
     */
    @SuppressWarnings("unchecked") // Hazelcast gives its storage as a raw type
    static Supplier<@Nullable Object> ownedValue(HazelcastInstance member, String map, String key) {
        Node node = node(member);
        Data data = node.getSerializationService().toData(key);
        int id = node.getPartitionService().getPartitionId(data);
        MapServiceContext maps = maps(member);
        return () -> {
            InternalPartition partition = node.getPartitionService().getPartition(id, false);
            RecordStore<?> records =
                    node.getState() == NodeState.ACTIVE && partition.isLocal() && !partition.isMigrating()
                            ? maps.getExistingRecordStore(id, map)
                            : null;
            return records != null && records.getStorage().get(data) instanceof Record<?> held ? held.getValue() : null;
        };
    }

    /** Whether a member lists no other, not even one without data. */
    static boolean isAlone(HazelcastInstance member) {
        return node(member).getClusterService().getSize() == 1;
    }

    /** Returns the heap taken by a member's binary maps whose names have this prefix, as owner or as backup. */
    static long heapOfMaps(HazelcastInstance member, String prefix) {
        long bytes = 0;
        for (PartitionContainer partition : partitions(member)) {
            for (RecordStore<?> records : partition.getAllRecordStores()) {
                bytes += records.getName().startsWith(prefix) ? records.getOwnedEntryCost() : 0;
            }
        }
        return bytes;
    }

    /**
     * Returns the settings with which a member has made a map, or null if it has not. Later settings don't reach it.
     */
    static @Nullable MapConfig liveConfig(HazelcastInstance member, String map) {
        MapContainer container = maps(member).getExistingMapContainer(map);
        return container == null ? null : container.getMapConfig();
    }

    /** Returns a number that rises as members come and go. */
    static int memberListVersion(HazelcastInstance member) {
        return node(member).getClusterService().getMemberListVersion();
    }

    /** Whether a member has joined or founded a cluster. Until then it lists itself alone. */
    static boolean hasJoined(HazelcastInstance member) {
        return node(member).getClusterService().isJoined();
    }

    /** Has a member ask its split-brain protections now, rather than at the next heartbeat. */
    static void reviewProtection(HazelcastInstance member) {
        ((HeartbeatAware) member.getSplitBrainProtectionService())
                .onHeartbeat(member.getCluster().getLocalMember(), 0);
    }

    /**
     * Whether a key's partition is yet to be given a backup. Until then, Hazelcast reports a write as done without one.
     */
    static boolean awaitsBackup(HazelcastInstance member, String key) {
        InternalPartitionService partitions = node(member).getPartitionService();
        PartitionReplica backup =
                partitions.getPartition(partitions.getPartitionId(key), false).getReplica(1);
        // A member leaves the list of members some time before it leaves the partition table.
        return (backup == null || node(member).getClusterService().getMember(backup.address(), backup.uuid()) == null)
                && partitions.getMaxAllowedBackupCount() > 0;
    }

    /**
     * Has a backup ask the owner for all that a map holds in a key's partition. Returns the exception that the backup
     * must throw to leave the current call unacknowledged, without a line in the log.
     */
    static RuntimeException askForWholeCopy(HazelcastInstance member, String key, String map) {
        InternalPartitionServiceImpl partitions =
                (InternalPartitionServiceImpl) node(member).getPartitionService();
        partitions
                .getReplicaManager()
                .triggerPartitionReplicaSync(
                        partitions.getPartitionId(key), List.of(MapService.getObjectNamespace(map)), 1);
        return new BackupBehind();
    }

    private static final class BackupBehind extends RuntimeException implements SilentException {
        private static final long serialVersionUID = 1;
    }

    /** Closes a member's outgoing connections that have had no greeting within {@code patience}. */
    static void closeUngreeted(HazelcastInstance member, Duration patience) {
        Node node = node(member);
        for (ServerConnection each : List.copyOf(
                node.getServer().getConnectionManager(EndpointQualifier.MEMBER).getConnections())) {
            if (each instanceof TcpServerConnection connection
                    && !connection.isAcceptorSide()
                    && connection.getChannel().bytesRead() == 0
                    && Clock.SYSTEM.millis() - connection.getStartTime() > patience.toMillis()) {
                connection.close("It was accepted, but never greeted", null);
                // As Hazelcast does when a connection is refused: the member is not waited for.
                if (!node.getClusterService().isJoined()
                        && node.getJoiner() != null
                        && connection.getRemoteAddress() != null) {
                    node.getJoiner().blacklist(connection.getRemoteAddress(), false);
                }
            }
        }
    }

    private static PartitionContainer[] partitions(HazelcastInstance member) {
        return maps(member).getPartitionContainers();
    }

    private static MapServiceContext maps(HazelcastInstance member) {
        return node(member)
                .getNodeEngine()
                .<MapService>getService(MapService.SERVICE_NAME)
                .getMapServiceContext();
    }

    private static Node node(HazelcastInstance member) {
        return (member instanceof HazelcastInstanceProxy proxy ? proxy.getOriginal() : (HazelcastInstanceImpl) member)
                .node;
    }
}
