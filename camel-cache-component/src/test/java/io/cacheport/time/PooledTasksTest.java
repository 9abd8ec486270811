package io.cacheport.time;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class PooledTasksTest {
    private static final Duration NEVER = Duration.ofDays(1);

    @AutoClose("shutdownNow")
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();

    @AutoClose("shutdownNow")
    private final ExecutorService workers = Executors.newCachedThreadPool();

    private final BackgroundTasks tasks = new PooledTasks(timer, workers, IllegalStateException.class);
    private final AtomicInteger runs = new AtomicInteger();

    @Test
    void nudgesDuringARunBringOneMoreRunThoughTheFirstFails() {
        CompletableFuture<Boolean> mayEnd = new CompletableFuture<>();
        BackgroundTasks.Task task = tasks.every(NEVER, () -> {
            runs.incrementAndGet();
            mayEnd.join();
            throw new IllegalStateException("away");
        });
        task.nudge();
        await().until(() -> runs.get() == 1);

        task.nudge();
        task.nudge();
        mayEnd.complete(true);

        await().until(() -> !task.isBusy());
        assertThat(runs).hasValue(2);
    }

    @Test
    void limitedTasksWaitForAThreadOfTheirOwnLineAndHoldUpNoOtherLine() {
        Semaphore gate = new Semaphore(0);
        BackgroundTasks slow = tasks.limitedTo(2);
        for (int task = 0; task < 5; task++) {
            slow.after(Duration.ZERO, () -> {
                runs.incrementAndGet();
                gate.acquireUninterruptibly();
                throw new IllegalStateException("away");
            });
        }
        try {
            CompletableFuture<Boolean> other = new CompletableFuture<>();
            tasks.limitedTo(2).after(Duration.ZERO, () -> other.complete(true));
            await().until(() -> other.isDone() && gate.getQueueLength() >= 2);
            assertThat(runs).hasValue(2);
        } finally {
            gate.release(5);
        }

        await().until(() -> runs.get() == 5);
    }

    @Test
    void aTaskThatHangsHoldsUpNoOtherAndEndsWhenItIsCancelled() {
        BackgroundTasks.Task hanging = tasks.every(Duration.ofMillis(1), () -> {
            runs.incrementAndGet();
            while (!Thread.currentThread().isInterrupted()) {
                Clock.SYSTEM.pause(NEVER);
            }
        });
        await().until(() -> runs.get() == 1);
        CompletableFuture<Boolean> other = new CompletableFuture<>();
        tasks.after(Duration.ZERO, () -> other.complete(true));
        await().until(other::isDone);

        hanging.cancel();

        await().until(() -> !hanging.isBusy());
        assertThat(runs).hasValue(1);
    }
}
