package io.cacheport.infer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheport.format.common.Body;
import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
}
