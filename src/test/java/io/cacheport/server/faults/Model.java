package io.cacheport.server.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.cacheport.server.Client;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.StringJoiner;
import java.util.TreeMap;

/**
 * A naive cache named {@code things}, and seeded messages for it. Each sender has keys of its own. Unless the cache has
 * shards, it counts the writes to each key, which shows one that was applied twice.
 */
final class Model {
    static final String CACHE = "things";
    static final String INPUT = "cache.things.input";
    private static final ObjectMapper JSON = new ObjectMapper();

    private record Stored(int value, int writes) {}

    private final int threshold;
    private final int shards;
    private final Map<String, Stored> entries = new LinkedHashMap<>();
    final List<String> evicted = new ArrayList<>();

    private Model(int threshold, int shards) {
        this.threshold = threshold;
        this.shards = shards;
    }

    static Model withThreshold(int entries) {
        return new Model(entries, 1);
    }

    static Model withShards(int shards) {
        return new Model(0, shards);
    }

    String sheet() {
        return """
                {"name": "things", "shards": %d, %s "fields": [
                  {"name": "k", "type": "string", "key": true}, {"name": "v", "type": "int"} %s]}
                """.formatted(
                        shards,
                        threshold > 0 ? "\"threshold\": {\"entries\": " + threshold + "}," : "",
                        shards > 1
                                ? ""
                                : ", {\"name\": \"writes\", \"type\": \"int\", \"compute\": \"COALESCE(_cacheValue, 0) + 1\"}");
    }

    /** Returns two writes and a lookup. With no threshold the keys keep growing, so that many writes are adds. */
    String message(int sender, int number) {
        SplittableRandom random = new SplittableRandom(31L * number + sender);
        int keys = threshold > 0 ? threshold / 2 : 10 + 2 * number;
        return "[{\"k\":\"%d/%d\",\"v\":%d},{\"k\":\"%d/%d\"},{\"k\":\"%d/%d\",\"v\":%d}]"
                .formatted(
                        sender,
                        random.nextInt(keys),
                        number,
                        sender,
                        random.nextInt(keys),
                        sender,
                        random.nextInt(keys),
                        -number);
    }

    /** Holds each reply against the model, and then all that the cache holds. */
    void check(List<Load.Reply> replies, Client client) throws Exception {
        for (Load.Reply reply : replies) {
            assertThat(reply.body())
                    .as("reply %d to sender %d", reply.number(), reply.sender())
                    .isEqualTo(apply(message(reply.sender(), reply.number())));
        }
        StringJoiner all = new StringJoiner(",", "[", "]");
        new TreeMap<>(entries).keySet().forEach(key -> all.add(row(0, "found", key)));
        assertThat(client.ask(INPUT, "{\"$all\":true}")).isEqualTo(all.toString());
        if (threshold > 0) {
            assertThat(entries).hasSize(threshold);
        }
        assertThat(client.count("cache.things.output"))
                .as("replies beyond one a message")
                .isZero();
    }

    private String apply(String message) throws Exception {
        StringJoiner rows = new StringJoiner(",", "[", "]");
        int index = 0;
        for (JsonNode entry : JSON.readTree(message)) {
            String key = entry.get("k").asText();
            Stored old = entries.get(key);
            if (entry.has("v")) {
                if (old == null && threshold > 0 && entries.size() == threshold) {
                    evicted.add(entries.keySet().iterator().next());
                    entries.remove(evicted.get(evicted.size() - 1));
                }
                entries.put(key, new Stored(entry.get("v").asInt(), old == null ? 1 : old.writes() + 1));
            }
            String action = entry.has("v") ? (old == null ? "added" : "updated") : (old == null ? "missed" : "found");
            rows.add(row(index++, action, key));
        }
        return rows.toString();
    }

    private String row(int index, String action, String key) {
        Stored stored = entries.get(key);
        String data =
                stored == null ? "" : ",\"v\":" + stored.value() + (shards > 1 ? "" : ",\"writes\":" + stored.writes());
        return "{\"index\":%d,\"action\":\"%s\",\"entry\":{\"k\":\"%s\"%s}}".formatted(index, action, key, data);
    }
}
