package io.cacheport.format.csv;

import static java.util.Objects.requireNonNullElse;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import io.cacheport.format.common.Body;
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

    /** Keeps the title, separator, line ends, quotes and decimal mark. */
    String asCsv() throws IOException {
        List<String> names = new ArrayList<>(header.names());
        List<@Nullable Field> columns = new ArrayList<>();
        String prefix = requireNonNullElse(options.into(), "");
        for (int column = 0; column < names.size(); column++) {
            String name = header.name(column).strip();
            columns.add(name.startsWith(prefix) ? request.sheet().field(name.substring(prefix.length())) : null);
        }
        for (Field field : enrichment.fields()) {
            if (!columns.contains(field)) {
                columns.add(field);
                names.add(CsvOutput.cell(prefix + field.name(), options));
            }
        }
        boolean decimalComma = new CsvNumbers(header, body, request).usesComma();
        TextCollector out = TextCollector.limited(request.sheet());
        LineDelimiter lineEnd = copyTitle(out);
        try (CsvBody entries = new CsvBody(header, body, request);
                CsvWriter csv = CsvOutput.writer(out, header.separator(), lineEnd, entries.rows::isQuoted)) {
            CsvRows rows = entries.rows;
            if (header.line() > 0) {
                csv.writeRecord(names);
            }
            while (entries.next()) {
                FoundData data = enrichment.next();
                List<String> cells = new ArrayList<>();
                for (Field field : columns) {
                    String stored = data.take(field);
                    if (field == null || stored == null) {
                        cells.add(
                                cells.size() < rows.cells().size()
                                        ? rows.cells().get(cells.size())
                                        : "");
                    } else {
                        cells.add(CsvOutput.cell(
                                decimalComma && field.type().isNumber() ? stored.replace('.', ',') : stored, options));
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
