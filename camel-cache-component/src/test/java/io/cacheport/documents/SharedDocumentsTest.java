package io.cacheport.documents;

import static io.cacheport.documents.ChunksTest.FILES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.hazelcast.client.HazelcastClient;
import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import io.cacheport.memory.MemoryBudget;
import io.cacheport.shard.RequestId;
import io.cacheport.store.Cluster;
import io.cacheport.store.Store;
import io.cacheport.store.hazelcast.HazelcastStore;
import io.cacheport.store.roster.Retirement;
import io.cacheport.testing.Ports;
import io.cacheport.time.Clock;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class SharedDocumentsTest {
    private static final int MB = 1_000_000;
    private final List<HazelcastInstance> started = new ArrayList<>();

    @AfterEach
    void stop() {
        started.forEach(hazelcast -> hazelcast.getLifecycleService().terminate());
    }

    private HazelcastInstance member(List<String> join) {
        int port = Ports.free();
        join.add("127.0.0.1:" + port);
        HazelcastInstance member = Hazelcast.newHazelcastInstance(
                Cluster.member(InetAddress.getLoopbackAddress(), port, List.copyOf(join), 1)
                        .setProperty("hazelcast.partition.count", "17"));
        started.add(member);
        return member;
    }

    @Test
    @Tag("slow")
    void documentsSpreadOverMembersChargeEachHeapAndOutliveTheLossOfOne() throws IOException {
        List<String> join = new ArrayList<>();
        HazelcastInstance first = member(join);
        MemoryBudget firstHeap = new MemoryBudget(1 << 30);
        MemoryBudget secondHeap = new MemoryBudget(1 << 30);
        MemoryBudget clientHeap = new MemoryBudget(1 << 30);
        Documents onFirst = new Documents(FILES, HazelcastStore.on(first, firstHeap, Clock.SYSTEM), expired -> {});
        String early = "e".repeat(4 * MB);
        String late = "l".repeat(4 * MB);
        RequestId id = new RequestId("1", null);
        onFirst.save("early", Content.text(early, "text/plain"), 1, true, id);

        HazelcastInstance second = member(join);
        HazelcastStore.on(second, secondHeap, Clock.SYSTEM);
        await().atMost(Duration.ofMinutes(1)).until(() -> {
            return first.getPartitionService().isClusterSafe() && held(secondHeap) >= 4 * MB;
        });

        ClientConfig config = Cluster.prepare(new ClientConfig().setClusterName("cacheport"));
        config.getNetworkConfig().setAddresses(join);
        HazelcastInstance client = HazelcastClient.newHazelcastClient(config);
        started.add(0, client);
        Documents onClient = new Documents(FILES, HazelcastStore.on(client, clientHeap, Clock.SYSTEM), expired -> {});
        onClient.save("late", Content.text(late, null), 1, false, null);
        onClient.save("gone", Content.text(late, null), 1, false, null);
        assertThat(onClient.delete("g%", LookupType.LIKE, null).value()).isEqualTo(1);
        // A removal of several chunks does not wait for their backups.
        await().untilAsserted(() -> {
            assertThat(held(firstHeap)).isBetween(8L * MB, 9L * MB);
            assertThat(held(secondHeap)).isBetween(8L * MB, 9L * MB);
        });

        first.getLifecycleService().terminate();
        assertThat(held(firstHeap)).isZero();
        Store survivors = HazelcastStore.on(client, clientHeap, Clock.SYSTEM);
        await().atMost(Duration.ofMinutes(1))
                .ignoreExceptions()
                .until(() -> survivors.retire(join.get(0), null) == Retirement.RETIRED);
        assertThat(survivors.servers(null).size()).isOne();

        assertThat(early.equals(onClient.read("early", true, clientHeap.newReservation())
                        .data()))
                .isTrue();
        assertThat(onClient.readLike("%", false, clientHeap.newReservation())).containsOnlyKeys("early", "late");
        assertThat(onClient.save("early", Content.text(early, "text/plain"), 1, true, id))
                .isEqualTo(Documents.Saved.BEFORE);
        assertThat(onClient.size().entries()).isEqualTo(2);
        assertThat(onClient.clear(null, false).value()).isEqualTo(2);
        assertThat(second.getMap("cacheport.chunks.files").size()).isZero();
        assertThat(held(secondHeap)).isLessThan(MB);
    }

    private static long held(MemoryBudget heap) {
        heap.audit();
        return new MemoryBudget(1 << 30).roomAlone() - heap.roomAlone();
    }
}
