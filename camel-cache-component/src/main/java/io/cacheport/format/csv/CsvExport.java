package io.cacheport.format.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.QuoteStrategy;
import io.cacheport.format.common.ExportWriter;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Page;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.regex.Pattern;

/** Writes a table as CSV. The format has no types, so a spreadsheet guesses at each cell, whether it has quotes or not. */
public final class CsvExport implements ExportWriter {
    /** Excel writes a longer number with an exponent, and drops digits. */
    private static final int LONGEST_NUMBER = 11;

    /** A number with no zero to lose at its end, and too few after its point to be given an exponent. */
    private static final Pattern KEPT_NUMBER = Pattern.compile("0|-?(?!0\\.0000)(\\d++\\.\\d*[1-9]|[1-9]\\d*+)");

    /** No formula or number starts like this. */
    private static final Pattern STARTS_AS_TEXT = Pattern.compile("[\\p{L}{\\[<]");

    /** What starts with a letter and is still not taken for text: a truth value, or a date such as MARCH1. */
    private static final Pattern NOT_TEXT = Pattern.compile("(?is)(true|false)\\s*"
            + "|((mon|tue|wed|thu|fri|sat|sun)[a-z]*+\\W++(\\d++\\W*+)?)?"
            + "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}+\\W*+\\d.*");

    /** A spreadsheet may be set to split at any of these, and would then run what follows one. */
    private static final Pattern OTHER_SEPARATORS = Pattern.compile("[;|\t ]");

    private final ExportGrid grid;
    private final CsvWriter csv;

    private CsvExport(ExportGrid grid, Writer out) {
        this.grid = grid;
        this.csv = CsvWriter.builder()
                .commentCharacter('\0')
                .quoteStrategy(new QuoteStrategy() {
                    @Override
                    public boolean quoteValue(int line, int column, String value) {
                        return OTHER_SEPARATORS.matcher(value).find();
                    }
                })
                .build(out)
                .writeRecord(grid.header());
    }

    /** Starts a file in which each value that a spreadsheet would change or run is escaped. */
    public static CsvExport forSpreadsheets(Sheet sheet, Iterable<Page> table, OutputStream out) throws IOException {
        Writer text = new OutputStreamWriter(out, UTF_8);
        text.write('\ufeff'); // without it, Excel reads the machine's own charset
        return new CsvExport(new ExportGrid(sheet, table, CsvExport::isChanged), text);
    }

    /** Starts a file that has each value as it is. */
    public static CsvExport forPrograms(Sheet sheet, Iterable<Page> table, OutputStream out) {
        return new CsvExport(new ExportGrid(sheet, table, null), new OutputStreamWriter(out, UTF_8));
    }

    private static boolean isChanged(FieldType type, String value) {
        return switch (type) {
            case BOOLEAN -> false;
            case TIMESTAMP -> !Character.isDigit(value.charAt(0));
            // Excel saves a date in its machine's order of day and month, which the file does not say.
            case DATE -> true;
            case FLOAT, DOUBLE -> !isKeptNumber(value.endsWith(".0") ? value.substring(0, value.length() - 2) : value);
            case SHORT, INT, LONG, DECIMAL -> !isKeptNumber(value);
            case STRING, JSON, XML, IP ->
                !STARTS_AS_TEXT.matcher(value).lookingAt()
                        || NOT_TEXT.matcher(value).matches();
        };
    }

    private static boolean isKeptNumber(String value) {
        return value.length() <= LONGEST_NUMBER && KEPT_NUMBER.matcher(value).matches();
    }

    @Override
    public void write(Page page) {
        for (int place = 0; place < page.entries().size(); place++) {
            csv.writeRecord(grid.row(page, place));
        }
    }

    @Override
    public void end() throws IOException {
        csv.flush();
    }
}
