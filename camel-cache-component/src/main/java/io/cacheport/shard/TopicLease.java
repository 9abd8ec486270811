package io.cacheport.shard;

import com.google.errorprone.annotations.concurrent.GuardedBy;

/**
 * Says which server reads a table's topic. It only saves work, as {@link TopicCommand.Advance} is safe with any number of
 * readers. So the owner alone keeps it, and an idle table makes no commits for it.
 */
final class TopicLease {
    /** A reader renews its lease every second. */
    private static final long MILLIS = 3000;

    @GuardedBy("this")
    private long reader;

    @GuardedBy("this")
    private long renewedAt;

    /** Takes or renews the lease, and returns false if another reader has it. */
    synchronized boolean hold(long wanting, long now) {
        if (wanting != reader && Math.abs(now - renewedAt) <= MILLIS) {
            return false;
        }
        reader = wanting;
        renewedAt = now;
        return true;
    }
}
