package io.cacheport.time;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Tells the time, and lets a thread pause. */
public interface Clock {
    /** The clock of the operating system. Only the classes that {@code ArchitectureTest} lists may name it. */
    @SuppressWarnings("ClassInitializationDeadlock") // nothing else loads SystemClock
    Clock SYSTEM = new SystemClock();

    /** Returns the wall time, in milliseconds since 1970. It jumps when the clock is set. */
    long millis();

    /** Returns the monotonic time, which measures intervals. Only the difference of two readings has a meaning. */
    long nanos();

    /** Pauses this thread. It may return early, and does so at an interrupt, which stays set. */
    void pause(Duration time);

    /**
     * Pauses this thread, for a caller who gives up at an interrupt.
     *
     * @throws InterruptedException if it was interrupted, before or meanwhile
     */
    default void pauseInterruptibly(Duration time) throws InterruptedException {
        pause(time);
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
    }

    /**
     * Says that this thread is about to wait for another, which may itself be pausing or calling out. A simulation runs
     * one thread at a time, so its clock runs the others until the wait would end at once. No other clock does anything.
     */
    default void beforeBlocking(BooleanSupplier mayGoOn) {}

    /** Returns the monotonic time that has passed since a reading of {@link #nanos}. */
    default Duration since(long nanos) {
        return Duration.ofNanos(nanos() - nanos);
    }

    /** Returns the deadline that is this long from now. */
    default Deadline deadlineIn(Duration time) {
        return new Deadline(this, nanos() + time.toNanos());
    }
}
