package io.cacheport.shard;

import io.cacheport.table.Table;
import org.jspecify.annotations.Nullable;

/**
 * The owner's circumstances when it runs one command.
 *
 * @param now the owner's time in milliseconds
 * @param limit how far its heap lets the table grow
 * @param hasRoomForIds whether its heap lets the request log remember more ids than now
 * @param callId the id that a commit records in the request log
 * @param view how its member sees the cluster, if the shard is the cluster's
 * @param user the user that a commit records
 */
record CommandContext(
        long now,
        Table.GrowthLimit limit,
        boolean hasRoomForIds,
        @Nullable CallId callId,
        @Nullable ClusterView view,
        @Nullable String user) {
    CommandContext(
            long now,
            Table.GrowthLimit limit,
            boolean hasRoomForIds,
            @Nullable CallId callId,
            @Nullable ClusterView view) {
        this(now, limit, hasRoomForIds, callId, view, null);
    }

    /** Returns a context with no limits and no id, for work that no caller has asked for. */
    static CommandContext unlimited(long now) {
        return new CommandContext(now, Table.GrowthLimit.NONE, true, null, null);
    }

    CommandContext withoutId() {
        return new CommandContext(now, limit, hasRoomForIds, null, view, user);
    }

    CommandContext withId(CallId other) {
        return new CommandContext(now, limit, hasRoomForIds, other, view, user);
    }

    CommandContext withoutLimit() {
        return new CommandContext(now, Table.GrowthLimit.NONE, hasRoomForIds, callId, view, user);
    }

    CommandContext by(@Nullable String sender) {
        return sender == null ? this : new CommandContext(now, limit, hasRoomForIds, callId, view, sender);
    }
}
