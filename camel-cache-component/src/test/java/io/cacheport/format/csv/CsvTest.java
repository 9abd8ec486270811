package io.cacheport.format.csv;

import static io.cacheport.format.Format.CSV;
import static io.cacheport.format.Format.TSV;
import static io.cacheport.format.TableFixture.fault;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.format.TableFixture;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Fault;
import io.cacheport.table.Fault.Code;
import io.cacheport.table.request.Intent;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CsvTest {
    private static final String HEADER = "sku,region,price,stock\n";

    private final TableFixture prices = new TableFixture(TableFixture.PRICES);
    private final TableFixture types = new TableFixture(TableFixture.TYPES);

    @ParameterizedTest
    @ValueSource(
            strings = {
                "sku,region,price,stock\nA,EU,9.50,3\nB,EU,,1\n",
                "\ufeffsku,region,price,stock\r\nA,EU,9.50,3\r\nB,EU,,1",
                "sku,region,price,stock\rA,EU,9.50,3\rB,EU,,1\r",
                "\n\nsku,region,price,stock\n,,,\nA,EU,9.50,3\n\n  \nB,EU,,1\n\n,,,\n",
                "Prices, January\n\"Best\" of the stock,,,\nRegion,EU\n\nsku,region,price,stock\nA,EU,9.50,3\nB,EU,,1\n",
                "sep=;\r\nsku;region;price;stock\r\nA;EU;9,50;3\r\nB;EU;;1\r\n",
                "sep=:\nsku:region:price:stock\nA:EU:9.50:3\nB:EU::1\n",
                "sku,region,price,stock,,\nA,EU,9.50,3,,\nB,EU,,1,,,,\n",
                ",sku,region,price,stock\n,A,EU,9.50,3\n,B,EU,,1\n",
                "sku\tregion\tprice\tstock\nA\tEU\t9.50\t3\nB\tEU\t\t1\n",
                "sku|region|price|stock\nA|EU|9.50|3\nB|EU||1\n",
                "\"sku\",\"region\",\"price\",\"stock\"\n\"A\",\"EU\",\"9.50\",\"3\"\n\"B\",\"EU\",\"\",\"1\"\n",
                " STOCK ,Region,SKU,Price\n3,EU,A,9.50\n1,EU,B\n",
                "sku, \"region\", price, stock\nA, \"EU\", 9.50, 3\nB, EU, , 1\n",
                "sku,region,price,stock\nA,EU,9.50,3\n\ufeffsku,region,price,stock\nB,EU,,1\n"
            })
    void fileAsPeopleSaveItGivesTheSameReply(String file) throws IOException {
        assertThat(prices.send(CSV, Intent.INPUT, TableFixture.bytes(file.getBytes(UTF_8), null)))
                .isEqualTo("index,action,sku,region,price,stock\n0,added,A,EU,9.50,3\n1,added,B,EU,,1\n");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                ";|amount|9,50|9.50",
                ";|amount|1.234,50|1234.50",
                ";|amount|1,234.50|1234.50",
                ";|amount|-1\u00a0234,50|-1234.50",
                ";|amount|1'234.50|1234.50",
                ";|amount|0,125|0.125",
                ";|amount|1234.567|1234.567",
                ";|amount|1,5E3|1500",
                ";|count|1.234.567|1234567",
                ",|amount|\"1,234.50\"|1234.50",
                ",|amount|\"12,34,567.50\"|1234567.50",
                ",|amount|\"1,234\"|1234",
                ",|amount|1.234|1.234",
                ",|amount|` 9.50 `|9.50",
                ",|amount|\u22129.50|-9.50",
                ",|count|1.5E3|1500",
                ",|flag|TRUE|true",
                ",|flag|yes|true",
                ",|flag|1|true",
                ",|flag|No|false",
                ",|day|2027/01/31|'2027-01-31'",
                ",|day|31.01.2027|'2027-01-31'",
                ",|day|31 Jan 2027|'2027-01-31'",
                ",|day|\"Jan 31, 2027\"|'2027-01-31'",
                ",|day|\"Sunday, January 31, 2027\"|'2027-01-31'",
                ",|day|31/01/2027|'2027-01-31'",
                ",|day|1/31/2027 0:00|'2027-01-31'",
                ",|at|2027-01-31 09:30:00 UTC|'2027-01-31T09:30:00Z'",
                ",|text|007|'007'",
                ",|text|NA|'NA'",
                ",|text|null|'null'",
                ",|text|` a `|' a '",
                ";|text|1,234|'1,234'",
                ",|text|`\"a,\r\n\"\"b\"\"\"`|'a,\\r\\n\\'b\\''",
                ",|tags|\"[1, 2.50]\"|[1,2.50]"
            })
    void cellIsReadAsItsColumnsType(String separator, String field, String cell, String stored) throws IOException {
        types.send(CSV, "id" + separator + field + "\n1" + separator + cell + "\n");
        assertThat(types.entries()).isEqualTo("{'id':1,'" + field + "':" + stored + "}");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                ";|amount|1,234|ambiguous",
                ";|amount|1.234|ambiguous",
                ";|count|1.000|ambiguous",
                ",|amount|\"9,50\"|9.50",
                ";|amount|1,23,4|must be a decimal",
                ";|amount|12 34|must be a decimal",
                ",|amount|$5|must be a decimal",
                ",|day|03/04/2027|\"format\""
            })
    void cellThatCouldBeMisreadIsInvalid(String separator, String field, String cell, String says) {
        Fault fault = fault(() -> types.send(CSV, "Title\nid" + separator + field + "\n1" + separator + cell));
        assertThat(fault.code()).isEqualTo(Code.INVALID_VALUE);
        assertThat(fault.field()).isEqualTo(field);
        assertThat(fault.reason()).contains("line 3", says);
    }

    @Test
    void otherValuesOfTheColumnSettleTheDecimalMark() throws IOException {
        types.send(CSV, "id;amount;weight\n1;1,234;1,234\n2;1.234;1.234\n3;9,50;9.50\n");
        assertThat(types.entries())
                .startsWith("{'id':1,'weight':1234.0,'amount':1.234} {'id':2,'weight':1.234,'amount':1234}");
        assertThat(fault(() -> types.send(CSV, "id;amount\n1;1,234\n2;9,50\n3;9.50"))
                        .reason())
                .contains("ambiguous");
    }

    @Test
    void formatSettlesADateAndRefusesItsOpposite() throws IOException {
        TableFixture dated = new TableFixture(TableFixture.sheet(
                "{'name':'id','type':'int','key':true},{'name':'day','type':'date','format':'dd/MM/yyyy'}"));
        dated.send(CSV, "id,day\n1,03/04/2027\n2,31.01.2027\n3,03/04/2027 00:00");
        assertThat(dated.entries())
                .isEqualTo("{'id':1,'day':'2027-04-03'} {'id':2,'day':'2027-01-31'} {'id':3,'day':'2027-04-03'}");
        assertThat(fault(() -> dated.send(CSV, "id,day\n1,01/31/2027")).code()).isEqualTo(Code.INVALID_VALUE);
    }

    @Test
    void bytesInAnotherCharsetAreNotGuessedAt() throws IOException {
        Charset windows = Charset.forName("windows-1252");
        byte[] file = "id,text\n1,5 €".getBytes(windows);
        Fault fault = fault(() -> types.send(CSV, Intent.INPUT, TableFixture.bytes(file, null)));
        assertThat(fault.code()).isEqualTo(Code.MALFORMED);
        assertThat(fault.reason()).contains("line 2, column 5", "UTF-8", "--charset");
        types.send(CSV, Intent.INPUT, TableFixture.bytes(file, windows));
        assertThat(types.entries()).isEqualTo("{'id':1,'text':'5 €'}");
    }

    @Test
    void sheetSavedOnWindowsLoads() {
        String saved = "\ufeff" + TableFixture.PRICES.toJson().replace(",", ",\r\n");
        assertThat(Sheet.read(saved.getBytes(UTF_8), "prices.json")).isEqualTo(TableFixture.PRICES);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "``|malformed|empty",
                "`A,EU,9.50,3`|malformed|sku,region,price,stock",
                "`sku,region,price\nA,EU,9,50`|malformed|line 2",
                "`,sku,region\n0,A,EU`|malformed|column 1",
                "`sku,region\nA,\"EU\nB,EU\n`|malformed|line 2, column 2",
                "`sku,region\n\"A\"1,EU`|malformed|line 2, column 1",
                "`A,EU,9.50\nsku,region,price\nB,EU,1`|malformed|move it to the top",
                "`sku,regoin,price\nA,EU,1`|unknown-field|did you mean \"region\"",
                "`sku,region,price,PRICE\nA,EU,1,2`|invalid-value|twice",
                "`sku,region,price\n,,1`|missing-key|line 2",
                "`$all\nperhaps`|invalid-value|true or false"
            })
    void faultNamesItsPlaceAndMend(String file, String code, String says) {
        Fault fault = fault(() -> prices.send(CSV, file));
        assertThat(fault.code()).hasToString(code);
        assertThat(fault.reason()).contains(says);
    }

    @Test
    void totalBelowTheRowsIsNoEntry() throws IOException {
        String file = HEADER + "A,EU,9.50,3\nB,EU,1,\nTotal,EU,%s,\n";
        assertThat(fault(() -> prices.send(CSV, file.formatted("10.5"))).reason())
                .contains("line 4", "total");
        assertThat(prices.send(CSV, file.formatted("7"))).endsWith("2,added,Total,EU,7,\n");
    }

    @Test
    void limitsHold() {
        for (String file : new String[] {
            "id,amount\n1," + "7".repeat(1001),
            "id;amount\n1;" + "777.".repeat(100_000) + "777,5",
            "id,tags\n1," + "[".repeat(101) + "]".repeat(101),
            "id,spec\n1," + "<a>".repeat(101) + "</a>".repeat(101),
            "id\n" + "1\n".repeat(1_000_001)
        }) {
            assertThat(fault(() -> types.send(CSV, file)).code()).isEqualTo(Code.TOO_LARGE);
        }
    }

    @Test
    void controlsAreColumns() throws IOException {
        prices.send(CSV, HEADER + "A,EU,1,1\nA,US,2,2\nB,EU,3,3\n");
        prices.send(CSV, "sku,region,$unset\nB,EU,\"price, stock\"\n");
        assertThat(fault(() -> prices.send(CSV, Intent.DELETE, "sku,region,$match\nA,,\n"))
                        .code())
                .isEqualTo(Code.MISSING_KEY);
        prices.send(CSV, Intent.DELETE, "sku,region,$match\nA,,TRUE\n");
        assertThat(prices.send(CSV, "$all\ntrue\n")).isEqualTo("index,action," + HEADER + "0,found,B,EU,,\n");
    }

    @Test
    void missesIgnoredDataAndFaultsCanBeReadInTheReply() throws IOException {
        assertThat(prices.send(TSV, "sku\tregion\tprice\nA\tEU\nB\t\t1.5\n")).isEqualTo("""
                index\taction\tsku\tregion\tprice\tstock\tignored
                0\tmissed\tA\tEU\t\t\t
                1\tmissed\tB\t\t\t\tprice
                """);
        assertThat(prices.answer(CSV, HEADER + "A,EU,1,1.5\n")).isEqualTo("""
                index,action,code,field,reason
                0,rejected,invalid-value,stock,"c, line 2: ""stock"" must be an int, but is ""1.5""\"
                """);
        assertThat(prices.send(CSV, HEADER)).isEqualTo("index,action," + HEADER);
    }

    @ParameterizedTest
    @ValueSource(strings = {"=1+1", "+1", "-1+A1", "@SUM(A1)", " =A1", "\t1"})
    void formulaStaysTextAndANegativeNumberANumber(String text) throws IOException {
        assertThat(prices.send(CSV, HEADER + text + ",EU,-9.50,-3")).endsWith("0,added,'" + text + ",EU,-9.50,-3\n");
        assertThat(prices.answer(CSV, "sku,=A1\n")).contains(",'=A1,");
    }

    @ParameterizedTest
    @ValueSource(strings = {"+44 1", "=A1", " @x", "'+44 1", "''=A1", "'quoted'", "'-3"})
    void aReplyThatIsSentBackStoresWhatWasStored(String text) throws IOException {
        String reply = prices.send(CSV, HEADER + text + ",EU,-9.50,-3");
        TableFixture copy = new TableFixture(prices.sheet);

        copy.send(CSV, Intent.PUT, reply);

        assertThat(copy.entries()).isEqualTo(prices.entries()).contains(text);
    }

    @Test
    void aReplyThatIsSentBackHasItsFieldsThoughTheirNamesAreGuarded() throws IOException {
        TableFixture signs = TableFixture.of("{'name':'id','type':'int','key':true}, {'name':'+/-','type':'int'}", "");
        TableFixture copy = new TableFixture(signs.sheet);

        copy.send(CSV, Intent.PUT, signs.send(CSV, "id,+/-\n1,2"));

        assertThat(copy.entries()).isEqualTo("{'id':1,'+/-':2}");
        assertThat(copy.send(CSV, Intent.ENRICH, "index,action,id,'+/-\n0,missed,1,\n"))
                .isEqualTo("index,action,id,'+/-\n0,missed,1,2\n");
    }

    @Test
    void enrichKeepsAByteOrderMarkUnlessTheReplyMayBeWrittenInACharsetThatHasNone() throws IOException {
        String table = "\ufeffsku,region\nÄ,EU\n";
        String enriched = "sku,region,price,stock\nÄ,EU,,\n";
        byte[] bytes = table.getBytes(StandardCharsets.UTF_8);

        assertThat(prices.send(CSV, Intent.ENRICH, table)).isEqualTo("\ufeff" + enriched);
        assertThat(prices.send(CSV, Intent.ENRICH, TableFixture.bytes(bytes, null)))
                .isEqualTo("\ufeff" + enriched);
        assertThat(prices.send(CSV, Intent.ENRICH, TableFixture.bytes(bytes, StandardCharsets.ISO_8859_1)))
                .isEqualTo(enriched);
    }

    @Test
    void enrichSetsOrAddsTheDataColumnsInTheFilesOwnDialect() throws IOException {
        prices.ask("{'sku':'A','region':'EU','price':9.50,'stock':3}");
        assertThat(
                        prices.send(
                                CSV,
                                Intent.ENRICH,
                                "Orders\r\nkg;SKU;Stock;region;tel\r\n1,50;A;0;EU;\"+49 30\"\r\n2;B;7;EU\r\n3;;;EU;\"a\nb\"\r\n"))
                .isEqualTo(
                        "Orders\r\nkg;SKU;Stock;region;tel;price\r\n1,50;A;3;EU;\"+49 30\";9,50\r\n2;B;7;EU;;\r\n3;;;EU;\"a\nb\";\r\n");
        assertThat(prices.send(TSV, Intent.ENRICH, "sku\tregion\nA\tEU"))
                .isEqualTo("sku\tregion\tprice\tstock\nA\tEU\t9.50\t3\n");
    }
}
