package io.cacheport.table.request;

/** How a message names its values, which decides what a missing field means. */
public enum Layout {
    /** JSON, XML and Java objects, which may leave out what has no value, as an export does. */
    MEMBERS,

    /** CSV and the rows of a source's query, which have every name whether or not it has a value. */
    COLUMNS
}
