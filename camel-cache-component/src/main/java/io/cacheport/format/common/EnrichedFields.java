package io.cacheport.format.common;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.cacheport.sheet.Field;
import io.cacheport.table.Entry;
import io.cacheport.value.Json;
import io.cacheport.value.NodePath;
import io.cacheport.value.Words;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The fields that enriching sets on a record, and the name that each has there. */
public final class EnrichedFields {
    private final List<Field> fields;
    private final Map<Field, String> otherNames;
    private final boolean isList;
    private final Map<String, Field> byName = new HashMap<>();
    private final @Nullable Field[] byPosition;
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
        this.byPosition =
                new Field[fields.stream().mapToInt(Field::position).max().orElse(0) + 1];
        this.jsonMembers = new byte[byPosition.length][];
        for (Field field : fields) {
            String other = otherNames.get(field);
            byPosition[field.position()] = field;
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

    /** Whether the field at a position of the sheet is one of these. */
    boolean has(int position) {
        return position < byPosition.length && byPosition[position] != null;
    }

    /** Puts an entry's values of some of these fields into a record, as new Java objects and in the sheet's order. */
    public void putValues(Entry entry, Predicate<Field> wanted, Map<? super String, @Nullable Object> record) {
        entry.forEach(byPosition.length, (position, utf8, offset, count) -> {
            Field field = byPosition[position];
            if (field != null && wanted.test(field)) {
                record.put(nameOf(field), field.type().toJava(utf8, offset, offset + count));
            }
        });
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
