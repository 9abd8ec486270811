package io.cacheport.shard;

/**
 * A place in the life of a shard.
 *
 * @param history drawn at random when the shard is made, so a shard that is made anew has another
 * @param term rises when a new owner first writes
 * @param owner which copy of the shard wrote in that term; two sides of a split may reach the same term
 * @param sequence rises by one with each commit
 */
public record Position(long history, long term, long owner, long sequence) {
    /** Returns the place of the next commit, which this copy makes. */
    Position next(long copy) {
        return new Position(history, copy == owner ? term : term + 1, copy, sequence + 1);
    }

    /** Whether a shard that is here has a commit already, as when a repeat sends it again. */
    boolean includes(Position commit) {
        return commit.term < term || (commit.owner == owner && commit.term == term && commit.sequence <= sequence);
    }
}
