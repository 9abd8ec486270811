package io.cacheport.format;

import static io.cacheport.format.Format.CSV;
import static io.cacheport.format.Format.TSV;
import static io.cacheport.format.TableFixture.fault;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.format.common.Body;
import io.cacheport.table.Fault;
import io.cacheport.table.Fault.Code;
import io.cacheport.table.request.Intent;
import java.io.IOException;
import java.nio.charset.Charset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files as people and programs really write them. */
class UntidyInputTest {
    private static final String HOSTS = "{'name':'host','type':'string','key':true},{'name':'owner','type':'string'}";
    private static final String TWO = "{'host':'web1','owner':'ops'} {'host':'web2','owner':'dev'}";

    private static String read(String type, String format, String input, String text) throws IOException {
        TableFixture table = TableFixture.of(
                "{'name':'k','type':'int','key':true},{'name':'v','type':'" + type + "'"
                        + (format == null ? "" : ",'format':'" + format + "'") + "}",
                input == null ? "" : "'input':{'zone':'" + input + "'}");
        table.send(CSV, "k,v\n1," + text);
        return table.entries().replaceAll("^.*'v':'?|'?}$", "");
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
timestamp, yyyy-MM-dd HH:mm z,   Europe/London, 2026-07-04 09:30 BST,           2026-07-04T08:30:00Z
timestamp, yyyy-MM-dd HH:mm z,   Europe/London, 2026-10-25 01:30 BST,           2026-10-25T00:30:00Z
timestamp, yyyy-MM-dd HH:mm z,   Europe/London, 2026-10-25 01:30 GMT,           2026-10-25T01:30:00Z
timestamp, yyyy-MM-dd HH:mm z,   Europe/Berlin, 2026-01-04 09:30 cet,           2026-01-04T08:30:00Z
timestamp, yyyy-MM-dd HH:mm z,   ,              2026-07-04 09:30 UTC,           2026-07-04T09:30:00Z
timestamp, yyyy-MM-dd HH:mm z,   ,              2026-07-04 09:30 Europe/Berlin, 2026-07-04T07:30:00Z
timestamp, yyyy-MM-dd HH:mm z,   ,              2026-07-04 09:30 +02:00,        2026-07-04T07:30:00Z
timestamp, ,                     Europe/London, 2026-07-04 09:30:00,            2026-07-04T08:30:00Z
timestamp, dd/MM/yy HH:mm,       Asia/Tokyo,    04/07/49 09:30,                 2049-07-04T00:30:00Z
timestamp, epoch-millis,         ,              1772616600000,                  2026-03-04T09:30:00Z
            date,      d/M/y,                ,              17/12/80,                       1980-12-17
            date,      d/M/y,                ,              17/12/2080,                     2080-12-17
timestamp, epoch-seconds,        ,              -1.5,                           1969-12-31T23:59:58.500Z
timestamp, epoch-micros,         ,              2026-03-04T09:30:00Z,           2026-03-04T09:30:00Z
date,      epoch-days,           America/Lima,  20516,                          2026-03-04
date,      dd-MMM-yy,            ,              17-DEC-80,                      1980-12-17
date,      dd-MMM-yy,            ,              17-DEC-49,                      2049-12-17
boolean,   ,                     ,              t,                              true
boolean,   ,                     ,              f,                              false
""")
    void aValueIsReadAsItsSheetSays(String type, String format, String zone, String text, String stored)
            throws IOException {
        assertThat(read(type, format, zone, text)).isEqualTo(stored);
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
yyyy-MM-dd HH:mm z, ,              2026-07-04 09:30 BST, input.zone
yyyy-MM-dd HH:mm z, ,              2026-07-04 09:30 CET, input.zone
            yyyy-MM-dd HH:mm zzzz, Europe/London, 2026-07-04 09:30 British Summer Time, input.zone
            ,                   ,              n/a,                  input.nulls
yyyy-MM-dd HH:mm z, Europe/London, 2026-01-04 09:30 BST, input.zone
yyyy-MM-dd HH:mm z, Europe/London, 2026-07-04 09:30 IST, input.zone
,                   ,              2026-03-04 09:30:00,  input.zone
,                   ,              1772616600000,        epoch-millis
,                   Europe/London, 2026-10-25 01:30:00,  showed twice
,                   Europe/London, 2026-03-29 01:30:00,  skipped
epoch-seconds,      ,              1772616600000,        a timestamp
""")
    void aTimeThatCouldBeSeveralIsRefusedWithItsMend(String format, String zone, String text, String mend) {
        Fault fault = fault(() -> read("timestamp", format, zone, text));

        assertThat(fault.code()).isEqualTo(Code.INVALID_VALUE);
        assertThat(fault.reason()).contains(mend);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "host,owner\nweb1,ops\nowner,host\ndev,web2",
                "host,owner\nweb1,ops\n\n\ufeff\"Owner\",\"Host\"\n-----,----\ndev,web2",
                "host,owner\n----,----\nweb1,ops\nweb2,dev\n(2 rows)\n",
                " host | owner \n------+-------\n web1 | ops\n web2 | dev\n",
                "# about\n# \"host,owner\nhost,owner\nweb1,ops\n#web3,qa\nweb2,dev",
                ",host,owner,__deleted\n0,web1,ops,false\n1,web2,dev,false",
                "host,owner\n\"web1\",\"ops\"  \n\"web2\" ,dev",
                "Owner,host,owner\nx,web1,ops\ny,web2,dev",
            })
    void aTableGivesTheSameEntriesAsACleanOne(String csv) throws IOException {
        TableFixture hosts = TableFixture.of(HOSTS, "'input':{'comment':'#'}");

        hosts.send(CSV, Intent.PUT, csv);

        assertThat(hosts.entries()).isEqualTo(TWO);
    }

    @Test
    void aCommentOfSeveralCharactersLeavesRowsThatOnlyStartLikeIt() throws IOException {
        TableFixture hosts = TableFixture.of(HOSTS, "'input':{'comment':'//'}");

        hosts.send(CSV, "host,owner\n// none\n/a,\"b,c\"");

        assertThat(hosts.entries()).isEqualTo("{'host':'/a','owner':'b,c'}");
    }

    @Test
    void aTableWithNoHeaderTakesTheSheetsColumnsAndMayStillHaveOne() throws IOException {
        TableFixture hosts = TableFixture.of(HOSTS, "'input':{'columns':['owner','rack','host']}");

        hosts.send(CSV, Intent.PUT, "ops\t1,2\tweb1\n");
        hosts.send(CSV, "host,owner\nweb2,dev");

        assertThat(hosts.entries()).isEqualTo(TWO);
    }

    @Test
    void aTextThatStandsForNullDropsTheValueInEveryFormat() throws IOException {
        TableFixture stock = TableFixture.of(
                "{'name':'k','type':'int','key':true},{'name':'n','type':'int'}", "'input':{'nulls':['N/A']}");
        stock.ask("{'k':1,'n':1}{'k':2,'n':2}{'k':3,'n':3}{'k':4,'n':4}");

        stock.send(CSV, Intent.PUT, "k,n\n1,N/A\n2");
        stock.send(Format.JSON, Intent.PUT, "{\"k\":3,\"n\":\"N/A\"}");
        stock.send(Format.XML, Intent.PUT, TableFixture.cache("<k>4</k>", "<n> N/A </n>"));

        assertThat(stock.entries()).isEqualTo("{'k':1} {'k':2} {'k':3} {'k':4}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-16LE", "UTF-16BE", "UTF-8"})
    void aByteOrderMarkNamesTheCharset(String charset) throws IOException {
        TableFixture hosts = TableFixture.of(HOSTS, "");
        Body body = TableFixture.bytes(
                "\ufeffhost\towner\r\nwéb\tжук\r\n".getBytes(charset), Charset.forName("windows-1252"));

        hosts.send(Format.of(null, "Book1.txt", body), Intent.INPUT, body);

        assertThat(hosts.entries()).isEqualTo("{'host':'wéb','owner':'жук'}");
    }

    @Test
    void aCellBetweenTabsThatOnlyStartsWithAQuoteIsTakenAsTyped() throws IOException {
        TableFixture hosts = TableFixture.of(HOSTS, "");

        hosts.send(TSV, "host\towner\na\t\"x\ty\"\nb\t\"Blue\" team\nc\t\"z \"\"1\"\"\"");

        assertThat(hosts.entries())
                .isEqualTo(
                        "{'host':'a','owner':'x\\ty'} {'host':'b','owner':'\\'Blue\\' team'} {'host':'c','owner':'z \\'1\\''}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
,host,owner/0,web1,ops                      | input.otherFields
host,owner/web1,ops/host,$match/web2,true   | second header
host,owner/"web1" x,ops                     | closing quote
web1,ops                                    | input.columns
""")
    void whatCanNotBeToldIsRefusedWithItsCause(String lines, String cause) {
        assertThat(fault(() -> TableFixture.of(HOSTS, "").send(CSV, lines.replace('/', '\n')))
                        .reason())
                .contains(cause);
    }

    private static String enriched(String lines) throws IOException {
        TableFixture countries =
                TableFixture.of("{'name':'country','type':'string','key':true},{'name':'dial','type':'string'}", "");
        countries.ask("{'country':'DE','dial':'49'}");
        return countries.send(CSV, Intent.ENRICH, lines.replace('/', '\n')).replace('\n', '/');
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
Country,All/Printed,2026-03-04//order,country/1,DE | Country,All/Printed,2026-03-04//order,country,dial/1,DE,49/
country,All/order,country,qty/1,DE,2               | country,All/order,country,qty,dial/1,DE,2,49/
Order,Country/1,DE//2,country                      | Order,Country,dial/1,DE,49/2,country,/
note,country/a,DE/b,country                        | note,country,dial/a,DE,49/b,country,/
""")
    void neitherATitleNorARowOfDataIsTakenForTheHeader(String sent, String answer) throws IOException {
        assertThat(enriched(sent)).isEqualTo(answer);
    }

    @ParameterizedTest
    @ValueSource(strings = {"country,All//order,country/1,DE", "Country,All/order,country/1,DE", "1,DE/2,country/3,DE"})
    void aHeaderThatIsInDoubtIsRefused(String sent) {
        assertThat(fault(() -> enriched(sent)).code()).isEqualTo(Code.MALFORMED);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "web1,ops\nweb2,dev\nhost,owner\nweb3,qa",
                "web1,ops,\nhost,owner,more\nweb3,qa,1",
                "a\nb\nhost\nc"
            })
    void rowsAboveTheHeaderAreNotDroppedFromATableToStore(String table) {
        assertThat(fault(() -> TableFixture.of(HOSTS, "").send(CSV, Intent.PUT, table))
                        .reason())
                .contains("looks like an entry");
    }
}
