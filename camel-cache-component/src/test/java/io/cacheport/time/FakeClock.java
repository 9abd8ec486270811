package io.cacheport.time;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** A clock that stands still until a test moves it. A pause moves it too, and takes no real time. */
public class FakeClock implements Clock {
    private final AtomicLong nanos = new AtomicLong();
    private volatile long millisAtZero;

    /** Starts at a wall time. */
    public FakeClock(long millis) {
        millisAtZero = millis;
    }

    /** Lets time pass. */
    public void advance(Duration time) {
        nanos.addAndGet(time.toNanos());
    }

    /** Sets the wall time, as an operator might. No time passes. */
    public void set(long millis) {
        millisAtZero = millis - nanos.get() / 1_000_000;
    }

    @Override
    public long millis() {
        return millisAtZero + nanos.get() / 1_000_000;
    }

    @Override
    public long nanos() {
        return nanos.get();
    }

    @Override
    public void pause(Duration time) {
        advance(time);
    }
}
