package io.cacheport.format.csv;

import io.cacheport.format.common.Body;
import io.cacheport.format.common.EnrichmentData;
import io.cacheport.format.common.FormatOptions;
import io.cacheport.format.common.FormattedMessage;
import io.cacheport.format.common.MessageRejections;
import io.cacheport.format.common.TextCollector;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.FieldNames;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Fault;
import io.cacheport.table.Rejection;
import io.cacheport.table.Request;
import io.cacheport.table.Row;
import io.cacheport.table.request.Intent;
import io.cacheport.table.request.RequestBuilder;
import io.cacheport.value.Words;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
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
            new CsvEntries(header, body, request, options).readAll();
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
        return new CsvReply(TextCollector.forReply(sheet, rows), separator, options).rows(sheet, rows);
    }

    @Override
    public String rejection(List<Fault> faults) throws IOException {
        return new CsvReply(TextCollector.unlimited(), separator, options).faults(faults);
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
