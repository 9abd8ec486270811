package io.cacheport.camel.operation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheport.format.common.FormatOptions;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.TopicRecord;
import io.cacheport.table.request.Intent;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.apache.camel.impl.DefaultCamelContext;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** What a Kafka record's key and value ask of a table. */
class RecordReaderTest {
    private static final ObjectMappers MAPPERS = new ObjectMappers(new DefaultCamelContext());
    private static final Sheet NAMES = Sheet.named("names")
            .key("id", FieldType.STRING)
            .data("name", FieldType.STRING)
            .build();
    private static final Sheet STOCK = Sheet.named("stock")
            .key("sku", FieldType.STRING)
            .key("shop", FieldType.INT)
            .data("count", FieldType.INT)
            .build();

    record Id(String id) {}

    private static String read(Sheet sheet, Intent intent, @Nullable Object key, @Nullable Object value)
            throws IOException {
        return new RecordReader(sheet, MAPPERS, null, FormatOptions.NONE)
                .read(key, value, intent).steps().stream()
                        .map(step -> step.getClass().getSimpleName()
                                + sheet.fields().stream()
                                        .map(field -> step.entry().text(field.position()))
                                        .toList())
                        .collect(Collectors.joining(" "));
    }

    @Test
    void aKeyIsJsonOrOnePlainValueAsTextBytesOrAnObject() throws IOException {
        for (Object key : List.of(
                "7",
                "\"7\"",
                "7".getBytes(UTF_8),
                7L,
                "{\"id\":7,\"other\":1}",
                "{\"schema\":{\"type\":\"struct\"},\"payload\":{\"id\":7}}",
                Map.of("id", 7),
                new Id("7"))) {
            for (Object value :
                    List.of("{\"name\":\"Zoë\"}", "{\"name\":\"Zoë\"}".getBytes(UTF_8), Map.of("name", "Zoë"))) {
                assertThat(read(NAMES, Intent.PUT, key, value)).isEqualTo("Write[7, Zoë]");
            }
            assertThat(read(NAMES, Intent.PUT, key, null)).isEqualTo("Delete[7, null]");
            assertThat(read(NAMES, Intent.DELETE, key, null)).isEqualTo("Delete[7, null]");
        }
    }

    @Test
    void aKeyThatOnlyLooksLikeJsonStaysText() throws IOException {
        for (String key : List.of("{3F2504E0-4F89}", "\"a\" b", "\"a", "007", "null")) {
            assertThat(read(NAMES, Intent.PUT, key, null)).isEqualTo("Delete[" + key + ", null]");
        }
    }

    @Test
    void theValuesOwnKeyFieldsWinAndTheKeyIsThenNotRead() throws IOException {
        assertThat(read(NAMES, Intent.PUT, new byte[] {-1}, "{\"id\":1,\"name\":\"A\"}"))
                .isEqualTo("Write[1, A]");
        assertThat(read(STOCK, Intent.PUT, "{\"sku\":\"A\",\"shop\":1}", "{\"shop\":2,\"count\":5}"))
                .isEqualTo("Write[A, 2, 5]");
        assertThat(read(STOCK, Intent.PUT, "A", "[{\"shop\":1,\"count\":5},{\"shop\":2,\"count\":6}]"))
                .isEqualTo("Write[A, 1, 5] Write[A, 2, 6]");
    }

    @Test
    void aKeyThatDoesNotGiveWhatIsLackingIsRejected() {
        assertThatThrownBy(() -> read(STOCK, Intent.PUT, "A", null)).hasMessageContaining("no key is given");
        assertThatThrownBy(() -> read(STOCK, Intent.DELETE, "{\"sku\":\"A\"}", null))
                .hasMessageContaining("only part of the key");
        assertThatThrownBy(() -> read(NAMES, Intent.PUT, null, null)).hasMessageContaining("no key is given");
        assertThatThrownBy(() -> read(STOCK, Intent.PUT, "{\"sku\":\"A\",\"shop\":\"x\"}", null))
                .hasMessageStartingWith("stock, entry 0: in the record's key, \"shop\" must be an int");
        assertThatThrownBy(() -> read(NAMES, Intent.PUT, new byte[] {-1}, null)).hasMessageContaining("not UTF-8");
    }

    @Test
    void aDeleteOfEveryMatchAndTheOtherPortsLeaveTheKeyAlone() throws IOException {
        assertThat(read(STOCK, Intent.DELETE, "1", "{\"sku\":\"A\",\"$match\":true}"))
                .isEqualTo("Delete[A, null, null]");
        assertThat(read(STOCK, Intent.INPUT, "1", "{\"sku\":\"A\"}")).isEqualTo("Find[A, null, null]");
    }

    @Test
    void theRecordsOfATopicAreReadTogetherJustAsEachIsAlone() throws IOException {
        WholeEntries entries = new WholeEntries(new RecordReader(NAMES, MAPPERS, null, FormatOptions.NONE));
        List<@Nullable String> values = Arrays.asList(
                "{'name':'Zoë'}",
                "{'id':'own','name':'A','other':[1]}",
                "{}",
                "{'other':1}",
                "{'nmae':'A'}",
                "{'name':'cut}",
                "{'other':{}",
                "{}}",
                "{'name':",
                "{'other':[",
                "{}]}",
                "{'name':'A'},{'name':'B'}",
                "{'name':'A'}{'name':'B'}",
                "",
                null);
        Random random = new Random(1);
        for (int round = 0; round < 2000; round++) {
            List<WholeEntries.Polled> poll = new ArrayList<>();
            List<TopicRecord> alone = new ArrayList<>();
            for (int offset = 0; offset < 3; offset++) {
                String value = values.get(random.nextInt(values.size()));
                String json = value == null ? null : value.replace('\'', '"');
                poll.add(new WholeEntries.Polled(0, offset, "k" + offset, json == null ? null : json.getBytes(UTF_8)));
                // A value that is text already is never joined to others.
                alone.addAll(entries.read(List.of(new WholeEntries.Polled(0, offset, "k" + offset, json))));
            }
            assertThat(entries.read(poll)).isEqualTo(alone);
        }
    }

    @Test
    void aTombstoneNeedsNoVersion() throws IOException {
        Sheet versioned = Sheet.parse("""
                {"name": "v", "version": {"field": "v"},
                 "fields": [{"name": "id", "type": "int", "key": true}, {"name": "v", "type": "long"}]}""");

        assertThat(read(versioned, Intent.PUT, "7", null)).isEqualTo("Delete[7, null]");
    }
}
