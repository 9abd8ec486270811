package io.cacheport.time;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes at most so many threads of a pool. Further tasks wait, and run in their order. */
final class LimitedExecutor implements Executor {
    private static final Logger LOG = LoggerFactory.getLogger(BackgroundTasks.class);

    private final Executor pool;
    private final Semaphore threads;
    private final Queue<Runnable> waiting = new ConcurrentLinkedQueue<>();

    LimitedExecutor(Executor pool, int threads) {
        this.pool = pool;
        this.threads = new Semaphore(threads);
    }

    @Override
    public void execute(Runnable task) {
        waiting.add(task);
        takeThread();
    }

    private void takeThread() {
        if (!waiting.isEmpty() && threads.tryAcquire()) {
            try {
                pool.execute(this::runWaiting);
            } catch (RejectedExecutionException e) {
                threads.release();
                LOG.debug("A task is not run, as the server is stopping", e);
            }
        }
    }

    /** An interrupt was meant for one task or for the pool, so the thread then goes back to the pool. */
    private void runWaiting() {
        try {
            for (Runnable task = waiting.poll();
                    task != null;
                    task = Thread.currentThread().isInterrupted() ? null : waiting.poll()) {
                task.run();
            }
        } finally {
            threads.release();
            takeThread(); // for a task that came while this thread was still counted
        }
    }
}
