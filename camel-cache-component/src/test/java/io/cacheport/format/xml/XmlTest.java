package io.cacheport.format.xml;

import static io.cacheport.format.Format.XML;
import static io.cacheport.format.TableFixture.cache;
import static io.cacheport.format.TableFixture.fault;
import static io.cacheport.format.TableFixture.json;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.format.Format;
import io.cacheport.format.TableFixture;
import io.cacheport.format.common.Body;
import io.cacheport.format.common.FormattedMessage;
import io.cacheport.table.Action;
import io.cacheport.table.Entry;
import io.cacheport.table.Fault;
import io.cacheport.table.Fault.Code;
import io.cacheport.table.Row;
import io.cacheport.table.request.Intent;
import io.cacheport.table.request.RequestBuilder;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class XmlTest {
    private static final String A_EU = "<sku>A</sku><region>EU</region>";

    private final TableFixture prices = new TableFixture(TableFixture.PRICES);
    private final TableFixture types = new TableFixture(TableFixture.TYPES);

    @ParameterizedTest
    @ValueSource(
            strings = {
                "<Cache><CacheEntry><Keys>" + A_EU + "</Keys><Data><price>9.50</price></Data></CacheEntry></Cache>",
                "\ufeff<?xml version='1.0' encoding='UTF-16'?>\r\n<!-- a --><Cache>\n <CacheEntry>\n  <Data>\n"
                        + "   <PRICE>\n 9.<!-- b -->50 </PRICE><stock/>\n  </Data>\n  <Key>" + A_EU + "</Key>\n"
                        + " </CacheEntry>\n</Cache>\n",
                "<c:Cache xmlns:c='urn:x' xmlns:i='http://www.w3.org/2001/XMLSchema-instance'><c:CacheEntry><Keys>"
                        + "<c:sku><![CDATA[A]]></c:sku><region>E&#85;</region></Keys>"
                        + "<Data><price>9.50</price><stock i:nil='true'/></Data></c:CacheEntry></c:Cache>"
            })
    void spellingMakesNoDifference(String message) throws IOException {
        prices.send(XML, message);
        assertThat(prices.entries()).isEqualTo("{'sku':'A','region':'EU','price':9.50}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16", "ISO-8859-1", "windows-1252"})
    void declaredEncodingIsHonoured(String charset) throws IOException {
        String message = "<?xml version='1.0' encoding='" + charset + "'?>" + cache("<id>1</id>", "<text>é</text>");
        Body body = TableFixture.bytes(message.getBytes(Charset.forName(charset)), null);
        types.send(Format.of(null, null, body), Intent.INPUT, body);
        assertThat(types.entries()).isEqualTo("{'id':1,'text':'é'}");
    }

    @Test
    void bytesInAnotherCharsetAreMalformed() {
        byte[] latin = cache("<id>1</id>", "\n<text>é</text>").getBytes(ISO_8859_1);
        assertThat(fault(() -> types.send(XML, Intent.INPUT, TableFixture.bytes(latin, null)))
                        .reason())
                .contains("line 2, column 7", "UTF-8", "--charset");
        byte[] unknown = "<?xml version='1.0' encoding='nonesuch'?><Cache/>".getBytes(ISO_8859_1);
        assertThat(fault(() -> types.send(XML, Intent.INPUT, TableFixture.bytes(unknown, null)))
                        .reason())
                .contains("encoding", "nonesuch");
    }

    @Test
    void replyIsInTheRequestsNamespaceHasNoMissesAndCanBeSentBack() throws IOException {
        prices.send(XML, cache(A_EU, "<price>9.50</price>"));
        String reply = prices.send(XML, """
                <c:Cache xmlns:c="urn:x"><CacheEntry><Keys><sku>B</sku></Keys></CacheEntry><All/></c:Cache>""");
        assertThat(reply)
                .isEqualTo("<c:Cache xmlns:c=\"urn:x\"><c:CacheEntry><c:Key><c:sku>A</c:sku><c:region>EU</c:region>"
                        + "</c:Key><c:Data><c:price>9.50</c:price></c:Data></c:CacheEntry></c:Cache>");
        assertThat(new TableFixture(TableFixture.PRICES).send(XML, reply)).isEqualTo(reply);
        assertThat(prices.send(XML, "<Cache xmlns='urn:x'/>")).isEqualTo("<Cache xmlns=\"urn:x\"/>");
    }

    @Test
    void deletingManyMustBeAskedFor() throws IOException {
        prices.send(XML, cache(A_EU, "<price>9.50</price><stock>3</stock>"));
        String part = cache("<sku>A</sku><region/>", "");
        assertThat(fault(() -> prices.send(XML, Intent.DELETE, part)).code()).isEqualTo(Code.MISSING_KEY);
        assertThat(fault(() -> prices.send(XML, Intent.DELETE, "<Cache><All>false</All></Cache>"))
                        .code())
                .isEqualTo(Code.MISSING_KEY);
        prices.send(XML, cache(A_EU, "").replace("<CacheEntry>", "<CacheEntry unset='stock'>"));
        assertThat(prices.entries()).isEqualTo("{'sku':'A','region':'EU','price':9.50}");
        prices.send(XML, Intent.DELETE, part.replace("<CacheEntry>", "<CacheEntry match='true'>"));
        assertThat(prices.ask("{'$all':true}")).isEqualTo("[]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"<Cache/>", "<prices:Cache xmlns:prices='urn:p'/>"})
    void theMarkupOfARowIsKnownBeforeItIsWritten(String request) throws IOException {
        FormattedMessage message = XML.open(TableFixture.PRICES, new Body.Text(request));
        message.read(new RequestBuilder(TableFixture.PRICES, Intent.INPUT));
        Row row = new Row(0, Action.FOUND, Entry.of("A", "B", "1", "2"));
        int longer = message.reply(List.of(row, row)).length()
                - message.reply(List.of(row)).length();
        assertThat(message.rowMarkup()).isEqualTo(longer - "AB12".length());
    }

    @Test
    void rejectionIsErrorElements() throws IOException {
        assertThat(prices.answer(XML, cache(A_EU, "\n<stock>1.5</stock>").replace("<Cache>", "<Cache xmlns='urn:x'>")))
                .isEqualTo(json("<Cache xmlns='urn:x'><Error index='0' code='invalid-value' field='stock'>"
                        + "c, line 2: 'stock' must be an int, but is '1.5'</Error></Cache>"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "``|malformed|empty",
                "<Cache><CacheEntry></Cache>|malformed|line 1, column",
                "<Cache/><Cache/>|malformed|line 1, column",
                "<Order/>|malformed|<Cache>",
                "<Cache><CacheEntry><sku>A</sku></CacheEntry></Cache>|malformed|<Keys>",
                "<Cache><CacheEntry><Keys>A</Keys></CacheEntry></Cache>|malformed|in no field",
                "<Cache><CacheEntry><Data price='1'/></CacheEntry></Cache>|malformed|attribute",
                "<Cache><CacheEntry><Keys><price>1</price></Keys></CacheEntry></Cache>|invalid-value|<Data>",
                "<Cache><CacheEntry><Keys><sku><a/></sku></Keys></CacheEntry></Cache>|invalid-value|elements",
                "<Cache><CacheEntry><Keys><sku>A</sku><sku/></Keys></CacheEntry></Cache>|invalid-value|twice",
                "<Cache><CacheEntry><Keys><sky/></Keys></CacheEntry></Cache>|unknown-field|sku"
            })
    void faultNamesItsPlaceAndMend(String message, String code, String says) {
        Fault fault = fault(() -> prices.send(XML, message));
        assertThat(fault.code()).hasToString(code);
        assertThat(fault.reason()).contains(says);
    }

    @Test
    void dtdIsRefusedAndNothingIsFetched(@TempDir Path folder) throws IOException {
        Path outside = Files.writeString(folder.resolve("outside.txt"), "outside");
        String entity = "<!DOCTYPE Cache [<!ENTITY e SYSTEM '" + outside.toUri() + "'>]>";
        String subset = "<!DOCTYPE Cache SYSTEM '" + outside.toUri() + "'>";
        for (String dtd : new String[] {entity, subset}) {
            assertThat(types.answer(XML, dtd + cache("<id>1</id>", "<text>&e;</text>")))
                    .contains("malformed", "DTD")
                    .doesNotContain("outside");
            assertThat(fault(() -> types.ask("{'id':1,'spec':'" + dtd.replace("'", "\\'") + "<a/>'}"))
                            .code())
                    .isEqualTo(Code.INVALID_VALUE);
        }
    }

    @Test
    void limitsHold() {
        String deep = "<a>".repeat(101) + "</a>".repeat(101);
        for (String message : new String[] {
            deep,
            cache("<id>1</id>", "<spec>" + deep + "</spec>"),
            cache("<id>1</id>", "<other>" + deep + "</other>"),
            cache("<id>1</id>", "<amount>1e1001</amount>"),
            "<Cache>" + "<All/>".repeat(1_000_001) + "</Cache>"
        }) {
            assertThat(fault(() -> types.send(XML, message)).code()).isEqualTo(Code.TOO_LARGE);
        }
    }

    @Test
    void xmlFieldKeepsAttributesTextAndInheritedNamespaces() throws IOException {
        String spec = "\n  <p:part id='1&#10;' kind='q:Bolt' xml:lang='en'>a &amp; <b/> c</p:part>\n";
        types.send(
                XML,
                cache("<id>1</id>", "<spec>" + spec + "</spec>")
                        .replace("<Cache>", "<Cache xmlns='urn:c' xmlns:p='urn:p' xmlns:q='urn:q' xmlns:r='urn:r'>"));
        assertThat(types.send(XML, "<Cache><All/></Cache>"))
                .contains(json("<spec><p:part xmlns:p='urn:p' xmlns:q='urn:q' id='1&#xa;' kind='q:Bolt' xml:lang='en'>"
                        + "a &amp; <b xmlns='urn:c'/> c</p:part></spec>"));
    }

    @Test
    void xmlFieldStaysOutOfTheRepliesNamespace() throws IOException {
        types.ask("{'id':1,'spec':'<?xml version=\\'1.0\\'?>\\n<a>b</a>'}");
        assertThat(types.send(XML, "<Cache xmlns='urn:c'><All/></Cache>")).contains("<spec><a xmlns=\"\">b</a></spec>");
    }

    @Test
    void textComesBackAsItWasStored() throws IOException {
        types.ask("{'id':1,'text':' <a>&]]>\\r\\n\\t😀','tags':{'a':'<'}}");
        TableFixture other = new TableFixture(TableFixture.TYPES);
        other.send(XML, types.send(XML, "<Cache><All/></Cache>"));
        assertThat(other.entries()).isEqualTo(types.entries());
    }

    @Test
    void characterThatXmlCannotCarryRejectsALookupButNeverAWrite() throws IOException {
        types.ask("{'id':1,'text':'a\\u0001'}");
        Fault fault = fault(() -> types.send(XML, cache("<id>1</id>", "")));
        assertThat(fault.field()).isEqualTo("text");
        assertThat(fault.reason()).contains("\\u0001", "JSON");
        assertThat(fault(() -> types.send(XML, Intent.ENRICH, cache("<id>1</id>", ""))))
                .isEqualTo(fault);

        String reply = types.send(XML, cache("<id>1</id>", "<count>2</count>"));
        assertThat(reply).contains("<Data><count>2</count></Data><Omitted", "field=\"text\"");
        assertThat(types.send(XML, reply)).isEqualTo(reply);
    }

    @Test
    void enrichSetsDataAndKeepsTheRest() throws IOException {
        prices.send(XML, cache(A_EU, "<price>9.50</price><stock>3</stock>"));
        String message = json("""
                <Cache xmlns='urn:c'>
                  <CacheEntry n='1'><Keys>%1$s</Keys><Data><qty>1.0</qty><Stock>0</Stock>%2$s</Data></CacheEntry>
                  <!-- no key --><CacheEntry><Note>a</Note></CacheEntry>
                  <CacheEntry><Keys>%1$s</Keys>%3$s</CacheEntry>
                </Cache>""");
        assertThat(prices.send(XML, Intent.ENRICH, message.formatted(A_EU, "", "")))
                .isEqualTo(message.replace(">0<", ">3<")
                        .formatted(A_EU, "<price>9.50</price>", "<Data><price>9.50</price><stock>3</stock></Data>"));
    }

    @Test
    void anXmlFieldMayHoldOnlyTextOrNothing() throws IOException {
        TableFixture table = new TableFixture(TableFixture.TYPES);

        table.send(Format.XML, Intent.PUT, TableFixture.cache("<id>1</id>", "<spec>a &amp; b</spec>"));
        table.send(Format.XML, Intent.PUT, TableFixture.cache("<id>2</id>", "<spec/>"));
        table.send(Format.XML, Intent.PUT, TableFixture.cache("<id>3</id>", "<spec>&lt;a/&gt;<b/></spec>"));

        assertThat(table.entries()).isEqualTo("{'id':1,'spec':'a &amp; b'} {'id':2} {'id':3,'spec':'&lt;a/><b/>'}");
    }
}
