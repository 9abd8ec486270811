package io.cacheport.persist;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The little in which the two databases differ. */
enum Dialect {
    /** It has one writer at a time, so more connections would only wait for each other. */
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
     * Nothing of ours outlives a transaction: no setting, lock, cursor or prepared statement. A pooler such as PgBouncer
     * may give each transaction another session, and that session to another client next.
     */
    POSTGRESQL("PostgreSQL", "BYTEA", "CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000 AS BIGINT)", 4) {
        @Override
        void prepare(Connection connection) throws SQLException {
            connection.setAutoCommit(false);
            // The driver would prepare a statement in the session at its fifth use, and COMMIT at its first. The driver
            // is the application's, so it is no dependency of ours.
            try {
                Class<?> driver = Class.forName("org.postgresql.PGConnection");
                driver.getMethod("setPrepareThreshold", int.class).invoke(connection.unwrap(driver), 0);
            } catch (ReflectiveOperationException | SQLException e) {
                LOG.info("PostgreSQL's driver is hidden from Cacheport. Behind PgBouncer, give it prepareThreshold=0");
            }
        }

        /** A server that freezes inside a transaction loses its locks before the others lose their patience. */
        @Override
        void begin(Session session) throws SQLException {
            session.execute("""
                    SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
                    SELECT set_config('idle_in_transaction_session_timeout', '4s', true),
                      set_config('lock_timeout', '10s', true),
                      CASE current_setting('synchronous_commit')
                        WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END""");
        }

        @Override
        boolean isRemote() {
            return true;
        }

        @Override
        DatabaseException failure(SQLException e) {
            return "XX001".equals(e.getSQLState()) || "XX002".equals(e.getSQLState())
                    ? DatabaseException.damaged(e)
                    : DatabaseException.away(e);
        }

        @Override
        void lockSchema(Session session) throws SQLException {
            session.execute("SELECT pg_advisory_xact_lock(hashtext('cacheport_format'))");
        }
    };

    private static final Logger LOG = LoggerFactory.getLogger(Dialect.class);
    private static final int SQLITE_BUSY = 5;
    private static final int SQLITE_CORRUPT = 11;
    private static final int SQLITE_NOTADB = 26;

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

    /** Gives a transaction the settings that its connection does not keep. */
    void begin(Session session) throws SQLException {}

    /** Whether it is reached over a network, which can fall silent. */
    boolean isRemote() {
        return false;
    }

    abstract DatabaseException failure(SQLException e);

    /** Keeps other servers from making the tables until this transaction ends. */
    void lockSchema(Session session) throws SQLException {}
}
