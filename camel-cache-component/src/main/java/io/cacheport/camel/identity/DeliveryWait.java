package io.cacheport.camel.identity;

import io.cacheport.store.StoreException;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;

/** Lets a delivery wait for its cache, where its consumer would log a failure and go on to the next message. */
public final class DeliveryWait {
    /** Work that is safe to repeat. */
    public interface Attempt<E extends Exception> {
        /** Tries it once. */
        void run() throws E;
    }

    private DeliveryWait() {}

    /**
     * Makes an attempt, for as long as the delivery waits out its failures.
     *
     * @return false if the delivery has given up. The exchange is then ended past its error handler, as it will come again
     */
    public static <E extends Exception> boolean run(@Nullable Delivery delivery, Exchange exchange, Attempt<E> attempt)
            throws E {
        if (delivery == null) {
            attempt.run();
            return true;
        }
        int failures = 0;
        try {
            for (boolean mayTry = !delivery.isGivenUp(); mayTry; ) {
                try {
                    attempt.run();
                    return true;
                } catch (StoreException e) {
                    if (!delivery.waitsOut(e)) {
                        throw e;
                    }
                    mayTry = delivery.awaitRetry(e, ++failures);
                }
            }
        } finally {
            if (failures > 0) {
                delivery.endWait();
            }
        }
        abandon(exchange);
        return false;
    }

    /** Ends an exchange whose message will come again. */
    static void abandon(Exchange exchange) {
        exchange.setRollbackOnly(true);
        // Without this mark, an idempotent consumer or a resume strategy would store the message as done.
        exchange.getExchangeExtension().setFailureHandled(true);
    }
}
