package io.cacheport.server;

import com.hazelcast.config.Config;
import io.cacheport.store.Cluster;
import io.cacheport.store.hazelcast.ClusterMember;
import io.cacheport.store.hazelcast.JoinOptions;
import io.cacheport.time.Clock;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Turns the cluster options into a Hazelcast member or client. */
final class ClusterMembership {
    private static final JoinOptions.Names NAMES = new JoinOptions.Names("--join", "--cluster-host", "--cluster-port");

    private ClusterMembership() {}

    /** Returns null for a server that is alone. */
    static @Nullable ClusterMember start(ServeOptions options, DataSource database, Clock clock) throws IOException {
        boolean joins = options.joinsByOptions();
        if (options.clusterSize != null && options.clusterSize < 1) {
            throw new Failure("--cluster-size must be at least 1, but is " + options.clusterSize);
        }
        if (options.hazelcast != null) {
            if (joins) {
                throw new Failure(
                        "The file of --hazelcast says how to join; leave out --join, --cluster-host and --cluster-port");
            }
            return fromFile(options.hazelcast, options);
        }
        if (!joins && options.clusterSize != null && options.clusterSize > 1) {
            throw new Failure("--cluster-size needs the servers' addresses; list them with --join");
        }
        return joins ? member(options, database, clock) : null;
    }

    private static ClusterMember fromFile(Path file, ServeOptions options) throws IOException {
        if (!Files.isRegularFile(file)) {
            throw new Failure(file + ": no such file");
        }
        try {
            return ClusterMember.of(Cluster.start(file, config -> prepare(config, options)));
        } catch (RuntimeException e) {
            throw new Failure(file + ": " + Failure.explain(e), e);
        }
    }

    private static Config prepare(Config config, ServeOptions options) {
        if (options.clusterSize == null) {
            throw new Failure("a member needs to know how many there are, or both sides of a split could take writes;"
                    + " add --cluster-size N");
        }
        if (options.serverId != null) {
            ClusterMember.name(config, options.serverId, options.data);
        }
        return Cluster.prepare(config, options.clusterSize);
    }

    private static ClusterMember member(ServeOptions options, DataSource database, Clock clock) {
        JoinOptions join = new JoinOptions(options.join, options.clusterHost, options.clusterPort, options.bind, NAMES);
        InetSocketAddress own =
                options.claim(join.address().getAddress(), join.address().getPort(), "--cluster-port");
        if (!join.isByDatabase()) {
            return ClusterMember.byMajority(join, own, options.clusterSize, options.serverId, options.data);
        }
        if (options.clusterSize != null) {
            throw new Failure("With --join database any number of servers will do; leave out --cluster-size");
        }
        if (!ServerDatabase.isPostgresql(options)) {
            throw new Failure("--join database needs a PostgreSQL that all servers share; give each the same"
                    + " --database jdbc:postgresql://HOST/DATABASE");
        }
        return ClusterMember.byDatabase(join, database, options.serverId, clock);
    }
}
