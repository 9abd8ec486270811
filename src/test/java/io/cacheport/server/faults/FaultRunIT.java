package io.cacheport.server.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Faults that a seed picks, up to two at a time, with the {@link History} checked after each round. {@code -Dfault.seeds}
 * takes seeds with commas between, and {@code -Dfault.rounds} the rounds for each.
 */
class FaultRunIT {
    private static final int SERVERS = 3;
    private static final int LATEST_START_MILLIS = 7000;
    private static final int LONGEST_MILLIS = 11_000;

    private enum Kind {
        KILL,
        PAUSE,
        CUT,
        RESTART,
        ROLLING_RESTART
    }

    private record Fault(Kind kind, int server, int afterMillis, int forMillis) {
        @Override
        public String toString() {
            return kind + " of " + server + " at " + afterMillis + " for " + forMillis + " ms";
        }
    }

    @RegisterExtension
    final Rig rig = new Rig();

    @AutoClose("shutdownNow")
    private final ExecutorService threads = Executors.newCachedThreadPool();

    static Stream<Long> seeds() {
        return Stream.of(System.getProperty("fault.seeds", "1,2").split(",", -1))
                .map(Long::valueOf);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void nothingAcknowledgedIsLostOrDoubledAndNoLookupIsTooOld(long seed) throws Exception {
        Random random = new Random(seed * 0x9e3779b97f4a7c15L); // the first draws of neighbouring seeds are alike
        FaultyCluster cluster = new FaultyCluster(rig, Rig.SMALL_JVM_WITH_ALL_PARTITIONS, SERVERS, 4, seed);
        int count = 0;
        for (int round = Integer.getInteger("fault.rounds", 2); round > 0; round--) {
            List<Fault> faults = pick(random);
            cluster.round("seed " + seed + ", " + faults, traffic -> {
                List<Callable<Void>> tasks = faults.stream()
                        .<Callable<Void>>map(fault -> () -> happen(fault, faults, cluster))
                        .toList();
                for (Future<Void> ended : threads.invokeAll(tasks)) {
                    ended.get();
                }
            });
            count += faults.size();
        }
        System.out.println("SEED " + seed + ": " + count + " faults, " + cluster.writes + " writes, " + cluster.lookups
                + " lookups");
    }

    /** Mostly two faults, of different servers. Only the first may be a rolling restart. */
    private static List<Fault> pick(Random random) {
        Fault first = new Fault(
                Kind.values()[random.nextInt(5)], random.nextInt(SERVERS), 0, random.nextInt(1000, LONGEST_MILLIS));
        Fault second = new Fault(
                Kind.values()[random.nextInt(4)],
                (first.server + random.nextInt(1, SERVERS)) % SERVERS,
                random.nextInt(Math.min(first.forMillis, LATEST_START_MILLIS)),
                random.nextInt(1000, LONGEST_MILLIS));
        return random.nextInt(10) == 0 ? List.of(first) : List.of(first, second);
    }

    private static Void happen(Fault fault, List<Fault> all, FaultyCluster cluster) throws Exception {
        Node server = cluster.server(fault.server);
        Rig.letPass(Duration.ofMillis(fault.afterMillis));
        Duration length = Duration.ofMillis(fault.forMillis);
        switch (fault.kind) {
            case KILL -> {
                cluster.kill(fault.server);
                Rig.letPass(length);
                cluster.start(fault.server);
            }
            case PAUSE -> {
                server.pause();
                Rig.letPass(length);
                server.resume();
            }
            case CUT -> {
                cluster.network.cutOff(fault.server);
                Rig.letPass(length);
                cluster.network.reconnect(fault.server);
            }
            case RESTART -> restart(cluster, fault.server);
            case ROLLING_RESTART -> {
                for (int next = 0; next < SERVERS; next++) {
                    int each = (fault.server + next) % SERVERS;
                    if (all.stream().noneMatch(other -> !other.equals(fault) && other.server == each)) {
                        restart(cluster, each);
                    }
                }
            }
        }
        return null;
    }

    private static void restart(FaultyCluster cluster, int server) throws Exception {
        assertThat(cluster.server(server).stop())
                .as("the status of server %d", server)
                .isZero();
        cluster.start(server);
    }
}
