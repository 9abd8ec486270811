package io.cacheport.engine;

import io.cacheport.value.Words;

/** What a server counts for each cache, from its own start and of its own traffic. */
public enum Counter {
    /** Entries or documents that lookups found. */
    HITS,
    /** Lookups that found nothing stored. */
    MISSES,
    /** Entries or documents added. */
    ADDS,
    /** Entries or documents written over. */
    UPDATES,
    /** Entries or documents deleted. */
    DELETES,
    /** Entries that the threshold or expiry removed. */
    EVICTIONS,
    /** Writes that had been applied before, and were only answered. */
    REPEATS,
    /** Messages rejected. */
    REJECTIONS;

    @Override
    public String toString() {
        return Words.of(this);
    }
}
