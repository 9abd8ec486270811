package io.cacheport.value;

import java.time.DateTimeException;
import java.time.Duration;

/** Reads lengths of time. */
public final class Spans {
    /** The longest time that an entry or a setting may be given. */
    public static final Duration LONGEST = Duration.ofDays(365_000);

    private Spans() {}

    /**
     * Reads an ISO-8601 duration.
     *
     * @throws ValueException if the text is not a duration, or too short or long to be meant
     */
    public static Duration parse(String text) {
        try {
            Duration duration = Duration.parse(text);
            if (duration.compareTo(Duration.ofMillis(1)) < 0 || duration.compareTo(LONGEST) > 0) {
                throw ValueException.expected("from a millisecond to 1,000 years", text);
            }
            return duration;
        } catch (DateTimeException e) {
            throw ValueException.expected("an ISO-8601 duration, such as PT30S, PT10M, PT2H or P7D", text);
        }
    }
}
