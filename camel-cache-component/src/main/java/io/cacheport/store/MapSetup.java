package io.cacheport.store;

import com.hazelcast.cluster.Member;
import com.hazelcast.config.InvalidConfigurationException;
import com.hazelcast.config.MapConfig;
import com.hazelcast.core.HazelcastException;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.nio.serialization.HazelcastSerializationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Gives one of our maps the settings that it needs on a member, or says which of the member's own are in the way. */
final class MapSetup {
    /** Longer than it takes the others to go on without a frozen member. */
    private static final int PATIENCE_SECONDS = 30;

    private MapSetup() {}

    static void prepare(HazelcastInstance hazelcast, Member member, String map) {
        String[] finding = check(hazelcast, member, map);
        if (!finding[0].isEmpty() && !finding[1].equals(map)) {
            MapConfig needed = MapCheck.needed(map);
            try {
                hazelcast
                        .getConfig()
                        .addMapConfig(finding[2].isEmpty() ? needed : needed.setSplitBrainProtectionName(finding[2]));
            } catch (InvalidConfigurationException e) {
                throw new StoreException(
                        StoreException.Kind.MISCONFIGURED,
                        "Hazelcast refuses the settings of map " + map + ": " + e.getMessage(),
                        e);
            }
            finding = check(hazelcast, member, map);
        }
        if (!finding[0].isEmpty()) {
            throw new StoreException(
                    StoreException.Kind.MISCONFIGURED,
                    "Hazelcast member " + member.getAddress() + " gives map " + map + " " + finding[0]
                            + ", through its map configuration \"" + finding[1]
                            + "\". Narrow that name, or pass the member's"
                            + " Config through io.cacheport.store.Cluster.prepare");
        }
        if (!finding[3].isEmpty()) {
            throw new StoreException(StoreException.Kind.MISCONFIGURED, finding[3]);
        }
    }

    private static String[] check(HazelcastInstance hazelcast, Member member, String map) {
        try {
            return hazelcast
                    .getExecutorService("cacheport")
                    .submitToMember(new MapCheck(map), member)
                    .get(PATIENCE_SECONDS, TimeUnit.SECONDS);
        } catch (ExecutionException | TimeoutException | HazelcastException e) {
            if (!hazelcast.getCluster().getMembers().contains(member)) {
                return new String[] {"", "", "", ""};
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
