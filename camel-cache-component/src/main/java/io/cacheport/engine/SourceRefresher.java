package io.cacheport.engine;

import static java.util.Objects.requireNonNull;

import io.cacheport.shard.LoadState;
import io.cacheport.shard.RequestId;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SourceSettings;
import io.cacheport.store.Replacement;
import io.cacheport.store.Size;
import io.cacheport.store.StoreException;
import io.cacheport.store.feed.FeedReaders;
import io.cacheport.table.Fault;
import io.cacheport.table.Rejection;
import io.cacheport.table.Replaced;
import io.cacheport.table.request.RequestBuilder;
import io.cacheport.time.BackgroundTasks;
import io.cacheport.time.Clock;
import io.cacheport.time.Deadline;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a table as its source has it.
 *
 * <p>No server leads. Each looks at how the source stands in the shards, and at its own file, and loads when that is due.
 * A shard takes one new table at a time, so one of them gets there first; the others find that a load has ended since they
 * looked, or that the shards have their very file, and do nothing. A clear, or a lost shard, leaves the table not loaded, and so it is loaded again.
 * Until then its shards take no message, as they would miss keys that the source has.
 */
public final class SourceRefresher {
    private static final Logger LOG = LoggerFactory.getLogger(SourceRefresher.class);
    private static final long LOOK_MILLIS = 250;
    private static final Duration RETRY = Duration.ofSeconds(15);
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    /** What a table is read from. */
    public interface Origin {
        /** Gives a request every entry, and builds it. An interrupt asks it to end early. */
        void read(RequestBuilder request) throws Exception;

        /** Returns its file, if it is one. */
        @Nullable
        Path file();

        /** Returns what knows whether its file was renamed into place. */
        Renames renames();

        /** Returns the threads that it is read on, outside any caller's transaction. */
        ExecutorService threads();

        /** Returns how long it may give no entries before its load is given up. */
        Duration longestSilence();
    }

    /** A load that holds the shards. */
    private static final class Load {
        final Replacement replacement;
        final CompletableFuture<?> outcome;
        final Thread thread = Thread.currentThread();

        // Only the timer uses these.
        long entriesSeen;
        long progressNanos;

        Load(Replacement replacement, CompletableFuture<?> outcome, long nanos) {
            this.progressNanos = nanos;
            this.replacement = replacement;
            this.outcome = outcome;
        }
    }

    private final Sheet sheet;
    private final SourceSettings source;
    private final RunningTable cache;
    private final Origin origin;
    private final Clock clock;
    private final @Nullable WatchedFile file;

    /** The last load that the timer has begun. */
    private volatile Future<?> pending = CompletableFuture.completedFuture(null);

    private final AtomicReference<@Nullable Load> load = new AtomicReference<>();
    private volatile boolean isReady;
    private final BackgroundTasks.Task timer;
    private volatile boolean keepsFresh;

    /** The checksum of the file as this server last loaded it, or found it loaded. */
    private volatile long ownChecksum;

    SourceRefresher(RunningTable cache, SourceSettings source, Origin origin, BackgroundTasks tasks) {
        this.sheet = cache.sheet();
        this.source = source;
        this.cache = cache;
        this.origin = origin;
        this.clock = cache.table().clock();
        Path path = origin.file();
        this.file = path == null ? null : new WatchedFile(path, origin.renames(), clock::nanos);
        this.timer = tasks.every(Duration.ofMillis(LOOK_MILLIS), this::look);
    }

    /**
     * Returns once the table has been loaded, here or by another server. A source's own route is not held up.
     *
     * @throws LoadException if that fails, and the table has no entries to go on with
     */
    public void awaitFirstLoad() {
        Load current = load.get();
        if (!isReady && (current == null || !current.thread.equals(Thread.currentThread()))) {
            loadFirst();
        }
    }

    private synchronized void loadFirst() {
        while (!isReady) {
            try {
                if (!cache.table().source().isCurrent()) {
                    await(start(state -> !state.isCurrent(), Duration.ofSeconds(1), null));
                }
                isReady = true;
            } catch (RuntimeException e) {
                boolean isOthersTurn = e instanceof StoreException store && store.kind() == StoreException.Kind.BUSY;
                if (!isOthersTurn || Thread.currentThread().isInterrupted()) {
                    Size size = cache.size();
                    isReady = size.entries() > 0 || size.unavailableShards() > 0;
                    if (!isReady) {
                        throw new LoadException(
                                e instanceof LoadException
                                        ? e.getMessage() + ": " + detailOf(e)
                                        : "The source can't be loaded: " + e.getMessage(),
                                null);
                    }
                }
            }
        }
    }

