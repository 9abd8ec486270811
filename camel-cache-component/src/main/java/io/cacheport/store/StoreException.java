package io.cacheport.store;

import org.jspecify.annotations.Nullable;

/** The store can't be reached or used. The message was not at fault, and may be sent again. */
public final class StoreException extends RuntimeException {

    /** Says what is wrong, and the mend if there is one. */
    public StoreException(String message) {
        super(message);
    }

    /** Says what is wrong, and keeps what Hazelcast threw. */
    public StoreException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
