package io.cacheport.benchmarks;

import java.util.Arrays;
import java.util.Random;
import java.util.function.IntSupplier;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** The keys that a cache is asked for, made from a seed and scaled to its size. */
enum Trace {
    /** Zipf's law with the exponent 0.9, over 20 times the size. */
    SKEWED,
    /** The same with 0.7, over 50 times the size. */
    MILDLY_SKEWED,
    /** A loop over a tenth more keys than fit. */
    TIGHT_LOOP,
    /** A loop over three times the size. */
    WIDE_LOOP,
    /** Skewed keys, mixed evenly with a loop over twice the size. */
    LOOP_AMID_SKEW,
    /** Skewed keys, and again and again a scan of three times the size that never comes back. */
    SCANS,
    /** Skewed keys, which are all replaced by others again and again. */
    PHASES,
    /** Skewed keys, of which the newest is the most popular. */
    NEWS,
    /** A bell of keys that moves on steadily. */
    DRIFT;

    /** Above every skewed key. */
    private static final int OTHERS = 1 << 28;

    int[] keys(int size) {
        Random random = new Random(size);
        IntSupplier skewed = this == MILDLY_SKEWED ? zipf(50 * size, 0.7, random) : zipf(20 * size, 0.9, random);
        IntUnaryOperator key = switch (this) {
            case SKEWED, MILDLY_SKEWED -> at -> skewed.getAsInt();
            case TIGHT_LOOP -> at -> at % (size + size / 10);
            case WIDE_LOOP -> at -> at % (3 * size);
            case LOOP_AMID_SKEW -> at -> at % 2 == 0 ? skewed.getAsInt() : OTHERS + at / 2 % (2 * size);
            case SCANS -> at -> at % (8 * size) < 5 * size ? skewed.getAsInt() : OTHERS + at;
            case PHASES -> at -> at / (15 * size) * 20 * size + skewed.getAsInt();
            case NEWS -> at -> at / 20 - skewed.getAsInt();
            case DRIFT -> at -> at / 10 + (int) (random.nextGaussian() * size / 2);
        };
        return IntStream.range(0, Math.max(100 * size, 100_000)).map(key).toArray();
    }

    private static IntSupplier zipf(int keys, double exponent, Random random) {
        double[] upTo = IntStream.rangeClosed(1, keys)
                .mapToDouble(rank -> Math.pow(rank, -exponent))
                .toArray();
        for (int rank = 1; rank < keys; rank++) {
            upTo[rank] += upTo[rank - 1];
        }
        return () -> {
            int found = Arrays.binarySearch(upTo, random.nextDouble() * upTo[keys - 1]);
            return found < 0 ? -found - 1 : found;
        };
    }
}
