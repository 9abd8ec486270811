package io.cacheport.shard;

/** How much of a shard a reader takes. */
public enum CopyScope {
    /** All of it, for another member. */
    WHOLE,
    /** All but a table that is being built, for a database. */
    STORED,
    /** The table alone, for a replica. */
    TABLE
}
