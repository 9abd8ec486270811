package io.cacheport.shard;

import org.jspecify.annotations.Nullable;

/**
 * The status of loading a shard from its table's source. Times are milliseconds, or 0 for never.
 *
 * @param loadedAt when the shard was last loaded, unless it has been cleared or lost since
 * @param triedAt when a load last succeeded or failed, unless the state has been {@link #outdated} since
 * @param checksum the checksum of the file that was last loaded, or 0
 * @param error why the last load failed, in words that show nothing of the source's URI; or empty
 * @param detail more about the failure, which may show parts of the URI
 * @param topic how far the shard has followed a source that is a topic, unless that must be read from its start
 */
public record LoadState(
        long loadedAt,
        long triedAt,
        long checksum,
        String error,
        String detail,
        @Nullable TopicPosition topic) {
    /** The state of a shard that has not been loaded. */
    public static final LoadState NONE = new LoadState(0, 0, 0, "", "", null);

    /** Whether the shard has been loaded, and has not been {@link #outdated} since. */
    public boolean isCurrent() {
        return loadedAt != 0 && triedAt != 0;
    }

    /** Returns the state of a shard that is to be loaded again, and serves its last load meanwhile. */
    LoadState outdated() {
        return new LoadState(loadedAt, 0, 0, "", "", null);
    }

    /** Returns the state at a restart. A topic is followed from where it was left, and any other source loaded again. */
    LoadState restarted() {
        return topic == null ? outdated() : new LoadState(loadedAt, triedAt, 0, "", "", topic);
    }

    /** Returns the state after a load that has failed. */
    LoadState failed(long now, String why, String more) {
        return new LoadState(loadedAt, now, checksum, why, more, topic);
    }

    /**
     * Combines this shard's state with a later shard's. The table counts as loaded, or tried, only if both shards are.
     */
    public LoadState and(LoadState later) {
        TopicPosition both =
                topic != null && later.topic != null && topic.topicId().equals(later.topic.topicId())
                        ? topic.and(later.topic)
                        : null;
        return new LoadState(
                Math.min(loadedAt, later.loadedAt), later.triedAt == 0 ? 0 : triedAt, checksum, error, detail, both);
    }
}
