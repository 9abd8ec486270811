package io.cacheport.store;

import static java.util.Objects.requireNonNull;

import io.cacheport.persist.ShardRows;
import io.cacheport.shard.Position;
import io.cacheport.shard.Shard;
import io.cacheport.shard.ShardEnvironment;
import io.cacheport.shard.TermRecord;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.feed.FeedReaders;
import io.cacheport.store.hazelcast.Store;
import io.cacheport.store.journal.DatabaseRecovery;
import io.cacheport.store.journal.Journal;
import io.cacheport.store.journal.Persistence;
import io.cacheport.store.journal.StoredChunks;
import io.cacheport.store.sharding.ShardCalls;
import io.cacheport.store.term.TermPoll;
import io.cacheport.store.term.TermRegistry;
import io.cacheport.table.Row;
import io.cacheport.time.BackgroundTasks;
import io.cacheport.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.random.RandomGenerator;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Opens a server's tables, and puts together the way to each shard that a sheet calls for. */
public final class TransportFactory implements AutoCloseable {
    /** However many persistent shards there are, their upkeep takes no more threads than this. */
    private static final int UPKEEP_THREADS = 8;

    private final ClusterLink cluster;
    private final Retries retries;
    private final ShardEnvironment environment;

    private volatile @Nullable BackgroundTasks tasks;
    private volatile @Nullable BackgroundTasks upkeep;
    private volatile @Nullable DataSource dataSource;
    private volatile @Nullable Persistence persistence;

    /** Makes a factory. {@code jitter} spreads the retries, and must be safe for several threads. */
    public TransportFactory(ClusterLink cluster, ShardEnvironment environment, RandomGenerator jitter) {
        this.cluster = cluster;
        this.retries = new Retries(cluster, environment, jitter);
        this.environment = environment;
    }

    /** See {@link Store#equip}. */
    public void equip(BackgroundTasks background, @Nullable DataSource database) {
        tasks = background;
        upkeep = background.limitedTo(UPKEEP_THREADS);
        dataSource = database;
    }

    public Retries retries() {
        return retries;
    }

    /** Returns the clock of this server. */
    public Clock clock() {
        return environment.clock();
    }

    /** See {@link Store#check}. */
    public void check(Sheet sheet) {
        check(sheet, sheet.name());
    }

    /** Checks that {@link #openHeads} could be called, and changes nothing. */
    public void checkHeads(Sheet documents, Sheet heads) {
        check(documents);
        check(heads, headsOf(documents.name()));
    }

    private void check(Sheet sheet, String name) {
        String key = keyOf(name, 0);
        if (environment.inCluster() && hasBegun(key)) {
            // One shard speaks for all: a running table can lose entries only to a threshold, which needs one shard.
            SheetOffer.check(sheet, new ClusterTransport(cluster, retries, sheet, key, recoveryOfFirstShard(sheet)));
        } else if (hasStoredShards(sheet)) {
            Persistence open = persistence(sheet);
            for (int shard = 0; shard < sheet.shards(); shard++) {
                DatabaseRecovery.check(open, open.shard(sheet, shard), sheet);
            }
        }
    }

    /** What a document cache has in the database goes by the sheet of its heads. */
    private static boolean hasStoredShards(Sheet sheet) {
        return sheet.isPersistent() && sheet.kind() == Sheet.Kind.TABLE;
    }

    private boolean hasBegun(String key) {
        TermPoll poll = retries.call(() -> TermPoll.take(cluster, new TermRegistry.Inquiry(key, 0, TermRecord.NONE)));
        return TermRecord.latestOf(poll.known()).history() != 0;
    }

    private @Nullable Function<Position, DatabaseRecovery> recoveryOfFirstShard(Sheet sheet) {
        if (!hasStoredShards(sheet)) {
            return null;
        }
        Persistence open = persistence(sheet);
        return held -> new DatabaseRecovery(open, open.shard(sheet, 0), sheet, held);
    }

    /** See {@link Store#open}. */
    public TableClient openTable(Sheet sheet, Consumer<List<Row>> departures) {
        if (sheet.scope() == Sheet.Scope.NODE) {
            agreeOn(sheet);
        }
        return openTable(sheet, sheet.name(), departures);
    }

    /** Opens a table that the cluster knows by a name. */
    public TableClient openTable(Sheet sheet, String name, Consumer<List<Row>> departures) {
        return tableOf(sheet, shard -> open(sheet, name, shard), departures);
    }

    /**
     * Opens the table that holds the heads of a document cache.
     *
     * @param expired takes the heads that this server's calls remove by expiry
     */
    public TableClient openHeads(Sheet documents, Sheet heads, Consumer<List<Row>> expired) {
        agreeOn(documents);
        return openTable(heads, headsOf(documents.name()), expired);
    }

