package io.cacheport.time;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** The system's clock, plus the time that a test has skipped. It suits a test that has real threads. */
public final class SkippingClock implements Clock {
    private final AtomicLong skippedNanos = new AtomicLong();
    private volatile Thread hurried;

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

    /** Runs a call that is to time out, and skips its pauses. Those of other threads take their real time. */
    public void hurry(Runnable call) {
        hurried = Thread.currentThread();
        try {
            call.run();
        } finally {
            hurried = null;
        }
    }

    @Override
    public void pause(Duration time) {
        if (Thread.currentThread().equals(hurried)) {
            skip(time);
        } else {
            SYSTEM.pause(time);
        }
    }
}
