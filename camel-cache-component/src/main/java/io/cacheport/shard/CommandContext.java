package io.cacheport.shard;

import io.cacheport.table.Table;
import org.jspecify.annotations.Nullable;

/**
 * What the owner brings to one command.
 *
 * @param now its time in milliseconds
 * @param limit how far its heap lets the table grow
 * @param hasRoomForIds whether its heap lets the request log remember more ids than now
 * @param callId the id that a commit uses up
 * @param view how its member sees the cluster, if the shard is the cluster's
 */
record CommandContext(
        long now,
        Table.GrowthLimit limit,
        boolean hasRoomForIds,
        @Nullable CallId callId,
        @Nullable ClusterView view) {
    /** Returns the turn of what no caller asks for. */
    static CommandContext unlimited(long now) {
        return new CommandContext(now, Table.GrowthLimit.NONE, true, null, null);
    }

    CommandContext withoutId() {
        return new CommandContext(now, limit, hasRoomForIds, null, view);
    }
}
