package io.cacheport.store;

import static java.util.Objects.requireNonNull;

import io.cacheport.shard.ShardEnvironment;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetException;
import io.cacheport.store.ShardTransports.Home;
import io.cacheport.store.feed.FeedReaders;
import io.cacheport.store.journal.Persistence;
import io.cacheport.store.journal.StoredChunks;
import io.cacheport.store.sharding.ShardCalls;
import io.cacheport.table.Row;
import io.cacheport.time.BackgroundTasks;
import io.cacheport.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Opens a server's tables, and has what their {@link ShardTransports} share. */
public final class TransportFactory implements AutoCloseable {

    /** However many persistent shards there are, their upkeep takes no more threads than this. */
    private static final int UPKEEP_THREADS = 8;

    private final Deployment deployment;
    private final ShardEnvironment environment;
    private final Map<Sheet, CacheTable> prepared = new ConcurrentHashMap<>();

    private volatile @Nullable BackgroundTasks tasks;
    private volatile @Nullable BackgroundTasks upkeep;
    private volatile @Nullable DataSource dataSource;
    private volatile @Nullable Persistence persistence;
    private volatile Consumer<Sheet> otherServers = sheet -> {};

    public TransportFactory(Deployment deployment, ShardEnvironment environment) {
        this.deployment = deployment;
        this.environment = environment;
    }

    /** See {@link Store#equip}. */
    public void equip(BackgroundTasks background, @Nullable DataSource database) {
        tasks = background;
        upkeep = background.limitedTo(UPKEEP_THREADS);
        dataSource = database;
    }

    /** Says how the other servers are asked before a sheet that they share is changed. That throws if one refuses. */
    public void askBeforeChanges(Consumer<Sheet> others) {
        otherServers = others;
    }

    void askOtherServers(Sheet next) {
        otherServers.accept(next);
    }

    /** Returns the clock of this server. */
    public Clock clock() {
        return environment.clock();
    }

    Deployment deployment() {
        return deployment;
    }

    /** Only a table whose {@link Home} is in a cluster may ask. */
    Deployment.Clustered cluster() {
        return (Deployment.Clustered) deployment;
    }

    ShardEnvironment environment() {
        return environment;
    }

    BackgroundTasks tasks() {
        return requireNonNull(tasks);
    }

    BackgroundTasks upkeep() {
        return requireNonNull(upkeep);
    }

    /**
     * Returns a cache's table, which is yet to be started. Until {@link #table} takes it, it is kept for that.
     *
     * @param heads the sheet of its heads, if it is a cache of documents
     */
    public CacheTable prepare(Sheet sheet, @Nullable Sheet heads) {
        CacheTable table = heads == null ? table(sheet) : heads(sheet, heads);
        prepared.put(sheet, table);
        return table;
    }

    /** Closes a table that has been prepared, and is not wanted after all. */
    public void discard(Sheet sheet) {
        CacheTable table = prepared.remove(sheet);
        if (table != null) {
            table.close();
        }
    }

    /** Returns a cache's table, which is yet to be started. */
    public CacheTable table(Sheet sheet) {
        CacheTable ready = prepared.remove(sheet);
        return ready != null
                ? ready
                : new CacheTable(
                        open(sheet, sheet.name(), Home.CLUSTER, false),
                        environment.inCluster() ? own -> open(own, own.name(), Home.LOCAL, false) : null);
    }

    /** See {@link Store#open}. */
    public TableClient openTable(Sheet sheet, Consumer<List<Row>> departures) {
        return table(sheet).start(departures, next -> {});
    }

    /** Opens a table in memory whose entries are not worth waiting for, should their copies be out of reach. */
    public TableClient openDisposableTable(Sheet sheet, String name) {
        Home home = sheet.scope() == Sheet.Scope.NODE ? Home.LOCAL : Home.DISPOSABLE;
        return new CacheTable(open(sheet, name, home, true), null).start(departed -> {}, next -> {});
    }

    /**
     * Returns the table that holds the heads of a document cache, which is yet to be started.
     *
     * @throws SheetException if the cluster has a table of that name
     */
    public CacheTable heads(Sheet documents, Sheet heads) {
        CacheTable ready = prepared.remove(documents);
        if (ready != null) {
            return ready;
        }
        if (environment.inCluster()) {
            // An empty shard keeps the name from being taken for a table.
            OpenTable ofName = open(documents, documents.name(), Home.CLUSTER, true);
            try {
                ofName.checkKind();
            } finally {
                ofName.close();
            }
        }
        return new CacheTable(open(heads, headsOf(documents.name()), Home.CLUSTER, true), null);
    }

    private OpenTable open(Sheet sheet, String name, Home inCluster, boolean keepsClient) {
        Home home = environment.inCluster() ? inCluster : Home.LOCAL;
        return new OpenTable(
                new ShardTransports(this, sheet, name, home),
                sheet,
                new ShardCalls(home == Home.LOCAL ? null : tasks, new FeedReaders(), sheet.isPersistent()),
                environment.clock(),
                keepsClient);
    }

    /** Returns the name by which the cluster knows the table of a cache's heads. */
    public static String headsOf(String cache) {
        return cache + "/heads";
    }

    /** Opens what the database has of a persistent cache's documents, beside their heads. */
    public StoredChunks openChunks(Sheet documents) {
        return persistence(documents).chunks(documents.name());
    }

    /** Returns the key of a shard in the map of shards. */
    public static String keyOf(String name, int shard) {
        return name + "/" + shard;
    }

    /** Only persistent tables wait here, while the first of them prepares the database. */
    synchronized Persistence persistence(Sheet sheet) {
        Persistence open = persistence;
        if (open == null) {
            DataSource database = dataSource;
            if (database == null) {
                throw new StoreException(
                        StoreException.Kind.MISCONFIGURED,
                        sheet.name()
                                + " has \"persist\": true, but no database; set the component's option dataSource to a PostgreSQL or SQLite");
            }
            open = new Persistence(deployment, environment, database, requireNonNull(tasks));
            persistence = open;
        }
        return open;
    }

    /** Returns why some persistent cache takes no writes, or null if all do. */
    public @Nullable String trouble() {
        Persistence open = persistence;
        return open == null ? null : open.trouble();
    }

    @Override
    public void close() {
        prepared.values().forEach(CacheTable::close);
        Persistence open = persistence;
        if (open != null) {
            open.close();
        }
    }
}
