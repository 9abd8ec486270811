package io.cacheport.camel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Fault;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.camel.Exchange;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Steps whose entry is made by their options. */
class KeyOptionsTest {
    @AutoClose
    private static final Routes routes = new Routes(
            Routes.PRICES,
            Routes.example("totals"),
            Sheet.named("customers")
                    .key("id", FieldType.INT)
                    .data("email", FieldType.STRING)
                    .unique()
                    .data("since", FieldType.DATE)
                    .build());

    @BeforeAll
    static void fill() {
        routes.ask("cache:prices", "{'sku':'A','region':'EU','price':9.50}");
        routes.ask("cache:customers", "{'id':7,'email':'ann@example.org'}");
    }

    @Test
    void getLeavesTheBodyAndItsTypeAloneWhenItsResultGoesElsewhere() {
        Exchange done = routes.send(
                "cache:customers:get?key=${header.customerId}&toVariable=customer",
                "<order/>",
                Map.of("customerId", "7", Exchange.CONTENT_TYPE, "text/xml"));

        assertThat(done.getVariable("customer")).isEqualTo(Map.of("id", 7, "email", "ann@example.org"));
        assertThat(done.getMessage().getBody()).isEqualTo("<order/>");
        assertThat(done.getMessage().getHeaders())
                .containsEntry(Exchange.CONTENT_TYPE, "text/xml")
                .containsEntry(CacheConstants.HITS, 1);
    }

    @Test
    void getGivesOneFieldByAKeyOfSeveralOrByAUniqueField() {
        assertThat(routes.send(
                                "cache:prices:get?key.sku=${body[sku]}&key.region=EU&field=price&toHeader=price",
                                Map.of("sku", "A"),
                                Map.of())
                        .getMessage()
                        .getHeader("price"))
                .isEqualTo(new BigDecimal("9.50"));
        assertThat(routes.template.requestBody("cache:customers:get?key.email=${body}&field=id", "ann@example.org"))
                .isEqualTo(7);
    }

    @Test
    void dataGivesTheOtherFieldsInAnyFormatAndTheKeyOptionWins() {
        String put = "cache:customers:put?key=${header.id}&data=${body}&field=since";
        int id = 100;
        for (Object body : List.of(
                "{\"id\":\"of an order\",\"since\":\"2020-01-02\"}",
                "{\"ids\":1,\"since\":\"2020-01-02\"}".getBytes(StandardCharsets.UTF_8),
                "<Cache><CacheEntry><Data><since>2020-01-02</since></Data></CacheEntry></Cache>",
                Map.of("id", 7, "since", LocalDate.of(2020, 1, 2)))) {
            assertThat(routes.template.requestBodyAndHeader(put, body, "id", ++id))
                    .isEqualTo(LocalDate.of(2020, 1, 2));
            assertThat(routes.template.requestBody("cache:customers:get?key=${body}", id))
                    .isEqualTo(Map.of("id", id, "since", LocalDate.of(2020, 1, 2)));
        }
        assertThat(routes.template.requestBodyAndHeader(put + "&format=csv", "since\n2021-03-04\n", "id", 110))
                .isEqualTo(LocalDate.of(2021, 3, 4));
    }

    @Test
    void dataMayBeAHeaderAndGiveTheRestOfTheKeyAndLosesToADataField() {
        Exchange done = routes.send(
                "cache:prices:put?key.region=US&data=${header.price}&data.stock=3&toHeader=stored",
                "<order/>",
                Map.of("price", "{\"sku\":\"D\",\"price\":1.50,\"stock\":null}", Exchange.CONTENT_TYPE, "text/xml"));

        assertThat(done.getMessage().getHeader("stored"))
                .isEqualTo(Map.of("sku", "D", "region", "US", "price", new BigDecimal("1.50"), "stock", 3));
        assertThat(done.getMessage().getBody()).isEqualTo("<order/>");
    }

