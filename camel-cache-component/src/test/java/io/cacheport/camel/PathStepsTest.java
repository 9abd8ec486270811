package io.cacheport.camel;

import static io.cacheport.format.TableFixture.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheport.format.objects.JavaObjects;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.value.NodePath;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The steps that are more than a name, the same in JSON, XML and Java objects. */
class PathStepsTest {
    @AutoClose
    private static final Routes routes = new Routes(
            Sheet.named("list").key("id", FieldType.STRING).build(),
            Sheet.named("names")
                    .key("code", FieldType.STRING)
                    .from("$name")
                    .data("text", FieldType.STRING)
                    .from(".")
                    .build(),
            Sheet.named("rates")
                    .key("day", FieldType.STRING)
                    .from("../$name")
                    .key("code", FieldType.STRING)
                    .from("$name")
                    .data("rate", FieldType.DECIMAL)
                    .from("*/mid")
                    .build(),
            Sheet.named("hosts")
                    .key("id", FieldType.INT)
                    .data("tags", FieldType.STRING)
                    .from("tags[name='site']/value")
                    .data("url", FieldType.STRING)
                    .from("tags[name=\"a/b, c\"]/value")
                    .data("owner", FieldType.STRING)
                    .from("../hosts[kind='head']/owner")
                    .build(),
            Sheet.named("codes")
                    .key("code", FieldType.STRING)
                    .from("g:Value[@g:ref='code']/Simple")
                    .data("value", FieldType.STRING)
                    .from("Value[@ref='value']")
                    .data("spec", FieldType.XML)
                    .from("Value[@ref='spec']")
                    .build(),
            Sheet.named("picked")
                    .key("id", FieldType.INT)
                    .data("tags", FieldType.JSON)
                    .data("site", FieldType.JSON)
                    .from("tags[name='site']")
                    .build());

    private static String load(String cache, String records, Object body) {
        routes.template.requestBodyAndHeaders(
                "cache:" + cache + ":replace",
                body,
                records == null ? Map.of() : Map.of(CacheConstants.RECORDS, records));
        return routes.template
                .requestBody("cache:" + cache + ":export", null, String.class)
                .replace('"', '\'')
                .replaceAll(",'\\$unset':\\[[^]]*]|\n", "");
    }

    private static void assertLoads(String cache, String records, String inJson, String inXml, String entries)
            throws IOException {
        assertThat(load(cache, records, json(inJson))).isEqualTo(entries);
        assertThat(load(cache, records, JavaObjects.of(json(inJson)))).isEqualTo(entries);
        if (inXml != null) {
            assertThat(load(cache, records, inXml)).isEqualTo(entries);
        }
        assertThat(load(cache, null, json(entries))).as("its export").isEqualTo(entries);
    }

