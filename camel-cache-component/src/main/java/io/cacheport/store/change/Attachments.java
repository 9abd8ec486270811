package io.cacheport.store.change;

import io.cacheport.table.Entry;
import java.util.List;

/**
 * What the entries of a table of one shard name outside that table, as the heads of documents name their chunks. It must
 * move with the entries when the table gains or loses {@code persist}. A method that throws refuses the change.
 */
public interface Attachments {
    /**
     * Gives the database all that it lacks for some entries.
     *
     * @param progress must be run at least every few seconds
     */
    void store(List<Entry> entries, Runnable progress);

    /** Gives the heap all that it lacks for some entries. */
    void load(List<Entry> entries, Runnable progress);
}
