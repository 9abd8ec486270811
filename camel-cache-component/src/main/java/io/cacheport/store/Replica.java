package io.cacheport.store;

import io.cacheport.memory.MemoryBudget;
import io.cacheport.shard.Call;
import io.cacheport.shard.Command;
import io.cacheport.shard.CopyCommand;
import io.cacheport.shard.CopyScope;
import io.cacheport.shard.Effect;
import io.cacheport.shard.Response;
import io.cacheport.shard.Restoration;
import io.cacheport.shard.Shard;
import io.cacheport.shard.ShardEnvironment;
import io.cacheport.time.BackgroundTasks;
import io.cacheport.time.Clock;
import io.cacheport.time.Deadline;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This server's whole copy of a replicated shard, which answers lookups.
 *
 * <p>The copy starts from an image, and several times a second follows the commits that the owner has made since. It is
 * used only while the last such poll began less than a second ago, by a clock that runs on when the process is frozen,
 * and only if it has every commit of this server's own calls. Otherwise a lookup goes to the owner, as it does for any
 * cluster's shard. So a copy that is behind, missing or too large for the heap costs speed, and nothing else.
 *
 * <p>A clear leaves a gap in the owner's commits, as a new table does, and so the copy is dropped and made again.
 */
final class Replica implements ForwardingTransport {
    private static final Logger LOG = LoggerFactory.getLogger(Replica.class);
    private static final Duration PERIOD = Duration.ofMillis(200);
    private static final long FRESH_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final Duration ROOM_AGAIN = Duration.ofSeconds(30);
    private static final Call MEASURE = new Call(new Command.Measure());

    /**
     * A copy that may be used.
     *
     * @param asOf the start of the last poll that found the copy up to date
     * @param missedChanges how many changes this server had heard of by then that the copy may have lacked
     */
    private record Fresh(Shard copy, long asOf, long missedChanges) {}

    private final Transport owner;
    private final String cache;
    private final Clock clock;
    private final ShardEnvironment environment;
    private final AtomicLong missedChanges = new AtomicLong();

    /** The time of the last clear whose entries this replica is known to answer no more. */
    private final AtomicLong clearedAt = new AtomicLong();

    private final BackgroundTasks.Task following;
    private volatile @Nullable Fresh fresh;
    private volatile @Nullable Shard copy;
    private volatile boolean closed;

    /** How far the owner's clock is ahead, as entries expire by the owner's clock. */
    private volatile long clockAhead;

    private Deadline noRoomUntil;

    Replica(Transport owner, String cache, MemoryBudget budget, Clock clock, BackgroundTasks tasks) {
        this.owner = owner;
        this.cache = cache;
        this.clock = clock;
        this.noRoomUntil = clock.deadlineIn(Duration.ZERO);
        this.environment = new ShardEnvironment(budget, false, new OwnersClock());
        this.following = tasks.every(PERIOD, this::catchUp);
    }

    @Override
    public Transport delegate() {
        return owner;
    }

    @Override
    public Response send(Call call) {
        if (call.command().changes() || call.id() != null) {
            return change(() -> owner.send(call));
        }
        Fresh usable = fresh;
        if (usable != null && call.command() instanceof Command.Apply && usable.missedChanges == missedChanges.get()) {
            Response response = usable.copy.run(call, environment);
            // Check the age after the lookup, as the process may have been frozen at any point before.
            if (clock.nanos() - usable.asOf < FRESH_NANOS
                    && !(response instanceof Response.Stale || response instanceof Response.Unloaded)) {
                return response;
            }
        }
        return owner.send(call);
    }

    @Override
    public Supplier<Response> enlist(Call call, CallBatch batch) {
        if (!call.command().changes() && call.id() == null) {
            return () -> send(call);
        }
        Supplier<Response> rest = owner.enlist(call, batch);
        return () -> change(rest);
    }

    private Response change(Supplier<Response> call) {
        boolean isInCopy = false;
        long cleared = 0;
        try {
            Response response = call.get();
            if (response instanceof Response.Applied applied) {
                Shard current = copy;
                isInCopy = current != null && current.followAsReplica(applied, environment);
                cleared = applied.commit().effect() instanceof Effect.Clearance
                        ? applied.commit().time()
                        : 0;
            } else {
                isInCopy = !(response instanceof Response.AppliedEarlier);
            }
            return response;
        } finally {
            if (!isInCopy) {
                outdateReplica();
                noteClear(cleared);
            }
        }
    }

    @Override
    public void outdateReplica() {
        missedChanges.incrementAndGet();
        following.nudge();
    }

    private void noteClear(long time) {
        clearedAt.accumulateAndGet(time, Math::max);
    }

    @Override
    public OptionalLong replicaClearedAt() {
        return OptionalLong.of(clearedAt.get());
    }

    private void catchUp() {
        Shard current = copy;
        if (current == null) {
            current = fetch();
        }
        if (current == null) {
            return;
        }
        long began = clock.nanos();
        long missed = missedChanges.get();
        Response response = owner.send(new Call(new CopyCommand.ReadCommits(current.position(), CopyScope.TABLE)));
        if (response instanceof Response.Commits since) {
            if (since.hasGap() || environment.budget().roomInCluster(0) < 0) {
                drop();
                following.nudge();
                return;
            }
            for (Response.Applied commit : since.commits()) {
                current.follow(commit, environment);
            }
            clockAhead = since.time() - clock.millis();
            fresh = new Fresh(current, began, missed);
        }
    }

    /** Makes a new copy, and returns it; or null if the heap has no room for one. */
    private @Nullable Shard fetch() {
        if (!(owner.send(MEASURE) instanceof Response.Measured measured)) {
            return null;
        }
        noteClear(measured.clearedAt()); // with no copy, lookups go to the owner
        if (!noRoomUntil.hasPassed()) {
            return null;
        }
        if (measured.bytes() > environment.budget().roomInCluster(0)) {
            LOG.warn(
                    "This server has no room for a copy of cache {}, so its lookups go to the shard's owner; raise -Xmx",
                    cache);
            noRoomUntil = clock.deadlineIn(ROOM_AGAIN);
            return null;
        }
        try {
            Shard made = new Restoration(new ImagePieces(owner, CopyScope.TABLE).asInput()).finish();
            made.charge(environment);
            noteClear(((Response.Measured) made.run(MEASURE, environment)).clearedAt());
            copy = made;
            if (closed) {
                drop();
            }
            return made;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void drop() {
        Shard dropped = copy;
        fresh = null;
        copy = null;
        if (dropped != null) {
            dropped.release();
        }
    }

    @Override
    public void close() {
        closed = true;
        following.stop();
        drop();
        owner.close();
    }

    /** This server's clock, set to the owner's wall time. */
    private final class OwnersClock implements Clock {
        @Override
        public long millis() {
            return clock.millis() + clockAhead;
        }

        @Override
        public long nanos() {
            return clock.nanos();
        }

        @Override
        public void pause(Duration time) {
            clock.pause(time);
        }
    }
}
