package io.cacheport.server;

import io.cacheport.value.Words;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import picocli.CommandLine.TypeConversionException;

/** Reads the durations of options: ISO-8601, as in a sheet, or a number and a unit. */
public final class Durations {
    private static final Duration LONGEST = Duration.ofDays(365_000);

    private Durations() {}

    public static Duration parse(String text) {
        String given = text.strip().toUpperCase(Locale.ROOT);
        try {
            Duration duration = given.matches("0|\\d{1,15}MS")
                    ? Duration.ofMillis(Long.parseLong(given.replace("MS", "")))
                    : Duration.parse(given.startsWith("P") ? given : given.endsWith("D") ? "P" + given : "PT" + given);
            if (duration.isNegative() || duration.compareTo(LONGEST) > 0) {
                throw noDuration(text);
            }
            return duration;
        } catch (DateTimeParseException e) {
            throw noDuration(text);
        }
    }

    private static TypeConversionException noDuration(String text) {
        return new TypeConversionException(Words.quote(text) + " is no duration such as 30s, 12h, 7d or PT12H");
    }
}
