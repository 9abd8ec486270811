package io.cacheport.shard;

import io.cacheport.memory.HeapEstimates;
import io.cacheport.table.Change;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a shard has promised to do as its part of a message for several shards.
 *
 * @param transaction the name of this attempt at the message
 * @param decider the number of the shard whose commit decides whether the others commit
 * @param leaseMillis for how long others leave the transaction to its sender
 * @param outcome the reply, the message's id and the changes, in the form of the commit that is yet to be made
 */
public record PreparedPart(long transaction, int decider, long leaseMillis, Response.Applied outcome) {
    /** A held key's text, and its place in a set. */
    private static final int HELD_KEY = 100;

    @Nullable
    CallId id() {
        return outcome.commit().callId();
    }

    List<Change> changes() {
        return outcome.commit().changes();
    }

    /** Estimates its heap, which also keeps room for the entries that it will add. */
    public long bytes() {
        return CallId.heapOfReply(outcome.rows())
                + (long) (HeapEstimates.KEPT_CHANGE + HELD_KEY) * changes().size();
    }
}
