package io.cacheport.format.file;

import static io.cacheport.testing.PackedFiles.edited;
import static io.cacheport.testing.PackedFiles.gzip;
import static io.cacheport.testing.PackedFiles.tab;
import static io.cacheport.testing.PackedFiles.withRows;
import static io.cacheport.testing.PackedFiles.workbook;
import static io.cacheport.testing.PackedFiles.zip;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheport.format.Format;
import io.cacheport.format.TableFixture;
import io.cacheport.format.common.FormatOptions;
import io.cacheport.infer.SheetInference;
import io.cacheport.table.Fault;
import io.cacheport.table.request.Intent;
import io.cacheport.table.request.RequestBuilder;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.dhatim.fastexcel.VisibilityState;
import org.dhatim.fastexcel.Worksheet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UnpackedTest {
    private static final String UNITS = "{'name':'code','type':'string','key':true},{'name':'text','type':'string'}";
    private static final String KETTLE = "{'code':'A','text':'Kettle'}";
    private static final int LIMIT = 1 << 20;
    private static final byte[] HEADER_ONLY = workbook(book -> tab(book, "Units", List.of("code", "text")));
    private static final byte[] ONE_ROW =
            workbook(book -> tab(book, "Units", List.of("code", "text"), List.of("A", "Kettle")));

    private static String load(String fields, byte[] file, String name, String tab) throws IOException {
        TableFixture table = TableFixture.of(fields, "");
        RequestBuilder request = new RequestBuilder(table.sheet, Intent.PUT);
        try (Unpacked unpacked =
                new Unpacked(TableFixture.bytes(file, null), null, name, new Unpacking(tab, LIMIT, bytes -> {}))) {
            unpacked.unpack(request);
            table.apply(unpacked.read(request, null, FormatOptions.NONE));
        }
        return table.entries();
    }

    private static String load(byte[] file) throws IOException {
        return load(UNITS, file, null, null);
    }

    private static void assertRefused(byte[] file, Fault.Code code, String... words) {
        Fault fault = TableFixture.fault(() -> load(file));
        assertThat(fault.reason()).contains(words);
        assertThat(fault.code()).isEqualTo(code);
    }

    @Test
    void anArchiveGivesWhatItHoldsInAnyFormat() throws IOException {
        String csv = "code;text\nA;Kettle\n";
        byte[] head = gzip("code,text\n");
        byte[] tail = gzip("A,Kettle\n");
        List<byte[]> files = List.of(
                gzip(csv),
                gzip(TableFixture.json(KETTLE)),
                gzip(ONE_ROW),
                joined(head, tail),
                zip("a/units.properties", "A=Kettle"),
                zip(Map.of("units.xlsx", ONE_ROW)),
                zip(Map.of("a/", new byte[0], "a/u.csv", csv.getBytes(UTF_8), "__MACOSX/a/._u.csv", new byte[9])));
        for (byte[] file : files) {
            assertThat(load(file)).isEqualTo(KETTLE);
        }
    }

    @Test
    void whatCannotBeReadIsRefusedWithItsMend() {
        byte[] whole = gzip("code,text\nA,Kettle\n");
        byte[] tar = new byte[1024];
        System.arraycopy("ustar".getBytes(UTF_8), 0, tar, 257, 5);
        byte[] xls = {(byte) 0xd0, (byte) 0xcf, 0x11, (byte) 0xe0, 0};

        assertRefused(Arrays.copyOf(whole, whole.length - 3), Fault.Code.MALFORMED, "cut off");
        assertRefused(Arrays.copyOf(ONE_ROW, ONE_ROW.length / 2), Fault.Code.MALFORMED, "cut off");
        assertRefused(zip(Map.of("a.csv", whole, "b.csv", whole)), Fault.Code.MALFORMED, "\"a.csv\"", "\"b.csv\"");
        assertRefused(zip(Map.of()), Fault.Code.MALFORMED, "no file");
        assertRefused(gzip(whole), Fault.Code.MALFORMED, "holds another");
        assertRefused(gzip(tar), Fault.Code.MALFORMED, "tar");
        assertRefused(xls, Fault.Code.MALFORMED, ".xls", "password");
        assertRefused(zip(Map.of("mimetype", tar, "content.xml", tar)), Fault.Code.MALFORMED, ".ods");
        assertRefused(zip("[Content_Types].xml", "<Types/>"), Fault.Code.MALFORMED, "no .xlsx workbook");
        assertRefused(
                withRows(HEADER_ONLY, "<row><c t='s'><v>99</v></c></row>"), Fault.Code.MALFORMED, "save it again");
        assertRefused(withRows(HEADER_ONLY, "<row><c r='ZZZZZZ2'/></row>"), Fault.Code.MALFORMED, "ZZZZZZ2");
    }

    @Test
    void aGzipIsNotReadJustAsFarAsItsLastWholeMember() throws IOException {
        byte[] head = gzip("code,text\nA,Kettle\n");
        byte[] tail = gzip("B,Pot\n");
        for (int kept = 1; kept < tail.length; kept++) {
            assertRefused(joined(head, Arrays.copyOf(tail, kept)), Fault.Code.MALFORMED, "cut off");
        }
        assertRefused(joined(head, "B,Pot\n".getBytes(UTF_8)), Fault.Code.MALFORMED, "damaged");
        assertRefused(joined(joined(head, new byte[70_000]), tail), Fault.Code.MALFORMED, "damaged");
        assertThat(load(joined(joined(head, gzip("")), new byte[512]))).isEqualTo(KETTLE);
    }

    private static byte[] joined(byte[] head, byte[] tail) {
        return ByteBuffer.allocate(head.length + tail.length)
                .put(head)
                .put(tail)
                .array();
    }

    @Test
    void theLimitHoldsForTheUnpackedSize() {
        String large = "a".repeat(LIMIT + 1);
        byte[] longString = workbook(book -> tab(book, "a", List.of("code", "text"), List.of("A", "b".repeat(30_000))));
        List<byte[]> files = List.of(
                gzip(large),
                zip("a.csv", large),
                edited(ONE_ROW, "xl/sharedStrings.xml", xml -> xml.replace("Kettle", large)),
                withRows(longString, "<row><c t='s'><v>3</v></c></row>".repeat(40)));
        for (byte[] file : files) {
            assertRefused(file, Fault.Code.TOO_LARGE, "unpacks to over 1 MiB");
        }
    }

    @Test
    void theHeapOfSharedStringsIsAskedForBeforeTheyAreRead() throws IOException {
        byte[] file =
                edited(ONE_ROW, "xl/sharedStrings.xml", xml -> xml.replace("</sst>", "<si/>".repeat(9999) + "</sst>"));
        Unpacking refusing = new Unpacking(null, LIMIT, bytes -> {
            if (bytes > 400_000) {
                throw new IllegalStateException("busy");
            }
        });
        try (Unpacked unpacked = new Unpacked(TableFixture.bytes(file, null), null, null, refusing)) {
            assertThatThrownBy(unpacked::unpack).hasMessage("busy");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
19.899999999999999  | General                  | 19.9
19.899999999999999  | 0.00                     | 19.90
1234.5              | #,##0.00\\ "EUR";[Red]-0 | 1234.50
1.23456             | 0.00                     | 1.23456
0.30000000000000004 | General                  | 0.3
7                   | 000                      | 007
12345               | 000                      | 12345
21345678            | 00000\\-0000             | 02134-5678
7                   | "SKU-"0000               | SKU-0007
5                   | 0 "days"                 | 5
19.9                | #,##0.00 DKK             | 19.90
19.9                | EUR 0.00                 | 19.90
3                   | 0 pcs                    | 3
7                   | #000                     | 007
0.001               | mm:ss.0                  | 00:01:26.4
0.375               | h:00                     | 09:00
0.19                | 0%                       | 0.19
4.0063813339310E+12 | General                  | 4006381333931
1234567890123456789 | General                  | 1234567890123456789
1.5E-7              | 0.00E+00                 | 0.00000015
46024               | dd.mm.yyyy               | 2026-01-02
46024.75            | [$-409]mmm\\ d           | 2026-01-02
59                  | yyyy-mm-dd               | 1900-02-28
61                  | yyyy-mm-dd               | 1900-03-01
46024.395833333336  | m/d/yy h:mm AM/PM        | 2026-01-02 09:30:00
0.39583333333333331 | h:mm                     | 09:30
1.5                 | [h]:mm:ss                | 36:00:00
""")
    void aNumberGivesWhatItsFormatMakesOfIt(BigDecimal stored, String format, String text) {
        assertThat(CellFormat.of(164, format).text(stored, false)).isEqualTo(text);
    }

    @Test
    void cellsKeepTheirTypesBelowATitle() throws IOException {
        byte[] file = workbook(book -> {
            Worksheet tab = tab(
                    book,
                    "Prices",
                    List.of("", "Price list; 2026"),
                    List.of(),
                    List.of("", "code", "price", "day", "sold", "text"),
                    List.of("", 7, 19.9, LocalDate.of(2026, 1, 2), true, " a;\"b\"\nc"),
                    List.of("", "008", 1.234));
            tab.range(0, 1, 0, 5).merge();
            tab.style(3, 1).format("000").set();
            tab.style(3, 2).format("0.00").set();
        });
        String fields = UNITS
                + ",{'name':'price','type':'decimal'},{'name':'day','type':'date'},{'name':'sold','type':'boolean'}";

        assertThat(load(fields, file, null, null))
                .isEqualTo("{'code':'007','text':' a;\\'b\\'\\nc','price':19.90,'day':'2026-01-02','sold':true}"
                        + " {'code':'008','price':1.234}");
        assertThat(load(
                        fields,
                        edited(file, "xl/workbook.xml", xml -> xml.replace("date1904=\"false\"", "date1904=\"1\"")),
                        null,
                        null))
                .contains("'day':'2030-01-03'");
    }

    @Test
    void aFormulaIsItsSavedResultAndIsRefusedWithoutOne() throws IOException {
        String row = "<row><c t='inlineStr'><is><t>%s</t></is></c><c r='B2' %s><f>X1</f>%s</c></row>";

        assertThat(load(withRows(
                        HEADER_ONLY,
                        row.formatted("A", "", "<v>0.30000000000000004</v>")
                                + row.formatted("B", "t='str'", "<v>b_x000D_</v>")
                                + row.formatted("C", "t='str'", "<v></v>")
                                + row.formatted("D", "t='e'", "<v>#N/A</v>"))))
                .isEqualTo(
                        "{'code':'A','text':'0.3'} {'code':'B','text':'b\\r'} {'code':'C'} {'code':'D','text':'#N/A'}");
        assertRefused(
                withRows(HEADER_ONLY, row.formatted("A", "", "<v/>")), Fault.Code.MALFORMED, "no saved result, in B2");
        assertRefused(
                withRows(HEADER_ONLY, row.formatted("A", "t='str'", "")),
                Fault.Code.MALFORMED,
                "no saved result, in B2");
    }

    @Test
    void theZeroThatAWriterPutsForAFormulaThatItHasNotCalculatedIsNoResult() throws IOException {
        byte[] zero = withRows(HEADER_ONLY, "<row><c><v>0</v></c><c r='B2'><f>1+1</f><v>0</v></c></row>");

        assertThat(load(zero)).isEqualTo("{'code':'0','text':'0'}");
        assertRefused(
                edited(
                        zero,
                        "xl/workbook.xml",
                        xml -> xml.replace("</workbook>", "<calcPr fullCalcOnLoad='1'/></workbook>")),
                Fault.Code.MALFORMED,
                "no saved result, in B2");
    }

    @Test
    void aFormulaNeedsNoResultInAColumnThatNoFieldTakes() throws IOException {
        byte[] file = workbook(book -> tab(book, "a", List.of("code", "text", "sum"), List.of("A", "Kettle"))
                .formula(1, 2, "1+1"));
        byte[] inHeader = workbook(book -> tab(book, "a", List.of("code", "", "text"), List.of("A", "x", "Kettle"))
                .formula(0, 1, "1+1"));

        assertThat(load(file)).isEqualTo(KETTLE);
        assertRefused(inHeader, Fault.Code.MALFORMED, "no saved result, in B1");
        assertThatThrownBy(() -> SheetInference.of("a.xlsx", TableFixture.bytes(file, null), null))
                .hasMessageContaining("no saved result, in C2");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
2026-01-02                        | General          | 2026-01-02
2026-01-02T00:00:00.000Z          | dd.mm.yyyy       | 2026-01-02
1850-01-02T09:29:59.9999999999990 | yyyy-mm-dd hh:mm | 1850-01-02 09:30:00
09:30:00                          | h:mm             | 09:30
PT36H                             | [h]:mm           | PT36H
""")
    void aDateThatIsSavedAsTextGivesWhatItsNumberWould(String saved, String format, String text) throws IOException {
        byte[] file = workbook(book -> tab(book, "a", List.of("code", "text"), List.of("<&>", 77))
                .style(1, 1)
                .format(format)
                .set());

        assertThat(load(edited(
                        file,
                        "xl/worksheets/sheet1.xml",
                        xml -> xml.replaceFirst("t=\"n\"><v>77", "t='d'><v>" + saved))))
                .isEqualTo("{'code':'<&>','text':'" + text + "'}");
    }

    @Test
    void aStrictWorkbookIsRead() throws IOException {
        byte[] file = edited(
                ONE_ROW,
                "xl/workbook.xml",
                xml -> xml.replace(
                        "http://schemas.openxmlformats.org/officeDocument/2006/relationships",
                        "http://purl.oclc.org/ooxml/officeDocument/relationships"));

        assertThat(load(file)).isEqualTo(KETTLE);
    }

    @Test
    void aTitleThatCouldBeAnEntryIsToldByTheBlankRowBelowIt() throws IOException {
        String prices = "{'name':'sku','type':'string','key':true},{'name':'price','type':'decimal'}";
        List<byte[]> files = List.of(
                gzip("Prices,2026\n\nsku,price\nA,1.5\nB,2\n"),
                workbook(book -> tab(
                        book,
                        "a",
                        List.of("Prices", 2026),
                        List.of(),
                        List.of("sku", "price"),
                        List.of("A", 1.5),
                        List.of("B", 2))));
        for (byte[] file : files) {
            assertThat(load(prices, file, "a.csv", null)).isEqualTo("{'sku':'A','price':1.5} {'sku':'B','price':2}");
            assertThat(SheetInference.of("a.csv", TableFixture.bytes(file, null), null))
                    .contains("\"sku\"", "\"price\"");
        }
        assertThatThrownBy(() -> load(prices, gzip("A,1\nB,2\n\nsku,price\nC,3\n"), "a.csv", null))
                .hasMessageContaining("looks like an entry");
    }

    @Test
    void cellsThatAreMergedDownShowInEachRow() throws IOException {
        byte[] file =
                workbook(book -> tab(book, "a", List.of("code", "text"), List.of("A", "EU"), List.of("B"), List.of("C"))
                        .range(1, 1, 2, 1)
                        .merge());

        assertThat(load(file)).isEqualTo("{'code':'A','text':'EU'} {'code':'B','text':'EU'} {'code':'C'}");
    }

    @Test
    void aFaultNamesTheRowThatTheUserSees() {
        byte[] file = workbook(
                book -> tab(book, "a", List.of("code", "text"), List.of("A", "1\n2\n3"), List.of(), List.of("", "x")));

        assertRefused(file, Fault.Code.MISSING_KEY, "line 4");
    }

    @Test
    void theOneTabThatShowsDataIsReadAndAnyOtherByItsName() throws IOException {
        byte[] one = workbook(book -> {
            tab(book, "Empty");
            tab(book, "Lists", List.of("code", "text"), List.of("H", "Hidden"))
                    .setVisibilityState(VisibilityState.HIDDEN);
            tab(book, "Units", List.of("code", "text"), List.of("A", "Kettle"));
        });
        byte[] two = workbook(book -> {
            tab(book, "Notes", List.of("Read me"));
            tab(book, "Units", List.of("code", "text"), List.of("A", "Kettle"));
        });

        assertThat(load(one)).isEqualTo(KETTLE);
        assertThat(load(UNITS, one, null, "lists")).contains("Hidden");
        assertRefused(two, Fault.Code.MALFORMED, "\"Notes\", \"Units\"", "\"tab\"");
        assertThatThrownBy(() -> load(UNITS, two, null, "Unit")).hasMessageContaining("it has \"Notes\", \"Units\"");
    }

    @Test
    void propertiesAreAllEntriesAndAreReadAsJavaReadsThem() throws IOException {
        byte[] file = "# units\r\n--=--\ncode : text\n\nKG=KGM,\\\n  \\u00e4\na\\ b\n".getBytes(UTF_8);
        String entries =
                "{'code':'--','text':'--'} {'code':'KG','text':'KGM,ä'} {'code':'a b'} {'code':'code','text':'text'}";

        assertThat(load(UNITS, file, "units.properties", null)).isEqualTo(entries);
        assertThat(load(
                        "{'name':'code','type':'string','key':true,'from':'$name'},{'name':'n','type':'int'},"
                                + "{'name':'text','type':'string','from':'.'}",
                        gzip(file),
                        "units.PROPERTIES.gz",
                        null))
                .isEqualTo(entries);
    }

    @Test
    void propertiesUnderAnotherNameAreNotStoredAsKeys() throws IOException {
        String lines = "KG=KGM\nEA=PCE\n";
        for (String input : List.of("", "'input':{'columns':['code','text']}")) {
            Fault fault = TableFixture.fault(() -> TableFixture.of(UNITS, input).send(Format.TSV, Intent.PUT, lines));

            assertThat(fault.code()).isEqualTo(Fault.Code.MALFORMED);
            assertThat(fault.reason()).contains("\"KG=KGM\"", ".properties");
        }
        TableFixture list = TableFixture.of(UNITS, "'input':{'columns':['code']}");
        list.send(Format.TSV, Intent.PUT, lines);
        assertThat(list.entries()).isEqualTo("{'code':'EA=PCE'} {'code':'KG=KGM'}");
    }

    @Test
    void aFaultInPropertiesNamesItsLine() {
        String counts = "{'name':'code','type':'string','key':true},{'name':'n','type':'int'}";

        assertThatThrownBy(() -> load(counts, "#\r\n\r\na=1\r\nb=x\r\nc=2".getBytes(UTF_8), "a.properties", null))
                .hasMessageContaining("line 4");
        assertThatThrownBy(() -> load(UNITS, "a=1\nb=C:\\users\n".getBytes(UTF_8), "a.properties", null))
                .hasMessageContaining("line 2");
        assertThatThrownBy(() -> load(UNITS, "a=1\nb=ä\n".getBytes(ISO_8859_1), "a.properties", null))
                .hasMessageContaining("line 2, column 3, the bytes are not UTF-8");
    }
}
