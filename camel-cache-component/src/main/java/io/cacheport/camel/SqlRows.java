package io.cacheport.camel;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cacheport.sheet.FieldNames;
import io.cacheport.sheet.Sheet;
import java.io.IOException;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import javax.sql.DataSource;
import org.apache.camel.Endpoint;
import org.apache.camel.spi.BeanIntrospection;
import org.apache.camel.support.PluginHelper;
import org.apache.camel.support.ResourceHelper;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a {@code sql:} endpoint's query, through a cursor. The endpoint itself would hold them all in the heap, even as
 * a stream: PostgreSQL's driver fetches a part at a time only inside a transaction.
 */
final class SqlRows implements Iterator<Map<String, @Nullable Object>>, AutoCloseable {
    private static final int ROWS_AT_A_TIME = 5000;
    private static final int LONGEST_WAIT_SECONDS = 600;

    private final Connection connection;
    private final boolean wasAutoCommit;
    private final ResultSet rows;
    private final FieldNames names;
    private final List<String> labels = new ArrayList<>();

    /** The columns of times without a zone, where the sheet says which that is. A driver takes the JVM's. */
    private final BitSet local = new BitSet();

    private boolean hasNext;

    SqlRows(Endpoint endpoint, Sheet sheet) throws SQLException, IOException {
        BeanIntrospection properties = PluginHelper.getBeanIntrospection(endpoint.getCamelContext());
        if (!(properties.getOrElseProperty(endpoint, "dataSource", "", false) instanceof DataSource database)) {
            throw new SQLException("there is no DataSource; define one as a bean, or name it with ?dataSource=#name");
        }
        String query = (String) properties.getOrElseProperty(endpoint, "query", "", false);
        if (ResourceHelper.hasScheme(query)) {
            try (InputStream in =
                    ResourceHelper.resolveMandatoryResourceAsInputStream(endpoint.getCamelContext(), query)) {
                query = new String(in.readAllBytes(), UTF_8);
            }
        }
        names = sheet.names();
        connection = database.getConnection();
        wasAutoCommit = connection.getAutoCommit();
        try {
            connection.setAutoCommit(false);
            Statement statement = connection.createStatement();
            statement.closeOnCompletion();
            statement.setFetchSize(ROWS_AT_A_TIME);
            statement.setQueryTimeout(LONGEST_WAIT_SECONDS);
            rows = statement.executeQuery(query);
            ResultSetMetaData columns = rows.getMetaData();
            for (int column = 1; column <= columns.getColumnCount(); column++) {
                labels.add(columns.getColumnLabel(column));
                local.set(
                        column,
                        sheet.input().zone() != null
                                && !columns.getColumnTypeName(column).matches("(?i).*(tz|with time zone)"));
            }
            hasNext = rows.next();
        } catch (SQLException | RuntimeException e) {
            close();
            throw e;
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
                Object value = rows.getObject(column);
                value = value instanceof Timestamp && local.get(column)
                        ? rows.getObject(column, LocalDateTime.class)
                        : value;
                String label = labels.get(column - 1);
                if (row.containsKey(label) && !Objects.equals(row.get(label), value) && names.match(label) != null) {
                    throw new IllegalStateException(
                            "the query has two columns named " + label + " that differ; rename one with AS");
                }
                row.put(label, value);
            }
            hasNext = rows.next();
        } catch (SQLException e) {
            throw new IllegalStateException("the query has failed", e);
        }
        return row;
    }

    @Override
    public void close() throws SQLException {
        try (connection) {
            connection.rollback();
            connection.setAutoCommit(wasAutoCommit);
        }
    }
}
