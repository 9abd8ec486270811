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
import io.cacheport.value.ValueException;
import java.io.IOException;
import java.io.Reader;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Reads JSON with no sheet. Its records are the objects at its top, or if there is just one, its longest list of objects. */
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
        Map<List<String>, List<JsonNode>> lists = new LinkedHashMap<>();
        if (roots.size() == 1) {
            gather(roots.get(0), List.of(), lists);
        }
        Map.Entry<List<String>, List<JsonNode>> longest = lists.entrySet().stream()
                .max(Comparator.comparingInt(list -> list.getValue().size()))
                .orElse(Map.entry(List.of(), roots));
        SampleBuilder sample = new SampleBuilder();
        for (JsonNode record : longest.getValue()) {
            record.properties().forEach(member -> add(member.getKey(), member.getValue(), sample));
            sample.endRecord();
        }
        return sample.build(
                longest.getKey().isEmpty() ? null : new NodePath(true, 0, longest.getKey()),
                null,
                FirstRow.HEADER,
                false);
    }

    private static void gather(JsonNode node, List<String> path, Map<List<String>, List<JsonNode>> lists) {
        if (node.isArray() && !node.isEmpty() && node.valueStream().allMatch(JsonNode::isObject)) {
            lists.put(path, node.valueStream().toList());
        }
        node.properties()
                .forEach(member -> gather(
                        member.getValue(),
                        Stream.concat(path.stream(), Stream.of(member.getKey())).toList(),
                        lists));
    }

    private static void add(String name, JsonNode value, SampleBuilder sample) {
        sample.add(name, value.isNull() ? null : value.isContainerNode() ? value.toString() : value.asText());
        if (value.isContainerNode()) {
            sample.markStructured(name);
        } else if (value.isTextual()) {
            sample.markTextual(name);
        }
    }
}
