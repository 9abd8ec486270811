package io.cacheport.server.access;

/** A users file or a keystore can't be used. The message has the place and the mend, and never a secret. */
public final class AccessException extends RuntimeException {

    AccessException(String message) {
        super(message);
    }

    AccessException(String message, Throwable cause) {
        super(message, cause);
    }
}
