package io.cacheport.camel;

import io.cacheport.store.StoreException;
import io.cacheport.store.hazelcast.ClusterMember;
import io.cacheport.store.hazelcast.JoinOptions;
import java.net.InetAddress;
import java.util.List;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Turns the component's options for a cluster into a member. */
final class JoinSettings {
    private static final JoinOptions.Names NAMES = new JoinOptions.Names("join", "clusterHost", "clusterPort");

    private JoinSettings() {}

    /** Returns null for a component that has no {@code join}. */
    static @Nullable ClusterMember start(CacheComponent component) {
        String join = component.getJoin();
        if (join == null || join.isBlank()) {
            // A unit test turns persist and join off, and inherits the application's other options.
            boolean hasAddress = component.getClusterHost() != null || component.getClusterPort() != null;
            if (hasAddress && component.isPersist()) {
                throw wrong(
                        "clusterHost and clusterPort need the option join; set it to database, or list every server");
            }
            return null;
        }
        JoinOptions options = new JoinOptions(
                List.of(join.split(",", -1)),
                component.getClusterHost(),
                component.getClusterPort(),
                InetAddress.getLoopbackAddress(),
                NAMES);
        if (!options.isByDatabase()) {
            if (options.address().getPort() == 0) {
                throw wrong("clusterPort must be the port that join lists for this server, but is 0");
            }
            return ClusterMember.byMajority(options, options.address(), null, component.getServerId(), null);
        }
        DataSource database = component.getDataSource();
        if (database == null) {
            throw wrong("join=database needs a database; set the component's option dataSource to a PostgreSQL");
        }
        return ClusterMember.byDatabase(options, database, component.getServerId(), component.clock());
    }

    private static StoreException wrong(String message) {
        return new StoreException(StoreException.Kind.MISCONFIGURED, message);
    }
}
