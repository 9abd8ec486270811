package io.cacheport.store;

import static java.util.Objects.requireNonNull;

import io.cacheport.shard.Call;
import io.cacheport.shard.Position;
import io.cacheport.shard.Response;
import io.cacheport.shard.Shard;
import io.cacheport.shard.ShardEnvironment;
import io.cacheport.store.journal.DatabaseRecovery;
import io.cacheport.store.journal.Journal;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs calls on the caller's thread, on a shard that no other server sees and that never moves: that of a
 * {@code "scope": "node"} cache, or any on a server with no cluster. No answer can be lost on the way, so nothing is retried.
 */
final class LocalTransport implements Journal.Owner {
    private final Shard shard;
    private final ShardEnvironment environment;
    private final Deployment deployment;
    private volatile boolean isTakenOver;

    LocalTransport(Shard shard, ShardEnvironment environment, Deployment deployment) {
        this.shard = shard;
        this.environment = environment;
        this.deployment = deployment;
        shard.charge(environment);
    }

    /** Returns a persistent shard in a new term: the one that is running, or else the one that its database has. */
    static Shard resume(
            @Nullable Shard running, Function<Position, DatabaseRecovery> database, ShardEnvironment environment) {
        AtomicReference<@Nullable Shard> shard = new AtomicReference<>(running);
        Position held = running == null ? Position.NONE : running.position();
        try {
            DatabaseRecovery recovery = database.apply(held);
            long term = Math.max(recovery.term(), held.term()) + 1;
            recovery.begin(term, true, shard::set);
            requireNonNull(shard.get()).resume(term, environment);
        } catch (RetryLater e) {
            throw takenOver(e);
        }
        return requireNonNull(shard.get());
    }

    private static StoreException takenOver(@Nullable Throwable cause) {
        return new StoreException(
                StoreException.Kind.MISCONFIGURED,
                "Another server has taken this one's caches over in the database; stop one of the two, or let them share their caches: give each join=database (--join database)",
                cause);
    }

    @Override
    public void beginTerm() {
        isTakenOver = true;
        throw takenOver(null);
    }

    @Override
    public boolean isWithinReach() {
        return true;
    }

    @Override
    public Response send(Call call) {
        deployment.checkRunning();
        if (isTakenOver) {
            throw takenOver(null);
        }
        return shard.run(call, environment);
    }

    @Override
    public void close() {
        shard.release();
    }
}
