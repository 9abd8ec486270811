package io.cacheport.store;

import static io.cacheport.table.Messages.pairs;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.instance.impl.HazelcastInstanceProxy;
import com.hazelcast.internal.cluster.impl.ClusterServiceImpl;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.store.hazelcast.Deciders;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class SplitBrainTest {
    @Test
    void ofTwoSidesThatBothWroteTheLongerHistoryWinsAndTheWritesThatItLacksAreCounted() {
        // Only a cluster with no protection lets the test write on the cut-off side for as long as it likes.
        try (Members members = new Members(3, config -> {
            Deciders.admitEverySide(config, 3);
            config.setProperty("hazelcast.merge.first.run.delay.seconds", "9999");
        })) {
            HazelcastInstance owner = members.get(2);
            String name = IntStream.range(0, 1000)
                    .mapToObj(i -> "pairs" + i)
                    .filter(candidate -> members.ownerOf(candidate).equals(owner))
                    .findFirst()
                    .orElseThrow();
            SheetBuilder sheet = Sheet.named(name).key("k", FieldType.INT).data("v", FieldType.STRING);
            Caller cutOff = new Caller(owner, sheet);
            Caller majority = new Caller(members.get(0), sheet);
            cutOff.input("{'k':1,'v':'before'}");

            cutOff(owner, members);
            cutOff.input("{'k':2,'v':'minority'}");
            cutOff.input("{'k':3,'v':'minority'}");
            for (int write = 0; write < 5; write++) {
                majority.input("{'k':2,'v':'majority'}");
            }

            await().atMost(Duration.ofSeconds(60))
                    .pollInterval(Duration.ofSeconds(1))
                    .ignoreExceptions()
                    .until(() -> {
                        if (owner.getCluster().getMembers().size() == 1) {
                            ((HazelcastInstanceProxy) owner)
                                    .getOriginal()
                                    .node
                                    .getJoiner()
                                    .searchForOtherClusters();
                        }
                        return majority.table.size().discardedWrites() == 2;
                    });
            members.settle();
            assertThat(cutOff.all()).containsExactly("1,before", "2,majority");
        }
    }

    @Test
    void aMinorityStopsAnswering() {
        try (Members members = new Members(3)) {
            HazelcastInstance owner = members.ownerOf("pairs");
            Caller caller = new Caller(owner, pairs());
            members.kill(members.otherThan(owner));
            members.kill(members.otherThan(owner));

            await().atMost(Duration.ofSeconds(30)).until(() -> !Cluster.hasMajority(owner));
            assertThatThrownBy(() -> caller.input("{'k':1}"))
                    .isInstanceOf(StoreException.class)
                    .hasMessageContaining("majority");
        }
    }

    private static void cutOff(HazelcastInstance youngest, Members members) {
        await().atMost(Duration.ofSeconds(30)).until(() -> {
            for (HazelcastInstance other : List.of(members.get(0), members.get(1))) {
                suspect(other, youngest);
                suspect(youngest, other);
            }
            return youngest.getCluster().getMembers().size() == 1
                    && members.get(0).getCluster().getMembers().size() == 2;
        });
    }

    private static void suspect(HazelcastInstance who, HazelcastInstance whom) {
        ClusterServiceImpl cluster =
                ((HazelcastInstanceProxy) who).getOriginal().node.getClusterService();
        var suspected = cluster.getMember(whom.getCluster().getLocalMember().getUuid());
        if (suspected != null) {
            cluster.suspectMember(suspected, "cut off by the test", true);
        }
    }
}
