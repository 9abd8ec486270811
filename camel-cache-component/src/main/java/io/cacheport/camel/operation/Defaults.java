package io.cacheport.camel.operation;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.cacheport.camel.Port;
import io.cacheport.camel.TableParameters;
import io.cacheport.format.objects.JavaObjects;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Action;
import io.cacheport.table.Entry;
import io.cacheport.table.Fault;
import io.cacheport.table.Rejection;
import io.cacheport.table.Row;
import io.cacheport.value.Json;
import io.cacheport.value.ValueException;
import io.cacheport.value.Words;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.Expression;
import org.apache.camel.support.LanguageSupport;
import org.jspecify.annotations.Nullable;

/**
 * The values that stand in after a miss, or for a field that an entry lacks. An endpoint's are expressions, which are
 * evaluated only if they are needed. A message's are plain text.
 */
public final class Defaults {
    private final Sheet sheet;
    private final Map<Field, Expression> expressions = new HashMap<>();

    /**
     * Reads an endpoint's {@code default} and {@code default.FIELD}.
     *
     * @param result the field whose value is the result, if any
     * @throws ValueException if one is not for this port or for a field of the result, or is a value that does not fit
     */
    Defaults(
            Port port,
            TableParameters given,
            TableOptions options,
            @Nullable Field result,
            CamelContext context,
            Sheet sheet) {
        this.sheet = sheet;
        String ofResult = given.getDefault();
        if (ofResult != null) {
            if (port != Port.GET || result == null) {
                throw ValueException.invalid("the option default is for get with field; on enrich, give default.FIELD");
            }
            add(result, ofResult, context);
        }
        given.getDefaultFields().forEach((name, text) -> {
            if (port != Port.ENRICH) {
                throw ValueException.invalid(
                        "default." + name + " is an option of enrich; on get, give field and default");
            }
            add(field(name, options.format().fieldsOf(sheet).all(), sheet), text.toString(), context);
        });
    }

    private void add(Field field, String text, CamelContext context) {
        if (!LanguageSupport.hasSimpleFunction(text)) {
            stored(field, text);
        }
        expressions.put(field, EntryExpressions.parse(context, text));
    }

    private static Field field(String name, List<Field> wanted, Sheet sheet) {
        try {
            Field field = TableOptions.field(name, sheet);
            if (!wanted.contains(field)) {
                throw ValueException.invalid("is for a field that is not set; name it in the option fields");
            }
            return field;
        } catch (ValueException e) {
            throw ValueException.invalid("the option default." + name + " " + e.getMessage());
        }
    }

    /** Blank text is a default like any other, even for a key field. */
    private static @Nullable String stored(Field field, String text) {
        try {
            return field.type() == FieldType.STRING && text.isBlank() ? text : field.read(text);
        } catch (ValueException e) {
            throw ValueException.invalid("the default of " + Words.quote(field.name()) + " " + e.getMessage());
        }
    }

    /**
     * Reads the defaults that a message brings.
     *
     * @param wanted the fields that are set
     * @throws ValueException if they are no JSON object of values for those fields
     */
    static Entry ofMessage(String json, List<Field> wanted, Sheet sheet) {
        @Nullable String[] values = new String[sheet.fields().size()];
        try (JsonParser parser = Json.FACTORY.createParser(json)) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                throw noObject(json);
            }
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                Field field = field(name, wanted, sheet);
                JsonToken value = parser.nextToken();
                if (value.isStructStart()) {
                    throw noObject(json);
                }
                values[field.position()] = value == JsonToken.VALUE_NULL ? null : stored(field, parser.getText());
            }
            if (parser.nextToken() != null) {
                throw noObject(json);
            }
        } catch (IOException e) {
            throw noObject(json);
        }
        return Entry.of(values);
    }

    private static ValueException noObject(String json) {
        return ValueException.invalid(
                "the option defaults must be a JSON object of plain values, such as {\"unit\":\"PCE\"}, but is "
                        + Words.quote(json));
    }

    /**
     * Returns the rows of a lookup with the defaults in them. Unless the result is a list, each record that has no
     * match gets a {@code found} row of the defaults alone.
     *
     * @param records how many records were looked up, or lacked a field for it
     */
    List<Row> fill(List<Row> rows, int records, TableOptions options, Exchange exchange, JavaObjects objects)
            throws IOException {
        if (expressions.isEmpty() && options.defaults().size() == 0) {
            return rows;
        }
        List<Row> found = new ArrayList<>(rows.size());
        for (int index = 0, next = 0; index < records; index++) {
            int first = next;
            next = Search.endOfRecord(rows, first, index);
            if (next > first && rows.get(first).action() == Action.FOUND) {
                found.addAll(rows.subList(first, next));
            } else if (!options.search().matchesAll()) {
                found.add(new Row(index, Action.FOUND, Entry.EMPTY));
            }
        }
        Entry defaults = options.defaults();
        for (Map.Entry<Field, Expression> each : expressions.entrySet()) {
            int position = each.getKey().position();
            if (!defaults.has(position) && anyLacks(found, position)) {
                @Nullable String[] values = new String[position + 1];
                values[position] = evaluate(each.getKey(), each.getValue(), exchange, objects);
                defaults = defaults.over(Entry.of(values));
            }
        }
        for (int i = 0; i < found.size(); i++) {
            found.set(
                    i,
                    new Row(
                            found.get(i).index(),
                            Action.FOUND,
                            found.get(i).entry().over(defaults)));
        }
        return found;
    }

    private static boolean anyLacks(List<Row> rows, int position) {
        for (Row row : rows) {
            if (!row.entry().has(position)) {
                return true;
            }
        }
        return false;
    }

    private @Nullable String evaluate(Field field, Expression expression, Exchange exchange, JavaObjects objects)
            throws IOException {
        String text =
                EntryExpressions.text(sheet, field, expression.evaluate(exchange, Object.class), exchange, objects);
        try {
            return text == null ? null : stored(field, text);
        } catch (ValueException e) {
            throw new Rejection(List.of(
                    new Fault(null, Fault.Code.INVALID_VALUE, field.name(), sheet.name() + ": " + e.getMessage())));
        }
    }
}
