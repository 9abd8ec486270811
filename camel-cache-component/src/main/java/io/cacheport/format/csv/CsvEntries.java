package io.cacheport.format.csv;

import de.siegmar.fastcsv.reader.CsvParseException;
import io.cacheport.format.common.Body;
import io.cacheport.format.common.Controls;
import io.cacheport.format.common.FormatOptions;
import io.cacheport.format.common.MessageRejections;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Fault.Code;
import io.cacheport.table.Rejection;
import io.cacheport.table.request.Control;
import io.cacheport.table.request.Intent;
import io.cacheport.table.request.Layout;
import io.cacheport.table.request.RequestBuilder;
import io.cacheport.value.ValueException;
import io.cacheport.value.Words;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Feeds a request from the rows below a header. */
final class CsvEntries {
    private static final Pattern BETWEEN_NAMES = Pattern.compile("[,;]");
    static final Pattern TOTAL = Pattern.compile("(?i)\\s*(grand )?(totals?|sum)\\s*:?\\s*");

    private final Sheet sheet;
    private final CsvHeader header;
    private final Body body;
    private final RequestBuilder request;
    private final boolean keysOnly;

    /** Whether the table is a reply that was sent back, whose cells may have formula guards. */
    private final boolean hasGuards;

    /** Whether the table is an export that has {@link Escapes}. */
    private final boolean hasEscapes;

    private final CsvNumbers numbers;
    private final @Nullable Field[] fields;
    private final @Nullable Control[] controls;

    /** The columns that need no field for their values. */
    private final BitSet passedOver = new BitSet();

    CsvEntries(CsvHeader header, Body body, RequestBuilder request, FormatOptions options) {
        this.hasGuards = options.escapeFormulas() && CsvReply.isHeader(header.names());
        this.hasEscapes = Escapes.areIn(header.names());
        this.sheet = request.sheet();
        this.header = header;
        this.body = body;
        this.request = request;
        this.keysOnly = request.intent() == Intent.ENRICH;
        this.numbers = new CsvNumbers(header, body, request);
        this.fields = new Field[header.names().size()];
        this.controls = new Control[fields.length];
    }

    void readAll() throws IOException {
        readHeader();
        if ((isEntry(header.above()) && !isBelowTitle()) || mayBeRowToStore(header.above())) {
            throw MessageRejections.malformed(
                    request,
                    header.line(),
                    1,
                    "the header comes after a row that looks like an entry; move it to the top"
                            + (header.touchesAbove() ? ", or if that row is a title, put a blank line below it" : ""));
        }
        try (CsvBody below = new CsvBody(header, body, request)) {
            CsvRows rows = below.rows;
            try {
                CellTexts last = new CellTexts();
                int lastLine = 0;
                int entries = 0;
                for (; below.next(); entries++) {
                    readRow(rows);
                    last.copy(rows.cells());
                    lastLine = rows.line();
                }
                if (!keysOnly && !body.isPairs() && entries > 2 && isTotal(last, entries - 1)) {
                    throw MessageRejections.malformed(
                            request,
                            lastLine,
                            1,
                            "the last row is the total of the rows above; remove it, or move it up to make it an entry");
                }
            } catch (CsvParseException e) {
                throw notCsv(rows, String.valueOf(e.getMessage()));
            }
        }
    }

    private void readHeader() {
        request.laidOutAs(Layout.COLUMNS).atLine(Math.max(header.line(), 1));
        for (int column = 0; column < fields.length; column++) {
            String name = header.name(column);
            checkResult(name);
            if (Words.fold(name).isEmpty()) {
                continue;
            }
            // A value past the last named column is probably half of a cell that has lost its quotes.
            passedOver.set(request.takesOtherFields() ? 0 : column, column + 1);
            controls[column] = request.control(name);
            Field field = controls[column] == null ? request.field(name) : null;
            int worse = field == null ? -1 : Arrays.asList(fields).indexOf(field);
            if (worse >= 0) {
                fields[worse] = null;
            }

            fields[column] = field;
        }
        request.endHeader();
    }

    /**
     * Tells an entry, which must not be skipped, from a title: an entry fills every column with a value of its type.
     */
    private boolean isEntry(List<String> row) throws IOException {
        int typed = 0;
        int named = 0;
        for (int column = 0; column < fields.length; column++) {
            Field field = fields[column];
            if (field == null) {
                continue;
            }
            try {
                if (column >= row.size() || row.get(column).isBlank()) {
                    return false;
                }
                field.read(spelled(field, row.get(column), column));
            } catch (ValueException e) {
                return false;
            }
            typed += field.type() == FieldType.STRING ? 0 : 1;
            named++;
        }
        return named > 2 || (named == 2 && typed > 0);
    }

    /** A title such as {@code Prices,2026} looks like an entry. It is the only such row, and has a blank one below it. */
    private boolean isBelowTitle() throws IOException {
        int entries = 0;
        try (CsvRows rows = new CsvRows(body, header.dialect(), fields.length, MessageRejections.LONGEST_VALUE)) {
            while (rows.next() && rows.line() < header.line()) {
                entries += isEntry(rows.cells()) ? 1 : 0;
            }
        } catch (CsvParseException e) {
            return false;
        }
        return entries == 1 && !header.touchesAbove();
    }

