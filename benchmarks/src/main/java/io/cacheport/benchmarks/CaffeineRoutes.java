package io.cacheport.benchmarks;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.camel.component.caffeine.CaffeineConstants;
import org.apache.camel.model.RouteDefinition;

/** The peers that are made of Caffeine. They hold each entry as a map, and hand out that very map. */
final class CaffeineRoutes {
    private static final List<String> DATA = List.of("name", "price", "stock");

    private final Cache<String, Map<String, Object>> entries =
            Caffeine.newBuilder().build();
    private final RouteDefinition route;

    CaffeineRoutes(Rig rig, RouteDefinition route) {
        this.route = route;
        rig.bind("prices", entries);
        rig.from(Rig.FILL)
                .process(exchange -> Forms.maps(exchange.getMessage().getMandatoryBody(String.class))
                        .forEach(entry -> entries.put(Work.keyOf(entry), entry)));
    }

    void action(String action) {
        route.process(exchange -> {
                    org.apache.camel.Message message = exchange.getMessage();
                    message.setHeader(
                            CaffeineConstants.KEY,
                            Work.keyOf(message.getBody() instanceof Map<?, ?> entry ? entry : message.getHeaders()));
                })
                .to("caffeine-cache:prices?action=" + action);
    }

    void enrich() {
        route.process(exchange -> exchange.getMessage()
                .setBody(
                        exchange.getMessage().getBody() instanceof List<?> lines
                                ? enriched(lines)
                                : enriched(exchange.getMessage().getMandatoryBody(String.class))));
    }

    private List<Map<Object, Object>> enriched(List<?> lines) {
        List<Map<Object, Object>> copies = new ArrayList<>(lines.size());
        for (Object line : lines) {
            Map<Object, Object> copy = new LinkedHashMap<>((Map<?, ?>) line);
            Map<String, Object> entry = requireNonNull(entries.getIfPresent(Work.keyOf(copy)));
            DATA.forEach(field -> copy.put(field, entry.get(field)));
            copies.add(copy);
        }
        return copies;
    }

    private String enriched(String json) throws IOException {
        JsonNode tree = Forms.MAPPER.readTree(json);
        for (JsonNode record : tree) {
            if (record.has("lines")) {
                record.get("lines").forEach(this::enrichLine);
            } else {
                enrichLine(record);
            }
        }
        return Forms.MAPPER.writeValueAsString(tree);
    }

    private void enrichLine(JsonNode line) {
        Map<String, Object> entry = requireNonNull(entries.getIfPresent(
                line.get("sku").asText() + "|" + line.get("region").asText()));
        ((ObjectNode) line)
                .put("name", (String) entry.get("name"))
                .put("price", (BigDecimal) entry.get("price"))
                .put("stock", (Integer) entry.get("stock"));
    }
}
