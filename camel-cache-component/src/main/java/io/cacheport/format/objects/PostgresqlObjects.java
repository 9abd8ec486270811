package io.cacheport.format.objects;

import java.sql.Array;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Date;
import java.util.Set;
import java.util.TimeZone;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Knows which objects of PostgreSQL's driver hold all that {@link SqlColumns} would read, even after their connection
 * has closed. Those need no work until a cache wants them. Other drivers' objects may hold less: their dates can be in
 * the session's zone, and their arrays end with the connection.
 */
@SuppressWarnings("JavaUtilDate") // the driver gives them
public final class PostgresqlObjects {
    /** Makes a column's value from the driver's object. */
    public interface Reading {
        /** Returns what {@link SqlColumns} would have read. */
        Object valueOf(Object given);
    }

    /** The driver decodes these without asking the database, and with no loss. */
    private static final Set<String> PLAIN_ARRAYS =
            Set.of("_int2", "_int4", "_int8", "_float4", "_float8", "_bool", "_text", "_varchar", "_bpchar");

    /**
     * Before this instant, {@code java.util} and {@code java.time} disagree on zone offsets, and earlier still on the
     * calendar.
     */
    private static final long FIRST = Instant.parse("1901-01-01T00:00:00Z").toEpochMilli();

    private static final long LAST = Instant.parse("9999-01-01T00:00:00Z").toEpochMilli();

    /** Longer than any change of clocks has ever skipped. */
    private static final long NEAR = TimeUnit.DAYS.toMillis(2);

    private final ResultSetMetaData columns;
    private final boolean isPostgresql;
    private final TimeZone zone = TimeZone.getDefault();
    private final @Nullable Reading[] readings;
    private final boolean[] isKnown;

    /** Takes the columns of a result of any driver. */
    public PostgresqlObjects(ResultSetMetaData columns) throws SQLException {
        this.columns = columns;
        isPostgresql = columns.getClass().getName().startsWith("org.postgresql.");
        readings = new Reading[columns.getColumnCount() + 1];
        isKnown = new boolean[readings.length];
    }

    /** Returns how to read an object later, or null if its column must be read now. */
    public @Nullable Reading readingOf(int column, Object given) throws SQLException {
        if (!isPostgresql || (given instanceof Date date && mayHaveMoved(date.getTime()))) {
            return null;
        }
        if (!isKnown[column]) {
            readings[column] = readingOf(columns.getColumnTypeName(column), zone);
            isKnown[column] = true;
        }
        return readings[column];
    }

    /**
     * The driver shifts a local time that the JVM's zone skips, so a time near a change of clocks may differ from the
     * database's.
     */
    private boolean mayHaveMoved(long millis) {
        return millis < FIRST || millis > LAST || zone.getOffset(millis - NEAR) != zone.getOffset(millis + NEAR);
    }

    /** Static, so that a row does not keep its result set alive. */
    private static @Nullable Reading readingOf(String type, TimeZone zone) {
        return switch (type) {
            case "date" -> given -> local((Date) given, 0, zone).toLocalDate();
            case "timestamp" -> given -> local((Date) given, ((Timestamp) given).getNanos(), zone);
            case "timestamptz" -> given -> ((Timestamp) given).toInstant().atOffset(ZoneOffset.UTC);
            case "json", "jsonb" -> given -> new SqlValues.JsonText(given.toString());
            default -> PLAIN_ARRAYS.contains(type) ? given -> items((Array) given) : null;
        };
    }

    private static LocalDateTime local(Date date, int nanos, TimeZone zone) {
        long millis = date.getTime();
        return LocalDateTime.ofEpochSecond(Math.floorDiv(millis + zone.getOffset(millis), 1000), nanos, ZoneOffset.UTC);
    }

    private static Object items(Array array) {
        try {
            if (array.getArray() instanceof Object[] items) {
                return listOf(items);
            }
            throw new IllegalStateException("an array of a row has been freed; free it after the cache has read it");
        } catch (SQLException e) {
            throw new IllegalStateException("an array of a row can't be read", e);
        }
    }

    private static Object listOf(@Nullable Object[] items) {
        return Arrays.stream(items)
                .map(item -> item instanceof Object[] inner ? listOf(inner) : item)
                .toList();
    }
}
