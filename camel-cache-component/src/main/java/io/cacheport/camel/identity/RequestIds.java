package io.cacheport.camel.identity;

import static java.util.Objects.requireNonNull;

import io.cacheport.camel.Bodies;
import io.cacheport.camel.CacheConstants;
import io.cacheport.engine.RunningCache;
import io.cacheport.engine.RunningTable;
import io.cacheport.shard.CallId;
import io.cacheport.shard.CallId.Fingerprints;
import io.cacheport.shard.LogCommand.RecordId;
import io.cacheport.shard.RequestId;
import io.cacheport.shard.RequestId.Origin;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.Answer;
import io.cacheport.table.Request;
import io.cacheport.table.Step;
import io.cacheport.value.ValueException;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.Set;
import java.util.function.Function;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.jspecify.annotations.Nullable;

/**
 * Makes the request id of a write from its message and its {@link Place}. Databases keep hashes of these ids, so their
 * spelling must never change.
 *
 * <p>The message is known by the id that it was given, or by its {@link Identity}. A queue's message has one of the two,
 * as its redelivery comes within the window of given ids. A record, a file or a row may come again much later, so it has
 * both.
 *
 * <table>
 *   <caption>What an id is made of</caption>
 *   <tr><th>The write is<th>Its id, within its {@link Origin}
 *   <tr><td>The only one of its step<td>The place; for a record, nothing but the offset
 *   <tr><td>One of an early part or round<td>A slot of {@link PartSlots}: the site, the keys and a number
 *   <tr><td>One of a later part, or a later call<td>The place with its numbers; for a file's later part, the part's number
 *   <tr><td>One of a part that a given id names<td>The site, and the order within that part
 * </table>
 *
 * <p>Where senders or a queue's messages share an origin, the message's id follows.
 */
public final class RequestIds {
    /** The origin of ids that serve only the retries of one delivery. */
    private static final Origin RETRIES = Origin.ofQueue("retries");

    private final Place place;
    private final Identity identity;
    private final @Nullable String given;
    private final @Nullable String queue;

    /** The order of the write in its message. */
    private final Order order;

    /** The order of the write in the part that the given id names, if that was set inside a split. */
    private final @Nullable Order inNamedPart;

    private RequestIds(Exchange exchange, Place place) {
        Delivery delivery = place.delivery();
        String header = place.isEveryTime() ? null : given(exchange);
        this.place = place;
        this.identity = delivery == null || place.isEveryTime() ? Identity.NONE : delivery.identity();
        // An id that a route has made of JMSMessageID means the delivery, and would repeat when a sender's ids do.
        this.given = header != null
                        && identity instanceof Identity.Queued queued
                        && queued.label() != null
                        && header.contains(queued.label())
                ? null
                : header;
        this.queue = given == null ? null : header(exchange, CacheConstants.REQUEST_QUEUE);
        this.order = place.numbering().whole();
        this.inNamedPart = given == null ? null : place.numbering().within(given);
    }

    /** Carries out a write under its id, if its message has any. */
    public interface Sending<T, E extends Exception> {
        /** Returns what the cache answers. */
        T under(@Nullable RequestId id) throws E;
    }

    /** Has the write that an exchange is making carried out under its id. Parts go by their order. */
    public static <T, E extends Exception> T send(Exchange exchange, RunningCache cache, Sending<T, E> sending)
            throws E {
        return send(exchange, cache, "", "", sending);
    }

    /** Does the same for a write of one document, which no part with another key is taken for. */
    public static <T, E extends Exception> T sendDocument(
            Exchange exchange, RunningCache cache, String key, Sending<T, E> sending) throws E {
        return send(exchange, cache, key, "", sending);
    }

    /**
     * Does the same for the {@code cache} function. That computes, and has no option to ask by. So in a failure handler it
     * takes back only the writes of its own key, and one that counts failures under another key takes back nothing.
     */
    public static <T, E extends Exception> T sendSwap(
            Exchange exchange, RunningCache cache, String key, Sending<T, E> sending) throws E {
        return send(exchange, cache, key, key, sending);
    }

