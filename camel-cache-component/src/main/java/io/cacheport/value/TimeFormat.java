package io.cacheport.value;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The extra ways in which one field's dates or timestamps may be spelled: in a pattern, or as a count since 1970. It
 * also gives the zone of values that name none.
 */
public final class TimeFormat {
    /** The format of a field that declares none, in a sheet with no zone. */
    public static final TimeFormat NONE = new TimeFormat(null, null, null);

    private static final Map<String, Duration> EPOCH_UNITS = Map.of(
            "epoch-days",
            Duration.ofDays(1),
            "epoch-seconds",
            Duration.ofSeconds(1),
            "epoch-millis",
            Duration.ofMillis(1),
            "epoch-micros",
            Duration.ofNanos(1000));

    private static final Pattern COUNT = Pattern.compile("-?\\d{1,20}(\\.\\d{1,9})?");

    /** Quoted text, or a run of one letter, or any other character. */
    private static final Pattern PART = Pattern.compile("(?s)'[^']*'|([A-Za-z])\\1*|.");

    private static final int FIRST_TWO_DIGIT_YEAR = 1950;
    private static final List<String> UNIVERSAL = List.of("UTC", "GMT");
    private static final DateTimeFormatter ABBREVIATION = DateTimeFormatter.ofPattern("z", Locale.ENGLISH);
    private static final ZonedDateTime SAMPLE = ZonedDateTime.of(2027, 1, 31, 15, 0, 0, 0, ZoneOffset.UTC);

    private final @Nullable ZoneId zone;
    private final @Nullable ChronoUnit period;
    private final @Nullable Duration unit;
    private final @Nullable DateTimeFormatter pattern;
    private final String sample;

    /**
     * The pattern with each abbreviation that may stand for its {@code z}. Java would take any, and read BST as the time of
     * Bougainville.
     */
    private final Map<String, DateTimeFormatter> byAbbreviation = new LinkedHashMap<>();

    /**
     * Reads a field's format.
     *
     * @param period what a value is cut back to the start of
     * @throws IllegalArgumentException if the format is not a valid pattern
     */
    public TimeFormat(@Nullable String format, @Nullable ZoneId zone, @Nullable ChronoUnit period) {
        this.zone = zone;
        this.period = period;
        this.unit = format == null ? null : EPOCH_UNITS.get(format);
        this.pattern =
                format == null || unit != null ? null : compile(format, DateTimeFormatterBuilder::appendZoneOrOffsetId);
        this.sample = pattern == null
                ? ""
                : DateTimeFormatter.ofPattern(format, Locale.ENGLISH).format(SAMPLE);
        if (pattern != null && format != null && format.contains("z")) {
            Stream<String> own = Stream.ofNullable(zone)
                    .flatMap(local -> Stream.of(SAMPLE, SAMPLE.plusMonths(6))
                            .map(day -> ABBREVIATION.format(day.withZoneSameInstant(local))));
            Stream.concat(own, UNIVERSAL.stream())
                    .forEach(name -> byAbbreviation.put(name, compile(format, builder -> builder.appendLiteral(name))));
        }
    }

    /** Reads a pattern that has no zone. */
    static DateTimeFormatter compile(String pattern) {
        return compile(pattern, builder -> {});
    }

    /** As in a spreadsheet, {@code dd/MM} also takes {@code 3/4}. */
    private static DateTimeFormatter compile(String pattern, Consumer<DateTimeFormatterBuilder> shortZone) {
        DateTimeFormatterBuilder builder = new DateTimeFormatterBuilder().parseCaseInsensitive();
        StringBuilder plain = new StringBuilder();
        for (Matcher part = PART.matcher(pattern.replaceAll("(?<![A-Za-z])([dM])\\1(?![A-Za-z])", "$1"));
                part.find(); ) {
            if (!part.group().matches("yy?|uu?|z+")) {
                plain.append(part.group());
                continue;
            }
            builder.appendPattern(plain.toString());
            plain.setLength(0);
            if (part.group().startsWith("z")) {
                shortZone.accept(builder);
            } else {
                builder.appendValueReduced(
                        ChronoField.YEAR, 2, part.group().length() == 1 ? 4 : 2, FIRST_TWO_DIGIT_YEAR);
            }
        }
        return builder.appendPattern(plain.toString())
                .parseDefaulting(ChronoField.ERA, 1)
                .toFormatter(Locale.ENGLISH)
                .withResolverStyle(ResolverStyle.STRICT);
    }

