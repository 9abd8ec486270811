package io.cacheport.server;

import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.Cluster;
import io.cacheport.testing.Ports;
import io.cacheport.time.Clock;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Starts servers in the test's own process. */
public final class Servers {
    private Servers() {}

    /** Starts one on free ports, which keeps its data inside a folder. */
    public static Server start(Path folder, List<Sheet> sheets, String... options) throws Exception {
        return start(folder, sheets, Clock.SYSTEM, options);
    }

    static Server start(Path folder, List<Sheet> sheets, Clock clock, String... options) throws Exception {
        Stream<String> usual = Stream.of("--jms-port=0", "--http-port=0", "--data=" + folder.resolve("data"));
        return new Server(
                sheets,
                ServeOptions.parse(Stream.concat(usual, Stream.of(options)).toArray(String[]::new)),
                clock,
                record -> {});
    }

    /** Starts a Hazelcast member that is a cluster of its own. */
    public static HazelcastInstance loneMember() throws IOException {
        int port = Ports.free();
        return Hazelcast.newHazelcastInstance(
                Cluster.member(InetAddress.getLoopbackAddress(), port, List.of("127.0.0.1:" + port), 1));
    }

    static Sheet example(String name) {
        return Sheet.read(Path.of("../cps-schemas/examples", name + ".json"));
    }
}
