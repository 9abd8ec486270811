package io.cacheport.camel;

import static io.cacheport.camel.Routes.json;
import static org.apache.camel.builder.Builder.language;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheport.sheet.Sheet;
import io.cacheport.table.Fault;
import java.io.StringReader;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.camel.Exchange;
import org.apache.camel.impl.DefaultCamelContext;
import org.apache.camel.support.PluginHelper;
import org.apache.camel.support.ResourceHelper;
import org.apache.camel.xml.in.ModelParser;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Defaults, other names, lists of matches, lookups by a mix of fields, and the language {@code cache}. */
class MappingCodesTest {
    record Item(String unit, int quantity) {}

    record Line(int line, String sku) {}

    record Order(int id, List<Line> lines) {}

    private static final String MAP_UNIT =
            "cache:codes:enrich?key.partner=A&join=code:unit&fields=ours:unit&default.ours=PCE";
    private static final String ALL_LINES = "cache:lines:enrich?join=order:id&matches=all&into=lines&fields=line,sku";

    @AutoClose
    private static final Routes routes = new Routes(
            codes("codes", 1),
            codes("codes4", 4),
            lines("lines", 1),
            lines("lines4", 4),
            Sheet.parse(
                    json("{'name':'blocked','fields':[{'name':'network','type':'ip','key':true,'match':'network'}]}")));

    private static Sheet codes(String name, int shards) {
        return Sheet.parse(json("""
                {'name':'%s','shards':%d,'fields':[
                 {'name':'partner','type':'string','key':true},{'name':'code','type':'string','key':true},
                 {'name':'ours','type':'string','index':true},{'name':'factor','type':'decimal'},
                 {'name':'active','type':'boolean'}]}""".formatted(name, shards)));
    }

    private static Sheet lines(String name, int shards) {
        return Sheet.parse(json("""
                {'name':'%s','shards':%d,'fields':[{'name':'order','type':'int','key':true},
                 {'name':'line','type':'int','key':true},{'name':'sku','type':'string'}]}""".formatted(name, shards)));
    }

    @BeforeAll
    static void fill() {
        for (String shards : List.of("", "4")) {
            routes.ask("cache:codes" + shards + ":put", """
                    [{'partner':'A','code':'KG','ours':'KGM','factor':1.0,'active':false},
                     {'partner':'B','code':'KILO','ours':'KGM'},{'partner':'B','code':'K','ours':'KGM'},
                     {'partner':'A','code':'NEW'},{'partner':'A','code':'ODD','ours':'${body}'}]""");
            routes.ask("cache:lines" + shards + ":put", """
                    [{'order':7,'line':10,'sku':'C'},{'order':7,'line':2,'sku':'B'},{'order':8,'line':1}]""");
        }
        routes.ask("cache:blocked:put", "{'network':'192.0.2.0/24'}");
    }

    private static Object result(String uri, Object body, Map<String, Object> headers) {
        Exchange exchange = routes.send(uri, body, headers);
        assertThat(exchange.getException()).isNull();
        return exchange.getMessage().getBody();
    }

    private static Object result(String uri, Object body) {
        return result(uri, body, Map.of());
    }

    private static Fault fault(String uri, Object body, Map<String, Object> headers) {
        Exception thrown = routes.send(uri, body instanceof String text ? json(text) : body, headers)
                .getException();
        assertThat(thrown).isInstanceOf(CacheRejectedException.class);
        return ((CacheRejectedException) thrown).faults().get(0);
    }

    @ParameterizedTest
    @CsvSource({"A,KG,KGM,0", "A,LB,UNKNOWN,1", "A,NEW,UNKNOWN,0", ",KG,UNKNOWN,1", "A,ODD,${body},0"})
    void getGivesItsDefaultForAMissOrAnEmptyField(String partner, String code, String ours, int misses) {
        Map<String, Object> headers = new HashMap<>();
        headers.put("partner", partner);
        Exchange answer = routes.send(
                "cache:codes:get?key.partner=${header.partner}&key.code=${body}&field=ours&default=UNKNOWN",
                code,
                headers);

        assertThat(answer.getMessage().getBody()).isEqualTo(ours);
        assertThat(answer.getMessage().getHeader(CacheConstants.MISSES)).isEqualTo(misses);
    }

