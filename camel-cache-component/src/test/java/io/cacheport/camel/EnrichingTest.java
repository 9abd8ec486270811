package io.cacheport.camel;

import static io.cacheport.camel.Routes.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.cacheport.format.objects.JavaObjects;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.table.Fault;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Enriching loses nothing of a record, and does not pass for done when its options can't find one. */
class EnrichingTest {
    public static class Name {
        public String first;

        public Name(String first) {
            this.first = first;
        }
    }

    record Person(int id, Name name) {}

    record Loose(int id, Object name) {}

    @AutoClose
    private static final Routes routes = new Routes(
            Routes.PRICES,
            people("people").build(),
            people("prefixed").from("o:Who/o:Called").build(),
            people("dotted").from("who.called").build(),
            people("headerless").set("input.columns", List.of("id", "name")).build(),
            Sheet.named("parts")
                    .key("id", FieldType.INT)
                    .data("tags", FieldType.JSON)
                    .data("spec", FieldType.XML)
                    .build());

    private static SheetBuilder people(String cache) {
        return Sheet.named(cache).key("id", FieldType.INT).data("name", FieldType.STRING);
    }

    @BeforeAll
    static void fill() {
        routes.ask("cache:people", "{'id':7,'name':'Ann'}");
        routes.ask("cache:headerless", "{'id':7,'name':'Ann'}");
        routes.ask("cache:parts", "{'id':7,'tags':[1],'spec':'<new/>'}");
    }

    private static Fault fault(String uri, Object body, Map<String, Object> headers) {
        Exception thrown = routes.send(uri, body instanceof String text ? json(text) : body, headers)
                .getException();
        assertThat(thrown).isInstanceOf(CacheRejectedException.class);
        return ((CacheRejectedException) thrown).faults().get(0);
    }

    static Stream<Object> recordsWithSomethingInTheWay() throws IOException {
        return Stream.of(
                "{'id':7,'Name':{'first':'A'}}",
                "{'id':7,'name':['A','B']}",
                "<p><id>7</id><Name><first>A</first></Name></p>",
                "<p xmlns:b='urn:b'><id>7</id><b:name>Bank</b:name></p>",
                "<p xmlns='urn:a'><id>7</id><name xmlns='urn:b'>Bank</name></p>",
                "<Cache><CacheEntry><Keys><id>7</id></Keys><Data><name><first/></name></Data></CacheEntry></Cache>",
                "<Cache xmlns:b='urn:b'><CacheEntry><Keys><id>7</id></Keys><Data><b:name/></Data></CacheEntry></Cache>",
                Map.of("id", 7, "Name", Map.of("first", "A")),
                Map.of("id", 7, "name", new int[] {1}),
                Map.of("id", 7, "name", Optional.of(new Name("A"))),
                new ObjectMapper().readTree(json("{'id':7,'name':{'first':'A'}}")),
                new Person(7, new Name("A")),
                new Loose(7, List.of("A")));
    }

