package io.cacheport.store;

import com.hazelcast.client.HazelcastClient;
import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.client.config.XmlClientConfigBuilder;
import com.hazelcast.client.config.YamlClientConfigBuilder;
import com.hazelcast.cluster.Member;
import com.hazelcast.config.Config;
import com.hazelcast.config.JavaSerializationFilterConfig;
import com.hazelcast.config.JoinConfig;
import com.hazelcast.config.ListenerConfig;
import com.hazelcast.config.SerializationConfig;
import com.hazelcast.config.SplitBrainProtectionConfig;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.splitbrainprotection.SplitBrainProtectionOn;
import io.cacheport.store.hazelcast.GreetingWatch;
import io.cacheport.store.hazelcast.MapCheck;
import io.cacheport.store.hazelcast.SplitGuard;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** Hazelcast configurations under which the cache keeps its promises. None looks for peers by itself or phones home. */
public final class Cluster {
    private static final String SIZE = "cacheport.cluster.size";
    private static final Pattern CLIENT_FILE =
            Pattern.compile("(?m)<hazelcast-client[\\s>]|^\\W*hazelcast-client\\W*:");

    private static final Map<String, String> DEFAULTS = Map.of(
            "hazelcast.logging.type",
            "slf4j",
            "hazelcast.heartbeat.interval.seconds",
            "1",
            "hazelcast.max.no.heartbeat.seconds",
            "4",
            "hazelcast.operation.backup.timeout.millis",
            "2000",
            "hazelcast.merge.first.run.delay.seconds",
            "3",
            "hazelcast.merge.next.run.delay.seconds",
            "3",
            "hazelcast.wait.seconds.before.join",
            "0",
            // A network cut that is too short to drop a member still loses calls, and by default each caller waits for
            // minutes. A call that is merely slow keeps sending heartbeats, and so does not time out.
            "hazelcast.operation.call.timeout.millis",
            "8000",
            "hazelcast.partition.migration.timeout",
            "20");

    /** The budget keeps room to move one shard, so shards move one at a time, even within one partition. */
    private static final Map<String, String> ONE_MOVE_AT_A_TIME = Map.of(
            "hazelcast.partition.max.parallel.migrations", "1",
            "hazelcast.partition.max.parallel.replications", "1",
            "hazelcast.partition.migration.chunks.max.migrating.data.in.mb", "8");

    private Cluster() {}

    /**
     * Returns the configuration of a member that finds its peers over TCP.
     *
     * @param bind the address to listen on
     * @param port the port to listen on
     * @param join every member's {@code host:port}
     * @param size how many members hold data at first; caches answer only where a majority is present
     */
    public static Config member(InetAddress bind, int port, List<String> join, int size) {
        Config config = prepare(new Config(), size).setClusterName("cacheport");
        config.getNetworkConfig().setPort(port).setPortAutoIncrement(false).setReuseAddress(true);
        if (!bind.isAnyLocalAddress()) {
            config.setProperty("hazelcast.socket.bind.any", "false");
            config.setProperty("hazelcast.local.localAddress", bind.getHostAddress());
        }
        config.getNetworkConfig()
                .getJoin()
                .getTcpIpConfig()
                .setEnabled(true)
                .setMembers(join)
                .setConnectionTimeoutSeconds(2);
        return config;
    }

    /**
     * Starts a member or a client from a user's XML or YAML file. A client's is {@linkplain #prepare(ClientConfig) prepared}.
     *
     * @param forMember prepares the configuration of a member
     */
    public static HazelcastInstance start(Path file, UnaryOperator<Config> forMember) throws IOException {
        if (!CLIENT_FILE.matcher(Files.readString(file)).find()) {
            return Hazelcast.newHazelcastInstance(forMember.apply(Config.loadFromFile(file.toFile())));
        }
        ClientConfig config = file.toString().endsWith(".xml")
                ? new XmlClientConfigBuilder(file.toFile()).build()
                : new YamlClientConfigBuilder(file.toFile()).build();
        return HazelcastClient.newHazelcastClient(prepare(config));
    }

