package io.cacheport.camel.identity;

import io.cacheport.camel.Bodies;
import io.cacheport.camel.CacheConstants;
import io.cacheport.shard.RequestId;
import io.cacheport.value.ValueException;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.jspecify.annotations.Nullable;

/** Makes the request id of a write from its message and its {@link Place}. */
public final class RequestIds {
    private RequestIds() {}

    /** Returns the id of the call to a cache that an exchange is making, if its message has any. */
    public static @Nullable RequestId of(Exchange exchange) {
        Place place = Place.of(exchange);
        if (place == null) {
            return null;
        }
        String given = header(exchange, CacheConstants.REQUEST_ID);
        String queue = header(exchange, CacheConstants.REQUEST_QUEUE);
        Delivery delivery = place.delivery();
        if (delivery == null) {
            return given == null ? null : new RequestId(at(place, given), queue, " " + given, false, place.isPart());
        }
        // An id that a route has made of JMSMessageID means the delivery, and would repeat when a sender's ids do.
        if (given == null || (delivery.label() != null && given.contains(delivery.label()))) {
            return new RequestId(
                    at(place, delivery.identity()), delivery.queue(), delivery.identity(), true, place.isPart());
        }
        return new RequestId(
                at(place, given),
                delivery.queue().equals(queue) ? null : queue,
                delivery.identity(),
                true,
                place.isPart());
    }

    /** The place comes first and has no spaces, so no id can be mistaken for one of another place. */
    private static String at(Place place, String id) {
        return place.name() + " " + id;
    }

    /** Returns the delivery of a message that a queue's reader sends straight to a cache, naming its queue and its id. */
    static @Nullable Delivery vouchedFor(Exchange exchange) {
        String queue = header(exchange, CacheConstants.REQUEST_QUEUE);
        String id =
                queue == null || exchange.getFromRouteId() != null ? null : header(exchange, CacheConstants.REQUEST_ID);
        return queue == null || id == null ? null : new Delivery(id, queue, id);
    }

    static boolean isGiven(Exchange exchange) {
        return header(exchange, CacheConstants.REQUEST_ID) != null;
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
