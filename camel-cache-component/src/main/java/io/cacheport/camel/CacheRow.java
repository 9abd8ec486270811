package io.cacheport.camel;

import io.cacheport.table.Action;
import io.cacheport.table.Fault;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One row of a {@link CacheReply}.
 *
 * @param index the place in the message of the entry that this answers, from 0; null for a fault of the whole message
 * @param action what happened
 * @param entry the entry's values by field name, in the sheet's order; empty for a fault
 * @param ignored the data fields that were sent with a partial key, and so not stored
 * @param fault why the message was rejected, if it was
 * @param sequence on {@code changes} and {@code evicted}: the row's number among those of its shard and port
 * @param before on {@code changes}: the entry that an update replaced
 * @param loaded on {@code changes}: whether a loader or the source made the change, and no sender
 * @param time on {@code changes}: when the change was made
 * @param user on {@code changes}: who made it, if that is known
 */
public record CacheRow(
        @Nullable Integer index,
        Action action,
        Map<String, Object> entry,
        List<String> ignored,
        @Nullable Fault fault,
        @Nullable Long sequence,
        @Nullable Map<String, Object> before,
        boolean loaded,
        @Nullable Instant time,
        @Nullable String user) {
    /** A row of the reply to a message. */
    public CacheRow(
            @Nullable Integer index,
            Action action,
            Map<String, Object> entry,
            List<String> ignored,
            @Nullable Fault fault) {
        this(index, action, entry, ignored, fault, null, null, false, null, null);
    }
}
