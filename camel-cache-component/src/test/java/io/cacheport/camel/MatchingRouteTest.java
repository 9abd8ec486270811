package io.cacheport.camel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Matching;
import io.cacheport.sheet.Sheet;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.Date;
import java.util.List;
import java.util.Map;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.impl.DefaultCamelContext;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a route's own messages can give a wildcard or a date to look up by. */
class MatchingRouteTest {
    private static final DefaultCamelContext CONTEXT = new DefaultCamelContext();
    private static ProducerTemplate template;

    @BeforeAll
    static void start() {
        CacheComponent caches = new CacheComponent();
        caches.addSheet(Sheet.named("rates")
                .key("partner", FieldType.STRING)
                .match(Matching.Kind.WILDCARD)
                .key("day", FieldType.DATE)
                .match(Matching.Kind.FLOOR)
                .data("rate", FieldType.INT)
                .set("input.zone", "Asia/Tokyo")
                .build());
        caches.addSheet(Sheet.named("zoneless").key("day", FieldType.DATE).build());
        CONTEXT.addComponent("cache", caches);
        CONTEXT.start();
        template = CONTEXT.createProducerTemplate();
        send("rates:put?format=csv", "partner,day,rate\n*,2027-01-01,101\n*,2027-02-01,102\nacme,2027-01-01,103\n");
    }

    @AfterAll
    static void stop() {
        CONTEXT.stop();
    }

    private static String send(String uri, String body) {
        return template.requestBody("cache:" + uri, body.replace('\'', '"'), String.class);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
enrich | {'day':'2027-01-31'}                                  | 101
enrich | {'partner':null,'day':'2027-01-31T15:00:00Z'}         | 102
enrich | {'partner':'acme','day':'2027-03-01'}                 | 103
enrich?records=/order | <order><partner/><day>2027-01-31T14:59:59Z</day></order> | 101
enrich?format=csv | partner,day\\n,2027-01-31 23:59:00-05:00              | 102
lookup | {'partner':'beta','day':'2027-01-31T23:59:00'}        | 101
input  | {'partner':'beta','day':'2027-01-31T15:00:00Z'}       | 102
""")
    void aStarFitsNoValueAndATimestampFindsItsDayInTheSheetsZone(String port, String body, String rate) {
        assertThat(send("rates:" + port, body.replace("\\n", "\n"))).contains(rate);
    }

    @Test
    void getTakesAHeaderThatIsMissingAndAnyJavaTimestamp() {
        Instant instant = Instant.parse("2027-01-31T15:00:01Z");
        for (Object time : List.of(
                instant,
                Date.from(instant),
                OffsetDateTime.parse("2027-01-31T10:00:01-05:00"),
                LocalDateTime.parse("2027-02-01T00:00:01"))) {
            assertThat(template.requestBodyAndHeaders(
                            "cache:rates:get?key.partner=${header.partner}&key.day=${header.at}&field=rate",
                            null,
                            Map.of("at", time)))
                    .as("%s", time)
                    .isEqualTo(102);
        }
    }

    @ParameterizedTest
    @CsvSource({"input", "put", "replace", "delete"})
    void aTimestampDoesNotWriteOrDeleteADay(String port) {
        assertThatThrownBy(() -> send("rates:" + port, "{'partner':'*','day':'2027-01-01T10:00:00Z','rate':1}"))
                .hasStackTraceContaining("a timestamp can only look up a date");
    }

    @Test
    void withNoZoneATimestampHasNoDay() {
        assertThatThrownBy(() -> send("zoneless:lookup", "{'day':'2027-01-01T10:00:00Z'}"))
                .hasStackTraceContaining("must be a real date");
    }
}
