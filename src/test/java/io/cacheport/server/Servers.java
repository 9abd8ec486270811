package io.cacheport.server;

import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.Cluster;
import io.cacheport.store.hazelcast.ClusterMember;
import io.cacheport.testing.Ports;
import io.cacheport.time.Clock;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Starts servers in the test's own process. */
public final class Servers {
    private Servers() {}

    /** Starts one on free ports, which keeps its data inside a folder. */
    public static Server start(Path folder, List<Sheet> sheets, String... options) throws Exception {
        return new Server(sheets, options(folder, options));
    }

    /** Starts one for a test that would otherwise wait: its ports go by the clock, and it is {@link #hasty}. */
    static Server start(Path folder, List<Sheet> sheets, Clock clock, String... options) throws Exception {
        return new Server(sheets, List.of(), hasty(options(folder, options)), clock, record -> {});
    }

    static ServeOptions options(Path folder, String... options) {
        Stream<String> usual = Stream.of("--jms-port=0", "--http-port=0", "--data=" + folder.resolve("data"));
        return ServeOptions.parse(Stream.concat(usual, Stream.of(options)).toArray(String[]::new));
    }

    /** Has a server try a message again after a twentieth of the usual pause, so that a dead letter comes at once. */
    static ServeOptions hasty(ServeOptions options) {
        options.firstPause = options.firstPause.dividedBy(20);
        return options;
    }

    /** Starts a Hazelcast member that is a cluster of its own, and waits until it serves, as a server does. */
    public static HazelcastInstance loneMember() throws InterruptedException {
        int port = Ports.free();
        HazelcastInstance member = Hazelcast.newHazelcastInstance(
                Cluster.member(InetAddress.getLoopbackAddress(), port, List.of("127.0.0.1:" + port), 1));
        ClusterMember.of(member).awaitServing(Clock.SYSTEM);
        return member;
    }

    static Sheet example(String name) {
        return Sheet.read(Path.of("../cps-schemas/examples", name + ".json"));
    }
}
