package io.cacheport.store;

import io.cacheport.shard.Call;
import io.cacheport.shard.Position;
import io.cacheport.shard.Response;
import io.cacheport.shard.Shard;
import io.cacheport.shard.ShardEnvironment;
import io.cacheport.store.journal.DatabaseRecovery;
import io.cacheport.store.journal.Journal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs calls on the caller's thread, on a shard that no other server sees and that never moves: that of a
 * {@code "scope": "node"} cache, or any on the private member. No answer can be lost on the way, so nothing is retried.
 */
final class LocalTransport implements Journal.Owner {
    private final Shard shard;
    private final ShardEnvironment environment;
    private final Runnable checkRunning;
    private volatile boolean isTakenOver;

    LocalTransport(Shard shard, ShardEnvironment environment, Runnable checkRunning) {
        this.shard = shard;
        this.environment = environment;
        this.checkRunning = checkRunning;
        shard.charge(environment);
    }

    /** Reads a persistent shard from its database, in a new term. */
    static LocalTransport restore(
            Function<Position, DatabaseRecovery> database, ShardEnvironment environment, Runnable checkRunning) {
        List<Shard> read = new ArrayList<>();
        try {
            DatabaseRecovery recovery = database.apply(Position.NONE);
            recovery.begin(recovery.term() + 1, true, read::add);
            read.get(0).resume(recovery.term() + 1, environment);
        } catch (RetryLater e) {
            throw takenOver(e);
        }
        return new LocalTransport(read.get(0), environment, checkRunning);
    }

    private static StoreException takenOver(@Nullable Throwable cause) {
        return new StoreException(
                StoreException.Kind.MISCONFIGURED,
                "Another server has taken this one's caches over in the database; stop one of the two, and give each a database of its own",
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
        checkRunning.run();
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