    /** On put and replace, a row as wide as the header and right above it is too likely to be an entry to skip. */
    private boolean mayBeRowToStore(List<String> row) {

        return (request.intent() == Intent.PUT || request.intent() == Intent.REPLACE)
                && header.touchesAbove()
                && row.size() == fields.length
                && CsvSample.width(row) >= Math.min(fields.length, 2)
                && !Words.fold(row.get(0)).startsWith("sep=");
    }

    /** Tells a spreadsheet's footer from an entry: it calls itself a total, and one of its numbers is its column's sum. */
    private boolean isTotal(List<String> row, int rowsAbove) throws IOException {
        if (row.stream().noneMatch(cell -> TOTAL.matcher(cell).matches())) {
            return false;
        }
        BigDecimal[] sums = new BigDecimal[row.size()];
        Arrays.fill(sums, BigDecimal.ZERO);
        try (CsvBody above = new CsvBody(header, body, request)) {
            for (int read = 0; read < rowsAbove && above.next(); read++) {
                for (int column = 0; column < sums.length; column++) {
                    sums[column] = sums[column].add(number(above.rows.cells(), column));
                }
            }
        }
        for (int column = 0; column < sums.length; column++) {
            if (sums[column].signum() != 0 && sums[column].compareTo(number(row, column)) == 0) {
                return true;
            }
        }
        return false;
    }

    private BigDecimal number(List<String> row, int column) throws IOException {
        Field field = fields[column];
        try {
            String stored = field != null && field.type().isNumber() && column < row.size()
                    ? field.read(numbers.plain(row.get(column), column))
                    : null;
            return stored == null ? BigDecimal.ZERO : new BigDecimal(stored);
        } catch (ValueException e) {
            return BigDecimal.ZERO; // its row has a fault already
        }
    }

    private void readRow(CsvRows row) throws IOException {
        request.atLine(row.line());
        CellTexts cells = row.cells();
        if (row.overflows()) {
            unnamed(fields.length);
        }
        for (int column = 0; column < fields.length; column++) {
            Field field = fields[column];
            if (field != null && cells.length(column) == 0) {
                request.none(field);
                continue;
            }
            if (field != null && isAsSpelled(field, cells, column)) {
                request.value(field, cells.characters(), cells.start(column), cells.length(column));
                continue;
            }
            String cell = column < cells.size() ? cells.get(column) : "";
            Control control = controls[column];
            if (field != null || control != null) {
                checkResult(cell);
            }
            if (field != null && hasEscapes && Escapes.isEscaped(cell)) {
                readEscaped(field, Escapes.unescape(cell), column);
            } else if (field != null) {
                readValue(field, unguarded(cell), column);
            } else if (control != null) {
                readControl(control, hasEscapes ? Escapes.unescape(cell) : cell);
            } else if (!keysOnly && !passedOver.get(column) && !cell.isBlank()) {
                unnamed(column);
            }
        }
        request.endEntry();
    }

    /** Whether a cell needs no string, as its characters are just what a message in any format would give. */
    private boolean isAsSpelled(Field field, CellTexts cells, int column) {
        return !hasGuards
                && !hasEscapes
                && !(body instanceof Body.Grid)
                && cells.isInPlace(column)
                && (!field.type().isNumber()
                        || numbers.isPlain(cells.characters(), cells.start(column), cells.length(column)));
    }

    private void checkResult(String cell) {
        if (body instanceof Body.Grid grid) {
            try {
                grid.checkResult(cell);
            } catch (ValueException e) {
                throw request.reject(Code.MALFORMED, "the file " + e.getMessage());
            }
        }
    }

    private String unguarded(String cell) {
        return hasGuards ? CsvOutput.unguarded(cell) : cell;
    }

    private void readValue(Field field, String cell, int column) throws IOException {
        try {
            request.value(field, spelled(field, cell, column));
        } catch (ValueException e) {
            request.invalid(field, e);
        }
    }

    /** An export's decimal mark is a point, whatever the spreadsheet has made of the numbers that were not escaped. */
    private void readEscaped(Field field, String value, int column) throws IOException {
        if (value.contains(",")) {
            readValue(field, value, column);
        } else {
            request.value(field, value);
        }
    }

    private String spelled(Field field, String cell, int column) throws IOException {
        return field.type().isNumber() && !sheet.input().nulls().contains(cell) ? numbers.plain(cell, column) : cell;
    }

    private void readControl(Control control, String cell) {
        if (control != Control.UNSET) {
            Controls.read(request, control, cell);
        } else if (sheet.field(cell) != null) {
            request.unset(cell);
        } else {
            BETWEEN_NAMES.splitAsStream(cell).filter(name -> !name.isBlank()).forEach(request::unset);
        }
    }

    private void unnamed(int column) {
        request.fault(
                Code.MALFORMED,
                null,
                passedOver.nextSetBit(column) >= 0
                        ? "column " + (column + 1)
                                + " has a value but no name; name it, or have it passed over by the put port or by \"input.otherFields\": \"ignore\" in the sheet"
                        : "there is a value past the header's names, from column " + (column + 1)
                                + "; name its column, or put quotes around a cell that holds "
                                + Words.quote(String.valueOf(header.separator())));
    }

    private Rejection notCsv(CsvRows row, String complaint) {
        if (complaint.startsWith("The maximum buffer size")) {
            return MessageRejections.tooLong(request);
        }
        return MessageRejections.malformed(
                request,
                row.line(),
                row.cells().size() + 1,
                (complaint.startsWith("Unclosed")
                                ? "a quote is never closed"
                                : "a cell goes on after its closing quote")
                        + "; put quotes around the whole cell, and double each quote inside it");
    }
}
