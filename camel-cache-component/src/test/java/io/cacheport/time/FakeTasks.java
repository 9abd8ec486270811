package io.cacheport.time;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Runs background tasks on the test's thread, in the order in which they were made, and only when the test asks. */
public final class FakeTasks implements BackgroundTasks {
    private final Clock clock;
    private final List<Planned> planned = new ArrayList<>();

    public FakeTasks(Clock clock) {
        this.clock = clock;
    }

    /** Returns the tasks that are due or were nudged, and are not running, for a test that picks their order. */
    public List<Runnable> due() {
        return planned.stream()
                .filter(Planned::isDue)
                .<Runnable>map(task -> task::run)
                .toList();
    }

    /** Runs each task that is due, once. What a task throws goes to the test. */
    public void runDue() {
        due().forEach(Runnable::run);
    }

    @Override
    public Task every(Duration period, Runnable task) {
        Planned repeated = new Planned(period, task, true);
        planned.add(repeated);
        return repeated;
    }

    @Override
    public void after(Duration delay, Runnable task) {
        planned.add(new Planned(delay, task, false));
    }

    @Override
    public boolean help(Runnable work) {
        return false;
    }

    /** These run one at a time anyway. */
    @Override
    public BackgroundTasks limitedTo(int threads) {
        return this;
    }

    private final class Planned implements Task {
        private final Duration delay;
        private final Runnable task;
        private final boolean repeats;
        private Deadline next;
        private boolean isNudged;
        private boolean isRunning;

        Planned(Duration delay, Runnable task, boolean repeats) {
            this.delay = delay;
            this.task = task;
            this.repeats = repeats;
            this.next = clock.deadlineIn(delay);
        }

        boolean isDue() {
            return !isRunning && (isNudged || next.hasPassed());
        }

        void run() {
            if (!isDue() || !planned.contains(this)) {
                return;
            }
            if (!repeats) {
                stop();
            }
            isNudged = false;
            isRunning = true;
            next = clock.deadlineIn(delay);
            try {
                task.run();
            } finally {
                isRunning = false;
            }
        }

        @Override
        public void nudge() {
            isNudged = true;
        }

        @Override
        public boolean isBusy() {
            return isRunning || (isNudged && planned.contains(this));
        }

        @Override
        public void stop() {
            planned.remove(this);
        }

        @Override
        public void cancel() {
            stop();
        }
    }
}
