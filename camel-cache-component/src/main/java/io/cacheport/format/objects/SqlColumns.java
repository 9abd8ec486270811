package io.cacheport.format.objects;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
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

    private final boolean[] isMoney;
    private int moneyScale = -1;

    /** Reads from whichever row a result is at. */
    public SqlColumns(ResultSet rows) throws SQLException {
        this.rows = rows;
        this.columns = rows.getMetaData();
        this.kinds = new Kind[columns.getColumnCount() + 1];
        this.isMoney = new boolean[kinds.length];
        for (int column = 1; column < kinds.length; column++) {
            isMoney[column] = columns.getColumnType(column) == Types.DOUBLE && kind(column) == Kind.MONEY;
        }
    }

    /** Returns a column's value. */
    public @Nullable Object read(int column) throws SQLException {
        return exact(column, isMoney(column) ? null : rows.getObject(column));
    }

    /** Whether it is PostgreSQL's {@code money}, which its driver can't read as an object from 1,000 up. */
    public boolean isMoney(int column) {
        return isMoney[column];
    }

    /** Returns a column's value, given the driver's object for it. That is the result too, if it is exact. */
    public @Nullable Object exact(int column, @Nullable Object given) throws SQLException {
        if (isMoney(column)) {
            return money(rows.getString(column));
        }
        if (given == null || given instanceof String || given instanceof Number || given instanceof Clob) {
            return given;
        }
        if (given instanceof java.sql.Date) {
            return dated(column, LocalDate.class);
        }
        if (given instanceof Timestamp) {
            return dated(column, kind(column) == Kind.ZONED ? OffsetDateTime.class : LocalDateTime.class);
        }
        if (given instanceof Array array) {
            return items(array);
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

    /** What no field can hold as a date, such as {@code infinity}, stays the database's text. */
    private Object dated(int column, Class<? extends Temporal> type) throws SQLException {
        Temporal value = rows.getObject(column, type);
        int year = value.get(ChronoField.YEAR);
        return year >= 0 && year <= 9999 ? value : rows.getString(column);
    }

    private List<@Nullable Object> items(Array array) throws SQLException {
        List<@Nullable Object> items = new ArrayList<>();
        try (ResultSet each = array.getResultSet()) {
            SqlColumns indexAndValue = new SqlColumns(each);
            while (each.next()) {
                items.add(indexAndValue.read(2));
            }
        }
        return items;
    }

    /** Its symbols and marks are those of the database's locale. It always has all its decimals, and 1 shows how many. */
    private @Nullable BigDecimal money(@Nullable String text) throws SQLException {
        if (text == null) {
            return null;
        }
        if (moneyScale < 0) {
            try (Statement statement = rows.getStatement().getConnection().createStatement();
                    ResultSet one = statement.executeQuery("SELECT 1::money")) {
                one.next();
                moneyScale = digitsOf(one.getString(1)).length() - 1;
            }
        }
        BigDecimal amount = new BigDecimal(new BigInteger(digitsOf(text)), moneyScale);
        return text.contains("-") || text.contains("(") ? amount.negate() : amount;
    }

    private static String digitsOf(String text) {
        return text.replaceAll("\\D", "");
    }
}
