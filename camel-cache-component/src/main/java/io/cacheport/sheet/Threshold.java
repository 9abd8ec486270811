package io.cacheport.sheet;

/**
 * The exact size limit of a table.
 *
 * @param entries the most entries held
 * @param remove what an add removes from a full table
 */
public record Threshold(int entries, Remove remove) {

    /** Returns the most entries that each of so many shards holds. */
    public int shareOf(int shards) {
        return entries / shards;
    }

    /** Whether the table keeps a count of each entry's uses. */
    public boolean countsUses() {
        return remove == Remove.LEAST_FREQUENTLY_ACCESSED;
    }

    /** Returns {@code a threshold of 100}, with the share of each shard if there are several. */
    public String describe(String article, int shards) {
        return article + " threshold of " + entries + (shards == 1 ? "" : " (" + shareOf(shards) + " in each shard)");
    }

    /** The ways to make room. */
    public enum Remove {
        /** The entry added longest ago. Updates don't count. */
        LEAST_RECENTLY_ADDED,
        /** The entry written longest ago. */
        LEAST_RECENTLY_UPDATED,
        /** The entry written or found longest ago. */
        LEAST_RECENTLY_ACCESSED,
        /** An entry that has lately been written or found least often. A scan removes mostly its own entries. */
        LEAST_FREQUENTLY_ACCESSED,
        /** Every entry. */
        ALL
    }
}
