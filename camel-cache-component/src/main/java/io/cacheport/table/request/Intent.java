package io.cacheport.table.request;

/** What the port that took a message wants done with its entries. */
public enum Intent {
    /** Write where key and data are given, else look up. */
    INPUT,
    /** Look up, whatever is given. */
    LOOKUP,
    /** Delete. */
    DELETE,
    /** Look up the entries that have a full key, and pass over the others. */
    ENRICH,
    /** Write, whatever is given, or delete where the entry says so. A null drops the stored value. */
    PUT,
    /** Take every entry, just as it is, for a new table. */
    REPLACE,
    /** Take a loader's answer, whose entries need not have their key. */
    LOAD,
    /** Take the key fields that are given, however few, as from the key of a Kafka record. */
    KEY;

    /** Whether the entries come from elsewhere, and so have columns and members that the sheet lacks. */
    boolean takesOtherFields() {
        return this != INPUT && this != LOOKUP && this != DELETE;
    }
}
