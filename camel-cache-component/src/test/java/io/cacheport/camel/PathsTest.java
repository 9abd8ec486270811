package io.cacheport.camel;

import static io.cacheport.camel.Routes.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.cacheport.format.objects.JavaObjects;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Fault;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.camel.Exchange;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Entries and records inside documents, the same in JSON, XML and Java objects. */
class PathsTest {
    record Price(BigDecimal price) {}

    record Line(String product, Price listed) {}

    record Order(List<Line> lines, String region) {}

    @AutoClose
    private static final Routes routes = new Routes(
            Routes.PRICES,
            Sheet.named("rates")
                    .key("currency", FieldType.STRING)
                    .from("name/code")
                    .key("day", FieldType.DATE)
                    .from("../day")
                    .data("rate", FieldType.DECIMAL)
                    .data("bank", FieldType.STRING)
                    .from("/rates/bank/name")
                    .build(),
            Sheet.named("attributes")
                    .key("currency", FieldType.STRING)
                    .key("day", FieldType.DATE)
                    .from("../@time")
                    .data("rate", FieldType.DECIMAL)
                    .from(".")
                    .build(),
            Sheet.named("customers")
                    .key("id", FieldType.INT)
                    .data("email", FieldType.STRING)
                    .unique()
                    .data("phone", FieldType.STRING)
                    .build());

    @BeforeAll
    static void fill() {
        routes.ask("cache:prices", "{'sku':'A','region':'EU','price':9.50,'stock':3}");
        routes.ask(
                "cache:customers",
                "{'id':7,'email':'ann@example.org','phone':'+44'}{'id':1001,'email':'bo@example.org'}");
    }

    static Stream<Object> rates() throws IOException {
        String json = json("""
{'rates':{'days':[{'row':[{'name':{'code':'USD'},'rate':1.10,'x':[1]},{'name':{'code':'CHF'},'rate':null}],'day':'2027-01-04'},
{'day':'2027-01-05','row':{'currency':'USD','rate':1.20}}],'bank':{'name':'ECB'}}}""");
        return Stream.of(json, JavaObjects.of(json), """
<r:rates xmlns:r="urn:r"><days><row rate="1.10"><name><code>USD</code></name><x><y/></x></row>
<row><name><code>CHF</code></name><rate/></row><day>2027-01-04</day></days>
<days><day>2027-01-05</day><row currency="USD"><rate>1.20</rate></row></days><bank><name>ECB</name></bank></r:rates>""");
    }

    @ParameterizedTest
    @MethodSource("rates")
    void fieldsComeFromInsideARecordAndFromAroundIt(Object body) {
        routes.ask("cache:rates:clear", "");

        assertThat(routes.send("cache:rates:put?records=/rates/days/row", body, Map.of())
                        .getException())
                .isNull();

        assertThat(routes.template.requestBody("cache:rates:export", null, String.class))
                .isEqualTo(json("""
{'currency':'USD','day':'2027-01-04','rate':1.10,'bank':'ECB'}
{'currency':'CHF','day':'2027-01-04','bank':'ECB'}
{'currency':'USD','day':'2027-01-05','rate':1.20,'bank':'ECB'}
"""));
    }

    @ParameterizedTest
    @MethodSource("rates")
    void aPathThatLeadsNowhereIsNamed(Object body) {
        assertThat(routes.send("cache:rates:put", body, Map.of(CacheConstants.RECORDS, "/rates/dayz/row"))
                        .getException())
                .hasMessageContaining("no \"dayz\" in \"rates\"");
    }

    @Test
    void anElementGivesItsAttributesAndItsOwnText() {
        assertThat(routes.ask(
                        "cache:attributes:put?records=/e/d/r&replyFormat=csv",
                        "<e><d time='2027-01-04'><r currency='USD'>1.1</r></d></e>"))
                .endsWith("0,added,USD,2027-01-04,1.1\n");
    }

    private static final String NESTED = "cache:prices:enrich?records=/order/lines&join=sku:product,region:../region";

