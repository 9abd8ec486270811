package io.cacheport.sheet;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.Error;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import io.cacheport.value.Words;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Validates a sheet against {@code cache.schema.json}, and rewords the validator's findings so that they name the mend.
 */
final class SheetSchema {
    private static final JsonNode DOCUMENT = load();
    private static final Schema SCHEMA =
            SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_7).getSchema(DOCUMENT);
    private static final Map<String, String> TYPES = Map.of(
            "object", "an object",
            "array", "a list",
            "string", "text in quotes",
            "integer", "a whole number",
            "boolean", "true or false");

    private SheetSchema() {}

    private static JsonNode load() {
        try (var in = SheetSchema.class.getResourceAsStream("cache.schema.json")) {
            // These two keywords are for editors, and the validator would warn of them.
            return ((ObjectNode) SheetText.MAPPER.readTree(in)).remove(List.of("allowComments", "allowTrailingCommas"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static void check(SheetText sheet) {
        SCHEMA.validate(sheet.json()).forEach(error -> explain(error, sheet));
    }

    @SuppressWarnings("JavaLangClash") // the validator's own name for a finding
    private static void explain(Error error, SheetText sheet) {
        JsonPointer at = JsonPointer.compile(error.getInstanceLocation().toString());
        JsonNode rule = DOCUMENT.at(error.getEvaluationPath().getParent().toString());
        JsonNode value = sheet.json().at(at);
        String shown = shown(at, value);
        JsonNode bound = rule.path(error.getKeyword());
        String text = switch (error.getKeyword()) {
            case "additionalProperties" -> {
                at = at.appendProperty(error.getProperty());
                List<String> members = rule.path("properties")
                        .propertyStream()
                        .map(Map.Entry::getKey)
                        .toList();
                yield "is not known; " + Words.didYouMean(error.getProperty(), members);
            }
            case "required" ->
                "needs " + Words.quote(error.getProperty()) + ". "
                        + description(rule.path("properties").path(error.getProperty()));
            case "enum" -> {
                List<String> choices = bound.valueStream().map(JsonNode::asText).toList();
                yield "is " + shown + "; " + Words.didYouMean(value.asText(), choices) + " It is one of "
                        + String.join(", ", choices);
            }
            case "type" ->
                "must be "
                        + (bound.isArray() ? bound.valueStream() : Stream.of(bound))
                                .map(type -> TYPES.get(type.asText()))
                                .collect(Collectors.joining(" or "))
                        + ", but is " + shown + ". " + description(rule);
            case "minimum" -> "must be at least " + bound + ", but is " + shown;
            case "maximum" -> "must be at most " + bound + ", but is " + shown;
            case "maxLength" -> "must be at most " + bound + " characters long";
            default -> "can't be " + shown + ". " + description(rule);
        };
        sheet.fault(at.toString(), text);
    }

    private static String shown(JsonPointer at, JsonNode value) {
        if (value.isContainerNode()) {
            return value.isArray() ? "a list" : "an object";
        }
        if (at.toString().matches("(?s)/(source|loader)/headers.*")) {
            return "this value (not shown, as it may be a secret)";
        }
        return value.isTextual() && at.toString().matches("/(source|loader)(/uri)?")
                ? "this text (not shown, as it may hold a password)"
                : value.toString();
    }

    private static String description(JsonNode rule) {
        return rule.path("description").asText();
    }
}
