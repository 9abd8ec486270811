package io.cacheport.format.common;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.cacheport.sheet.Field;
import io.cacheport.value.Json;
import io.cacheport.value.NodePath;
import io.cacheport.value.Words;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The fields that enriching sets on a record, and the name that each has there. */
public final class EnrichedFields {
    private final List<Field> fields;
    private final Map<Field, String> otherNames;
    private final boolean isList;
    private final Map<String, Field> byName = new HashMap<>();
    private final byte[] @Nullable [] jsonMembers;

    /**
     * Takes fields in any order.
     *
     * @param otherNames the names of those that are not set under their own
     * @param isList whether a record gets a list of all its matches, each with these fields
     */
    public EnrichedFields(Collection<Field> fields, Map<Field, String> otherNames, boolean isList) {
        this.fields =
                fields.stream().sorted(Comparator.comparingInt(Field::position)).toList();
        this.otherNames = otherNames;
        this.isList = isList;
        this.jsonMembers =
                new byte[fields.stream().mapToInt(Field::position).max().orElse(0) + 1][];
        for (Field field : fields) {
            String other = otherNames.get(field);
            byName.put(nameOf(field), field);
            byName.putIfAbsent(Words.fold(nameOf(field)), field);
            jsonMembers[field.position()] =
                    other == null ? field.jsonMember() : (Json.quote(other) + ":").getBytes(UTF_8);
        }
    }

    /** Returns the fields, in the sheet's order. */
    public List<Field> all() {
        return fields;
    }

    /** Whether a record gets a list of all its matches. */
    public boolean isList() {
        return isList;
    }

    /** Returns the name that a field is set under. */
    public String nameOf(Field field) {
        return otherNames.getOrDefault(field, field.name());
    }

    /** Whether the sender has given a field the name of an XML attribute, such as {@code @unit}. */
    public boolean isAttribute(Field field) {
        return otherNames.getOrDefault(field, "").startsWith("@");
    }

    /** Returns the field that is set under a member's name, whatever its letter case. */
    public @Nullable Field named(String member) {
        Field exact = byName.get(member);
        return exact != null ? exact : byName.get(Words.fold(member));
    }

    /** As {@link Field#jsonMember}, for the name that the field at a position is set under. */
    public byte[] jsonMember(int position) {
        return requireNonNull(jsonMembers[position]);
    }

    /** Returns them as XML reads their names, where {@code o:unit} is {@code unit}, as in a path. */
    public EnrichedFields withoutPrefixes() {
        if (otherNames.isEmpty()) {
            return this;
        }
        Map<Field, String> local = new HashMap<>(otherNames);
        local.replaceAll((field, name) ->
                NodePath.of(name).withoutPrefixes().steps().get(0).name());
        return new EnrichedFields(fields, local, isList);
    }
}
