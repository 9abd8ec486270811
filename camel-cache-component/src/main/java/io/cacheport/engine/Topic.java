package io.cacheport.engine;

import io.cacheport.store.TopicRecord;
import java.time.Duration;
import java.util.List;

/**
 * A connection to the topic that a table follows, for one thread. Lists of offsets have one for each partition. What it
 * throws shows no secret of the source's URI.
 */
public interface Topic extends AutoCloseable {
    /**
     * What a topic holds at one moment.
     *
     * @param id differs for a topic that is made anew
     * @param starts the offsets of the first records that are left
     * @param ends the offsets up to which every transaction has ended
     */
    record Bounds(String id, List<Long> starts, List<Long> ends) {
        /** Returns how many offsets lie between some positions and the end. */
        long after(List<Long> offsets) {
            long left = 0;
            for (int partition = 0; partition < ends.size(); partition++) {
                left += Math.max(0, ends.get(partition) - (partition < offsets.size() ? offsets.get(partition) : 0));
            }
            return left;
        }
    }

    /** The broker may no longer have all the records from the reader's position on, or has others there. */
    final class Truncated extends Exception {
        /** Makes the exception. */
        public Truncated() {
            super("the topic has lost records that the cache was about to read, or had read");
        }
    }

    /** Asks the broker what the topic holds now. */
    Bounds bounds() throws Exception;

    /** Asks the broker for how long it keeps a tombstone at least. */
    Duration tombstoneRetention() throws Exception;

    /** Has the next polls start at these offsets. */
    void seek(List<Long> offsets) throws Exception;

    /** Returns the next committed records, after a short wait if there are none yet. */
    List<TopicRecord> poll() throws Exception;

    /** Returns where the next poll starts. That may be past the last record, as a transaction's marker has an offset too. */
    List<Long> offsets() throws Exception;

    @Override
    void close();
}
