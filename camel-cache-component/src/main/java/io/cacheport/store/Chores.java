package io.cacheport.store;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Runs what a server does in the background, each thing on a thread of its own for as long as it takes.
 */
public final class Chores {
    private static final Logger LOG = LoggerFactory.getLogger(Chores.class);

    private static final int MOST_HELPERS = 32;

    private final Semaphore helpers = new Semaphore(MOST_HELPERS);
    private final ScheduledExecutorService timer;
    private final Executor workers;

    /** Takes a timer, which only hands work over, and workers that have a thread for every task. */
    public Chores(ScheduledExecutorService timer, Executor workers) {
        this.timer = timer;
        this.workers = workers;
    }

    /**
     * Runs a task once in each period, and never twice at a time. If it fails, it is simply run again the next time.
     */
    public Chore every(Duration period, Runnable task) {
        Chore chore = new Chore(workers, task);
        chore.ticks =
                timer.scheduleWithFixedDelay(chore::nudge, period.toMillis(), period.toMillis(), TimeUnit.MILLISECONDS);
        return chore;
    }

    /**
     * Runs a task for a caller who could do it too, unless enough threads are at such tasks. Returns whether it will.
     */
    boolean help(Runnable task) {
        if (!helpers.tryAcquire()) {
            return false;
        }
        try {
            workers.execute(() -> {
                try {
                    task.run();
                } finally {
                    helpers.release();
                }
            });
            return true;
        } catch (RejectedExecutionException e) {
            helpers.release();
            return false;
        }
    }

    /** A task that is run again and again. */
    public static final class Chore {
        private static final int IDLE = 0;
        private static final int RUNNING = 1;
        private static final int RUNNING_AND_DUE = 2;

        private final Executor workers;
        private final Runnable task;
        private final AtomicInteger state = new AtomicInteger();
        private volatile @Nullable Future<?> ticks;
        private volatile boolean stopped;

        private Chore(Executor workers, Runnable task) {
            this.workers = workers;
            this.task = task;
        }

        /** Has it run now, or once more if it is running. */
        public void nudge() {
            if (state.get() != RUNNING_AND_DUE && !stopped && state.getAndSet(RUNNING_AND_DUE) == IDLE) {
                try {
                    workers.execute(this::run);
                } catch (RejectedExecutionException e) {
                    state.set(IDLE);
                }
            }
        }

        private void run() {
            do {
                state.set(RUNNING);
                try {
                    if (!stopped) {
                        task.run();
                    }
                } catch (StoreException e) {
                    LOG.debug("A task in the background can't reach the store, and will be run again", e);
                } catch (RuntimeException e) {
                    LOG.atLevel(stopped ? Level.DEBUG : Level.WARN)
                            .setCause(e)
                            .log("A task in the background has failed, and will be run again");
                } catch (Error e) {
                    state.set(IDLE);
                    throw e;
                }
            } while (!state.compareAndSet(RUNNING, IDLE));
        }

        /** Whether it is running, or about to. */
        public boolean isBusy() {
            return state.get() != IDLE;
        }

        /** Has it run no more. A run that is under way goes on. */
        public void stop() {
            stopped = true;
            requireNonNull(ticks).cancel(false);
        }
    }
}
