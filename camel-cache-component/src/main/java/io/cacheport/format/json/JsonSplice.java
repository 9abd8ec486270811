package io.cacheport.format.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.cacheport.format.EnrichmentData;
import io.cacheport.format.TextCollector;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import java.io.EOFException;
import java.io.IOException;
import java.io.Reader;
import java.io.Writer;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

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

    /** Returns the message, once its last record has been {@link #set}. */
    String finish() throws IOException {
        original.transferTo(out);
        return out.toString();
    }

    /** Sets data on the object that the parser is at the start of, or on its member of a name, and moves to its end. */
    void set(Map<Field, String> data, @Nullable String into) throws IOException {
        if (data.isEmpty()) {
            parser.skipChildren();
            return;
        }
        Map<Field, String> lacking = new LinkedHashMap<>(data);
        long end = parser.currentTokenLocation().getCharOffset() + 1;
        String comma = "";
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            JsonToken value = parser.nextToken();
            Field field = into == null ? sheet.field(name) : null;
            String stored = data.get(field);
            if (field != null && stored != null) {
                replace(field.type().toJson(stored));
                lacking.remove(field);
            } else if (!name.equals(into)) {
                parser.skipChildren().finishToken();
            } else if (value == JsonToken.START_OBJECT) {
                set(data, null);
                lacking.clear();
            } else if (value != JsonToken.VALUE_NULL) {
                throw EnrichmentData.noPlaceIn(sheet, name);
            } else {
                replace("{" + EnrichmentData.asMembers(data, null) + "}");
                lacking.clear();
            }
            end = parser.currentLocation().getCharOffset();
            comma = ",";
        }
        if (!lacking.isEmpty()) {
            pass(end, out);
            out.write(comma + EnrichmentData.asMembers(lacking, into));
        }
    }

    /** Writes JSON in place of the value that the parser is at the start of. */
    private void replace(String json) throws IOException {
        pass(parser.currentTokenLocation().getCharOffset(), out);
        parser.skipChildren().finishToken();
        pass(parser.currentLocation().getCharOffset(), Writer.nullWriter());
        out.write(json);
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
