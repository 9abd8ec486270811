package io.cacheport.shard;

import io.cacheport.table.Change;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The one record of what a call changed. It holds effects, not the request, so whoever follows it needs neither the
 * owner's formulas, its clock nor its heap.
 *
 * @param position its place in the life of its shard
 * @param time the owner's time, in milliseconds
 * @param callId the call, if it has an id and has used it up
 * @param idRoom how the request log makes room for that id
 * @param effect what it did to the shard as a whole
 * @param changes what it then did to entries, in order
 */
public record Commit(
        Position position, long time, @Nullable CallId callId, IdRoom idRoom, Effect effect, List<Change> changes) {
    /** How a window of ids takes one more. The owner decides, so that every copy remembers the same ids. */
    public enum IdRoom {
        /** The commit has no id. */
        NO_ID,
        /** A database has the commit from release 0.2.0, which left the choice to each copy. */
        UNDECIDED,
        /** The window keeps every id that it has. */
        KEEPS_ALL,
        /** The window forgets its oldest id. */
        DROPS_OLDEST
    }

    /** Whether an earlier sending of the call with this id has made it. */
    public boolean isEarlierThan(@Nullable CallId call) {
        return call != null && callId != null && callId.attempt() != call.attempt();
    }

    /** Returns the same commit, told more or less fully. */
    Commit with(Effect otherEffect, List<Change> otherChanges) {
        return new Commit(position, time, callId, idRoom, otherEffect, otherChanges);
    }
}
