package io.cacheport.camel;

/** What an endpoint does with a rejected message. */
public enum OnReject {
    /** Gives it to the routes on the error port and stops the sending route. With no such route, throws. */
    ERROR_PORT,
    /** Throws {@link CacheRejectedException}, and skips the error port. */
    THROW
}
