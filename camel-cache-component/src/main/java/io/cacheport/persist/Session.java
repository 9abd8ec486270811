package io.cacheport.persist;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One connection with its prepared statements, for one thread at a time. */
final class Session {
    private static final Logger LOG = LoggerFactory.getLogger(Session.class);
    private static final int ROWS_A_FETCH = 64;

    /** Reads the row that a result stands on. */
    interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    private final Connection connection;
    private final Map<String, PreparedStatement> statements = new HashMap<>();
    private final AtomicLong answers = new AtomicLong();

    Session(Connection connection) {
        this.connection = connection;
    }

    /** Returns how many statements the database has answered. Any thread may ask. */
    long answers() {
        return answers.get();
    }

    void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
        answers.incrementAndGet();
    }

    /** Returns how many rows a statement has changed. */
    int update(String sql, Object... values) throws SQLException {
        PreparedStatement statement = bind(sql, values);
        int rows = statement.executeUpdate();
        answers.incrementAndGet();
        statement.clearParameters();
        return rows;
    }

    /** Returns rows that are fetched a few at a time. The caller closes them. */
    ResultSet query(String sql, Object... values) throws SQLException {
        PreparedStatement statement = bind(sql, values);
        statement.setFetchSize(ROWS_A_FETCH);
        ResultSet rows = statement.executeQuery();
        answers.incrementAndGet();
        return rows;
    }

    <T> Optional<T> first(RowReader<T> reader, String sql, Object... values) throws SQLException {
        try (ResultSet rows = query(sql, values)) {
            return rows.next() ? Optional.of(reader.read(rows)) : Optional.empty();
        }
    }

    private PreparedStatement bind(String sql, Object... values) throws SQLException {
        PreparedStatement statement = statements.get(sql);
        if (statement == null) {
            statement = connection.prepareStatement(sql);
            statements.put(sql, statement);
        }
        for (int i = 0; i < values.length; i++) {
            statement.setObject(i + 1, values[i]);
        }
        return statement;
    }

    void commit() throws SQLException {
        connection.commit();
    }

    /** Cuts the connection, and so fails the thread that is using it. */
    void abort() {
        try {
            connection.abort(Runnable::run);
        } catch (SQLException e) {
            LOG.debug("A connection to the database had ended already", e);
        }
    }

    /**
     * Ends it, with what is not committed. It is aborted, so that a pool does not hand out a connection with our
     * settings.
     */
    void close() {
        try (connection) {
            connection.rollback();
            connection.abort(Runnable::run);
        } catch (SQLException e) {
            LOG.debug("A connection to the database had ended already", e);
        }
    }
}
