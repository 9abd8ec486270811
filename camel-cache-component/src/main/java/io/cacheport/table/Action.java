package io.cacheport.table;

import io.cacheport.value.Words;

/** What a row says happened. Its {@code toString} is the word in a reply. */
public enum Action {
    /** A write made a new entry. */
    ADDED,
    /** A write changed an entry. */
    UPDATED,
    /** A lookup matched an entry. */
    FOUND,
    /** A lookup or delete matched nothing. */
    MISSED,
    /** A delete removed an entry. */
    DELETED,
    /** The threshold removed an entry. */
    EVICTED,
    /** An entry's time was up. */
    EXPIRED,
    /** A write or delete came late or twice, as its version shows, and changed nothing. */
    STALE,
    /** The message had a fault, and nothing of it was done. */
    REJECTED,
    /** Every entry was removed. Only the {@code changes} port says this. */
    CLEARED;

    private final String word = Words.of(this);

    /** Whether an entry was stored. */
    public boolean isWrite() {
        return this == ADDED || this == UPDATED;
    }

    /** Whether an entry was stored or deleted, as its sender asked. */
    public boolean isWriteOrDelete() {
        return isWrite() || this == DELETED;
    }

    @Override
    public String toString() {
        return word;
    }
}
