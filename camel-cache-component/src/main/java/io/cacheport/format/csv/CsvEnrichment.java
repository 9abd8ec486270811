package io.cacheport.format.csv;

import static java.util.Objects.requireNonNullElse;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import io.cacheport.format.common.Body;
import io.cacheport.format.common.EnrichedFields;
import io.cacheport.format.common.EnrichedJsonWriter;
import io.cacheport.format.common.EnrichmentData;
import io.cacheport.format.common.FormatOptions;
import io.cacheport.format.common.FoundData;
import io.cacheport.format.common.TextCollector;
import io.cacheport.sheet.Field;
import io.cacheport.table.request.RequestBuilder;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a valid table a second time, to give it back with a column for each data field. */
record CsvEnrichment(
        RequestBuilder request, CsvHeader header, Body body, FormatOptions options, EnrichmentData enrichment) {

    /** Keeps the byte-order mark, title, separator, line ends, quotes and decimal mark. A row with a list of matches comes once for each. */
    String asCsv() throws IOException {
        List<String> names = new ArrayList<>(header.names());
        List<@Nullable Field> columns = new ArrayList<>();
        EnrichedFields fields = enrichment.fields();
        String prefix = requireNonNullElse(options.into(), "");
        for (int column = 0; column < names.size(); column++) {
            String name = header.name(column).strip();
            columns.add(name.startsWith(prefix) ? fields.named(name.substring(prefix.length())) : null);
        }
        for (Field field : fields.all()) {
            if (!columns.contains(field)) {
                columns.add(field);
                names.add(CsvOutput.cell(prefix + fields.nameOf(field), options));
            }
        }
        boolean decimalComma = new CsvNumbers(header, body, request).usesComma();
        TextCollector out = TextCollector.limited(request.sheet());
        if (body.isMarked()) {
            out.write('\ufeff'); // without it, Excel reads the machine's own charset
        }
        LineDelimiter lineEnd = copyTitle(out);
        try (CsvBody entries = new CsvBody(header, body, request);
                CsvWriter csv = CsvOutput.writer(out, header.separator(), lineEnd, entries.rows::isQuoted)) {
            CsvRows rows = entries.rows;
            if (header.line() > 0) {
                csv.writeRecord(names);
            }
            while (entries.next()) {
                List<FoundData> matches = fields.isList() ? enrichment.nextMatches() : List.of(enrichment.next());
                for (FoundData data : matches.isEmpty() ? List.of(enrichment.none()) : matches) {
                    csv.writeRecord(cells(rows.cells(), columns, data, decimalComma));
                }
            }
        }
        return out.toString();
    }

    private List<String> cells(List<String> own, List<@Nullable Field> columns, FoundData data, boolean decimalComma) {
        List<String> cells = new ArrayList<>();
        for (Field field : columns) {
            String stored = data.take(field);
            if (field == null || stored == null) {
                cells.add(cells.size() < own.size() ? own.get(cells.size()) : "");
            } else {
                cells.add(CsvOutput.cell(
                        decimalComma && field.type().isNumber() ? stored.replace('.', ',') : stored, options));
            }
        }
        return cells;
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
        EnrichedJsonWriter records = new EnrichedJsonWriter(request.sheet(), enrichment, options.into());
        try (CsvBody entries = new CsvBody(header, body, request)) {
            CsvRows rows = entries.rows;
            while (entries.next()) {
                for (int column = 0; column < rows.cells().size(); column++) {
                    records.member(header.name(column).strip(), rows.cells().get(column));
                }
                records.endRecord();
            }
        }
        return records.finish();
    }
}
