package io.cacheport.format.common;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.FieldType;
import io.cacheport.table.Fault;
import io.cacheport.table.request.Control;
import io.cacheport.table.request.RequestBuilder;
import io.cacheport.value.Json;
import io.cacheport.value.Spans;
import io.cacheport.value.ValueException;
import io.cacheport.value.Words;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the value of a control from its text. Where that is an object, every format spells it in JSON. */
public final class Controls {
    private static final List<String> SET = List.of("true", "t", "yes", "y", "1");
    private static final List<String> NOT_SET = List.of("false", "f", "no", "n", "0");

    private Controls() {}

    /** Gives the entry under way any control but {@code $unset}, whose names each format lists in its own way. */
    public static void read(RequestBuilder request, Control control, String text) {
        String word = Words.fold(text);

        if (word.isEmpty() || (control.isFlag() && NOT_SET.contains(word))) {
            return;
        }
        try {
            if (control == Control.TTL) {
                request.lastFor(Spans.parse(text.strip()));
            } else if (control == Control.WHERE) {
                request.where(members(request, text, "an object such as {\"email\": \"a@example.org\"}"));
            } else if (control == Control.IF && (word.equals("absent") || word.equals("present"))) {
                request.onlyIf(word.equals("present"), Map.of());
            } else if (control == Control.IF) {
                request.onlyIf(true, members(request, text, "absent, present, or an object such as {\"stock\": 3}"));
            } else if (!SET.contains(word)) {
                throw ValueException.expected("true or false", text);
            }
            request.set(control);
        } catch (ValueException e) {
            request.fault(
                    Fault.Code.INVALID_VALUE,
                    control.toString(),
                    Words.quote(control.toString()) + " " + e.getMessage());
        }
    }

    private static Map<String, @Nullable String> members(RequestBuilder request, String json, String expected) {
        Map<String, @Nullable String> members = new LinkedHashMap<>();
        try (JsonParser parser = Json.FACTORY.copy().createParser(json)) {
            boolean valid = parser.nextToken() == JsonToken.START_OBJECT;
            for (String name = parser.nextFieldName(); valid && name != null; name = parser.nextFieldName()) {
                JsonToken token = parser.nextToken();
                Field field = request.sheet().field(name);
                boolean isJson = field != null && field.type() == FieldType.JSON;
                valid = (isJson || !token.isStructStart()) && !members.containsKey(name);
                members.put(name, token == JsonToken.VALUE_NULL ? null : isJson ? Json.text(parser) : parser.getText());
            }
            if (valid && parser.nextToken() == null) {
                return members;
            }
        } catch (IOException e) {
            throw ValueException.expected(expected, json);
        }
        throw ValueException.expected(expected, json);
    }
}
