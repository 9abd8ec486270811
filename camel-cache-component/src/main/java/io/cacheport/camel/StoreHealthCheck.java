package io.cacheport.camel;

import com.hazelcast.core.HazelcastException;
import com.hazelcast.core.HazelcastInstance;
import io.cacheport.store.Cluster;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.camel.health.HealthCheckResultBuilder;
import org.apache.camel.impl.health.AbstractHealthCheck;
import org.jspecify.annotations.Nullable;

/** Tells Camel whether the caches can take messages, and if not, why. A restart mends no cluster, so it is for readiness. */
final class StoreHealthCheck extends AbstractHealthCheck {
    private static final int PATIENCE_SECONDS = 2;

    private final HazelcastInstance hazelcast;

    StoreHealthCheck(String id, HazelcastInstance hazelcast) {
        super("camel", id);
        this.hazelcast = hazelcast;
    }

    @Override
    public boolean isLiveness() {
        return false;
    }

    @Override
    protected void doCall(HealthCheckResultBuilder result, Map<String, Object> options) {
        String trouble = trouble();
        if (trouble == null) {
            result.up().detail("members", hazelcast.getCluster().getMembers().size());
        } else {
            result.down().message("The store can't be reached: " + trouble);
        }
    }

    private @Nullable String trouble() {
        try {
            if (!hazelcast.getLifecycleService().isRunning()) {
                return "Hazelcast has shut down";
            }
            if (!Cluster.hasMajority(hazelcast)) {
                return "this server does not see a majority of its cluster";
            }
            hazelcast
                    .getMap("cacheport.clears")
                    .getAsync("")
                    .toCompletableFuture()
                    .get(PATIENCE_SECONDS, TimeUnit.SECONDS);
            return null;
        } catch (TimeoutException e) {
            return "Hazelcast has not answered for " + PATIENCE_SECONDS + " seconds";
        } catch (ExecutionException | HazelcastException | IllegalStateException e) {
            return String.valueOf(e.getMessage());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return "the check was interrupted";
        }
    }
}
