package io.cacheport.camel.source;

import io.cacheport.format.objects.SqlColumns;
import io.cacheport.format.objects.SqlValues;
import io.cacheport.jdbc.Connector;
import io.cacheport.sheet.FieldNames;
import io.cacheport.sheet.Sheet;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a source's query, through a cursor. camel-sql would hold them all in the heap, even as a stream: PostgreSQL's
 * driver fetches a part at a time only inside a transaction.
 */
final class SqlRows implements Iterator<Map<String, @Nullable Object>>, AutoCloseable {
    private static final int ROWS_AT_A_TIME = 5000;

    private final Sheet sheet;
    private final Connector.Loan loan;
    private final ResultSet rows;
    private final SqlColumns columns;
    private final List<String> labels = new ArrayList<>();

    /**
     * The columns whose values the sheet may use. Of the other columns only the names are read, as they may be typos.
     */
    private final BitSet wanted = new BitSet();

    private @Nullable Statement statement;
    private int usualQueryTimeout;
    private boolean wasAutoCommit;
    private boolean hasNext;

    SqlRows(SqlQuery query, Sheet sheet, Connector connector, Duration longestWait) throws SQLException {
        this.sheet = sheet;
        loan = connector.borrow(query.database());
        Connection connection = loan.connection();
        try {
            wasAutoCommit = connection.getAutoCommit();
            connection.setAutoCommit(false);
            statement = connection.createStatement();
            usualQueryTimeout = statement.getQueryTimeout();
            statement.setFetchSize(ROWS_AT_A_TIME);
            statement.setQueryTimeout((int) longestWait.toSeconds()); // so that the database stops work too
            rows = statement.executeQuery(query.text());
            columns = new SqlColumns(rows);
            readLabels(rows.getMetaData(), sheet);
            hasNext = rows.next();
        } catch (SQLException | RuntimeException e) {
            try {
                close();
            } catch (SQLException alsoClosing) {
                e.addSuppressed(alsoClosing);
            }
            throw e;
        }
    }

    private void readLabels(ResultSetMetaData result, Sheet sheet) throws SQLException {
        FieldNames names = sheet.names();
        boolean hasPaths = !names.paths().isEmpty()
                || Objects.requireNonNull(sheet.source()).records() != null;
        for (int column = 1; column <= result.getColumnCount(); column++) {
            String label = result.getColumnLabel(column);
            labels.add(label);
            wanted.set(column, hasPaths || label.startsWith("$") || names.match(label) != null);
        }
    }

    @Override
    public boolean hasNext() {
        return hasNext;
    }

    @Override
    public Map<String, @Nullable Object> next() {
        Map<String, @Nullable Object> row = new LinkedHashMap<>();
        try {
            for (int column = 1; column <= labels.size(); column++) {
                Object value = wanted.get(column) ? columns.read(column) : null;
                String label = labels.get(column - 1);
                if (row.containsKey(label)
                        && !Objects.deepEquals(row.get(label), value)
                        && sheet.names().match(label) != null) {
                    throw new IllegalStateException(
                            "the query has two columns named " + label + " that differ; rename one with AS");
                }
                row.put(label, value);
            }
            hasNext = rows.next();
        } catch (SQLException e) {
            throw new IllegalStateException("the query has failed", e);
        }
        SqlValues values = () -> row;
        return values.entryFor(sheet.names(), sheet.input().zone());
    }

    @Override
    public void close() throws SQLException {
        try (loan) {
            try (Statement own = statement) {
                if (own != null) {
                    own.setQueryTimeout(usualQueryTimeout); // H2 keeps it for the whole connection
                }
            } finally {
                loan.connection().rollback();
                loan.connection().setAutoCommit(wasAutoCommit);
            }
        }
    }
}