    private static <T, E extends Exception> T send(
            Exchange exchange, RunningCache cache, String keyOfId, String keyOfUndo, Sending<T, E> sending) throws E {
        Place place = placeOfWrite(exchange, cache);
        if (place == null) {
            return sending.under(null);
        }
        Undo undo = Undo.at(place, cache, keyOfUndo);
        if (undo != null) {
            return undo.send(sending, false);
        }
        RequestId id = new RequestIds(exchange, place)
                .id(keyOfId.isEmpty() ? "" : "+" + Long.toHexString(StableHash.of(keyOfId)), null);
        return Undo.sendUndoable(place, cache, keyOfUndo, id, sending);
    }

    private static @Nullable Place placeOfWrite(Exchange exchange, RunningCache cache) {
        Place place = Place.of(exchange);
        Delivery delivery = place == null ? null : place.delivery();
        if (delivery != null) {
            delivery.wrote(cache);
        }
        return place;
    }

    /** Has a request carried out under its id. A part's may be sent under several, until its slot is found. */
    public static <T> Answer<T> send(
            Exchange exchange, RunningTable table, Request request, Function<@Nullable RequestId, Answer<T>> sending) {
        Place place = request.writes() ? placeOfWrite(exchange, table) : null;
        if (place == null) {
            return sending.apply(null);
        }
        Undo undo = Undo.at(place, table, "");
        if (undo != null) {
            return undo.send(sending::apply, request.steps().stream().allMatch(Step::isConditional));
        }
        RequestIds ids = new RequestIds(exchange, place);
        boolean defers = DeferredSync.begin(exchange, place, table);
        Function<@Nullable RequestId, Answer<T>> flagged = id -> Undo.sendUndoable(
                place, table, "", defers && id != null ? id.with(CallId.Flag.SYNCS_LATER) : id, sending::apply);
        Answer<T> answer =
                ids.isMatchedByKeys() ? ids.sendToSlot(table, request, flagged) : flagged.apply(ids.id("", null));
        if (!answer.isRepeat() && ids.identity instanceof Identity.Numbered) {
            place.state().noteWriteAt(place.site());
        }
        return answer;
    }

    /** Begins the writes of a batch at a place, and returns whether they may be synced later. */
    public static boolean beginBatch(Exchange exchange, Place call, RunningTable table) {
        placeOfWrite(exchange, table);
        return DeferredSync.begin(exchange, call, table);
    }

    /** Whether the records of a batch at a place may take writes back, so that each needs a call of its own. */
    public static boolean mayUndo(Place call) {
        return Undo.mayBeAt(call);
    }

    /** Takes note that a record is written in the call that its batch shares. */
    public static void noteInBatch(Place call, RunningTable table, RecordId record) {
        if (call.scope() != null) {
            Origin origin = new Origin(CallId.Kind.RECORDS, record.partition(), record.offset());
            Undo.note(call, table, "", new RequestId("", origin, "", true, false, null, null, null, Set.of()));
        }
    }

    /** Returns the name under which a shard marks the offset of a record that is written at a place. */
    public static String partitionOf(Identity.Numbered record, Place place) {
        return originOf(record, place).name();
    }

    private static Origin originOf(Identity.Numbered record, Place place) {
        return Origin.ofRecord(StableHash.mix(record.stream() + place.site()), record.number());
    }

    private boolean hasOwnId() {
        return identity instanceof Identity.Numbered
                || identity instanceof Identity.Pending
                || (identity instanceof Identity.Queued && given == null);
    }

    /** Returns the order among the writes that would otherwise have one id. */
    private Order orderOfSlots() {
        return hasOwnId() || inNamedPart == null ? order : inNamedPart;
    }

