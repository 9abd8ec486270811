package io.cacheport.store.roster;

import io.cacheport.store.Membership;
import io.cacheport.time.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/**
 * Until when a member may serve, and whom it has heard. All times are readings of the member's own monotonic clock. Its
 * decider's lock guards all but {@link #lapses}.
 *
 * <p>It goes by when a heartbeat arrived. Hazelcast's own protection compares the sender's time with the local clock, so
 * two seconds between clocks, or one late heartbeat before the master changes, make a majority look absent.
 */
final class ServingLease {
    /** Fewer heartbeats than the others miss before they go on without a silent member. */
    private static final int MISSED_HEARTBEATS = 3;

    private final Clock clock;
    private final long lengthNanos;
    private final Map<String, Long> heard = new HashMap<>();
    private volatile long lapses;
    private volatile long until;

    ServingLease(Duration heartbeat, Clock clock) {
        this.clock = clock;
        this.lengthNanos = heartbeat.toNanos() * MISSED_HEARTBEATS;
        this.until = clock.nanos();
    }

    void hear(String seat) {
        long now = clock.nanos();
        heard.values().removeIf(time -> now - time >= lengthNanos);
        heard.put(seat, now);
    }

    /** Returns the seats that have been heard lately. */
    Collection<String> heard() {
        return heard.keySet();
    }

    /** Returns for how many more nanoseconds {@code needed} of some seats count as heard. */
    long hearsFor(Collection<String> seats, int needed) {
        if (needed <= 0) {
            return Long.MAX_VALUE / 2;
        }
        long now = clock.nanos();
        return seats.stream()
                .map(heard::get)
                .filter(Objects::nonNull)
                .map(time -> now - time)
                .sorted()
                .skip(needed - 1L)
                .findFirst()
                .map(age -> lengthNanos - age)
                .orElse(0L);
    }

    long lengthNanos() {
        return lengthNanos;
    }

    /** Returns the nanoseconds that are left, which are negative after the end. */
    long left() {
        return until - clock.nanos();
    }

    /** Lets the lease end at a time. A time that was counted from an earlier reading of the clock is on the safe side. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // under the decider's lock
    void endAt(long nanos) {
        if (left() <= 0) {
            lapses++;
        }
        until = nanos;
    }

    /** Ends the lease now. */
    void end() {
        endAt(clock.nanos());
    }

    /**
     * See {@link Membership#lapses}. A new lease does not undo a lapse: a member that wakes reads heartbeats that were sent
     * before the others dropped it.
     */
    long lapses() {
        return left() <= 0 ? Membership.LAPSED : lapses;
    }
}
