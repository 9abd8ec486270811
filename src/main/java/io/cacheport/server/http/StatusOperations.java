package io.cacheport.server.http;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cacheport.camel.Cache;
import io.cacheport.camel.CacheComponent;
import io.cacheport.camel.CacheStatus;
import io.cacheport.server.access.Role;
import io.cacheport.server.access.User;
import io.cacheport.server.sheets.FollowedSheets;
import io.cacheport.server.sheets.SheetStatus;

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
        ObjectNode json = CacheStatus.of(cache, forAdmin);
        SheetStatus file = sheets.status(cache.sheet().name());
        json.withObjectProperty("sheet")
                .put("error", forAdmin ? file.detail() : file.error())
                .put("differsFromFile", file.differsFromFile());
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