    @Test
    void dataThatIsNullOrSeveralEntriesIsRejectedAndChangesNothing() {
        String put = "cache:customers:put?key=7&data=${header.data}";
        assertThat(routes.send(put, "", Map.of()).getException()).hasMessageContaining("the option data gives null");
        assertThat(routes.send(put, "", Map.of("data", "[{\"email\":\"a\"},{\"email\":\"b\"}]"))
                        .getException())
                .hasMessageContaining("must give one entry, but gives 2");
        assertThat(routes.template.requestBody("cache:customers:get?key=7&field=email", ""))
                .isEqualTo("ann@example.org");
        assertThatThrownBy(() -> routes.template.requestBody("cache:customers:delete?key=7&data=${body}", ""))
                .hasStackTraceContaining("data is an option of put");
    }

    @Test
    void aMissOrANullKeyGivesNullOrARejection() {
        for (Map<String, Object> headers : List.<Map<String, Object>>of(Map.of(), Map.of("id", 8))) {
            Exchange kept = routes.send("cache:customers:get?key=${header.id}", "body", headers);
            assertThat(kept.getMessage().getBody()).isNull();
            assertThat(kept.getMessage().getHeader(CacheConstants.MISSES)).isEqualTo(1);
            assertThat(routes.send("cache:customers:get?key=${header.id}&onMiss=reject", "body", headers)
                            .getException(CacheRejectedException.class)
                            .code())
                    .isEqualTo(Fault.Code.NOT_FOUND);
        }
    }

    @Test
    void getUsesUpItsOwnOptionAndLeavesThoseOfLaterSteps() {
        Exchange done = routes.send(
                "cache:customers:get?key=7&toVariable=customer",
                "",
                Map.of(CacheConstants.ON_MISS, "reject", CacheConstants.RECORDS, "/lines"));

        assertThat(done.getMessage().getHeaders())
                .doesNotContainKey(CacheConstants.ON_MISS)
                .containsEntry(CacheConstants.RECORDS, "/lines");
    }

    @Test
    void putKeepsATotalOnceForEachRequestIdAndDeleteGivesWhatItTook() {
        String put = "cache:totals:put?key=${header.account}&data.amount=${header.amount}&field=total&toHeader=balance";
        List<Object> balances = Stream.of("1", "2", "1")
                .map(id -> routes.send(
                                put, null, Map.of("account", "a", "amount", "19.99", CacheConstants.REQUEST_ID, id))
                        .getMessage()
                        .getHeader("balance"))
                .toList();

        assertThat(balances).extracting(Object::toString).containsExactly("19.99", "39.98", "19.99");
        assertThat(routes.template.requestBody("cache:totals:delete?key=a&field=total", ""))
                .hasToString("39.98");
    }

    @Test
    void putTakesTypedValuesAndConditions() {
        String put = "cache:customers:put?key=9&data.since=${body}&data.$if=absent";

        assertThat(routes.template.requestBody(put, LocalDate.of(2027, 1, 31)))
                .isEqualTo(Map.of("id", 9, "since", LocalDate.of(2027, 1, 31)));
        assertThat(routes.send(put, null, Map.of())
                        .getException(CacheRejectedException.class)
                        .code())
                .isEqualTo(Fault.Code.CONFLICT);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
prices:delete?key.sku=A                     | whole key
prices:get                                  | key.sku and key.region
prices:get?key=A                            | several fields
prices:get?key.sku=A&key.regoin=EU          | did you mean "region"
customers:get?key=7&field=emial             | did you mean "email"
customers:get?key.since=x                   | no key field
customers:get?key=7&data.email=x            | an option of put
customers:put?data.email=x                  | whole key
customers:input?key=7                       | it is in the message
customers:lookup?field=email                | is for get
customers:lookup?into=x                     | is for enrich
customers:enrich?join=since:a               | no key field
customers:enrich?records=a//b               | a path
totals:put?key=a&data.total=1               | computed
""")
    void aWrongOptionStopsStartUp(String endpoint, String mend) {
        assertThatThrownBy(() -> routes.context
                        .getEndpoint("cache:" + endpoint)
                        .createProducer()
                        .start())
                .hasMessageContaining(mend);
    }
}
