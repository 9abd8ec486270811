package io.cacheport.camel;

/** What an endpoint does with a rejected message. */
public enum OnReject {
    /**
     * Gives it to the routes on the error port and ends the exchange, as a dead letter channel does. With no such
     * route, or inside {@code doTry}, throws.
     */
    ERROR_PORT,
    /** Throws {@link CacheRejectedException}, and skips the error port. */
    THROW
}
