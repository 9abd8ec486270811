package io.cacheport.shard;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cacheport.memory.HeapEstimates;
import io.cacheport.shard.dedup.Fingerprint;
import io.cacheport.shard.dedup.RequestLog;
import io.cacheport.table.Row;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a shard's {@link RequestLog} knows a call by.
 *
 * @param kind how long and how many such calls are remembered
 * @param source the calls that this one is remembered among
 * @param id the call
 * @param fingerprints what tells a repeat from a reused id
 * @param attempt the same for the store's own retries of a call, and another each time that its sender sends it
 * @param message the message that makes the call
 * @param former the id under which release 0.2.0 would have remembered the call. It is looked for, but never recorded
 * @param given a second id of the call, which its sender chose. Both are remembered, and either makes a repeat
 * @param flags how this sending is to be treated
 * @param undoes the calls that this one takes back, whose ids its commit makes the shard forget
 */
public record CallId(
        Kind kind,
        String source,
        UUID id,
        Fingerprints fingerprints,
        long attempt,
        Message message,
        @Nullable UUID former,
        @Nullable CallId given,
        Set<Flag> flags,
        List<CallId> undoes) {

    /** A call with one id and no flags. */
    public CallId(Kind kind, String source, UUID id, Fingerprints fingerprints, long attempt, Message message) {
        this(kind, source, id, fingerprints, attempt, message, null, null, Set.of(), List.of());
    }

    /** What a caller says about one sending of a call. */
    public enum Flag {
        /** The id is a slot that another part may have filled. Only a call with both of its fingerprints is a repeat. */
        SLOT,
        /** The slot's write has been taken back, and the caller knows that no later slot is its own. */
        REFILLS,
        /** The delivery has already written at this step, so it is no replay, and a mark for its number is its own. */
        UNDER_WAY,
        /** The caller can get the message again, and will ask for a sync before it uses the reply or lets the message go. */
        SYNCS_LATER
    }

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
     * @param shards how many shards each apply a part of this call by themselves, or 0 if this one only checks its id. By
     *     that, a change of shards tells a call that was applied from one that stopped halfway
     */
    public record Message(int hash, boolean isSplit, int shards) {
        /** A message whose call is applied whole, or not at all. */
        public Message(int hash, boolean isSplit) {
            this(hash, isSplit, 1);
        }

        static final Message NONE = new Message(0, false);

        /** Returns the {@link #hash} of a message's identity. */
        public static int hashOf(String identity) {
            return hashOf((int) CallId.hash(identity).getLeastSignificantBits());
        }

        private static int hashOf(int bits) {
            return bits >>> 1 | 1;
        }
    }

    /** Where ids come from. */
    public enum Kind {
        /** Our own retries. A channel has one call under way, so it needs only the last. */
        CHANNEL(1, 0, Duration.ofMinutes(5)),
        /** Redeliveries, which come first in their queue. */
        QUEUE(10_000, 1 << 20, Duration.ofDays(30)),
        /** Ids that senders choose. */
        SENDER(100_000, 8 << 20, Duration.ofDays(30)),
        /** The records of one partition. An id that leaves the window leaves a mark for its offset, which stays for ever. */
        RECORDS(1000, 256 << 10, Duration.ofMillis(Long.MAX_VALUE)),
        /** One file or row, whose ids are all kept until it is released, or has been idle while ids have no room. */
        PENDING(Integer.MAX_VALUE, 1 << 20, Duration.ofDays(30)),
        /** The later parts of such a message, which leave marks as records do, and are released with it. */
        PENDING_PARTS(16, 0, Duration.ofDays(30));

        public final int ids;
        private final int replyBytes;
        public final long idleMillis;

        Kind(int ids, int replyBytes, Duration idle) {
            this.ids = ids;
            this.replyBytes = replyBytes;
            this.idleMillis = idle.toMillis();
        }

        /** Whether the high half of its ids is an offset or a part's number. */
        public boolean isNumbered() {
            return this == RECORDS || this == PENDING_PARTS;
        }

        /** Whether its ids are those of one file or row. */
        public boolean isPending() {
            return this == PENDING || this == PENDING_PARTS;
        }

        /** Whether a sender may have chosen its ids, and so may use one for two requests. */
        public boolean mayBeReused() {
            return this == QUEUE || this == SENDER;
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
        return of(request, asked, ThreadLocalRandom.current().nextLong());
    }

    private static CallId of(RequestId request, long asked, long attempt) {
        RequestId.Origin origin = request.origin();
        UUID id = !origin.kind().isNumbered()
                ? hash(request.id())
                : new UUID(
                        origin.number(),
                        request.id().isEmpty() ? 0 : hash(request.id()).getLeastSignificantBits() | 1);
        int message = request.message().isEmpty()
                ? 0
                : (int) (request.message().equals(request.id()) ? id : hash(request.message()))
                        .getLeastSignificantBits();
        long spread = (asked + 1) * 0x9e3779b97f4a7c15L;
        Fingerprints fingerprints = request.slot() != null
                ? request.slot()
                : origin.kind().mayBeReused()
                        ? new Fingerprints(
                                (int) spread,
                                request.isDelivery() ? message + (int) origin.number() : (int) (spread >>> 32))
                        : Fingerprints.ANY;
        return new CallId(
                origin.kind(),
                origin.name(),
                id,
                fingerprints,
                attempt,
                new Message(Message.hashOf(message), request.isPart()),
                request.former() == null ? null : hash(request.former()),
                request.given() == null ? null : of(request.given(), asked, attempt),
                request.flags(),
                request.undoes().isEmpty()
                        ? List.of()
                        : request.undoes().stream()
                                .map(undone -> of(undone, 0, 0))
                                .toList());
    }

    /** Returns the offset or the part's number of a numbered id. */
    public long number() {
        return id.getMostSignificantBits();
    }

    /** Returns the one of its ids under which its reply is kept. */
    public CallId forReply() {
        return given != null ? given : this;
    }

    /** Returns this as one of so many {@linkplain Message#shards parts}. */
    public CallId onShards(int shards) {
        Message part = new Message(message.hash(), message.isSplit(), shards);
        return new CallId(
                kind,
                source,
                id,
                fingerprints,
                attempt,
                part,
                former,
                given == null ? null : given.onShards(shards),
                flags,
                undoes);
    }

    /** Returns this without the id that its sender gave. */
    public CallId withoutGiven() {
        return new CallId(kind, source, id, fingerprints, attempt, message, former, null, flags, undoes);
    }

    /** Returns what a reply counts for against {@link Kind#replyBytes(int)}. */
    public static long heapOfReply(List<Row> rows) {
        long bytes = HeapEstimates.KEPT_REPLY;
        for (Row row : rows) {
            bytes += row.entry().size() + HeapEstimates.KEPT_ROW;
        }
        return bytes;
    }

    static UUID hash(String text) {
        return UUID.nameUUIDFromBytes(text.getBytes(UTF_8));
    }

    /** Returns this so that it also takes back {@linkplain #forTheRest the rest} of each call that it takes back. */
    public CallId undoingTheRestToo() {
        if (undoes.isEmpty()) {
            return this;
        }
        List<CallId> all = undoes.stream()
                .flatMap(undone -> Stream.of(undone, undone.forTheRest()))
                .toList();
        return new CallId(kind, source, id, fingerprints, attempt, message, former, given, flags, all);
    }

    /** Returns the id of the call that carries what this one left undone. Each sending of the request gets the same. */
    public CallId forTheRest() {
        return new CallId(kind, source, hash(id.toString()), fingerprints, attempt, message, null, null, flags, undoes);
    }
}
