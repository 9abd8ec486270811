package io.cacheport.engine;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.cacheport.documents.Documents;
import io.cacheport.memory.HeapEstimates;
import io.cacheport.memory.MemoryBudget;
import io.cacheport.memory.Overhead;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetException;
import io.cacheport.sheet.SheetMigration;
import io.cacheport.store.CacheTable;
import io.cacheport.store.SheetChanged;
import io.cacheport.store.Store;
import io.cacheport.store.StoreException;
import io.cacheport.store.TableClient;
import io.cacheport.store.clear.CacheClears;
import io.cacheport.store.clear.Clears;
import io.cacheport.time.BackgroundTasks;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A cache from its start to its stop on this server. Each sheet that it has meanwhile has a {@link RunningCache}, which
 * never changes, so a message is read, applied and answered under one sheet. This class has what they share.
 */
public final class OpenCache {
    private static final Logger LOG = LoggerFactory.getLogger(OpenCache.class);
    private static final long SHORTEST_SWEEP_MILLIS = 250;

    /**
     * No sweep is put off for longer, as the clock may be set meanwhile, or an entry be given its own time to live. A sweep is
     * also how an idle server learns of a new sheet.
     */
    private static final long LONGEST_SWEEP_MILLIS = 5000;

    /** Work under one sheet. */
    public interface Work<T, E extends Exception> {
        /** Does the work. If this throws {@link SheetChanged}, it must be safe to do again. */
        T under(RunningCache running) throws E;
    }

    final RepeatLog repeatLog;
    final Releases releases;
    final MemoryBudget budget;
    private final String name;
    private final Clears ofServer;
    private final BackgroundTasks sweeps;
    private final Overhead overhead;
    private final Map<Counter, LongAdder> counts = new EnumMap<>(Counter.class);
    private volatile @Nullable CacheTable table;
    private volatile @Nullable RunningCache running;
    private volatile @Nullable CacheClears clears;
    private volatile Sheet given;
    private volatile Consumer<RunningCache> prepare = next -> {};
    private volatile Runnable announce = () -> {};
    private volatile boolean closed;

    private final Object charging = new Object();

    @GuardedBy("charging")
    private long chargedBytes;

    OpenCache(Sheet sheet, Store store, Clears ofServer, BackgroundTasks sweeps, Overhead overhead) {
        this.name = sheet.name();
        this.given = sheet;
        this.ofServer = ofServer;
        this.sweeps = sweeps;
        this.overhead = overhead;
        this.budget = store.budget();
        this.repeatLog = new RepeatLog(name, store.clock());
        this.releases = new Releases(
                name,
                message -> run(cache -> {
                    cache.shards().release(message);
                    return true;
                }));
        for (Counter counter : Counter.values()) {
            counts.put(counter, new LongAdder());
        }
    }

    void start(Store store) {
        if (!charge(given)) {
            throw new StoreException(StoreException.Kind.NO_HEAP, Overhead.refusal(name, bytesOf(given)));
        }
        try {
            if (given.kind() == Sheet.Kind.TABLE) {
                CacheTable opened = store.transports().table(given);
                table = opened;
                running = new RunningTable(
                        this, opened.start(departed -> count(Counter.EVICTIONS, departed.size()), this::takeOver));
            } else {
                Documents documents = new Documents(given, store, expired -> count(Counter.EVICTIONS, expired));
                table = documents.table();
                running = new RunningDocuments(this, documents.sheetInForce(given), documents);
                documents.table().onChange(this::takeOver);
            }
            join();
        } catch (RuntimeException e) {
            close();
            throw e;
        }
        charge(running().sheet());
        sweepAfter(0);
    }

    /**
     * Sets two listeners for when another sheet comes into force. Neither may wait for a call to the cache.
     *
     * @param before prepares the cache under that sheet, before any message reaches it
     * @param after runs once messages do
     */
    public void onChange(Consumer<RunningCache> before, Runnable after) {
        prepare = before;
        announce = after;
    }

    private void takeOver(TableClient client) {
        RunningCache before = running();
        RunningCache next = before.under(client, given);
        if (!next.equals(before)) {
            try {
                prepare.accept(next);
            } catch (RuntimeException e) {
                LOG.error("Cache {} has a new sheet, under which this server can't read its source", name, e);
            }
            running = next;
            next.takeOverFrom(before);
            charge(next.sheet());
            if ((next.sheet().scope() == Sheet.Scope.NODE) != (before.sheet().scope() == Sheet.Scope.NODE)) {
                join();
            }
        }
        announce.run();
    }

