package io.cacheport.camel;

import io.cacheport.camel.identity.PlaceTracker;
import io.cacheport.camel.identity.SqlDeliveries;
import io.cacheport.camel.kafka.KafkaDeliveries;
import io.cacheport.camel.source.ExactSqlRows;
import io.cacheport.time.Clock;
import java.util.Objects;
import org.apache.camel.CamelContext;
import org.apache.camel.spi.ContextServicePlugin;
import org.apache.camel.spi.OnCamelContextInitialized;
import org.apache.camel.support.LifecycleStrategySupport;
import org.jspecify.annotations.Nullable;

/**
 * Lets caches tell apart the writes of one message, know Kafka's records, and read camel-sql's rows exactly. Camel finds it on
 * the class path, and loads it before it builds any route, which may be long before it first needs the component.
 */
public final class CachePlugin implements ContextServicePlugin {
    /** For Java's service loader. */
    public CachePlugin() {}

    @Override
    public void load(CamelContext context) {
        PlaceTracker tracker = PlaceTracker.of(context, false, () -> tracks(context));
        context.getCamelContextExtension().registerEndpointCallback((uri, endpoint) -> {
            if (endpoint.getClass().getName().equals(ExactSqlRows.ENDPOINT_CLASS)) {
                ExactSqlRows.install(endpoint, () -> hasCaches(context));
                tracker.add(SqlDeliveries.install(endpoint, () -> hasCaches(context)));
            }
            if (endpoint.getClass().getName().equals(KafkaDeliveries.ENDPOINT_CLASS) && tracks(context)) {
                KafkaDeliveries.install(endpoint, tracker, () -> tracks(context) ? clockOf(context) : null);
            }
            return endpoint;
        });
        context.addLifecycleStrategy(
                LifecycleStrategySupport.adapt((OnCamelContextInitialized) CachePlugin::addIfConfigured));
    }

    /**
     * Camel Main and Quarkus make a component that has properties. Spring Boot would wait for the first message if no route
     * names it, and until then check no property, load no table and join no cluster.
     */
    private static void addIfConfigured(CamelContext context) {
        if (!ComponentProperties.namesInSpring(context).isEmpty()
                && !hasCaches(context)
                && context.getRegistry().findByType(CacheComponent.class).isEmpty()) {
            context.getComponent("cache");
        }
    }

    /** A route may first need the component when a record has come, and its consumer must have its gate by then. */
    private static Clock clockOf(CamelContext context) {
        return Objects.requireNonNullElse(clockOfCaches(context), Clock.SYSTEM);
    }

    /** Returns the clock of a context's caches, or null if it has none. */
    private static @Nullable Clock clockOfCaches(CamelContext context) {
        for (String name : context.getComponentNames()) {
            if (context.hasComponent(name) instanceof CacheComponent caches) {
                return caches.clock();
            }
        }
        return null;
    }

    /** Whether no component has turned {@code tracking} off. There may be none yet, so its property is asked too. */
    static boolean tracks(CamelContext context) {
        return !"false".equalsIgnoreCase(ComponentProperties.get(context, "tracking"))
                && context.getComponentNames().stream()
                        .noneMatch(name ->
                                context.hasComponent(name) instanceof CacheComponent caches && !caches.isTracking());
    }

    private static boolean hasCaches(CamelContext context) {
        return clockOfCaches(context) != null;
    }
}
