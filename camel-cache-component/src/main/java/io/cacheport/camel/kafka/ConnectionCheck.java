package io.cacheport.camel.kafka;

import java.util.Map;
import java.util.Set;
import org.apache.camel.Route;
import org.apache.camel.component.kafka.KafkaConsumer;
import org.apache.camel.component.kafka.KafkaConsumerHealthCheck;
import org.apache.camel.component.kafka.KafkaEndpoint;
import org.apache.camel.health.HealthCheck;
import org.apache.camel.health.HealthCheckResultBuilder;
import org.apache.camel.util.ReflectionHelper;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.internals.ConsumerNetworkClient;
import org.apache.kafka.common.utils.Time;

/**
 * camel-kafka's health check, for gated consumers. Camel looks for a connection to a broker only in a consumer of Kafka's own
 * class, so this looks in the same way behind the gate.
 */
final class ConnectionCheck extends KafkaConsumerHealthCheck {
    private final String topic;
    private final Set<Consumer<?, ?>> consumers;

    private ConnectionCheck(KafkaConsumer camel, Set<Consumer<?, ?>> consumers) {
        super(camel, camel.getRouteId());
        this.topic = camel.getEndpoint().getConfiguration().getTopic();
        this.consumers = consumers;
    }

    /** Replaces the checks of the routes that read an endpoint, which Camel makes at each of their starts. */
    static void install(KafkaEndpoint endpoint, Set<Consumer<?, ?>> consumers) {
        for (Route route : endpoint.getCamelContext().getRoutes()) {
            if (route.getConsumer() instanceof KafkaConsumer camel
                    && camel.getEndpoint().equals(endpoint)
                    && camel.getHealthCheck() instanceof KafkaConsumerHealthCheck own
                    && !(own instanceof ConnectionCheck)) {
                ConnectionCheck check = new ConnectionCheck(camel, consumers);
                check.setEnabled(own.isEnabled());
                camel.setHealthCheck(check);
            }
        }
    }

    @Override
    protected void doCall(HealthCheckResultBuilder builder, Map<String, Object> options) {
        super.doCall(builder, options);
        if (builder.state() == HealthCheck.State.UP && consumers.stream().anyMatch(ConnectionCheck::isCutOff)) {
            builder.down()
                    .message("KafkaConsumer is not ready: it has no connection to a broker")
                    .detail("topic", topic);
        }
    }

    private static boolean isCutOff(Consumer<?, ?> consumer) {
        try {
            return field(field(consumer, "delegate"), "client") instanceof ConsumerNetworkClient client
                    && !client.hasReadyNodes(Time.SYSTEM.milliseconds());
        } catch (NoSuchFieldException otherKindOfConsumer) {
            return false;
        }
    }

    private static Object field(Object owner, String name) throws NoSuchFieldException {
        return ReflectionHelper.getField(owner.getClass().getDeclaredField(name), owner);
    }
}
