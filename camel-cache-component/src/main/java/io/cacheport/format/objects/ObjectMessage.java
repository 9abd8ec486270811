package io.cacheport.format.objects;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.SerializableString;
import com.fasterxml.jackson.core.StreamWriteConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.util.JsonGeneratorDelegate;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.node.ArrayNode;
import io.cacheport.format.EnrichmentData;
import io.cacheport.format.MessageRejections;
import io.cacheport.format.TextCollector;
import io.cacheport.format.json.JsonEntries;
import io.cacheport.format.json.JsonMessage;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Fault.Code;
import io.cacheport.table.Limits;
import io.cacheport.table.Rejection;
import io.cacheport.table.Request;
import io.cacheport.table.RequestBuilder;
import io.cacheport.table.RequestBuilder.Intent;
import io.cacheport.table.Row;
import io.cacheport.value.Json;
import io.cacheport.value.Words;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.BaseStream;
import org.jspecify.annotations.Nullable;

/** One message of Java objects. They are read as the JSON that they would be, a few at a time. */
public final class ObjectMessage {
    private static final int BATCH_BYTES = 32 << 10;
    private static final JsonFactory WRITERS = JsonFactory.builder()
            .streamWriteConstraints(StreamWriteConstraints.builder()
                    .maxNestingDepth(Json.DEEPEST)
                    .build())
            .build();

    private final Sheet sheet;
    private final Object body;
    private final ObjectMapper mapper;
    private final JavaRecords records;

    /** The records to enrich, kept because an iterator gives them only once. */
    private final List<@Nullable Object> kept = new ArrayList<>();

    ObjectMessage(Sheet sheet, Object body, ObjectMapper mapper, JavaRecords records) {
        this.sheet = sheet;
        this.body = body instanceof Optional<?> optional && optional.isPresent() ? optional.get() : body;
        this.mapper = mapper;
        this.records = records;
    }

    /**
     * Reads the request.
     *
     * @throws Rejection for anything that is wrong with the objects
     */
    public Request read(Intent intent) throws IOException {
        RequestBuilder request = new RequestBuilder(sheet, intent);
        ObjectWriter writer = mapper.writer()
                .with(SerializationFeature.FLUSH_AFTER_WRITE_VALUE)
                .withAttribute(Sheet.class, sheet);
        Batch batch = new Batch(request, intent);
        try (JsonGenerator json = WRITERS.createGenerator(batch)) {
            Iterator<?> several = several();
            Iterator<?> all =
                    several != null ? several : Collections.singleton(body).iterator();
            while (all.hasNext()) {
                Object record = all.next();
                if (intent == Intent.ENRICH) {
                    kept.add(record);
                }
                Map<String, Field> byJavaName = records.fieldsByJavaName(sheet, record);
                writer.writeValue(
                        byJavaName.isEmpty() ? json : new Renaming(json, byJavaName),
                        intent == Intent.ENRICH ? records.keyOf(sheet, record) : record);
                if (batch.size() >= BATCH_BYTES) {
                    batch.read();
                }
            }
            batch.read();
        } catch (JsonProcessingException | StackOverflowError e) {
            throw unreadable(request, e); // wrappers that hold each other overflow the stack without nesting any JSON
        }
        return request.build();
    }

    private @Nullable Iterator<?> several() {
        if (body instanceof Iterable<?> iterable && !(body instanceof JsonNode node && !node.isArray())) {
            return iterable.iterator();
        }
        if (body instanceof Object[] array) {
            return Arrays.asList(array).iterator();
        }
        if (body instanceof BaseStream<?, ?> stream) {
            return stream.iterator();
        }
        return body instanceof Iterator<?> iterator ? iterator : null;
    }