    @Test
    void aListOfPlainValuesGivesKeys() throws IOException {
        assertLoads("list", null, "['a',7]", null, "{'id':'a'}{'id':'7'}");
        assertLoads("list", "/m/ip", "{'m':{'ip':['a','b']}}", "<m><ip>a</ip><ip>b</ip></m>", "{'id':'a'}{'id':'b'}");
        assertThat(routes.ask("cache:list:lookup", "['a','c']")).contains("'found'", "'missed'");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
/*    | {'A':'Kettle'}
/rows | {'rows':[['a',1],['b',2]]}
""")
    void otherPlainValuesAreNotTakenForKeys(String records, String body) throws IOException {
        for (Object message : List.of(json(body), JavaObjects.of(json(body)))) {
            assertThatThrownBy(() -> load("list", records, message)).hasStackTraceContaining("must be a");
        }
    }

    @Test
    void everyMemberIsARecordWithItsNameAndItsValue() throws IOException {
        assertLoads(
                "names",
                "/m/*",
                "{'m':{'A':'Kettle','B':null,'C':7}}",
                "<m x='1'><A>Kettle</A><B/><C>7</C></m>",
                "{'code':'A','text':'Kettle'}{'code':'B'}{'code':'C','text':'7'}");
        assertLoads(
                "rates",
                "/m/*/*",
                "{'m':{'mon':{'USD':{'x':{'mid':1.10}},'CHF':{'y':{'mid':0.9}}},'tue':{'USD':{'rate':2}}}}",
                "<m><mon><USD><x mid='0'><mid>1.10</mid></x></USD><CHF><y><mid>0.9</mid></y></CHF></mon><tue><USD rate='2'/></tue></m>",
                "{'day':'mon','code':'USD','rate':1.10}{'day':'mon','code':'CHF','rate':0.9}{'day':'tue','code':'USD','rate':2}");
    }

    @Test
    void aTestPicksItemsThoughItsMemberComesLast() throws IOException {
        assertLoads(
                "hosts",
                "/m/hosts[kind='line']",
                """
                {'m':{'hosts':[{'id':1,'tags':[{'value':'x','name':'a/b, c'},{'value':'Oslo','name':'site'}],'kind':'line'},
                {'id':2,'owner':'Ann','kind':'head'},'text',{'id':3,'tags':{'name':'rack','value':'y'},'kind':'line'}]}}""",
                """
                <m><hosts id='1'><tags><value>x</value><name>a/b, c</name></tags><tags><value>Oslo</value><name> site </name></tags>
                <kind>line</kind></hosts><hosts id='2'><owner>Ann</owner><kind>head</kind></hosts>
                <hosts id='3'><tags><name>rack</name><value>y</value></tags><kind>line</kind></hosts></m>""",
                "{'id':1,'tags':'Oslo','url':'x','owner':'Ann'}{'id':3,'owner':'Ann'}");
    }

    @Test
    void anAttributePicksTheCellsOfARow() {
        assertThat(load(
                        "codes",
                        "/l/Row",
                        "<l><Row><Value ref='x'>1</Value><Value ref='y'>2</Value><Value ref='code'><Simple>EUR</Simple></Value>"
                                + "<Value ref='value'>a &amp; b</Value><Value ref='spec'><b/></Value></Row></l>"))
                .isEqualTo("{'code':'EUR','value':'a & b','spec':'<b/>'}");
    }

    @Test
    void aJsonFieldTakesTheItemThatItsPathPicks() throws IOException {
        assertLoads(
                "picked",
                null,
                "{'id':1,'tags':[{'name':'a'},{'name':'site'}]}",
                null,
                "{'id':1,'tags':[{'name':'a'},{'name':'site'}],'site':{'name':'site'}}");
    }

    @Test
    void enrichingFollowsTheSameSteps() throws IOException {
        load("names", "/*", json("{'A':'Kettle'}"));
        String before = "{'m':{'A':{'on':true},'B':{'on':true},'c':{'k':[{'t':'x,y','v':'A'}],'on':false}}}";
        for (Map<String, Object> options : List.<Map<String, Object>>of(
                Map.of(CacheConstants.RECORDS, "/m/*[on='true']", CacheConstants.JOIN, "code:$name"),
                Map.of(CacheConstants.RECORDS, "/m/*", CacheConstants.JOIN, "code:k[t='x,y']/v"))) {
            String after = json(
                    options.containsValue("/m/*")
                            ? before.replace("false", "false,'text':'Kettle'")
                            : before.replaceFirst("true", "true,'text':'Kettle'"));

            assertThat(routes.template.requestBodyAndHeaders("cache:names:enrich", json(before), options))
                    .isEqualTo(after);
            assertThat(routes.template.requestBodyAndHeaders(
                            "cache:names:enrich", JavaObjects.of(json(before)), options))
                    .isEqualTo(JavaObjects.of(after));
        }
        assertThat(routes.template.requestBody(
                        "cache:names:enrich?records=/m/l[on='1']&join=code:@c",
                        "<m><l c=\"A\"><on>0</on></l><l c=\"A\"><on>1</on></l></m>"))
                .isEqualTo("<m><l c=\"A\"><on>0</on></l><l c=\"A\"><on>1</on><text>Kettle</text></l></m>");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
$.lines[*]                  | /lines
$.rates.*                   | /rates/*
//Line                      | /.../Line
$.tags[?(@.name=='a.b')].v  | /tags[name='a.b']/v
/tags[name=site]            | /tags[name='site']
/tags[a='1'][b='2']         | /tags[a='1']
/tags[a!='1']               | /tags
""")
    void aPathInAnotherSpellingIsRefusedWithOurs(String given, String ours) {
        assertThatThrownBy(() -> NodePath.ofRecords(given)).hasMessageContaining("write \"" + ours + "\"");
    }
}
