package io.cacheport.server.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Overlapping faults that a seed would seldom pick. Each round is held to the same {@link History}. */
class OverlapIT {
    /** Longer than it takes the others to go on without a silent server. */
    private static final Duration UNTIL_DROPPED = Duration.ofSeconds(7);

    @RegisterExtension
    final Rig rig = new Rig();

    private static long sum(Map<String, Long> figures) {
        return figures.values().stream().mapToLong(figure -> figure).sum();
    }

    @Test
    void threeServersKeepWhatAnyCopyHasAndSayWhatTheyHaveLost() throws Exception {
        FaultyCluster cluster = new FaultyCluster(rig, Rig.SMALL_JVM_WITH_ALL_PARTITIONS, 3, 12, 1);

        cluster.round("one is paused, and another killed and restarted", traffic -> {
            cluster.server(0).pause();
            cluster.kill(1);
            cluster.start(1);
            assertThat(sum(cluster.status(1, "unavailableShards"))).isPositive();
            assertThat(sum(cluster.status(1, "lostShards"))).isZero();
            cluster.server(0).resume();
        });

        cluster.round("one is cut off, and the others write and then lose each other", traffic -> {
            cluster.network.cutOff(0);
            traffic.awaitProgressWithout(0);
            cluster.network.cutOff(1);
            Rig.letPass(UNTIL_DROPPED);
            cluster.network.heal();
        });

        cluster.round("after many port checks, lookups wait at a frozen server while the others write", traffic -> {
            for (int check = 0; check < 200; check++) {
                new Socket(InetAddress.getLoopbackAddress(), cluster.network.ownPorts.get(1 + check % 2)).close();
            }
            cluster.server(0).pause();
            long paused = System.nanoTime();
            traffic.awaitProgressWithout(0);
            Rig.report("the others go on", Duration.ofNanos(System.nanoTime() - paused), Duration.ofSeconds(20));
            Rig.letPass(History.OLDEST_LOOKUP.plusSeconds(1));
            List<Future<?>> waiting = traffic.lookUpAllAt(0);
            Rig.letPass(Duration.ofSeconds(1));
            cluster.server(0).resume();
            for (Future<?> lookup : waiting) {
                lookup.get();
            }
        });

        cluster.round("one stops while short cuts lose the calls that hand its shards over", traffic -> {
            FutureTask<Integer> stopped = new FutureTask<>(cluster.server(1)::stop);
            new Thread(stopped).start();
            for (int other : List.of(0, 2)) {
                Rig.letPass(Duration.ofSeconds(1));
                cluster.network.cutOff(other);
                Rig.letPass(Duration.ofMillis(1500));
                cluster.network.heal();
            }
            assertThat(stopped.get()).isZero();
            cluster.start(1);
        });

        cluster.round("two are killed and come back", traffic -> {
            cluster.kill(0);
            cluster.kill(1);
            cluster.start(0, 1);
        });
        assertThat(sum(cluster.status(2, "lostShards"))).isPositive();
        assertThat(cluster.server(2).web().get("/metrics").body()).containsPattern("cacheport_lost_shards\\S* [1-9]");

        cluster.round("one is frozen while the other two restart", traffic -> {
            traffic.writeAt(0, 1);
            cluster.server(2).pause();
            cluster.kill(0);
            cluster.kill(1);
            long began = System.nanoTime();
            cluster.start(0, 1);
            traffic.awaitProgress();
            Rig.report(
                    "two serve beside a frozen one",
                    Duration.ofNanos(System.nanoTime() - began),
                    Duration.ofSeconds(30));
            traffic.writeAtAll();
            traffic.awaitProgressWithout(2);
            Rig.letPass(Duration.ofSeconds(1)); // some writes now wait at the frozen one, and some have given up on it
            cluster.server(2).resume();
        });
    }

    @Test
    void whatAMinorityWithBothCopiesAcknowledgedIsThereAfterTheMerge() throws Exception {
        FaultyCluster cluster = new FaultyCluster(rig, Rig.SMALL_JVM, 5, 20, 1);

        // Hazelcast places shards unevenly, and anew after each round: about one pair in three holds both copies of
        // none.
        AtomicLong unavailable = new AtomicLong();
        for (int round = 0; round < 15 && unavailable.get() == 0; round++) {
            Set<Integer> minority = Set.of(round % 5, (round + 1) % 5);
            int other = (round + 2) % 5;
            cluster.round(minority + " are cut off together", traffic -> {
                cluster.network.split(minority);
                cluster.awaitServers(other, 3);
                unavailable.set(sum(await().atMost(Rig.PATIENCE)
                        .ignoreExceptions()
                        .until(() -> cluster.status(other, "unavailableShards"), Objects::nonNull)));
                cluster.network.heal();
            });
        }
        assertThat(unavailable).hasPositiveValue();
    }
}