    private static Rejection unreadable(RequestBuilder request, Throwable thrown) {
        for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
            if (cause instanceof Rejection rejection) {
                return rejection;
            }
            if (cause instanceof StreamConstraintsException || cause instanceof StackOverflowError) {
                return request.reject(Code.TOO_LARGE, "the objects are nested more than 100 deep, or hold themselves");
            }
        }
        return request.reject(
                Code.MALFORMED,
                "the objects can't be read as entries: "
                        + (thrown instanceof JsonProcessingException e ? Json.complaint(e) : thrown));
    }

    /** Returns the message in its own shape, with a copy in place of each record that gains data from the rows. */
    public Object enriched(List<Row> rows) throws IOException {
        EnrichmentData enrichment = new EnrichmentData(sheet, rows);
        List<Object> enriched = new ArrayList<>(kept.size());
        for (Object record : kept) {
            enriched.add(records.with(sheet, Objects.requireNonNull(record), enrichment.next()));
        }
        if (body instanceof ArrayNode array) {
            return array.arrayNode()
                    .addAll(enriched.stream().map(JsonNode.class::cast).toList());
        }
        if (body instanceof Object[] array
                && enriched.stream().allMatch(array.getClass().getComponentType()::isInstance)) {
            return enriched.toArray(Arrays.copyOf(array, 0));
        }
        return kept.size() == 1 && kept.get(0) == body ? enriched.get(0) : enriched;
    }

    /**
     * Returns the records of {@link #enriched} in JSON.
     *
     * @throws Rejection if they hold what JSON can't
     */
    public String enrichedAsJson(List<Row> rows) throws IOException {
        TextCollector out = TextCollector.limited(sheet);
        try (JsonGenerator json = WRITERS.createGenerator(out)) {
            mapper.writeValue(json, enriched(rows));
        } catch (JsonProcessingException e) {
            throw unreadable(new RequestBuilder(sheet, Intent.ENRICH), e);
        }
        return out.toString();
    }

    /** Writes some members of a record under the names of their fields. What lies deeper keeps its names. */
    private static final class Renaming extends JsonGeneratorDelegate {
        private final Map<String, Field> fields;

        Renaming(JsonGenerator json, Map<String, Field> fields) {
            super(json, false);
            this.fields = fields;
        }

        @Override
        public void writeFieldName(String name) throws IOException {
            Field field = getOutputContext().getParent().inRoot() ? fields.get(name) : null;
            super.writeFieldName(field == null ? name : field.name());
        }

        @Override
        public void writeFieldName(SerializableString name) throws IOException {
            writeFieldName(name.getValue());
        }
    }

    /** The JSON of the records that are written but not yet read. */
    @SuppressWarnings("UnsynchronizedOverridesSynchronized") // one thread's
    private final class Batch extends ByteArrayOutputStream {
        private final RequestBuilder request;
        private final Intent intent;
        private long bytes;
        private int index;

        Batch(RequestBuilder request, Intent intent) {
            this.request = request;
            this.intent = intent;
        }

        @Override
        public void write(byte[] json, int offset, int length) {
            bytes += length;
            if (bytes > Limits.MESSAGE_BYTES) {
                throw request.reject(Code.TOO_LARGE, "the message is over 128 MiB as JSON; split it");
            }
            if (count + length > 2L * MessageRejections.LONGEST_VALUE) {
                throw MessageRejections.tooLong(request);
            }
            super.write(json, offset, length);
        }

        void read() throws IOException {
            try (JsonParser parser = JsonMessage.factory(count).createParser(buf, 0, count)) {
                JsonEntries entries = new JsonEntries(sheet, parser, request, intent);
                for (; parser.nextToken() != null; index++) {
                    if (parser.currentToken() != JsonToken.START_OBJECT) {
                        String found = parser.isExpectedStartArrayToken() ? "a list" : Words.quote(parser.getText());
                        throw request.reject(
                                Code.MALFORMED,
                                "entry " + index + " must be a map, a record or a bean, but is " + found);
                    }
                    entries.readEntry();
                }
            } catch (StreamConstraintsException e) {
                throw JsonMessage.pastLimit(request, e);
            }
            reset();
        }
    }
}
