package io.cacheport.camel;

import static io.cacheport.camel.CacheConstants.HITS;
import static io.cacheport.camel.CacheConstants.MISSES;
import static io.cacheport.camel.Routes.PRICES;
import static io.cacheport.camel.Routes.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Fault;
import java.util.List;
import java.util.Map;
import org.apache.camel.Exchange;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Messages as they are in the middle of a route, with what earlier steps and the application have left on them. */
class RouteMessagesTest {
    private static final String ADD = "{'sku':'A','region':'EU','stock':1}";

    @AutoClose
    private static final Routes routes = Routes.with(
            context -> context.getRegistry()
                    .bind("mapper", new ObjectMapper().setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)),
            PRICES,
            Sheet.named("products")
                    .key("productId", FieldType.STRING)
                    .data("unitsLeft", FieldType.INT)
                    .build(),
            Sheet.parse("{\"name\":\"claims\",\"kind\":\"documents\"}"));

    record Line(String productId, Integer unitsLeft) {}

    public static final class LineBean {
        public String productId = "p";
        public Integer unitsLeft;
    }

    @Test
    void theKeyOfADocumentIsAnExpressionWhoseValueStaysText() {
        for (String id : List.of("ada", "bob", "${header.other}")) {
            routes.ask("cache:claims:save?key=${header.id}", "of " + id, Map.of("id", id, "other", "ada"));
        }
        assertThat(routes.ask("cache:claims:read?key=${header.id}", "", Map.of("id", "ada")))
                .isEqualTo("of ada");
        assertThat(routes.ask("cache:claims:read?key=bob", "")).isEqualTo("of bob");
        assertThat(routes.ask(
                        "cache:claims:read?key=bob", "", Map.of(CacheConstants.KEY, "${header.other}", "other", "ada")))
                .isEqualTo("of ${header.other}");
        assertThat(routes.send("cache:claims:save?key=${header.id}", "whose?", Map.of())
                        .getException(CacheRejectedException.class)
                        .code())
                .isEqualTo(Fault.Code.MISSING_KEY);
    }

    @Test
    void theApplicationsNamingStrategyHidesNoField() {
        routes.template.sendBody("cache:products", new Line("p", 7));
        assertThat(routes.template.requestBody("cache:products:enrich", new Line("p", null)))
                .isEqualTo(new Line("p", 7));
        assertThat(routes.template.requestBody("cache:products:enrich", new LineBean(), LineBean.class).unitsLeft)
                .isEqualTo(7);
    }

    @Test
    void jsonIsJsonAfterACacheHasAnsweredInCsv() {
        routes.add(on -> on.from("direct:twice")
                .to("cache:prices?replyFormat=csv")
                .setBody(on.constant(json(ADD)))
                .to("cache:prices"));
        Exchange sent = routes.send("direct:twice", json(ADD), Map.of("any", "header"));
        assertThat(sent.getMessage().getBody(String.class)).startsWith(json("[{'index':0,'action':'updated'"));
        assertThat(sent.getMessage().getHeader(Exchange.CONTENT_TYPE)).isEqualTo("application/json");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            order.xml  | {'sku':'Z'}                                                       | application/json
            order.csv  | [ {'sku':'Z'} ]                                                   | application/json
            order.json | <Cache><CacheEntry><Keys><sku>Z</sku></Keys></CacheEntry></Cache> | application/xml
            order.csv  | <Cache><CacheEntry><Keys><sku>Z</sku></Keys></CacheEntry></Cache> | application/xml
            """)
    void aFileNameThatNoLongerDescribesTheBodyIsPassedOver(String file, String body, String type) {
        Exchange sent = routes.send("cache:prices", json(body), Map.of(Exchange.FILE_NAME, file));
        assertThat(sent.getException()).isNull();
        assertThat(sent.getMessage().getHeader(MISSES)).isEqualTo(1);
        assertThat(sent.getMessage().getHeader(Exchange.CONTENT_TYPE)).isEqualTo(type);
    }

    @ParameterizedTest
    @ValueSource(strings = {"[id]", "<DATE>", "{x}"})
    void aTableWhoseFirstColumnIsInBracketsIsStillATable(String column) {
        assertThat(routes.ask(
                        "cache:prices:enrich", column + ",sku,region\n1,Z,EU\n", Map.of(Exchange.FILE_NAME, "a.csv")))
                .startsWith(column + ",sku,region,price,stock");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            input  | {'sku':'A','region':'EU'}{'sku':'Z'}{'sku':'A','region':'EU','stock':2} | 1 | 1
            enrich | {'sku':'A','region':'EU'}{'sku':'Z','region':'EU'}{'sku':'A'}{}         | 1 | 3
            delete | {'sku':'Z','region':'EU'}                                               | 0 | 1
            input  | {'prise':1}                                                             | 0 | 0
            clear  | {}                                                                      | 0 | 0
            """)
    void everyTableStepCountsItsOwnHitsAndMisses(String port, String body, int hits, int misses) {
        routes.ask("cache:prices", ADD);
        assertThat(routes.send("cache:prices:" + port, json(body), Map.of(HITS, 9, MISSES, 9))
                        .getMessage()
                        .getHeaders())
                .containsEntry(HITS, hits)
                .containsEntry(MISSES, misses);
    }
}
