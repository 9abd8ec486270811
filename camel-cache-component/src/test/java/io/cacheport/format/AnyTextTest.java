package io.cacheport.format;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.NamedCsvRecord;
import io.cacheport.format.common.Body;
import io.cacheport.format.common.FormatOptions;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.FieldNames;
import io.cacheport.table.Row;
import io.cacheport.table.request.Intent;
import io.cacheport.table.request.RequestBuilder;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;
import org.xml.sax.InputSource;

/** Entries of random text, with their members in any order, as other readers see them in each format. */
class AnyTextTest {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final List<String> DATA = List.of("a", "b", "c");
    private static final List<String> PIECES = List.of(
            "x",
            "7",
            "plain words",
            " ",
            ",",
            "\"",
            "\t",
            "\n",
            "\r",
            "<",
            "&",
            "]]>",
            "é",
            "ж",
            "😀",
            "#",
            "y".repeat(200));

    private final TableFixture table = TableFixture.of(
            "{'name':'a','type':'string'}, {'name':'id','type':'string','key':true}, {'name':'b','type':'string'}, {'name':'c','type':'string'}",
            "");
    private final Random random = new Random(1);
    private final List<Map<String, String>> entries = new ArrayList<>();

    private List<Row> putEntries() throws IOException {
        List<Map<String, String>> sent = new ArrayList<>();
        for (int id = 0; id < 3000; id++) {
            Map<String, String> entry = new HashMap<>(Map.of("id", "k" + id));
            DATA.stream().filter(name -> random.nextInt(4) > 0).forEach(name -> entry.put(name, text()));
            entries.add(entry);
            sent.add(shuffledWithOthers(entry));
        }
        return table.apply(Format.JSON
                .open(table.sheet, new Body.Text(JSON.writeValueAsString(sent)))
                .read(new RequestBuilder(table.sheet, Intent.PUT)));
    }

    @Test
    void aValueIsReadWholeWhateverItsLength() throws IOException {
        for (int length : new int[] {1, 63, 64, 65, 255, 256, 257, 2}) {
            String text = "y".repeat(length);
            String entry = "{'a':'" + text + "','id':'k','b':'" + text + "z','c':'" + text + "'}";
            table.send(Format.CSV, "a,id,b,c\nx,k,x,x\n" + text + ",k," + text + "z," + text);
            assertThat(table.entries()).isEqualTo(entry);

            table.ask("{'id':'k','a':'x','b':'x'}");
            table.send(Format.XML, TableFixture.cache("<id>k</id>", "<a>" + text + "</a><b>" + text + "<!-- -->z</b>"));
            assertThat(table.entries()).isEqualTo(entry);
        }
    }

    @Test
    void aBlankValueIsNothingToEnrichByInAnyFormat() throws IOException {
        Map<Format, String> messages = Map.of(
                Format.JSON,
                "{\"a\":\" \"}",
                Format.CSV,
                "a,other\n\" \",1",
                Format.XML,
                TableFixture.cache("<a> </a>", ""));
        List<Field> by = List.of(table.sheet.field("a"));
        for (Map.Entry<Format, String> message : messages.entrySet()) {
            RequestBuilder request =
                    new RequestBuilder(table.sheet, Intent.ENRICH, new FieldNames(by, Map.of())).searchingBy(by);
            assertThat(message.getKey()
                            .open(table.sheet, new Body.Text(message.getValue()))
                            .read(request)
                            .passedOver())
                    .as(message.getValue())
                    .isEqualTo(1);
        }
    }

    private String text() {
        StringBuilder text = new StringBuilder();
        for (int pieces = random.nextInt(1, 4); pieces > 0; pieces--) {
            text.append(PIECES.get(random.nextInt(PIECES.size())));
        }
        return text.toString();
    }

    private Map<String, String> shuffledWithOthers(Map<String, String> entry) {
        List<String> names = new ArrayList<>(entry.keySet());
        names.addAll(List.of("other", "other " + text() + random.nextInt(50)).subList(0, random.nextInt(3)));
        Collections.shuffle(names, random);
        Map<String, String> record = new LinkedHashMap<>();
        names.forEach(name -> record.put(name, entry.getOrDefault(name, "passed over")));
        return record;
    }

    @Test
    void recordsOfAnyShapeGetTheirOwnData() throws IOException {
        putEntries();
        List<Map<String, String>> sent = new ArrayList<>();
        List<Map<String, String>> expected = new ArrayList<>();
        for (Map<String, String> entry : entries) {
            Map<String, String> record = shuffledWithOthers(Map.of("id", entry.get("id")));
            sent.add(record);
            expected.add(new HashMap<>(record));
            expected.get(expected.size() - 1).putAll(entry);
        }

        String enriched = table.send(Format.JSON, Intent.ENRICH, JSON.writeValueAsString(sent));

        assertThat(JSON.readTree(enriched)).isEqualTo(JSON.valueToTree(expected));
    }

    @ParameterizedTest
    @CsvSource({"CSV, 44", "TSV, 9"})
    void aTableHasEachValueInItsColumn(Format format, int separator) throws IOException {
        String reply = format.open(table.sheet, new Body.Text(""), new FormatOptions(null, null, null, false))
                .reply(putEntries())
                .toString();

        List<Map<String, String>> read = new ArrayList<>();
        for (NamedCsvRecord row :
                CsvReader.builder().fieldSeparator((char) separator).ofNamedCsvRecord(reply)) {
            Map<String, String> cells = row.getFieldsAsMap();
            assertThat(cells.remove("index")).isEqualTo(String.valueOf(read.size()));
            assertThat(cells.remove("action")).isEqualTo("added");
            cells.values().removeIf(String::isEmpty);
            read.add(cells);
        }
        assertThat(read).isEqualTo(entries);
    }

    @Test
    void xmlHasEachValueInItsGroup() throws Exception {
        String reply = Format.XML
                .open(table.sheet, new Body.Text(""))
                .reply(putEntries())
                .toString();

        NodeList elements = DocumentBuilderFactory.newDefaultInstance()
                .newDocumentBuilder()
                .parse(new InputSource(new StringReader(reply)))
                .getDocumentElement()
                .getChildNodes();
        List<Map<String, String>> read = new ArrayList<>();
        for (int i = 0; i < elements.getLength(); i++) {
            Map<String, String> values = new HashMap<>();
            values.put("id", elements.item(i).getFirstChild().getTextContent());
            NodeList data = ((Element) elements.item(i))
                    .getElementsByTagName("Data")
                    .item(0)
                    .getChildNodes();
            for (int field = 0; field < data.getLength(); field++) {
                values.put(data.item(field).getNodeName(), data.item(field).getTextContent());
            }
            read.add(values);
        }
        assertThat(read).isEqualTo(entries);
    }
}