    /** Takes part in this server's clears, in the way that suits its scope. */
    private void join() {
        clears = running().sheet().scope() == Sheet.Scope.NODE
                ? ofServer.ofOwn(name, forgetsIds -> run(cache -> cache.removeAll(null, forgetsIds)))
                : ofServer.ofShared(name, () -> running().shards());
    }

    static long bytesOf(Sheet sheet) {
        return HeapEstimates.CACHE + sheet.shards() * HeapEstimates.SHARD;
    }

    /** A shard that a later sheet gives up stays open, so the charge never falls. */
    private boolean charge(Sheet sheet) {
        synchronized (charging) {
            long more = Math.max(bytesOf(sheet) - chargedBytes, 0);
            boolean fits = more == 0 || overhead.take(more);
            chargedBytes += fits ? more : 0;
            return fits;
        }
    }

    /** Returns the cache under the latest sheet that this server knows of. */
    public RunningCache running() {
        return requireNonNull(running);
    }

    /** Does some work under the sheet in force, and again if another has come into force before it is done. */
    public <T, E extends Exception> T run(Work<T, E> work) throws E {
        while (true) {
            RunningCache cache = running();
            try {
                return work.under(cache);
            } catch (SheetChanged e) {
                if (running().equals(cache)) {
                    throw e; // it is another cache's, which the work has called
                }
            }
        }
    }

    /** Takes up any change that another server has made. */
    public void follow() {
        table().follow();
    }

    /** Returns when the sheet came into force. */
    public Instant inForceSince() {
        return table().inForceSince();
    }

    private CacheTable table() {
        return requireNonNull(table);
    }

    /**
     * Puts a sheet in force on every server, and returns what that has done, a line each.
     *
     * @param isDryRun whether only to find out what it would do
     * @throws SheetException if it is refused, and so has changed nothing
     */
    public List<String> change(Sheet sheet, boolean isDryRun) {
        new SheetMigration(running().sheet(), sheet).checkKind();
        long more = Math.max(bytesOf(sheet) - bytesOf(running().sheet()), 0);
        if (more > 0 && !overhead.take(more)) {
            throw new SheetException(List.of(Overhead.refusal(name, bytesOf(sheet))));
        }
        List<String> done;
        try {
            done = running().change(table(), sheet, isDryRun);
        } finally {
            overhead.release(more);
            charge(running().sheet());
        }
        if (!isDryRun) {
            given = sheet;
            if (sheet.kind() == Sheet.Kind.DOCUMENTS) {
                takeOver(table().client()); // if only the description has changed, the table of heads has told nobody
            }
        }
        return done;
    }

    /** Returns how many entries would end with this server's part in the cache. */
    public long entriesOfThisServer() {
        return run(cache -> cache.shards().isLocal() && !cache.sheet().isPersistent()
                ? cache.size().entries()
                : 0);
    }

    CacheClears clears() {
        return requireNonNull(clears);
    }

    long count(Counter counter) {
        return requireNonNull(counts.get(counter)).sum();
    }

    void count(Counter counter, long times) {
        if (times > 0) {
            requireNonNull(counts.get(counter)).add(times);
        }
    }

    private void sweepAfter(long millis) {
        Runnable task = () -> {
            long next = 0;
            try {
                if (!closed) {
                    table().followIfOwn();
                    releases.settleAll();
                    next = running().sweep();
                }
            } catch (RuntimeException e) {
                LOG.debug("Cache {} can't be swept now, and will be again", name, e);
            } finally {
                if (!closed) {
                    sweepAfter(next);
                }
            }
        };
        sweeps.after(Duration.ofMillis(Math.min(Math.max(millis, SHORTEST_SWEEP_MILLIS), LONGEST_SWEEP_MILLIS)), task);
    }

    void close() {
        closed = true;
        RunningCache last = running;
        if (last != null) {
            releases.close();
            last.close();
        }
        CacheTable opened = table;
        if (opened != null) {
            opened.close();
        }
        synchronized (charging) {
            overhead.release(chargedBytes);
            chargedBytes = 0;
        }
    }
}
