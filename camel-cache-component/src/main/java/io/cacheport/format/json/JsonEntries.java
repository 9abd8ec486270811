package io.cacheport.format.json;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.cacheport.format.MessageRejections;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Fault.Code;
import io.cacheport.table.Rejection;
import io.cacheport.table.RequestBuilder;
import io.cacheport.value.Json;
import io.cacheport.value.ValueException;
import io.cacheport.value.Words;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Feeds a request from JSON tokens, which come from text or from Java objects. */
public final class JsonEntries {
    /** A longer value may lie in pieces, which the parser would have to join. */
    private static final int SHORT_VALUE = 1000;

    private final Sheet sheet;
    private final JsonParser parser;
    private final RequestBuilder request;
    private final boolean keysOnly;

    public JsonEntries(Sheet sheet, JsonParser parser, RequestBuilder request, RequestBuilder.Intent intent) {
        this.sheet = sheet;
        this.parser = parser;
        this.request = request;
        this.keysOnly = intent == RequestBuilder.Intent.ENRICH;
    }

    /** Reads one object, an array of them, or one after another. */
    void readAll() throws IOException {
        JsonToken first = parser.nextToken();
        if (first == null) {
            throw MessageRejections.empty(request, "an object, or an array of objects");
        }
        if (first == JsonToken.START_ARRAY) {
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                readEntry();
            }
            if (parser.nextToken() != null) {
                throw malformed("the message goes on after its array");
            }
        } else {
            do {
                readEntry();
            } while (parser.nextToken() != null);
        }
    }

    /** Reads the entry whose first token the parser is at. */
    public void readEntry() throws IOException {
        if (parser.currentToken() != JsonToken.START_OBJECT) {
            Rejection rejection =
                    malformed("an entry must be an object, but there is " + Words.quote(parser.getText()));
            parser.skipChildren(); // nesting past the limit is the graver fault
            throw rejection;
        }
        // Most entries give their fields in the sheet's order, and a name that is expected needs no looking up.
        List<Field> fields = sheet.fields();
        for (int position = 0; ; ) {
            Field expected = fields.get(position < fields.size() ? position : 0);
            boolean asExpected = parser.nextFieldName(expected.jsonName());
            if (parser.currentToken() != JsonToken.FIELD_NAME) {
                break;
            }
            Field field = asExpected && !keysOnly ? request.field(expected) : named(parser.currentName());
            if (field != null) {
                position = field.position() + 1;
                readValue(field, parser.nextToken());
            } else if (parser.currentToken() == JsonToken.FIELD_NAME) {
                parser.nextToken();
            }
            parser.skipChildren();
        }
        request.endEntry();
    }

    /** Returns the field whose value comes next. With none, the value is of no use, or has been read as a control's. */
    private @Nullable Field named(String name) throws IOException {
        return (keysOnly ? !isKey(name) : name.startsWith("$") && readControl(name)) ? null : request.field(name);
    }

    private boolean isKey(String name) {
        Field field = sheet.field(name);
        return field != null && field.isKey();
    }

    private void readValue(Field field, JsonToken token) throws IOException {
        if (token == JsonToken.VALUE_NULL) {
            return;
        }
        if (field.type() == FieldType.JSON) {
            boolean notGiven = token == JsonToken.VALUE_STRING && parser.getTextLength() == 0;
            request.value(field, notGiven ? "" : Json.text(parser));
        } else if (token.isStructStart()) {
            String found = token == JsonToken.START_ARRAY ? "a list" : "an object";
            request.invalid(field, ValueException.invalid("must be one " + field.type() + " value, but is " + found));
        } else if (field.type() == FieldType.STRING && token.isNumeric()) {
            readNumberAsText(field);
        } else if (parser.getTextLength() <= SHORT_VALUE) {
            request.value(field, parser.getTextCharacters(), parser.getTextOffset(), parser.getTextLength());
        } else {
            request.value(field, parser.getText());
        }
    }

    private void readNumberAsText(Field field) throws IOException {
        try {
            Json.checkNumber(parser.getText());
            request.value(field, parser.getText());
        } catch (ValueException e) {
            request.invalid(field, e);
        }
    }

    /** Reads {@code $all}, {@code $match} or {@code $unset}, and returns whether it was one of them. */
    private boolean readControl(String name) throws IOException {
        String control = Words.fold(name);
        if (!RequestBuilder.CONTROLS.contains(control)) {
            return false;
        }
        if (request.control(control)) {
            JsonToken token = parser.nextToken();
            switch (control) {
                case "$all" -> readFlag(control, token, request::all);
                case "$match" -> readFlag(control, token, request::match);
                default -> readUnset(token);
            }
        }
        return true;
    }

    private void readFlag(String name, JsonToken token, Runnable set) throws IOException {
        if (token == JsonToken.VALUE_TRUE) {
            set.run();
        } else if (token != JsonToken.VALUE_FALSE && token != JsonToken.VALUE_NULL) {
            request.fault(
                    Code.INVALID_VALUE,
                    name,
                    Words.quote(name) + " must be true or false, without quotes, but is "
                            + Words.quote(parser.getText()));
        }
    }

    private void readUnset(JsonToken token) throws IOException {
        boolean valid = token == JsonToken.START_ARRAY || token == JsonToken.VALUE_NULL;
        while (token == JsonToken.START_ARRAY && parser.nextToken() != JsonToken.END_ARRAY) {
            if (parser.currentToken() == JsonToken.VALUE_STRING) {
                request.unset(parser.getText());
            } else {
                valid = false;
                parser.skipChildren();
            }
        }
        if (!valid) {
            request.fault(
                    Code.INVALID_VALUE, "$unset", "\"$unset\" must be a list of field names, such as [\"stock\"]");
        }
    }

    private Rejection malformed(String what) {
        JsonLocation at = parser.currentTokenLocation();
        return MessageRejections.malformed(request, at.getLineNr(), at.getColumnNr(), what);
    }
}
