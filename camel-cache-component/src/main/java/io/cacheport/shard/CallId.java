package io.cacheport.shard;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cacheport.memory.HeapEstimates;
import io.cacheport.shard.dedup.Fingerprint;
import io.cacheport.shard.dedup.RequestLog;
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
 * @param fingerprints what tells a repeat from a reused id
 * @param attempt the same for the store's own retries of a call, and another each time that its sender sends it
 * @param message the message that makes the call
 */
public record CallId(Kind kind, String source, UUID id, Fingerprints fingerprints, long attempt, Message message) {

    /**
     * What a call has in common with its repeats. Either hash is enough.
     *
     * @param request a hash of what is asked
     * @param delivery a hash of the delivery if a queue vouches for one, and otherwise another hash of what is asked
     */
    public record Fingerprints(int request, int delivery) {
        /** Those of an id whose every call is a repeat. */
        public static final Fingerprints ANY = new Fingerprints(0, 0);

        public boolean repeats(Fingerprints earlier) {
            return earlier.equals(ANY) || request == earlier.request || delivery == earlier.delivery;
        }
    }

    /**
     * The message that makes a call.
     *
     * @param hash 31 bits of a hash of its identity
     * @param isSplit whether it may make any number of calls, as in a split or a loop
     */
    public record Message(int hash, boolean isSplit) {
        static final Message NONE = new Message(0, false);
    }

    /** Where ids come from. */
    public enum Kind {
        /** Our own retries. A channel has one call under way, so it needs only the last. */
        CHANNEL(1, 0, Duration.ofMinutes(5)),
        /** Redeliveries, which come first in their queue. */
        QUEUE(10_000, 1 << 20, Duration.ofDays(30)),
        /** Ids that senders choose. */
        SENDER(100_000, 8 << 20, Duration.ofDays(30));

        public final int ids;
        private final int replyBytes;
        public final long idleMillis;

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
            return new CallId(Kind.CHANNEL, source, new UUID(0, ++calls), Fingerprints.ANY, 0, Message.NONE);
        }
    }

    /** Returns the id of a new attempt at a request that has this {@link Fingerprint}. Databases keep these hashes, so they must never change. */
    public static CallId of(RequestId request, long asked) {
        UUID id = hash(request.id());
        int message =
                (int) (request.message().equals(request.id()) ? id : hash(request.message())).getLeastSignificantBits();
        long spread = (asked + 1) * 0x9e3779b97f4a7c15L;
        return new CallId(
                request.queue() == null ? Kind.SENDER : Kind.QUEUE,
                request.queue() == null ? "" : "queue " + request.queue(),
                id,
                new Fingerprints((int) spread, request.isDelivery() ? message : (int) (spread >>> 32)),
                ThreadLocalRandom.current().nextLong(),
                new Message(message >>> 1 | 1, request.isPart()));
    }

    /** Returns what a reply counts for against {@link Kind#replyBytes(int)}. */
    public static long heapOfReply(List<Row> rows) {
        long bytes = HeapEstimates.KEPT_REPLY;
        for (Row row : rows) {
            bytes += row.entry().size() + HeapEstimates.KEPT_ROW;
        }
        return bytes;
    }

    private static UUID hash(String text) {
        return UUID.nameUUIDFromBytes(text.getBytes(UTF_8));
    }

    /** Returns the id of the call that carries what this one left undone. Each sending of the request gets the same. */
    public CallId forTheRest() {
        return new CallId(kind, source, hash(id.toString()), fingerprints, attempt, message);
    }
}
