package io.cacheport.server.jms;

import org.jspecify.annotations.Nullable;

/** The broker can't be started, reached or used. The message is one line, with the mend if there is one. */
public final class BrokerException extends RuntimeException {

    BrokerException(String message) {
        super(message);
    }

    BrokerException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
