package io.cacheport.store;

import io.cacheport.time.Clock;
import java.time.Duration;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Repeats a call to the cluster, with backoff and jitter, while the cluster is recovering from a change. */
public final class Retries {
    public static final String SHUT_DOWN = "Hazelcast has shut down";
    public static final String NO_MAJORITY =
            "this server does not see a majority of its cluster, or the database has given it no leave to serve";

    /** Well inside the time for which a shard remembers a numbered call. */
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    /** A majority can look absent for a moment while a member's death is being agreed on. */
    private static final Duration PATIENCE_IN_MINORITY = Duration.ofSeconds(2);

    private static final Duration PAUSE = Duration.ofMillis(50);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(1);

    private final ClusterLink cluster;
    private final Clock clock;
    private final RandomGenerator jitter;

    /** {@code jitter} spreads the retries, and must be safe for several threads. */
    public Retries(ClusterLink cluster, Clock clock, RandomGenerator jitter) {
        this.cluster = cluster;
        this.clock = clock;
        this.jitter = jitter;
    }

    /**
     * Makes a call that is safe to repeat.
     *
     * @throws StoreException if it still fails after half a minute, or this side of the cluster is a minority
     */
    public <T> T call(Supplier<T> call) {
        long firstFailure = 0;
        for (int failures = 0; ; failures++) {
            try {
                return call.get();
            } catch (RuntimeException e) {
                firstFailure = failures == 0 ? clock.nanos() : firstFailure;
                pauseOrThrow(e, clock.since(firstFailure));
            }
        }
    }

    private void pauseOrThrow(RuntimeException e, Duration waited) {
        ClusterLink.Failure failure = e instanceof RetryLater ? ClusterLink.Failure.TRANSIENT : cluster.failureOf(e);
        if (failure == ClusterLink.Failure.OTHER) {
            throw e;
        }
        if (failure == ClusterLink.Failure.UNREADABLE) {
            throw new StoreException(
                    StoreException.Kind.MISCONFIGURED,
                    "The servers can't read each other's messages: " + e.getMessage(),
                    e);
        }
        boolean minority = failure == ClusterLink.Failure.MINORITY;
        if (!mayRecover() || waited.compareTo(minority ? PATIENCE_IN_MINORITY : PATIENCE) > 0) {
            throw unreachable(minority ? NO_MAJORITY : String.valueOf(e.getMessage()), e);
        }
        // The pauses grow, or the retries would take the cores from the moves that they are waiting for.
        long pause = Math.min(PAUSE.toNanos() + waited.toNanos() / 8, LONGEST_PAUSE.toNanos());
        clock.pause(Duration.ofNanos(jitter.nextLong(2 * pause)));
    }

    private boolean mayRecover() {
        return cluster.isRunning() && !Thread.currentThread().isInterrupted();
    }

    /** Returns the failure of a call that has not got through. */
    public static StoreException unreachable(String why, @Nullable Throwable cause) {
        return new StoreException(StoreException.Kind.UNAVAILABLE, "The store can't be reached: " + why, cause);
    }
}
