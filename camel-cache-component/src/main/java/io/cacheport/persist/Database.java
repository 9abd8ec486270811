package io.cacheport.persist;

import io.cacheport.shard.Restoration;
import io.cacheport.sheet.Sheet;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;

/**
 * The database of a server's persistent tables. It keeps the few connections that it needs open, so its source need be
 * no pool. Every method throws {@link DatabaseException} if it fails.
 */
public final class Database implements AutoCloseable {
    private static final long PATIENCE_SECONDS = 20;

    /** What is done in one transaction. */
    interface Work<T> {
        T run(Session session) throws SQLException, IOException;
    }

    private final DataSource source;
    private final Dialect dialect;
    private final Semaphore turns;
    private final Deque<Session> idle = new ConcurrentLinkedDeque<>();
    private volatile boolean closed;

    /** Connects, and makes the tables unless they are there. */
    public Database(DataSource source) {
        this.source = source;
        try (Connection connection = source.getConnection()) {
            dialect = Dialect.of(connection);
        } catch (SQLException e) {
            throw away(e);
        }
        turns = new Semaphore(dialect.connections, true);
        try {
            checkFormat();
        } catch (DatabaseException e) {
            close();
            throw e;
        }
    }

    private void checkFormat() {
        int format;
        try {
            format = inTransaction(Schema::format);
        } catch (DatabaseException e) {
            if (e.kind() != DatabaseException.Kind.AWAY) {
                throw e;
            }
            // This fails too, unless the tables were missing.
            format = inTransaction(session -> Schema.create(session, dialect));
        }
        if (format != Restoration.FORMAT) {
            throw new DatabaseException(
                    DatabaseException.Kind.UNSUITABLE,
                    "The database has version " + format + " of Cacheport's tables, and this release knows version "
                            + Restoration.FORMAT + "; use the release that wrote it, or a later one",
                    null);
        }
    }

    /** Returns its part that keeps one shard. */
    public StoredShard shard(Sheet sheet, int number) {
        return new StoredShard(this, sheet, number);
    }

    <T> T inTransaction(Work<T> work) {
        awaitTurn();
        Session session = idle.pollFirst();
        try {
            session = session != null ? session : connect();
            T result = work.run(session);
            session.commit();
            idle.addFirst(session);
            session = null;
            return result;
        } catch (SQLException e) {
            throw failure(e);
        } catch (IOException e) {
            throw e.getCause() instanceof SQLException cause ? failure(cause) : damaged(e);
        } finally {
            if (session != null) {
                session.close();
            }
            if (session != null || closed) {
                closeIdle(); // what has ended one has most likely ended all
            }
            turns.release();
        }
    }

    private void awaitTurn() {
        try {
            if (closed || !turns.tryAcquire(PATIENCE_SECONDS, TimeUnit.SECONDS)) {
                throw away(new SQLException(
                        closed
                                ? "this server is stopping"
                                : "it has not answered for " + PATIENCE_SECONDS + " seconds"));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw away(new SQLException("the wait was interrupted", e));
        }
    }

    private Session connect() throws SQLException {
        Connection connection = source.getConnection();
        try {
            dialect.prepare(connection);
            return new Session(connection);
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }

    private DatabaseException failure(SQLException e) {
        return dialect.isDamage(e) ? damaged(e) : away(e);
    }

    private static DatabaseException away(SQLException e) {
        return new DatabaseException(DatabaseException.Kind.AWAY, "The database can't be used: " + e.getMessage(), e);
    }

    static DatabaseException damaged(Exception e) {
        return new DatabaseException(
                DatabaseException.Kind.DAMAGED,
                "The database is damaged: " + e.getMessage() + ". It is left as it is; put a backup in its place",
                e);
    }

    private void closeIdle() {
        for (Session session = idle.poll(); session != null; session = idle.poll()) {
            session.close();
        }
    }

    @Override
    public void close() {
        closed = true;
        closeIdle();
    }
}
