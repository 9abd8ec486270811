package io.cacheport.shard;

/** How much of a shard a reader takes. */
public enum CopyScope {
    /** The whole shard, for another member. */
    WHOLE,
    /** Everything except a new table that is being built, for a database. */
    STORED,
    /** The table alone, for a replica. */
    TABLE
}
