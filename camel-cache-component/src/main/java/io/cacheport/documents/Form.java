package io.cacheport.documents;

/** What a document was saved as, and so comes back as. */
enum Form {
    /** A string, stored as UTF-8. */
    TEXT,
    BYTES,
    /** Java objects, stored by {@link StoredObjects}. */
    OBJECTS
}
