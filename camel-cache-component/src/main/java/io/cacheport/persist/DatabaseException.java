package io.cacheport.persist;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The database can't be reached, or can't be used for a cache. */
public final class DatabaseException extends RuntimeException {
    /** What has gone wrong. */
    public enum Kind {
        /** The database has failed to do something, and may do it later. */
        AWAY,
        /** The database has kept a caller waiting for all of {@link Database#PATIENCE}, and may answer later. */
        SILENT,
        /** This server may not use the database. */
        UNSUITABLE,
        /** The database does not hold what was written. */
        DAMAGED
    }

    private final Kind kind;

    DatabaseException(Kind kind, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.kind = kind;
    }

    static DatabaseException away(SQLException e) {
        return new DatabaseException(Kind.AWAY, "The database can't be used: " + reason(e), e);
    }

    static DatabaseException silent(@Nullable SQLException e) {
        return new DatabaseException(
                Kind.SILENT,
                "The database can't be used: it has not answered for " + Database.PATIENCE.toSeconds() + " seconds"
                        + (e == null ? "" : ": " + reason(e)),
                e);
    }

    static DatabaseException damaged(Exception e) {
        return new DatabaseException(
                Kind.DAMAGED,
                "The database is damaged: " + reason(e) + ". It is left as it is; put a backup in its place",
                e);
    }

    /** Leaves out a driver's full stop, as callers add sentences of their own. */
    private static String reason(Exception e) {
        return String.valueOf(e.getMessage()).strip().replaceFirst("\\.$", "");
    }

    /** Returns what has gone wrong. */
    public Kind kind() {
        return kind;
    }
}
