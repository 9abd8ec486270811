package io.cacheport.table;

/** One of the {@link Contents} that make up a table. */
public enum TablePart {
    /** The live entries. */
    ENTRIES,
    /** The keys and versions of deletes. */
    DELETES,
    /** The keys that a loader has no entry for. */
    MISSES,
    /** Expired entries, to fall back on if a loader fails. */
    EXPIRED,
    /** The entries of a new table that is being built. */
    STAGING
}
