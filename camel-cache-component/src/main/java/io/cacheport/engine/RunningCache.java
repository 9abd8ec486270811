package io.cacheport.engine;

import io.cacheport.shard.RequestId;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.Answer;
import io.cacheport.store.CacheTable;
import io.cacheport.store.Size;
import io.cacheport.store.StoreException;
import io.cacheport.store.TableClient;
import io.cacheport.store.clear.CacheClears;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A cache as this server runs it under one sheet: what is the same for a table and for documents. See {@link OpenCache}. */
public abstract sealed class RunningCache permits RunningTable, RunningDocuments {
    private final OpenCache cache;
    private final Sheet sheet;

    RunningCache(OpenCache cache, Sheet sheet) {
        this.cache = cache;
        this.sheet = sheet;
    }

    /** Returns the same cache through all its sheets. */
    public OpenCache cache() {
        return cache;
    }

    /** Returns the sheet. */
    public Sheet sheet() {
        return sheet;
    }

    /**
     * Returns the cache under the sheet that has come into force, which may be this one.
     *
     * @param given the sheet that this server was last given
     */
    abstract RunningCache under(TableClient client, Sheet given);

    /** Takes over the background work of the cache under the sheet before. */
    void takeOverFrom(RunningCache before) {}

    /** See {@link OpenCache#change}. */
    abstract List<String> change(CacheTable table, Sheet next, boolean isDryRun);

    /** Asks the store how much the cache holds. */
    public abstract Size size();

    /** Returns what this server has counted. */
    public long count(Counter counter) {
        return cache.count(counter);
    }

    /** Adds to a counter. */
    public void count(Counter counter, long times) {
        cache.count(counter, times);
    }

    /** Counts writes that had been applied before, and logs a long run of them. */
    public void countRepeats(long times) {
        if (times > 0) {
            count(Counter.REPEATS, times);
            cache.repeatLog.repeated(times);
        }
    }

    /** Counts an answer if it is a repeat's, and returns it. */
    public <T> Answer<T> counted(Answer<T> answer) {
        countRepeats(answer.isRepeat() ? 1 : 0);
        return answer;
    }

    /**
     * Returns once the database has the writes that were answered without it.
     *
     * @throws StoreException if it can't be reached
     */
    public void sync() {
        cache.running().shards().sync();
    }

    /** Returns what forgets the ids of a pending message, such as a file, so that an equal one is new. */
    public Releases releases() {
        return cache.releases;
    }

    /** Whether a {@link #sync} would have nothing to do. */
    public boolean isSynced() {
        return cache.running().shards().isSynced();
    }

    /** Returns the table whose shards keep the cache's request ids. */
    abstract TableClient shards();

    /** Returns the cache's part in the clearing of all servers. */
    public CacheClears clears() {
        return cache.clears();
    }

    /** Empties the cache on every server, and returns how much this one saw go. Request ids are still remembered. */
    public Answer<Long> clear(@Nullable RequestId id) {
        return clear(id, false);
    }

    /** Does as {@link #clear(RequestId)}, and with {@code forgetsIds} forgets all other request ids and offsets. */
    public Answer<Long> clear(@Nullable RequestId id, boolean forgetsIds) {
        return counted(clears().request(id, forgetsIds, () -> removeAll(id, forgetsIds)));
    }

    abstract Answer<Long> removeAll(@Nullable RequestId id, boolean forgetsIds);

    /** Frees what has expired, and returns the milliseconds until the next sweep is needed. */
    abstract long sweep();

    /** Stops its background work. */
    void close() {}
}