    @Test
    void aDefaultIsReadAsItsFieldsTypeOnlyWhenItIsNeeded() {
        String uri = "cache:codes:get?key.partner=A&key.code=${body}&field=factor&default=${header.factor}";

        assertThat(result(uri, "LB", Map.of("factor", "2.50"))).isEqualTo(new BigDecimal("2.50"));
        assertThat(result(uri, "LB")).isNull();
        assertThat(result(uri, "KG", Map.of("factor", "many"))).isEqualTo(new BigDecimal("1.0"));
        assertThat(fault(uri, "LB", Map.of("factor", "many")).reason()).contains("default", "factor", "many");
        assertThat(result("cache:codes:get?key.partner=A&key.code=LB&field=ours&default=", ""))
                .isEqualTo("");
    }

    @Test
    void whatAMessageGivesAsADefaultIsNeverEvaluated() {
        assertThat(result("cache:codes:get?key.partner=A&key.code=LB&field=ours&default=${body}", "${exchangeId}"))
                .isEqualTo("${exchangeId}");
        Exchange answer = routes.send(
                MAP_UNIT, json("{'unit':'LB'}"), Map.of(CacheConstants.DEFAULTS, json("{'ours':'${exchangeId}'}")));
        assertThat(answer.getMessage().getBody()).isEqualTo(json("{'unit':'${exchangeId}'}"));
        assertThat(answer.getMessage().getHeaders()).doesNotContainKey(CacheConstants.DEFAULTS);
    }

    @ParameterizedTest
    @ValueSource(strings = {"PCE", "{'our':'x'}", "{'factor':1}", "{'ours':[]}", "{'ours':'x'} {}", "{'ours':"})
    void faultyDefaultsOfAMessageRejectIt(String defaults) {
        assertThat(fault(MAP_UNIT, "{'unit':'KG'}", Map.of(CacheConstants.DEFAULTS, json(defaults)))
                        .code())
                .isEqualTo(Fault.Code.INVALID_VALUE);
    }

