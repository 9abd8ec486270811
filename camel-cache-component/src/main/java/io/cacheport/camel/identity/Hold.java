package io.cacheport.camel.identity;

import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.camel.Exchange;
import org.apache.camel.support.SynchronizationAdapter;
import org.jspecify.annotations.Nullable;

/**
 * A {@linkplain Delivery#hold hold} that ends with an exchange. A {@code seda} queue takes it over by itself. A wire tap does
 * not, so there it waits in a property for the first step that the tapped copy comes to.
 */
public final class Hold extends SynchronizationAdapter {
    private static final String TAPPED = "CamelCacheTapped";

    private final Runnable end;
    private final AtomicBoolean isTaken = new AtomicBoolean();
    private final AtomicBoolean hasEnded = new AtomicBoolean();

    private Hold(Runnable end) {
        this.end = end;
    }

    /** Has the end of a hold run when an exchange completes. */
    public static void untilDone(Exchange exchange, Runnable end) {
        new Hold(end).endWith(exchange);
    }

    /** Holds a delivery for an exchange that is about to go to a queue in memory, and so may outlast the others. */
    static void beforeQueue(Delivery delivery, Exchange exchange) {
        Runnable end = exchange.getUnitOfWork() == null ? null : delivery.hold();
        if (end != null) {
            untilDone(exchange, end);
        }
    }

    /** Holds a delivery for the copy that a wire tap is about to make of an exchange. */
    static @Nullable Hold beforeTap(Delivery delivery, Exchange exchange) {
        Runnable end = delivery.hold();
        Hold hold = end == null ? null : new Hold(end);
        if (hold != null) {
            exchange.setProperty(TAPPED, hold);
        }
        return hold;
    }

    /** Takes the hold off the original, and ends it if no copy was sent. */
    void afterTap(Exchange exchange) {
        exchange.removeProperty(TAPPED);
        if (exchange.getException() != null) {
            onDone(exchange);
        }
    }

    /** Has the hold of a tapped copy end with that copy, if the exchange is one that has just arrived. */
    static void arrive(Exchange exchange) {
        if (exchange.removeProperty(TAPPED) instanceof Hold hold) {
            hold.endWith(exchange);
        }
    }

    private void endWith(Exchange exchange) {
        if (isTaken.compareAndSet(false, true)) {
            exchange.getExchangeExtension().addOnCompletion(this);
        }
    }

    @Override
    public void onDone(Exchange exchange) {
        // A completion handler that sends to a queue hands over completions that have fired.
        if (hasEnded.compareAndSet(false, true)) {
            end.run();
        }
    }

    /** Comes after the routes' own completion handlers, which may write. */
    @Override
    public int getOrder() {
        return LOWEST;
    }
}
