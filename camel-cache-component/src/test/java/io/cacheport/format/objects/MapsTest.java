package io.cacheport.format.objects;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleModule;
import io.cacheport.format.common.FormatOptions;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Action;
import io.cacheport.table.Entry;
import io.cacheport.table.Fault;
import io.cacheport.table.Rejection;
import io.cacheport.table.Row;
import io.cacheport.table.request.Intent;
import io.cacheport.table.request.RequestBuilder;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A map gives what the same values give in any other object. */
class MapsTest {
    private static final Sheet SHEET = Sheet.named("t")
            .key("k", FieldType.STRING)
            .data("a", FieldType.INT)
            .data("b", FieldType.LONG)
            .build();

    record Keyed(String k) {}

    @Test
    void modulesOfTheApplicationCountForItsValues() throws IOException {
        JavaObjects objects = new JavaObjects(new ObjectMapper()
                .registerModule(new SimpleModule().addSerializer(String.class, new JsonSerializer<>() {
                    @Override
                    public void serialize(String text, JsonGenerator json, SerializerProvider provider)
                            throws IOException {
                        json.writeString(text.strip());
                    }
                })));

        assertThat(objects.read(SHEET, List.of(Map.of("k", " x "), new Keyed(" x ")), Intent.INPUT)
                        .steps())
                .map(step -> step.entry().text(0))
                .containsExactly("x", "x");
    }

    @Test
    void eachRecordIsReadAndEnrichedByItsOwnNames() throws IOException {
        List<Map<String, Object>> records = List.of(
                Map.of("k", "1"),
                new TreeMap<>(Map.of("k", "2", "x", 0)),
                new TreeMap<>(Map.of("A", 0, "K", "3")),
                new TreeMap<>(Map.of("c", 0, "k", "4")));
        ObjectMessage message = new JavaObjects(new ObjectMapper()).open(SHEET, records, FormatOptions.NONE);
        List<Row> rows = message.read(new RequestBuilder(SHEET, Intent.ENRICH)).steps().stream()
                .map(step -> new Row(
                        step.index(), Action.FOUND, Entry.of("any", step.entry().text(0))))
                .toList();

        assertThat(message.enriched(rows)).hasToString("[{k=1, a=1}, {k=2, x=0, a=2}, {A=3, K=3}, {c=0, k=4, a=4}]");
    }

    @Test
    void anEnrichedCopyIsApartFromItsRecordAndCanBeChanged() throws IOException {
        Map<String, Object> record = new HashMap<>(Map.of("k", "1"));
        ObjectMessage message = new JavaObjects(new ObjectMapper()).open(SHEET, record, FormatOptions.NONE);
        message.read(new RequestBuilder(SHEET, Intent.ENRICH));
        Map<?, ?> copy = (Map<?, ?>) message.enriched(List.of(new Row(0, Action.FOUND, Entry.of("1", "2", "3"))));
        record.put("k", "changed");

        assertThat(Stream.of("k", "a", "b", "A").<Object>map(copy::get)).containsExactly("1", 2, 3L, null);
        copy.remove("a");
        assertThat(copy.get("a")).isNull();
        assertThat(copy).hasToString("{k=1, b=3}");
    }

    @Test
    void faultsComeInTheOrderOfItsMembers() {
        Map<String, Object> entry = new LinkedHashMap<>();
        entry.put("k", "1");
        entry.put("a", 1.5);
        entry.put("b", "x");

        assertThatThrownBy(() -> new JavaObjects(new ObjectMapper()).read(SHEET, entry, Intent.INPUT))
                .isInstanceOfSatisfying(
                        Rejection.class,
                        rejection ->
                                assertThat(rejection.faults()).map(Fault::field).containsExactly("a", "b"));
    }

    @Test
    void withNoModuleItsStringsAndNumbersNeedNoSpelling() {
        JavaRecords records = new JavaRecords(new ObjectMapper());

        assertThat(List.of("7", 7, 7L, new BigDecimal("7")))
                .map(value -> records.plainText(SHEET.field("a"), value))
                .containsOnly("7");
    }
}
