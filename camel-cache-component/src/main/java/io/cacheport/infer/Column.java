package io.cacheport.infer;

import io.cacheport.sheet.FieldType;
import io.cacheport.table.Limits;
import io.cacheport.value.Addresses;
import io.cacheport.value.Dates;
import io.cacheport.value.TimeFormat;
import io.cacheport.value.ValueException;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One column of a sample, with the narrowest type that loses nothing of any value. So {@code 008} and {@code +44} stay text,
 * and so do {@code Y} and {@code N}.
 *
 * @param name as the file has it
 * @param format the date pattern that its values need, if any
 * @param note what a person should check, if anything
 */
record Column(
        String name,
        FieldType type,
        @Nullable String format,
        List<@Nullable String> values,
        boolean needsZone,
        @Nullable String note) {
    private static final Pattern INTEGER = Pattern.compile("0|-?[1-9]\\d{0,17}");
    private static final Pattern DECIMAL = Pattern.compile("-?(0|[1-9]\\d{0,17})(\\.\\d{1,40})?");
    private static final Pattern BOOLEAN = Pattern.compile("(?i)true|false");
    private static final Pattern NO_TIME_OR_ZONE = Pattern.compile("[^:Z+]*");
    private static final Pattern YEAR_LAST = Pattern.compile("\\d\\d?([-/.])\\d\\d?\\1\\d{4}");
    private static final TimeFormat IN_UTC = new TimeFormat(null, ZoneOffset.UTC, null);

    /**
     * Finds a column's type.
     *
     * @param mayBeNumber whether the file's format allows the values to be numbers
     */
    static Column of(String name, List<@Nullable String> values, boolean mayBeNumber, Commas commas) {
        List<String> given = values.stream().filter(Objects::nonNull).distinct().toList();
        List<String> numbers = mayBeNumber ? commas.plain(given) : given;
        FieldType type = FieldType.STRING;
        if (given.isEmpty()) {
            return new Column(name, type, null, values, false, null);
        }
        if (mayBeNumber && all(numbers, INTEGER)) {
            type = numbers.stream().allMatch(value -> value.length() <= 9) ? FieldType.INT : FieldType.LONG;
        } else if (mayBeNumber && all(numbers, DECIMAL)) {
            type = FieldType.DECIMAL;
        } else if (mayBeNumber && all(given, BOOLEAN)) {
            type = FieldType.BOOLEAN;
        } else if (all(given, YEAR_LAST)) {
            return yearLast(name, values, given);
        } else if (all(given, NO_TIME_OR_ZONE) && allRead(given, value -> Dates.date(value, TimeFormat.NONE))) {
            type = FieldType.DATE;
        } else if (allRead(given, value -> Dates.timestamp(value, TimeFormat.NONE))) {
            type = FieldType.TIMESTAMP;
        } else if (allRead(given, value -> Dates.timestamp(value, IN_UTC))) {
            return new Column(name, FieldType.TIMESTAMP, null, values, true, null);
        } else if (given.stream().allMatch(value -> value.contains(":") || value.contains("."))
                && allRead(given, Addresses::read)) {
            type = FieldType.IP;
        }
        return new Column(name, type, null, values, false, null);
    }

    private static Column yearLast(String name, List<@Nullable String> values, List<String> given) {
        String mark = given.get(0).replaceAll("\\d", "").substring(0, 1);
        List<String> patterns = Stream.of("dd/MM/yyyy", "MM/dd/yyyy")
                .map(pattern -> pattern.replace("/", mark))
                .toList();
        List<String> fitting = patterns.stream()
                .filter(pattern -> {
                    TimeFormat format = new TimeFormat(pattern, null, null);
                    return allRead(given, value -> Dates.date(value, format));
                })
                .toList();
        return fitting.size() == 1
                ? new Column(name, FieldType.DATE, fitting.get(0), values, false, null)
                : new Column(
                        name,
                        FieldType.STRING,
                        null,
                        values,
                        false,
                        fitting.isEmpty()
                                ? null
                                : "These may be dates: if so, give the type date, and the format "
                                        + String.join(" or ", fitting) + ".");
    }

    private static boolean all(List<String> values, Pattern pattern) {
        return values.stream().allMatch(value -> pattern.matcher(value).matches());
    }

    private static boolean allRead(List<String> values, Consumer<String> reader) {
        try {
            values.forEach(reader);
            return true;
        } catch (ValueException e) {
            return false;
        }
    }

    /** Whether the column could be a key field. Decimal amounts are never keys, even if they all differ. */
    boolean mayBeKey() {
        return type != FieldType.JSON
                && type != FieldType.DECIMAL
                && values.stream()
                        .allMatch(
                                value -> value == null || (!value.isBlank() && value.length() <= Limits.KEY_BYTES / 3));
    }

    /** Counts the records that have no value. */
    long gaps() {
        return values.stream().filter(Objects::isNull).count();
    }
}
