package io.cacheport.format.json;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.cacheport.format.common.Body;
import io.cacheport.format.common.FirstRow;
import io.cacheport.format.common.Sample;
import io.cacheport.format.common.SampleBuilder;
import io.cacheport.value.Json;
import io.cacheport.value.NodePath;
import io.cacheport.value.PathStep;
import io.cacheport.value.ValueException;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads JSON with no sheet. Its records are the objects at its top. If there is just one, they are in its longest list of
 * objects, or object of like objects. Failing that, they are plain values, if those make up most of the document.
 */
public final class JsonSample {
    private JsonSample() {}

    /** Reads a body. */
    public static Sample read(Body body) throws IOException {
        ObjectMapper mapper = JsonMapper.builder(JsonMessage.factory(Integer.MAX_VALUE))
                .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
                .configure(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES, false)
                .build();
        List<JsonNode> roots;
        try (Reader text = body.reader()) {
            roots = mapper.readerFor(JsonNode.class).<JsonNode>readValues(text).readAll();
        } catch (JsonProcessingException e) {
            throw ValueException.invalid("is not JSON: " + Json.complaint(e));
        }
        Group records = new Group(
                List.of(), roots.stream().map(root -> Map.entry("", root)).toList(), false);
        if (roots.size() == 1) {
            List<Group> groups = new ArrayList<>();
            gather(roots.get(0), List.of(), groups);
            int members = roots.get(0).isObject() ? roots.get(0).size() : 0;
            records = groups.stream()
                    .filter(group ->
                            group.hasObjects() || group.path.isEmpty() || members == 1 || group.size() > members)
                    .max(Comparator.comparing(Group::hasObjects).thenComparingInt(Group::size))
                    .orElse(records);
        }
        SampleBuilder sample = new SampleBuilder();
        for (Map.Entry<String, JsonNode> record : records.items) {
            if (records.areNamed) {
                sample.markTextual(sample.add(NodePath.OWN_NAME, record.getKey()));
            }
            JsonNode value = record.getValue();
            if (value.isValueNode()) {
                mark(sample.add(NodePath.SELF, text(value)), value, sample);
            }
            value.properties().forEach(member -> add(member.getKey(), member.getValue(), sample));
            sample.endRecord();
        }
        return sample.build(records.fullPath(), null, FirstRow.HEADER, false);
    }

    /**
     * Values that may be the records.
     *
     * @param path leads to the list or object that holds them
     * @param areNamed whether they are an object's members, or the items of those
     */
    private record Group(List<String> path, List<Map.Entry<String, JsonNode>> items, boolean areNamed) {
        int size() {
            return items.size();
        }

        boolean hasObjects() {
            return items.get(0).getValue().isObject();
        }

        @Nullable
        NodePath fullPath() {
            return areNamed ? NodePath.ofRoot(with(path, "*")) : path.isEmpty() ? null : NodePath.ofRoot(path);
        }
    }

    private static <T> List<T> with(List<T> path, T step) {
        return Stream.concat(path.stream(), Stream.of(step)).toList();
    }

    private static void gather(JsonNode node, List<String> path, List<Group> groups) {
        if (isList(node, JsonNode::isObject) || isList(node, JsonSample::isPlain)) {
            groups.add(new Group(
                    path, node.valueStream().map(item -> Map.entry("", item)).toList(), false));
        } else if (node.isObject() && areAlike(node)) {
            groups.add(new Group(path, List.copyOf(node.properties()), true));
        } else if (node.isObject()
                && node.size() > 1
                && node.valueStream().allMatch(list -> isList(list, JsonSample::isPlain))) {
            groups.add(new Group(
                    path,
                    node.propertyStream()
                            .flatMap(list -> list.getValue().valueStream().map(item -> Map.entry(list.getKey(), item)))
                            .toList(),
                    true));
        }
        node.properties().forEach(member -> gather(member.getValue(), with(path, member.getKey()), groups));
    }

    private static boolean isPlain(JsonNode node) {
        return node.isValueNode() && !node.isNull();
    }

    private static boolean isList(JsonNode node, Predicate<JsonNode> ofItems) {
        return node.isArray() && !node.isEmpty() && node.valueStream().allMatch(ofItems);
    }

    /** Whether an object's members are plain values of one type, or several objects that have a name in common. */
    private static boolean areAlike(JsonNode object) {
        List<JsonNode> values =
                object.valueStream().filter(value -> !value.isNull()).toList();
        if (values.isEmpty()
                || values.stream().map(JsonNode::getNodeType).distinct().count() > 1) {
            return false;
        }
        return values.get(0).isValueNode()
                || (values.size() > 1
                        && values.size() == object.size()
                        && values.get(0)
                                .propertyStream()
                                .anyMatch(member -> values.stream().allMatch(value -> value.has(member.getKey()))));
    }

    private static void add(String name, JsonNode value, SampleBuilder sample) {
        sample.add(name, text(value));
        mark(name, value, sample);
        if (value.isObject()) {
            addNested(value, List.of(PathStep.named(name)), sample);
        }
    }

    private static void addNested(JsonNode object, List<PathStep> steps, SampleBuilder sample) {
        for (Map.Entry<String, JsonNode> member : object.properties()) {
            List<PathStep> further = with(steps, PathStep.named(member.getKey()));
            JsonNode value = member.getValue();
            if (value.isObject()) {
                addNested(value, further, sample);
            } else {
                mark(sample.addSpare(new NodePath(false, 0, further), text(value)), value, sample);
            }
        }
    }

    private static @Nullable String text(JsonNode value) {
        return value.isNull() ? null : value.isContainerNode() ? value.toString() : value.asText();
    }

    private static void mark(String name, JsonNode value, SampleBuilder sample) {
        if (value.isContainerNode()) {
            sample.markStructured(name);
        } else if (value.isTextual()) {
            sample.markTextual(name);
        }
    }
}
