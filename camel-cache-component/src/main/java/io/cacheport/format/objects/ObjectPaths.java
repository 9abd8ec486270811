package io.cacheport.format.objects;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cacheport.format.common.RecordSearch;
import io.cacheport.table.Fault;
import io.cacheport.table.request.RequestBuilder;
import io.cacheport.value.NodePath;
import io.cacheport.value.PathStep;
import java.io.IOException;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.BaseStream;
import org.jspecify.annotations.Nullable;

/** Follows paths through maps, lists, records and beans. */
final class ObjectPaths {
    /** What to do with a record, given the objects around it from the root inwards. It returns the record, or another to take its place. */
    interface RecordVisitor {
        Object visit(Object record, List<Object> around) throws IOException;
    }

    private static final List<Class<?>> PLAIN_TYPES = List.of(
            CharSequence.class,
            Number.class,
            Boolean.class,
            Character.class,
            Enum.class,
            UUID.class,
            Temporal.class,
            Date.class);

    private final JavaRecords records;
    private final RecordCopier copier;
    private final NodePath path;
    private final RecordSearch search;
    private @Nullable RequestBuilder readsTwice;
    private boolean visitsNulls;

    /** The name of the member that was last entered at each level. The root has none. */
    private final @Nullable String[] names;

    /** How many lists lie between the record under way and its member. */
    private int lists;

    /** Takes the path of a message's records. */
    ObjectPaths(JavaRecords records, RecordCopier copier, NodePath path) {
        this.records = records;
        this.copier = copier;
        this.path = path;
        this.search = new RecordSearch(path);
        this.names = new String[path.steps().size() + 1];
    }

    /** Has a member whose value is null visited too, as a {@link NullNode}. */
    void visitNulls() {
        visitsNulls = true;
    }

    /** Returns how many lists lie between the record under way and its member. */
    int listsAround() {
        return lists;
    }

    /** Whether a value is one that has no members, such as a text, a number or a date. */
    static boolean isPlainValue(Object value) {
        if (value instanceof Map) {
            return false;
        }
        return value instanceof JsonNode node
                ? node.isValueNode()
                : PLAIN_TYPES.stream().anyMatch(type -> type.isInstance(value));
    }

    /** Refuses the message if a list inside it can be read only once, as enriching must give the message back. */
    void refuseStreams(RequestBuilder request) {
        readsTwice = request;
    }

    /** Returns the items of a value that holds several, or null for a single value. */
    static @Nullable Iterator<?> items(@Nullable Object value) {
        if (value instanceof Iterable<?> iterable && !(value instanceof JsonNode node && !node.isArray())) {
            return iterable.iterator();
        }
        if (value instanceof Object[] array) {
            return Arrays.asList(array).iterator();
        }
        if (value instanceof BaseStream<?, ?> stream) {
            return stream.iterator();
        }
        return value instanceof Iterator<?> iterator ? iterator : null;
    }

    /** Returns new items in the same kind of container as the old ones, if they fit it. */
    static Object like(Object several, List<@Nullable Object> items) {
        if (several instanceof ArrayNode array) {
            return array.arrayNode()
                    .addAll(items.stream().map(JsonNode.class::cast).toList());
        }
        if (several instanceof Object[] array
                && items.stream()
                        .allMatch(item -> item == null
                                || array.getClass().getComponentType().isInstance(item))) {
            return items.toArray(Arrays.copyOf(array, 0));
        }
        return items;
    }

    /** Visits the records under a root. Returns the root, or a copy of it with copies on the way to each record that was replaced. */
    @Nullable
    Object forEachRecord(Object root, RecordVisitor visitor) throws IOException {
        return walk(root, new ArrayList<>(), 0, visitor);
    }

    @SuppressWarnings("ReferenceEquality") // a visitor says that it has changed nothing by returning what it was given
    private @Nullable Object walk(@Nullable Object given, List<Object> around, int inLists, RecordVisitor visitor)
            throws IOException {
        Object value = plain(given);
        if (readsTwice != null && (value instanceof Iterator || value instanceof BaseStream)) {
            throw readsTwice.reject(
                    Fault.Code.MALFORMED,
                    "records inside an object can't be enriched in an iterator or a stream; put them in a list");
        }
        Iterator<?> items = around.isEmpty() ? null : items(value);
        if (value != null && items != null) {
            List<@Nullable Object> after = new ArrayList<>();
            boolean changed = false;
            while (items.hasNext()) {
                Object item = items.next();
                after.add(walk(item, around, inLists + 1, visitor));
                changed |= after.get(after.size() - 1) != item;
            }
            return !changed ? given : value instanceof Set ? new LinkedHashSet<>(after) : like(value, after);
        }
        int level = around.size();
        if (level > 0 && !passes(value, path.steps().get(level - 1))) {
            return given;
        }
        if (level == path.steps().size() && (value != null || (visitsNulls && inLists == 0 && level > 0))) {
            lists = inLists;
            Object record = value != null ? value : NullNode.instance;
            Object after = visitor.visit(record, around);
            return after == record ? given : after;
        }
        if (value == null) {
            return given;
        }
        Map<Object, @Nullable Object> members = records.allMembers(value);
        List<Object> taken = taken(value, members, path.steps().get(level));
        if (!taken.isEmpty()) {
            search.found(level);
        } else if (!path.steps().get(level).isAny()) {
            search.missed(level);
            members.keySet().forEach(name -> search.passed(level, String.valueOf(name)));
        }
        around.add(value);
        Map<Object, Object> changed = new LinkedHashMap<>();
        for (Object name : taken) {
            names[level + 1] = String.valueOf(name);
            Object inner = walk(members.get(name), around, 0, visitor);
            if (inner != members.get(name)) {
                changed.put(name, requireNonNull(inner));
            }
        }
        around.remove(level);
        return changed.isEmpty() ? given : withMembers(value, members, changed);
    }

