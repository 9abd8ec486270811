package io.cacheport.format;

import static io.cacheport.format.TableFixture.json;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import de.siegmar.fastcsv.reader.CsvReader;
import io.cacheport.format.common.Body;
import io.cacheport.format.common.FormatOptions;
import io.cacheport.format.common.FormattedMessage;
import io.cacheport.format.common.TextCollector;
import io.cacheport.format.file.Unpacked;
import io.cacheport.format.file.Unpacking;
import io.cacheport.infer.SheetInference;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.FieldNames;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetException;
import io.cacheport.table.Rejection;
import io.cacheport.table.Row;
import io.cacheport.table.Table;
import io.cacheport.table.request.Intent;
import io.cacheport.table.request.RequestBuilder;
import io.cacheport.testing.PackedFiles;
import io.cacheport.value.NodePath;
import io.cacheport.value.ValueException;
import java.io.IOException;
import java.io.StringReader;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.dhatim.fastexcel.Worksheet;

/**
 * The target of the fuzzers. An input's first byte picks a reader, and the rest is what that reads. It throws unless
 * the outcome is a well-formed reply or rejection.
 */
public final class FuzzTarget {
    private static final int SHEET = 32;
    private static final int FORMULA = 33;
    private static final int INFER = 34;
    private static final int PATH = 35;
    private static final int PROPERTIES = 36;
    private static final int PACKED = 37;

    /** The content is rows of a worksheet, as a changed byte of a whole workbook would only break its checksum. */
    private static final int WORKSHEET = 38;

    private static final byte[] WORKBOOK = PackedFiles.workbook(book -> {
        Worksheet tab = PackedFiles.tab(book, "a", List.of("id", "part", "day"), List.of(1, "a", LocalDate.EPOCH));
        tab.range(1, 1, 2, 1).merge();
    });
    private static final List<Format> FORMATS = List.of(Format.JSON, Format.XML, Format.CSV, Format.TSV);
    private static final List<Use> USES = List.of(
            new Use(Intent.INPUT, false),
            new Use(Intent.LOOKUP, false),
            new Use(Intent.DELETE, false),
            new Use(Intent.ENRICH, false),
            new Use(Intent.PUT, false),
            new Use(Intent.REPLACE, false),
            new Use(Intent.PUT, true),
            new Use(Intent.ENRICH, true));

    /** A port, and whether the records are nested and joined. */
    private record Use(Intent intent, boolean isNested) {}

    private static final FormatOptions NESTED = new FormatOptions(NodePath.parse("/order/lines"), "into", null, false);
    private static final Sheet EVERYTHING = TableFixture.sheet("""
            {'name':'id','type':'long','key':true}, {'name':'part','type':'string','key':true},
            {'name':'text','type':'string'}, {'name':'flag','type':'boolean'}, {'name':'unit count','type':'int'},
            {'name':'ratio','type':'float'}, {'name':'amount','type':'decimal'}, {'name':'at','type':'timestamp'},
            {'name':'day','type':'date','format':'dd/MM/yyyy'}, {'name':'tags','type':'json'},
            {'name':'spec','type':'xml'}, {'name':'ip','type':'ip','index':true,'from':'host/ip'},
            {'name':'seen','type':'timestamp','format':'epoch-millis','from':'/order/seen'}""");
    private static final String STORED = """
            [{'id':1,'part':'a','text':'=é\\n','flag':true,'unit count':3,'ratio':1.5e20,'amount':-19.90,
              'day':'31/01/2027','at':'2027-01-31T10:30:00+01:00','tags':{'a':[1.0,null]},'spec':'a<b c=\\'d\\'/>'},
             {'id':2,'part':'a','text':'\\u0001'}]""";

    private static final List<String> NESTED_MESSAGES = List.of(
            json(
                    "{'order':{'lines':[{'id':1,'part':'a','host':{'ip':'::1'},'into':{'text':1},'$ttl':'PT1S','$if':{'id':1}}],'part':'a','seen':1}}"),
            "<order><lines id='1' text=''><part>a</part><host><ip>10.0.0.0/8</ip></host><into><flag/></into></lines><part>a</part><seen>1</seen></order>");

    private FuzzTarget() {}

