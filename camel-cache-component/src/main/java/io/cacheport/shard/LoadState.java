package io.cacheport.shard;

/**
 * How the loading of a shard from its table's source stands. Times are milliseconds, or 0 for never.
 *
 * @param loadedAt when it was last loaded, unless it has been cleared or lost since
 * @param triedAt when a load last ended, well or badly, unless it has been {@link #outdated} since
 * @param checksum that of the file that was last loaded, or 0
 * @param error why the last one failed, in words that show nothing of the source's URI; or empty
 * @param detail more of why, which may show it
 */
public record LoadState(long loadedAt, long triedAt, long checksum, String error, String detail) {
    /** Of a shard that has not been loaded. */
    public static final LoadState NONE = new LoadState(0, 0, 0, "", "");

    /** Whether it has been loaded, and has not been {@link #outdated} since. */
    public boolean isCurrent() {
        return loadedAt != 0 && triedAt != 0;
    }

    /** Returns the state of a shard that is to be loaded again, and serves its last load meanwhile. */
    LoadState outdated() {
        return new LoadState(loadedAt, 0, 0, "", "");
    }

    /** Returns the state of a table that has this shard first, and another. It is loaded, or tried, only if both are. */
    public LoadState and(LoadState later) {
        return new LoadState(
                Math.min(loadedAt, later.loadedAt), later.triedAt == 0 ? 0 : triedAt, checksum, error, detail);
    }
}
