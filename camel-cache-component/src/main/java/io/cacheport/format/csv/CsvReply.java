package io.cacheport.format.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberOutput;
import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import io.cacheport.format.common.FormatOptions;
import io.cacheport.format.common.PlainCharacters;
import io.cacheport.format.common.TextCollector;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Action;
import io.cacheport.table.Entry;
import io.cacheport.table.Fault;
import io.cacheport.table.Row;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes rows or faults as a table. A stored value that needs neither quotes nor a guard is copied. */
final class CsvReply {
    private static final String INDEX = "index";
    private static final String ACTION = "action";
    private static final char[] NOTHING = {};
    private static final PlainCharacters PLAIN = new PlainCharacters(",\"");

    private final TextCollector out;
    private final char separator;
    private final char[] beforeCell;
    private final FormatOptions options;

    /** A record that is never ended, so that each cell given to it comes out after a separator. Most replies need none. */
    private CsvWriter.@Nullable CsvWriterRecord quoting;

    private final char[] digits = new char[11];

    /** How many cells of the row's entry have their separator written. */
    private int cells;

    CsvReply(TextCollector out, char separator, FormatOptions options) {
        this.out = out;
        this.separator = separator;
        this.beforeCell = new char[] {separator};
        this.options = options;
        out.write(INDEX, 0, INDEX.length());
    }

    /** Whether a table with these columns is a reply. */
    static boolean isHeader(List<String> names) {
        return names.size() > 2 && names.get(0).equals(INDEX) && names.get(1).equals(ACTION);
    }

    CharSequence rows(Sheet sheet, List<Row> rows) throws IOException {
        int fields = sheet.fields().size();
        boolean ignored = false;
        for (Row row : rows) {
            ignored |= !row.ignored().isEmpty();
        }
        cell(ACTION);
        sheet.fields().forEach(field -> cell(field.name()));
        if (ignored) {
            cell("ignored");
        }
        Entry.ValueSink<RuntimeException> values = this::value;
        for (Row row : rows) {
            begin(row.index(), row.action());
            cells = 0;
            row.entry().forEach(fields, values);
            skipTo(fields);
            if (ignored) {
                cell(String.join(", ", row.ignored()));
            }
        }
        out.write('\n');
        return out.text();
    }

    String faults(List<Fault> faults) throws IOException {
        List.of(ACTION, "code", "field", "reason").forEach(this::cell);
        for (Fault fault : faults) {
            begin(fault.index(), Action.REJECTED);
            cell(fault.code().toString());
            cell(fault.field());
            cell(fault.reason());
        }
        out.write('\n');
        return out.toString();
    }

    private void begin(@Nullable Integer index, Action action) throws IOException {
        out.write('\n');
        if (index != null) {
            out.write(digits, 0, NumberOutput.outputInt(index, digits, 0));
        }
        out.write(separator);
        out.write(action.toString());
    }

    private void value(int position, byte[] utf8, int offset, int count) {
        skipTo(position);
        cells++;
        if (count > 0 && !CsvOutput.mayBeFormula((char) utf8[offset]) && PLAIN.hasAll(utf8, offset, count)) {
            out.writeAscii(beforeCell, utf8, offset, count, NOTHING);
        } else {
            cell(new String(utf8, offset, count, UTF_8));
        }
    }

    private void skipTo(int position) {
        for (; cells < position; cells++) {
            out.write(separator);
        }
    }

    private void cell(@Nullable String value) {
        String cell = CsvOutput.cell(value, options);
        if (PLAIN.hasAll(cell)) {
            out.write(separator);
            out.write(cell, 0, cell.length());
            return;
        }
        if (quoting == null) {
            quoting = CsvOutput.writer(out, separator, LineDelimiter.LF, column -> false)
                    .writeRecord()
                    .writeField("");
        }
        quoting.writeField(cell);
    }
}