    @Test
    void aCodeIsReplacedInPlaceAndItsDefaultStillCountsAsAMiss() {
        Exchange answer = routes.send(
                "cache:codes:enrich?records=/lines&key.partner=${header.partner}&join=code:unit&fields=ours:unit&default.ours=PCE",
                json("{'lines':[{'unit':'KG','ours':1},{'unit':'LB'},{'unit':'NEW'},{'n':1}]}"),
                Map.of("partner", "A"));

        assertThat(answer.getMessage().getBody())
                .isEqualTo(
                        json("{'lines':[{'unit':'KGM','ours':1},{'unit':'PCE'},{'unit':'PCE'},{'n':1,'unit':'PCE'}]}"));
        assertThat(answer.getMessage().getHeaders())
                .containsEntry(CacheConstants.HITS, 2)
                .containsEntry(CacheConstants.MISSES, 2);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
join=code:unit&fields=ours:unit                     | <l><unit>KG</unit><ours/></l>        | <l><unit>KGM</unit><ours/></l>
join=code:unit&fields=ours:unit&default.ours=PCE    | <l><unit>LB</unit></l>               | <l><unit>PCE</unit></l>
join=code:unit&fields=ours:unit                     | <l><unit>LB</unit></l>               | <l><unit>LB</unit></l>
join=code:@unit&fields=ours:@unit                   | <l unit='KG'/>                       | <l unit='KGM'/>
join=code:@unit&fields=ours:@unit&default.ours=PCE  | <l/>                                 | <l unit='PCE'/>
join=code:o:unit&fields=ours:o:unit                 | <o:l xmlns:o='u'><o:unit>KG</o:unit></o:l> | <o:l xmlns:o='u'><o:unit>KGM</o:unit></o:l>
join=code:unit&fields=ours:unit&replyFormat=json    | <l><unit>KG</unit></l>               | [{'unit':'KGM'}]
join=code:unit&fields=ours:unit&format=csv&default.ours=PCE | n,unit;1,KG;2,LB;            | n,unit;1,KGM;2,PCE;
join=code:unit&fields=ours:iso&format=csv           | unit;KG;                             | unit,iso;KG,KGM;
join=code:unit&fields=ours:iso&format=csv&replyFormat=json | unit;KG;                      | [{'unit':'KG','iso':'KGM'}]
join=code:unit&fields=ours:iso,factor&into=u&default.factor=0.50 | [{'unit':'KG'},{'unit':'LB'}] | [{'unit':'KG','u':{'iso':'KGM','factor':1.0}},{'unit':'LB','u':{'factor':0.50}}]
join=code:unit&fields=ours:factor,factor:ours       | {'unit':'KG','ours':0}               | {'unit':'KG','ours':1.0,'factor':'KGM'}
join=ours:unit&fields=code:unit                     | {'unit':'KGM'}                       | {'unit':'KG'}
""")
    void aFieldIsSetUnderAnotherNameInEveryFormat(String options, String message, String enriched) {
        assertThat(routes.ask("cache:codes:enrich?key.partner=A&" + options, message.replace(';', '\n')))
                .isEqualTo(enriched.replace(';', '\n'));
    }

    @Test
    void javaObjectsKeepTheirClassWhenACodeIsReplaced() {
        assertThat(result(MAP_UNIT, List.of(new Item("KG", 1), new Item("LB", 2), Map.of("unit", "KG"))))
                .isEqualTo(List.of(new Item("KGM", 1), new Item("PCE", 2), Map.of("unit", "KGM")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"codes", "codes4"})
    void anyMixOfKeyFieldsAndIndexedFieldsFindsAnEntry(String cache) {
        String get = "cache:" + cache + ":get?field=code&";
        String back = "cache:" + cache + ":enrich?join=partner:from,ours:unit&fields=code:unit";

        assertThat(result(get + "key.partner=A&key.ours=KGM", "")).isEqualTo("KG");
        assertThat(result(get + "key.code=KILO", "")).isEqualTo("KILO");
        assertThat(result(get + "key.partner=A&key.code=KG&key.ours=KGM", "")).isEqualTo("KG");
        assertThat(result(get + "key.partner=A&key.code=KG&key.ours=LBR", "")).isNull();
        assertThat(result(get + "key.partner=${header.none}&key.ours=KGM", "")).isNull();
        assertThat(result(get + "key.ours=KGM&matches=all", "")).isEqualTo(List.of("KG", "K", "KILO"));
        assertThat(routes.ask(
                        back, "[{'from':'A','unit':'KGM'},{'unit':'KGM'},{'from':'B'},{'from':'C','unit':'KGM'}]"))
                .isEqualTo("[{'from':'A','unit':'KG'},{'unit':'KGM'},{'from':'B'},{'from':'C','unit':'KGM'}]");

        assertThat(fault(get + "key.partner=B", "", Map.of()).code()).isEqualTo(Fault.Code.CONFLICT);
        Fault several = fault(back, "[{'from':'A','unit':'KGM'},{'unit':'KGM'},{'from':'B','unit':'KGM'}]", Map.of());
        assertThat(several.code()).isEqualTo(Fault.Code.CONFLICT);
        assertThat(several.index()).isEqualTo(2);
        assertThat(several.reason()).contains("2 entries", "KILO", "matches=all");
    }

    @ParameterizedTest
    @ValueSource(strings = {"lines", "lines4"})
    void allMatchesComeInKeyOrder(String cache) {
        String get = "cache:" + cache + ":get?key.order=${body}&matches=all";

        assertThat(result(get, 7))
                .isEqualTo(
                        List.of(Map.of("order", 7, "line", 2, "sku", "B"), Map.of("order", 7, "line", 10, "sku", "C")));
        assertThat(result(get, 9)).isEqualTo(List.of());
        assertThat(result(get + "&field=sku", 8)).isEqualTo(Arrays.asList((Object) null));
        assertThat(result(get + "&field=sku&default=none", 8)).isEqualTo(List.of("none"));
        assertThat(result(get + "&field=sku&default=none", 9)).isEqualTo(List.of());
        assertThat(routes.ask(
                        "cache:" + cache + ":enrich?join=order:id&matches=all&into=lines",
                        "[{'id':7,'line':2},{'id':9},{}]"))
                .isEqualTo(
                        "[{'id':7,'line':2,'lines':[{'order':7,'line':2,'sku':'B'},{'order':7,'line':10,'sku':'C'}]},"
                                + "{'id':9,'lines':[]},{'lines':[]}]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
''                | [{'id':8,'lines':[1]},{'lines':null,'id':9},{'id':8}] | [{'id':8,'lines':[{'line':1}]},{'lines':[],'id':9},{'id':8,'lines':[{'line':1}]}]
&default.sku=X    | [{'id':8},{'id':9}]                       | [{'id':8,'lines':[{'line':1,'sku':'X'}]},{'id':9,'lines':[]}]
''                | <o><id>7</id><lines><old/></lines></o>    | <o><id>7</id><lines><line>2</line><sku>B</sku></lines><lines><line>10</line><sku>C</sku></lines></o>
&records=/all/o   | <all><o id='9'/><o id='8'/></all>         | <all><o id='9'/><o id='8'><lines><line>1</line></lines></o></all>
&replyFormat=json | <o><id>8</id><lines><old/></lines></o>    | [{'id':'8','lines':[{'line':1}]}]
&format=csv       | id;7;9;8;                                 | id,linesline,linessku;7,2,B;7,10,C;9,,;8,1,;
&format=csv&replyFormat=json | id;9;8;                        | [{'id':'9','lines':[]},{'id':'8','lines':[{'line':1}]}]
""")
    void aListOfMatchesIsSetInEveryFormat(String options, String message, String enriched) {
        assertThat(routes.ask(ALL_LINES + options.replace("''", ""), message.replace(';', '\n')))
                .isEqualTo(enriched.replace(';', '\n'));
    }

