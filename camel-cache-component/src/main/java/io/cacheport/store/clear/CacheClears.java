package io.cacheport.store.clear;

import io.cacheport.shard.RequestId;
import io.cacheport.store.Answer;
import io.cacheport.store.ServerStatus;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The clears of one cache, as one server takes part in them. */
public sealed interface CacheClears permits CommittedClears, SignalledClears {
    /**
     * Clears the cache here, and so on every server.
     *
     * @param id makes a repeat of this request the same request
     * @param forgetsIds whether every server forgets its request ids too
     * @param clear empties the cache as this server sees it, under that id
     * @return what {@code clear} returned, here or when the request was first made
     */
    Answer<Long> request(@Nullable RequestId id, boolean forgetsIds, Supplier<Answer<Long>> clear);

    /** Returns when the last clear was asked for, if ever. */
    @Nullable
    Instant lastCleared();

    /** Returns the status of each live server, by id. */
    List<ServerStatus> servers();
}
