package io.cacheport.sheet;

import com.fasterxml.jackson.databind.JsonNode;
import io.cacheport.value.ValueException;
import io.cacheport.value.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads what a sheet's fields say of {@code match}, {@code until}, {@code through} and {@code index}. */
record LookupsReader(SheetText sheet, List<Field> fields) {
    Lookups read() {
        List<Field> wildcards = new ArrayList<>();
        Matching.Nearest nearest = null;
        List<Field> indexed = new ArrayList<>();
        List<Field> unique = new ArrayList<>();
        for (Field field : fields) {
            String at = "/fields/" + field.position();
            Matching.Kind kind = kind(field, at);
            Field end = end(field, kind, at);
            if (kind == Matching.Kind.WILDCARD) {
                wildcards.add(field);
            } else if (kind != null && nearest == null) {
                nearest = new Matching.Nearest(
                        field, kind, end, sheet.json().at(at).has("through"));
            } else if (kind != null && nearest != null) {
                sheet.fault(
                        at + "/match",
                        "is for one key field, and "
                                + Words.quote(nearest.field().name())
                                + " has it; take one out. Only \"wildcard\" can be on several");
            }
            JsonNode index = sheet.json().at(at + "/index");
            if (index.asBoolean() || index.isTextual()) {
                checkIndex(field, at + "/index", index.isTextual());
                indexed.add(field);
            }
            if (index.isTextual()) {
                unique.add(field);
            }
        }
        Matching matching =
                wildcards.isEmpty() && nearest == null ? null : new Matching(List.copyOf(wildcards), nearest);
        return new Lookups(matching, List.copyOf(indexed), List.copyOf(unique));
    }

    private void checkIndex(Field field, String at, boolean unique) {
        if (field.isKey() || field.type() == FieldType.JSON || field.type() == FieldType.XML) {
            sheet.fault(
                    at,
                    field.isKey()
                            ? "is for data fields; any part of the key can be looked up without it"
                            : "is not for json and xml fields; take it out");
        }
        if (unique) {
            needOneShard(at);
        }
    }

    private void needOneShard(String at) {
        if (sheet.json().path("shards").asInt() > 1) {
            sheet.fault(at, "needs one shard; take it out, or take out \"shards\"");
        }
    }

    private Matching.@Nullable Kind kind(Field field, String at) {
        String word = sheet.json().at(at + "/match").asText();
        Matching.Kind kind = Arrays.stream(Matching.Kind.values())
                .filter(each -> Words.of(each).equals(word))
                .findAny()
                .orElse(null);
        if (kind == null) {
            return null;
        }
        FieldType needed = kind == Matching.Kind.PREFIX || kind == Matching.Kind.WILDCARD
                ? FieldType.STRING
                : kind == Matching.Kind.NETWORK ? FieldType.IP : field.type();
        if (!field.isKey() || field.type() != needed) {
            sheet.fault(
                    at + "/match",
                    "is for a key field" + (field.type() == needed ? "" : " of the type " + needed)
                            + "; take it out, or change the field");
        }
        if (sheet.json().has("loader")) {
            sheet.fault(at + "/match", Matching.TAKES_NO_LOADER);
        }
        return kind;
    }

    /** Returns the data field that ends a field's range, if it names one. */
    private @Nullable Field end(Field start, Matching.@Nullable Kind kind, String at) {
        Field until = sheet.read(at + "/until", name -> endNamed(name, start, kind));
        Field through = sheet.read(at + "/through", name -> endNamed(name, start, kind));
        if (until != null && through != null) {
            sheet.fault(at + "/through", "can't go with \"until\", as a range has one end; take one of them out");
        }
        return through != null ? through : until;
    }

    private Field endNamed(String name, Field start, Matching.@Nullable Kind kind) {
        if (kind != Matching.Kind.FLOOR) {
            throw ValueException.invalid("is for a field with \"match\": \"floor\"; add that, or take it out");
        }
        if (sheet.json().at("/fields/" + start.position()).has("truncate")) {
            throw ValueException.invalid(
                    "can't go with \"truncate\", which would move a time back into a range that has ended; take one of them out");
        }
        return fields.stream()
                .filter(end -> end.isNamed(name) && !end.isKey() && end.type() == start.type())
                .findAny()
                .orElseThrow(
                        () -> ValueException.expected("the name of a data field of the type " + start.type(), name));
    }
}
