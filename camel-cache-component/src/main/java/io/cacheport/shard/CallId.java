package io.cacheport.shard;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cacheport.table.Row;
import java.time.Duration;
import java.util.List;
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
 * @param message a hash of the message that makes the call, negated if that may make any number of them
 */
public record CallId(Kind kind, String source, UUID id, long fingerprint, long attempt, int message) {
    /** The fingerprint that every call repeats. */
    static final long ANY = 0;

    private static final int REPLY_BYTES = 450;
    private static final int ROW_BYTES = 72;

    /** Where ids come from. */
    public enum Kind {
        /** Our own retries. A channel has one call under way, so it needs only the last. */
        CHANNEL(1, 0, Duration.ofMinutes(5)),
        /** Redeliveries, which come first in their queue. */
        QUEUE(10_000, 1 << 20, Duration.ofDays(30)),
        /** Ids that senders choose. */
        SENDER(100_000, 8 << 20, Duration.ofDays(30));

        final int ids;
        private final int replyBytes;
        final long idleMillis;

        Kind(int ids, int replyBytes, Duration idle) {
            this.ids = ids;
            this.replyBytes = replyBytes;
            this.idleMillis = idle.toMillis();
        }

        /** Returns how many bytes of one source's replies each of so many shards keeps, beside the newest. */
        public int replyBytes(int shards) {
            return replyBytes / shards;
        }
    }

    /** Numbers the calls of whichever thread holds it. No call overtakes another, so a lower number is a late copy. */
    public static final class Channel {
        private final String source = UUID.randomUUID().toString();
        private long calls;

        /** Returns the id of the next call. */
        public CallId next() {
            return new CallId(Kind.CHANNEL, source, new UUID(0, ++calls), 0, 0, 0);
        }
    }

    /** Returns the id of a new attempt at a request that has this {@link Fingerprint}. */
    public static CallId of(RequestId request, long asked) {
        UUID id = hash(request.id());
        int message =
                (int) (request.message().equals(request.id()) ? id : hash(request.message())).getLeastSignificantBits();
        long spread = (asked + 1) * 0x9e3779b97f4a7c15L;
        long fingerprint =
                request.isDelivery() ? spread << 32 | Integer.toUnsignedLong(message) : Long.rotateLeft(spread, 32);
        int positive = message >>> 1 | 1;
        return new CallId(
                request.queue() == null ? Kind.SENDER : Kind.QUEUE,
                request.queue() == null ? "" : "queue " + request.queue(),
                id,
                fingerprint,
                ThreadLocalRandom.current().nextLong(),
                request.isPart() ? -positive : positive);
    }

    /** Returns what a reply counts for against {@link Kind#replyBytes(int)}. */
    public static long heapOfReply(List<Row> rows) {
        long bytes = REPLY_BYTES;
        for (Row row : rows) {
            bytes += row.entry().size() + ROW_BYTES;
        }
        return bytes;
    }

    private static UUID hash(String text) {
        return UUID.nameUUIDFromBytes(text.getBytes(UTF_8));
    }

    /**
     * Whether this repeats the call with its id and that fingerprint. The upper half of a fingerprint stands for what
     * is asked. The lower half stands for the delivery if a queue vouches for one, so that either is enough.
     */
    boolean repeats(long earlier) {
        return earlier == ANY
                || (int) (fingerprint >>> 32) == (int) (earlier >>> 32)
                || (int) fingerprint == (int) earlier;
    }

    /** Returns the id of the call that carries what this one left undone. Each sending of the request gets the same. */
    public CallId forTheRest() {
        return new CallId(kind, source, hash(id.toString()), fingerprint, attempt, message);
    }
}
