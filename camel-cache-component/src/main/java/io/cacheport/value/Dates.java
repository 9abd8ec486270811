package io.cacheport.value;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.Year;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalQuery;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads dates and timestamps as people write them. What could mean two things is refused, never guessed. */
public final class Dates {
    /** Spreadsheets and databases add midnight to a day, and XML Schema adds a zone. Neither changes the day. */
    private static final String ADDED = "(?:[T ](?:00?:00(?::00(?:\\.0+)?)?|12:00(?::00)? AM)|Z|[-+]\\d\\d:\\d\\d)?";

    private static final Pattern YEAR_FIRST = Pattern.compile("(\\d{4})([-/.])(\\d\\d?)\\2(\\d\\d?)" + ADDED);
    private static final Pattern YEAR_LAST = Pattern.compile("(\\d\\d?)([-/.])(\\d\\d?)\\2(\\d{4})" + ADDED);
    private static final ZonedDateTime SAMPLE = ZonedDateTime.of(2027, 1, 31, 15, 0, 0, 0, ZoneOffset.UTC);
    private static final List<DateTimeFormatter> MONTH_NAMES = Stream.of(
                    "d[.] M uuuu", "d-M-uuuu", "[EEEE, ]M d[,] uuuu")
            .flatMap(shape -> Stream.of(shape.replace("M", "MMM"), shape.replace("M", "MMMM")))
            .map(Dates::formatter)
            .toList();
    private static final DateTimeFormatter TIMESTAMP = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .append(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
            .appendPattern("[ ][XXXXX][XX][X]['['VV']']")
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);

    private Dates() {}

    /** Reads a field's own pattern. As in a spreadsheet, {@code dd/MM} also takes {@code 3/4}. */
    public static DateTimeFormatter formatter(String pattern) {
        return new DateTimeFormatterBuilder()
                .parseCaseInsensitive()
                .appendPattern(pattern.replaceAll("(?<![A-Za-z])([dM])\\1(?![A-Za-z])", "$1"))
                .parseDefaulting(ChronoField.ERA, 1)
                .toFormatter(Locale.ENGLISH)
                .withResolverStyle(ResolverStyle.STRICT);
    }

    /** Whether a format holds a day, a month and a year. */
    public static boolean holdsDate(DateTimeFormatter format) {
        return read(format.format(SAMPLE), format, LocalDate::from).equals(Optional.of(SAMPLE.toLocalDate()));
    }

    /** Whether a format holds a date, a time and a zone. */
    public static boolean holdsTimestamp(DateTimeFormatter format) {
        return read(format.format(SAMPLE), format, Instant::from).equals(Optional.of(SAMPLE.toInstant()));
    }

    /** Returns a day as {@code 2027-01-31}, or throws a {@link ValueException}. */
    public static String date(String given, @Nullable DateTimeFormatter format) {
        String text = given.strip();
        Matcher yearFirst = YEAR_FIRST.matcher(text);
        boolean startsWithYear = yearFirst.matches();
        // Replies can always be sent back, so no format changes the meaning of 2027-01-02.
        boolean iso = startsWithYear && text.length() == 10 && text.charAt(4) == '-';
        return (iso ? Optional.<LocalDate>empty() : read(text, format, LocalDate::from))
                .or(() -> startsWithYear ? day(yearFirst, 1, 3, 4) : Optional.empty())
                .or(() -> yearLast(text, format))
                .or(() -> MONTH_NAMES.stream()
                        .flatMap(names -> read(text, names, LocalDate::from).stream())
                        .findFirst())
                .map(LocalDate::toString)
                .filter(Dates::hasFourDigitYear)
                .orElseThrow(() -> ValueException.expected(
                        "a real date, written as 2027-01-31 or as the field's \"format\" in the sheet says", given));
    }

    private static Optional<LocalDate> yearLast(String text, @Nullable DateTimeFormatter format) {
        Matcher parts = YEAR_LAST.matcher(text);
        if (!parts.matches()) {
            return Optional.empty();
        }
        Matcher own = YEAR_LAST.matcher(format == null ? "" : format.format(SAMPLE));
        if (own.matches() && own.group(2).equals(parts.group(2))) {
            // Under dd/MM/yyyy, 01/31/2027 shows that the file's other dates are being read the wrong way round.
            return read(text.substring(0, parts.end(4)), format, LocalDate::from);
        }
        Optional<LocalDate> dayFirst = day(parts, 4, 3, 1);
        Optional<LocalDate> monthFirst = day(parts, 4, 1, 3);
        if (dayFirst.isPresent() && monthFirst.isPresent() && !dayFirst.equals(monthFirst)) {
            throw ValueException.invalid(String.format(
                    "is %1$s, which could be %2$s or %3$s; give the field a \"format\" in the sheet,"
                            + " dd%4$sMM%4$syyyy or MM%4$sdd%4$syyyy",
                    Words.quote(text), dayFirst.get(), monthFirst.get(), parts.group(2)));
        }
        return dayFirst.or(() -> monthFirst);
    }

    private static Optional<LocalDate> day(Matcher parts, int year, int month, int day) {
        try {
            return Optional.of(Year.of(Integer.parseInt(parts.group(year)))
                    .atMonth(Integer.parseInt(parts.group(month)))
                    .atDay(Integer.parseInt(parts.group(day))));
        } catch (DateTimeException e) {
            return Optional.empty();
        }
    }

    /** Returns an instant as {@code 2027-01-31T09:30:00Z}, or throws a {@link ValueException}. */
    public static String timestamp(String given, @Nullable DateTimeFormatter format) {
        String text = given.strip();
        String iso = text.length() > 10 && text.charAt(10) == ' ' ? text.replaceFirst(" ", "T") : text;
        return read(iso.endsWith(" UTC") ? iso.replace(" UTC", "Z") : iso, TIMESTAMP, Instant::from)
                .or(() -> read(text, format, Instant::from))
                .map(Instant::toString)
                .filter(Dates::hasFourDigitYear)
                .orElseThrow(() -> ValueException.expected(
                        "a timestamp with a zone, such as 2027-01-31T09:30:00Z or 2027-01-31T10:30:00+01:00", given));
    }

    /** Stored text sorts as time does only while years have four digits; any other year starts with a sign. */
    private static boolean hasFourDigitYear(String iso) {
        return Character.isDigit(iso.charAt(0));
    }

    private static <T> Optional<T> read(String text, @Nullable DateTimeFormatter format, TemporalQuery<T> query) {
        try {
            return format == null ? Optional.empty() : Optional.of(format.parse(text, query));
        } catch (DateTimeException e) {
            return Optional.empty();
        }
    }
}
