package io.cacheport.benchmarks;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A message of {@link Work} in other forms than JSON. */
final class Forms {
    static final ObjectMapper MAPPER = new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

    private Forms() {}

    static List<Map<String, Object>> maps(String json) {
        try {
            return MAPPER.readValue(json, new TypeReference<>() {});
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Map<String, Object> map(String json) {
        return maps(json).get(0);
    }

    static String csv(String json) {
        List<Map<String, Object>> entries = maps(json);
        List<String> columns = entries.stream()
                .flatMap(entry -> entry.keySet().stream())
                .distinct()
                .toList();
        return entries.stream()
                .map(entry -> columns.stream()
                        .map(column -> entry.getOrDefault(column, "").toString())
                        .collect(Collectors.joining(",")))
                .collect(Collectors.joining("\n", String.join(",", columns) + "\n", "\n"));
    }

    static String xml(String json) {
        return maps(json).stream()
                .map(entry -> element("CacheEntry", group("Keys", entry, true) + group("Data", entry, false)))
                .collect(Collectors.joining("", "<Cache>", "</Cache>"));
    }

    private static String group(String name, Map<String, Object> entry, boolean keys) {
        String fields = entry.entrySet().stream()
                .filter(field -> List.of("sku", "region").contains(field.getKey()) == keys)
                .map(field -> element(field.getKey(), field.getValue()))
                .collect(Collectors.joining());
        return fields.isEmpty() ? "" : element(name, fields);
    }

    private static String element(String name, Object content) {
        return "<" + name + ">" + content + "</" + name + ">";
    }
}
