package io.cacheport.benchmarks;

import com.hazelcast.client.HazelcastClient;
import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import io.cacheport.store.Cluster;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The Hazelcast that a peer uses, started when asked for: one member, or a client of three, on loopback in this JVM. */
final class Grid implements AutoCloseable {
    private final int members;
    private final List<HazelcastInstance> started = new ArrayList<>();

    Grid(int members) {
        this.members = members;
    }

    static int freePort() {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    boolean isCluster() {
        return members > 1;
    }

    HazelcastInstance hazelcast() {
        if (started.isEmpty()) {
            List<Integer> ports =
                    Stream.generate(Grid::freePort).distinct().limit(members).toList();
            List<String> addresses =
                    ports.stream().map(port -> "127.0.0.1:" + port).toList();
            for (int port : ports) {
                started.add(
                        0,
                        Hazelcast.newHazelcastInstance(
                                Cluster.member(InetAddress.getLoopbackAddress(), port, addresses, members)));
            }
            if (isCluster()) {
                ClientConfig client = Cluster.prepare(new ClientConfig())
                        .setClusterName(started.get(0).getConfig().getClusterName());
                client.getNetworkConfig().setAddresses(addresses);
                started.add(0, HazelcastClient.newHazelcastClient(client));
            }
        }
        return started.get(0);
    }

    @Override
    public void close() {
        started.forEach(instance -> instance.getLifecycleService().terminate());
    }
}
