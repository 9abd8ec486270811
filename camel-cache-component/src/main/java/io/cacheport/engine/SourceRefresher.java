package io.cacheport.engine;

import static java.util.Objects.requireNonNull;

import io.cacheport.shard.LoadState;
import io.cacheport.shard.RequestId;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SourceSettings;
import io.cacheport.store.Answer;
import io.cacheport.store.Size;
import io.cacheport.store.StoreException;
import io.cacheport.table.Rejection;
import io.cacheport.table.Replaced;
import io.cacheport.time.BackgroundTasks;
import io.cacheport.time.Clock;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a table as its source has it, by deciding when a load is due. {@link SourceLoads} runs them.
 *
 * <p>No server leads. Each looks at the load state in the shards, and at its own file, and loads when a load is due. A
 * shard takes one new table at a time, so one server gets there first; the others find that a load has ended since they
 * looked, or that the shards already have the content of their file, and do nothing. A clear, or a lost shard, leaves
 * the table not loaded, and so it is loaded again. Until then its shards take no message, as they would miss keys that
 * the source has.
 */
public final class SourceRefresher {
    private static final Logger LOG = LoggerFactory.getLogger(SourceRefresher.class);
    private static final Duration LOOK = Duration.ofMillis(250);
    private static final Duration RETRY = Duration.ofSeconds(15);
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final Sheet sheet;
    private final SourceSettings source;
    private final RunningTable cache;
    private final SourceReader reader;
    private final SourceLoads loads;
    private final Clock clock;
    private final @Nullable WatchedFile file;
    private final @Nullable TopicFollower follower;

    /** The last load that the timer has begun. */
    private volatile Future<?> pending = CompletableFuture.completedFuture(null);

    private volatile boolean isReady;
    private final BackgroundTasks.Task timer;
    private volatile boolean keepsFresh;

    SourceRefresher(RunningTable cache, SourceSettings source, SourceOrigin origin, BackgroundTasks tasks) {
        this.sheet = cache.sheet();
        this.source = source;
        this.cache = cache;
        this.clock = cache.table().clock();
        Path path = origin.file();
        this.file = path == null ? null : new WatchedFile(path, origin.renames(), clock::nanos);
        this.reader = new SourceReader(cache, source, origin, file);
        this.loads = new SourceLoads(cache, origin, reader);
        Supplier<Topic> topic = origin.topic();
        this.follower = topic == null ? null : new TopicFollower(cache, origin, topic, loads, reader);
        this.timer = tasks.every(LOOK, this::look);
    }

    /**
     * Returns once the table has been loaded, here or by another server. A source's own route is not held up.
     *
     * @throws LoadException if that fails, and the table has no entries to go on with
     */
    public void awaitFirstLoad() {
        if (!isReady && !loads.isCalledByLoad()) {
            loadFirst();
        }
    }

    private synchronized void loadFirst() {
        while (!isReady) {
            try {
                boolean hasLoaded = !isLoaded(cache.table().source())
                        && loads.await(loads.start(state -> !isLoaded(state), Duration.ofSeconds(1), null)) != null;
                if (follower != null && !hasLoaded) {
                    follower.awaitEnd();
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
                                        ? e.getMessage() + ": " + LoadException.detailOf(e)
                                        : "The source can't be loaded: " + e.getMessage(),
                                null);
                    }
                }
            }
        }
    }

    /** A placeholder may have turned the source into a topic, or into something else, since the last load. */
    private boolean isLoaded(LoadState state) {
        return state.isCurrent() && (state.topic() != null) == (follower != null);
    }

    /**
     * Loads the table now.
     *
     * @throws Rejection if what the source holds can't be the table
     * @throws LoadException if it can't be read
     */
    public Answer<Replaced> refresh(@Nullable RequestId id) {
        Answer<Replaced> counts = requireNonNull(loads.await(loads.start(state -> true, PATIENCE, id)));
        isReady = true;
        return cache.counted(counts);
    }

    /** Loads a table that has just been cleared. A failure shows in the status alone. */
    void reload() {
        try {
            loads.await(loads.start(state -> state.loadedAt() == 0, PATIENCE, null));
        } catch (RuntimeException e) {
            LOG.debug("Cache {} is left empty for now", sheet.name(), e);
        }
    }

    /** Lets messages in at once, as the table has been taking them under another sheet. */
    public void goOn() {
        isReady = true;
    }

    /** Has the table loaded whenever that is due, from now on. */
    public void keepFresh() {
        keepsFresh = true;
        if (follower != null) {
            follower.start();
        }
    }

    private void look() {
        try {
            boolean isLoading = loads.watch();
            if (!isLoading && keepsFresh && pending.isDone()) {
                loadIfDue(cache.table().source());
            }
        } catch (RuntimeException e) {
            LOG.debug("Cache {} can't look at its source now, and will again", sheet.name(), e);
        }
    }

    private void loadIfDue(LoadState state) {
        if (file != null) {
            file.look();
        }
        boolean hasChanged = file != null && file.hasChanged();
        if ((hasChanged || isDue(state)) && (file == null || file.seemsFinished())) {
            pending = loads.start(
                            now -> hasChanged ? !reader.isLoadedElsewhere(now) : now.triedAt() == state.triedAt(),
                            Duration.ZERO,
                            null)
                    .exceptionally(failure -> {
                        LOG.debug("Cache {} was not loaded", sheet.name(), failure);
                        return null;
                    });
        }
    }

    /**
     * A file that has failed is tried again when it changes. Any other source, and any table that lacks its entries, is
     * tried again after a while.
     */
    private boolean isDue(LoadState state) {
        if (follower != null && state.topic() != null) {
            return false; // the follower goes on from there, or has the table loaded if it can't
        }
        Duration wait = source.refresh();
        if (state.triedAt() == 0 || (state.error().isEmpty() && (state.loadedAt() == 0 || follower != null))) {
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
        if (follower != null) {
            follower.stop();
        }
    }
}