    private boolean isMatchedByKeys() {
        return (hasOwnId() || given != null)
                && orderOfSlots().isInParts()
                && orderOfSlots().isEarly();
    }

    private <T> Answer<T> sendToSlot(
            RunningTable table, Request request, Function<@Nullable RequestId, Answer<T>> sending) {
        Sheet sheet = table.sheet();
        long keys = StableHash.mix(
                place.site() + PartHashes.keys(sheet, table.table().key(), request));
        // A sender's id may be reused for other values, which must not pass for a repeat.
        int asked = given == null ? PartHashes.amounts(sheet, request) : PartHashes.values(sheet, request);
        // With its message, this names the part whatever its keys, which is all that is left after a change of key.
        long where = orderOfSlots().hash() + place.site() + (hasOwnId() || given == null ? 0 : StableHash.of(given));
        Fingerprints fingerprints = new Fingerprints(asked, (int) where);
        int message = identity instanceof Identity.None ? 0 : CallId.Message.hashOf(message());
        // A named part counts its slots from the first, also when another part of this message has had the same id.
        long namer = hasOwnId() || given == null
                ? 0
                : StableHash.of(given) + order.hash() - orderOfSlots().hash();
        String slots = Long.toHexString(keys) + "#";
        PartSlots.Cache<Answer<T>> cache = new PartSlots.Cache<>() {
            @Override
            public Answer<T> send(int slot, Fingerprints expected, boolean refill) {
                RequestId id = requireNonNull(id(slots + slot, expected));
                return sending.apply(refill ? id.with(CallId.Flag.REFILLS) : id);
            }

            @Override
            public boolean has(int slot, Fingerprints expected) {
                return table.table().isRepeat(request, requireNonNull(id(slots + slot, expected)));
            }
        };
        return place.state()
                .slots(keys + namer)
                .write(new PartSlots.Part(sheet.name(), fingerprints, message, place.isRetry()), cache);
    }

    /**
     * Returns the write's id.
     *
     * @param keys the name of a slot; or else what to add to the name of a part's place
     * @param slot the fingerprints for the slot, if it is one
     */
    private @Nullable RequestId id(String keys, @Nullable Fingerprints slot) {
        RequestId sendersId =
                given == null ? null : sendersId(given, keys, slot).formerly(byOrder(given));
        if (!hasOwnId()) {
            return sendersId != null ? sendersId : idForRetries();
        }
        boolean isPart = !order.equals(Order.ONLY);
        if (identity instanceof Identity.Queued queued) {
            return make(at(keys, slot) + " " + queued.id(), Origin.ofQueue(queued.queue()), queued.id(), isPart, slot)
                    .formerly(byOrder(queued.id()));
        }
        if (identity instanceof Identity.Numbered record) {
            RequestId own = isPart
                    ? make(at(keys, slot), originOf(record, place), message(), true, slot)
                    : make("", originOf(record, place), "", false, null);
            return (place.state().hasWrittenAt(place.site()) ? own.with(CallId.Flag.UNDER_WAY) : own).beside(sendersId);
        }
        Origin pending = ((Identity.Pending) identity).origin();
        RequestId own = order.isEarly()
                ? make(at(keys, slot), pending, message(), isPart, slot)
                : make(
                        "",
                        pending.numberedPart(order.withoutLargest() + place.site(), order.largest()),
                        "",
                        true,
                        null);
        return own.beside(sendersId);
    }

    private RequestId sendersId(String id, String keys, @Nullable Fingerprints slot) {
        boolean isOwnQueue =
                identity instanceof Identity.Queued queued && queued.queue().equals(queue);
        Origin origin = Origin.ofQueue(isOwnQueue ? null : queue);
        String message = identity instanceof Identity.None ? " " + id : message();
        if (inNamedPart == null) {
            return make(at(keys, slot) + " " + id, origin, message, !order.equals(Order.ONLY), slot);
        }
        if (slot != null && !hasOwnId()) {
            return make(keys + " " + id, origin, message, true, slot);
        }
        // Two parts that are given one id have a clash, though they are of one delivery.
        String within = Long.toHexString(place.site() + inNamedPart.hash());
        return make(within + " " + id, origin.with(order.hash()), message, true, null);
    }

