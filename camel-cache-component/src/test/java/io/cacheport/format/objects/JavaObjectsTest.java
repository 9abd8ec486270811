package io.cacheport.format.objects;

import static io.cacheport.format.TableFixture.fault;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.cacheport.format.TableFixture;
import io.cacheport.format.common.FormatOptions;
import io.cacheport.table.Fault.Code;
import io.cacheport.table.request.Intent;
import io.cacheport.table.request.RequestBuilder;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.Timestamp;
import java.text.SimpleDateFormat;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Collections;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import javax.sql.rowset.serial.SerialClob;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class JavaObjectsTest {
    private static final Instant AT = Instant.parse("2027-01-31T09:30:00Z");
    private static final LocalDate DAY = LocalDate.of(2027, 1, 31);
    private static final JavaObjects PLAIN = new JavaObjects(new ObjectMapper());
    private static final JavaObjects CONFIGURED = new JavaObjects(
            new ObjectMapper() {}.enable(SerializationFeature.INDENT_OUTPUT, SerializationFeature.WRAP_ROOT_VALUE)
                    .setDefaultPropertyInclusion(JsonInclude.Include.NON_DEFAULT)
                    .setDateFormat(new SimpleDateFormat("MM/dd/yy")));

    private final TableFixture types = new TableFixture(TableFixture.TYPES);
    private final TableFixture prices = new TableFixture(TableFixture.PRICES);

    record Customer(
            @JsonProperty("id") long number,
            boolean flag,
            int count,
            Optional<String> text,
            @JsonFormat(pattern = "dd/MM/yy") LocalDate day) {}

    record Order(String sku, String region, Object note) {}

    record Line(
            String sku,
            String region,
            @JsonProperty("price") BigDecimal each,
            long stock,
            Object note) {}

    static final class Bean {
        public String sku = "A";
        public String region = "EU";
        public Integer stock;

        @JsonIgnore
        public String hidden;

        private String price;

        public String getPrice() {
            return price;
        }

        public void setPrice(String price) {
            this.price = price;
        }
    }

    static Stream<Arguments> values() throws Exception {
        return Stream.of(
                arguments("day", DAY, "'2027-01-31'"),
                arguments("day", java.sql.Date.valueOf(DAY), "'2027-01-31'"),
                arguments("day", Timestamp.valueOf(DAY.atStartOfDay()), "'2027-01-31'"),
                arguments("day", DAY.atStartOfDay(), "'2027-01-31'"),
                arguments(
                        "day",
                        Date.from(DAY.atStartOfDay(ZoneId.systemDefault()).toInstant()),
                        "'2027-01-31'"),
                arguments("day", GregorianCalendar.from(DAY.atStartOfDay(ZoneId.of("Asia/Tokyo"))), "'2027-01-31'"),
                arguments("at", AT, "'2027-01-31T09:30:00Z'"),
                arguments("at", AT.atOffset(ZoneOffset.ofHours(2)), "'2027-01-31T09:30:00Z'"),
                arguments("at", AT.atZone(ZoneId.of("Europe/Berlin")), "'2027-01-31T09:30:00Z'"),
                arguments("at", Date.from(AT), "'2027-01-31T09:30:00Z'"),
                arguments("at", Timestamp.from(AT.plusNanos(123456789)), "'2027-01-31T09:30:00.123456789Z'"),
                arguments("amount", new BigDecimal("19.90"), "19.90"),
                arguments("amount", new BigDecimal("1E+3"), "1000"),
                arguments("amount", 0.1f, "0.1"),
                arguments("weight", 0.1f, "0.1"),
                arguments("count", OptionalInt.of(3), "3"),
                arguments("text", new UUID(1, 2), "'00000000-0000-0001-0000-000000000002'"),
                arguments("text", DayOfWeek.MONDAY, "'MONDAY'"),
                arguments("text", Duration.ofMinutes(5), "'PT5M'"),
                arguments("text", Optional.of("a"), "'a'"),
                arguments("text", new SerialClob("long".toCharArray()), "'long'"),
                arguments("tags", new int[] {1, 2}, "[1,2]"),
                arguments("tags", Map.of("day", List.of(DAY)), "{'day':['2027-01-31']}"),
                arguments("tags", JsonNodeFactory.instance.objectNode().put("a", 1), "{'a':1}"));
    }

    @ParameterizedTest
    @MethodSource("values")
    void valuesAreReadWhateverTheMapperIsSetToDo(String field, Object value, String stored) throws IOException {
        types.apply(PLAIN.read(TableFixture.TYPES, Map.of("id", 1, field, value), Intent.INPUT));
        types.apply(CONFIGURED.read(TableFixture.TYPES, Map.of("id", 2L, field, value), Intent.INPUT));
        assertThat(types.entries()).isEqualTo("{'id':1,'%1$s':%2$s} {'id':2,'%1$s':%2$s}".formatted(field, stored));
    }

    @Test
    void recordKeepsItsZerosAndItsAnnotatedNames() throws IOException {
        types.apply(
                CONFIGURED.read(TableFixture.TYPES, new Customer(0, false, 0, Optional.empty(), DAY), Intent.INPUT));
        assertThat(types.entries()).isEqualTo("{'id':0,'flag':false,'count':0,'day':'2027-01-31'}");
    }

    @Test
    void timeThatDependsOnAZoneIsInvalid() {
        assertThat(code(Map.of("id", 1, "at", LocalDateTime.of(2027, 1, 31, 9, 30))))
                .isEqualTo(Code.INVALID_VALUE);
        assertThat(code(Map.of("id", 1, "day", Date.from(AT.plusSeconds(1))))).isEqualTo(Code.INVALID_VALUE);
    }

    @Test
    void anyCollectionIsAListOfEntries() throws IOException {
        Map<String, Object> entry = Map.of("id", 1);
        Iterable<Object> iterable = () -> List.<Object>of(entry).iterator();
        JsonNode array = new ObjectMapper().valueToTree(List.of(entry));
        for (Object body : List.of(
                Set.of(entry),
                new Object[] {entry},
                iterable,
                iterable.iterator(),
                Stream.of(entry),
                Optional.of(entry),
                array,
                array.get(0))) {
            assertThat(PLAIN.read(TableFixture.TYPES, body, Intent.INPUT).steps())
                    .hasSize(1);
        }
    }

    @Test
    void whatIsNoEntryIsMalformed() {
        for (Object body :
                List.of(42, new Object(), List.of(List.of("id", "1")), Arrays.asList(Map.of("id", 1), null))) {
            assertThat(code(body)).isEqualTo(Code.MALFORMED);
        }
    }

    @Test
    void objectsThatHoldThemselvesAreRejected() {
        Map<String, Object> map = new HashMap<>();
        map.put("tags", map);
        AtomicReference<Object> wrapper = new AtomicReference<>();
        wrapper.set(Optional.of(wrapper));
        assertThat(code(map)).isEqualTo(Code.TOO_LARGE);
        assertThat(code(Map.of("tags", wrapper))).isEqualTo(Code.TOO_LARGE);
    }

    @Test
    void objectsPastTheSizeOfAMessageAreTooLarge() {
        Map<String, Object> megabyte = Map.of("id", 1, "text", "x".repeat(1 << 20));
        assertThat(fault(() -> PLAIN.read(TableFixture.TYPES, Collections.nCopies(129, megabyte), Intent.LOOKUP))
                        .reason())
                .contains("128 MiB");
    }

    @Test
    void enrichCopiesMapsAndLeavesTheirOtherValuesAlone() throws IOException {
        Object anything = new Object();
        Map<String, Object> hit = Map.of("sku", "A", "region", "EU", "PRICE", 0, "note", anything);
        Map<String, Object> miss = Map.of("sku", "B", "region", "EU");
        Map<String, Object> enriched =
                Map.of("sku", "A", "region", "EU", "PRICE", new BigDecimal("9.50"), "note", anything, "stock", 3);
        assertThat(enrich(hit)).isEqualTo(enriched);
        assertThat(enrich(List.of(miss, Map.of(), hit).iterator())).isEqualTo(List.of(miss, Map.of(), enriched));
    }

    @Test
    void enrichKeepsAClassThatCanHoldTheData() throws IOException {
        Object anything = new Object();
        assertThat(enrich(new Line[] {new Line("A", "EU", null, 0, anything)}))
                .isEqualTo(new Line[] {new Line("A", "EU", new BigDecimal("9.50"), 3, anything)});

        Bean bean = new Bean();
        bean.hidden = "kept";
        Bean copy = (Bean) enrich(bean);
        assertThat(List.of(copy.sku, copy.getPrice(), copy.stock, copy.hidden)).containsExactly("A", "9.50", 3, "kept");
        assertThat(bean.getPrice()).isNull();
    }

    @Test
    void enrichGivesAMapForAClassThatCannot() throws IOException {
        assertThat(enrich(new Order("A", "EU", DAY)))
                .hasToString("{sku=A, region=EU, note=2027-01-31, price=9.50, stock=3}");
    }

    @Test
    void enrichCopiesJsonTrees() throws IOException {
        JsonNode tree = new ObjectMapper().readTree(TableFixture.json("[{'sku':'A','region':'EU'}]"));
        assertThat(enrich(tree)).hasToString(TableFixture.json("[{'sku':'A','region':'EU','price':9.50,'stock':3}]"));
        assertThat(tree.get(0)).hasSize(2);
    }

    private Object enrich(Object body) throws IOException {
        prices.ask("{'sku':'A','region':'EU','price':9.50,'stock':3}");
        ObjectMessage message = PLAIN.open(TableFixture.PRICES, body, FormatOptions.NONE);
        return message.enriched(prices.apply(message.read(new RequestBuilder(TableFixture.PRICES, Intent.ENRICH))));
    }

    private static Code code(Object body) {
        return fault(() -> PLAIN.read(TableFixture.TYPES, body, Intent.INPUT)).code();
    }
}