    /** Returns a good input or two for each reader. */
    static List<byte[]> seeds() {
        String table = """
                Title
                id,part,text,flag,unit count,ratio,amount,at,day,tags,spec
                1,a,"b,""c""\",yes,"1,234",1.5E3,9.50,2027-01-31 09:30:00Z,31 Jan 2027,[1],<a/>
                2,a
                """;
        String controls =
                "sep=;\r\nid; part; amount; $match; $unset; $all\r\n1; \"a\"; 1.234,5; 1; text\r\n1;;1,234\r\n";
        List<List<String>> byFormat = List.of(
                List.of(
                        json(STORED),
                        json(
                                "{'id':1,'$match':true}\n{'$all':true} {'id':1,'part':'a','$unset':['at']} {'$where':{'ip':'::1'},'$match':true}")),
                List.of("""
                        <?xml version="1.0" encoding="UTF-8"?><c:Cache xmlns:c="urn:c" xmlns="urn:d"><!-- a -->
                        <CacheEntry match="true" unset="at"><Keys><id>1</id><part><![CDATA[a]]></part></Keys><Data>
                        <unit_x0020_count>3</unit_x0020_count><text>&#233;&amp;</text><tags>[1]</tags>
                        <spec><c:a c:b="c:d" xml:lang="en">e<?f g?><h xmlns=""/></c:a></spec></Data></CacheEntry>
                        </c:Cache>""", "<?xml version='1.1'?><Cache><All/></Cache>"),
                List.of(table, controls),
                List.of(table.replace(',', '\t')));
        List<byte[]> seeds = new ArrayList<>();
        for (int reader = 0; reader < SHEET; reader++) {
            int format = reader / USES.size();
            for (String message : USES.get(reader % USES.size()).isNested && format < 2
                    ? List.of(NESTED_MESSAGES.get(format))
                    : byFormat.get(format)) {
                seeds.add(((char) reader + message).getBytes(UTF_8));
            }
        }
        Stream.concat(NESTED_MESSAGES.stream(), Stream.of(table, controls, json(STORED)))
                .forEach(file -> seeds.add(((char) INFER + file).getBytes(UTF_8)));
        seeds.add(((char) SHEET + EVERYTHING.toJson()).getBytes(UTF_8));
        seeds.add(((char) SHEET + json("""
                {'name':'n', /* a */ 'update':'replace','shards':1,'scope':'node','loader':'direct:a','kind':'table',
                 'threshold':{'entries':2,'remove':'all'},'expire':{'afterWrite':'PT2S','afterAccess':'P1D'},
                 'fields':[{'name':'id','type':'int','key':true},{'name':'n','type':'long','compute':'id + 1'},]}""")).getBytes(UTF_8));
        for (String formula : List.of(
                "ROUND(COALESCE(_cacheValue, 0) + amount / 3, 2) * -id % 7",
                "IF(_stored.amount == null || text != \"a\" && !flag, MAX(amount, 1e3), ABS(id) ^ 2)")) {
            seeds.add(((char) FORMULA + formula).getBytes(UTF_8));
        }
        seeds.add(((char) PATH + "/order/*[part='a']/../$name").getBytes(UTF_8));
        seeds.add(((char) PATH + "/order/lines[@id=\"1\"]/*/ip").getBytes(UTF_8));
        seeds.add(((char) PROPERTIES + "# a\n1 = b\\\n c\\u00e4\r2:").getBytes(UTF_8));
        for (byte[] file : List.of(PackedFiles.gzip(table), PackedFiles.zip("a.csv", table))) {
            seeds.add(ByteBuffer.allocate(file.length + 1)
                    .put((byte) PACKED)
                    .put(file)
                    .array());
        }
        seeds.add(((char) WORKSHEET + """
                <row r="3"><c r="A3"><f t="shared" si="0" ref="A3:A4">A2+1</f><v>2</v></c><c t="s"><v>3</v></c>
                <c s="1"><v>46024.5</v></c></row><row><c><v>3</v></c><c t="inlineStr"><is><t>_x000D_</t></is></c></row>""").getBytes(UTF_8));
        return seeds;
    }

    /** Writes the seeds to a folder, for Jazzer to start from. */
    public static void main(String[] arguments) throws IOException {
        Path folder = Files.createDirectories(Path.of(arguments[0]));
        List<byte[]> seeds = seeds();
        for (int i = 0; i < seeds.size(); i++) {
            Files.write(folder.resolve("seed-" + i), seeds.get(i));
        }
    }

    /** Runs one input. Jazzer finds this method by its name. */
    public static void fuzzerTestOneInput(byte[] input) throws IOException, XMLStreamException {
        if (input.length == 0) {
            return;
        }
        int reader = Math.floorMod(input[0], WORKSHEET + 1);
        byte[] content = Arrays.copyOfRange(input, 1, input.length);
        if (reader < SHEET) {
            message(FORMATS.get(reader / USES.size()), USES.get(reader % USES.size()), content);
        } else if (reader == INFER) {
            infer(content);
        } else if (reader == PATH) {
            path(new String(content, UTF_8));
        } else if (reader > PATH) {
            file(
                    reader == PROPERTIES ? "fuzz.properties" : "fuzz",
                    reader == WORKSHEET ? PackedFiles.withRows(WORKBOOK, new String(content, UTF_8)) : content);
        } else {
            sheet(reader == SHEET ? content : computing(new String(content, UTF_8)));
        }
    }

    private static void message(Format format, Use use, byte[] content) throws IOException, XMLStreamException {
        Intent intent = use.intent;
        TableFixture table = new TableFixture(EVERYTHING);
        table.send(Format.JSON, json(STORED));
        FormattedMessage message =
                format.open(EVERYTHING, TableFixture.bytes(content, null), use.isNested ? NESTED : FormatOptions.NONE);
        boolean changed = false;
        try {
            var request = message.read(builder(use));
            List<Row> rows = table.apply(request);
            changed = TextCollector.tellOfChange(rows);
            if (intent != Intent.ENRICH) {
                parse(format, message.reply(rows).toString());
                return;
            }
            parse(Format.JSON, message.enrichedAsJson(rows));
            String enriched = message.enriched(rows);
            if (format == Format.JSON || format == Format.XML) { // a table's title is given back, and can be anything
                parse(format, enriched);
            }
        } catch (Rejection rejection) {
            if (changed) {
                throw new AssertionError("A message was rejected after it had changed the cache", rejection);
            }
            parse(format, message.rejection(rejection.faults()));
        }
    }