    @Test
    void jsonIsEnrichedWithNothingElseChanged() {
        assertThat(
                        routes.ask(
                                NESTED + "&into=listed&fields=price",
                                "{'order': {'n': 1.0e0, 'lines': [ {'product':'A'}, {'product':'B'}, null, {'product':'A', 'listed': {'price':0, 'x':1}}, {'product':'A','listed':null} ], 'region':'EU'}}"))
                .isEqualTo(
                        "{'order': {'n': 1.0e0, 'lines': [ {'product':'A','listed':{'price':9.50}}, {'product':'B'}, null, {'product':'A', 'listed': {'price':9.50, 'x':1}}, {'product':'A','listed':{'price':9.50}} ], 'region':'EU'}}");
        assertThat(routes.ask("cache:customers:enrich?records=/customer&join=id:../id", "{'id':7,'customer':{}}"))
                .isEqualTo("{'id':7,'customer':{'email':'ann@example.org','phone':'+44'}}");
    }

    @Test
    void xmlIsEnrichedInItsOwnNamespaceWithItsComments() {
        assertThat(
                        routes.ask(
                                NESTED,
                                "<!--a--><o:order xmlns:o='urn:o'><o:lines stock='0'> <o:product>A</o:product><!--b--></o:lines><o:lines product='B'/><region>EU</region></o:order>"))
                .isEqualTo(
                        "<!--a--><o:order xmlns:o='urn:o'><o:lines stock='3'> <o:product>A</o:product><!--b--><o:price>9.50</o:price></o:lines><o:lines product='B'/><region>EU</region></o:order>");
        assertThat(routes.ask(
                        "cache:customers:enrich?join=id:customerId&into=customer&fields=phone",
                        "<order><id>1001</id><customerId>7</customerId></order>"))
                .isEqualTo(
                        "<order><id>1001</id><customerId>7</customerId><customer><phone>+44</phone></customer></order>");
    }

    @Test
    void beansAreCopiedOnTheWayToEachRecordAndKeepTheirClasses() {
        Order order = new Order(List.of(new Line("A", null), new Line("B", null)), "EU");

        assertThat(routes.template.requestBody(NESTED + "&into=listed&fields=price", Map.of("order", order)))
                .isEqualTo(Map.of(
                        "order",
                        new Order(
                                List.of(new Line("A", new Price(new BigDecimal("9.50"))), new Line("B", null)), "EU")));
        assertThat(routes.template
                        .requestBody(
                                "cache:prices:enrich?records=/lines&join=sku:product,region:../region&into=listed",
                                order,
                                Map.class)
                        .toString())
                .contains("listed={price=9.50, stock=3}");
    }

    @Test
    void aJoinIsTheOnlyWayToItsField() {
        assertThat(routes.ask(
                        "cache:customers:enrich?join=id:customerId&fields=email",
                        "[{'id':1001,'customerId':7},{'id':1001}]"))
                .isEqualTo("[{'id':1001,'customerId':7,'email':'ann@example.org'},{'id':1001}]");
    }

    @Test
    void aTableIsJoinedByAUniqueFieldAndMayKeepItsFormulas() {
        String uri = "cache:customers:enrich?format=csv&join=email:from&into=customer_&fields=phone";

        assertThat(routes.ask(uri, "n,from\n1,ann@example.org\n"))
                .isEqualTo("n,from,customer_phone\n1,ann@example.org,'+44\n");
        assertThat(routes.ask(uri + "&escapeFormulas=false", "n,from\n1,ann@example.org\n"))
                .endsWith(",+44\n");
    }

    @Test
    void aMissRejectsTheMessageIfItsOptionsSaySoAndThoseAreUsedUp() {
        Exchange done = routes.send(
                "cache:prices:enrich?key.region=${header.region}",
                json("[{'sku':'A'},{'sku':'B'},{}]"),
                Map.of("region", "EU", CacheConstants.ON_MISS, "reject"));

        assertThat(done.getException(CacheRejectedException.class).faults())
                .extracting(Fault::index, Fault::code)
                .containsExactly(tuple(1, Fault.Code.NOT_FOUND), tuple(2, Fault.Code.NOT_FOUND));
        assertThat(done.getMessage().getHeaders())
                .containsEntry(CacheConstants.MISSES, 2)
                .doesNotContainKey(CacheConstants.ON_MISS);
    }

