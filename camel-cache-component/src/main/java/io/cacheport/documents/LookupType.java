package io.cacheport.documents;

import io.cacheport.value.Words;

/** How a key picks documents. */
public enum LookupType {
    /** The document with just that key. */
    EQUALS,
    /** Every document whose key fits it as a pattern, with {@code %}, {@code _} and {@code \} as in SQL. */
    LIKE;

    @Override
    public String toString() {
        return Words.of(this);
    }
}
