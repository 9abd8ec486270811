package io.cacheport.shard;

import io.cacheport.time.Clock;
import org.jspecify.annotations.Nullable;

/**
 * The monotonic time of one copy of a shard, by which it forgets idle senders, old commits and abandoned snapshots.
 *
 * <p>A copy that is read from the wire or the database has no {@link ShardEnvironment} yet, and so no clock. Its time
 * stands at 0 until it is given one, which can only make it remember things for longer.
 */
public final class Uptime {
    private volatile @Nullable Clock clock;
    private volatile long origin;

    /** Lets the time run on by the clock of the copy's environment. */
    void runBy(Clock running) {
        origin = running.nanos() - nanos();
        clock = running;
    }

    public long nanos() {
        Clock running = clock;
        return running == null ? 0 : running.nanos() - origin;
    }
}
