package io.cacheport.camel.kafka;

import io.cacheport.store.StoreException;
import io.cacheport.time.Clock;
import io.cacheport.time.Deadline;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The writes of one consumer that wait for their cache, on any threads. */
final class WaitingWrites {
    private static final Logger LOG = LoggerFactory.getLogger(WaitingWrites.class);

    /** The first pause between two tries, and how often a longer one looks for a reason to give up. */
    private static final Duration STEP = Duration.ofMillis(25);

    private static final int MOST_DOUBLINGS = 5;

    private final String topic;
    private final Clock clock;
    private final BooleanSupplier isStopping;
    private final AtomicInteger count = new AtomicInteger();
    private final AtomicBoolean isOutage = new AtomicBoolean();

    WaitingWrites(String topic, Clock clock, BooleanSupplier isStopping) {
        this.topic = topic;
        this.clock = clock;
        this.isStopping = isStopping;
    }

    boolean isEmpty() {
        return count.get() == 0;
    }

    /**
     * Pauses after a failed try, and returns whether to try again. A write waits from its first failure until {@link #end}.
     *
     * @param failures how many of its tries have failed, from 1
     */
    boolean pause(StoreException failure, int failures, BooleanSupplier isGivenUp) {
        if (failures == 1) {
            count.incrementAndGet();
        }
        if (!isOutage.getAndSet(true)) {
            LOG.warn("Records of {} wait, and their offsets are not committed: {}", topic, failure.getMessage());
        }
        Deadline next = clock.deadlineIn(STEP.multipliedBy(1L << Math.min(failures - 1, MOST_DOUBLINGS)));
        while (!Thread.currentThread().isInterrupted() && !isStopping.getAsBoolean() && !isGivenUp.getAsBoolean()) {
            if (next.hasPassed()) {
                return true;
            }
            clock.pause(STEP);
        }
        return false;
    }

    /** Takes note that a write waits no longer, because it got through or was given up. */
    void end(boolean gotThrough) {
        if (count.decrementAndGet() == 0 && gotThrough && isOutage.getAndSet(false)) {
            LOG.info("Records of {} wait no longer", topic);
        }
    }
}
