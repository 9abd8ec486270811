package io.cacheport.shard;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * The callers that have waited long for held keys. No part is prepared ahead of them, so they can't starve. Only the owner
 * has the line, and a caller that falls silent loses its place.
 */
final class WaitingLine {
    private static final long SILENCE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Uptime uptime;

    /** When each ticket was last heard of, in the order in which they came. */
    @GuardedBy("this")
    private final Map<Long, Long> heard = new LinkedHashMap<>();

    WaitingLine(Uptime uptime) {
        this.uptime = uptime;
    }

    synchronized void stay(long ticket) {
        heard.put(ticket, uptime.nanos());
    }

    synchronized void leave(long ticket) {
        heard.remove(ticket);
    }

    /** Counts those who are ahead of a ticket, which are all if it is not in the line. */
    synchronized int aheadOf(long ticket) {
        int ahead = 0;
        if (!heard.isEmpty()) {
            long now = uptime.nanos();
            heard.values().removeIf(last -> now - last > SILENCE_NANOS);
            for (long other : heard.keySet()) {
                if (other == ticket) {
                    break;
                }
                ahead++;
            }
        }
        return ahead;
    }
}
