package io.cacheport.persist;

import io.cacheport.jdbc.Connector;
import io.cacheport.time.Clock;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.Consumer;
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
        Connector.Loan loan = connector.borrow(source);
        try {
            dialect = Dialect.of(loan.connection());
        } catch (SQLException | RuntimeException e) {
            Connector.discard(loan.connection());
            throw e;
        }
        try {
            idle.add(prepare(loan));
        } catch (SQLException e) {
            throw dialect.failure(e);
        }
    }

    Session take() throws SQLException {
        Session session = idle.pollFirst();
        return session != null ? session : prepare(connector.borrow(source));
    }

    private Session prepare(Connector.Loan loan) throws SQLException {
        try {
            return new Session(loan, dialect);
        } catch (SQLException | RuntimeException e) {
            Connector.discard(loan.connection());
            throw e;
        }
    }

    /** Takes back a session whose transaction has committed. */
    void keep(Session session) {
        if (idle.size() >= dialect.connections) {
            session.giveBack();
            return;
        }
        idle.addFirst(session);
        if (closed) {
            drain(Session::giveBack);
        }
    }

    /** Closes the idle sessions, as whatever broke one connection has most likely broken all. */
    void closeIdle() {
        drain(Session::close);
    }

    private void drain(Consumer<Session> end) {
        for (Session session = idle.poll(); session != null; session = idle.poll()) {
            end.accept(session);
        }
    }

    boolean isClosed() {
        return closed;
    }

    @Override
    public void close() {
        closed = true;
        drain(Session::giveBack);
    }
}
