package io.cacheport.format.csv;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import io.cacheport.format.Body;
import io.cacheport.format.EnrichedJsonWriter;
import io.cacheport.format.EnrichmentData;
import io.cacheport.format.TextCollector;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads a valid table a second time, to give it back with a column for each data field. */
record CsvEnrichment(Sheet sheet, CsvHeader header, Body body, EnrichmentData enrichment) {

    /** Keeps the title, separator, line ends, quotes and decimal mark. */
    String asCsv() throws IOException {
        List<String> names = new ArrayList<>(header.names());
        List<@Nullable Field> columns = new ArrayList<>();
        names.forEach(name -> columns.add(sheet.field(name)));
        for (Field field : sheet.dataFields()) {
            if (!columns.contains(field)) {
                columns.add(field);
                names.add(CsvOutput.cell(field.name()));
            }
        }
        boolean decimalComma = new CsvNumbers(header, body).usesComma();
        TextCollector out = TextCollector.limited(sheet);
        LineDelimiter lineEnd = copyTitle(out);
        try (CsvRows rows = header.open(body);
                CsvWriter csv = CsvOutput.writer(out, header.separator(), lineEnd, rows::isQuoted)) {
            csv.writeRecord(names);
            while (header.nextEntry(rows)) {
                Map<Field, String> data = enrichment.next();
                List<String> cells = new ArrayList<>();
                for (Field field : columns) {
                    String stored = data.get(field);
                    if (field == null || stored == null) {
                        cells.add(
                                cells.size() < rows.cells().size()
                                        ? rows.cells().get(cells.size())
                                        : "");
                    } else {
                        cells.add(CsvOutput.cell(
                                decimalComma && field.type().isNumber() ? stored.replace('.', ',') : stored));
                    }
                }
                csv.writeRecord(cells);
            }
        }
        return out.toString();
    }

    /** Copies the lines above the header, and returns how the header's line ends. */
    private LineDelimiter copyTitle(TextCollector out) throws IOException {
        try (Reader in = new BufferedReader(body.reader())) {
            int line = 1;
            for (int last = 0, c = in.read(); c >= 0; last = c, c = in.read()) {
                boolean endsCrLf = c == '\n' && last == '\r';
                if (line < header.line() || endsCrLf) {
                    out.write(c);
                    line += c == '\r' || (c == '\n' && !endsCrLf) ? 1 : 0;
                } else if (c == '\r' || c == '\n') {
                    return c == '\r' ? LineDelimiter.CRLF : LineDelimiter.LF;
                }
            }
            return LineDelimiter.LF;
        }
    }

    String asJson() throws IOException {
        EnrichedJsonWriter records = new EnrichedJsonWriter(sheet, enrichment);
        try (CsvRows rows = header.open(body)) {
            while (header.nextEntry(rows)) {
                for (int column = 0; column < rows.cells().size(); column++) {
                    records.member(
                            header.names().get(column).strip(), rows.cells().get(column));
                }
                records.endRecord();
            }
        }
        return records.finish();
    }
}