    /** Whether the format can spell a day, with its month and year. */
    public boolean holdsDate() {
        return pattern == null || day(pattern.format(SAMPLE)).equals(Optional.of(SAMPLE.toLocalDate()));
    }

    /** Whether the format can spell an instant: with a date, a time, and a zone of its own or the sheet's. */
    public boolean holdsTimestamp() {
        ZonedDateTime sample = SAMPLE.withZoneSameLocal(zone == null ? ZoneOffset.UTC : zone);
        try {
            return pattern == null || instant(pattern.format(sample)).equals(Optional.of(sample.toInstant()));
        } catch (ValueException e) {
            return false;
        }
    }

    /** Returns the 31st of January 2027 as the pattern spells it, or an empty string if there is no pattern. */
    String sample() {
        return sample;
    }

    /** Returns the day that a text spells in this format. */
    Optional<LocalDate> day(String text) {
        return unit != null
                ? counted(text, unit)
                        .map(instant ->
                                LocalDate.ofInstant(instant, zone == null || countsDays() ? ZoneOffset.UTC : zone))
                : parse(text, pattern).map(parsed -> parsed.query(TemporalQueries.localDate()));
    }

    private boolean countsDays() {
        return Duration.ofDays(1).equals(unit);
    }

    /**
     * Returns the instant that a text spells in this format.
     *
     * @throws ValueException if it spells a time, but not which instant that is
     */
    Optional<Instant> instant(String text) {
        if (unit != null) {
            return counted(text, unit);
        }
        for (Map.Entry<String, DateTimeFormatter> named : byAbbreviation.entrySet()) {
            Optional<LocalDateTime> local = parse(text, named.getValue())
                    .filter(parsed -> Words.fold(text).contains(Words.fold(named.getKey())))
                    .flatMap(TimeFormat::local);
            if (local.isPresent()) {
                return Optional.of(abbreviated(text, local.get(), named.getKey()));
            }
        }
        return parse(text, pattern).flatMap(parsed -> instant(text, parsed));
    }

    /** Returns the instant of a time that has been read from a text, in the sheet's zone if it has none. */
    Optional<Instant> instant(String text, TemporalAccessor parsed) {
        ZoneId own = parsed.query(TemporalQueries.zone());
        if (own != null
                && !byAbbreviation.isEmpty()
                && !own.getId().contains("/")
                && !own.getRules().isFixedOffset()) {
            throw foreignAbbreviation(text);
        }
        return parsed.isSupported(ChronoField.INSTANT_SECONDS)
                ? Optional.of(Instant.from(parsed))
                : local(parsed).map(local -> inZone(text, local));
    }

    private Instant inZone(String text, LocalDateTime local) {
        if (zone == null) {
            throw ValueException.invalid(
                    "is " + Words.quote(text)
                            + ", which has no zone; add one, as in 2027-01-31T09:30:00Z, or give the sheet an \"input.zone\" such as Europe/London");
        }
        List<ZoneOffset> offsets = zone.getRules().getValidOffsets(local);
        if (offsets.size() != 1) {
            throw ValueException.invalid("is " + Words.quote(text) + ", which the clocks of " + zone
                    + (offsets.isEmpty() ? " skipped" : " showed twice") + " that day; add its offset, such as +01:00");
        }
        return local.toInstant(offsets.get(0));
    }

    private Instant abbreviated(String text, LocalDateTime local, String name) {
        if (UNIVERSAL.contains(name)) {
            return local.toInstant(ZoneOffset.UTC);
        }
        ZoneId named = requireNonNull(zone);
        return named.getRules().getValidOffsets(local).stream()
                .map(offset -> ZonedDateTime.ofStrict(local, offset, named))
                .filter(time -> ABBREVIATION.format(time).equals(name))
                .findFirst()
                .orElseThrow(() -> foreignAbbreviation(text))
                .toInstant();
    }

    private ValueException foreignAbbreviation(String text) {
        return ValueException.invalid("is " + Words.quote(text)
                + ", which does not fit the field's \"format\" with a zone that is certain: an abbreviation must be UTC, GMT, or what the sheet's \"input.zone\" "
                + (zone == null ? "(such as Europe/London)" : "(" + zone + ")") + " is called at that moment");
    }

