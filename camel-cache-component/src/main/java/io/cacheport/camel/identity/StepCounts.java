package io.cacheport.camel.identity;

import java.util.Arrays;

/** How often each step has been entered from one {@link Place}, which guards it. There are few steps, so it is a list. */
final class StepCounts {
    /** Pairs of a step's name and its count. A count of 0 marks the end. */
    private long[] pairs = new long[4];

    /** Counts an entry into a step, and returns its number, from 1. A retry has the number of the entry before. */
    int enter(long step, boolean isRetry) {
        int at = indexOf(step);
        if (at == pairs.length) {
            pairs = Arrays.copyOf(pairs, 2 * at);
        }
        pairs[at] = step;
        if (!isRetry || pairs[at + 1] == 0) {
            pairs[at + 1]++;
        }
        return (int) pairs[at + 1];
    }

    boolean has(long step) {
        int at = indexOf(step);
        return at < pairs.length && pairs[at + 1] != 0;
    }

    /** Returns where a step's name is, or would be added. */
    private int indexOf(long step) {
        int at = 0;
        while (at < pairs.length && pairs[at + 1] != 0 && pairs[at] != step) {
            at += 2;
        }
        return at;
    }
}
