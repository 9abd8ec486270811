package io.cacheport.infer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheport.format.TableFixture;
import io.cacheport.format.common.Body;
import io.cacheport.format.common.FormatOptions;
import io.cacheport.format.file.Unpacked;
import io.cacheport.format.file.Unpacking;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.request.Intent;
import io.cacheport.table.request.RequestBuilder;
import io.cacheport.testing.PackedFiles;
import java.io.IOException;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SheetInferenceTest {
    private static String infer(String file, String content) throws IOException {
        return SheetInference.of(file, new Body.Text(content), null)
                .replace('"', '\'')
                .replaceAll("\\s*\n\\s*", " ");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
1;2                             | int
1;12345678901                   | long
1;2.50                          | decimal
971;008                         | string
+44;49                          | string
Y;N                             | string
1e5;2                           | string
true;FALSE                      | boolean
2027-01-31;31 Jan 2027          | date
2027-01-31T09:30:00Z            | timestamp
192.0.2.7;2001:db8::/32         | ip
03/04/2027;04/03/2027           | string
""")
    void aColumnGetsTheNarrowestTypeThatLosesNothing(String values, String type) throws IOException {
        StringBuilder csv = new StringBuilder("id,v\n");
        Stream.of(values.split(";"))
                .forEach(value ->
                        csv.append(csv.length()).append(',').append(value).append('\n'));

        assertThat(infer("t.csv", csv.toString())).contains("{'name': 'v', 'type': '" + type + "'");
    }

    @Test
    void aSpreadsheetsExportGetsItsKeyAndTheSettingsThatItNeeds() throws IOException {
        assertThat(
                        infer(
                                "Price list.csv",
                                "Prices;;;;\n\nregion;_sku;price;since;at\nEU;A;9,50;31/01/2027;2027-01-31 09:30:00\nUS;A;N/A;31/01/2027;2027-01-31 09:30:00\nEU;B;1;31/01/2027;2027-01-31 09:30:00\n"))
                .contains(
                        "'name': 'Price-list'",
                        "{'name': 'region', 'type': 'string', 'key': true}",
                        "{'name': 'sku', 'type': 'string', 'key': true, 'from': '_sku'}",
                        "{'name': 'price', 'type': 'decimal'}",
                        "'type': 'date', 'format': 'dd/MM/yyyy'",
                        "'input': {'nulls': ['N/A'], 'zone': 'UTC'}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"units.txt", "units.csv", "units"})
    void propertiesUnderAnotherNameAreRefusedRatherThanTakenForKeys(String file) {
        for (String lines : List.of("KG=KGM\nEA=PCE\n", "#Units\nBX = Box, large\n\nKG=KGM\nEA=\n")) {
            assertThatThrownBy(() -> infer(file, lines)).hasMessageContainingAll("\"KG=KGM\"", ".properties");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "code\nKG=KGM\nEA=PCE\n",
                "QQ==\nQUI=\n",
                "/a?b=1\n/a?b=2\n",
                "cn=Ann,1\ncn=Bo,2\n",
                "\"a=1\"\n\"b=2\"\n"
            })
    void aTableMayHaveEqualsSignsInItsKeys(String table) throws IOException {
        assertThat(infer("t.csv", table)).contains("'type': 'string', 'key': true");
    }

    @Test
    void aTableWithCommentsAndNoHeaderGetsColumns() throws IOException {
        assertThat(infer("zones.tab", "# zones\nAD\t+4230\nAE,OM\t+2518\tCrozet\n"))
                .contains("'input': {'comment': '#', 'columns': ['column1', 'column2', 'column3']}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
2001:db8::/32,DE;2001:db9::/32,FR              | false | false
fe80::/10,local;10.0.0.0/8,private             | false | false
DE,Germany;FR,France;GB,United Kingdom         | false | true
alice;bob;carol                                | false | true
ann@example.org,Ann;bo@example.org,Bo          | false | true
A-1,red;B-2,green                              | false | true
Oslo,2023;Bergen,2024                          | false | true
Oslo,true;Bergen,false                         | false | true
Oslo,31 Jan 2027;Bergen,1 Feb 2027             | false | true
Oslo,N/A;Bergen,2;Bodø,3                       | false | true
mail,Work;post,Home;fax,Work                   | false | true
code,name;DE,Germany;FR,France                 | true  | true
Country,Capital;France,Paris;Spain,Madrid      | true  | true
Kürzel,Land;DE,Deutschland;FR,Frankreich       | true  | true
DE,unknown;FR,12;IT,13                         | true  | true
sku,10,50;A,1.50,1.20;B,2.50,2.20              | false | true
Ort,2023;Oslo,1;Bergen,2                       | true  | true
Netz,Land;2001:db8::/32,DE                     | true  | false
Ort,Zahl;Oslo,1;Bergen,2                       | true  | false
""")
    void aFirstRowThatIsLikeTheOthersIsAnEntryAndAGuessIsCalledOne(String rows, boolean isHeader, boolean isGuess)
            throws IOException {
        String sheet = infer("t.csv", rows.replace(';', '\n'));

        assertThat(sheet.contains("'columns': ['column1'")).as(sheet).isEqualTo(!isHeader);
        assertThat(sheet.contains("guess")).as(sheet).isEqualTo(isGuess);
    }

    @Test
    void aColumnWhoseNameLooksLikeAPathIsLoaded() throws IOException {
        assertThat(infer("t.csv", "id,$.price,_tags[0]\nA,1,2\nB,3,4\n")).contains("'name': '.price'");
    }

    @Test
    void aKeyThatSomeRowsLeaveEmptyGetsAStandIn() throws IOException {
        assertThat(infer("t.xml", "<a><b><c>x</c><d>1</d></b><b><c>x</c><d>2</d></b><b><c>y</c></b></a>"))
                .contains("records set to /a/b", "'key': true, 'ifEmpty': '-'");
    }

    @Test
    void jsonKeepsItsTextAsTextAndItsNestingAsJson() throws IOException {
        assertThat(infer("t.json", "{\"data\":[{\"id\":\"1\",\"n\":1,\"tags\":[1]},{\"id\":\"2\"}]}"))
                .contains(
                        "/data", "'id', 'type': 'string', 'key': true", "'n', 'type': 'int'", "'tags', 'type': 'json'");
    }

    @Test
    void aFileThatNoSheetCanLoadIsRefusedWithTheCause() {
        assertThatThrownBy(() -> infer("t.csv", "k,v\na,1.5\na,2.5\n"))
                .hasMessageContaining("is also the key of line 2");
        assertThatThrownBy(() -> infer("t.csv", "")).hasMessageContaining("has no entries");
    }

    @Test
    void nothingIsLeftOutInSilence() throws IOException {
        assertThat(infer("t.csv", "# colours\nhex,name\n#ff0000,red\nnone,clear\n"))
                .contains("'comment': '# '");
        assertThat(infer("t.csv", ",pop\nFrance,67\nSpain,47\n")).contains("has values but no name");
        assertThat(infer("t.csv", "code,2023-01,2023-02\nA,1,2\nB,3,4\n")).contains("'name': '2023-01'");
        assertThat(infer("t.xml", "<a><e id='1'><t>a</t><t>b</t><p cur='EUR'>5</p></e><e id='2'/></a>"))
                .contains("more than once: p/@cur, t.");
        assertThat(infer("t.json", "[{\"id\":\"1\",\"n\":1},{\"id\":\"2\",\"n\":\"N/A\"}]"))
                .contains("'id', 'type': 'string'", "'n', 'type': 'int'");
    }

    @Test
    void columnsWhoseNamesAreOnlySignsGetNamesOfTheirOwn() throws IOException {
        assertThat(infer("t.csv", "id,$,_\nA,1,2\nB,3,4\n")).contains("'name': 'column'", "'name': 'column 2'");
    }

    /** Returns the entries that a file gives under its own sheet. */
    private static String loaded(String name, byte[] content) throws IOException {
        Body body = TableFixture.bytes(content, null);
        Sheet sheet = Sheet.parse(SheetInference.of(name, body, "file:" + name));
        TableFixture table = new TableFixture(sheet);
        RequestBuilder request = new RequestBuilder(sheet, Intent.PUT);
        try (Unpacked file = new Unpacked(body, null, name, Unpacking.of(null, true, bytes -> {}))) {
            file.unpack(request);
            table.apply(file.read(request, null, FormatOptions.at(sheet.source().records())));
        }
        return table.entries();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
json | {'hooks':['192.0.2.0/24']}                       | {'value':'192.0.2.0/24'}
json | [3,4]                                            | {'value':3} {'value':4}
json | {'ok':true,'a':['x'],'b':['1','2','3','4']}      | {'value':'1'} {'value':'2'} {'value':'3'} {'value':'4'}
json | {'a':['x'],'b':['x','y']}                        | {'key':'a','value':'x'} {'key':'b','value':'x'} {'key':'b','value':'y'}
json | {'A':'Kettle'}                                   | {'key':'A','value':'Kettle'}
json | {'base':'EUR','r':{'1':1.5,'2':2,'3':2}}         | {'key':'1','value':1.5} {'key':'2','value':2} {'key':'3','value':2}
json | {'A':{'key':1},'B':{'key':1}}                    | {'key 2':'A','key':1} {'key 2':'B','key':1}
json | {'id':1,'tags':['a','b']}                        | {'id':1,'tags':['a','b']}
json | [{'m':{'id':1},'n':5},{'m':{'id':2},'n':5}]      | {'m':{'id':1},'m_id':1,'n':5} {'m':{'id':2},'m_id':2,'n':5}
xml  | <l><ip>a</ip><ip>b</ip></l>                      | {'value':'a'} {'value':'b'}
xml  | <l><r><m><id>1</id></m><n>5</n></r><r><m><id>2</id></m><n>5</n></r></l> | {'m_id':1,'n':5} {'m_id':2,'n':5}
xml  | <e><d time='2026-01-02'><c currency='USD' rate='1.1'/><c currency='CHF' rate='0.9'/></d><d time='2026-01-05'><c currency='USD' rate='1.2'/></d></e> | {'currency':'CHF','rate':0.9,'time':'2026-01-02'} {'currency':'USD','rate':1.1,'time':'2026-01-02'} {'currency':'USD','rate':1.2,'time':'2026-01-05'}
xml  | <l><Row><V Ref='code'><S>EUR</S></V><V Ref='n'><S>1</S></V></Row><Row><V Ref='code'><S>USD</S></V></Row></l> | {'code':'EUR','n':1} {'code':'USD'}
csv  | Price list,,~,,~sku,name,price~A,x,1~B,,         | {'sku':'A','name':'x','price':1} {'sku':'B'}
csv  | Prices,in EUR~~sku,price~A,1~B,2                 | {'sku':'A','price':1} {'sku':'B','price':2}
csv  | Source,WDI,~~Updated,2024-01-01,~~Name,Code,1960,1961,~Aruba,ABW,,,~Chad,TCD,1,2, | {'Name':'Aruba','Code':'ABW'} {'Name':'Chad','Code':'TCD','1960':1,'1961':2}
csv  | Blocked~~id~A~B                                  | {'id':'A'} {'id':'B'}
csv  | sku,price~~A,1~~B,2~C,3                          | {'sku':'A','price':1} {'sku':'B','price':2} {'sku':'C','price':3}
csv  | AD,~AE,x~AF,y                                    | {'column1':'AD'} {'column1':'AE','column2':'x'} {'column1':'AF','column2':'y'}
csv  | 1,a,,~2,b,c,d~3,e,f,g                            | {'column1':1,'column2':'a'} {'column1':2,'column2':'b','column3':'c','column4':'d'} {'column1':3,'column2':'e','column3':'f','column4':'g'}
csv  | AD,andorra,~AE,Emirates,x~AF,Afghanistan,        | {'column1':'AD','column2':'andorra'} {'column1':'AE','column2':'Emirates','column3':'x'} {'column1':'AF','column2':'Afghanistan'}
csv  | id,n~A,'6,718'~B,776                             | {'id':'A','n':6718} {'id':'B','n':776}
csv  | id;n~A;6,718~B;776                               | {'id':'A','n':'6,718'} {'id':'B','n':'776'}
csv  | id;n~A;6.718,50~B;1.776                          | {'id':'A','n':6718.50} {'id':'B','n':1776}
properties | KG=KGM~01=1,000                            | {'key':'01','value':'1,000'} {'key':'KG','value':'KGM'}
""")
    void aSheetLoadsTheWholeOfItsSample(String extension, String content, String entries) throws IOException {
        assertThat(loaded(
                        "t." + extension,
                        TableFixture.json(content).replace('~', '\n').getBytes(UTF_8)))
                .isEqualTo(entries);
    }

    @Test
    void aWorkbookAndAnArchiveAreReadAsTheirTables() throws IOException {
        byte[] workbook = PackedFiles.workbook(book -> PackedFiles.tab(
                book,
                "a",
                List.of("Prices"),
                List.of(),
                List.of("sku", "price", "since"),
                List.of("007", 19.9, LocalDate.of(2026, 1, 2)),
                List.of("008", 2)));

        assertThat(loaded("t.xlsx", workbook))
                .isEqualTo("{'sku':'007','price':19.9,'since':'2026-01-02'} {'sku':'008','price':2}");
        assertThat(SheetInference.of("units.csv.gz", TableFixture.bytes(PackedFiles.gzip("id,n\nA,1\n"), null), null))
                .contains("\"name\": \"units\"", "\"int\"");
    }
}
