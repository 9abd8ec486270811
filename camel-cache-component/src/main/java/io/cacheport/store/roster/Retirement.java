package io.cacheport.store.roster;

/** What has come of a request to retire a server. */
public enum Retirement {
    /** The server no longer counts. */
    RETIRED,
    /** The cluster has no server with that id. */
    UNKNOWN,
    /** The server is running, and must be stopped first. */
    RUNNING
}
