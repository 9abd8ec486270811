package io.cacheport.server.jms;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import io.cacheport.store.Cluster;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SigningKeysTest {
    @TempDir
    private Path folder;

    /** Starts servers in turn in a new cluster, and returns the keys that each then has. */
    private List<List<String>> start(String... servers) throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, loopback)) {
            port = free.getLocalPort();
        }
        HazelcastInstance cluster =
                Hazelcast.newHazelcastInstance(Cluster.member(loopback, port, List.of("127.0.0.1:" + port), 1));
        try {
            SigningKeys[] started = new SigningKeys[servers.length];
            for (int i = 0; i < servers.length; i++) {
                started[i] = new SigningKeys(folder.resolve(servers[i]), cluster);
                started[i].share();
            }
            return Stream.of(started).map(SigningKeys::get).toList();
        } finally {
            cluster.getLifecycleService().terminate();
        }
    }

    @Test
    void aClusterKeepsItsKeyWhicheverServerStartsFirst() throws IOException {
        List<List<String>> first = start("a", "b");
        List<String> keys = first.get(0);

        assertThat(keys).hasSize(1);
        assertThat(first).containsOnly(keys);
        assertThat(start("b", "new")).containsOnly(keys);
        assertThat(start("newer", "a")).allSatisfy(later -> assertThat(later).containsAll(keys));
        assertThat(new SigningKeys(folder.resolve("newer"), null).get()).containsAll(keys);
    }
}
