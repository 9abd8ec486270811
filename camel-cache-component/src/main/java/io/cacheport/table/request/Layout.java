package io.cacheport.table.request;

/** How a message names its values, which decides what a missing field means. */
public enum Layout {
    /** JSON and XML, which leave out what has no value, as an export does. */
    MEMBERS,
    /** Java objects, which may be the rows of a query or may have been JSON. */
    OBJECTS,
    /** CSV and the rows of a source's query, which have every name whether or not it has a value. */
    COLUMNS
}
