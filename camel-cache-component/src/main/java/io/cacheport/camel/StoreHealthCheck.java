package io.cacheport.camel;

import io.cacheport.store.Store;
import java.util.Map;
import org.apache.camel.health.HealthCheckResultBuilder;
import org.apache.camel.impl.health.AbstractHealthCheck;

/**
 * Tells Camel whether the caches can take messages, and if not, why. A restart mends no cluster, so it is for
 * readiness.
 */
final class StoreHealthCheck extends AbstractHealthCheck {
    private final Store store;

    StoreHealthCheck(String id, Store store) {
        super("camel", id);
        this.store = store;
    }

    @Override
    public boolean isLiveness() {
        return false;
    }

    @Override
    protected void doCall(HealthCheckResultBuilder result, Map<String, Object> options) {
        String trouble = store.trouble();
        String ofDatabase = store.databaseTrouble();
        if (trouble == null && ofDatabase != null) {
            result.down().message("Persistent caches take no writes. " + ofDatabase);
        } else if (trouble == null) {
            result.up().detail("members", store.members());
        } else {
            result.down().message("The store can't be reached: " + trouble);
        }
    }
}