    /**
     * Loads the table now.
     *
     * @throws Rejection if what the source holds can't be the table
     * @throws LoadException if it can't be read
     */
    public Replaced refresh(@Nullable RequestId id) {
        Replaced counts = requireNonNull(await(start(state -> true, PATIENCE, id)));
        isReady = true;
        return counts;
    }

    /** Loads a table that has just been cleared. A failure shows in the status alone. */
    void reload() {
        try {
            await(start(state -> state.loadedAt() == 0, PATIENCE, null));
        } catch (RuntimeException e) {
            LOG.debug("Cache {} is left empty for now", sheet.name(), e);
        }
    }

    /** Starts a load on the origin's threads. Its outcome is kept apart from its thread, which may never return. */
    private CompletableFuture<@Nullable Replaced> start(
            Predicate<LoadState> isWanted, Duration patience, @Nullable RequestId id) {
        CompletableFuture<@Nullable Replaced> outcome = new CompletableFuture<>();
        Future<?> task = origin.threads().submit(() -> {
            try {
                outcome.complete(load(isWanted, patience, id, outcome));
            } catch (RuntimeException | Error e) {
                outcome.completeExceptionally(e);
            }
        });
        var unused = outcome.whenComplete((counts, failure) -> {
            if (outcome.isCancelled()) {
                task.cancel(true);
            }
        });
        return outcome;
    }

