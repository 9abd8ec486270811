package io.cacheport.format.objects;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.SerializableString;
import com.fasterxml.jackson.core.StreamWriteConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.util.JsonGeneratorDelegate;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.node.NullNode;
import io.cacheport.format.EnrichmentData;
import io.cacheport.format.FormatOptions;
import io.cacheport.format.MessageRejections;
import io.cacheport.format.PathTree;
import io.cacheport.format.TextCollector;
import io.cacheport.format.json.JsonEntries;
import io.cacheport.format.json.JsonMessage;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.FieldNames;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Fault.Code;
import io.cacheport.table.Intent;
import io.cacheport.table.Limits;
import io.cacheport.table.Rejection;
import io.cacheport.table.Request;
import io.cacheport.table.RequestBuilder;
import io.cacheport.table.Row;
import io.cacheport.value.Json;
import io.cacheport.value.NodePath;
import io.cacheport.value.Words;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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

    private final FormatOptions options;
    private final ObjectPaths paths;

    /** The objects to enrich, kept because an iterator gives them only once. */
    private final List<@Nullable Object> kept = new ArrayList<>();

    ObjectMessage(Sheet sheet, Object body, FormatOptions options, ObjectMapper mapper, JavaRecords records) {
        this.options = options;
        this.paths = new ObjectPaths(records, requireNonNullElse(options.records(), NodePath.ROOT));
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
    public Request read(RequestBuilder request) throws IOException {
        ObjectWriter writer = mapper.writer()
                .with(SerializationFeature.FLUSH_AFTER_WRITE_VALUE)
                .withAttribute(FieldNames.class, request.names());
        Batch batch = new Batch(request);
        if (request.intent() == Intent.ENRICH) {
            paths.refuseStreams(request);
        }
        try (JsonGenerator json = WRITERS.createGenerator(batch)) {
            ObjectPaths.RecordVisitor reading = (record, around) -> {
                Object entry = entryOf(record, around, request);
                Map<String, String> renames = records.renames(request.names(), entry);
                writer.writeValue(renames.isEmpty() ? json : new Renaming(json, renames), entry);
                if (batch.size() >= BATCH_BYTES) {
                    batch.read();
                }
                return record;
            };
            Iterator<?> several = ObjectPaths.items(body);
            for (Iterator<?> all = several != null ? several : List.of(body).iterator(); all.hasNext(); ) {
                Object root = all.next();
                if (request.intent() == Intent.ENRICH) {
                    kept.add(root);
                }
                if (root == null || root instanceof NullNode || Optional.empty().equals(root)) {
                    writer.writeValue(json, null); // to be refused in its turn
                } else {
                    paths.forEachRecord(root, reading);
                }
            }
            batch.read();
        } catch (JsonProcessingException | StackOverflowError e) {
            throw unreadable(request, e); // wrappers that hold each other overflow the stack without nesting any JSON
        }
        if (request.needsRecords()) {
            paths.checkFound(request);
        }
        return request.build();
    }

    /**
     * Returns what to read an entry from. Members that give no field are left out where they may be, as they can be anything;
     * and the value of a path is put under the path, as it would be in a table.
     */
    private Object entryOf(Object record, List<Object> around, RequestBuilder request) throws IOException {
        FieldNames names = request.names();
        boolean isPlain =
                !request.takesOtherFields() || (!(record instanceof Map) && request.intent() != Intent.ENRICH);
        if (isPlain && names.paths().isEmpty()) {
            return record;
        }
        Map<Object, @Nullable Object> members = records.ofUse(names, record, request.intent() != Intent.ENRICH);
        if (names.paths().isEmpty()) {
            return members != null ? members : record;
        }
        Map<Object, @Nullable Object> entry = members != null ? members : records.allMembers(record);
        for (Map.Entry<Field, NodePath> path : names.paths().entrySet()) {
            List<@Nullable Object> values =
                    paths.values(path.getValue(), record, around, path.getKey().type() == FieldType.JSON);
            entry.entrySet().removeIf(member -> startsPath(member, path.getValue(), names));
            if (!values.isEmpty()) {
                entry.put(path.getValue().toString(), values.size() == 1 ? values.get(0) : values);
            }
        }
        return entry;
    }

    /** Whether a member is there only to hold the start of a path. */
    private boolean startsPath(Map.Entry<Object, @Nullable Object> member, NodePath path, FieldNames names) {
        if (path.steps().isEmpty() || !path.steps().get(0).equals(member.getKey()) || path.up() > 0) {
            return false;
        }
        FieldNames.Match match = names.match(path.steps().get(0));
        return match == null
                || (match.field().type() != FieldType.JSON
                        && mapper.valueToTree(member.getValue()).isContainerNode());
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
        EnrichmentData enrichment = new EnrichmentData(sheet, options, rows);
        String into = options.into();
        List<@Nullable Object> enriched = new ArrayList<>(kept.size());
        for (Object root : kept) {
            enriched.add(paths.forEachRecord(
                    requireNonNull(root),
                    (record, around) -> into == null
                            ? records.with(sheet, record, enrichment.next(), enrichment.fields())
                            : records.withIn(sheet, record, into, enrichment.next(), enrichment.fields())));
        }
        return kept.size() == 1 && kept.get(0) == body
                ? requireNonNull(enriched.get(0))
                : ObjectPaths.like(body, enriched);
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
    @SuppressWarnings("UnsynchronizedOverridesSynchronized") // one thread's
    private static final class Batch extends ByteArrayOutputStream {
        private final RequestBuilder request;

        private long bytes;
        private int index;

        Batch(RequestBuilder request) {
            this.request = request;
        }

        @Override
        public void write(byte[] json, int offset, int length) {
            bytes += length;
            if (bytes > Limits.MESSAGE_BYTES && request.isLimited()) {
                throw request.reject(Code.TOO_LARGE, "the message is over 128 MiB as JSON; split it");
            }
            if (count + length > 2L * MessageRejections.LONGEST_VALUE) {
                throw MessageRejections.tooLong(request);
            }
            super.write(json, offset, length);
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
