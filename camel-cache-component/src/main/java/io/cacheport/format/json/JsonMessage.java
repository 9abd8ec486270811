package io.cacheport.format.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import io.cacheport.format.common.Body;
import io.cacheport.format.common.EnrichmentData;
import io.cacheport.format.common.FormatOptions;
import io.cacheport.format.common.FormattedMessage;
import io.cacheport.format.common.MessageRejections;
import io.cacheport.format.common.RecordWalker;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Fault;
import io.cacheport.table.Fault.Code;
import io.cacheport.table.Rejection;
import io.cacheport.table.Request;
import io.cacheport.table.Row;
import io.cacheport.table.request.Intent;
import io.cacheport.table.request.RequestBuilder;
import io.cacheport.value.Json;
import java.io.IOException;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A message in JSON or JSON Lines. */
public final class JsonMessage implements FormattedMessage {
    private static final int SHORT_MESSAGE = 1024;
    private static final JsonFactory FACTORY = Json.FACTORY
            .rebuild()
            .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
            .streamReadConstraints(Json.FACTORY
                    .streamReadConstraints()
                    .rebuild()
                    .maxStringLength(MessageRejections.LONGEST_VALUE)
                    .maxNameLength(MessageRejections.LONGEST_VALUE)
                    .build())
            .build();

    private final Sheet sheet;
    private final Body body;
    private final FormatOptions options;
    private @Nullable RecordWalker walker;
    private long @Nullable [] recordEnds;

    public JsonMessage(Sheet sheet, Body body, FormatOptions options) {
        this.options = options;
        this.sheet = sheet;
        this.body = body;
    }

    @Override
    public Request read(RequestBuilder request) throws IOException {
        RecordWalker records = new RecordWalker(request, options.records());
        walker = records;
        records.<IOException>gather(pass -> parse(request, parser -> pass.through(new JsonNodes(parser, request))));
        RecordEnds ends = request.intent() == Intent.ENRICH ? new RecordEnds(sheet, options) : null;
        parse(
                request,
                parser -> records.read(
                        new JsonNodes(parser, request),
                        new JsonEntries(parser, request, records.ownPaths(), ends)::readMembers));
        recordEnds = ends == null ? null : ends.offsets();
        return request.build();
    }

    private interface Reading {
        void read(JsonParser parser) throws IOException;
    }

    private void parse(RequestBuilder request, Reading reading) throws IOException {
        try (JsonParser parser = parser()) {
            try {
                reading.read(parser);
            } catch (StreamConstraintsException e) {
                throw pastLimit(request, e);
            } catch (JsonProcessingException e) {
                if (request.takesOtherFields() || options.records() != null || !isBrokenFieldName(parser, e)) {
                    throw notJson(request, parser, e);
                }
                request.fault(Code.UNKNOWN_FIELD, null, "there is no field with half a surrogate pair in its name");
            }
        } catch (CharacterCodingException e) {
            throw MessageRejections.wrongCharset(request, (Body.Bytes) body);
        }
    }

    private JsonParser parser() throws IOException {
        return factory(body instanceof Body.Text text ? text.text().length() : Integer.MAX_VALUE)
                .createParser(body.reader());
    }

    /** A factory remembers thousands of the names that it has read, so a long message, with long names, gets its own. */
    public static JsonFactory factory(int messageLength) {
        return messageLength <= SHORT_MESSAGE ? FACTORY : FACTORY.copy();
    }

    public static Rejection pastLimit(RequestBuilder request, StreamConstraintsException e) {
        String limit = e.getOriginalMessage();
        if (limit.startsWith("Document nesting")) {
            return MessageRejections.tooDeep(request);
        }
        return limit.startsWith("Number")
                ? request.reject(Code.TOO_LARGE, "the message has a number of more than 1,000 digits")
                : MessageRejections.tooLong(request);
    }

    /** JSON allows an escaped half of a surrogate pair in a name, but Jackson stops at one. */
    private static boolean isBrokenFieldName(JsonParser parser, JsonProcessingException e) {
        JsonStreamContext place = parser.getParsingContext();
        boolean inEntry = place.getNestingDepth() == 1
                || (place.getNestingDepth() == 2 && place.getParent().inArray());
        return inEntry && e.getOriginalMessage().matches(".*surrogate.* name.*");
    }

    private static Rejection notJson(RequestBuilder request, JsonParser parser, JsonProcessingException e) {
        JsonLocation at = Objects.requireNonNullElse(e.getLocation(), parser.currentLocation());
        String mend = parser.getParsingContext().inRoot() && parser.currentToken() == null
                ? "; if it is CSV, say so with the content type text/csv, a .csv file name or the format option"
                : "";
        return MessageRejections.malformed(
                request, at.getLineNr(), at.getColumnNr(), "this is not JSON: " + Json.complaint(e) + mend);
    }

    @Override
    public String enriched(List<Row> rows) throws IOException {
        EnrichmentData enrichment = new EnrichmentData(sheet, options, rows);
        try (Reader original = body.reader()) {
            JsonSplice splice = new JsonSplice(sheet, original, enrichment, options.into());
            if (recordEnds != null) {
                for (long end : recordEnds) {
                    splice.appendNext(end);
                }
                return splice.finish();
            }
            RequestBuilder request = new RequestBuilder(sheet, Intent.ENRICH);
            try (JsonParser parser = parser()) {
                Objects.requireNonNull(walker).revisit(new JsonNodes(parser, request), () -> splice.setNext(parser));
            }
            return splice.finish();
        }
    }

    @Override
    public String enrichedAsJson(List<Row> rows) throws IOException {
        return enriched(rows);
    }

    @Override
    public CharSequence reply(List<Row> rows) throws IOException {
        return JsonRows.text(sheet, rows);
    }

    @Override
    public String rejection(List<Fault> faults) throws IOException {
        return JsonRows.faults(faults);
    }
}
