package io.cacheport.server.http;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cacheport.camel.Cache;
import io.cacheport.camel.CacheComponent;
import io.cacheport.camel.SourceStatus;
import io.cacheport.camel.TableCache;
import io.cacheport.engine.Counter;
import io.cacheport.server.access.Role;
import io.cacheport.server.access.User;
import io.cacheport.server.sheets.FollowedSheets;
import io.cacheport.server.sheets.SheetStatus;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.Threshold;
import io.cacheport.store.ServerStatus;
import io.cacheport.store.Size;
import io.cacheport.value.Words;
import java.util.Objects;

/** The status of the caches, and who is asking. */
final class StatusOperations {
    private StatusOperations() {}

    static HttpReply list(CacheComponent caches, FollowedSheets sheets, User user) {
        ArrayNode all = JsonNodeFactory.instance.arrayNode();
        for (Cache cache : caches.caches()) {
            try {
                String name = cache.sheet().name();
                if (user.sees(name)) {
                    all.add(status(cache, sheets, user.roleFor(name) == Role.ADMIN));
                }
            } catch (RuntimeException e) {
                if (caches.caches().contains(cache)) { // or else it has just stopped
                    throw e;
                }
            }
        }
        return HttpReply.json(200, all);
    }

    static HttpReply show(Cache cache, FollowedSheets sheets, boolean forAdmin) {
        return HttpReply.json(200, status(cache, sheets, forAdmin));
    }

    private static ObjectNode status(Cache cache, FollowedSheets sheets, boolean forAdmin) {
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
                            forAdmin && source.detail() != null
                                    ? source.error() + ": " + source.detail()
                                    : source.error())
                    .put("behind", source.behind())
                    .put("skipped", source.skipped());
        } else {
            json.putNull("source");
        }
        SheetStatus file = sheets.status(sheet.name());
        json.putObject("sheet")
                .put("inForceSince", cache.sheetInForceSince().toString())
                .put("error", forAdmin ? file.detail() : file.error())
                .put("differsFromFile", file.differsFromFile());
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

    static HttpReply user(ApiRequest request) {
        User user = request.user();
        ObjectNode json = JsonNodeFactory.instance
                .objectNode()
                .put("name", user.name().isEmpty() ? null : user.name())
                .put("role", user.role().toString());
        user.caches().forEach((cache, role) -> {
            if (user.sees(cache)) {
                json.withObjectProperty("caches").put(cache, role.toString());
            }
        });
        return HttpReply.json(200, json);
    }
}
