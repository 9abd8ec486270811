package io.cacheport.benchmarks;

/**
 * How fast something went.
 *
 * @param rate entries a second
 * @param p50 the median time of a message, in microseconds
 * @param p99 the 99th percentile of that time
 */
record Timing(double rate, double p50, double p99) {
    /** Returns a timing of messages as one of their entries. */
    Timing of(int entries) {
        return new Timing(rate * entries, p50, p99);
    }
}
