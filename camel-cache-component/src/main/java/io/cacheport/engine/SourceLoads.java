package io.cacheport.engine;

import io.cacheport.shard.LoadState;
import io.cacheport.shard.RequestId;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.Answer;
import io.cacheport.store.Replacement;
import io.cacheport.store.feed.FeedReaders;
import io.cacheport.table.Fault;
import io.cacheport.table.Rejection;
import io.cacheport.table.Replaced;
import io.cacheport.time.Clock;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the loads of a table on its origin's threads, and watches over the one that holds the shards. */
final class SourceLoads {
    private static final Logger LOG = LoggerFactory.getLogger(SourceRefresher.class);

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
    private final RunningTable cache;
    private final SourceOrigin origin;
    private final SourceReader reader;
    private final Clock clock;
    private final AtomicReference<@Nullable Load> load = new AtomicReference<>();

    SourceLoads(RunningTable cache, SourceOrigin origin, SourceReader reader) {
        this.sheet = cache.sheet();
        this.cache = cache;
        this.origin = origin;
        this.reader = reader;
        this.clock = cache.table().clock();
    }

    /**
     * Whether the caller is part of a load. That is recognised by the thread, as a source's route may come back to the
     * cache with a new exchange, which no argument reaches.
     */
    boolean isCalledByLoad() {
        Load current = load.get();
        return current != null && current.thread.equals(Thread.currentThread());
    }

    /**
     * Starts a load. Its outcome is kept apart from its thread, which may never return.
     *
     * @param isWanted asked once the shards are ours; if it says no, the outcome is null
     * @param patience how long to wait for the shards, while another load or replacement holds them
     */
    CompletableFuture<@Nullable Answer<Replaced>> start(
            Predicate<LoadState> isWanted, Duration patience, @Nullable RequestId id) {
        CompletableFuture<@Nullable Answer<Replaced>> outcome = new CompletableFuture<>();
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

    /** Waits for a load. An interrupt cancels it. */
    @Nullable
    Answer<Replaced> await(Future<@Nullable Answer<Replaced>> done) {
        try {
            return done.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException failure ? failure : reader.unreadable(e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            done.cancel(true);
            throw reader.unreadable(e);
        }
    }

    private @Nullable Answer<Replaced> load(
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
                return reader.read(replacement);
            } catch (Rejection | LoadException e) {
                // A reused id is the sender's mistake, and says nothing of the source.
                boolean isIdReused = e instanceof Rejection rejection && rejection.code() == Fault.Code.ID_REUSED;
                if (load.compareAndSet(own, null) && !isIdReused) {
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
        replacement.failWith(String.valueOf(failure.getMessage()), LoadException.detailOf(failure));
        LOG.warn(
                "Cache {} keeps the entries that it has, as its source can't be loaded: {}",
                sheet.name(),
                failure instanceof Rejection rejection
                        ? rejection.code() + "; its status says more"
                        : LoadException.detailOf(failure));
    }

    /** Keeps the shards for the load under way, or ends it if it has given no entry for too long. Returns whether there was one. */
    boolean watch() {
        Load current = load.get();
        if (current == null) {
            return false;
        }
        current.replacement.keepAlive();
        if (current.replacement.entries() != current.entriesSeen) {
            current.entriesSeen = current.replacement.entries();
            current.progressNanos = clock.nanos();
        } else if (clock.nanos() - current.progressNanos
                        > origin.longestSilence().toNanos()
                && load.compareAndSet(current, null)) {
            giveUp(current);
        }
        return true;
    }

    /**
     * Fails a load without waiting for its thread, as an interrupt does not end a read from a silent socket. If the thread
     * ever goes on, the shards refuse its entries.
     */
    private void giveUp(Load silent) {
        LoadException failure = reader.unreadable(new TimeoutException(
                "it has given nothing for " + origin.longestSilence().toSeconds() + " seconds"));
        try (Replacement replacement = silent.replacement) {
            noteFailure(replacement, failure);
        } finally {
            if (silent.outcome.completeExceptionally(failure)) {
                silent.thread.interrupt();
            }
        }
    }
}
