package io.cacheport.simulation;

import io.cacheport.store.StoreException;
import io.cacheport.time.BackgroundTasks;
import java.time.Duration;

/** Runs a server's background tasks as strands. Any failure but a {@link StoreException} fails the simulation. */
record SimulatedTasks(Scheduler scheduler, Machine machine) implements BackgroundTasks {
    @Override
    public Task every(Duration period, Runnable work) {
        Task task = new Repeated(work);
        scheduler.every(period, machine, task::nudge);
        return task;
    }

    @Override
    public void after(Duration delay, Runnable work) {
        scheduler.after(delay, machine, new Repeated(work)::nudge);
    }

    @Override
    public boolean help(Runnable work) {
        return false;
    }

    @Override
    public BackgroundTasks limitedTo(int threads) {
        return this; // the scheduler decides which task runs when, so a limit would only hide orders from it
    }

    private final class Repeated implements Task {
        private final Runnable work;
        private boolean isDue;
        private boolean isBusy;
        private boolean isStopped;

        Repeated(Runnable work) {
            this.work = work;
        }

        @Override
        public void nudge() {
            isDue = true;
            if (!isBusy && !isStopped) {
                isBusy = true;
                scheduler.start(machine, this::run);
            }
        }

        private void run() {
            while (isDue && !isStopped) {
                isDue = false;
                Server.succeeds(work);
            }
            isBusy = false;
        }

        @Override
        public boolean isBusy() {
            return isBusy;
        }

        @Override
        public void stop() {
            isStopped = true;
        }

        @Override
        public void cancel() {
            stop(); // a strand has no interrupts, so it acts as a run that ignores one
        }
    }
}
