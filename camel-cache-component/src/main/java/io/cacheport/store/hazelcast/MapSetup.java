package io.cacheport.store.hazelcast;

import com.hazelcast.cluster.Member;
import com.hazelcast.config.InvalidConfigurationException;
import com.hazelcast.core.HazelcastException;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.nio.serialization.HazelcastSerializationException;
import io.cacheport.store.StoreException;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Gives one of our maps the settings that it needs on a member, or says which of the member's own settings conflict.
 */
final class MapSetup {
    /** Longer than it takes the others to go on without a frozen member. */
    private static final int PATIENCE_SECONDS = 30;

    private MapSetup() {}

    static void prepare(HazelcastInstance hazelcast, Member member, String map) {
        MapCheck.Finding finding = check(hazelcast, member, map);
        if (finding.liveFault() == null
                && !finding.faults().isEmpty()
                && !finding.configName().equals(map)) {

            try {
                hazelcast
                        .getConfig()
                        .addMapConfig(MapCheck.needed(map)
                                .setSplitBrainProtectionName(
                                        Objects.requireNonNullElse(finding.protection(), SplitGuard.NAME)));
            } catch (InvalidConfigurationException e) {
                throw new StoreException(
                        StoreException.Kind.MISCONFIGURED,
                        "Hazelcast refuses the settings of map " + map + ": " + e.getMessage(),
                        e);
            }
            finding = check(hazelcast, member, map);
        }
        if (finding.liveFault() != null) {
            throw new StoreException(StoreException.Kind.MISCONFIGURED, finding.liveFault());
        }
        if (!finding.faults().isEmpty()) {
            throw new StoreException(
                    StoreException.Kind.MISCONFIGURED,
                    "Hazelcast member " + member.getAddress() + " gives map " + map + " " + finding.faults()
                            + ", through its map configuration \"" + finding.configName()
                            + "\". Narrow that name, or pass the member's"
                            + " Config through io.cacheport.store.Cluster.prepare");
        }
    }

    private static MapCheck.Finding check(HazelcastInstance hazelcast, Member member, String map) {
        try {
            return hazelcast
                    .getExecutorService(MemberTask.EXECUTOR)
                    .submitToMember(new MapCheck(map), member)
                    .get(PATIENCE_SECONDS, TimeUnit.SECONDS)
                    .value();
        } catch (ExecutionException | TimeoutException | HazelcastException e) {
            if (!hazelcast.getCluster().getMembers().contains(member)) {
                return MapCheck.Finding.NONE;
            }
            if (e instanceof HazelcastSerializationException
                    || e.getCause() instanceof HazelcastSerializationException) {
                throw new StoreException(
                        StoreException.Kind.MISCONFIGURED,
                        "Hazelcast member " + member.getAddress() + " lacks Cacheport's classes; put"
                                + " cacheport.jar, or camel-cache-component and its dependencies, on every member's class path",
                        e);
            }
            throw new StoreException(
                    StoreException.Kind.UNAVAILABLE,
                    "Hazelcast member " + member.getAddress() + " can't be reached: " + e.getMessage(),
                    e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new StoreException(
                    StoreException.Kind.UNAVAILABLE, "Interrupted while checking the Hazelcast members", e);
        }
    }
}
