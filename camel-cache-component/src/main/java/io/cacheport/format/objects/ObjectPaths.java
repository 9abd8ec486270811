package io.cacheport.format.objects;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import io.cacheport.format.common.RecordSearch;
import io.cacheport.table.Fault;
import io.cacheport.table.request.RequestBuilder;
import io.cacheport.value.NodePath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.BaseStream;
import org.jspecify.annotations.Nullable;

/** Follows paths through maps, lists, records and beans. */
final class ObjectPaths {
    /** What to do with a record, given the objects around it from the root inwards. It returns the record, or another to take its place. */
    interface RecordVisitor {
        Object visit(Object record, List<Object> around) throws IOException;
    }

    private final JavaRecords records;
    private final RecordCopier copier;
    private final NodePath path;
    private final RecordSearch search;
    private @Nullable RequestBuilder readsTwice;

    /** Takes the path of a message's records. */
    ObjectPaths(JavaRecords records, RecordCopier copier, NodePath path) {
        this.records = records;
        this.copier = copier;
        this.path = path;
        this.search = new RecordSearch(path);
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
        return walk(root, new ArrayList<>(), visitor);
    }

    @SuppressWarnings("ReferenceEquality") // a visitor says that it has changed nothing by returning what it was given
    private @Nullable Object walk(@Nullable Object given, List<Object> around, RecordVisitor visitor)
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
                after.add(walk(item, around, visitor));
                changed |= after.get(after.size() - 1) != item;
            }
            return !changed ? given : value instanceof Set ? new LinkedHashSet<>(after) : like(value, after);
        }
        int level = around.size();
        if (value == null) {
            return given;
        }
        if (level == path.steps().size()) {
            Object after = visitor.visit(value, around);
            return after == value ? given : after;
        }
        Map<Object, @Nullable Object> members = records.allMembers(value);
        String step = records.memberName(value, path.steps().get(level));
        if (members.containsKey(step)) {
            search.found(level);
        } else {
            search.missed(level);
            members.keySet().forEach(name -> search.passed(level, String.valueOf(name)));
        }
        around.add(value);
        Object inner = walk(members.get(step), around, visitor);
        around.remove(level);
        return inner == members.get(step) ? given : copier.withMember(value, step, requireNonNull(inner));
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
        List<String> steps = wanted.below(path);
        List<@Nullable Object> found = new ArrayList<>(1);
        if (steps != null) {
            int level = 0;
            while (level < Math.min(around.size(), steps.size())
                    && path.steps().get(level).equals(steps.get(level))) {
                level++;
            }
            follow(
                    level < around.size() ? around.get(level) : record,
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
            List<String> steps,
            boolean whole,
            List<@Nullable Object> found,
            Consumer<String> here,
            Consumer<String> deeper)
            throws IOException {
        Object value = plain(given);
        Iterator<?> items = whole && steps.isEmpty() ? null : items(value);
        if (items != null) {
            while (items.hasNext()) {
                follow(items.next(), steps, whole, found, here, deeper);
            }
        } else if (steps.isEmpty()) {
            found.add(value);
        } else if (value != null) {
            Map<Object, @Nullable Object> members = records.allMembers(value);
            String step = records.memberName(value, steps.get(0));
            if (members.containsKey(step)) {
                follow(members.get(step), steps.subList(1, steps.size()), whole, found, deeper, deeper);
            } else {
                members.keySet().forEach(name -> here.accept(String.valueOf(name)));
            }
        }
    }
}
