package io.cacheport.camel.operation;

import static java.util.Objects.requireNonNullElse;

import io.cacheport.camel.Bodies;
import io.cacheport.camel.Port;
import io.cacheport.camel.TableParameters;
import io.cacheport.format.common.Controls;
import io.cacheport.format.common.PathTree;
import io.cacheport.format.objects.JavaObjects;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Fault;
import io.cacheport.table.Rejection;
import io.cacheport.table.Request;
import io.cacheport.table.request.Control;
import io.cacheport.table.request.EntryShapes;
import io.cacheport.table.request.RequestBuilder;
import io.cacheport.value.ValueException;
import io.cacheport.value.Words;
import java.io.IOException;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.Expression;
import org.apache.camel.support.LanguageSupport;
import org.apache.camel.support.builder.ExpressionBuilder;
import org.jspecify.annotations.Nullable;

/** The expressions of an endpoint's {@code key}, {@code key.FIELD}, {@code data} and {@code data.FIELD}, which make an entry of an exchange. */
public final class EntryExpressions {
    private final Sheet sheet;
    private final Map<Field, Expression> fields = new TreeMap<>(Comparator.comparingInt(Field::position));
    private final Map<Control, Expression> controls = new EnumMap<>(Control.class);
    private final List<Map.Entry<Field, Expression>> inOrder;
    private final @Nullable Expression data;

    /**
     * Reads an endpoint's options.
     *
     * @throws ValueException if they name no field, or not the fields that its port needs
     */
    EntryExpressions(EndpointOptions endpoint, TableParameters given, CamelContext context, Sheet sheet) {
        this.sheet = sheet;
        Port port = endpoint.port();
        Expression key = endpoint.keyExpression();
        if (key != null && sheet.keyFields().size() > 1) {
            throw ValueException.invalid("the key has several fields; give " + options(sheet.keyFields()));
        }
        if (key != null) {
            fields.put(sheet.keyFields().get(0), key);
        }
        given.getKeyFields().forEach((name, text) -> add("key", name, parse(context, text.toString())));
        if (!fields.isEmpty()
                && !List.of(Port.GET, Port.PUT, Port.DELETE, Port.ENRICH).contains(port)) {
            throw ValueException.invalid(
                    "a table's key is an option of get, put, delete and enrich; on " + port + ", it is in the message");
        }
        data = given.getData() == null ? null : parse(context, given.getData());
        if (data != null && port != Port.PUT) {
            throw ValueException.invalid("data is an option of put");
        }
        if (port == Port.GET && fields.isEmpty()) {
            throw ValueException.invalid("the options must give the whole key, or other fields to look up by: "
                    + options(sheet.keyFields()));
        }
        if ((!fields.isEmpty() || !given.getDataFields().isEmpty())
                && port != Port.ENRICH
                && port != Port.GET
                && !(data != null && sheet.keyFields().containsAll(fields.keySet()))
                && !fields.keySet().equals(Set.copyOf(sheet.keyFields()))) {
            throw ValueException.invalid(
                    "the options must give the whole key and no other field: " + options(sheet.keyFields()));
        }
        given.getDataFields().forEach((name, text) -> addData(name, parse(context, text.toString()), port));
        inOrder = List.copyOf(fields.entrySet());
    }

    /** Returns an option as a Simple expression. Whatever that yields is never evaluated again. */
    public static Expression parse(CamelContext context, String text) {
        Expression expression = LanguageSupport.hasSimpleFunction(text)
                ? context.resolveLanguage("simple").createExpression(text)
                : ExpressionBuilder.constantExpression(text);
        expression.init(context);
        return expression;
    }

    private static String options(List<Field> fields) {
        return fields.stream().map(field -> "key." + field.name()).collect(Collectors.joining(" and "));
    }

    private void addData(String name, Expression expression, Port port) {
        Control control = Control.named(name);
        if ((control == Control.IF && port == Port.DELETE)
                || (port == Port.PUT && (control == Control.IF || control == Control.TTL))) {
            controls.put(control, expression);
            return;
        }
        Field field = add("data", name, expression);
        boolean isVersion =
                sheet.versioning() != null && sheet.versioning().field().equals(field);
        if (port != Port.PUT && !(port == Port.DELETE && isVersion)) {
            throw ValueException.invalid("data." + name + " is an option of put");
        }
        if (field.compute() != null) {
            throw ValueException.invalid(
                    "data." + name + " names a computed field; give the fields that it is computed from");
        }
    }