    /**
     * Adds to a member's configuration what the cache needs: its maps, a failure where a backup has not answered, short
     * heartbeats unless others are set, and protection against a split and a frozen member. It turns off Hazelcast's
     * shutdown hook, which would end the member before Camel has finished its messages.
     *
     * @param size how many members hold data at first; the cluster raises that as others join
     */
    public static Config prepare(Config config, int size) {
        DEFAULTS.forEach(config.getProperties()::putIfAbsent);
        ONE_MOVE_AT_A_TIME.forEach(config.getProperties()::putIfAbsent);
        config.setProperty("hazelcast.phone.home.enabled", "false")
                .setProperty("hazelcast.shutdownhook.enabled", "false")
                .setProperty("hazelcast.operation.fail.on.indeterminate.state", "true");
        for (JoinConfig join : List.of(
                config.getNetworkConfig().getJoin(),
                config.getAdvancedNetworkConfig().getJoin())) {
            if (join.getMulticastConfig().isEnabled()) {
                throw new StoreException(
                        StoreException.Kind.MISCONFIGURED,
                        "The Hazelcast configuration turns multicast on; list the members under tcp-ip instead");
            }
            join.getAutoDetectionConfig().setEnabled(false);
        }
        filterJavaSerialization(config.getSerializationConfig());
        config.setProperty(SIZE, Integer.toString(size));
        if (config.getListenerConfigs().stream()
                .noneMatch(listener -> listener.getImplementation() instanceof GreetingWatch)) {
            config.addListenerConfig(new ListenerConfig(new GreetingWatch()));
        }
        // Hazelcast wants a minimum of at least two, which the guard does not go by.
        config.addSplitBrainProtectionConfig(
                new SplitBrainProtectionConfig(SplitGuard.NAME, true, Math.max(size / 2 + 1, 2))
                        .setFunctionClassName(SplitGuard.class.getName())
                        .setProtectOn(SplitBrainProtectionOn.READ_WRITE));
        for (String name : List.of("cacheport.*", MapCheck.SHARDS)) {
            config.getMapConfigs()
                    .putIfAbsent(name, MapCheck.needed(name).setSplitBrainProtectionName(SplitGuard.NAME));
        }
        return config;
    }

    /** Adds to a client's configuration what the cache needs: above all, a failure where a backup has not answered. */
    public static ClientConfig prepare(ClientConfig config) {
        config.getProperties().putIfAbsent("hazelcast.logging.type", "slf4j");
        config.getProperties().putIfAbsent("hazelcast.client.heartbeat.interval", "1000");
        config.getProperties().putIfAbsent("hazelcast.client.heartbeat.timeout", "5000");
        config.getProperties().putIfAbsent("hazelcast.client.operation.backup.timeout.millis", "2000");
        config.getProperties().putIfAbsent("hazelcast.client.invocation.timeout.seconds", "10");
        config.setProperty("hazelcast.client.operation.fail.on.indeterminate.state", "true");
        config.getNetworkConfig().getAutoDetectionConfig().setEnabled(false);
        filterJavaSerialization(config.getSerializationConfig());
        return config;
    }

    /**
     * Nothing of ours uses Java serialisation. The default filter lets through only the JDK's and Hazelcast's classes.
     */
    private static void filterJavaSerialization(SerializationConfig config) {
        if (config.getJavaSerializationFilterConfig() == null) {
            config.setJavaSerializationFilterConfig(new JavaSerializationFilterConfig());
        }
    }

    /** Whether a member or client may use the caches now: false for a member on a side that may not serve. */
    public static boolean hasMajority(HazelcastInstance hazelcast) {
        return !isMember(hazelcast)
                || !SplitGuard.isIn(hazelcast.getConfig())
                || hazelcast
                        .getSplitBrainProtectionService()
                        .getSplitBrainProtection(SplitGuard.NAME)
                        .hasMinimumSize();
    }

    public static boolean isMember(HazelcastInstance hazelcast) {
        return hazelcast.getLocalEndpoint() instanceof Member;
    }

    /** Returns how many members a member is set up to expect. Without {@link #prepare}, its protection gives their majority. */
    public static int sizeOf(HazelcastInstance member) {
        String size = member.getConfig().getProperties().getProperty(SIZE);
        SplitBrainProtectionConfig protection =
                member.getConfig().getSplitBrainProtectionConfigs().get(SplitGuard.NAME);
        if (size != null) {
            return Integer.parseInt(size);
        }
        return protection == null ? 1 : 2 * protection.getMinimumClusterSize() - 1;
    }
}
