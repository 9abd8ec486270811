package io.cacheport.format.objects;

import java.sql.Array;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads the columns of a result as the database has them. What {@code getObject} gives is not always that: the
 * {@code java.sql} dates pass through the JVM's zone and the Julian calendar, {@code money} becomes a double, and a
 * driver's own classes mean nothing to a sheet. {@link SqlValues} then fits these values to fields.
 */
public final class SqlColumns {
    private enum Kind {
        MONEY,
        JSON,
        ZONED,
        OTHER
    }

    private final ResultSet rows;
    private final ResultSetMetaData columns;

    /** Found when first needed, as a driver may ask the database for a type's name. */
    private final @Nullable Kind[] kinds;

    private final @Nullable Boolean[] isMoney;
    private int moneyScale = -1;

    /** Whether the driver has turned out to predate {@code java.time}. */
    private boolean lacksJavaTime;

    /** Reads from whichever row a result is at. */
    public SqlColumns(ResultSet rows) throws SQLException {
        this.rows = rows;
        this.columns = rows.getMetaData();
        this.kinds = new Kind[columns.getColumnCount() + 1];
        this.isMoney = new Boolean[kinds.length];
    }

    /** Returns a column's value. It may run a query, so nobody else may be using the connection. */
    public @Nullable Object read(int column) throws SQLException {
        String money = isMoney(column) ? rows.getString(column) : null;
        if (money != null) {
            return SqlMoney.amount(money, moneyScale());
        }
        Object given = rows.getObject(column);
        return given instanceof Array array ? items(array, true) : exact(column, given);
    }

    /** Whether a column is PostgreSQL's {@code money}, which its driver can't read as an object from 1,000 up. */
    boolean isMoney(int column) throws SQLException {
        Boolean known = isMoney[column];
        if (known == null) {
            known = columns.getColumnType(column) == Types.DOUBLE && kind(column) == Kind.MONEY;
            isMoney[column] = known;
        }
        return known;
    }

    /**
     * Returns a column's exact value, given the driver's object for it. That object is returned if it is exact already.
     * Runs no query.
     */
    public @Nullable Object exact(int column, @Nullable Object given) throws SQLException {
        if (isMoney(column)) {
            String text = rows.getString(column);
            return text == null ? null : SqlMoney.amountOrText(text);
        }
        if (given == null || given instanceof String || given instanceof Number || given instanceof Clob) {
            return given;
        }
        if (given instanceof java.sql.Date date) {
            return dated(column, LocalDate.class, date::toLocalDate);
        }
        if (given instanceof Timestamp time) {
            return kind(column) == Kind.ZONED
                    ? dated(column, OffsetDateTime.class, () -> time.toInstant().atOffset(ZoneOffset.UTC))
                    : dated(column, LocalDateTime.class, time::toLocalDateTime);
        }
        if (given instanceof Array array) {
            return items(array, false);
        }
        if (given instanceof Blob blob) {
            return blob.getBytes(1, Math.toIntExact(blob.length()));
        }
        boolean isTime = given instanceof Time || given instanceof LocalTime || given instanceof OffsetTime;
        boolean isDrivers = !given.getClass().getName().startsWith("java.")
                && !given.getClass().isArray()
                && !(given instanceof Map || given instanceof Iterable);
        if ((isDrivers || given instanceof byte[]) && kind(column) == Kind.JSON) {
            return new SqlValues.JsonText(rows.getString(column));
        }
        return isTime || isDrivers ? Objects.requireNonNullElse(rows.getString(column), given) : given;
    }

    private Kind kind(int column) throws SQLException {
        Kind kind = kinds[column];
        if (kind == null) {
            String type = String.valueOf(columns.getColumnTypeName(column)).toLowerCase(Locale.ROOT);
            kind = switch (type) {
                case "money" -> Kind.MONEY;
                case "json", "jsonb" -> Kind.JSON;
                default -> type.matches(".*(tz|with (local )?time zone)") ? Kind.ZONED : Kind.OTHER;
            };
            kinds[column] = kind;
        }
        return kind;
    }

    /** A value that no date field can hold, such as {@code infinity}, is returned as the database's text. */
    private <T extends Temporal> Object dated(int column, Class<T> type, Supplier<T> ofOldDriver) throws SQLException {
        T value;
        try {
            value = lacksJavaTime ? ofOldDriver.get() : rows.getObject(column, type);
        } catch (AbstractMethodError | SQLFeatureNotSupportedException e) {
            lacksJavaTime = true;
            value = ofOldDriver.get();
        }
        int year = value.get(ChronoField.YEAR);
        return year >= 0 && year <= 9999 ? value : rows.getString(column);
    }

    private List<@Nullable Object> items(Array array, boolean mayQuery) throws SQLException {
        List<@Nullable Object> items = new ArrayList<>();
        try (ResultSet each = array.getResultSet()) {
            SqlColumns indexAndValue = new SqlColumns(each);
            while (each.next()) {
                items.add(
                        mayQuery
                                ? indexAndValue.read(2)
                                : indexAndValue.exact(2, indexAndValue.isMoney(2) ? null : each.getObject(2)));
            }
        }
        return items;
    }

    /** A money value always shows all its decimals, so the text of 1 shows how many the database's locale has. */
    private int moneyScale() throws SQLException {
        if (moneyScale < 0) {
            try (Statement statement = rows.getStatement().getConnection().createStatement();
                    ResultSet one = statement.executeQuery("SELECT 1::money")) {
                one.next();
                moneyScale = SqlMoney.amount(one.getString(1), 0).precision() - 1;
            }
        }
        return moneyScale;
    }
}
