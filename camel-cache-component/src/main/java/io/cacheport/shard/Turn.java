package io.cacheport.shard;

import io.cacheport.table.Table;
import org.jspecify.annotations.Nullable;

/**
 * What the owner brings to one command.
 *
 * @param now its time in milliseconds
 * @param limit how far its heap lets the table grow
 * @param callId the id that a commit uses up
 */
record Turn(long now, Table.GrowthLimit limit, @Nullable CallId callId) {
    Turn withoutId() {
        return new Turn(now, limit, null);
    }
}
