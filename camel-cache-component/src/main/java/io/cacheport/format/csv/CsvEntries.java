package io.cacheport.format.csv;

import de.siegmar.fastcsv.reader.CsvParseException;
import io.cacheport.format.Body;
import io.cacheport.format.ControlFlags;
import io.cacheport.format.MessageRejections;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Fault.Code;
import io.cacheport.table.Rejection;
import io.cacheport.table.RequestBuilder;
import io.cacheport.value.ValueException;
import io.cacheport.value.Words;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Feeds a request from the rows below a header. */
final class CsvEntries {
    private static final Pattern BETWEEN_NAMES = Pattern.compile("[,;]");
    private static final Pattern TOTAL = Pattern.compile("(?i)\\s*(grand )?(totals?|sum)\\s*:?\\s*");

    private final Sheet sheet;
    private final CsvHeader header;
    private final Body body;
    private final RequestBuilder request;
    private final boolean keysOnly;
    private final CsvNumbers numbers;
    private final @Nullable Field[] fields;
    private final @Nullable String[] controls;

    CsvEntries(Sheet sheet, CsvHeader header, Body body, RequestBuilder request, RequestBuilder.Intent intent) {
        this.sheet = sheet;
        this.header = header;
        this.body = body;
        this.request = request;
        this.keysOnly = intent == RequestBuilder.Intent.ENRICH;
        this.numbers = new CsvNumbers(header, body);
        this.fields = new Field[header.names().size()];
        this.controls = new String[fields.length];
    }

    void readAll() throws IOException {
        readHeader();
        if (isEntry(header.above())) {
            throw MessageRejections.malformed(
                    request,
                    header.line(),
                    1,
                    "the header comes after a row that looks like an entry; move it to the top");
        }
        try (CsvRows rows = header.open(body)) {
            try {
                List<String> last = List.of();
                int lastLine = 0;
                int entries = 0;
                for (; header.nextEntry(rows); entries++) {
                    readRow(rows);
                    last = List.copyOf(rows.cells());
                    lastLine = rows.line();
                }
                if (!keysOnly && entries > 2 && isTotal(last, entries - 1)) {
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
        request.atLine(header.line());
        for (int column = 0; column < fields.length; column++) {
            String name = header.names().get(column);
            String folded = Words.fold(name);
            Field known = sheet.field(name);
            if (keysOnly ? known == null || !known.isKey() : folded.isEmpty()) {
                continue;
            }
            if (!RequestBuilder.CONTROLS.contains(folded)) {
                fields[column] = request.field(name);
            } else if (request.control(folded)) {
                controls[column] = folded;
            }
        }
        request.endHeader();
    }

    /** Tells an entry, which must not be passed over, from a title: it fills every column with a value of its type. */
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

    /** Tells a spreadsheet's footer from an entry: it calls itself a total, and one of its numbers is its column's sum. */
    private boolean isTotal(List<String> row, int rowsAbove) throws IOException {
        if (row.stream().noneMatch(cell -> TOTAL.matcher(cell).matches())) {
            return false;
        }
        BigDecimal[] sums = new BigDecimal[row.size()];
        Arrays.fill(sums, BigDecimal.ZERO);
        try (CsvRows above = header.open(body)) {
            for (int read = 0; read < rowsAbove && header.nextEntry(above); read++) {
                for (int column = 0; column < sums.length; column++) {
                    sums[column] = sums[column].add(number(above.cells(), column));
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
        List<String> cells = row.cells();
        if (row.overflows()) {
            unnamed(fields.length);
        }
        for (int column = 0; column < cells.size(); column++) {
            String cell = cells.get(column);
            Field field = fields[column];
            String control = controls[column];
            if (field != null && !cell.isEmpty()) {
                readValue(field, cell, column);
            } else if (control != null) {
                readControl(control, cell);
            } else if (!keysOnly && !cell.isBlank()) {
                unnamed(column);
            }
        }
        request.endEntry();
    }

    private void readValue(Field field, String cell, int column) throws IOException {
        try {
            request.value(field, spelled(field, cell, column));
        } catch (ValueException e) {
            request.invalid(field, e);
        }
    }

    private String spelled(Field field, String cell, int column) throws IOException {
        return field.type().isNumber() ? numbers.plain(cell, column) : cell;
    }

    private void readControl(String control, String cell) {
        if (!control.equals("$unset")) {
            ControlFlags.flag(request, control, cell);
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
                "there is a value past the header's names, from column " + (column + 1)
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
