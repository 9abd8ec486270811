package io.cacheport.time;

/** An instant of a clock's monotonic time, from {@link Clock#deadlineIn}. Setting the wall time does not move it. */
public final class Deadline {
    private final Clock clock;
    private final long nanos;

    Deadline(Clock clock, long nanos) {
        this.clock = clock;
        this.nanos = nanos;
    }

    /** Whether the clock has reached the deadline. */
    public boolean hasPassed() {
        return nanosLeft() <= 0;
    }

    /** Returns the time until then, which is negative afterwards. */
    public long nanosLeft() {
        return nanos - clock.nanos();
    }
}