    private Object withMembers(Object value, Map<Object, @Nullable Object> members, Map<Object, Object> changed)
            throws IOException {
        // A map may have any number of members, so it is copied only once.
        if (value instanceof Map) {
            members.putAll(changed);
            return members;
        }
        if (value instanceof ObjectNode node && changed.values().stream().allMatch(JsonNode.class::isInstance)) {
            ObjectNode copy = node.objectNode().setAll(node);
            changed.forEach((name, inner) -> copy.set(name.toString(), (JsonNode) inner));
            return copy;
        }
        Object copy = value;
        for (Map.Entry<Object, Object> member : changed.entrySet()) {
            copy = copier.withMember(copy, member.getKey().toString(), member.getValue());
        }
        return copy;
    }

    /** Returns the names of the members that a step goes through. */
    private List<Object> taken(Object value, Map<Object, @Nullable Object> members, PathStep step) {
        if (step.isAny()) {
            return members.keySet().stream()
                    .filter(name -> step.leadsTo(String.valueOf(name)))
                    .toList();
        }
        String name = records.memberName(value, step.name());
        return members.containsKey(name) ? List.of(name) : List.of();
    }

    private boolean passes(@Nullable Object item, PathStep step) throws IOException {
        PathStep.Test test = step.test();
        if (test == null) {
            return true;
        }
        List<@Nullable Object> found = new ArrayList<>(1);
        follow(item, null, List.of(PathStep.named(test.member())), false, found, name -> {}, name -> {});
        return found.stream()
                .anyMatch(value -> value != null
                        && test.holdsFor(value instanceof JsonNode node ? node.asText() : value.toString()));
    }

    private static @Nullable Object plain(@Nullable Object value) {
        return value instanceof Optional<?> optional
                ? optional.orElse(null)
                : value instanceof JsonNode node && node.isNull() ? null : value;
    }

    /** Throws if the path has not led to records as it should. */
    void checkFound(RequestBuilder request) {
        search.check(request);
    }

    /**
     * Returns the values that a path leads to from a record.
     *
     * @param whole whether a list at its end is one value
     * @param others receives the member names of a nested object that lacks the path's next step
     */
    List<@Nullable Object> values(
            NodePath wanted, Object record, List<Object> around, boolean whole, Consumer<String> others)
            throws IOException {
        List<PathStep> steps = wanted.below(path);
        List<@Nullable Object> found = new ArrayList<>(1);
        // A record's own value is given only if it is plain, which the caller knows.
        if (steps != null && !steps.equals(path.steps())) {
            int level = wanted.levelOfFork(path);
            follow(
                    level < around.size() ? around.get(level) : record,
                    names[level],
                    steps.subList(level, steps.size()),
                    whole,
                    found,
                    name -> {},
                    others);
        }
        return found;
    }

    private void follow(
            @Nullable Object given,
            @Nullable String name,
            List<PathStep> steps,
            boolean whole,
            List<@Nullable Object> found,
            Consumer<String> here,
            Consumer<String> deeper)
            throws IOException {
        Object value = plain(given);
        Iterator<?> items = whole && steps.isEmpty() ? null : items(value);
        if (items != null) {
            while (items.hasNext()) {
                follow(items.next(), name, steps, whole, found, here, deeper);
            }
        } else if (steps.isEmpty()) {
            found.add(value);
        } else if (steps.get(0).equals(PathStep.OWN_NAME)) {
            if (name != null) {
                found.add(name);
            }
        } else if (value != null) {
            Map<Object, @Nullable Object> members = records.allMembers(value);
            List<Object> taken = taken(value, members, steps.get(0));
            if (taken.isEmpty()) {
                members.keySet().forEach(other -> here.accept(String.valueOf(other)));
            }
            for (Object member : taken) {
                for (Object item : picked(members.get(member), steps.get(0))) {
                    follow(item, String.valueOf(member), steps.subList(1, steps.size()), whole, found, deeper, deeper);
                }
            }
        }
    }

    /** Returns the items of a member that pass a step's test, or just its value if the step has none. */
    private List<@Nullable Object> picked(@Nullable Object value, PathStep step) throws IOException {
        List<@Nullable Object> picked = new ArrayList<>(1);
        Iterator<?> items = step.test() == null ? null : items(plain(value));
        if (items == null && passes(value, step)) {
            picked.add(value);
        }
        while (items != null && items.hasNext()) {
            picked.addAll(picked(items.next(), step));
        }
        return picked;
    }
}
