package io.cacheport.camel;

import io.cacheport.format.objects.SqlColumns;
import io.cacheport.format.objects.SqlValues;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.camel.Endpoint;
import org.apache.camel.component.sql.DefaultRowMapperFactory;
import org.apache.camel.component.sql.RowMapperFactory;
import org.apache.camel.component.sql.SqlEndpoint;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.core.ColumnMapRowMapper;
import org.springframework.jdbc.core.RowMapper;
import org.springframework.util.LinkedCaseInsensitiveMap;

/**
 * Has camel-sql's rows remember the database's values, for when they reach a cache. A route sees the usual maps with the
 * usual objects. From those alone the values can't be had: PostgreSQL's {@code timestamp} and {@code timestamptz} are both a
 * {@code Timestamp}, and H2's JSON is bytes.
 *
 * <p>camel-sql is optional, and only this class needs it.
 */
final class ExactSqlRows extends DefaultRowMapperFactory {
    /** A constant, so that naming it does not load this class. */
    static final String ENDPOINT_CLASS = "org.apache.camel.component.sql.SqlEndpoint";

    private static final Logger LOG = LoggerFactory.getLogger(ExactSqlRows.class);

    /** Leaves alone an endpoint that the application has given a mapper. */
    static void install(Endpoint endpoint) {
        SqlEndpoint sql = (SqlEndpoint) endpoint;
        RowMapperFactory usual = sql.getRowMapperFactory();
        if (usual == null || usual.getClass() == DefaultRowMapperFactory.class) {
            sql.setRowMapperFactory(new ExactSqlRows());
        }
    }

    @Override
    public RowMapper<?> newColumnRowMapper() {
        return new Mapper();
    }

    /** Maps the rows of one result. */
    private static final class Mapper extends ColumnMapRowMapper {
        private @Nullable SqlColumns columns;
        private @Nullable Map<Object, @Nullable Object> exact;

        @Override
        public Map<String, @Nullable Object> mapRow(ResultSet rows, int number) throws SQLException {
            exact = null;
            Map<String, @Nullable Object> usual = super.mapRow(rows, number);
            return exact == null ? usual : new Row(usual, exact);
        }

        @Override
        protected @Nullable Object getColumnValue(ResultSet rows, int column) throws SQLException {
            if (columns == null) {
                columns = new SqlColumns(rows);
            }
            Object given;
            try {
                given = super.getColumnValue(rows, column);
            } catch (SQLException e) {
                if (columns.isMoney(column)) {
                    return columns.read(column);
                }
                throw e;
            }
            try {
                remember(given, columns.exact(column, given));
            } catch (SQLException | RuntimeException e) {
                // The query may have nothing to do with a cache, and must not fail for one's sake.
                LOG.debug("The driver gives column {} in only one way", column, e);
            }
            return given;
        }

        @SuppressWarnings("ReferenceEquality") // the same object means that the driver's was exact
        private void remember(@Nullable Object given, @Nullable Object value) {
            if (given != null && value != given) {
                exact = exact != null ? exact : new IdentityHashMap<>(4);
                exact.put(given, value);
            }
        }
    }

    /** It goes by the identity of the driver's objects, so a value that a route has put in their place counts. */
    private static final class Row extends LinkedCaseInsensitiveMap<@Nullable Object> implements SqlValues {
        private static final long serialVersionUID = 1;

        private final transient Map<Object, @Nullable Object> exact;

        Row(Map<String, @Nullable Object> usual, Map<Object, @Nullable Object> exact) {
            super(usual.size());
            this.exact = exact;
            putAll(usual);
        }

        @Override
        public Map<String, @Nullable Object> exactValues() {
            Map<String, @Nullable Object> values = new LinkedHashMap<>();
            forEach((name, given) -> values.put(name, exact.getOrDefault(given, given)));
            return values;
        }

        /** Whoever receives a serialised row may not have this class. */
        private Object writeReplace() {
            return clone();
        }
    }
}
