package io.cacheport.store.journal;

import io.cacheport.persist.ChunkRows;
import io.cacheport.persist.Database;
import io.cacheport.persist.DatabaseException;
import io.cacheport.persist.DatabaseLease;
import io.cacheport.persist.ShardHeader;
import io.cacheport.persist.ShardRows;
import io.cacheport.shard.ShardEnvironment;
import io.cacheport.store.Deployment;
import io.cacheport.store.StoreException;
import io.cacheport.time.BackgroundTasks;
import io.cacheport.time.Clock;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A server's use of its database: its name there, and the database's health. Methods throw {@link StoreException} if
 * the database fails.
 */
public final class Persistence implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Persistence.class);

    private final Deployment deployment;
    private final ShardEnvironment environment;
    private final Database database;
    private final DatabaseLease lease;
    private final String ownName = UUID.randomUUID().toString();
    private final BackgroundTasks.Task heartbeat;

    /** Each caller's last failure, until that caller succeeds. */
    private final Map<Object, StoreException> troubles = new ConcurrentHashMap<>();

    private final AtomicInteger shardsHeld = new AtomicInteger();
    private final AtomicInteger losses = new AtomicInteger();
    private volatile boolean holdsAny;

    /** Connects. */
    public Persistence(Deployment deployment, ShardEnvironment environment, DataSource source, BackgroundTasks tasks) {
        this.deployment = deployment;
        this.environment = environment;
        this.database = call(() -> new Database(source, environment.clock()));
        this.lease = new DatabaseLease(database);
        this.heartbeat = tasks.every(DatabaseLease.PERIOD, this::beat);
    }

    /** Makes a call to the database, and turns its failure into a {@link StoreException}. */
    static <T extends @Nullable Object> T call(Supplier<T> call) {
        try {
            return call.get();
        } catch (DatabaseException e) {
            throw new StoreException(
                    switch (e.kind()) {
                        case AWAY, SILENT -> StoreException.Kind.UNAVAILABLE;
                        case UNSUITABLE -> StoreException.Kind.MISCONFIGURED;
                        case DAMAGED -> StoreException.Kind.DATA_LOST;
                    },
                    String.valueOf(e.getMessage()),
                    e);
        }
    }

    /** As {@link #call}, with no result. */
    static void run(Runnable call) {
        call(() -> {
            call.run();
            return true;
        });
    }

    Clock clock() {
        return environment.clock();
    }

    /** See {@link Database#isOfEarlierRelease}. */
    public boolean isOfEarlierRelease() {
        return call(database::isOfEarlierRelease);
    }

    public ShardRows shard(String cache, int number) {
        return database.shard(cache, number);
    }

    /** Returns the chunks of a document cache. */
    public StoredChunks chunks(String cache) {
        return new StoredChunks(this, call(() -> new ChunkRows(database, cache)));
    }

    /**
     * Returns this server's name in the database. All servers of a cluster share one name, which a server that is cut
     * off can't get.
     */
    private String name() {
        return deployment.agreeOnName(ownName);
    }

    /** Throws if another running server or cluster holds a shard. */
    void checkFree(String cache, ShardHeader header) {
        if (!header.holder().equals(name()) && !call(() -> lease.isGone(header.holder()))) {
            throw new StoreException(
                    StoreException.Kind.MISCONFIGURED,
                    cache
                            + ": another server or cluster is running with this cache in the same database; stop that one, or let them share their caches: give each join=database (--join database)");
        }
    }

    /** Throws if a stored shard is plainly too large for this heap. */
    void checkRoom(String cache, ShardHeader header) {
        if (header.checkpointBytes()
                > Math.max(
                        environment.budget().roomAlone(), environment.budget().mostToReserve())) {
            throw new StoreException(
                    StoreException.Kind.NO_HEAP,
                    cache + " has " + (header.checkpointBytes() >> 20)
                            + " MB in the database, which this server's heap has no room for; raise -Xmx");
        }
    }

    /** Says that this server is alive, from now on, and returns its name. */
    String hold() {
        String name = name();
        call(() -> announce(name));
        holdsAny = true;
        return name;
    }

    private int announce(String name) {
        int held = lease.announce(name);
        if (held < shardsHeld.getAndSet(held)) {
            losses.incrementAndGet();
        }
        return held;
    }

    /**
     * Returns a number that changes when somebody else may have taken a shard over, as from a server that was frozen.
     */
    int losses() {
        return losses.get();
    }

    private void beat() {
        if (holdsAny) {
            String name = name();
            watch(this, () -> announce(name));
        }
    }

    /** Makes a call to the database, and keeps note of whether the last such call has failed. */
    void watch(Object caller, Runnable call) {
        try {
            run(call);
            if (troubles.remove(caller) != null && troubles.isEmpty()) {
                LOG.info("The database takes writes again");
            }
        } catch (StoreException e) {
            if (e.getCause() instanceof DatabaseException || !e.isTransient()) {
                if (troubles.isEmpty()) {
                    LOG.error("Persistent caches take no writes. {}", e.getMessage());
                }
                troubles.put(caller, e);
            }
            throw e;
        }
    }

    /** Throws unless the last heartbeat reached the database, or a new one does. */
    void checkReached() {
        if (troubles.containsKey(this)) {
            beat();
        }
    }

    /** Throws, with no call to the database, if the last heartbeat or this caller's last call has failed. */
    void checkNoTrouble(Object caller) {
        StoreException known = troubles.get(caller);
        if (known == null) {
            known = troubles.get(this);
        }
        if (known != null) {
            throw new StoreException(known.kind(), String.valueOf(known.getMessage()), known.getCause());
        }
    }

    /** Drops the note of a caller's failure. */
    void forget(Object caller) {
        troubles.remove(caller);
    }

    boolean hasFailed(Object caller) {
        return troubles.containsKey(caller);
    }

    /** Returns why some persistent cache takes no writes, or null if all do. */
    public @Nullable String trouble() {
        return troubles.values().stream()
                .findAny()
                .map(e -> String.valueOf(e.getMessage()))
                .orElse(null);
    }

    @Override
    public void close() {
        heartbeat.stop();
        try {
            if (holdsAny && trouble() == null && deployment.isLastServer()) {
                lease.withdraw(name());
            }
        } catch (DatabaseException | StoreException e) {
            LOG.debug("The next server to use the database will wait a moment", e);
        } finally {
            database.close();
        }
    }
}
