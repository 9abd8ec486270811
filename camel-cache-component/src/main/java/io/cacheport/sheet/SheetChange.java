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
 * The sheet that a table has, beside one that it is offered. This is the one place that says which changes are allowed.
 *
 * <ul>
 *   <li>A running table may gain data fields and change its threshold; see {@link #conflicts}. How input is read, a
 *       source, a loader's endpoint, descriptions and the order of data fields may differ from server to server.
 *   <li>A stored table, at a restart, may also drop data fields and change any setting but the key, the types of its
 *       fields and the number of shards; see {@link #checkForRestart}.
 * </ul>
 *
 * @param current the sheet in the cluster or the database
 * @param offered the server's sheet
 */
public record SheetChange(Sheet current, Sheet offered) {

    /** Returns the differences that rule the offered sheet out for a running table, a line each. */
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
                        .filter(name -> current.field(name) != null && offered.field(name) != null)
                        .toList());
        for (Field field : current.fields()) {
            compare(
                    conflicts,
                    "field " + Words.quote(field.name()),
                    sheet -> describe(sheet, sheet.field(field.name())));
        }
        return conflicts;
    }

    /** Whether a running table could make this change with every field staying in its place. */
    public boolean keepsLayout() {
        return conflicts().isEmpty()
                && current.fields().stream()
                        .allMatch(field ->
                                offered.fields().get(field.position()).name().equals(field.name()));
    }

    private void compare(List<String> conflicts, String what, Function<Sheet, @Nullable Object> part) {
        Object ours = part.apply(offered);
        Object theirs = part.apply(current);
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

    /** Returns the offered sheet with every current field in its old place, and the new ones after them. */
    public Sheet merged() {
        ObjectNode json = offered.json().deepCopy();
        JsonNode offeredFields = offered.json().path("fields");
        if (offeredFields.isArray()) {
            ArrayNode fields = current.json().path("fields").deepCopy();
            offered.fields().stream()
                    .filter(field -> current.field(field.name()) == null)
                    .forEach(field -> fields.add(offeredFields.get(field.position())));
            json.set("fields", fields);
        }
        return SheetReader.read(SheetText.of(json).withLiteralPaths(), offered.location());
    }

    /**
     * Checks that a restart can give the stored entries the offered sheet.
     *
     * @throws SheetException with every difference that rules the sheet out
     */
    public void checkForRestart() {
        List<String> conflicts = new ArrayList<>();
        compareStored(conflicts, "the key", key(offered), key(current));
        compareStored(conflicts, "shards", offered.shards(), current.shards());
        for (Field field : current.dataFields()) {
            Field same = offered.field(field.name());
            if (same != null) {
                compareStored(conflicts, "the type of " + Words.quote(field.name()), same.type(), field.type());
            }
        }
        for (Field dropped : dropped()) {
            offered.dataFields().stream()
                    .filter(added ->
                            current.field(added.name()) == null && Words.isNearMiss(added.name(), dropped.name()))
                    .forEach(
                            added -> conflicts.add(
                                    offered.name() + ": " + Words.quote(added.name())
                                            + " looks like a slip for the stored field " + Words.quote(dropped.name())
                                            + ", whose values would be deleted; mend the name, or if that is meant, drop the one field and add the other in separate starts"));
        }
        if (!conflicts.isEmpty()) {
            throw new SheetException(conflicts);
        }
    }

    /** Returns the current data fields that the offered sheet lacks. */
    public List<Field> dropped() {
        return current.dataFields().stream()
                .filter(field -> offered.field(field.name()) == null)
                .toList();
    }

    private void compareStored(List<String> conflicts, String what, Object ours, Object theirs) {
        if (!Words.fold(ours.toString()).equals(Words.fold(theirs.toString()))) {
            conflicts.add(offered.name() + ": " + what + " is " + ours + " here, but " + theirs
                    + " in the database, which is left as it is;"
                    + " change the sheet back, or give the cache a new name and put the old one's export into it");
        }
    }

    private static String key(Sheet sheet) {
        return sheet.keyFields().stream()
                .map(field -> {
                    JsonNode json = sheet.json().path("fields").get(field.position());
                    return field.name() + " (" + field.type() + (field.ignoresCase() ? ", ignoring case" : "")
                            + (json.has("truncate")
                                    ? ", by " + json.get("truncate").asText()
                                    : "") + ")";
                })
                .collect(Collectors.joining(" and "));
    }
}
