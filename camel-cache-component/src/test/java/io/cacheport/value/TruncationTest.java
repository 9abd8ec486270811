package io.cacheport.value;

import static java.time.temporal.ChronoUnit.DAYS;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class TruncationTest {
    private static final Instant END = Instant.parse("2040-01-01T00:00:00Z");
    private static final long[] SECONDS_AROUND = {-86_400, -3601, -1801, -61, -1, 0, 1, 61, 901, 1801, 3601, 86_400};

    @ParameterizedTest
    @CsvSource({
        "Atlantic/Azores,     DAYS,  2026-10-25T00:30:00Z, 2026-10-25T00:00:00Z",
        "Atlantic/Azores,     DAYS,  2026-10-25T12:00:00Z, 2026-10-25T00:00:00Z",
        "Atlantic/Azores,     DAYS,  2026-03-29T12:00:00Z, 2026-03-29T01:00:00Z",
        "Europe/London,       HOURS, 2026-10-25T00:30:00Z, 2026-10-25T00:00:00Z",
        "Europe/London,       HOURS, 2026-10-25T01:30:00Z, 2026-10-25T01:00:00Z",
        "Pacific/Chatham,     HOURS, 2026-09-26T14:05:00Z, 2026-09-26T14:00:00Z",
        "Australia/Lord_Howe, HOURS, 2026-04-04T15:10:00Z, 2026-04-04T14:00:00Z"
    })
    void aPeriodStartsWhenTheClocksFirstShowIt(ZoneId zone, ChronoUnit period, String time, String start) {
        assertThat(Dates.timestamp(time, new TimeFormat(null, zone, period))).isEqualTo(start);
    }

    @ParameterizedTest
    @EnumSource(names = {"MINUTES", "HOURS", "DAYS"})
    void whereverClocksAreMovedATimeIsCutBackToTheStartOfItsOwnPeriod(ChronoUnit period) {
        List<String> wrong = new ArrayList<>();
        Set<Object> seen = new HashSet<>();
        for (String name : ZoneId.getAvailableZoneIds()) {
            ZoneId zone = ZoneId.of(name);
            if (!seen.add(zone.getRules())) {
                continue;
            }
            TimeFormat format = new TimeFormat(null, zone, period);
            for (ZoneOffsetTransition move = zone.getRules().nextTransition(Instant.parse("1800-01-01T00:00:00Z"));
                    move != null && move.getInstant().isBefore(END);
                    move = zone.getRules().nextTransition(move.getInstant())) {
                Map<LocalDateTime, Instant> days = new HashMap<>();
                for (long seconds : SECONDS_AROUND) {
                    Instant time = move.getInstant().plusSeconds(seconds);
                    Instant start = format.truncated(time);
                    LocalDateTime shown = shown(time, zone, period);
                    boolean isRight = !start.isAfter(time)
                            && shown(start, zone, period).equals(shown)
                            && format.truncated(start).equals(start)
                            && (period == DAYS
                                    ? days.computeIfAbsent(shown, first -> start)
                                            .equals(start)
                                    : start.plus(2, period).isAfter(time));
                    if (!isRight && wrong.size() < 10) {
                        wrong.add(time.atZone(zone) + " gives " + start.atZone(zone));
                    }
                }
            }
        }
        assertThat(seen).hasSizeGreaterThan(300);
        assertThat(wrong).isEmpty();
    }

    private static LocalDateTime shown(Instant time, ZoneId zone, ChronoUnit period) {
        return LocalDateTime.ofInstant(time, zone).truncatedTo(period);
    }
}
