package io.cacheport.store;

import static io.cacheport.table.Messages.pairs;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.hazelcast.config.Config;
import com.hazelcast.config.InMemoryFormat;
import com.hazelcast.config.MapConfig;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import io.cacheport.store.hazelcast.MapCheck;
import java.io.IOException;
import java.io.Serializable;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What the store does with a Hazelcast configuration, its own or a user's. */
class ConfigurationTest {
    private record Gadget(int number) implements Serializable {}

    private static Members withOnly(MapConfig map) {
        return new Members(1, config -> {
            config.getMapConfigs().clear();
            config.addMapConfig(map);
        });
    }

    @Test
    void aDefaultTimeToLiveDoesNotReachTheShardsOfAMemberOrAClient() {
        try (Members members = withOnly(new MapConfig("default").setTimeToLiveSeconds(1))) {
            assertThat(new Caller(members.client(), pairs()).input("{'k':1,'v':'a'}"))
                    .containsExactly("added 1,a");
            assertThat(new Caller(members.get(0), pairs()).all()).containsExactly("1,a");

            MapConfig shards = members.get(0).getConfig().findMapConfig(MapCheck.SHARDS);
            assertThat(shards.getTimeToLiveSeconds()).isZero();
            assertThat(shards.getInMemoryFormat()).isEqualTo(InMemoryFormat.OBJECT);
        }
    }

    @Test
    void aWildcardThatOverridesOurSettingsStopsTheStart() {
        try (Members members = withOnly(new MapConfig("cache*").setTimeToLiveSeconds(60))) {
            assertThatThrownBy(() -> new Caller(members.get(0), pairs()))
                    .isInstanceOf(StoreException.class)
                    .hasMessageContainingAll("a time to live", "\"cache*\"", "Narrow that name");
        }
    }

    @Test
    void aMemberWithoutOurClassesIsNamedWithTheMend() {
        ClassLoader withoutOurs = new ClassLoader(getClass().getClassLoader()) {
            @Override
            protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                if (name.startsWith("io.cacheport.")) {
                    throw new ClassNotFoundException(name);
                }
                return super.loadClass(name, resolve);
            }
        };
        try (Members members = new Members(1, config -> unprepare(config.setClassLoader(withoutOurs)))) {
            assertThatThrownBy(() -> new Caller(members.client(), pairs()))
                    .isInstanceOf(StoreException.class)
                    .hasMessageContainingAll("127.0.0.1", "lacks Cacheport's classes", "class path");
        }
    }

    private static void unprepare(Config config) {
        config.getMapConfigs().clear();
        config.getSplitBrainProtectionConfigs().clear();
    }

    @Test
    void aMemberWithNoProtectionAgainstASplitStopsTheStartThereAndOnAClient() {
        try (Members members = new Members(1, ConfigurationTest::unprepare)) {
            for (HazelcastInstance hazelcast : List.of(members.get(0), members.client())) {
                assertThatThrownBy(() -> new Caller(hazelcast, pairs()))
                        .isInstanceOf(StoreException.class)
                        .hasMessageContainingAll("no protection against a split", "Cluster.prepare", "join=database");
            }
            HazelcastInstance careless = members.client(
                    config -> config.getProperties().remove("hazelcast.client.operation.fail.on.indeterminate.state"));
            assertThatThrownBy(() -> new Caller(careless, pairs()))
                    .isInstanceOf(StoreException.class)
                    .hasMessageContainingAll("a backup has stalled", "Cluster.prepare");
        }
    }

    @Test
    void ourMembersLookForNobodyPhoneNobodyAndLeaveTheirShutdownToUs() {
        Config config = Cluster.member(InetAddress.getLoopbackAddress(), 5701, List.of("127.0.0.1:5701"), 3);
        assertThat(config.getNetworkConfig().getJoin().getMulticastConfig().isEnabled())
                .isFalse();
        assertThat(config.getNetworkConfig().getJoin().getAutoDetectionConfig().isEnabled())
                .isFalse();
        assertThat(config.getProperties())
                .containsEntry("hazelcast.phone.home.enabled", "false")
                .containsEntry("hazelcast.shutdownhook.enabled", "false");
    }

    @Test
    @Tag("slow")
    void aMemberStartsBesideOneThatAcceptsConnectionsButNeverGreets() throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (ServerSocket frozen = new ServerSocket(0, 50, loopback)) {
            Config config = Cluster.member(loopback, 0, List.of("127.0.0.1:" + frozen.getLocalPort()), 1)
                    .setProperty("hazelcast.max.join.seconds", "60");
            HazelcastInstance member = Hazelcast.newHazelcastInstance(config);
            try (Socket first = frozen.accept()) {
                first.setSoTimeout(60_000);
                assertThat(first.getInputStream().readAllBytes())
                        .asString(UTF_8)
                        .isEqualTo("HZC");
            } finally {
                member.getLifecycleService().terminate();
            }
        }
    }

    @Test
    @Tag("slow")
    void aMapThatRestartedMembersHaveMadeWithTheirDefaultsIsRefusedWithTheMend() {
        try (Members members = withOnly(new MapConfig("default"))) {
            HazelcastInstance client = members.client();
            Caller caller = new Caller(client, pairs());
            members.start(members.kill(members.get(0)));

            await().atMost(Duration.ofMinutes(1))
                    .untilAsserted(() -> assertThatThrownBy(() -> caller.input("{'k':1,'v':'a'}"))
                            .isInstanceOfSatisfying(
                                    StoreException.class,
                                    e -> assertThat(e.kind()).isEqualTo(StoreException.Kind.MISCONFIGURED))
                            .hasMessageContainingAll("in-memory format", "merge policy", "members' own configuration"));
            assertThatThrownBy(() -> new Caller(client, pairs())).hasMessageContaining("members' own configuration");
        }
    }

    @Test
    @Tag("slow")
    void membersWithTheDocumentedSettingsRestartUnderAClientWhichCountsTheLoss() throws IOException {
        String yaml = Files.readString(Path.of("../docs/clusters.md"))
                .split("```yaml\n(?=hazelcast:)", 2)[1]
                .split("```", 2)[0];
        try (Members members = new Members(1, config -> {
            Config documented = Config.loadFromString(yaml);
            unprepare(config);
            config.getMapConfigs().putAll(documented.getMapConfigs());
            config.getSplitBrainProtectionConfigs().putAll(documented.getSplitBrainProtectionConfigs());
        })) {
            Caller caller = new Caller(members.client(), pairs());
            caller.input("{'k':1,'v':'a'}");
            members.start(members.kill(members.get(0)));

            assertThat(caller.input("{'k':1,'v':'b'}")).containsExactly("added 1,b");
            assertThat(caller.table.size().lostShards()).isOne();
        }
    }

    @Test
    void aPreparedMemberReadsNoSerialisedJava() {
        try (Members members = new Members(1)) {
            HazelcastInstance member = members.get(0);
            member.getMap("other").set("gadget", new Gadget(1));
            assertThatThrownBy(() -> member.getMap("other").get("gadget")).hasStackTraceContaining("is not allowed");
        }
    }
}
