package io.cacheport.documents;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.cacheport.table.Rejection;
import io.cacheport.value.Json;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import org.jspecify.annotations.Nullable;

/** A document that has been read, whole. It is the reader's own copy. */
public final class Document {
    private final Form form;
    private final MediaType type;

    /** A string for text, and otherwise bytes. */
    private final Object stored;

    Document(Form form, MediaType type, Object stored) {
        this.form = form;
        this.type = type;
        this.stored = stored;
    }

    /** Returns the content type that it was saved with, if any. */
    public @Nullable String contentType() {
        return type.header();
    }

    /** Whether it was saved as Java objects, rather than as text or bytes. */
    public boolean isObjects() {
        return form == Form.OBJECTS;
    }

    /** Returns it as it was saved: a string, an array of bytes, or Java objects. */
    public @Nullable Object data() throws IOException {
        return isObjects() ? StoredObjects.read((byte[]) stored) : stored;
    }

    /** Writes it as one JSON value: JSON as it was saved, other text as a string, and other bytes in Base64. */
    public void writeJson(JsonGenerator out, ObjectMapper mapper) throws IOException {
        if (isObjects()) {
            mapper.writeValue(out, data());
            return;
        }
        String text = text();
        String unmarked = text != null && text.startsWith("\ufeff") ? text.substring(1) : text;
        if (unmarked != null && isJson(unmarked)) {
            out.writeRawValue(unmarked);
        } else if (text == null || (form == Form.BYTES && type.is("application/octet-stream"))) {
            out.writeBinary((byte[]) stored);
        } else {
            out.writeString(text);
        }
    }

    private @Nullable String text() {
        try {
            return stored instanceof String text
                    ? text
                    : type.charset()
                            .newDecoder()
                            .decode(ByteBuffer.wrap((byte[]) stored))
                            .toString();
        } catch (CharacterCodingException | Rejection e) {
            return null;
        }
    }

    /** Text such as {@code 42} or {@code true} is JSON only if its content type says so. */
    private boolean isJson(String text) throws IOException {
        try (JsonParser parser = Json.FACTORY.createParser(text)) {
            JsonToken first = parser.nextToken();
            return first != null
                    && (type.isJson() || (first.isStructStart() && !type.is("text/plain")))
                    && parser.skipChildren().nextToken() == null;
        } catch (JsonProcessingException e) {
            return false;
        }
    }
}