    private @Nullable Replaced await(Future<@Nullable Replaced> done) {
        try {
            return done.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException failure ? failure : unreadable(e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            done.cancel(true);
            throw unreadable(e);
        }
    }

    /** Loads the table if that is still wanted once the shards are ours, and returns null if not. */
    private @Nullable Replaced load(
            Predicate<LoadState> isWanted, Duration patience, @Nullable RequestId id, CompletableFuture<?> outcome) {
        try (Replacement replacement = cache.table().replacement(id)) {
            replacement.begin(patience);
            LoadState state = cache.table().source();
            if (!isWanted.test(state)) {
                return null;
            }
            Load own = new Load(replacement, outcome, clock.nanos());
            load.set(own);
            FeedReaders.Acting acting = cache.table()
                    .feedReaders()
                    .actAs(state.loadedAt() == 0 ? FeedReaders.Role.AWAITED_LOAD : FeedReaders.Role.SENDER);
            try (acting) {
                return read(replacement);
            } catch (Rejection | LoadException e) {
                if (load.compareAndSet(own, null)) {
                    noteFailure(replacement, e);
                }
                throw e;
            } finally {
                load.compareAndSet(own, null);
                Thread.interrupted(); // an interrupted thread could not release the shards
            }
        }
    }

    private void noteFailure(Replacement replacement, RuntimeException failure) {
        replacement.failWith(String.valueOf(failure.getMessage()), detailOf(failure));
        LOG.warn(
                "Cache {} keeps the entries that it has, as its source can't be loaded: {}",
                sheet.name(),
                failure instanceof Rejection rejection
                        ? rejection.code() + "; its status says more"
                        : detailOf(failure));
    }

    private Replaced read(Replacement replacement) {
        WatchedFile.Stamp stamp = null;
        boolean isGood = false;
        try {
            stamp = file == null ? null : awaitRest(file);
            if (file != null && file.isCutShort()) {
                throw new Rejection(
                        Fault.Code.MALFORMED,
                        sheet.name()
                                + ": the source's file seems half written, as it has shrunk and its last line has no end; if it is whole, end that line");
            }
            long checksum = file == null ? 0 : file.checksum();
            origin.read(RequestBuilder.ofTable(sheet, false, replacement::add));
            if (file != null && !file.look().equals(stamp)) {
                throw unfinished("it changed while it was read");
            }
            Replaced counts = replacement.finishLoad(source.allowEmpty(), checksum);
            if (replacement.isRepeat()) {
                stamp = null; // the table has kept what the file held at first
                return counts;
            }
            ownChecksum = checksum;
            isGood = true;
            cache.count(counts);
            return counts;
        } catch (StoreException e) {
            stamp = null; // the file was not at fault, and is tried again
            throw e;
        } catch (Rejection e) {
            stamp = e.code() == Fault.Code.ID_REUSED ? null : stamp;
            throw e;
        } catch (Exception e) {
            throw unreadable(e);
        } finally {
            if (file != null && stamp != null) {
                file.take(stamp, isGood);
            }
        }
    }

    private WatchedFile.Stamp awaitRest(WatchedFile watched) throws InterruptedException {
        Deadline deadline = clock.deadlineIn(PATIENCE);
        WatchedFile.Stamp stamp = watched.look();
        while (!watched.isQuiet() && !deadline.hasPassed()) {
            clock.pauseInterruptibly(Duration.ofMillis(LOOK_MILLIS / 5));
            stamp = watched.look();
        }
        if (!watched.isAtRest()) {
            throw unfinished(watched.isQuiet() ? "its last line has no end" : "it keeps changing");
        }
        return stamp;
    }

    private Rejection unfinished(String sign) {
        return new Rejection(
                Fault.Code.MALFORMED,
                sheet.name() + ": the source's file seems half written, as " + sign
                        + "; it is loaded once it has come to rest");
    }

    private LoadException unreadable(@Nullable Throwable cause) {
        return new LoadException(sheet.name() + ": its source can't be read", cause);
    }

    private static String detailOf(Throwable failure) {
        Throwable cause = failure.getCause();
        if (cause == null) {
            return "";
        }
        String deeper = detailOf(cause);
        return cause.getMessage() == null
                ? cause.getClass().getSimpleName() + (deeper.isEmpty() ? "" : ": " + deeper)
                : cause.getMessage().contains(deeper) ? cause.getMessage() : cause.getMessage() + ": " + deeper;
    }

    /** Has the table loaded whenever that is due, from now on. */
    public void keepFresh() {
        keepsFresh = true;
    }

    private void look() {
        try {
            Load current = load.get();
            if (current != null) {
                watchOver(current);
            } else if (keepsFresh && pending.isDone()) {
                loadIfDue(cache.table().source());
            }
        } catch (RuntimeException e) {
            LOG.debug("Cache {} can't look at its source now, and will again", sheet.name(), e);
        }
    }

    /** Keeps the shards for a load, and ends one that has given no entry for too long. */
    private void watchOver(Load current) {
        current.replacement.keepAlive();
        if (current.replacement.entries() != current.entriesSeen) {
            current.entriesSeen = current.replacement.entries();
            current.progressNanos = clock.nanos();
        } else if (clock.nanos() - current.progressNanos
                        > origin.longestSilence().toNanos()
                && load.compareAndSet(current, null)) {
            giveUp(current);
        }
    }

    /**
     * Fails a load without waiting for its thread, as an interrupt does not end a read from a silent socket. If the thread
     * ever goes on, the shards refuse its entries.
     */
    private void giveUp(Load silent) {
        LoadException failure = unreadable(new TimeoutException(
                "it has given nothing for " + origin.longestSilence().toSeconds() + " seconds"));
        try (Replacement replacement = silent.replacement) {
            noteFailure(replacement, failure);
        } finally {
            if (silent.outcome.completeExceptionally(failure)) {
                silent.thread.interrupt();
            }
        }
    }

    private void loadIfDue(LoadState state) {
        if (file != null) {
            file.look();
        }
        boolean hasChanged = file != null && file.hasChanged();
        if ((hasChanged || isDue(state)) && (file == null || file.seemsFinished())) {
            pending = start(
                            now -> hasChanged ? !isLoadedElsewhere(now) : now.triedAt() == state.triedAt(),
                            Duration.ZERO,
                            null)
                    .exceptionally(failure -> {
                        LOG.debug("Cache {} was not loaded", sheet.name(), failure);
                        return null;
                    });
        }
    }

    /** Whether another server has loaded what the changed file now holds. If so, the change is dealt with. */
    private boolean isLoadedElsewhere(LoadState state) {
        WatchedFile watched = requireNonNull(file);
        if (state.checksum() == ownChecksum
                || !state.isCurrent()
                || !state.error().isEmpty()) {
            return false;
        }
        WatchedFile.Stamp stamp = watched.look();
        boolean isLoaded = watched.checksum() == state.checksum();
        if (isLoaded) {
            watched.take(stamp, true);
            ownChecksum = state.checksum();
        }
        return isLoaded;
    }

    /** A file that has failed is tried again when it changes. Anything else, and a table that lacks its entries, is after a while. */
    private boolean isDue(LoadState state) {
        Duration wait = source.refresh();
        if (state.triedAt() == 0 || (state.error().isEmpty() && state.loadedAt() == 0)) {
            return true;
        }
        if (!state.error().isEmpty()
                && (file == null || state.loadedAt() == 0)
                && (wait == null || wait.compareTo(RETRY) > 0)) {
            wait = RETRY;
        }
        return wait != null && Math.abs(clock.millis() - state.triedAt()) >= wait.toMillis();
    }

    void stop() {
        timer.stop();
    }
}
