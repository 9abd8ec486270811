package io.cacheport.store;

import io.cacheport.table.Step;
import org.jspecify.annotations.Nullable;

/**
 * One record of a table's topic.
 *
 * @param step its write or delete, or null if it can't be read
 * @param fault why it can't be read, or empty
 */
public record TopicRecord(
        int partition, long offset, @Nullable Step step, String fault) {
    /** Returns which record it is, and its fault. */
    public String describe() {
        return "offset " + offset + " of partition " + partition + ": " + fault;
    }
}
