package io.cacheport.server.http;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cacheport.server.access.Role;
import io.cacheport.server.access.User;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.camel.CamelContext;
import org.apache.camel.health.HealthCheck;
import org.apache.camel.health.HealthCheckHelper;

/** Whether every port takes messages, by Camel's readiness checks and by what the server's own parts say. */
final class Health {
    private final CamelContext camel;
    private final Supplier<List<String>> ownTroubles;

    Health(CamelContext camel, Supplier<List<String>> ownTroubles) {
        this.camel = camel;
        this.ownTroubles = ownTroubles;
    }

    /** A probe needs no login, but seeing the reasons takes one that may read every cache, as they may name hosts and caches. */
    HttpReply show(ApiRequest request) {
        Stream<String> ofCamel = HealthCheckHelper.invokeReadiness(camel, "full").stream()
                .filter(result -> result.getCheck().isEnabled() && result.getState() != HealthCheck.State.UP)
                .map(result ->
                        result.getMessage().orElseGet(() -> result.getCheck().getId() + " is down"));
        List<String> troubles =
                Stream.concat(ofCamel, ownTroubles.get().stream()).toList();
        ObjectNode json = JsonNodeFactory.instance.objectNode().put("status", troubles.isEmpty() ? "UP" : "DOWN");
        User user = AccessFilter.user(request.context());
        if (!troubles.isEmpty() && user != null && user.hasEverywhere(Role.READ)) {
            ArrayNode reasons = json.putArray("reasons");
            troubles.forEach(reasons::add);
        }
        return HttpReply.json(troubles.isEmpty() ? 200 : 503, json);
    }
}
