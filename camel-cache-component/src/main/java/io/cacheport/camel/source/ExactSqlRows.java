package io.cacheport.camel.source;

import io.cacheport.format.objects.PostgresqlObjects;
import io.cacheport.format.objects.SqlColumns;
import io.cacheport.format.objects.SqlValues;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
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
 * Has camel-sql's rows remember the database's values, for when they reach a cache. A route sees the usual maps with
 * the usual objects. Those objects alone do not determine the values: PostgreSQL's {@code timestamp} and
 * {@code timestamptz} are both a {@code Timestamp}, and H2's JSON is bytes.
 *
 * <p>Most queries have nothing to do with a cache, and must neither fail nor pay for one. So a column is read a second
 * time only where its object can't give the value later.
 *
 * <p>camel-sql is optional, so this class is loaded only once there is such an endpoint.
 */
public final class ExactSqlRows extends DefaultRowMapperFactory {
    /** A compile-time constant, so that using it does not load this class. */
    public static final String ENDPOINT_CLASS = "org.apache.camel.component.sql.SqlEndpoint";

    private static final Logger LOG = LoggerFactory.getLogger(ExactSqlRows.class);

    private static final Object[] NO_NOTES = {};

    private final BooleanSupplier hasCaches;

    private ExactSqlRows(BooleanSupplier hasCaches) {
        this.hasCaches = hasCaches;
    }

    /** Leaves alone an endpoint that the application has given a mapper. */
    public static void install(Endpoint endpoint, BooleanSupplier hasCaches) {
        SqlEndpoint sql = (SqlEndpoint) endpoint;
        RowMapperFactory usual = sql.getRowMapperFactory();
        if (usual == null || usual.getClass() == DefaultRowMapperFactory.class) {
            sql.setRowMapperFactory(new ExactSqlRows(hasCaches));
        }
    }

    @Override
    public RowMapper<?> newColumnRowMapper() {
        return hasCaches.getAsBoolean() ? new Mapper() : super.newColumnRowMapper();
    }

    /** Maps the rows of one result. */
    private static final class Mapper extends ColumnMapRowMapper {
        private final List<@Nullable Object> notes = new ArrayList<>();
        private @Nullable SqlColumns columns;
        private @Nullable PostgresqlObjects objects;

        /** Whether an earlier row had notes. If so, later rows are made ready for notes, which saves a copy. */
        private boolean expectsNotes;

        @Override
        protected Map<String, @Nullable Object> createColumnMap(int size) {
            return expectsNotes ? new Row(size) : super.createColumnMap(size);
        }

        @Override
        public Map<String, @Nullable Object> mapRow(ResultSet rows, int number) throws SQLException {
            notes.clear();
            Map<String, @Nullable Object> usual = super.mapRow(rows, number);
            if (notes.isEmpty()) {
                return usual;
            }
            expectsNotes = true;
            Row row = usual instanceof Row ready ? ready : new Row(usual);
            row.notes = notes.toArray();
            return row;
        }

        @Override
        protected @Nullable Object getColumnValue(ResultSet rows, int column) throws SQLException {
            Object given;
            try {
                given = super.getColumnValue(rows, column);
            } catch (SQLException e) {
                if (valueOf(rows, column, null) instanceof BigDecimal money) {
                    return money;
                }
                throw e;
            }
            // A Double may come from a money column, so it is not plain.
            boolean isPlain = given instanceof String || (given instanceof Number && !(given instanceof Double));
            if (given != null && !isPlain) {
                note(given, valueOf(rows, column, given));
            }
            return given;
        }

        /** Returns a column's value, or a way to read that later. */
        private @Nullable Object valueOf(ResultSet rows, int column, @Nullable Object given) {
            try {
                if (columns == null || objects == null) {
                    columns = new SqlColumns(rows);
                    objects = new PostgresqlObjects(rows.getMetaData());
                }
                Object later = given == null ? null : objects.readingOf(column, given);
                return later != null ? later : columns.exact(column, given);
            } catch (SQLException | RuntimeException | LinkageError e) {
                LOG.debug("The driver gives column {} in only one way", column, e);
                return given;
            }
        }

        @SuppressWarnings("ReferenceEquality") // the same object means that the driver's was exact
        private void note(Object given, @Nullable Object value) {
            if (value != given) {
                notes.add(given);
                notes.add(value);
            }
        }
    }

    /**
     * Notes are found by the identity of the driver's objects, so a value that a route has put in their place is used
     * as it is.
     */
    private static final class Row extends LinkedCaseInsensitiveMap<@Nullable Object> implements SqlValues {
        private static final long serialVersionUID = 1;

        /** Pairs: a driver's object, then its value or a way to read that value. */
        private transient @Nullable Object[] notes = NO_NOTES;

        Row(int size) {
            super(size);
        }

        Row(Map<String, @Nullable Object> usual) {
            this(usual.size());
            putAll(usual);
        }

        @Override
        public Map<String, @Nullable Object> exactValues() {
            Map<String, @Nullable Object> values = new LinkedHashMap<>();
            forEach((name, given) -> values.put(name, given == null ? null : exact(given)));
            return values;
        }

        @SuppressWarnings("ReferenceEquality") // equal objects of two columns may stand for different values
        private @Nullable Object exact(Object given) {
            for (int i = 0; i < notes.length; i += 2) {
                if (notes[i] == given) {
                    return notes[i + 1] instanceof PostgresqlObjects.Reading later
                            ? later.valueOf(given)
                            : notes[i + 1];
                }
            }
            return given;
        }

        /** Whoever receives a serialised row may not have this class. */
        private Object writeReplace() {
            return clone();
        }
    }
}
