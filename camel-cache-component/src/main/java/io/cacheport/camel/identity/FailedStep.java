package io.cacheport.camel.identity;

import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;

/**
 * The note that a failed step leaves on its exchange, by which an error handler's retry is told from a new entry.
 *
 * <p>Once Camel's redelivery counter is above the note's, steps take the number that they last had, up to the step that has
 * failed. There may be others before that one, as a routing slip retries a whole sub-route.
 *
 * @param outer the place from which the step was entered
 * @param step its name
 * @param number which entry into it has failed
 * @param redeliveries Camel's counter at the failure
 */
record FailedStep(Place outer, long step, int number, int redeliveries) {
    private static final String PROPERTY = "CamelCacheFailedPlace";

    /** Below any counter, which inner error handlers may change while a retry is on its way to the step. */
    private static final int RETRYING = -1;

    /** Leaves the note of a step that has just failed. */
    static void note(Exchange exchange, Place outer, long step, int number) {
        new FailedStep(outer, step, number, redeliveriesOf(exchange)).putOn(exchange);
    }

    /** Removes and returns an exchange's note, if that is of a step which was entered from this place. */
    static @Nullable FailedStep takeFrom(Exchange exchange, Place outer) {
        if (exchange.getProperty(PROPERTY) instanceof FailedStep failed && failed.outer.equals(outer)) {
            exchange.removeProperty(PROPERTY);
            return failed;
        }
        return null;
    }

    /** Whether an error handler is retrying any step of an exchange. */
    static boolean isRetried(Exchange exchange) {
        return exchange.getProperty(PROPERTY) instanceof FailedStep failed && failed.isRetriedBy(exchange);
    }

    boolean isRetriedBy(Exchange exchange) {
        return redeliveriesOf(exchange) > redeliveries;
    }

    /** Leaves the note again after an earlier step of the retry. If that step has failed, the retry is over. */
    void putBack(Exchange exchange, boolean hasEarlierFailed) {
        new FailedStep(outer, step, number, hasEarlierFailed ? redeliveriesOf(exchange) : RETRYING).putOn(exchange);
    }

    void putOn(Exchange exchange) {
        exchange.setProperty(PROPERTY, this);
    }

    private static int redeliveriesOf(Exchange exchange) {
        return exchange.getIn().getHeader(Exchange.REDELIVERY_COUNTER) instanceof Integer count ? count : 0;
    }
}
