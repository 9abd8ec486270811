package io.cacheport.store;

import io.cacheport.memory.MemoryBudget;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.clear.ClearBoard;
import io.cacheport.store.roster.Retirement;
import io.cacheport.store.roster.ServerList;
import io.cacheport.table.Row;
import io.cacheport.time.BackgroundTasks;
import io.cacheport.time.Clock;
import java.util.List;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Where a server's caches are held: in its own heap, or in a cluster. */
public interface Store extends AutoCloseable {
    /** Returns what opens its tables. */
    TransportFactory transports();

    /** Whether it has been neither closed nor shut down by others. */
    boolean isRunning();

    /** Returns why it can't be reached, or null if it can. It waits two seconds at most. */
    @Nullable
    String trouble();

    /** Returns how many members the cluster has. */
    int members();

    /** Returns what this server is called unless it is given a name. */
    String defaultServerId();

    /** Returns the servers of the cluster, of which this one is called {@code serverId}. */
    ServerList servers(String serverId);

    /** Stops counting a server that has stopped. This one is called {@code serverId}. */
    Retirement retire(String id, String serverId);

    /** Opens the chunks of a document cache. */
    ChunkHeap openChunks(Sheet documents);

    /** Opens the board on which this server takes part in clears. The caller closes it. */
    ClearBoard openClearBoard();

    @Override
    void close();

    /** Gives the store what persistent and replicated tables need, before any is opened. */
    default void equip(BackgroundTasks tasks, @Nullable DataSource database) {
        transports().equip(tasks, database);
    }

    /** Returns why some persistent cache takes no writes, or null if all do. */
    default @Nullable String databaseTrouble() {
        return transports().trouble();
    }

    /** Returns the budget of this JVM's part of the store. */
    default MemoryBudget budget() {
        return transports().environment().budget();
    }

    /** Returns the clock of this server. */
    default Clock clock() {
        return transports().clock();
    }

    /**
     * Opens a cache's table, and makes its shards if no server has yet.
     *
     * @param departures takes the entries that this server's calls remove by threshold or expiry
     * @throws io.cacheport.sheet.SheetException if the cluster runs the cache with a sheet that this one can't follow
     */
    default TableClient open(Sheet sheet, Consumer<List<Row>> departures) {
        return transports().openTable(sheet, departures);
    }

    /** Opens the table of the claims on a cache's ids. A shard of it that is out of reach is begun anew. */
    default TableClient openClaims(String cache, Sheet claims) {
        return transports().openDisposableTable(claims, cache + "/claims");
    }
}
