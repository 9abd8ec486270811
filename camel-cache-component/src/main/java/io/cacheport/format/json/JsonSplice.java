package io.cacheport.format.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.cacheport.format.EnrichmentData;
import io.cacheport.format.TextCollector;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import io.cacheport.value.Json;
import java.io.EOFException;
import java.io.IOException;
import java.io.Reader;
import java.io.Writer;
import java.util.LinkedHashMap;
import java.util.Map;

/** Enriches JSON by cutting values into its text, so that all else stays as it was typed: digits, escapes and layout. */
final class JsonSplice {
    private final Sheet sheet;
    private final JsonParser parser;
    private final Reader original;
    private final TextCollector out;
    private final char[] buffer = new char[1024];
    private long position;

    /** Takes a parser and a reader, both at the start of one valid message. */
    JsonSplice(Sheet sheet, JsonParser parser, Reader original) {
        this.sheet = sheet;
        this.out = TextCollector.limited(sheet);
        this.parser = parser;
        this.original = original;
    }

    String enrich(EnrichmentData enrichment) throws IOException {
        for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
            if (token == JsonToken.START_OBJECT) {
                enrichRecord(enrichment.next());
            }
        }
        original.transferTo(out);
        return out.toString();
    }

    private void enrichRecord(Map<Field, String> data) throws IOException {
        if (data.isEmpty()) {
            parser.skipChildren();
            return;
        }
        Map<Field, String> lacking = new LinkedHashMap<>(data);
        long end = position;
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            parser.nextToken();
            long start = parser.currentTokenLocation().getCharOffset();
            parser.skipChildren().finishToken();
            end = parser.currentLocation().getCharOffset();
            Field field = sheet.field(name);
            String stored = data.get(field);
            if (field != null && stored != null) {
                pass(start, out);
                pass(end, Writer.nullWriter());
                out.write(field.type().toJson(stored));
                lacking.remove(field);
            }
        }
        pass(end, out);
        for (Map.Entry<Field, String> added : lacking.entrySet()) {
            out.write("," + Json.quote(added.getKey().name()) + ":"
                    + added.getKey().type().toJson(added.getValue()));
        }
    }

    private void pass(long until, Writer to) throws IOException {
        while (position < until) {
            int read = original.read(buffer, 0, (int) Math.min(buffer.length, until - position));
            if (read < 0) {
                throw new EOFException("The message changed while it was read");
            }
            to.write(buffer, 0, read);
            position += read;
        }
    }
}