    @ParameterizedTest
    @MethodSource("recordsWithSomethingInTheWay")
    void whatIsNoValueOfTheFieldIsNotOverwritten(Object record) {
        for (String reply : List.of("", "&replyFormat=json")) {
            Fault fault = fault("cache:people:enrich?join=id:id" + reply, record, Map.of());

            assertThat(fault.code()).isEqualTo(Fault.Code.CONFLICT);
            assertThat(fault.field()).isEqualTo("name");
            assertThat(fault.reason()).contains("\"into\"", "\"fields\"");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
people:enrich?into=who | {'id':7,'Name':{'a':1}}           | {'id':7,'Name':{'a':1},'who':{'name':'Ann'}}
people:enrich          | {'id':8,'Name':{'a':1}}           | {'id':8,'Name':{'a':1}}
people:enrich          | {'id':7,'Name':'old'}             | {'id':7,'Name':'Ann'}
parts:enrich?fields=tags | {'id':7,'tags':{},'spec':{}}    | {'id':7,'tags':[1],'spec':{}}
parts:enrich?records=/p&fields=spec | <p id='7'><spec><old/></spec></p> | <p id='7'><spec><new/></spec></p>
people:enrich?records=/p | <a:p xmlns:a='urn:a' id='7'><name>old</name></a:p> | <a:p xmlns:a='urn:a' id='7'><name>Ann</name></a:p>
people:enrich | <Cache><CacheEntry><Keys><id>7</id></Keys><Data><name by='x'/></Data></CacheEntry></Cache> | <Cache><CacheEntry><Keys><id>7</id></Keys><Data><name by='x'>Ann</name></Data></CacheEntry></Cache>
""")
    void anOlderValueOfTheFieldIsReplacedAndAllElseStays(String endpoint, String record, String enriched) {
        assertThat(routes.ask("cache:" + endpoint, record)).isEqualTo(enriched);
    }

    @Test
    void aReplyInJsonDropsNoMemberToMakeRoom() {
        String uri = "cache:people:enrich?replyFormat=json&join=id:id";

        assertThat(fault(uri + "&into=who&format=csv", "id,who\n7,me\n", Map.of())
                        .reason())
                .contains("\"who\"");
        assertThat(fault(uri, "<p xmlns:b='urn:b' id='7' b:name='Bank'/>", Map.of())
                        .code())
                .isEqualTo(Fault.Code.CONFLICT);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
$.lines[*]              | /lines
$.order.lines           | /order/lines
$['order']['lines'][*]  | /order/lines
$                       | /
$[*]                    | /
.lines[]                | /lines
lines[0]                | /lines
$.order.*               | /order/*
/Order/Line[@kind]      | /Order/Line
//Line                  | /.../Line
$..lines                | /.../lines
/.../lines              | /.../lines
${body.lines}           | /lines
""")
    void aPathInAnotherSpellingIsRefusedWithOurs(String theirs, String ours) {
        String mend = "write \"" + ours + "\"";
        for (String port : List.of("enrich", "put")) {
            assertThat(fault("cache:people:" + port, "{'lines':[{'id':7}]}", Map.of(CacheConstants.RECORDS, theirs))
                            .reason())
                    .contains(mend);
        }
        assertThatThrownBy(() -> people("p")
                        .source("file:p")
                        .set("source.records", theirs)
                        .build())
                .hasMessageContaining(mend);
    }

    @ParameterizedTest
    @ValueSource(strings = {"$.who.id", "who[*]/id", "who/id/text()", "who[@kind]/id"})
    void thePathOfAFieldInAnotherSpellingIsRefusedWithOurs(String theirs) {
        assertThat(fault("cache:people:enrich", "{}", Map.of(CacheConstants.JOIN, "id:" + theirs))
                        .reason())
                .contains("write \"who/id\"");
        assertThatThrownBy(() -> people("p").from(theirs).build()).hasMessageContaining("write \"who/id\"");
    }

    @Test
    void aPathWithDotsOrInAnotherCaseIsRefusedOnceTheMessageShowsWhatWasMeant() throws IOException {
        String order = "{'order':{'lines':[{'id':7,'who':{'id':7,'called':'A'},'ids':[7]}]}}";
        for (Object body : List.of(order, JavaObjects.of(json(order)))) {
            String lines = "?records=/order/lines";
            assertThat(fault("cache:people:enrich?records=order.lines", body, Map.of())
                            .reason())
                    .contains("write \"/order/lines\"");
            assertThat(fault("cache:people:enrich?records=/order/Lines", body, Map.of())
                            .reason())
                    .contains("write \"/order/lines\"");
            assertThat(fault("cache:people:enrich" + lines + "&join=id:who.id", body, Map.of())
                            .reason())
                    .contains("write \"who/id\"");
            assertThat(fault("cache:people:enrich" + lines, body, Map.of(CacheConstants.JOIN, "id:ids[0]"))
                            .reason())
                    .contains("write \"ids\"");
            assertThat(fault("cache:dotted:put" + lines, body, Map.of()).reason())
                    .contains("write \"who/called\"");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"who.id", "Number [1]", "ids[0]", "$id", "o:id"})
    void aNameMayHaveDotsBracketsAndColons(String name) {
        Map<String, Object> join = Map.of(CacheConstants.JOIN, "id:" + name);

        assertThat(routes.ask("cache:people:enrich?format=csv", "who," + name + "\nx,7\n", join))
                .endsWith("x,7,Ann\n");
        assertThat(routes.ask("cache:people:enrich", "{'who':1,'" + name + "':7}", join))
                .contains("Ann");
    }

    @Test
    void inXmlThePrefixOfAStepIsPassedOver() {
        String order =
                "<x:Order xmlns:x='urn:o' x:id='7'><x:Line><x:Id>7</x:Id><x:Who><x:Called>Bo</x:Called></x:Who></x:Line></x:Order>";
        for (String join : List.of("o:Id", "../@o:id", "/o:Order/o:Line/o:Id")) {
            assertThat(routes.ask("cache:people:enrich?records=/o:Order/o:Line&join=id:" + join, order))
                    .contains("<x:name>Ann</x:name></x:Line>");
        }
        routes.ask("cache:prefixed:put?records=/o:Order/o:Line", order);
        assertThat(routes.export("prefixed")).isEqualTo("{'id':7,'name':'Bo'}");
    }

    @Test
    void aMissForLackOfWhatTheJoinLeavesOutNamesThatAndItsMend() {
        Fault fault = fault("cache:prices:enrich?join=sku:product&onMiss=reject", "{'product':'A'}", Map.of());

        assertThat(fault.code()).isEqualTo(Fault.Code.NOT_FOUND);
        assertThat(fault.reason()).contains("[region]", "matches=all");
    }

    @Test
    void aTableThatHasNoColumnForPartOfTheKeyIsRefused() {
        Fault joined = fault("cache:prices:enrich?format=csv&join=sku:product", "item,region\nA,EU\n", Map.of());

        assertThat(joined.code()).isEqualTo(Fault.Code.MISSING_KEY);
        assertThat(joined.reason()).contains("\"product\"", "\"item\"");
        assertThat(fault("cache:prices:enrich?format=csv", "sku,area\nA,EU\n", Map.of())
                        .reason())
                .contains("\"region\"", "\"area\"");
        assertThat(fault("cache:people:enrich?format=csv&join=id:who", "id,n\n7,1\n", Map.of())
                        .reason())
                .contains("\"who\"");
    }

    @Test
    void aTableToEnrichKeepsItsHeaderThoughTheSheetsOwnFileHasNone() {
        assertThat(routes.ask("cache:headerless:enrich?format=csv&join=id:who", "n,who\n1,7\n"))
                .isEqualTo("n,who,name\n1,7,Ann\n");
    }
}
