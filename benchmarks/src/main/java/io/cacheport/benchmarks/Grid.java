package io.cacheport.benchmarks;

import com.hazelcast.client.HazelcastClient;
import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.config.EvictionConfig;
import com.hazelcast.config.EvictionPolicy;
import com.hazelcast.config.NearCacheConfig;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import io.cacheport.store.Cluster;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.apache.camel.util.FileUtil;
import org.sqlite.SQLiteDataSource;

/** What a peer uses, started when asked for: one Hazelcast member, or a client of three, on loopback in this JVM; a Redis; a database; a folder. */
final class Grid implements AutoCloseable {
    private final int members;
    private final Deque<Runnable> endings = new ArrayDeque<>();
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

    Path folder() throws IOException {
        Path folder = Files.createTempDirectory(Path.of("benchmarks/target"), "data");
        endings.push(() -> FileUtil.removeDir(folder.toFile()));
        return folder;
    }

    /** Returns a new, empty database. */
    DataSource sqlite() throws IOException {
        SQLiteDataSource database = new SQLiteDataSource();
        database.setUrl("jdbc:sqlite:" + folder().resolve("tables.db"));
        return database;
    }

    Redis redis() throws IOException, InterruptedException {
        Redis redis = new Redis(folder());
        endings.push(redis::close);
        return redis;
    }

    /** Returns the member or client. A client has a near cache for the map {@code near}. */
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
                client.addNearCacheConfig(new NearCacheConfig("near")
                        .setEvictionConfig(
                                new EvictionConfig().setSize(10 * Work.KEYS).setEvictionPolicy(EvictionPolicy.LRU)));
                started.add(0, HazelcastClient.newHazelcastClient(client));
            }
        }
        return started.get(0);
    }

    @Override
    public void close() {
        endings.forEach(Runnable::run);
        started.forEach(instance -> instance.getLifecycleService().terminate());
    }
}
