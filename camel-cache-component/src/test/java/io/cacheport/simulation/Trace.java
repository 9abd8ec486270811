package io.cacheport.simulation;

import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** What has happened in a run, with its simulated time. It takes the product's log too, in place of standard error. */
final class Trace implements AutoCloseable {
    private final Scheduler scheduler;
    private final PrintStream standardError = System.err;
    private final List<String> lines = new ArrayList<>();

    Trace(Scheduler scheduler) {
        this.scheduler = scheduler;
        System.setErr(new PrintStream(standardError) {
            @Override
            public void println(String line) {
                add(line);
            }
        });
    }

    synchronized void add(String what) {
        lines.add(String.format(Locale.ROOT, "%9.3f s  %s", scheduler.now() / 1e9, what));
    }

    synchronized String last(int most) {
        return String.join("\n", lines.subList(Math.max(lines.size() - most, 0), lines.size()));
    }

    @Override
    public void close() {
        System.setErr(standardError);
    }
}
