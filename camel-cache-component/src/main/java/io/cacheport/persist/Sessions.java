package io.cacheport.persist;

import io.cacheport.jdbc.Connector;
import io.cacheport.time.Clock;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import javax.sql.DataSource;

/** The few connections that a server keeps open between its transactions. */
final class Sessions implements AutoCloseable {
    /** How long a connection waits for the database, even if no caller waits for the connection any more. */
    static final Duration LONGEST_SILENCE = Duration.ofSeconds(20);

    final Dialect dialect;
    private final DataSource source;
    private final Connector connector;
    private final Deque<Session> idle = new ConcurrentLinkedDeque<>();
    private volatile boolean closed;

    /** Connects, to learn which kind of database it is. */
    Sessions(DataSource source, Clock clock) throws SQLException {
        this.connector = new Connector(Duration.ofSeconds(10), LONGEST_SILENCE, clock);
        this.source = source;
        Connection connection = connector.connect(source);
        try {
            dialect = Dialect.of(connection);
        } catch (SQLException | RuntimeException e) {
            Connector.discard(connection);
            throw e;
        }
        try {
            idle.add(prepare(connection));
        } catch (SQLException e) {
            throw dialect.failure(e);
        }
    }

    Session take() throws SQLException {
        Session session = idle.pollFirst();
        return session != null ? session : prepare(connector.connect(source));
    }

    private Session prepare(Connection connection) throws SQLException {
        try {
            dialect.prepare(connection);
            return new Session(connection);
        } catch (SQLException | RuntimeException e) {
            Connector.discard(connection);
            throw e;
        }
    }

    /** Takes back a session whose transaction has committed. */
    void keep(Session session) {
        if (idle.size() >= dialect.connections) {
            session.close();
            return;
        }
        idle.addFirst(session);
        if (closed) {
            closeIdle();
        }
    }

    /** Closes the idle sessions, as whatever broke one connection has most likely broken all. */
    void closeIdle() {
        for (Session session = idle.poll(); session != null; session = idle.poll()) {
            session.close();
        }
    }

    boolean isClosed() {
        return closed;
    }

    @Override
    public void close() {
        closed = true;
        closeIdle();
    }
}