    private Field add(String option, String name, Expression expression) {
        try {
            Field field = TableOptions.field(name, sheet);
            if (fields.put(field, expression) != null) {
                throw ValueException.invalid("names a field that another option gives");
            }
            return field;
        } catch (ValueException e) {
            throw ValueException.invalid("the option " + option + "." + name + " " + e.getMessage());
        }
    }

    boolean isEmpty() {
        return fields.isEmpty() && data == null;
    }

    /** Returns the expression that gives the fields which no other option gives, if there is one. */
    @Nullable
    Expression data() {
        return data;
    }

    /** Returns the fields that they give. */
    Set<Field> fields() {
        return fields.keySet();
    }

    /**
     * Returns a request of the one entry that they make.
     *
     * @param shapes what is known of such entries, if anything
     */
    Request request(
            Supplier<RequestBuilder> rules, @Nullable EntryShapes shapes, Exchange exchange, JavaObjects objects)
            throws IOException {
        EntryShapes.Candidate entry = shapes == null || !controls.isEmpty() ? null : shapes.begin();
        @Nullable String[] texts = new String[inOrder.size()];
        for (int i = 0; i < texts.length; i++) {
            Field field = inOrder.get(i).getKey();
            texts[i] =
                    text(sheet, field, inOrder.get(i).getValue().evaluate(exchange, Object.class), exchange, objects);
            if (entry != null) {
                entry.add(field, texts[i]);
            }
        }
        Request known = entry == null ? null : entry.request();
        if (known != null) {
            return known;
        }
        Request read = read(texts, rules.get(), exchange);
        return entry == null ? read : entry.learn(read);
    }

    private Request read(@Nullable String[] texts, RequestBuilder request, Exchange exchange) {
        for (int i = 0; i < texts.length; i++) {
            String text = texts[i];
            if (text == null) {
                request.none(inOrder.get(i).getKey());
            } else {
                request.value(inOrder.get(i).getKey(), text);
            }
        }
        giveControls(exchange, request);
        request.endEntry();
        return request.build();
    }

    /** Starts the entry that {@link #data} is read into. What the other options give wins over what that holds. */
    void start(RequestBuilder request, Exchange exchange, JavaObjects objects) throws IOException {
        request.fixing(values(exchange, objects));
        giveControls(exchange, request);
    }

    /** Gives a request the key fields alone. The other options read a value, which a tombstone does not have. */
    void giveKey(RequestBuilder request, Exchange exchange, JavaObjects objects) throws IOException {
        for (Map.Entry<Field, Expression> field : fields.entrySet()) {
            String text = field.getKey().isKey()
                    ? text(sheet, field.getKey(), field.getValue().evaluate(exchange, Object.class), exchange, objects)
                    : null;
            if (text != null) {
                request.value(field.getKey(), text);
            }
        }
    }

    private void giveControls(Exchange exchange, RequestBuilder request) {
        if (!controls.isEmpty()) {
            controls.forEach((control, expression) -> Controls.read(
                    request, control, requireNonNullElse(expression.evaluate(exchange, String.class), "")));
        }
    }

    /** Returns the values that they give, with empty text for none. */
    Map<Field, String> values(Exchange exchange, JavaObjects objects) throws IOException {
        Map<Field, String> values = new HashMap<>();
        for (Map.Entry<Field, Expression> field : fields.entrySet()) {
            values.put(
                    field.getKey(),
                    requireNonNullElse(
                            text(
                                    sheet,
                                    field.getKey(),
                                    field.getValue().evaluate(exchange, Object.class),
                                    exchange,
                                    objects),
                            ""));
        }
        return values;
    }

    /** Returns the value of an expression as a message would spell it for a field. */
    static @Nullable String text(
            Sheet sheet, Field field, @Nullable Object value, Exchange exchange, JavaObjects objects)
            throws IOException {
        if (value instanceof String text) {
            return text;
        }
        if (field.type() != FieldType.JSON
                && (value instanceof Collection || value instanceof Map || value instanceof Object[])) {
            throw new Rejection(List.of(Fault.of(
                    sheet,
                    0,
                    Fault.Code.INVALID_VALUE,
                    field.name(),
                    Words.quote(field.name()) + " "
                            + PathTree.notOneValue(field, "is a list or a map").getMessage())));
        }
        Object plain = Bodies.plain(exchange, sheet, field, value);
        return plain == null ? null : plain instanceof String text ? text : objects.text(field, plain);
    }
}