    /** A delivery that waits out a failure sends its write again, and can't know whether the first try was applied. */
    private @Nullable RequestId idForRetries() {
        Delivery delivery = place.delivery();
        return delivery != null && (delivery.isRecord() || delivery.isBatch()) ? ofThisDelivery(place) : null;
    }

    /** Returns an id that the retries of a call have in common, and that no redelivery has. */
    public static RequestId ofThisDelivery(Place place) {
        return ofThisDelivery(place, place.state().name());
    }

    /** Returns such an id for one run of an undo. A record of a batch gets a new place for each try, so it goes by its offset. */
    static RequestId ofUndo(Place place, long run) {
        Delivery delivery = place.delivery();
        String name = delivery != null && delivery.identity() instanceof Identity.Numbered record
                ? place.state().nameOfWhole() + " " + record.stream() + " " + record.number()
                : place.state().name();
        return ofThisDelivery(place, name + " " + run);
    }

    private static RequestId ofThisDelivery(Place place, String name) {
        return new RequestId(place.name() + " " + name, RETRIES, name, true, false, null, null, null, Set.of());
    }

    private RequestId make(String id, Origin origin, String message, boolean isPart, @Nullable Fingerprints slot) {
        return new RequestId(
                id,
                origin,
                message,
                !(identity instanceof Identity.None),
                isPart,
                slot,
                null,
                null,
                slot == null ? Set.of() : Set.of(CallId.Flag.SLOT));
    }

    /** Returns the id that goes by the place alone, as every id did in release 0.2.0. */
    private String byOrder(String message) {
        return place.name() + " " + message;
    }

    /** Returns what comes first in an id. It has no spaces, so no id can be mistaken for one of another place. */
    private String at(String keys, @Nullable Fingerprints slot) {
        return slot != null ? keys : order.isInParts() ? place.name() + keys : place.name();
    }

    /** Returns the identity as text. */
    private String message() {
        if (identity instanceof Identity.Queued queued) {
            return queued.id();
        }
        return identity instanceof Identity.Numbered record
                ? record.stream() + " " + record.number()
                : ((Identity.Pending) identity).origin().name();
    }

    /** Returns the delivery of a message that a queue's reader sends straight to a cache, naming its queue and its id. */
    static @Nullable Delivery vouchedFor(Exchange exchange) {
        String queue = exchange.getFromRouteId() != null ? null : header(exchange, CacheConstants.REQUEST_QUEUE);
        String id = queue == null ? null : header(exchange, CacheConstants.REQUEST_ID);
        return queue == null || id == null ? null : new QueuedDelivery(id, queue, id);
    }

    /** Returns the id that a sender or a route has given a message, if any. */
    public static @Nullable String given(Exchange exchange) {
        return header(exchange, CacheConstants.REQUEST_ID);
    }

    static void remove(Message message) {
        message.removeHeader(CacheConstants.REQUEST_ID);
        message.removeHeader(CacheConstants.REQUEST_QUEUE);
    }

    private static @Nullable String header(Exchange exchange, String name) {
        Message message = exchange.getMessage();
        Object given = message.hasHeaders() ? message.getHeader(name) : null;

        String value = given == null
                ? null
                : given instanceof byte[] bytes ? textOf(bytes) : message.getHeader(name, String.class);
        return value == null || value.isBlank() ? null : value;
    }

    /** Bytes that are no text are spelled in hex, as a lenient decoder would make the same text of different ones. */
    private static String textOf(byte[] id) {
        try {
            return Bodies.decode(id, StandardCharsets.UTF_8);
        } catch (ValueException e) {
            return "\0" + HexFormat.of().formatHex(id);
        }
    }
}
