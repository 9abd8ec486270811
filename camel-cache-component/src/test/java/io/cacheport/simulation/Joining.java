package io.cacheport.simulation;

/** How the servers of a run decide who serves. */
enum Joining {
    /** A majority of three or five. */
    FIXED,
    /** A majority, while servers are added and retired. */
    RESIZED,
    /** The database, while servers come and go. */
    DATABASE
}
