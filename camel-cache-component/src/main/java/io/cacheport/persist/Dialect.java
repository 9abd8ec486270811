package io.cacheport.persist;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Stream;

/** The few ways in which SQLite and PostgreSQL differ. */
enum Dialect {
    /** SQLite has one writer at a time, so more connections would only wait for each other. */
    SQLITE("SQLite", "BLOB", "CAST(ROUND((julianday('now') - 2440587.5) * 86400000) AS INTEGER)", 1) {
        @Override
        void prepare(Connection connection) throws SQLException {
            connection.setAutoCommit(true);
            try (Statement statement = connection.createStatement()) {
                statement.execute("PRAGMA busy_timeout = " + Database.PATIENCE.toMillis());
                statement.execute("PRAGMA journal_mode = WAL");
                statement.execute("PRAGMA synchronous = FULL");
                statement.execute("PRAGMA journal_size_limit = 4194304");
            }
            connection.setAutoCommit(false);
        }

        @Override
        DatabaseException failure(SQLException e) {
            return switch (e.getErrorCode() & 0xff) {
                case SQLITE_CORRUPT, SQLITE_NOTADB -> DatabaseException.damaged(e);
                case SQLITE_BUSY -> DatabaseException.silent(e);
                default -> DatabaseException.away(e);
            };
        }
    },

    /**
     * No setting, lock or cursor of ours outlives a transaction. A pooler such as PgBouncer may give each transaction
     * another session, and that session to another client next.
     */
    POSTGRESQL("PostgreSQL", "BYTEA", "CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000 AS BIGINT)", 4) {
        @Override
        void prepare(Connection connection) throws SQLException {
            connection.setAutoCommit(true);
            PreparedStatements.keepOutOfSharedSessions(connection);
            connection.setAutoCommit(false);
        }

        /**
         * A wait for a lock ends with {@link Database#PATIENCE}. A server that freezes inside a transaction loses its
         * locks before that.
         */
        @Override
        List<String> transactionSettings() {
            return List.of("SET TRANSACTION ISOLATION LEVEL READ COMMITTED", """
                    SELECT set_config('idle_in_transaction_session_timeout', '4s', true),
                      set_config('lock_timeout', '5s', true),
                      CASE current_setting('synchronous_commit')
                        WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END""");
        }

        @Override
        boolean isRemote() {
            return true;
        }

        @Override
        DatabaseException failure(SQLException e) {
            return switch (String.valueOf(e.getSQLState())) {
                case DATA_CORRUPTED, INDEX_CORRUPTED -> DatabaseException.damaged(e);
                case LOCK_NOT_AVAILABLE -> DatabaseException.silent(e);
                default -> DatabaseException.away(e);
            };
        }

        @Override
        void lockSchema(Session session) throws SQLException {
            session.execute("SELECT pg_advisory_xact_lock(hashtext('cacheport_format'))");
        }
    };

    private static final int SQLITE_BUSY = 5;
    private static final int SQLITE_CORRUPT = 11;
    private static final int SQLITE_NOTADB = 26;
    private static final String DATA_CORRUPTED = "XX001";
    private static final String INDEX_CORRUPTED = "XX002";
    private static final String LOCK_NOT_AVAILABLE = "55P03";

    private final String product;
    final String bytesType;

    /** The expression for the database's time, in milliseconds since 1970. */
    final String millisNow;

    final int connections;

    Dialect(String product, String bytesType, String millisNow, int connections) {
        this.product = product;
        this.bytesType = bytesType;
        this.millisNow = millisNow;
        this.connections = connections;
    }

    static Dialect of(Connection connection) throws SQLException {
        String product = connection.getMetaData().getDatabaseProductName();
        return Stream.of(values())
                .filter(dialect -> dialect.product.equals(product))
                .findAny()
                .orElseThrow(() -> new DatabaseException(
                        DatabaseException.Kind.UNSUITABLE,
                        "\"persist\" needs PostgreSQL or SQLite, but the database is " + product,
                        null));
    }

    /** Readies a new connection for transactions. */
    abstract void prepare(Connection connection) throws SQLException;

    /** Returns the statements that begin each transaction. */
    List<String> transactionSettings() {
        return List.of();
    }

    /** Whether the database is reached over a network, which can fall silent. */
    boolean isRemote() {
        return false;
    }

    abstract DatabaseException failure(SQLException e);

    /** Keeps other servers from making the tables until this transaction ends. */
    void lockSchema(Session session) throws SQLException {}
}
