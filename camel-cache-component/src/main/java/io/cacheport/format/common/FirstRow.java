package io.cacheport.format.common;

/** What a table's first row is. JSON and XML name their values, as a header does. */
public enum FirstRow {
    HEADER,
    LIKELY_HEADER,
    LIKELY_ENTRY,
    ENTRY;

    /** Whether the row is read as column names. */
    public boolean isHeader() {
        return this == HEADER || this == LIKELY_HEADER;
    }
}
