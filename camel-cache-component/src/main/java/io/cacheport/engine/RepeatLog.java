package io.cacheport.engine;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.cacheport.time.Clock;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs a long run of repeats, once. Whoever replays a topic to rebuild a table sees it run through, and would otherwise
 * not learn why the table stays as it was. Only a pause ends a run, as other senders may write in between.
 */
final class RepeatLog {
    private static final Logger LOG = LoggerFactory.getLogger(RepeatLog.class);
    private static final long LONG_RUN = 1000;
    private static final long PAUSE_NANOS = Duration.ofMinutes(1).toNanos();

    private final String cache;
    private final Clock clock;

    @GuardedBy("this")
    private long run;

    @GuardedBy("this")
    private long latest;

    RepeatLog(String cache, Clock clock) {
        this.cache = cache;
        this.clock = clock;
    }

    synchronized void repeated(long times) {
        long now = clock.nanos();
        long before = now - latest > PAUSE_NANOS ? 0 : run;
        run = before + times;
        latest = now;
        if (before < LONG_RUN && run >= LONG_RUN) {
            LOG.warn(
                    "Cache {} has had a run of {} repeats, and does not apply them again. That is right after a restart."
                            + " To rebuild the cache from a replay, first send to its clear port with forgetIds=true",
                    cache,
                    run);
        }
    }
}
