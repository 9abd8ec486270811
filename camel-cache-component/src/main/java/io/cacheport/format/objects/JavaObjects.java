package io.cacheport.format.objects;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import io.cacheport.format.common.FormatOptions;
import io.cacheport.format.json.JsonMessage;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.FieldNames;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Rejection;
import io.cacheport.table.Request;
import io.cacheport.table.request.EntryShapes;
import io.cacheport.table.request.Intent;
import io.cacheport.table.request.RequestBuilder;
import io.cacheport.value.Json;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads messages that are Java objects: a map, a record or a bean, or a list of those. */
public final class JavaObjects {
    private final ObjectMapper mapper;
    private final JavaRecords records;
    private final RecordCopier copier;

    /**
     * Reads objects as this mapper does, with their annotations and the application's modules. Mapper settings that
     * would change or drop a value are ignored.
     */
    public JavaObjects(ObjectMapper application) {
        mapper = new ObjectMapper(application) {}; // copy() refuses a subclass that does not override it
        mapper.setSerializerFactory(mapper.getSerializerFactory().withAdditionalSerializers(new JdkSerializers()))
                .deactivateDefaultTyping()
                .setDefaultPropertyInclusion(JsonInclude.Include.ALWAYS)
                .disable(
                        SerializationFeature.INDENT_OUTPUT,
                        SerializationFeature.WRAP_ROOT_VALUE,
                        SerializationFeature.WRITE_SINGLE_ELEM_ARRAYS_UNWRAPPED,
                        SerializationFeature.FAIL_ON_SELF_REFERENCES,
                        SerializationFeature.CLOSE_CLOSEABLE)
                .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT, DeserializationFeature.UNWRAP_ROOT_VALUE)
                .enable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                .configure(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES, false);
        records = new JavaRecords(mapper);
        copier = new RecordCopier(mapper, records);
    }

    /** Takes objects as a message. Nothing is read yet. */
    public ObjectMessage open(Sheet sheet, Object body, FormatOptions options) {
        return new ObjectMessage(sheet, body, options, mapper, records, copier);
    }

    /** Returns a body as an entry that may have a known shape, or null if it is not a map of just fields and plain values. */
    public EntryShapes.@Nullable Candidate candidate(@Nullable Object body, FieldNames names, EntryShapes shapes) {
        if (!ObjectMessage.isPlainMap(body) || !names.paths().isEmpty()) {
            return null;
        }
        EntryShapes.Candidate entry = shapes.begin();
        for (Map.Entry<?, ?> member : ((Map<?, ?>) requireNonNull(body)).entrySet()) {
            FieldNames.Match match = member.getKey() instanceof String name ? names.match(name) : null;
            Object value = member.getValue();
            if (match == null || value == null || !entry.add(match.field(), records.plainText(match.field(), value))) {
                return null;
            }
        }
        return entry;
    }

    /**
     * Reads a request.
     *
     * @throws Rejection for anything that is wrong with the objects
     */
    public Request read(Sheet sheet, Object body, Intent intent) throws IOException {
        return open(sheet, body, FormatOptions.NONE).read(new RequestBuilder(sheet, intent));
    }

    /** Returns one value as a message in text would spell it for a field, or null if it stands for none. */
    public @Nullable String text(Field field, Object value) throws IOException {
        if (value instanceof Integer || value instanceof Long || value instanceof BigDecimal) {
            return value.toString();
        }
        String json = mapper.writeValueAsString(JdkSerializers.plain(value, field.type() == FieldType.DATE));
        try (JsonParser parser = Json.FACTORY.createParser(json)) {
            JsonToken token = parser.nextToken();
            return token == JsonToken.VALUE_NULL
                    ? null
                    : token.isStructStart() || field.type() == FieldType.JSON ? json : parser.getText();
        }
    }

    /** Returns the records of a valid JSON message with their exact numbers: a map for one object, else a list. */
    public static Object of(String json) throws IOException {
        List<Object> values = new ObjectMapper(JsonMessage.factory(Integer.MAX_VALUE))
                .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
                .readerFor(Object.class)
                .readValues(json)
                .readAll();
        return values.size() == 1 && !json.stripLeading().startsWith("[") ? values.get(0) : values;
    }
}
