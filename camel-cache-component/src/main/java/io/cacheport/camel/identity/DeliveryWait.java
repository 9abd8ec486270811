package io.cacheport.camel.identity;

import io.cacheport.store.StoreException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.apache.camel.Exchange;
import org.apache.camel.RollbackExchangeException;
import org.apache.camel.RuntimeCamelException;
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

    /**
     * Does as {@link #run} for an expression, and returns its value. If the delivery gives up, nothing may go on with a value
     * that was not computed. So this then throws a rollback, which the error handler passes over.
     */
    public static @Nullable Object evaluate(
            @Nullable Delivery delivery, Exchange exchange, Supplier<@Nullable Object> expression) {
        AtomicReference<@Nullable Object> value = new AtomicReference<>();
        if (!run(delivery, exchange, () -> value.set(expression.get()))) {
            throw new RuntimeCamelException(new RollbackExchangeException(exchange));
        }
        return value.get();
    }

    /** Ends an exchange whose message will come again. */
    static void abandon(Exchange exchange) {
        exchange.setRollbackOnly(true);
        // Without this mark, an idempotent consumer or a resume strategy would store the message as done.
        exchange.getExchangeExtension().setFailureHandled(true);
    }
}
