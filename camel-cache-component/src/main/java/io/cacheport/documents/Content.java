package io.cacheport.documents;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.cacheport.table.Fault.Code;
import io.cacheport.table.Rejection;
import io.cacheport.value.Words;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStreamWriter;
import java.io.Reader;
import java.io.StringReader;
import java.io.Writer;
import java.nio.charset.CharacterCodingException;
import java.util.Iterator;
import java.util.Objects;
import java.util.stream.BaseStream;
import org.jspecify.annotations.Nullable;

/** A document that is to be saved. It is read from its source as often as needed, and never copied whole. */
public final class Content {
    private static final int BUFFER = 8192;

    /** Opens something from its start. */
    public interface Reopener<T> {
        /** Returns a stream or reader that the caller closes. */
        T open() throws IOException;
    }

    private interface Pour {
        void into(DocumentSink sink) throws IOException;
    }

    private interface Selection {
        Content of(String parseOnly) throws IOException;
    }

    private final Form form;
    private final MediaType type;
    private final Pour pour;
    private final Selection selection;

    private Content(Form form, MediaType type, Pour pour, Selection selection) {
        this.form = form;
        this.type = type;
        this.pour = pour;
        this.selection = selection;
    }

    /** Takes text, which comes back as a string. */
    public static Content text(String text, @Nullable String contentType) {
        // A string encodes its own pieces many times faster than a writer does.
        Pour pour = sink -> {
            for (int from = 0, to; from < text.length(); from = to) {
                to = Math.min(from + BUFFER, text.length());
                to += to < text.length() && Character.isHighSurrogate(text.charAt(to - 1)) ? 1 : 0;
                sink.writeText(text.substring(from, to));
            }
        };
        return new Content(
                Form.TEXT,
                new MediaType(contentType),
                pour,
                parseOnly -> part(Form.TEXT, () -> new StringReader(text), parseOnly));
    }

    /** Takes bytes, which come back as an array. */
    public static Content bytes(Reopener<InputStream> bytes, @Nullable String contentType) {
        MediaType type = new MediaType(contentType);
        Pour pour = sink -> {
            try (InputStream in = bytes.open()) {
                in.transferTo(sink);
            }
        };
        return new Content(
                Form.BYTES,
                type,
                pour,
                parseOnly -> part(
                        Form.BYTES,
                        () -> new InputStreamReader(bytes.open(), type.charset().newDecoder()),
                        parseOnly));
    }

    /**
     * Takes Java objects, which come back equal.
     *
     * @param mapper turns records and beans into maps
     */
    public static Content objects(Object given, ObjectMapper mapper, @Nullable String contentType) {
        // A large document is written twice, and an iterator or a stream gives its items only once.
        Object value = given instanceof Iterator<?> || given instanceof BaseStream<?, ?>
                ? Objects.requireNonNull(StoredObjects.plain(given, mapper))
                : given;
        return new Content(
                Form.OBJECTS,
                new MediaType(contentType),
                sink -> StoredObjects.write(value, mapper, sink),
                parseOnly -> objects(ParseOnly.find(value, mapper, parseOnly), mapper, contentType));
    }

    /**
     * Returns one part of JSON or of Java objects.
     *
     * @param parseOnly a member's name, or a JSON Pointer
     * @throws Rejection if there is no such part
     */
    public Content part(String parseOnly) throws IOException {
        return selection.of(parseOnly);
    }

    private static Content part(Form form, Reopener<Reader> json, String parseOnly) throws IOException {
        try (Reader reader = json.open()) {
            ParseOnly.Span span = ParseOnly.find(reader, parseOnly);
            return characters(form, MediaType.JSON, json, span.start(), span.end());
        } catch (CharacterCodingException e) {
            throw new Rejection(
                    Code.MALFORMED,
                    "parseOnly " + Words.quote(parseOnly) + " needs JSON, but the body is not text in its charset;"
                            + " save it as UTF-8, or name its charset in the content type");
        }
    }

    private static Content characters(Form form, MediaType type, Reopener<Reader> text, long start, long end) {
        Pour pour = sink -> {
            try (Reader in = text.open();
                    Writer out = new OutputStreamWriter(sink, UTF_8.newEncoder())) {
                char[] buffer = new char[(int) Math.min(BUFFER, end)];
                for (long at = 0; at < end; ) {
                    int read = in.read(buffer, 0, (int) Math.min(buffer.length, (at < start ? start : end) - at));
                    if (read < 0) {
                        throw changed();
                    }
                    if (at >= start) {
                        out.write(buffer, 0, read);
                    }
                    at += read;
                }
            } catch (CharacterCodingException e) {
                throw Unicode.broken("the document");
            }
        };
        return new Content(form, type, pour, parseOnly -> part(form, text, parseOnly));
    }

    static IOException changed() {
        return new IOException("The body changed while it was saved, or holds something that can be read only once");
    }

    Form form() {
        return form;
    }

    MediaType type() {
        return type;
    }

    void writeTo(DocumentSink sink) throws IOException {
        pour.into(sink);
    }
}
