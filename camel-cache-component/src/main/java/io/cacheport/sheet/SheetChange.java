package io.cacheport.sheet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cacheport.value.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A server's sheet beside the one that its cluster runs. It may add data fields and change the threshold. How input
 * is read, a source, a loader's endpoint, descriptions and the order of data fields are each server's own business.
 *
 * @param running the cluster's sheet
 * @param offered the server's sheet
 */
public record SheetChange(Sheet running, Sheet offered) {

    /** Returns the differences that rule the offered sheet out, a line each. */
    public List<String> conflicts() {
        List<String> conflicts = new ArrayList<>();
        compare(conflicts, "kind", Sheet::kind);
        compare(conflicts, "scope", Sheet::scope);
        compare(conflicts, "persist", Sheet::isPersistent);
        compare(conflicts, "shards", Sheet::shards);
        compare(conflicts, "update", Sheet::update);
        compare(conflicts, "expire.afterWrite", Sheet::expireAfterWrite);
        compare(conflicts, "expire.afterAccess", Sheet::expireAfterAccess);
        compare(conflicts, "checks", sheet -> sheet.json().get("checks"));
        compare(conflicts, "version", sheet -> sheet.json().get("version"));
        compare(conflicts, "loader.rememberMisses", sheet -> sheet.loading().rememberMisses());
        compare(conflicts, "loader.refreshAfter", sheet -> sheet.loading().refreshAfter());
        compare(conflicts, "loader.staleIfError", sheet -> sheet.loading().staleIfError());
        compare(conflicts, "the key", sheet -> sheet.keyFields().toString());
        compare(
                conflicts,
                "the order of computed fields",
                sheet -> sheet.formulas().stream()
                        .map(formula -> formula.field().name())
                        .filter(name -> running.field(name) != null && offered.field(name) != null)
                        .toList());
        for (Field field : running.fields()) {
            compare(
                    conflicts,
                    "field " + Words.quote(field.name()),
                    sheet -> describe(sheet, sheet.field(field.name())));
        }
        return conflicts;
    }

    private void compare(List<String> conflicts, String what, Function<Sheet, @Nullable Object> part) {
        Object ours = part.apply(offered);
        Object theirs = part.apply(running);
        if (!Objects.equals(ours, theirs)) {
            conflicts.add(what + " is " + show(ours) + " here, but " + show(theirs) + " in the cluster");
        }
    }

    private static @Nullable String describe(Sheet sheet, @Nullable Field field) {
        if (field == null) {
            return null;
        }
        JsonNode json = sheet.json().path("fields").get(field.position());
        return field.type()
                + (field.compute() == null ? "" : " computed as " + field.compute())
                + Stream.of("ignoreCase", "match", "until", "truncate", "index")
                        .filter(member -> json.path(member).asBoolean(json.has(member)))
                        .map(member -> " with " + member + " " + json.get(member))
                        .collect(Collectors.joining());
    }

    private static String show(@Nullable Object value) {
        return value == null ? "absent" : value instanceof Enum<?> constant ? Words.of(constant) : value.toString();
    }

    /** Returns the offered sheet with every running field in its old place, and the new ones after them. */
    public Sheet merged() {
        ObjectNode json = offered.json().deepCopy();
        JsonNode offeredFields = offered.json().path("fields");
        if (offeredFields.isArray()) {
            ArrayNode fields = running.json().path("fields").deepCopy();
            offered.fields().stream()
                    .filter(field -> running.field(field.name()) == null)
                    .forEach(field -> fields.add(offeredFields.get(field.position())));
            json.set("fields", fields);
        }
        return SheetReader.read(SheetText.of(json).withLiteralPaths(), offered.location());
    }
}