    /** Returns the start of the period that an instant is in, or the instant if the field keeps it whole. */
    Instant truncated(Instant instant) {
        if (period == null) {
            return instant;
        }
        ZoneId clocks = zone == null ? ZoneOffset.UTC : zone;
        // A date is one day, even where midnight comes twice.
        return period.isDateBased()
                ? truncated(LocalDate.ofInstant(instant, clocks))
                        .atStartOfDay(clocks)
                        .toInstant()
                : startOf(period, instant, clocks.getRules());
    }

    /** Returns the first day of the period that a day is in, or the day if the field keeps it whole. */
    LocalDate truncated(LocalDate day) {
        return period == null
                ? day
                : switch (period) {
                    case WEEKS -> day.with(DayOfWeek.MONDAY);
                    case MONTHS -> day.withDayOfMonth(1);
                    case YEARS -> day.withDayOfYear(1);
                    default -> day;
                };
    }

    /** Whether the field cuts its values back to the start of a period. */
    public boolean truncates() {
        return period != null;
    }

    /** Whether the sheet names a zone. */
    public boolean hasZone() {
        return zone != null;
    }

    /** Returns the day of a timestamp, in the sheet's zone or else UTC. One with no zone needs the sheet's. */
    Optional<LocalDate> dayOf(TemporalAccessor timestamp) {
        return timestamp.isSupported(ChronoField.INSTANT_SECONDS)
                ? Optional.of(LocalDate.ofInstant(Instant.from(timestamp), zone == null ? ZoneOffset.UTC : zone))
                : Optional.ofNullable(zone == null ? null : LocalDate.from(timestamp));
    }

    /**
     * An hour or a minute starts when the clocks show its beginning, or when a change of offset moves them into it from
     * another.
     */
    private static Instant startOf(ChronoUnit period, Instant instant, ZoneRules rules) {
        OffsetDateTime beginning = instant.atOffset(rules.getOffset(instant)).truncatedTo(period);
        ZoneOffsetTransition move = rules.previousTransition(instant.plusNanos(1));
        if (move == null || !move.getInstant().isAfter(beginning.toInstant())) {
            return beginning.toInstant();
        }
        return move.getDateTimeBefore().minusNanos(1).truncatedTo(period).equals(beginning.toLocalDateTime())
                ? startOf(period, move.getInstant().minusNanos(1), rules)
                : move.getInstant();
    }

    /** Returns why a text is not a timestamp. */
    ValueException noTimestamp(String text) {
        if (!byAbbreviation.isEmpty()) {
            return foreignAbbreviation(text);
        }
        return ValueException.expected(
                "a timestamp with a zone, such as 2027-01-31T09:30:00Z or 2027-01-31T10:30:00+01:00, or as the field's \"format\" says"
                        + orCount(text, "epoch-millis or epoch-seconds"),
                text);
    }

    /** Returns the mend for a text that is a bare number, or nothing. */
    String orCount(String text, String formats) {
        return unit == null && COUNT.matcher(text.strip()).matches()
                ? " (a count since 1970 needs the \"format\" " + formats + ")"
                : "";
    }

    private static Optional<Instant> counted(String text, Duration unit) {
        if (!COUNT.matcher(text).matches()) {
            return Optional.empty();
        }
        BigDecimal[] seconds = new BigDecimal(text)
                .multiply(BigDecimal.valueOf(unit.toNanos()))
                .divideAndRemainder(BigDecimal.TEN.pow(9));
        // Far enough to pass the year 9999, and not so far as to overflow.
        return seconds[0].abs().compareTo(BigDecimal.TEN.pow(12)) > 0
                ? Optional.empty()
                : Optional.of(Instant.ofEpochSecond(seconds[0].longValue(), seconds[1].longValue()));
    }

    private static Optional<LocalDateTime> local(TemporalAccessor parsed) {
        LocalDate day = parsed.query(TemporalQueries.localDate());
        LocalTime time = parsed.query(TemporalQueries.localTime());
        return day == null || time == null ? Optional.empty() : Optional.of(day.atTime(time));
    }

    static Optional<TemporalAccessor> parse(String text, @Nullable DateTimeFormatter format) {
        try {
            return format == null ? Optional.empty() : Optional.of(format.parse(text));
        } catch (DateTimeException e) {
            return Optional.empty();
        }
    }
}
