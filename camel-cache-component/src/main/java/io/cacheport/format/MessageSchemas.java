package io.cacheport.format;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cacheport.format.xml.XmlNames;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Action;
import io.cacheport.table.Fault;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;

/**
 * Describes a table's requests and replies, for mapping tools. A schema has each value in its one plain spelling; the
 * cache takes more, such as {@code "42"} for an int.
 */
public final class MessageSchemas {
    private final ObjectMapper mapper = new ObjectMapper();
    private final Sheet sheet;
    private final JsonNode declared;

    /**
     * Describes the messages of a sheet.
     *
     * @throws IllegalArgumentException if the cache holds documents, which can be anything
     */
    public MessageSchemas(Sheet sheet) {
        if (sheet.kind() != Sheet.Kind.TABLE) {
            throw new IllegalArgumentException(sheet.name() + " holds documents of any shape, so it has no schema");
        }
        this.sheet = sheet;
        this.declared = parse(sheet.toJson()).path("fields");
    }

    /** Returns a JSON Schema that takes a request or a reply. Each alone is {@code #/$defs/request} or {@code reply}. */
    public String jsonSchema() {
        ObjectNode schema = (ObjectNode) parse(template("messages.schema.json"));
        schema.put("title", sheet.name());
        ObjectNode given = mapper.createObjectNode();
        for (Field field : sheet.fields()) {
            schema.withObject("/$defs/stored/properties").set(field.name(), value(field, false));
            given.set(field.name(), value(field, true));
        }
        schema.withObject("/$defs/entry").set("properties", given.setAll(schema.withObject("/$defs/entry/properties")));
        for (Field field : sheet.keyFields()) {
            schema.withArray("/$defs/entry/anyOf")
                    .addObject()
                    .putArray("required")
                    .add(field.name());
        }
        addAll(schema.withArray("/$defs/dataFields/items/enum"), sheet.dataFields());
        if (sheet.dataFields().isEmpty()) {
            schema.withObject("/$defs/dataFields").put("items", false); // an empty enum is no valid schema
        }
        addAll(
                schema.withArray("/$defs/row/properties/action/enum"),
                Arrays.stream(Action.values())
                        .filter(action -> action != Action.REJECTED && action != Action.CLEARED)
                        .toList());
        addAll(schema.withArray("/$defs/fault/properties/code/enum"), List.of(Fault.Code.values()));
        return schema.toPrettyString() + "\n";
    }

    private static void addAll(ArrayNode array, List<?> words) {
        words.forEach(word -> array.add(word.toString()));
    }

    private ObjectNode value(Field field, boolean inRequest) {
        ObjectNode any = mapper.createObjectNode();
        boolean iso = !inRequest || !hasFormat(field);
        ObjectNode value = switch (field.type()) {
            case STRING, XML, IP -> any.put("type", "string");
            case BOOLEAN -> any.put("type", "boolean");
            case SHORT -> integer(any, Short.MAX_VALUE);
            case INT -> integer(any, Integer.MAX_VALUE);
            case LONG -> integer(any, Long.MAX_VALUE);
            case FLOAT, DOUBLE, DECIMAL -> any.put("type", "number");
            case DATE -> iso ? any.put("type", "string").put("format", "date") : any.put("type", "string");
            case TIMESTAMP -> iso ? any.put("type", "string").put("format", "date-time") : any.put("type", "string");
            case JSON -> any;
        };
        if (inRequest && value.has("type")) {
            value.set("type", mapper.createArrayNode().add(value.get("type")).add("null"));
        }
        JsonNode description = declared.path(field.position()).get("description");
        return description == null ? value : value.set("description", description);
    }

    private static ObjectNode integer(ObjectNode value, long most) {
        return value.put("type", "integer").put("minimum", -most - 1).put("maximum", most);
    }

    /**
     * Returns an XML Schema of the {@code Cache} element, which is both request and reply.
     *
     * @param namespace the namespace of the messages, or {@code ""} for none
     */
    public String xsd(String namespace) {
        String uri = namespace.replace("&", "&amp;").replace("<", "&lt;").replace("\"", "&quot;");
        return template("messages.xsd")
                .formatted(
                        uri.isEmpty() ? "" : " xmlns=\"" + uri + "\" targetNamespace=\"" + uri + "\"",
                        elements(sheet.keyFields()),
                        elements(sheet.dataFields()));
    }

    private String elements(List<Field> fields) {
        return fields.stream()
                .map(field -> "      <xs:element name=\"%s\" type=\"%s\" minOccurs=\"0\" nillable=\"true\"/>"
                        .formatted(XmlNames.element(field.name()), xsdType(field)))
                .collect(Collectors.joining("\n"));
    }

    private String xsdType(Field field) {
        return switch (field.type()) {
            case XML -> "AnyXml";
            case JSON, IP -> "xs:string";
            case DATE -> hasFormat(field) ? "xs:string" : "xs:date";
            case TIMESTAMP -> hasFormat(field) ? "xs:string" : "xs:dateTime";
            default -> "xs:" + field.type();
        };
    }

    private boolean hasFormat(Field field) {
        return declared.path(field.position()).has("format");
    }

    private JsonNode parse(String json) {
        try {
            return mapper.readTree(json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String template(String name) {
        try (InputStream in = Objects.requireNonNull(MessageSchemas.class.getResourceAsStream(name), name)) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
