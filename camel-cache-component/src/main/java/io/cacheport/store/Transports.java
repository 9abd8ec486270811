package io.cacheport.store;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.cacheport.persist.StoredShard;
import io.cacheport.shard.Host;
import io.cacheport.shard.Position;
import io.cacheport.shard.Shard;
import io.cacheport.sheet.Sheet;
import io.cacheport.time.BackgroundTasks;
import java.util.function.Function;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Puts together the way to each shard that a sheet calls for. */
final class Transports implements AutoCloseable {
    private final Store store;
    private final Host host;

    @GuardedBy("this")
    private @Nullable BackgroundTasks tasks;

    @GuardedBy("this")
    private @Nullable DataSource dataSource;

    private volatile @Nullable Persistence persistence;

    Transports(Store store, Host host) {
        this.store = store;
        this.host = host;
    }

    synchronized void equip(BackgroundTasks background, @Nullable DataSource database) {
        tasks = background;
        dataSource = database;
    }

    /** Returns the key of a shard in the map of shards. */
    static String keyOf(String name, int shard) {
        return name + "/" + shard;
    }

    boolean isLocal(Sheet sheet) {
        return store.isAlone() || sheet.scope() == Sheet.Scope.NODE;
    }

    synchronized ShardCalls calls(Sheet sheet, FeedReaders readers) {
        return new ShardCalls(isLocal(sheet) ? null : tasks, readers);
    }

    /** Returns the way to a shard that the cluster knows by a name and its number. */
    synchronized Transport open(Sheet sheet, String name, int shard) {
        String key = keyOf(name, shard);
        Transport transport;
        if (sheet.isPersistent()) {
            transport = journal(sheet, key, shard);
        } else {
            transport = isLocal(sheet)
                    ? new LocalTransport(new Shard(sheet), host, store::checkRunning)
                    : new HazelcastTransport(store, sheet, key);
        }
        if (isLocal(sheet)) {
            return transport;
        }
        return sheet.scope() == Sheet.Scope.REPLICATED
                ? new Replica(new Channels(transport), sheet.name(), host.budget(), host.clock(), requireNonNull(tasks))
                : new Channels(transport);
    }

    /** Returns the way to a shard in memory whose entries are not worth waiting for, should its copies be out of reach. */
    Transport openDisposable(Sheet sheet, String name, int shard) {
        return isLocal(sheet)
                ? open(sheet, name, shard)
                : new Channels(HazelcastTransport.disposable(store, sheet, keyOf(name, shard)));
    }

    @GuardedBy("this")
    private Journal journal(Sheet sheet, String key, int shard) {
        Persistence open = persistence(sheet);
        StoredShard rows = open.shard(sheet, shard);
        Function<Position, Takeover> database = held -> new Takeover(open, rows, sheet, held);
        Journal.Owner owner = isLocal(sheet)
                ? LocalTransport.restore(database, host, store::checkRunning)
                : new HazelcastTransport(store, sheet, key, database);
        try {
            return new Journal(owner, open, rows, sheet, !isLocal(sheet), requireNonNull(tasks));
        } catch (RuntimeException e) {
            owner.close();
            throw e;
        }
    }

    @GuardedBy("this")
    private Persistence persistence(Sheet sheet) {
        Persistence open = persistence;
        if (open == null) {
            if (dataSource == null) {
                throw new StoreException(
                        StoreException.Kind.MISCONFIGURED,
                        sheet.name()
                                + " has \"persist\": true, but no database; set the component's option dataSource to a PostgreSQL or SQLite");
            }
            open = new Persistence(store, dataSource, requireNonNull(tasks));
            persistence = open;
        }
        return open;
    }

    /** Returns why some persistent cache takes no writes, or null if all do. */
    @Nullable
    String trouble() {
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
