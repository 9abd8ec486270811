package io.cacheport.camel;

import io.cacheport.camel.operation.CacheOperation;
import io.cacheport.engine.DeliveryGroup;
import io.cacheport.format.common.LongText;
import io.cacheport.memory.Reservation;
import io.cacheport.table.Rejection;
import java.util.function.Consumer;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;

/**
 * What a transport (JMS, HTTP, the command line) tells the cache step about one message. It travels in one exchange
 * property, which the step removes, so that no route on a port inherits it. A route's own messages have none.
 *
 * @param reservation the heap of the message. The step leaves it at the size of the reply, and the transport closes it
 *     when the reply has been sent
 * @param group the messages that are acknowledged together with this one
 * @param page the page that a lookup is cut to. Such a lookup counts no hit or miss
 * @param takesLongText whether the reply may be a {@link LongText} in place of a string
 * @param isDryRun whether a {@code replace} only answers what it would do. No route hears of it, and it is not counted
 * @param rejection what the transport has found wrong with the message. The cache then rejects it unread
 * @param ignored is told each name in the message that no field takes, as often as it comes
 */
public record TransportContext(
        Reservation reservation,
        @Nullable DeliveryGroup group,
        @Nullable LookupPage page,
        boolean takesLongText,
        boolean isDryRun,
        @Nullable Rejection rejection,
        @Nullable Consumer<String> ignored) {
    private static final String PROPERTY = "CamelCacheTransport";

    /** Makes a context that has only a reservation. */
    public TransportContext(Reservation reservation) {
        this(reservation, null, null, false, false, null, null);
    }

    /** Returns this context with a delivery group. */
    public TransportContext inGroup(@Nullable DeliveryGroup joined) {
        return new TransportContext(reservation, joined, page, takesLongText, isDryRun, rejection, ignored);
    }

    /** Returns this context with a page. */
    public TransportContext forPage(@Nullable LookupPage wanted) {
        return new TransportContext(reservation, group, wanted, takesLongText, isDryRun, rejection, ignored);
    }

    /** Returns this context for a transport that can send a {@link LongText}. */
    public TransportContext takingLongText() {
        return new TransportContext(reservation, group, page, true, isDryRun, rejection, ignored);
    }

    /** Returns this context for a dry run, or for a real one. */
    public TransportContext asDryRun(boolean isDry) {
        return new TransportContext(reservation, group, page, takesLongText, isDry, rejection, ignored);
    }

    /** Returns this context with a rejection. */
    public TransportContext rejecting(Rejection found) {
        return new TransportContext(reservation, group, page, takesLongText, isDryRun, found, ignored);
    }

    /** Returns this context for a transport that tells its sender which names were ignored. */
    public TransportContext noting(Consumer<String> names) {
        return new TransportContext(reservation, group, page, takesLongText, isDryRun, rejection, names);
    }

    /** Hands this context to the first cache step that the exchange reaches. */
    public void attachTo(Exchange exchange) {
        exchange.setProperty(PROPERTY, this);
    }

    static @Nullable TransportContext takeFrom(Exchange exchange) {
        return CacheOperation.takeProperty(exchange, PROPERTY) instanceof TransportContext context ? context : null;
    }
}
