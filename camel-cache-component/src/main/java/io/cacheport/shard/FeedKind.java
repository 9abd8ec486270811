package io.cacheport.shard;

import io.cacheport.table.Action;
import io.cacheport.value.Words;

/** The ports whose rows a shard keeps until a route has taken them. */
public enum FeedKind {
    /** Every change. */
    CHANGES,
    /** The entries that the threshold or expiry removed. */
    EVICTED;

    boolean gives(Action action) {
        return this == CHANGES || action == Action.EVICTED || action == Action.EXPIRED;
    }

    @Override
    public String toString() {
        return Words.of(this);
    }
}