    private static RequestBuilder builder(Use use) {
        if (use.intent == Intent.REPLACE) {
            Table table = new Table(EVERYTHING);
            table.beginStaging();
            return RequestBuilder.ofTable(EVERYTHING, true, entry -> table.stage(List.of(entry), 0));
        }
        return use.isNested && use.intent == Intent.ENRICH
                ? new RequestBuilder(
                        EVERYTHING,
                        use.intent,
                        new FieldNames(
                                EVERYTHING.keyFields(), Map.of(EVERYTHING.field("part"), NodePath.parse("../part"))))
                : new RequestBuilder(EVERYTHING, use.intent);
    }

    private static void infer(byte[] content) throws IOException {
        String sheet;
        try {
            sheet = SheetInference.of("fuzz", TableFixture.bytes(content, null), null);
        } catch (ValueException e) {
            return;
        }
        Sheet.parse(sheet);
    }

    private static void file(String name, byte[] content) throws IOException, XMLStreamException {
        RequestBuilder request = builder(new Use(Intent.REPLACE, false));
        try (Unpacked file = new Unpacked(
                TableFixture.bytes(content, null), null, name, new Unpacking(null, 1 << 20, bytes -> {}))) {
            file.unpack(request);
            file.read(request, null, FormatOptions.NONE);
        } catch (Rejection rejection) {
            parse(Format.JSON, Format.JSON.open(EVERYTHING, new Body.Text("")).rejection(rejection.faults()));
        }
    }

    /** Uses a path both for the records and for a key field. */
    private static void path(String text) throws IOException {
        for (int format = 0; format < NESTED_MESSAGES.size(); format++) {
            for (boolean isOfRecords : List.of(true, false)) {
                try {
                    Map<Field, NodePath> join =
                            isOfRecords ? Map.of() : Map.of(EVERYTHING.field("part"), NodePath.parse(text));
                    FORMATS.get(format)
                            .open(
                                    EVERYTHING,
                                    new Body.Text(NESTED_MESSAGES.get(format)),
                                    isOfRecords ? FormatOptions.at(NodePath.ofRecords(text)) : NESTED)
                            .read(new RequestBuilder(
                                    EVERYTHING, Intent.PUT, new FieldNames(EVERYTHING.fields(), join)));
                } catch (ValueException | Rejection e) {
                    Objects.requireNonNull(e.getMessage());
                }
            }
        }
    }

    private static byte[] computing(String formula) {
        String fields = json("""
                {'name':'f','fields':[{'name':'id','type':'int','key':true},{'name':'amount','type':'decimal'},
                 {'name':'text','type':'string'},{'name':'flag','type':'boolean'},{'name':'day','type':'date'},
                 {'name':'n','type':'decimal','compute':'%s'}]}""");
        return fields.formatted(new String(JsonStringEncoder.getInstance().quoteAsString(formula)))
                .getBytes(UTF_8);
    }

    private static void sheet(byte[] content) throws IOException, XMLStreamException {
        Sheet sheet;
        try {
            sheet = Sheet.read(content, "fuzz");
        } catch (SheetException e) {
            return;
        }
        if (sheet.kind() == Sheet.Kind.TABLE) {
            TableFixture table = new TableFixture(sheet);
            String write = json("{'id':1,'amount':2.50,'text':'a','flag':true,'day':'2027-01-31'}");
            parse(Format.JSON, table.answer(Format.JSON, write + write));
            parse(Format.XML, table.answer(Format.XML, "<Cache><All/></Cache>"));
            parse(Format.JSON, new MessageSchemas(sheet).jsonSchema());
            parse(Format.XML, new MessageSchemas(sheet).xsd(""));
        }
    }

    private static void parse(Format format, String reply) throws IOException, XMLStreamException {
        if (format == Format.JSON) {
            try (JsonParser parser = new JsonFactory().createParser(reply)) {
                while (parser.nextToken() != null) {
                    parser.finishToken();
                }
            }
        } else if (format == Format.XML) {
            // The JDK's parser is not the one under test. It predates XML's fifth edition, which allows 😀 in a name.
            String older = reply.replaceAll("[\\x{10000}-\\x{effff}]", "x");
            XMLStreamReader reader = XMLInputFactory.newDefaultFactory().createXMLStreamReader(new StringReader(older));
            while (reader.hasNext()) {
                reader.next();
            }
        } else {
            // The defaults refuse a row that has more or fewer cells than the header.
            CsvReader.builder()
                    .fieldSeparator(format == Format.CSV ? ',' : '\t')
                    .allowUnclosedQuote(false)
                    .ofCsvRecord(reply)
                    .forEach(row -> {});
        }
    }
}
