package io.cacheport.shard;

import io.cacheport.table.Change;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The one record of what a call changed. It holds effects, not the request, so replaying it does not depend on the
 * owner's formulas, clock or heap.
 *
 * @param position its place in the life of its shard
 * @param time the owner's time, in milliseconds
 * @param callId the call's id, if the request log is to remember it
 * @param idRoom how the request log makes room for that id
 * @param effect what it did to the shard as a whole
 * @param changes what it then did to entries, in order
 * @param user who sent the message, if it changed entries and that is known
 */
public record Commit(
        Position position,
        long time,
        @Nullable CallId callId,
        IdRoom idRoom,
        Effect effect,
        List<Change> changes,
        @Nullable String user) {
    /** How a window of ids takes one more. The owner decides, so that every copy remembers the same ids. */
    public enum IdRoom {
        /** The commit has no id. */
        NO_ID,
        /** A database has the commit from release 0.2.0, which left the choice to each copy. */
        UNDECIDED,
        /** The window keeps every id that it has. */
        KEEPS_ALL,
        /** The window forgets its oldest id. For a pending message, other such messages that are idle are forgotten instead. */
        DROPS_OLDEST
    }

    /** A commit of no user's. */
    public Commit(
            Position position, long time, @Nullable CallId callId, IdRoom idRoom, Effect effect, List<Change> changes) {
        this(position, time, callId, idRoom, effect, changes, null);
    }

    /** Whether this commit was made by an earlier sending of the call with this id. */
    public boolean isEarlierThan(@Nullable CallId call) {
        return call != null && callId != null && callId.attempt() != call.attempt();
    }

    /** Returns the same commit with a fuller or shorter form of its effect and changes. */
    Commit with(Effect otherEffect, List<Change> otherChanges) {
        return new Commit(position, time, callId, idRoom, otherEffect, otherChanges, user);
    }
}
