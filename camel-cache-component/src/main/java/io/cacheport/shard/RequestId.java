package io.cacheport.shard;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What makes a request safe to repeat.
 *
 * @param id the same for every repeat of the request, and for no other request of its origin
 * @param origin the ids that this one is remembered among
 * @param message the same for all the requests that one message makes
 * @param isDelivery whether a consumer vouches for {@code message}, so that what comes from it again is a repeat whatever
 *     it asks
 * @param isPart whether the message may make any number of requests, as in a split or a loop
 * @param slot if the id names a slot that any part with the same keys may fill, what this part would leave there
 * @param former the id that release 0.2.0 gave the request, if that was another, since a database may still have it
 * @param given the id that a sender has given the request, if it is remembered beside this one
 * @param flags how this sending is to be treated
 * @param undoes the requests that this one takes back, which are new again once it has been applied
 */
public record RequestId(
        String id,
        Origin origin,
        String message,
        boolean isDelivery,
        boolean isPart,
        CallId.@Nullable Fingerprints slot,
        @Nullable String former,
        @Nullable RequestId given,
        Set<CallId.Flag> flags,
        List<RequestId> undoes) {

    /**
     * Where a request comes from. Databases keep these names, so their spelling must never change.
     *
     * @param number the request's offset or part, if the kind is numbered. Otherwise it tells apart the requests of one
     *     delivery that may have been given the same id
     */
    public record Origin(CallId.Kind kind, String name, long number) {
        private static final Origin SENDERS = new Origin(CallId.Kind.SENDER, "", 0);

        /** A queue that would redeliver the request; or with none, all senders together. */
        public static Origin ofQueue(@Nullable String queue) {
            return queue == null ? SENDERS : new Origin(CallId.Kind.QUEUE, "queue " + queue, 0);
        }

        /** Returns this with another number. */
        public Origin with(long other) {
            return new Origin(kind, name, other);
        }

        /** A record of a partition, at one step of a route. The stream is a hash of both. */
        public static Origin ofRecord(long stream, long offset) {
            return new Origin(CallId.Kind.RECORDS, Long.toHexString(stream), offset);
        }

        /** A message that its consumer keeps until it is done, as a file is kept. */
        public static Origin ofPending(String message) {
            return new Origin(CallId.Kind.PENDING, "pending " + CallId.hash(message), 0);
        }

        /** A part of this pending message, which has too many for an id each. The stream is a hash of the rest of its place. */
        public Origin numberedPart(long stream, long part) {
            return new Origin(CallId.Kind.PENDING_PARTS, name + " " + Long.toHexString(stream), part);
        }
    }

    /** The id of a request that takes no other back. */
    public RequestId(
            String id,
            Origin origin,
            String message,
            boolean isDelivery,
            boolean isPart,
            CallId.@Nullable Fingerprints slot,
            @Nullable String former,
            @Nullable RequestId given,
            Set<CallId.Flag> flags) {
        this(id, origin, message, isDelivery, isPart, slot, former, given, flags, List.of());
    }

    /** The id of a request from a queue, or with none from any sender. */
    public RequestId(String id, @Nullable String queue, String message, boolean isDelivery, boolean isPart) {
        this(id, Origin.ofQueue(queue), message, isDelivery, isPart, null, null, null, Set.of());
    }

    /** The id of a message that is one request. */
    public RequestId(String id, @Nullable String queue) {
        this(id, queue, id, false, false);
    }

    /** Returns this id with a sender's beside it. */
    public RequestId beside(@Nullable RequestId sendersId) {
        return new RequestId(id, origin, message, isDelivery, isPart, slot, former, sendersId, flags, undoes);
    }

    /** Returns this id with its former one. */
    public RequestId formerly(String old) {
        return old.equals(id)
                ? this
                : new RequestId(id, origin, message, isDelivery, isPart, slot, old, given, flags, undoes);
    }

    /** Returns this id with one more flag. */
    public RequestId with(CallId.Flag flag) {
        Set<CallId.Flag> more = EnumSet.of(flag);
        more.addAll(flags);
        return new RequestId(id, origin, message, isDelivery, isPart, slot, former, given, more, undoes);
    }

    /** Returns this id for a request that takes others back. */
    public RequestId undoing(List<RequestId> undone) {
        return new RequestId(id, origin, message, isDelivery, isPart, slot, former, given, flags, undone);
    }

    /** Whether the shard tells its repeat from a reuse by what it asks. */
    public boolean needsFingerprint() {
        return (slot == null && origin.kind.mayBeReused()) || (given != null && given.needsFingerprint());
    }
}
