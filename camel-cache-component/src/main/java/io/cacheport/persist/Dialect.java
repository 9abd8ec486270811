package io.cacheport.persist;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Stream;

/** The little in which the two databases differ. */
enum Dialect {
    /** It has one writer at a time, so more connections would only wait for each other. */
    SQLITE(
            "SQLite",
            "BLOB",
            1,
            List.of(
                    "PRAGMA busy_timeout = 5000",
                    "PRAGMA journal_mode = WAL",
                    "PRAGMA synchronous = FULL",
                    "PRAGMA journal_size_limit = 4194304")) {
        @Override
        boolean isDamage(SQLException e) {
            return (e.getErrorCode() & 0xff) == SQLITE_CORRUPT || e.getErrorCode() == SQLITE_NOTADB;
        }
    },

    /** A server that freezes inside a transaction must not keep its locks from the others. */
    POSTGRESQL(
            "PostgreSQL",
            "BYTEA",
            4,
            List.of(
                    "SET idle_in_transaction_session_timeout = '5s'",
                    "SET lock_timeout = '10s'",
                    "SET default_transaction_isolation = 'read committed'",
                    "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'")) {
        @Override
        boolean isDamage(SQLException e) {
            return "XX001".equals(e.getSQLState()) || "XX002".equals(e.getSQLState());
        }

        @Override
        void lockSchema(Session session) throws SQLException {
            session.execute("SELECT pg_advisory_xact_lock(hashtext('cacheport_format'))");
        }
    };

    private static final int SQLITE_CORRUPT = 11;
    private static final int SQLITE_NOTADB = 26;
    private static final int SILENCE_MILLIS = 20_000;

    private final String product;
    final String bytesType;
    final int connections;

    @SuppressWarnings("ImmutableEnumChecker") // List.of
    private final List<String> settings;

    Dialect(String product, String bytesType, int connections, List<String> settings) {
        this.product = product;
        this.bytesType = bytesType;
        this.connections = connections;
        this.settings = settings;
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

    /** Readies a new connection for transactions that are synced. */
    void prepare(Connection connection) throws SQLException {
        connection.setAutoCommit(true);
        connection.setNetworkTimeout(Runnable::run, SILENCE_MILLIS);
        try (Statement statement = connection.createStatement()) {
            for (String setting : settings) {
                statement.execute(setting);
            }
        }
        connection.setAutoCommit(false);
    }

    abstract boolean isDamage(SQLException e);

    /** Keeps other servers from making the tables until this transaction ends. */
    void lockSchema(Session session) throws SQLException {}
}