    /** Returns the name by which the cluster knows the table of a cache's heads. */
    public static String headsOf(String cache) {
        return cache + "/heads";
    }

    /** Opens what the database has of a persistent cache's documents, beside their heads. */
    public StoredChunks openChunks(Sheet documents) {
        return persistence(documents).chunks(documents.name());
    }

    /** Opens a table in memory whose entries are not worth waiting for, should their copies be out of reach. */
    public TableClient openDisposableTable(Sheet sheet, String name) {
        return tableOf(sheet, shard -> openDisposable(sheet, name, shard), departed -> {});
    }

    private TableClient tableOf(Sheet sheet, IntFunction<Transport> transportOf, Consumer<List<Row>> departures) {
        List<Transport> opened = new ArrayList<>();
        List<ShardClient> shards = new ArrayList<>();
        FeedReaders readers = new FeedReaders();
        try {
            for (int shard = 0; shard < sheet.shards(); shard++) {
                opened.add(transportOf.apply(shard));
                // The first shard says which sheet is in force, as a crash may have left the others behind.
                shards.add(new ShardClient(
                        sheet, shard == 0, opened.get(shard), departures, readers, environment.clock()));
            }
        } catch (RuntimeException e) {
            opened.forEach(Transport::close);
            throw e;
        }
        return new TableClient(sheet, List.copyOf(shards), isLocal(sheet), calls(sheet, readers), environment.clock());
    }

    /**
     * Checks the sheet of a cache that has no shards in the cluster against the other servers'. An empty shard holds
     * the sheet for that purpose.
     */
    public void agreeOn(Sheet sheet) {
        if (environment.inCluster()) {
            new ShardClient(
                            sheet,
                            true,
                            new NumberedCalls(new ClusterTransport(cluster, retries, sheet, keyOf(sheet.name(), 0))),
                            departed -> {},
                            new FeedReaders(),
                            environment.clock())
                    .close();
        }
    }

    /** Returns the key of a shard in the map of shards. */
    public static String keyOf(String name, int shard) {
        return name + "/" + shard;
    }

    private boolean isLocal(Sheet sheet) {
        return !environment.inCluster() || sheet.scope() == Sheet.Scope.NODE;
    }

    private ShardCalls calls(Sheet sheet, FeedReaders readers) {
        return new ShardCalls(isLocal(sheet) ? null : tasks, readers);
    }

    /** Returns the way to a shard that the cluster knows by a name and its number. */
    private Transport open(Sheet sheet, String name, int shard) {
        String key = keyOf(name, shard);
        Transport transport;
        if (sheet.isPersistent()) {
            transport = journal(sheet, key, shard);
        } else {
            transport = isLocal(sheet)
                    ? new LocalTransport(new Shard(sheet), environment, retries::checkRunning)
                    : new ClusterTransport(cluster, retries, sheet, key);
        }
        if (isLocal(sheet)) {
            return transport;
        }
        return sheet.scope() == Sheet.Scope.REPLICATED
                ? new Replica(
                        new NumberedCalls(transport),
                        sheet.name(),
                        environment.budget(),
                        environment.clock(),
                        requireNonNull(tasks))
                : new NumberedCalls(transport);
    }

    private Transport openDisposable(Sheet sheet, String name, int shard) {
        return isLocal(sheet)
                ? open(sheet, name, shard)
                : new NumberedCalls(ClusterTransport.disposable(cluster, retries, sheet, keyOf(name, shard)));
    }

    private Journal journal(Sheet sheet, String key, int shard) {
        Persistence open = persistence(sheet);
        ShardRows rows = open.shard(sheet, shard);
        Function<Position, DatabaseRecovery> database = held -> new DatabaseRecovery(open, rows, sheet, held);
        Journal.Owner owner = isLocal(sheet)
                ? LocalTransport.restore(database, environment, retries::checkRunning)
                : new ClusterTransport(cluster, retries, sheet, key, database);
        try {
            return new Journal(owner, open, rows, sheet, !isLocal(sheet), requireNonNull(upkeep));
        } catch (RuntimeException e) {
            owner.close();
            throw e;
        }
    }

    /** Only persistent tables wait here, while the first of them prepares the database. */
    private synchronized Persistence persistence(Sheet sheet) {
        Persistence open = persistence;
        if (open == null) {
            DataSource database = dataSource;
            if (database == null) {
                throw new StoreException(
                        StoreException.Kind.MISCONFIGURED,
                        sheet.name()
                                + " has \"persist\": true, but no database; set the component's option dataSource to a PostgreSQL or SQLite");
            }
            open = new Persistence(cluster, retries, environment, database, requireNonNull(tasks));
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
        Persistence open = persistence;
        if (open != null) {
            open.close();
        }
    }
}
