package io.cacheport.persist;

import io.cacheport.jdbc.Connector;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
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

    private final Connector.Loan loan;
    private final Connection connection;
    private final boolean usuallyAutoCommits;
    private final Map<String, PreparedStatement> statements = new HashMap<>();
    private final AtomicLong answers = new AtomicLong();
    private List<String> unsent = List.of();

    /** Readies a connection for transactions. */
    Session(Connector.Loan loan, Dialect dialect) throws SQLException {
        this.loan = loan;
        this.connection = loan.connection();
        this.usuallyAutoCommits = connection.getAutoCommit();
        dialect.prepare(connection);
    }

    /** Returns how many statements the database has answered. Any thread may ask. */
    long answers() {
        return answers.get();
    }

    /** Begins a transaction with some settings, which are sent together with its first statement. */
    void begin(List<String> settings) {
        unsent = settings;
    }

    /** Returns the settings that are still to be sent, as the start of a text of statements. */
    private String takeUnsent() {
        String text = unsent.isEmpty() ? "" : String.join(";", unsent) + ";";
        unsent = List.of();
        return text;
    }

    void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(takeUnsent() + sql);
        }
        answers.incrementAndGet();
    }

    /** Returns how many rows a statement has changed. */
    int update(String sql, Object... values) throws SQLException {
        // The settings are sent with the statement, so that they cost a write no round trip.
        int settings = unsent.size();
        PreparedStatement statement = bind(settings == 0 ? sql : takeUnsent() + sql, values);
        statement.execute();
        for (int i = 0; i < settings; i++) {
            statement.getMoreResults();
        }
        int rows = statement.getUpdateCount();
        answers.incrementAndGet();
        statement.clearParameters();
        return rows;
    }

    /** Returns rows that are fetched a few at a time. The caller closes them. */
    ResultSet query(String sql, Object... values) throws SQLException {
        if (!unsent.isEmpty()) {
            execute(takeUnsent()); // sent separately, as a cursor needs a single statement
        }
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

    void rollback() throws SQLException {
        connection.rollback();
    }

    /** Returns a sound connection between two transactions to its pool, as it came. A pool warns of one that is cut. */
    void giveBack() {
        try {
            connection.setAutoCommit(usuallyAutoCommits);
            loan.close();
        } catch (SQLException e) {
            LOG.debug("A connection to the database had ended already", e);
            Connector.discard(connection);
        }
    }

    /** Cuts the connection, and so fails the thread that is using it. */
    void abort() {
        try {
            connection.abort(Runnable::run);
        } catch (SQLException e) {
            LOG.debug("A connection to the database had ended already", e);
        }
    }

    /** Closes the connection for good, rolling back what is not committed. */
    void close() {
        try {
            connection.rollback();
        } catch (SQLException e) {
            LOG.debug("A connection to the database had ended already", e);
        } finally {
            Connector.discard(connection);
        }
    }
}
