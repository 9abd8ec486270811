package io.cacheport.store;

import com.hazelcast.cluster.Member;
import com.hazelcast.core.HazelcastException;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import com.hazelcast.nio.serialization.HazelcastSerializationException;
import com.hazelcast.splitbrainprotection.SplitBrainProtectionException;
import io.cacheport.memory.MemoryBudget;
import io.cacheport.shard.Host;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetException;
import io.cacheport.table.Row;
import io.cacheport.time.BackgroundTasks;
import io.cacheport.time.Clock;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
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
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(1);

    private static final int PROBE_SECONDS = 2;
    private static final String SHUT_DOWN = "Hazelcast has shut down";
    private static final String NO_MAJORITY = "this server does not see a majority of its cluster";

    private final HazelcastInstance hazelcast;
    private final Host host;
    private final Transports transports;
    private final Set<String> checkedMaps = ConcurrentHashMap.newKeySet();

    private Store(HazelcastInstance hazelcast, Host host) {
        HazelcastInternals.check(hazelcast);
        this.hazelcast = hazelcast;
        this.host = host;
        this.transports = new Transports(this, host);
        if (Cluster.isMember(hazelcast)) {
            MemberMemory.install(hazelcast, host);
        }
    }

    /** Starts a member that nobody can join or connect to. It and its entries end when the store is closed. */
    public static Store onPrivateMember(MemoryBudget budget, Clock clock) {
        return new Store(Cluster.privateMember(), new Host(budget, false, clock));
    }

    /** Uses someone else's member or client, which closing the store leaves running and as it is. */
    public static Store on(HazelcastInstance hazelcast, MemoryBudget budget, Clock clock) {
        Store store = new Store(hazelcast, new Host(budget, true, clock));
        if (HazelcastInternals.hidesStalledBackups(hazelcast)) {
            LOG.warn(
                    "This Hazelcast client reports success when a backup has stalled; pass its ClientConfig through io.cacheport.store.Cluster.prepare");
        }
        return store;
    }

    /** Gives it what persistent and replicated tables need, before any is opened. */
    public void equip(BackgroundTasks tasks, @Nullable DataSource database) {
        transports.equip(tasks, database);
    }

    /** Returns why some persistent cache takes no writes, or null if all do. */
    public @Nullable String databaseTrouble() {
        return transports.trouble();
    }

    HazelcastInstance hazelcast() {
        return hazelcast;
    }

    /** Whether this is the private member, which can never have peers. */
    boolean isAlone() {
        return !host.inCluster();
    }

    /** Returns the budget of this JVM's part of the store. */
    public MemoryBudget budget() {
        return host.budget();
    }

    /** Returns the clock of this server. */
    public Clock clock() {
        return host.clock();
    }

    /** Whether the member or client has not shut down. */
    public boolean isRunning() {
        return hazelcast.getLifecycleService().isRunning();
    }

    /** Returns how many members the cluster has. */
    public int members() {
        return hazelcast.getCluster().getMembers().size();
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
                return SHUT_DOWN;
            }
            if (!Cluster.hasMajority(hazelcast)) {
                return NO_MAJORITY;
            }
            hazelcast
                    .getMap(ClearSignals.REQUESTS)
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
    public StoredTable open(Sheet sheet, Consumer<List<Row>> departures) {
        if (sheet.scope() == Sheet.Scope.NODE) {
            agreeOn(sheet);
        }
        return open(sheet, shard -> transports.open(sheet, sheet.name(), shard), departures);
    }

    /**
     * Opens the table that holds the heads of a document cache.
     *
     * @param expired takes the heads that this server's calls remove by expiry
     * @throws SheetException if the cluster runs the cache with a sheet that this one can't follow
     */
    public StoredTable openHeads(Sheet documents, Sheet heads, Consumer<List<Row>> expired) {
        agreeOn(documents);
        return open(heads, shard -> transports.open(heads, headsOf(documents.name()), shard), expired);
    }

    /** Opens the table of the claims on a cache's ids. A shard of it that is out of reach is begun anew. */
    public StoredTable openClaims(String cache, Sheet claims) {
        return open(claims, shard -> transports.openDisposable(claims, cache + "/claims", shard), lapsed -> {});
    }

    /** Opens the chunks of a document cache. */
    public ChunkMap openChunks(Sheet documents) {
        return new ChunkMap(this, documents.name());
    }

    private StoredTable open(Sheet sheet, IntFunction<Transport> transportOf, Consumer<List<Row>> departures) {
        List<Transport> opened = new ArrayList<>();
        List<ShardClient> shards = new ArrayList<>();
        FeedReaders readers = new FeedReaders();
        try {
            for (int shard = 0; shard < sheet.shards(); shard++) {
                opened.add(transportOf.apply(shard));
                shards.add(new ShardClient(sheet, opened.get(shard), departures, readers, clock()));
            }
        } catch (RuntimeException e) {
            opened.forEach(Transport::close);
            throw e;
        }
        return new StoredTable(
                sheet, List.copyOf(shards), transports.isLocal(sheet), transports.calls(sheet, readers), clock());
    }

    /**
     * Checks the sheet of a cache that has no shards in the cluster against the other servers'. An empty shard holds it
     * for them.
     */
    private void agreeOn(Sheet sheet) {
        if (!isAlone()) {
            new ShardClient(
                            sheet,
                            new Channels(new HazelcastTransport(this, sheet, Transports.keyOf(sheet.name(), 0))),
                            departed -> {},
                            new FeedReaders(),
                            clock())
                    .close();
        }
    }

    void checkRunning() {
        if (!isRunning()) {
            throw unreachable(SHUT_DOWN, null);
        }
    }

    private static StoreException unreachable(String why, @Nullable Throwable cause) {
        return new StoreException(StoreException.Kind.UNAVAILABLE, "The store can't be reached: " + why, cause);
    }

    /**
     * Returns a map whose name starts with {@code cacheport.}, once every member is known to have our classes and to
     * keep its entries until they are removed, with a backup.
     */
    <K, V> IMap<K, V> map(String name) {
        if (!isAlone() && !checkedMaps.contains(name)) {
            for (Member member : hazelcast.getCluster().getMembers()) {
                if (!member.isLiteMember()) {
                    MapSetup.prepare(hazelcast, member, name);
                }
            }
            checkedMaps.add(name);
        }
        IMap<K, V> map = hazelcast.getMap(name);
        HazelcastInternals.failOnStalledBackups(map);
        return map;
    }

    /**
     * Returns a value as its owner has it. A {@code get} would not: a client's near cache may be seconds behind, and
     * while a partition moves, its old owner goes on answering reads after the new one has taken writes. The private
     * member has neither, and there a {@code get} copies the value once rather than four times.
     */
    <V> @Nullable V fetch(IMap<String, V> map, String key) {
        return call(() -> Optional.ofNullable(isAlone() ? map.get(key) : map.executeOnKey(key, new Fetch<V>())))
                .orElse(null);
    }

    /**
     * Makes a call to Hazelcast that is safe to repeat, again and again while the cluster is getting over a loss.
     *
     * @throws StoreException if it still fails after half a minute, or this side of the cluster is a minority
     */
    <T> T call(Supplier<T> call) {
        long firstFailure = 0;
        for (int failures = 0; ; failures++) {
            try {
                return call.get();
            } catch (HazelcastException | IllegalStateException e) {
                firstFailure = failures == 0 ? clock().nanos() : firstFailure;
                if (e instanceof HazelcastSerializationException) {
                    throw new StoreException(
                            StoreException.Kind.MISCONFIGURED,
                            "The servers can't read each other's messages: " + e.getMessage(),
                            e);
                }
                boolean minority = e instanceof SplitBrainProtectionException;
                Duration waited = clock().since(firstFailure);
                if (!mayRecover() || waited.compareTo(minority ? PATIENCE_IN_MINORITY : PATIENCE) > 0) {
                    throw unreachable(minority ? NO_MAJORITY : String.valueOf(e.getMessage()), e);
                }
                // Back off, or the retries would take the cores from the migrations that they are waiting for.
                long pause = Math.min(PAUSE.toNanos() + waited.toNanos() / 8, LONGEST_PAUSE.toNanos());
                clock().pause(Duration.ofNanos(ThreadLocalRandom.current().nextLong(2 * pause)));
            }
        }
    }

    private boolean mayRecover() {
        return !isAlone() && isRunning() && !Thread.currentThread().isInterrupted();
    }

    @Override
    public void close() {
        transports.close();
        if (isAlone()) {
            hazelcast.getLifecycleService().terminate();
        }
    }

    static String headsOf(String cache) {
        return cache + "/heads";
    }
}
