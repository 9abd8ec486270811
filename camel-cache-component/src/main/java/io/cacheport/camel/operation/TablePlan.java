package io.cacheport.camel.operation;

import io.cacheport.camel.MessageOption;
import io.cacheport.camel.Port;
import io.cacheport.camel.TableParameters;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Action;
import io.cacheport.table.EntryMap;
import io.cacheport.table.Fault;
import io.cacheport.table.Rejection;
import io.cacheport.table.Row;
import io.cacheport.table.request.EntryShapes;
import io.cacheport.value.ValueException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.camel.CamelContext;
import org.apache.camel.Message;
import org.jspecify.annotations.Nullable;

/**
 * What an endpoint's options make of a table's sheet. It is worked out at start-up, so that a wrong option stops that.
 *
 * @param field the field whose value is the result, in place of the entry
 * @param shapes those of the messages that give no option of their own
 */
public record TablePlan(
        Sheet sheet,
        EndpointOptions endpoint,
        EntryExpressions expressions,
        TableOptions options,
        @Nullable Field field,
        Defaults defaults,
        EntryShapes shapes) {
    private static final MessageOption[] MESSAGE_OPTIONS = MessageOption.values();

    /** No sender reaches get, so a header that is not for it is meant for a later step. */
    private static final MessageOption[] OPTIONS_OF_GET = Stream.of(MESSAGE_OPTIONS)
            .filter(option -> option.ports().contains(Port.GET))
            .toArray(MessageOption[]::new);

    /**
     * Reads an endpoint's options.
     *
     * @throws IllegalArgumentException if one is wrong
     */
    public static TablePlan of(EndpointOptions endpoint, TableParameters given, CamelContext context, Sheet sheet) {
        try {
            EntryExpressions expressions = new EntryExpressions(endpoint, given, context, sheet);
            Port port = endpoint.port();
            String field = given.getField();
            TableOptions options = TableOptions.read(given.given(), sheet, port, expressions.fields());
            Field result = field == null ? null : named(field, sheet);
            TablePlan plan = new TablePlan(
                    sheet,
                    endpoint,
                    expressions,
                    options,
                    result,
                    new Defaults(port, given, options, result, context, sheet),
                    new EntryShapes(sheet));
            if (field != null && !plan.makesItsEntry()) {
                throw ValueException.invalid("the option field is for get, and for put and delete with a key");
            }
            return plan;
        } catch (ValueException e) {
            throw new IllegalArgumentException(sheet.name() + ": " + e.getMessage(), e);
        }
    }

    private static Field named(String name, Sheet sheet) {
        try {
            return TableOptions.field(name, sheet);
        } catch (ValueException e) {
            throw ValueException.invalid("the option field " + e.getMessage());
        }
    }

    Port port() {
        return endpoint.port();
    }

    /** Whether the options make the one entry, so that the body is not read unless they name it. */
    boolean makesItsEntry() {
        return port() != Port.ENRICH && !expressions.isEmpty();
    }

    /**
     * Returns the options with those that a message gives in their place.
     *
     * @throws Rejection if one of those is wrong
     */
    TableOptions optionsFor(Message message) {
        if (!MessageOption.isAnyIn(message)) {
            return options;
        }
        Map<MessageOption, String> given = null;
        MessageOption[] wanted = optionsInHeaders();
        for (int i = 0; i < wanted.length; i++) {
            String text = message.getHeader(wanted[i].header(), String.class);
            if (text != null) {
                given = given != null ? given : new HashMap<>(options.given());
                given.put(wanted[i], text);
            }
        }
        try {
            return given == null ? options : TableOptions.read(given, sheet, port(), expressions.fields());
        } catch (ValueException e) {
            throw new Rejection(Fault.Code.INVALID_VALUE, sheet.name() + ": " + e.getMessage());
        }
    }

    /** Removes the headers that {@link #optionsFor} reads. */
    void useUpOptions(Message message) {
        for (MessageOption option : optionsInHeaders()) {
            message.removeHeader(option.header());
        }
    }

    private MessageOption[] optionsInHeaders() {
        return port() == Port.GET ? OPTIONS_OF_GET : MESSAGE_OPTIONS;
    }

    /** Returns what a step that makes its entry gives for its rows: the one, or a list of all that were found. */
    @Nullable
    Object result(List<Row> rows, boolean isList) {
        if (!isList) {
            return rows.isEmpty() ? null : result(rows.get(0));
        }
        List<@Nullable Object> results = new ArrayList<>(rows.size());
        for (Row row : rows) {
            if (row.action() == Action.FOUND) {
                results.add(result(row));
            }
        }
        return results;
    }

    private @Nullable Object result(Row row) {
        if (row.action() == Action.MISSED) {
            return null;
        }
        return field == null ? new EntryMap(sheet, row.entry()) : row.entry().value(field);
    }
}
