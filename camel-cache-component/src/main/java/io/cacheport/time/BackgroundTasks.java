package io.cacheport.time;

import java.time.Duration;

/** Runs what a server does in the background. A task that blocks holds up no other, but in a {@linkplain #limitedTo line}. */
public interface BackgroundTasks {
    /** Runs a task once in each period, and never twice at a time. If it fails, it is run again the next time. */
    Task every(Duration period, Runnable task);

    /** Runs a task once, after a delay, unless the server has stopped by then. */
    void after(Duration delay, Runnable task);

    /** Offers work that the caller could also do, and returns whether another thread has taken it. */
    boolean help(Runnable work);

    /**
     * Returns tasks of which only so many run at a time, while the others wait in line. Those that block can hold up the
     * rest of that line, and nothing else.
     */
    BackgroundTasks limitedTo(int threads);

    /** A task that is run again and again. */
    interface Task {
        /** Runs the task now, or once more if it is running. */
        void nudge();

        /** Whether the task is running, or about to. */
        boolean isBusy();

        /** Ends the task's schedule. A run that is under way goes on. */
        void stop();

        /** Ends the task's schedule, and interrupts a run that is under way. */
        void cancel();
    }
}
