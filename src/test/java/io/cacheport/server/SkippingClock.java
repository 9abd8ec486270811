package io.cacheport.server;

import io.cacheport.time.Clock;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** The system's clock, plus the time that a test has skipped. It suits a test that has real threads. */
public final class SkippingClock implements Clock {
    private final AtomicLong skippedNanos = new AtomicLong();

    /** Lets time pass at once. */
    public void skip(Duration time) {
        skippedNanos.addAndGet(time.toNanos());
    }

    @Override
    public long millis() {
        return SYSTEM.millis() + skippedNanos.get() / 1_000_000;
    }

    @Override
    public long nanos() {
        return SYSTEM.nanos() + skippedNanos.get();
    }

    @Override
    public void pause(Duration time) {
        SYSTEM.pause(time);
    }
}
