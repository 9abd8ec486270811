package io.cacheport.store;

import static org.awaitility.Awaitility.await;

import com.hazelcast.client.HazelcastClient;
import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.config.Config;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import io.cacheport.store.hazelcast.Deciders;
import io.cacheport.store.hazelcast.HazelcastInternals;
import io.cacheport.store.hazelcast.MapCheck;
import io.cacheport.store.hazelcast.ShardValue;
import io.cacheport.testing.Ports;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Real Hazelcast members on loopback, in this JVM. */
public final class Members implements AutoCloseable {
    private final String name = UUID.randomUUID().toString();
    private final List<Integer> ports = new ArrayList<>();
    private final List<HazelcastInstance> live = new CopyOnWriteArrayList<>();
    private final List<HazelcastInstance> clients = new ArrayList<>();
    private final Consumer<Config> adjust;

    public Members(int count) {
        this(count, config -> {});
    }

    public Members(int count, Consumer<Config> adjust) {
        this.adjust = adjust;
        Stream.generate(Ports::free).limit(count).forEach(ports::add);
        ports.forEach(this::start);
        settle();
    }

    private List<String> addresses() {
        return ports.stream().map(port -> "127.0.0.1:" + port).toList();
    }

    public void start(int port) {
        List<String> join = addresses();
        Config config = Cluster.member(InetAddress.getLoopbackAddress(), port, join, ports.size())
                .setClusterName(name)
                .setProperty("hazelcast.partition.count", "23");
        adjust.accept(config);
        live.add(Hazelcast.newHazelcastInstance(config));
    }

    /** Grows the cluster by one member. */
    void add() {
        int port = Ports.free();
        ports.add(port);
        start(port);
        settle();
    }

    /** Waits until the live members all see each other, and every partition has its backup. */
    public void settle() {
        await().atMost(Duration.ofSeconds(60))
                .ignoreExceptions()
                .until(() -> live.stream()
                        .allMatch(member -> member.getCluster().getMembers().size() == live.size()
                                && Cluster.hasMajority(member)
                                && Deciders.isSeated(member)
                                && member.getPartitionService().isClusterSafe()));
    }

    public HazelcastInstance get(int index) {
        return live.get(index);
    }

    public HazelcastInstance client() {
        return client(config -> {});
    }

    public HazelcastInstance client(Consumer<ClientConfig> adjustClient) {
        ClientConfig config = Cluster.prepare(new ClientConfig()).setClusterName(name);
        adjustClient.accept(config);
        config.getNetworkConfig().setAddresses(addresses());
        clients.add(HazelcastClient.newHazelcastClient(config));
        return clients.get(clients.size() - 1);
    }

    public HazelcastInstance ownerOf(String cache) {
        var owner = get(0).getPartitionService().getPartition(cache + "/0").getOwner();
        return live.stream()
                .filter(member -> member.getCluster().getLocalMember().equals(owner))
                .findFirst()
                .orElseThrow();
    }

    public HazelcastInstance backupOf(String cache) {
        return live.stream()
                .filter(member -> !member.equals(ownerOf(cache)))
                .filter(member -> HazelcastInternals.valuesOf(member, MapCheck.SHARDS).stream()
                        .anyMatch(value -> ((ShardValue) value).value().name().equals(cache)))
                .findFirst()
                .orElseThrow();
    }

    HazelcastInstance otherThan(HazelcastInstance member) {
        return live.stream().filter(other -> !other.equals(member)).findFirst().orElseThrow();
    }

    /** Ends a member with no chance to hand anything over, and returns its port. */
    public int kill(HazelcastInstance member) {
        int port = member.getCluster().getLocalMember().getAddress().getPort();
        live.remove(member);
        member.getLifecycleService().terminate();
        return port;
    }

    void replace(HazelcastInstance member) {
        int port = kill(member);
        settle();
        start(port);
        settle();
    }

    @Override
    public void close() {
        clients.forEach(HazelcastInstance::shutdown);
        live.forEach(member -> member.getLifecycleService().terminate());
    }
}
