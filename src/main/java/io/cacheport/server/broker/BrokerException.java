package io.cacheport.server.broker;

import org.jspecify.annotations.Nullable;

/** The broker can't be started, reached or used. The message is one line, with the mend if there is one. */
public final class BrokerException extends RuntimeException {

    public BrokerException(String message) {
        super(message);
    }

    public BrokerException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