    @Test
    void aSendersOptionIsNeverAnExpression() {
        assertThat(routes.ask(
                        "cache:customers:enrich",
                        "{'id':7}",
                        Map.of(CacheConstants.INTO, "${header.x}", CacheConstants.FIELDS, "phone")))
                .isEqualTo("{'id':7,'${header.x}':{'phone':'+44'}}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"{\"lines\":[{\"id\":7}]}", "<order><lines><id>7</id></lines></order>"})
    void whereAMissIsRejectedSoIsAPathThatLeadsNowhere(String order) throws IOException {
        String uri = "cache:customers:enrich?records=" + (order.startsWith("<") ? "/order/line" : "/line");
        for (Object body : order.startsWith("<") ? List.<Object>of(order) : List.of(order, JavaObjects.of(order))) {
            assertThat(routes.send(uri, body, Map.of()).getException()).isNull();
            assertThat(routes.send(uri + "&onMiss=reject", body, Map.of()).getException())
                    .hasMessageContaining("line");
        }
    }

    public static class Item {
        public int id;
        public String email;
        private Object hidden;
    }

    public static class Basket {
        private final Set<Item> items = new LinkedHashSet<>();
        public Map<String, Object> extra = new HashMap<>();
        public int id = 7;

        public Set<Item> getItems() {
            return items;
        }

        public void setItems(Set<Item> others) {
            items.clear();
            items.addAll(others);
        }
    }

    @Test
    void beansOnTheWayKeepAllThatTheyHoldAndTheCallersAreLeftAlone() {
        Basket basket = new Basket();
        for (int id : new int[] {7, 8}) {
            Item item = new Item();
            item.id = id;
            item.hidden = "kept";
            basket.items.add(item);
        }
        basket.extra.put("day", LocalDate.EPOCH);

        Basket enriched =
                routes.template.requestBody("cache:customers:enrich?records=/items&fields=email", basket, Basket.class);
        assertThat(enriched.items)
                .extracting(item -> item.email + " " + item.hidden)
                .containsExactly("ann@example.org kept", "null kept");
        assertThat(basket.items).extracting(item -> item.email).containsOnlyNulls();
        assertThat(routes.template.requestBody("cache:customers:enrich?into=extra&fields=phone", basket, Basket.class)
                        .extra)
                .isEqualTo(Map.of("day", LocalDate.EPOCH, "phone", "+44"));
    }

    @Test
    void whatEnrichingWouldLoseIsRefused() throws IOException {
        for (String record : List.of("{'id':7,'who':[1]}", "{'id':7,'who':7}")) {
            for (Object body : List.of(json(record), JavaObjects.of(json(record)))) {
                assertThat(routes.send("cache:customers:enrich?into=who", body, Map.of())
                                .getException())
                        .hasMessageContaining("give the option into another name");
            }
        }
        assertThat(routes.send(
                                "cache:customers:enrich?records=/all",
                                Map.of("all", List.of(Map.of("id", 0)).iterator()),
                                Map.of())
                        .getException())
                .hasMessageContaining("put them in a list");
        assertThat(routes.send("cache:prices:put?key.sku=${header.k}&key.region=EU", "", Map.of("k", List.of("a", "b")))
                        .getException())
                .hasMessageContaining("is a list or a map");
    }

    @Test
    void aUniqueFieldGivesItsKeyAndARecordsOwnTextMayStandBesideItsChildren() {
        assertThat(routes.ask("cache:customers:enrich?join=email:mail&fields=id", "{'mail':'ann@example.org'}"))
                .isEqualTo("{'mail':'ann@example.org','id':7}");
        assertThat(routes.ask("cache:customers:enrich?records=/c&join=id:.&fields=phone", "<c>7 <x/></c>"))
                .isEqualTo("<c>7 <x/><phone>+44</phone></c>");
        assertThat(routes.ask("cache:customers:get?key=7&field=phone", "", Map.of(CacheConstants.INTO, "later")))
                .isEqualTo("+44");
    }
}
