package io.cacheport.engine;

import static java.util.Objects.requireNonNull;

import io.cacheport.shard.RequestId;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.Answer;
import io.cacheport.store.Size;
import io.cacheport.store.StoreException;
import io.cacheport.store.TableClient;
import io.cacheport.store.clear.CacheClears;
import io.cacheport.store.clear.Clears;
import io.cacheport.time.BackgroundTasks;
import io.cacheport.time.Clock;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A cache as this server runs it: what is the same for a table and for documents. */
public abstract sealed class RunningCache permits RunningTable, RunningDocuments {
    private static final Logger LOG = LoggerFactory.getLogger(RunningCache.class);
    private static final long SHORTEST_SWEEP_MILLIS = 250;

    /** An upper bound, as the clock may be changed meanwhile, or an entry be given its own time to live. */
    private static final long LONGEST_SWEEP_MILLIS = 5000;

    private final Sheet sheet;
    private final Map<Counter, LongAdder> counts = new EnumMap<>(Counter.class);
    private final RepeatLog repeatLog;
    private final Releases releases;
    private volatile @Nullable CacheClears clears;
    private volatile boolean closed;

    RunningCache(Sheet sheet, Clock clock) {
        this.sheet = sheet;
        this.repeatLog = new RepeatLog(sheet.name(), clock);
        this.releases = new Releases(sheet.name(), message -> shards().release(message));
        for (Counter counter : Counter.values()) {
            counts.put(counter, new LongAdder());
        }
    }

    /** Makes the cache that takes over from another. The two share their counters. */
    RunningCache(Sheet sheet, RunningCache before) {
        this.sheet = sheet;
        this.repeatLog = before.repeatLog;
        this.releases = before.releases;
        counts.putAll(before.counts);
        clears = before.clears;
    }

    void start(Clears ofServer, BackgroundTasks tasks) {
        clears = join(ofServer);
        startSweeping(tasks);
    }

    void startSweeping(BackgroundTasks tasks) {
        sweepAfter(0, tasks);
    }

    private void sweepAfter(long millis, BackgroundTasks tasks) {
        Runnable task = () -> {
            long next = 0;
            try {
                if (!closed) {
                    releases.settleAll();
                    next = sweep();
                }
            } catch (RuntimeException e) {
                LOG.debug("Cache {} can't be swept now, and will be again", sheet.name(), e);
            } finally {
                if (!closed) {
                    sweepAfter(next, tasks);
                }
            }
        };
        tasks.after(Duration.ofMillis(Math.min(Math.max(millis, SHORTEST_SWEEP_MILLIS), LONGEST_SWEEP_MILLIS)), task);
    }

    /** Returns this server's sheet of the cache. */
    public Sheet sheet() {
        return sheet;
    }

    /** Asks the store how much the cache holds. */
    public abstract Size size();

    /** Returns what this server has counted. */
    public long count(Counter counter) {
        return requireNonNull(counts.get(counter)).sum();
    }

    /** Adds to a counter. */
    public void count(Counter counter, long times) {
        if (times > 0) {
            requireNonNull(counts.get(counter)).add(times);
        }
    }

    /** Counts writes that had been applied before, and logs a long run of them. */
    public void countRepeats(long times) {
        if (times > 0) {
            count(Counter.REPEATS, times);
            repeatLog.repeated(times);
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
        shards().sync();
    }

    /** Returns what forgets the ids of a pending message, such as a file, so that an equal one is new. */
    public Releases releases() {
        return releases;
    }

    /** Whether a {@link #sync} would have nothing to do. */
    public boolean isSynced() {
        return shards().isSynced();
    }

    /** Returns the table whose shards keep the cache's request ids. */
    abstract TableClient shards();

    /** Returns the cache's part in the clearing of all servers. */
    public CacheClears clears() {
        return requireNonNull(clears);
    }

    /** Empties the cache on every server, and returns how much this one saw go. Request ids are still remembered. */
    public Answer<Long> clear(@Nullable RequestId id) {
        return clear(id, false);
    }

    /** Does as {@link #clear(RequestId)}, and with {@code forgetsIds} forgets all other request ids and offsets. */
    public Answer<Long> clear(@Nullable RequestId id, boolean forgetsIds) {
        return counted(clears().request(id, forgetsIds, () -> removeAll(id, forgetsIds)));
    }

    /** Takes part in this server's clears, in the way that suits its scope. */
    abstract CacheClears join(Clears ofServer);

    abstract Answer<Long> removeAll(@Nullable RequestId id, boolean forgetsIds);

    /** Frees what has expired, and returns the milliseconds until the next sweep is needed. */
    abstract long sweep();

    void stopTimers() {
        closed = true;
    }

    void close() {
        stopTimers();
        releases.close();
    }
}
