package io.cacheport.format.workbook;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cacheport.format.common.ExportWriter;
import io.cacheport.format.csv.ExportGrid;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Fault;
import io.cacheport.table.Key;
import io.cacheport.table.Page;
import io.cacheport.table.Rejection;
import io.cacheport.value.Words;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Writes a table as an {@code .xlsx} of one worksheet. Each text is in its own cell's XML, so nothing is kept from row to row. */
public final class WorkbookExport implements ExportWriter {
    private static final int MOST_ROWS = 1 << 20;
    private static final int LONGEST_CELL = 32_767;
    private static final int LONGEST_TAB_NAME = 31;
    private static final int WIDEST_COLUMN = 60;
    private static final String SCHEMAS = "http://schemas.openxmlformats.org/";
    private static final String MAIN = SCHEMAS + "spreadsheetml/2006/main";
    private static final String RELATIONS = SCHEMAS + "officeDocument/2006/relationships";

    private final Sheet sheet;
    private final ExportGrid grid;
    private final List<String> letters;
    private final ZipOutputStream zip;
    private final Writer xml;
    private int rows;

    /** See {@link ExportWriter.Opener#open}. */
    public WorkbookExport(Sheet sheet, Iterable<Page> table, OutputStream out) throws IOException {
        this.sheet = sheet;
        this.grid = new ExportGrid(sheet, table, (type, value) -> false);
        this.letters = IntStream.range(0, grid.header().size())
                .mapToObj(WorkbookExport::letters)
                .toList();
        int[] widths = measure(table);
        this.zip = new ZipOutputStream(out);
        this.xml = new BufferedWriter(new OutputStreamWriter(zip, UTF_8));
        zip.setLevel(Deflater.BEST_SPEED);
        writeFixedParts();
        part("xl/worksheets/sheet1.xml", """
                <worksheet xmlns='%s'><sheetViews><sheetView workbookViewId='0'>\
                <pane ySplit='1' topLeftCell='A2' activePane='bottomLeft' state='frozen'/></sheetView></sheetViews><cols>""".formatted(MAIN));
        for (int column = 0; column < widths.length; column++) {
            xml.write("<col min='%1$s' max='%1$s' width='%2$s' customWidth='1' style='%3$s'/>"
                    .formatted(
                            column + 1, Math.min(widths[column] + 3, WIDEST_COLUMN), CellStyle.ofColumn(type(column))));
        }
        xml.write("</cols><sheetData>");
        writeRow(grid.header());
    }

    /** Returns each column's longest cell. A spreadsheet would cut off what is past its limits, so that is refused. */
    private int[] measure(Iterable<Page> table) {
        int[] widths = grid.header().stream().mapToInt(String::length).toArray();
        long entries = 0;
        for (Page page : table) {
            entries += page.entries().size();
            if (entries >= MOST_ROWS) {
                throw tooLarge("the table has over 1,048,575 entries");
            }
            for (int place = 0; place < page.entries().size(); place++) {
                List<String> cells = grid.row(page, place);
                for (int column = 0; column < widths.length; column++) {
                    widths[column] = Math.max(widths[column], cells.get(column).length());
                    if (widths[column] > LONGEST_CELL) {
                        throw tooLarge(Words.quote(grid.header().get(column)) + " of "
                                + new Key(sheet).describe(page.entries().get(place)) + " has over 32,767 characters");
                    }
                }
            }
        }
        return widths;
    }

    private Rejection tooLarge(String what) {
        return new Rejection(
                Fault.Code.TOO_LARGE, sheet.name() + ": " + what + ", which no workbook holds; export it as jsonl");
    }

    private void writeFixedParts() throws IOException {
        part("[Content_Types].xml", """
                <Types xmlns='%1$spackage/2006/content-types'>
                <Default Extension='rels' ContentType='%2$spackage.relationships+xml'/>
                <Default Extension='xml' ContentType='application/xml'/>
                <Override PartName='/xl/workbook.xml' ContentType='%2$sofficedocument.spreadsheetml.sheet.main+xml'/>
                <Override PartName='/xl/styles.xml' ContentType='%2$sofficedocument.spreadsheetml.styles+xml'/>
                <Override PartName='/xl/worksheets/sheet1.xml' ContentType='%2$sofficedocument.spreadsheetml.worksheet+xml'/>
                </Types>""".formatted(SCHEMAS, "application/vnd.openxmlformats-"));
        part("_rels/.rels", """
                <Relationships xmlns='%spackage/2006/relationships'>
                <Relationship Id='rId1' Type='%s/officeDocument' Target='xl/workbook.xml'/>
                </Relationships>""".formatted(SCHEMAS, RELATIONS));
        part("xl/_rels/workbook.xml.rels", """
                <Relationships xmlns='%1$spackage/2006/relationships'>
                <Relationship Id='rId1' Type='%2$s/worksheet' Target='worksheets/sheet1.xml'/>
                <Relationship Id='rId2' Type='%2$s/styles' Target='styles.xml'/>
                </Relationships>""".formatted(SCHEMAS, RELATIONS));
        String tab = sheet.name().substring(0, Math.min(sheet.name().length(), LONGEST_TAB_NAME));
        part("xl/workbook.xml", """
                <workbook xmlns='%s' xmlns:r='%s'><bookViews><workbookView/></bookViews>
                <sheets><sheet name='%s' sheetId='1' r:id='rId1'/></sheets></workbook>""".formatted(MAIN, RELATIONS, tab));
        part("xl/styles.xml", "<styleSheet xmlns='" + MAIN + "'>" + CellStyle.definitions() + "</styleSheet>");
    }

    private void part(String name, String start) throws IOException {
        xml.flush();
        zip.putNextEntry(new ZipEntry(name));
        xml.write("<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n" + start);
    }

    @Override
    public void write(Page page) throws IOException {
        for (int place = 0; place < page.entries().size(); place++) {
            writeRow(grid.row(page, place));
        }
    }

    private void writeRow(List<String> cells) throws IOException {
        rows++;
        xml.write("<row r='" + rows + "'>");
        for (int column = 0; column < cells.size(); column++) {
            String cell = cells.get(column);
            if (cell.isEmpty()) {
                continue;
            }
            int style = rows == 1 ? CellStyle.HEADER : CellStyle.of(type(column), cell);
            xml.write("<c r='" + letters.get(column) + rows + "' s='" + style);
            if (style == CellStyle.HEADER || style == CellStyle.TEXT) {
                xml.write("' t='inlineStr'><is><t xml:space='preserve'>");
                xml.write(cell.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;"));
                xml.write("</t></is></c>");
            } else {
                xml.write("'><v>" + CellStyle.number(style, cell) + "</v></c>");
            }
        }
        xml.write("</row>");
    }

    private FieldType type(int column) {
        return column < sheet.fields().size() ? sheet.fields().get(column).type() : FieldType.STRING;
    }

    private static String letters(int column) {
        return (column < 26 ? "" : letters(column / 26 - 1)) + (char) ('A' + column % 26);
    }

    @Override
    public void end() throws IOException {
        xml.write("</sheetData></worksheet>");
        xml.close();
    }
}
