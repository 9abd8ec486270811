package io.cacheport.shard;

/**
 * The status of loading a shard from its table's source. Times are milliseconds, or 0 for never.
 *
 * @param loadedAt when the shard was last loaded, unless it has been cleared or lost since
 * @param triedAt when a load last succeeded or failed, unless the state has been {@link #outdated} since
 * @param checksum the checksum of the file that was last loaded, or 0
 * @param error why the last load failed, in words that show nothing of the source's URI; or empty
 * @param detail more about the failure, which may show parts of the URI
 */
public record LoadState(long loadedAt, long triedAt, long checksum, String error, String detail) {
    /** The state of a shard that has not been loaded. */
    public static final LoadState NONE = new LoadState(0, 0, 0, "", "");

    /** Whether the shard has been loaded, and has not been {@link #outdated} since. */
    public boolean isCurrent() {
        return loadedAt != 0 && triedAt != 0;
    }

    /** Returns the state of a shard that is to be loaded again, and serves its last load meanwhile. */
    LoadState outdated() {
        return new LoadState(loadedAt, 0, 0, "", "");
    }

    /**
     * Combines this shard's state with a later shard's. The table counts as loaded, or tried, only if both shards are.
     */
    public LoadState and(LoadState later) {
        return new LoadState(
                Math.min(loadedAt, later.loadedAt), later.triedAt == 0 ? 0 : triedAt, checksum, error, detail);
    }
}
