package io.cacheport.shard;

import java.util.Comparator;

/**
 * A place in the life of a shard. A later place compares greater.
 *
 * @param history tells a shard from one that was made anew under its name, which has a greater history; 0 for none yet
 * @param term rises each time that an owner takes up the shard, as it must whenever a member has come or gone
 * @param sequence rises by one with each commit
 */
public record Position(long history, long term, long sequence) implements Comparable<Position> {
    /** The position of a blank copy. */
    public static final Position NONE = new Position(0, 0, 0);

    private static final Comparator<Position> ORDER = Comparator.comparingLong(Position::history)
            .thenComparingLong(Position::term)
            .thenComparingLong(Position::sequence);

    Position next() {
        return new Position(history, term, sequence + 1);
    }

    @Override
    public int compareTo(Position other) {
        return ORDER.compare(this, other);
    }
}
