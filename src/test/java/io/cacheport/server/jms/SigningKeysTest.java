package io.cacheport.server.jms;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.core.HazelcastInstance;
import io.cacheport.server.Servers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SigningKeysTest {
    @TempDir
    private Path folder;

    /** Starts servers in turn in a new cluster, and returns the keys that each then has. */
    private List<List<String>> start(String... servers) throws IOException, InterruptedException {
        HazelcastInstance cluster = Servers.loneMember();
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
    void aClusterKeepsItsKeyWhicheverServerStartsFirst() throws IOException, InterruptedException {
        List<List<String>> first = start("a", "b");
        List<String> keys = first.get(0);

        assertThat(keys).hasSize(1);
        assertThat(first).containsOnly(keys);
        assertThat(start("b", "new")).containsOnly(keys);
        assertThat(start("newer", "a")).allSatisfy(later -> assertThat(later).containsAll(keys));
        assertThat(new SigningKeys(folder.resolve("newer"), null).get()).containsAll(keys);
    }
}
