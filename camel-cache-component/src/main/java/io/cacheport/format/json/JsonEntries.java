package io.cacheport.format.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.cacheport.format.common.Controls;
import io.cacheport.format.common.PathTree;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.FieldNames;
import io.cacheport.sheet.FieldType;
import io.cacheport.table.Fault.Code;
import io.cacheport.table.request.Control;
import io.cacheport.table.request.RequestBuilder;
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

    private final JsonParser parser;
    private final RequestBuilder request;
    private final PathTree paths;
    private final @Nullable RecordEnds ends;

    private final NameOrder names;

    /** Takes the paths that start in a record. */
    public JsonEntries(JsonParser parser, RequestBuilder request, PathTree paths) {
        this(parser, request, paths, null);
    }

    /** Also tells where each record ends. */
    JsonEntries(JsonParser parser, RequestBuilder request, PathTree paths, @Nullable RecordEnds ends) {
        this.ends = ends;
        this.parser = parser;
        this.request = request;
        this.paths = paths;
        List<Field> byOwnName =
                paths.hasChildren() ? List.of() : request.names().byOwnName();
        this.names = new NameOrder(byOwnName);
        if (ends != null) {
            byOwnName.forEach(field -> ends.member(field.name()));
        }
    }

    /** Gives the request the members of the object that the parser is at the start of. */
    public void readMembers() throws IOException {
        for (NameOrder.Name name = names.next(parser); name != null; name = names.next(parser)) {
            Field field = name.field != null
                    ? request.field(name.field, FieldNames.Fit.NAME)
                    : name.isOfNoUse ? null : named(name);
            if (field != null) {
                readValue(field, parser.nextToken());
            } else if (parser.currentToken() == JsonToken.FIELD_NAME) {
                parser.nextToken();
            }
            parser.skipChildren();
        }
        if (ends != null) {
            ends.end(parser.currentTokenLocation().getCharOffset());
        }
    }

    /** Returns the field whose value comes next, or null if the value is not needed or has been read here. */
    private @Nullable Field named(NameOrder.Name known) throws IOException {
        String name = known.text();
        PathTree deeper = paths.child(name);
        if (ends != null) {
            ends.member(name);
            known.isOfNoUse =
                    deeper == null && !name.startsWith("@") && request.names().match(name) == null;
        }
        Control control = deeper == null ? request.control(name) : null;
        if (deeper != null) {
            parser.nextToken();
            new JsonNodes(parser, request).collect(name, deeper, found -> found.giveTo(request));
        } else if (control != null) {
            readControl(control, parser.nextToken());
        }
        return deeper == null && control == null ? request.field(name) : null;
    }

    private void readValue(Field field, JsonToken token) throws IOException {
        if (token == JsonToken.VALUE_NULL) {
            request.none(field);
        } else if (field.type() == FieldType.JSON) {
            boolean notGiven = token == JsonToken.VALUE_STRING && parser.getTextLength() == 0;
            request.value(field, notGiven ? "" : Json.text(parser));
        } else if (token.isStructStart()) {
            request.invalid(
                    field, PathTree.notOneValue(field, token == JsonToken.START_ARRAY ? "is a list" : "is an object"));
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

    private void readControl(Control control, JsonToken token) throws IOException {
        if (token == JsonToken.VALUE_NULL) {
            return;
        }
        if (control == Control.UNSET) {
            readUnset(token);
        } else if (control.isFlag() && !token.isBoolean()) {
            request.fault(
                    Code.INVALID_VALUE,
                    control.toString(),
                    Words.quote(control.toString()) + " must be true or false, without quotes, but is "
                            + Words.quote(parser.getText()));
        } else {
            Controls.read(request, control, token.isStructStart() ? Json.text(parser) : parser.getText());
        }
    }

    private void readUnset(JsonToken token) throws IOException {
        request.set(Control.UNSET);
        boolean valid = token == JsonToken.START_ARRAY;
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
}
