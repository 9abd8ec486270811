package io.cacheport.store;

import io.cacheport.shard.CallId;
import org.jspecify.annotations.Nullable;

/** A request was sent under the id of a slot that another part has filled. Nothing was applied. */
public final class SlotTaken extends RuntimeException {
    private final transient CallId.@Nullable Fingerprints by;
    private final int message;

    SlotTaken(CallId.@Nullable Fingerprints by, int message) {
        super(null, null, false, false);
        this.by = by;
        this.message = message;
    }

    /** Returns the fingerprints of that part, or null if its write has been taken back. */
    public CallId.@Nullable Fingerprints by() {
        return by;
    }

    /** Returns the hash of the message of that part. */
    public int message() {
        return message;
    }
}