    @Test
    void aListOfMatchesTakesTheTypeThatAJavaObjectHasForIt() {
        assertThat(result(
                        ALL_LINES,
                        List.of(new Order(7, null), new Order(9, List.of(new Line(1, "old"))), Map.of("id", 8))))
                .isEqualTo(List.of(
                        new Order(7, List.of(new Line(2, "B"), new Line(10, "C"))),
                        new Order(9, List.of()),
                        Map.of("id", 8, "lines", List.of(Map.of("line", 1)))));
    }

    @Test
    void aListOfMatchesReplacesNothingButAList() {
        Stream.of(
                        "{'id':7,'lines':2}",
                        "{'id':7,'lines':{}}",
                        "<o><id>7</id><lines>2</lines></o>",
                        Map.of("id", 7, "lines", 2))
                .forEach(record ->
                        assertThat(fault(ALL_LINES, record, Map.of()).reason()).contains("other than a list"));
    }

    @Test
    void onlyARecordWithNoMatchIsRejectedAsAMiss() {
        String uri = ALL_LINES + "&onMiss=reject";

        assertThat(routes.ask(uri, "[{'id':7},{'id':8}]")).contains("'sku':'C'");
        assertThat(fault(uri, "[{'id':7},{'id':8},{'id':9}]", Map.of()).index()).isEqualTo(2);
        assertThat(fault(MAP_UNIT + "&onMiss=reject", "{'unit':'LB'}", Map.of()).code())
                .isEqualTo(Fault.Code.NOT_FOUND);
    }

