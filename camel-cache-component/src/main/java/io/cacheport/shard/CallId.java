package io.cacheport.shard;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;

/**
 * What a shard's {@link RequestLog} knows a call by.
 *
 * @param kind how long and how many such calls are remembered
 * @param source the calls that this one is remembered among
 * @param id the call
 * @param fingerprint what the call asks, to tell a repeat from a reused id
 * @param attempt the same for the store's own retries of a call, and another each time that its sender sends it
 */
public record CallId(Kind kind, String source, UUID id, long fingerprint, long attempt) {
    /** Where ids come from. */
    public enum Kind {
        /** Our own retries. A channel has one call under way, so it needs only the last. */
        CHANNEL(1, 0, Duration.ofMinutes(5)),
        /** Redeliveries, which come first in their queue. */
        QUEUE(10_000, 1 << 20, Duration.ofDays(30)),
        /** Ids that senders choose. */
        SENDER(100_000, 8 << 20, Duration.ofDays(30));

        final int ids;
        final int replyBytes;
        final long idleMillis;

        Kind(int ids, int replyBytes, Duration idle) {
            this.ids = ids;
            this.replyBytes = replyBytes;
            this.idleMillis = idle.toMillis();
        }
    }

    /** Numbers the calls of whichever thread holds it. No call overtakes another, so a lower number is a late copy. */
    public static final class Channel {
        private final String source = UUID.randomUUID().toString();
        private long calls;

        /** Returns the id of the next call. */
        public CallId next() {
            return new CallId(Kind.CHANNEL, source, new UUID(0, ++calls), 0, 0);
        }
    }

    /** Returns the id of a new attempt at a request. */
    public static CallId of(RequestId request, long fingerprint) {
        UUID id = UUID.nameUUIDFromBytes(request.id().getBytes(UTF_8));
        long attempt = ThreadLocalRandom.current().nextLong();
        return request.queue() == null
                ? new CallId(Kind.SENDER, "", id, fingerprint, attempt)
                : new CallId(Kind.QUEUE, "queue " + request.queue(), id, fingerprint, attempt);
    }
}
