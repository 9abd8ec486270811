package io.cacheport.camel;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cacheport.engine.Counter;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.Threshold;
import io.cacheport.store.ServerStatus;
import io.cacheport.store.Size;
import io.cacheport.value.Words;
import java.util.Objects;

/** A cache's status as JSON, for the dev console and the server's API. */
public final class CacheStatus {
    private CacheStatus() {}

    /**
     * Asks the store for the status.
     *
     * @param withDetail whether a source's error has its detail, which may show parts of the source's URI
     */
    public static ObjectNode of(Cache cache, boolean withDetail) {
        Sheet sheet = cache.sheetInForce();
        Size size = cache.size();
        Threshold threshold = sheet.threshold();
        ObjectNode json = JsonNodeFactory.instance
                .objectNode()
                .put("name", sheet.name())
                .put("kind", Words.of(sheet.kind()))
                .put("size", size.entries())
                .put("threshold", threshold == null ? null : threshold.entries())
                .put("bytes", size.bytes());
        for (Counter counter : Counter.values()) {
            json.put(counter.toString(), cache.count(counter));
        }
        json.put("discardedWrites", size.discardedWrites());
        json.put("lostShards", size.lostShards());
        json.put("unavailableShards", size.unavailableShards());
        json.put("lastCleared", Objects.toString(cache.lastCleared(), null));
        SourceStatus source =
                cache instanceof TableCache table && size.unavailableShards() == 0 ? table.source() : null;
        if (source != null) {
            json.putObject("source")
                    .put("loadedAt", Objects.toString(source.loadedAt(), null))
                    .put(
                            "error",
                            withDetail && source.detail() != null
                                    ? source.error() + ": " + source.detail()
                                    : source.error())
                    .put("behind", source.behind())
                    .put("skipped", source.skipped());
        } else {
            json.putNull("source");
        }
        json.putObject("sheet").put("inForceSince", cache.sheetInForceSince().toString());
        json.put("persist", sheet.isPersistent());
        json.put("changesBehind", cache instanceof TableCache table ? table.changesBehind() : 0);
        ArrayNode servers = json.putArray("servers");
        for (ServerStatus server : cache.servers()) {
            servers.addObject()
                    .put("serverId", server.serverId())
                    .put("clearedAt", server.clearedAt().toString())
                    .put("cause", server.cause().toString());
        }
        return json;
    }
}
