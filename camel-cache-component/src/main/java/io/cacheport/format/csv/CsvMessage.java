package io.cacheport.format.csv;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import io.cacheport.format.Body;
import io.cacheport.format.EnrichmentData;
import io.cacheport.format.FormatOptions;
import io.cacheport.format.FormattedMessage;
import io.cacheport.format.MessageRejections;
import io.cacheport.format.TextCollector;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.FieldNames;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Action;
import io.cacheport.table.Fault;
import io.cacheport.table.Intent;
import io.cacheport.table.Rejection;
import io.cacheport.table.Request;
import io.cacheport.table.RequestBuilder;
import io.cacheport.table.Row;
import io.cacheport.value.Words;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A message in CSV or TSV. However the request was saved, the reply has the format's own separator and decimal points. */
public final class CsvMessage implements FormattedMessage {
    private final Sheet sheet;
    private final Body body;
    private final char separator;
    private final FormatOptions options;
    private @Nullable CsvHeader header;
    private FieldNames names;

    public CsvMessage(Sheet sheet, Body body, FormatOptions options, char separator) {
        this.options = options;
        this.sheet = sheet;
        this.body = body;
        this.separator = separator;
        this.names = sheet.keyNames();
    }

    @Override
    public Request read(RequestBuilder request) throws IOException {
        names = request.names();
        try {
            header = HeaderSearch.find(request, body, separator);
            if (header == null) {
                throw noHeader(request);
            }
            new CsvEntries(header, body, request).readAll();
        } catch (CharacterCodingException e) {
            throw MessageRejections.wrongCharset(request, (Body.Bytes) body);
        }
        return request.build();
    }

    private Rejection noHeader(RequestBuilder request) {
        String example = "a header row such as "
                + Words.quote(String.join(
                        ",", sheet.fields().stream().map(Field::name).toList()));
        return body.firstMark() < 0
                ? MessageRejections.empty(request, example)
                : MessageRejections.malformed(
                        request,
                        1,
                        1,
                        "no line names a field between , ; | or tabs; start with " + example
                                + ", or name the columns in the sheet's \"input.columns\"");
    }

    @Override
    public CharSequence reply(List<Row> rows) throws IOException {
        boolean ignored = rows.stream().anyMatch(row -> !row.ignored().isEmpty());
        List<String> cells = new ArrayList<>(List.of("index", "action"));
        sheet.fields().forEach(field -> cells.add(cell(field.name())));
        if (ignored) {
            cells.add("ignored");
        }
        TextCollector out = TextCollector.forReply(sheet, rows);
        try (CsvWriter csv = writer(out)) {
            csv.writeRecord(cells);
            for (Row row : rows) {
                cells.clear();
                cells.add(Integer.toString(row.index()));
                cells.add(row.action().toString());
                for (String value : row.entry().texts(sheet.fields().size())) {
                    cells.add(cell(value));
                }
                if (ignored) {
                    cells.add(cell(String.join(", ", row.ignored())));
                }
                csv.writeRecord(cells);
            }
        }
        return out.text();
    }

    @Override
    public String rejection(List<Fault> faults) throws IOException {
        TextCollector out = TextCollector.unlimited();
        try (CsvWriter csv = writer(out)) {
            csv.writeRecord("index", "action", "code", "field", "reason");
            for (Fault fault : faults) {
                csv.writeRecord(
                        Objects.toString(fault.index(), ""),
                        Action.REJECTED.toString(),
                        fault.code().toString(),
                        cell(fault.field()),
                        cell(fault.reason()));
            }
        }
        return out.toString();
    }

    private String cell(@Nullable String value) {
        return CsvOutput.cell(value, options);
    }

    private CsvWriter writer(TextCollector out) {
        return CsvOutput.writer(out, separator, LineDelimiter.LF, column -> false);
    }

    @Override
    public String enriched(List<Row> rows) throws IOException {
        return enrichment(rows).asCsv();
    }

    @Override
    public String enrichedAsJson(List<Row> rows) throws IOException {
        return enrichment(rows).asJson();
    }

    private CsvEnrichment enrichment(List<Row> rows) {
        return new CsvEnrichment(
                new RequestBuilder(sheet, Intent.ENRICH, names),
                Objects.requireNonNull(header),
                body,
                options,
                new EnrichmentData(sheet, options, rows));
    }
}
