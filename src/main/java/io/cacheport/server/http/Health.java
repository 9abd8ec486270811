package io.cacheport.server.http;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.camel.CamelContext;
import org.apache.camel.health.HealthCheck;
import org.apache.camel.health.HealthCheckHelper;
import org.apache.camel.health.HealthCheckRegistry;
import org.apache.camel.health.HealthCheckResultBuilder;
import org.apache.camel.impl.health.AbstractHealthCheck;

/** Whether every port takes messages, by Camel's readiness checks. */
final class Health {
    private Health() {}

    /** Adds the JMS ports to the checks. The component has its own for the store. */
    static void watch(CamelContext camel, BooleanSupplier queuesAreRead) {
        requireNonNull(HealthCheckRegistry.get(camel)).register(new AbstractHealthCheck("cacheport", "jms") {
            @Override
            protected void doCall(HealthCheckResultBuilder result, Map<String, Object> options) {
                if (queuesAreRead.getAsBoolean()) {
                    result.up();
                } else {
                    result.down().message("The request queues are not being read; the broker may be away");
                }
            }
        });
    }

    /** A probe needs no login, but the reasons may name hosts, so they do. */
    static HttpReply of(CamelContext camel, ApiRequest request) {
        List<String> troubles = HealthCheckHelper.invokeReadiness(camel, "full").stream()
                .filter(result -> result.getCheck().isEnabled() && result.getState() != HealthCheck.State.UP)
                .map(result ->
                        result.getMessage().orElseGet(() -> result.getCheck().getId() + " is down"))
                .toList();
        ObjectNode json = JsonNodeFactory.instance.objectNode().put("status", troubles.isEmpty() ? "UP" : "DOWN");
        if (!troubles.isEmpty() && AccessFilter.user(request.context()) != null) {
            ArrayNode reasons = json.putArray("reasons");
            troubles.forEach(reasons::add);
        }
        return HttpReply.json(troubles.isEmpty() ? 200 : 503, json);
    }
}
