package io.cacheport.documents;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonRawValue;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.cacheport.table.Rejection;
import java.io.IOException;
import java.sql.Time;
import java.time.MonthDay;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class StoredObjectsTest {
    record Envelope(@JsonRawValue String payload) {}

    private static Object storeAndRead(Object value) throws IOException {
        FirstPass bytes = new FirstPass(Form.OBJECTS, null);
        StoredObjects.write(value, new ObjectMapper(), bytes);
        return StoredObjects.read(bytes.chunks().get(0));
    }

    static List<Object> datesAndTimes() {
        return List.of(
                new Time(45_296_789),
                new java.sql.Date(45_296_789),
                OffsetTime.parse("12:34:56+02:00"),
                Year.of(2027),
                YearMonth.of(2027, 1),
                YearMonth.of(12027, 1),
                MonthDay.of(1, 31),
                Period.of(1, 2, 3));
    }

    @ParameterizedTest
    @MethodSource("datesAndTimes")
    void aDateOrTimeComesBackEqual(Object value) throws IOException {
        assertThat(storeAndRead(List.of(value))).isEqualTo(List.of(value));
    }

    @Test
    void whatJacksonLeavesUnconvertedIsRejected() {
        assertThatThrownBy(() -> storeAndRead(new Envelope("{}")))
                .isInstanceOf(Rejection.class)
                .hasMessageContaining("RawValue; save text, bytes, maps or lists");
    }
}
