package io.cacheport.value;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.Year;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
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

    private static final List<DateTimeFormatter> MONTH_NAMES = Stream.of(
                    "d[.] M uuuu", "d-M-uuuu", "[EEEE, ]M d[,] uuuu")
            .flatMap(shape -> Stream.of(shape.replace("M", "MMM"), shape.replace("M", "MMMM")))
            .map(TimeFormat::compile)
            .toList();
    private static final DateTimeFormatter TIMESTAMP = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .append(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
            .appendPattern("[ ][XXXXX][XX][X]['['VV']']")
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);

    private Dates() {}

    /** Returns a day as {@code 2027-01-31}, or throws a {@link ValueException}. */
    public static String date(String given, TimeFormat format) {
        String text = given.strip();
        Matcher yearFirst = YEAR_FIRST.matcher(text);
        boolean startsWithYear = yearFirst.matches();
        // Replies can always be sent back, so no format changes the meaning of 2027-01-02.
        boolean iso = startsWithYear && text.length() == 10 && text.charAt(4) == '-';
        return (iso ? Optional.<LocalDate>empty() : format.day(text))
                .or(() -> startsWithYear ? day(yearFirst, 1, 3, 4) : Optional.empty())
                .or(() -> yearLast(text, format))
                .or(() -> MONTH_NAMES.stream()
                        .flatMap(names -> TimeFormat.parse(text, names).map(LocalDate::from).stream())
                        .findFirst())
                .map(format::truncated)
                .map(LocalDate::toString)
                .filter(Dates::hasFourDigitYear)
                .orElseThrow(() -> ValueException.expected(
                        "a real date, written as 2027-01-31 or as the field's \"format\" in the sheet says"
                                + format.orCount(text, "epoch-days"),
                        given));
    }

    /** Returns the day that a timestamp falls on, as {@link #date} would; or null if the text is a date, or neither. */
    public static @Nullable String dayOfTimestamp(String given, TimeFormat format) {
        String text = given.strip();
        if (text.indexOf(':') < 0
                || YEAR_FIRST.matcher(text).matches()
                || format.day(text).isPresent()) {
            return null;
        }
        return isoTimestamp(text)
                .filter(parsed -> hasFourDigitYear(text))
                .flatMap(format::dayOf)
                .map(day -> format.truncated(day).toString())
                .filter(Dates::hasFourDigitYear)
                .orElse(null);
    }

    private static Optional<TemporalAccessor> isoTimestamp(String text) {
        String iso = withT(text);
        return TimeFormat.parse(iso.endsWith(" UTC") ? iso.replace(" UTC", "Z") : iso, TIMESTAMP);
    }

    private static String withT(String text) {
        return text.length() > 10 && text.charAt(10) == ' ' ? text.replaceFirst(" ", "T") : text;
    }

    private static Optional<LocalDate> yearLast(String text, TimeFormat format) {
        Matcher parts = YEAR_LAST.matcher(text);
        if (!parts.matches()) {
            return Optional.empty();
        }
        Matcher own = YEAR_LAST.matcher(format.sample());
        if (own.matches() && own.group(2).equals(parts.group(2))) {
            // No fallback: under dd/MM/yyyy, a value such as 01/31/2027 shows that the file's other dates are being
            // read the wrong way round.
            return format.day(text.substring(0, parts.end(4)));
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
    public static String timestamp(String given, TimeFormat format) {
        String text = given.strip();
        return isoTimestamp(text)
                .filter(parsed -> parsed.isSupported(ChronoField.INSTANT_SECONDS))
                .map(Instant::from)
                .or(() -> format.instant(text))
                .or(() -> TimeFormat.parse(withT(text), TIMESTAMP).flatMap(parsed -> format.instant(text, parsed)))
                .filter(instant -> hasFourDigitYear(instant.toString()))
                .map(instant -> format.truncated(instant).toString())
                .filter(Dates::hasFourDigitYear)
                .orElseThrow(() -> format.noTimestamp(given));
    }

    /** Stored text sorts as time does only while years have four digits; any other year starts with a sign. */
    private static boolean hasFourDigitYear(String iso) {
        return Character.isDigit(iso.charAt(0));
    }
}
