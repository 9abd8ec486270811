package io.cacheport.engine;

import org.jspecify.annotations.Nullable;

/** A loader has failed, and the lookup with it. The message that asked was not at fault. */
public final class LoadException extends RuntimeException {
    /** Says which cache and key, and why. */
    public LoadException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    /** Returns what the causes of a failure say, each thing once. */
    static String detailOf(Throwable failure) {
        Throwable cause = failure.getCause();
        if (cause == null) {
            return "";
        }
        String deeper = detailOf(cause);
        return cause.getMessage() == null
                ? cause.getClass().getSimpleName() + (deeper.isEmpty() ? "" : ": " + deeper)
                : cause.getMessage().contains(deeper) ? cause.getMessage() : cause.getMessage() + ": " + deeper;
    }
}
