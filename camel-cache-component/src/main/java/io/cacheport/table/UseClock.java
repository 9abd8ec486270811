package io.cacheport.table;

import java.util.stream.IntStream;

/**
 * The arithmetic of counts that fade. Time is counted in uses of the table, so an idle table forgets nothing.
 *
 * <p>A <i>weight</i> is the binary logarithm of a count as it stands now, with 16 bits after the point: 0 is one use
 * just now. A <i>level</i> is a weight plus the half-lives that have passed. It stays the same while its count fades, so
 * nothing ever has to visit all the counts to age them. Levels wrap around, and only their differences have a meaning.
 */
final class UseClock {
    /** The weight of no use at all. */
    static final int UNUSED = -(1 << 30);

    private static final int ONE = 1 << 16;

    /** No count gets this high, so a level that seems to has wrapped around. */
    private static final int HEAVIEST = 40 * ONE;

    private static final int GAIN_STEP = ONE / 64;

    /** What the lighter of two weights adds to the heavier, by the gap between them. */
    private static final int[] GAINS = IntStream.range(0, 16 * ONE / GAIN_STEP)
            .map(gap -> (int)
                    (ONE * StrictMath.log1p(StrictMath.pow(2, -(gap + 0.5) * GAIN_STEP / ONE)) / StrictMath.log(2)))
            .toArray();

    /** The half-lives that have passed, with 48 bits after the point. */
    private long time;

    private long timeAtCommit;
    private long tick;

    void setHalfLife(long uses) {
        tick = (1L << 48) / uses;
    }

    void advance() {
        time += tick;
    }

    int levelOf(int weight) {
        return weight + now();
    }

    int weightOf(int level) {
        int weight = level - now();
        return weight > HEAVIEST ? UNUSED : Math.max(weight, UNUSED);
    }

    /** Returns a level with one more use, made now. */
    int plusOne(int level) {
        int weight = weightOf(level);
        int gap = Math.abs(weight) / GAIN_STEP;
        return levelOf(Math.max(weight, 0) + (gap < GAINS.length ? GAINS[gap] : 0));
    }

    private int now() {
        return (int) (time >> 32);
    }

    void commit() {
        timeAtCommit = time;
    }

    void rollBack() {
        time = timeAtCommit;
    }
}
