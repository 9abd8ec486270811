package io.cacheport.engine;

import org.jspecify.annotations.Nullable;

/** A loader has failed, and the lookup with it. The message that asked was not at fault. */
public final class LoadException extends RuntimeException {
    /** Says which cache and key, and why. */
    public LoadException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
