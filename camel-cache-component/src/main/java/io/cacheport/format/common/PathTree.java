package io.cacheport.format.common;

import io.cacheport.sheet.Field;
import io.cacheport.sheet.FieldNames;
import io.cacheport.sheet.FieldType;
import io.cacheport.table.request.RequestBuilder;
import io.cacheport.value.ValueException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Some paths from one place in a document, merged where they start alike. */
public final class PathTree {
    /** No paths. */
    public static final PathTree EMPTY = new PathTree();

    /**
     * What a path has led to.
     *
     * @param text the value, or null for none
     * @param shape what stands there in place of one value, such as "a list"
     */
    public record Found(
            FieldNames.Match match,
            @Nullable String text,
            @Nullable String shape) {
        /**
         * Gives the value to the entry under way. A list or object that only starts a path is not a value of the field
         * with the same name.
         */
        public void giveTo(RequestBuilder request) {
            Field field = shape != null && !match.fit().isFrom() ? null : request.field(match.field(), match.fit());
            if (field != null && shape != null) {
                request.invalid(field, notOneValue(field, shape));
            } else if (field != null && text != null) {
                request.value(field, text);
            } else if (field != null) {
                request.none(field);
            }
        }
    }

    private final Map<String, PathTree> children = new HashMap<>();
    private final List<FieldNames.Match> leaves = new ArrayList<>();

    PathTree() {}

    /** Returns the fault of a field that is given a list, an object or elements. */
    public static ValueException notOneValue(Field field, String shape) {
        return ValueException.invalid("must be one " + field.type() + " value, but " + shape);
    }

    void add(List<String> steps, FieldNames.Match leaf) {
        PathTree node = this;
        for (String step : steps) {
            node = node.children.computeIfAbsent(step, unused -> new PathTree());
        }
        node.leaves.add(leaf);
    }

    /** Lets a member that starts a path also fill the field of the same name, as any other member of a record does. */
    void addNamesakes(FieldNames names) {
        children.forEach((name, child) -> {
            FieldNames.Match match = names.match(name);
            if (match != null && !child.leaves.contains(match)) {
                child.leaves.add(match);
            }
        });
    }

    /** Returns the paths that go on through a member, if any do. */
    public @Nullable PathTree child(String name) {
        return children.get(name);
    }

    /** Whether any path goes on from here. */
    public boolean hasChildren() {
        return !children.isEmpty();
    }

    /** Returns the fields whose paths end here. */
    public List<FieldNames.Match> leaves() {
        return leaves;
    }

    /** Whether a field of this type ends here. */
    public boolean hasLeaf(FieldType type) {
        return leaves.stream().anyMatch(leaf -> leaf.field().type() == type);
    }
}
