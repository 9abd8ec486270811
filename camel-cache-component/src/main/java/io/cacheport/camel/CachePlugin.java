package io.cacheport.camel;

import io.cacheport.camel.identity.PlaceTracker;
import io.cacheport.camel.identity.SqlDeliveries;
import io.cacheport.camel.source.ExactSqlRows;
import org.apache.camel.CamelContext;
import org.apache.camel.spi.ContextServicePlugin;

/**
 * Lets caches tell apart the writes of one message, and read camel-sql's rows exactly. Camel finds it on the class path,
 * and loads it before it builds any route, which may be long before it first needs the component.
 */
public final class CachePlugin implements ContextServicePlugin {
    /** For Java's service loader. */
    public CachePlugin() {}

    @Override
    public void load(CamelContext context) {
        PlaceTracker tracker = PlaceTracker.of(context, false);
        context.getCamelContextExtension().registerEndpointCallback((uri, endpoint) -> {
            if (endpoint.getClass().getName().equals(ExactSqlRows.ENDPOINT_CLASS)) {
                ExactSqlRows.install(endpoint, () -> hasCaches(context));
                tracker.add(SqlDeliveries.install(endpoint, () -> hasCaches(context)));
            }
            return endpoint;
        });
    }

    private static boolean hasCaches(CamelContext context) {
        return context.getComponentNames().stream()
                .anyMatch(name -> context.hasComponent(name) instanceof CacheComponent);
    }
}
