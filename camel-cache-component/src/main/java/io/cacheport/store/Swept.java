package io.cacheport.store;

import io.cacheport.shard.FeedKind;
import org.jspecify.annotations.Nullable;

/**
 * What a sweep has found in some shards.
 *
 * @param millisUntilNext for how long they need no other sweep
 * @param fullFeed a feed that is holding their writes up, if any
 */
public record Swept(long millisUntilNext, @Nullable FeedKind fullFeed) {
    Swept and(Swept other) {
        return new Swept(
                Math.min(millisUntilNext, other.millisUntilNext), fullFeed != null ? fullFeed : other.fullFeed);
    }
}
