package io.cacheport.benchmarks;

import java.util.Arrays;

/** Timing by hand, for the cases that JMH does not run: five rounds, after two to warm up. */
final class Rounds {
    static final int COUNT = 7;

    private static final int TO_WARM_UP = 2;

    private Rounds() {}

    /** Returns the median of the rounds after the warm-up. */
    static double median(double[] rounds) {
        return medianOfAll(Arrays.copyOfRange(rounds, TO_WARM_UP, rounds.length));
    }

    static double medianOfAll(double... figures) {
        return Arrays.stream(figures).sorted().toArray()[figures.length / 2];
    }

    static double secondsSince(long nanos) {
        return (double) (System.nanoTime() - nanos) / 1e9;
    }
}
