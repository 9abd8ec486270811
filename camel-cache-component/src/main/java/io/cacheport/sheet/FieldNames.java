package io.cacheport.sheet;

import io.cacheport.value.NodePath;
import io.cacheport.value.Words;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Which field each name in a message gives, and which fields lie at the end of a longer path. */
public final class FieldNames {
    /**
     * How well a name fits a field. Where an entry has two names for one field, the name with the later constant wins.
     */
    public enum Fit {
        /** The field's own name, in another case. */
        NAME_IN_OTHER_CASE,
        /** The field's {@code from} name, in another case. */
        FROM_IN_OTHER_CASE,
        /** The field's own name. */
        NAME,
        /** The field's {@code from} name or path. */
        FROM;

        /** Whether the sheet or the message said where the field comes from. */
        public boolean isFrom() {
            return this == FROM || this == FROM_IN_OTHER_CASE;
        }
    }

    /** A field, and how well a name fits it. */
    public record Match(Field field, Fit fit) {}

    private static final Pattern NAME_IN_PARTS = Pattern.compile("\\.?([^.\\[]++)(\\.[^.\\s].*|\\[-?\\d*].*)");

    private final Map<String, Match> exact = new HashMap<>();
    private final Map<String, Match> folded = new HashMap<>();
    private final Map<Field, NodePath> paths = new LinkedHashMap<>();
    private final Map<Field, NodePath> otherNames = new LinkedHashMap<>();
    private final Map<String, Field> byFirstPart = new HashMap<>();
    private final List<Field> byOwnName;
    private final List<Field> fields;

    /**
     * Gathers the names of some fields.
     *
     * @param joined the fields that only a given path fills, and not their own names
     */
    public FieldNames(List<Field> fields, Map<Field, NodePath> joined) {
        for (Field field : fields) {
            if (!joined.containsKey(field)) {
                add(field.name(), field, Fit.NAME, Fit.NAME_IN_OTHER_CASE);
                NodePath from = field.from();
                if (from != null) {
                    add(field, from);
                }
            }
        }
        joined.forEach(this::add);
        this.fields = List.copyOf(fields);
        byOwnName = fields.stream()
                .filter(field -> new Match(field, Fit.NAME).equals(exact.get(field.name())))
                .toList();
    }

    /** Returns the name that stands for a path. A table has no depth, so there a path is just the name of a column. */
    static String nameOf(NodePath path) {
        return path.isName() ? path.steps().get(0).name() : path.toString();
    }

    private void add(Field field, NodePath path) {
        add(nameOf(path), field, Fit.FROM, Fit.FROM_IN_OTHER_CASE);
        if (!path.isName()) {
            paths.put(field, path);
            return;
        }
        otherNames.put(field, path);
        Matcher parts = NAME_IN_PARTS.matcher(nameOf(path));
        if (parts.matches()) {
            byFirstPart.put(parts.group(1), field);
        }
    }

    private void add(String name, Field field, Fit same, Fit inOtherCase) {
        exact.put(name, new Match(field, same));
        folded.put(Words.fold(name), new Match(field, inOtherCase));
    }

    /**
     * Returns the field that a name gives, whatever its letter case and surrounding spaces. An attribute's name starts
     * with {@code @}.
     */
    public @Nullable Match match(String name) {
        Match match = exact.get(name);
        return match != null ? match : folded.get(Words.fold(name));
    }

    /** Returns the fields that come from deeper in a record, or from outside it. */
    public Map<Field, NodePath> paths() {
        return paths;
    }

    /** Returns the fields that come from a record's own member of another name. */
    public Map<Field, NodePath> otherNames() {
        return otherNames;
    }

    /** Returns the name or path that a message is expected to give a field under. */
    public String nameOf(Field field) {
        NodePath path = paths.getOrDefault(field, otherNames.get(field));
        return path == null ? field.name() : nameOf(path);
    }

    /** Returns the field whose other name would start at this member if it were a path, as {@code a.b} and {@code a[0]} at {@code a}. */
    public @Nullable Field startingAt(String member) {
        return byFirstPart.isEmpty() ? null : byFirstPart.get(member);
    }

    /** Returns the fields that their own names give, in the sheet's order. */
    public List<Field> byOwnName() {
        return byOwnName;
    }

    /** Returns the fields that have names here. */
    public List<Field> fields() {
        return fields;
    }
}
