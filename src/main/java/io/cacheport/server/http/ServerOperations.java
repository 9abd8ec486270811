package io.cacheport.server.http;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cacheport.camel.CacheComponent;
import io.cacheport.store.roster.ServerList;
import io.cacheport.value.Words;

/** The servers of the cluster. */
final class ServerOperations {
    private ServerOperations() {}

    static HttpReply list(CacheComponent caches) {
        ServerList list = caches.servers();
        ObjectNode json = JsonNodeFactory.instance.objectNode().put("size", list.size());
        ArrayNode servers = json.putArray("servers");
        list.servers()
                .forEach(server -> servers.addObject()
                        .put("id", server.id())
                        .put("address", server.address())
                        .put("present", server.isPresent()));
        return HttpReply.json(200, json);
    }

    static HttpReply retire(CacheComponent caches, ApiRequest request) {
        String id = request.context().pathParam("id");
        return switch (caches.retire(id)) {
            case RETIRED -> list(caches);
            case UNKNOWN ->
                HttpReply.error(404, "The cluster has no server " + Words.quote(id) + "; GET /servers lists them");
            case RUNNING ->
                HttpReply.error(
                        409,
                        "Server " + Words.quote(id) + " is running; stop it, and wait until the others have missed it");
        };
    }
}
