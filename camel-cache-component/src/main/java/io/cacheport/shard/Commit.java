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
 * @param effect what it did to the shard as a whole
 * @param changes what it then did to entries, in order
 */
public record Commit(Position position, long time, @Nullable CallId callId, Effect effect, List<Change> changes) {
    /** Whether an earlier sending of the call with this id has made it. */
    public boolean isEarlierThan(@Nullable CallId call) {
        return call != null && callId != null && callId.attempt() != call.attempt();
    }
}
