package io.cacheport.simulation;

import io.cacheport.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.function.BooleanSupplier;

/** A server's clock in simulated time. Its wall time is up to two seconds off. */
final class SimulatedClock implements Clock {
    static final long START_MILLIS = Instant.parse("2030-01-01T00:00:00Z").toEpochMilli();

    private final Scheduler scheduler;
    private final long skewMillis;

    SimulatedClock(Scheduler scheduler) {
        this.scheduler = scheduler;
        this.skewMillis = scheduler.between(-2000, 2000).toMillis();
    }

    @Override
    public long millis() {
        return START_MILLIS + skewMillis + scheduler.now() / 1_000_000;
    }

    @Override
    public long nanos() {
        return scheduler.now();
    }

    @Override
    public void pause(Duration time) {
        scheduler.sleep(time);
    }

    @Override
    public void beforeBlocking(BooleanSupplier mayGoOn) {
        scheduler.await(mayGoOn);
    }
}
