package io.cacheport.camel;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cacheport.store.StoreException;
import java.util.Map;
import org.apache.camel.support.console.AbstractDevConsole;
import org.apache.camel.util.json.JsonObject;
import org.apache.camel.util.json.Jsoner;

/** Shows each cache's status among Camel's dev consoles. */
public final class CacheDevConsole extends AbstractDevConsole {
    /** For Camel, which finds the console by its name. */
    public CacheDevConsole() {
        super("camel", "cache", "Cacheport", "The status of each cache");
    }

    @Override
    protected String doCallText(Map<String, Object> options) {
        return statuses().toPrettyString();
    }

    /** Camel's callers cast the answer to its own type of JSON. */
    @Override
    protected JsonObject doCallJson(Map<String, Object> options) {
        return Jsoner.deserialize(statuses().toString(), new JsonObject());
    }

    private JsonNode statuses() {
        ObjectNode json = JsonNodeFactory.instance.objectNode();
        ArrayNode caches = json.putArray("caches");
        for (String name : getCamelContext().getComponentNames()) {
            if (getCamelContext().hasComponent(name) instanceof CacheComponent component && component.isStarted()) {
                component.caches().forEach(cache -> caches.add(status(cache)));
            }
        }
        return json;
    }

    /** A cache that is out of reach must not hide the others. */
    private static JsonNode status(Cache cache) {
        try {
            return CacheStatus.of(cache, false);
        } catch (StoreException e) {
            return JsonNodeFactory.instance
                    .objectNode()
                    .put("name", cache.sheet().name())
                    .put("error", e.getMessage());
        }
    }
}
