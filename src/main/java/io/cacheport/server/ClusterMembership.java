package io.cacheport.server;

import com.hazelcast.cluster.Member;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import io.cacheport.store.Cluster;
import io.cacheport.time.Clock;
import io.cacheport.time.Deadline;
import io.cacheport.value.Words;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns the cluster options into a Hazelcast member or client. */
final class ClusterMembership {
    private static final Logger LOG = LoggerFactory.getLogger(ClusterMembership.class);
    private static final int DEFAULT_PORT = 5701;
    private static final Duration TIME_FOR_BACKUPS = Duration.ofMinutes(1);
    private static final Duration LOOK_AGAIN = Duration.ofMillis(100);

    private ClusterMembership() {}

    /** Returns null for a server that is alone, and so leaves it to the component to start a private member. */
    static @Nullable HazelcastInstance start(ServeOptions options) throws IOException {
        boolean joins = options.joinsByAddress();
        if (options.clusterSize != null && options.clusterSize < 1) {
            throw new Failure("--cluster-size must be at least 1, but is " + options.clusterSize);
        }
        if (options.hazelcast != null) {
            if (joins) {
                throw new Failure("The file of --hazelcast says how to join; leave out --join and --cluster-port");
            }
            return fromFile(options.hazelcast, Objects.requireNonNullElse(options.clusterSize, 1));
        }
        if (!joins && options.clusterSize != null && options.clusterSize > 1) {
            throw new Failure("--cluster-size needs the servers' addresses; list them with --join");
        }
        return joins ? member(options) : null;
    }

    private static HazelcastInstance fromFile(Path file, int size) throws IOException {
        if (!Files.isRegularFile(file)) {
            throw new Failure(file + ": no such file");
        }
        try {
            return Cluster.start(file, size);
        } catch (RuntimeException e) {
            throw new Failure(file + ": " + Failure.explain(e), e);
        }
    }

    private static HazelcastInstance member(ServeOptions options) throws IOException {
        int port = Objects.requireNonNullElse(options.clusterPort, DEFAULT_PORT);
        List<URI> peers =
                options.join.stream().map(ClusterMembership::peer).distinct().toList();
        InetSocketAddress own = options.claim(ownAddress(peers, port, options.bind), port, "--cluster-port");
        List<String> join =
                new ArrayList<>(peers.stream().map(URI::getAuthority).toList());
        if (join.isEmpty()) {
            join.add(Server.authority(own));
        }
        int size = Objects.requireNonNullElse(options.clusterSize, join.size());
        return Hazelcast.newHazelcastInstance(Cluster.member(own.getAddress(), own.getPort(), join, size));
    }

    private static URI peer(String address) {
        try {
            URI uri = URI.create("//" + address.strip()).parseServerAuthority();
            if (uri.getHost() != null && uri.getPath().isEmpty() && uri.getPort() <= 65535) {
                return uri.getPort() < 0 ? URI.create(uri + ":" + DEFAULT_PORT) : uri;
            }
        } catch (IllegalArgumentException | URISyntaxException e) {
            LOG.debug("No address", e);
        }
        throw new Failure("--join has " + Words.quote(address) + ", which is no HOST:PORT");
    }

    /**
     * Members have no authentication, so one listens only on its own address in {@code --join}, even where the broker
     * and HTTP listen on all.
     */
    private static InetAddress ownAddress(List<URI> peers, int port, InetAddress bind) throws IOException {
        List<InetAddress> own = new ArrayList<>();
        boolean otherHosts = false;
        for (URI peer : peers) {
            try {
                InetAddress address = InetAddress.getByName(peer.getHost());
                if (!address.isLoopbackAddress() && NetworkInterface.getByInetAddress(address) == null) {
                    otherHosts = true;
                } else if (peer.getPort() == port) {
                    own.add(address);
                }
            } catch (UnknownHostException e) {
                LOG.warn("--join has {}, which has no address yet", peer.getHost());
            }
        }
        InetAddress address = own.isEmpty() || own.contains(bind) ? bind : own.get(0);
        if (otherHosts && address.isLoopbackAddress()) {
            throw new Failure("--join names other hosts, which can't reach this server on " + address.getHostAddress()
                    + "; list it there by its address on their network, with port " + port);
        }
        return address;
    }

    /**
     * Waits until most of the cluster is present, and then until every shard has its backup. So whoever restarts servers
     * one by one may stop the next as soon as this one is ready.
     */
    static void awaitMajority(HazelcastInstance hazelcast, Clock clock) throws InterruptedException {
        for (int said = 0; !Cluster.hasMajority(hazelcast); clock.pauseInterruptibly(LOOK_AGAIN)) {
            int present = hazelcast.getCluster().getMembers().size();
            if (present != said) {
                LOG.info("Waiting for a majority of the cluster; servers present: {}", present);
                said = present;
            }
        }
        if (hazelcast.getLocalEndpoint() instanceof Member) {
            Deadline deadline = clock.deadlineIn(TIME_FOR_BACKUPS);
            while (!hazelcast.getPartitionService().isClusterSafe()) {
                if (deadline.hasPassed()) {
                    LOG.warn("Some shards still have no backup; stop no other server yet");
                    return;
                }
                clock.pauseInterruptibly(LOOK_AGAIN);
            }
        }
    }
}
