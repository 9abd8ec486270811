package io.cacheport.benchmarks;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.hazelcast.map.IMap;
import io.cacheport.value.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;

/**
 * The fastest hand-built route that we could write. It stores each entry's text as it came, and so checks no type, merges
 * nothing and never prints a value; it reads only the keys that are looked up, and so can't tell an add from an update.
 */
record HandWritten(IMap<String, String> map) implements Processor {

    @Override
    public void process(Exchange exchange) throws Exception {
        String message = exchange.getMessage().getMandatoryBody(String.class);
        List<String> keys = new ArrayList<>();
        Map<String, String> writes = new HashMap<>();
        Set<String> lookups = new HashSet<>();
        try (JsonParser parser = Json.FACTORY.createParser(message)) {
            parser.nextToken();
            while (parser.nextToken() == JsonToken.START_OBJECT) {
                int start = (int) parser.currentTokenLocation().getCharOffset();
                String sku = "";
                String region = "";
                boolean data = false;
                for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                    parser.nextToken();
                    switch (name) {
                        case "sku" -> sku = parser.getText();
                        case "region" -> region = parser.getText();
                        default -> data = true;
                    }
                }
                String key = sku + "|" + region;
                keys.add(key);
                if (data) {
                    writes.put(key, message.substring(start, (int)
                            parser.currentLocation().getCharOffset()));
                } else {
                    lookups.add(key);
                }
            }
        }
        Map<String, String> found = lookups.isEmpty() ? Map.of() : map.getAll(lookups);
        if (!writes.isEmpty()) {
            map.setAll(writes);
        }
        StringJoiner reply = new StringJoiner(",", "[", "]");
        keys.forEach(key -> reply.add(writes.getOrDefault(key, found.getOrDefault(key, "null"))));
        exchange.getMessage().setBody(reply.toString());
    }
}
