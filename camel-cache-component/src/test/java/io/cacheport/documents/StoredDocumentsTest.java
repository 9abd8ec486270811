package io.cacheport.documents;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Entry;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.Date;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What a database holds of documents. Users have stored these values, so none may change. */
class StoredDocumentsTest {
    private static void assertStoredAs(Object value, String hex) throws IOException {
        FirstPass bytes = new FirstPass(Form.OBJECTS, null);
        StoredObjects.write(value, new ObjectMapper(), bytes);

        assertThat(HexFormat.of().formatHex(bytes.chunks().get(0))).isEqualTo(hex);
        assertThat(StoredObjects.read(HexFormat.of().parseHex(hex))).isEqualTo(value);
    }

    @SuppressWarnings("JavaUtilDate")
    static List<Arguments> scalars() {
        return List.of(
                Arguments.of(0, "é", "é"),
                Arguments.of(1, "c", 'c'),
                Arguments.of(2, "true", true),
                Arguments.of(3, "-1", (byte) -1),
                Arguments.of(4, "2", (short) 2),
                Arguments.of(5, "3", 3),
                Arguments.of(6, "4", 4L),
                Arguments.of(7, "0.5", 0.5f),
                Arguments.of(8, "0.25", 0.25),
                Arguments.of(9, "10", BigInteger.TEN),
                Arguments.of(10, "19.90", new BigDecimal("19.90")),
                Arguments.of(11, "00000000-0000-0001-0000-000000000002", new UUID(1, 2)),
                Arguments.of(12, "1970-01-01T00:00:01Z", Instant.ofEpochSecond(1)),
                Arguments.of(13, "PT1M", Duration.ofMinutes(1)),
                Arguments.of(14, "2027-01-31", LocalDate.of(2027, 1, 31)),
                Arguments.of(15, "09:30", LocalTime.of(9, 30)),
                Arguments.of(16, "2027-01-31T09:30", LocalDateTime.of(2027, 1, 31, 9, 30)),
                Arguments.of(17, "2027-01-31T09:30+01:00", OffsetDateTime.parse("2027-01-31T09:30+01:00")),
                Arguments.of(18, "2027-01-31T09:30Z[UTC]", ZonedDateTime.parse("2027-01-31T09:30Z[UTC]")),
                Arguments.of(19, "1000", new Date(1000)),
                Arguments.of(20, "2000", new java.sql.Date(2000)),
                Arguments.of(21, "1970-01-01T00:00:03Z", new Timestamp(3000)),
                Arguments.of(22, "4000", new Time(4000)),
                Arguments.of(23, "09:30+01:00", OffsetTime.parse("09:30+01:00")),
                Arguments.of(24, "2027", Year.of(2027)),
                Arguments.of(25, "2027-02-01", YearMonth.of(2027, 2)),
                Arguments.of(26, "--01-31", MonthDay.of(1, 31)),
                Arguments.of(27, "P1Y2M3D", Period.of(1, 2, 3)));
    }

    @ParameterizedTest
    @MethodSource("scalars")
    void aValueIsItsTagAndItsText(int tag, String text, Object value) throws IOException {
        byte[] bytes = text.getBytes(UTF_8);

        assertStoredAs(
                value, "%02x%08x".formatted(tag, bytes.length) + HexFormat.of().formatHex(bytes));
    }

    @Test
    void containersNullAndBytesKeepTheirTags() throws IOException {
        assertStoredAs(Map.of("a", Arrays.asList(null, Set.of())), "fe00000001000000000161fd00000002fffc00000000");
        assertStoredAs(new byte[] {7}, "fb0000000107");
    }

    @ParameterizedTest
    @CsvSource({"TEXT, 0", "BYTES, 1", "OBJECTS, 2"})
    void aHeadKeepsItsForm(Form form, String tag) {
        DocumentHead head = new DocumentHead("k", 77, 2, 300_000, 600_000, form, true, "text/csv");
        Entry stored = Entry.of("k", "1", "77", "2", "300000", "600000", tag, "true", "text/csv");

        assertThat(head.toEntry()).isEqualTo(stored);
        assertThat(DocumentHead.of(stored)).isEqualTo(head);
    }

    @Test
    void theTableOfHeadsKeepsItsFields() {
        Sheet heads = DocumentHead.sheetFor(ChunksTest.FILES);

        assertThat(heads.fields().stream().map(field -> field.name() + " " + field.type()))
                .containsExactly(
                        "documentKey string",
                        "version int",
                        "chunkSet long",
                        "chunks int",
                        "size int",
                        "heapToRead long",
                        "form int",
                        "readFromApi boolean",
                        "contentType string");
    }

    @Test
    void requestsKeepTheirFingerprints() throws IOException {
        FirstPass save = new FirstPass(Form.TEXT, DocumentWriter.fingerprintOf("k", true));
        Content.text("body", null).writeTo(save);

        assertThat(List.of(
                        save.fingerprint(),
                        Documents.fingerprintOfDelete("k", LookupType.EQUALS),
                        Documents.fingerprintOfDelete("k%", LookupType.LIKE)))
                .containsExactly(-1113541698531391351L, 714956850009929310L, -6343164079191788563L);
    }
}
