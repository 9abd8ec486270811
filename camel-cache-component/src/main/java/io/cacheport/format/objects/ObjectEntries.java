package io.cacheport.format.objects;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.SerializableString;
import com.fasterxml.jackson.core.StreamWriteConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.util.JsonGeneratorDelegate;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.SerializationFeature;
import io.cacheport.format.common.MessageRejections;
import io.cacheport.format.common.NameMemo;
import io.cacheport.format.common.PathTree;
import io.cacheport.format.json.JsonEntries;
import io.cacheport.format.json.JsonMessage;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.FieldNames;
import io.cacheport.table.Fault.Code;
import io.cacheport.table.Limits;
import io.cacheport.table.request.Intent;
import io.cacheport.table.request.RequestBuilder;
import io.cacheport.value.Json;
import io.cacheport.value.Words;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Feeds a request from Java objects. A map's strings and numbers are handed over as they are. All else is read as the JSON
 * that it would be, a few records at a time.
 */
final class ObjectEntries {
    static final JsonFactory WRITERS = JsonFactory.builder()
            .streamWriteConstraints(StreamWriteConstraints.builder()
                    .maxNestingDepth(Json.DEEPEST)
                    .build())
            .build();

    private static final int BATCH_BYTES = 32 << 10;

    /** The quotes, the colon and the comma of a member. */
    private static final int MEMBER_BYTES = 4;

    private final RequestBuilder request;
    private final ObjectMapper mapper;
    private final JavaRecords records;
    private @Nullable NameMemo<FieldNames.Match> matches;
    private @Nullable Batch batch;
    private long bytes;
    private int index;

    ObjectEntries(RequestBuilder request, ObjectMapper mapper, JavaRecords records) {
        this.request = request;
        this.mapper = mapper;
        this.records = records;
    }

    /**
     * Begins an entry with a map's members, up to the first that must be serialised, and returns the rest for
     * {@link #add}. If no members are left, ends the entry and returns null.
     */
    @Nullable
    Map<?, ?> begin(Map<?, ?> record) throws IOException {
        flush();
        Map<@Nullable Object, @Nullable Object> others = null;
        int place = 0;
        for (Map.Entry<?, ?> member : record.entrySet()) {
            if (!(member.getKey() instanceof String name
                    && give(name, match(place++, name), member.getValue(), others == null))) {
                others = others != null ? others : new LinkedHashMap<>();
                others.put(member.getKey(), member.getValue());
            }
        }
        if (others == null) {
            request.endEntry();
            index++;
        }
        return others;
    }

    private FieldNames.@Nullable Match match(int place, String name) {
        if (index == 0) {
            return request.names().match(name); // the message may have no second record
        }
        if (matches == null) {
            matches = new NameMemo<>(request.names()::match);
        }
        return matches.at(place, name);
    }

    private boolean give(String name, FieldNames.@Nullable Match match, @Nullable Object value, boolean isInTurn) {
        if (match == null || !isInTurn) {
            return match == null
                    && request.intent() == Intent.ENRICH
                    && request.names().startingAt(name) == null;
        }
        String text = value == null ? null : records.plainText(match.field(), value);
        if (value != null && (text == null || text.length() > BATCH_BYTES)) {
            return false;
        }
        count(MEMBER_BYTES + name.length() + (text == null ? 0 : text.length()));
        Field field = request.field(match.field(), match.fit());
        if (field != null && text == null) {
            request.none(field);
        } else if (field != null && text != null) {
            request.value(field, text);
        }
        return true;
    }

    /** Adds a record, or the rest of one that has been begun. A null record is refused when its batch is read. */
    void add(@Nullable Object record) throws IOException {
        if (batch == null) {
            batch = new Batch();
        }
        Map<String, String> renames = records.renames(request.names(), record);
        batch.writer.writeValue(renames.isEmpty() ? batch.json : new Renaming(batch.json, renames), record);
        if (batch.size() >= BATCH_BYTES) {
            flush();
        }
    }

    /** Gives the request every record so far. */
    void flush() throws IOException {
        if (batch != null && batch.size() > 0) {
            batch.read();
        }
    }

    /** Ends the message. */
    void finish() throws IOException {
        flush();
        if (batch != null) {
            batch.json.close();
        }
    }

    private void count(int more) {
        bytes += more;
        if (bytes > Limits.MESSAGE_BYTES && request.isLimited()) {
            throw request.reject(Code.TOO_LARGE, "the message is over 128 MiB as JSON; split it");
        }
    }

    /** Writes some members of a record under their names in Java. What lies deeper keeps its names. */
    private static final class Renaming extends JsonGeneratorDelegate {
        private final Map<String, String> names;

        Renaming(JsonGenerator json, Map<String, String> names) {
            super(json, false);
            this.names = names;
        }

        @Override
        public void writeFieldName(String name) throws IOException {
            super.writeFieldName(getOutputContext().getParent().inRoot() ? names.getOrDefault(name, name) : name);
        }

        @Override
        public void writeFieldName(SerializableString name) throws IOException {
            writeFieldName(name.getValue());
        }
    }

    /** The JSON of the records that are written but not yet read. */
    @SuppressWarnings("UnsynchronizedOverridesSynchronized") // only one thread uses a batch
    private final class Batch extends ByteArrayOutputStream {
        final ObjectWriter writer = mapper.writer()
                .with(SerializationFeature.FLUSH_AFTER_WRITE_VALUE)
                .withAttribute(FieldNames.class, request.names());
        final JsonGenerator json;

        Batch() throws IOException {
            json = WRITERS.createGenerator(this);
        }

        @Override
        public void write(byte[] text, int offset, int length) {
            count(length);
            if (count + length > 2L * MessageRejections.LONGEST_VALUE) {
                throw MessageRejections.tooLong(request);
            }
            super.write(text, offset, length);
        }

        void read() throws IOException {
            try (JsonParser parser = JsonMessage.factory(count).createParser(buf, 0, count)) {
                JsonEntries entries = new JsonEntries(parser, request, PathTree.EMPTY);
                for (; parser.nextToken() != null; index++) {
                    if (parser.currentToken() != JsonToken.START_OBJECT) {
                        String found = parser.isExpectedStartArrayToken() ? "a list" : Words.quote(parser.getText());
                        throw request.reject(
                                Code.MALFORMED,
                                "entry " + index + " must be a map, a record or a bean, but is " + found);
                    }
                    entries.readMembers();
                    request.endEntry();
                }
            } catch (StreamConstraintsException e) {
                throw JsonMessage.pastLimit(request, e);
            }
            reset();
        }
    }
}
