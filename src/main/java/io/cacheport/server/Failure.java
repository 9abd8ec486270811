package io.cacheport.server;

import org.jspecify.annotations.Nullable;

/** A command can't go on. The message is all that the user sees: the place, the value and the mend. */
public final class Failure extends RuntimeException {

    /** Says what is wrong. */
    public Failure(String message) {
        super(message);
    }

    /** Says what is wrong, and keeps the cause for the debug log. */
    public Failure(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
