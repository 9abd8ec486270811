package io.cacheport.persist;

import org.jspecify.annotations.Nullable;

/** The database can't be reached, or can't be used for a cache. */
public final class DatabaseException extends RuntimeException {
    /** What has gone wrong. */
    public enum Kind {
        /** It has failed to do something, and may do it later. */
        AWAY,
        /** It is not one that this server may use. */
        UNSUITABLE,
        /** It does not hold what was written. */
        DAMAGED
    }

    private final Kind kind;

    DatabaseException(Kind kind, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.kind = kind;
    }

    /** Returns what has gone wrong. */
    public Kind kind() {
        return kind;
    }
}
