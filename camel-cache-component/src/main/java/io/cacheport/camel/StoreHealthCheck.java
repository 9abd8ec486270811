package io.cacheport.camel;

import io.cacheport.engine.Engine;
import io.cacheport.store.Store;
import java.util.List;
import java.util.Map;
import org.apache.camel.health.HealthCheckResultBuilder;
import org.apache.camel.impl.health.AbstractHealthCheck;

/**
 * Tells Camel whether the caches can take messages, and if not, why. It is a readiness check and not a liveness check,
 * as a restart does not mend a cluster.
 */
final class StoreHealthCheck extends AbstractHealthCheck {
    private final Engine engine;

    StoreHealthCheck(String id, Engine engine) {
        super("camel", id);
        this.engine = engine;
    }

    @Override
    public boolean isLiveness() {
        return false;
    }

    @Override
    protected void doCall(HealthCheckResultBuilder result, Map<String, Object> options) {
        Store store = engine.store();
        String trouble = store.trouble();
        String ofDatabase = store.databaseTrouble();
        List<String> ofFeeds = engine.feedTroubles();
        if (trouble != null) {
            result.down().message("The store can't be reached: " + trouble);
        } else if (ofDatabase != null) {
            result.down().message("Persistent caches take no writes. " + ofDatabase);
        } else if (!ofFeeds.isEmpty()) {
            result.down().message(String.join(". ", ofFeeds));
        } else {
            result.up().detail("members", store.members());
        }
    }
}
