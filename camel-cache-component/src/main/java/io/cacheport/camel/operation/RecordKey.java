package io.cacheport.camel.operation;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import io.cacheport.camel.Bodies;
import io.cacheport.format.Format;
import io.cacheport.format.common.Body;
import io.cacheport.format.common.FormatOptions;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Entry;
import io.cacheport.table.Fault;
import io.cacheport.table.Rejection;
import io.cacheport.table.Request;
import io.cacheport.table.request.Intent;
import io.cacheport.table.request.OuterKey;
import io.cacheport.table.request.RequestBuilder;
import io.cacheport.value.Json;
import io.cacheport.value.NodePath;
import io.cacheport.value.ValueException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The key of a Kafka record: a JSON object of key fields, or one plain value. It is read only for an entry that lacks a
 * key field, so a key in any other form does no harm beside a value that is whole.
 */
final class RecordKey implements OuterKey {
    private static final Pattern OBJECT_START = Pattern.compile("\\s*\\{\\s*[\"}]");

    /** How Kafka Connect's JSON converter starts a key, unless its schemas are turned off. */
    private static final String CONNECT_START = "{\"schema\":{";

    private static final FormatOptions IN_PAYLOAD = FormatOptions.at(NodePath.ofRecords("/payload"));

    private final Object key;
    private final ObjectMappers mappers;

    RecordKey(Object key, ObjectMappers mappers) {
        this.key = key;
        this.mappers = mappers;
    }

    @Override
    public void complete(RequestBuilder request, List<Field> lacking) {
        try {
            String text = text(lacking.get(0));
            if (text != null
                    && text.indexOf('{') >= 0
                    && OBJECT_START.matcher(text).lookingAt()) {
                giveMembers(text, request, lacking);
            } else if (text != null) {
                givePlain(unquoted(text), request, lacking);
            }
        } catch (ValueException e) {
            request.fault(
                    Fault.Code.INVALID_VALUE,
                    lacking.get(0).name(),
                    "the record's key is bytes that are not UTF-8; give the consumer a keyDeserializer");
        } catch (IOException e) {
            throw new UncheckedIOException(e); // nothing here reads anything but memory
        }
    }

    /** Returns the key as text. A deserialised object is the JSON that it would be. */
    private @Nullable String text(Field field) throws IOException {
        if (key instanceof CharSequence text) {
            return text.toString();
        }
        if (key instanceof byte[] || key instanceof ByteBuffer) {
            byte[] bytes = RecordReader.bytes(key);
            String lenient = new String(bytes, StandardCharsets.UTF_8); // far quicker than a strict decoder
            return lenient.indexOf('\ufffd') < 0 ? lenient : Bodies.decode(bytes, StandardCharsets.UTF_8);
        }
        return mappers.javaObjects().text(field, key);
    }

    /** A plain value can stand for one field only. Of a key of several, a field with an {@code ifEmpty} is never that one. */
    private static void givePlain(String text, RequestBuilder request, List<Field> lacking) {
        List<Field> wanted = request.sheet().keyFields().size() == 1
                ? lacking
                : lacking.stream().filter(field -> field.ifEmpty() == null).toList();
        if (wanted.size() == 1) {
            request.value(wanted.get(0), text);
        }
    }

    /** Returns the content of a JSON string, and any other text as it is. */
    private static String unquoted(String text) throws IOException {
        if (!text.startsWith("\"")) {
            return text;
        }
        try (JsonParser parser = Json.FACTORY.createParser(text)) {
            String content = parser.nextToken() == JsonToken.VALUE_STRING ? parser.getText() : text;
            return parser.nextToken() == null ? content : text;
        } catch (JsonProcessingException e) {
            return text;
        }
    }

    private static void giveMembers(String json, RequestBuilder request, List<Field> lacking) throws IOException {
        Sheet sheet = request.sheet();
        Request read;
        try {
            read = Format.JSON
                    .open(sheet, new Body.Text(json), json.startsWith(CONNECT_START) ? IN_PAYLOAD : FormatOptions.NONE)
                    .read(new RequestBuilder(sheet, Intent.KEY, sheet.keyNames()));
        } catch (Rejection e) {
            Fault fault = e.faults().get(0);
            request.fault(fault.code(), fault.field(), "in the record's key, " + e.complaint());
            return;
        }
        Entry members = read.steps().size() == 1 ? read.steps().get(0).entry() : Entry.EMPTY;
        for (Field field : lacking) {
            String stored = members.text(field.position());
            if (stored != null) {
                request.storedValue(field, stored);
            }
        }
    }
}