    @Test
    void aMissThatIsRejectedGivesWhatWasLookedUpWhole() {
        String code = "L\\\"B".repeat(100);

        assertThat(fault(MAP_UNIT + "&onMiss=reject", "{'unit':'" + code + "'}", Map.of())
                        .missed())
                .containsEntry("code", "L\"B".repeat(100))
                .containsOnlyKeys("partner", "code");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
get?key.partner=A&default=x                    | default is for get with field
get?key.partner=A&field=factor&default=many    | many
get?key.partner=A&field=ours&default.ours=x    | option of enrich
get?key.factor=1                               | has no index
get?field=ours                                 | key.partner and key.code
enrich?default=x                               | default.FIELD
enrich?default.our=x                           | ours
enrich?fields=factor&default.ours=x            | not set
enrich?matches=all                             | into
enrich?matches=some                            | one or all
enrich?fields=ours:a/b                         | needs a name
enrich?fields=ours:a,factor:A                  | twice
enrich?fields=ours:a,ours:b                    | twice
lookup?matches=all                             | not for lookup
""")
    void aFaultyOptionStopsItsRoute(String endpoint, String complaint) {
        assertThatThrownBy(() -> routes.context
                        .getEndpoint("cache:codes:" + endpoint)
                        .createProducer()
                        .start())
                .hasMessageContaining(complaint);
    }

    @Test
    void theLanguageIsAPredicateAndAnExpressionInJavaYamlAndXml() throws Exception {
        routes.add(java -> java.from("direct:java")
                .filter(language("cache", "blocked?key=${header.address}"))
                .setBody(language("cache", "codes?key.partner=A&key.code=${body}&field=ours&default=UNKNOWN")));
        PluginHelper.getRoutesLoader(routes.context).loadRoutes(ResourceHelper.fromString("routes.yaml", """
                - from:
                    uri: direct:yaml
                    steps:
                      - filter:
                          expression:
                            language: {language: cache, expression: "blocked?key=${header.address}"}
                          steps:
                            - setBody:
                                language: {language: cache, expression: "codes?key.partner=A&key.code=${body}&field=ours&default=UNKNOWN"}
                """));
        ((DefaultCamelContext) routes.context)
                .addRouteDefinitions(new ModelParser(new StringReader("""
                <routes><route><from uri="direct:xml"/><filter>
                  <language language="cache">blocked?key=${header.address}</language>
                  <setBody><language language="cache">
                    codes?key.partner=A&amp;key.code=${body}&amp;field=ours&amp;default=UNKNOWN
                  </language></setBody>
                </filter></route></routes>"""))
                        .parseRoutesDefinition()
                        .orElseThrow()
                        .getRoutes());

        for (String route : List.of("direct:java", "direct:yaml", "direct:xml")) {
            assertThat(result(route, "KG", Map.of("address", "192.0.2.7"))).isEqualTo("KGM");
            assertThat(result(route, "LB", Map.of("address", "192.0.2.7"))).isEqualTo("UNKNOWN");
            assertThat(result(route, "KG", Map.of("address", "198.51.100.7"))).isEqualTo("KG");
            assertThat(result(route, "KG")).isEqualTo("KG");
            assertThat(fault(route, "KG", Map.of("address", "${body}")).reason())
                    .contains("${body}");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "key.partner=A&key.code=KG&field=active,true",
        "key.partner=A&key.code=NEW&field=ours,true",
        "key.ours=KGM,true",
        "key.partner=A&key.code=LB&field=ours&default=x,false",
        "key.ours=LBR&matches=all,false"
    })
    void thePredicateSaysWhetherThereIsAnEntryAndLeavesTheMessageAlone(String options, boolean isThere) {
        String uri = "direct:" + Integer.toHexString(options.hashCode());
        routes.add(java -> java.from(uri)
                .choice()
                .when(language("cache", "codes?" + options))
                .setBody(java.constant(true)));
        Map<String, Object> forALaterStep = Map.of(CacheConstants.ON_MISS, "reject");

        Exchange answer = routes.send(uri, false, forALaterStep);

        assertThat(answer.getException()).isNull();
        assertThat(answer.getMessage().getBody()).isEqualTo(isThere);
        assertThat(answer.getMessage().getHeaders()).isEqualTo(forALaterStep);
    }

    @ParameterizedTest
    @CsvSource({
        "prices?key.skew=A,sku",
        "pricez?key=A,has no sheet",
        "prices,options of get",
        "prices:get?key.sku=A,options of get",
        "prices?key.sku=A&feild=price,feild",
        "prices?key.sku=A&toHeader=x,toHeader"
    })
    void aFaultyLookupInTheLanguageStopsStartUp(String text, String complaint) {
        assertThatThrownBy(() -> new Routes(
                        java -> java.from("direct:a")
                                .filter(language("cache", text))
                                .stop(),
                        Routes.PRICES))
                .hasStackTraceContaining(complaint);
    }

    @Test
    void theLanguageFindsASheetThatALaterEndpointNames() {
        try (Routes later = new Routes(java -> {
            java.from("direct:a").setBody(language("cache", "prices?key.sku=A&field=stock&default=0"));
            java.from("direct:b").to("cache:prices?sheet=file:../cps-schemas/examples/prices.json");
        })) {
            assertThat(later.ask("direct:a", "")).isEqualTo("0");
            later.ask("direct:b", "{'sku':'A','region':'EU','stock':3}");
            assertThat(later.ask("direct:a", "")).isEqualTo("3");
        }
    }
}
