package io.cacheport.store;

import io.cacheport.value.Words;
import java.time.Instant;

/**
 * When a live server last found its view of a cache clean.
 *
 * @param serverId the server
 * @param clearedAt the time, by that server's clock, or for a clear of shared shards by their owner's
 * @param cause why
 */
public record ServerStatus(String serverId, Instant clearedAt, Cause cause) {

    /** Why a server is clean. Its {@code toString} is the word that users see. */
    public enum Cause {
        /** It has started, and heard of no clear since. */
        STARTUP,
        /** A clear was asked for. */
        REQUESTED;

        @Override
        public String toString() {
            return Words.of(this);
        }
    }
}
