package io.cacheport.time;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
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

/** Runs background tasks on the threads of a pool, each for as long as it takes. */
public final class PooledTasks implements BackgroundTasks {
    private static final Logger LOG = LoggerFactory.getLogger(BackgroundTasks.class);

    private static final int MOST_HELPERS = 32;

    private final Semaphore helpers = new Semaphore(MOST_HELPERS);
    private final ScheduledExecutorService timer;
    private final Executor workers;
    private final Class<? extends RuntimeException> expected;

    /**
     * Uses two pools, which the caller shuts down.
     *
     * @param timer only hands tasks over
     * @param workers has a thread for every task
     * @param expected the failures of a task that deserve no warning, such as a store that is out of reach
     */
    public PooledTasks(ScheduledExecutorService timer, Executor workers, Class<? extends RuntimeException> expected) {
        this.timer = timer;
        this.workers = workers;
        this.expected = expected;
    }

    @Override
    public Task every(Duration period, Runnable task) {
        Repeated repeated = new Repeated(task);
        repeated.ticks = timer.scheduleWithFixedDelay(
                repeated::tick, period.toMillis(), period.toMillis(), TimeUnit.MILLISECONDS);
        return repeated;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // the task's failure is logged
    public void after(Duration delay, Runnable task) {
        try {
            timer.schedule(new Repeated(task)::nudge, delay.toMillis(), TimeUnit.MILLISECONDS);
        } catch (RejectedExecutionException e) {
            LOG.debug("A task is not run, as the server is stopping", e);
        }
    }

    @Override
    public boolean help(Runnable task) {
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

    @Override
    public BackgroundTasks limitedTo(int threads) {
        return new PooledTasks(timer, new LimitedExecutor(workers, threads), expected);
    }

    private final class Repeated implements Task {
        private static final int IDLE = 0;
        private static final int RUNNING = 1;
        private static final int RUNNING_AND_DUE = 2;

        private final Runnable task;
        private final AtomicInteger state = new AtomicInteger();
        private volatile @Nullable Future<?> ticks;
        private volatile boolean stopped;

        @GuardedBy("this")
        private @Nullable Thread runner;

        Repeated(Runnable task) {
            this.task = task;
        }

        /**
         * Unlike a nudge, a tick skips a task that is running. Otherwise a task that is slower than its period would
         * never rest.
         */
        void tick() {
            if (state.get() == IDLE) {
                nudge();
            }
        }

        @Override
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
                    setRunner(Thread.currentThread());
                    if (!stopped) {
                        task.run();
                    }
                } catch (RuntimeException e) {
                    LOG.atLevel(stopped || expected.isInstance(e) ? Level.DEBUG : Level.WARN)
                            .setCause(e)
                            .log("A task in the background has failed, and will be run again");
                } catch (Error e) {
                    state.set(IDLE);
                    throw e;
                } finally {
                    setRunner(null);
                }
            } while (!state.compareAndSet(RUNNING, IDLE));
        }

        @Override
        public boolean isBusy() {
            return state.get() != IDLE;
        }

        @Override
        public void stop() {
            stopped = true;
            requireNonNull(ticks).cancel(false);
        }

        @Override
        public synchronized void cancel() {
            stop();
            if (runner != null) {
                runner.interrupt();
            }
        }

        private synchronized void setRunner(@Nullable Thread thread) {
            runner = thread;
        }
    }
}
