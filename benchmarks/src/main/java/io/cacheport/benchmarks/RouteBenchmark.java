package io.cacheport.benchmarks;

import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Times one message after another through a peer's route. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters, then calls start
public class RouteBenchmark {

    /** What the messages hold, and where the entries are. */
    public enum Load {
        /** 1,000 entries, half writes and half lookups. */
        THOUSAND(1000),
        /** 100 entries, half writes and half lookups. */
        HUNDRED(100),
        /** One write. */
        WRITE(1),
        /** One lookup. */
        LOOKUP(1),
        /** As {@link #THOUSAND}, from a client of three members. */
        CLUSTER(1000),
        /** One lookup, from a client of three members. */
        CLUSTER_LOOKUP(1),
        /** 1,000 writes. */
        THOUSAND_WRITES(1000),
        /** One write, from each of 16 threads. */
        WRITE_OF_SIXTEEN(1),
        /** A lookup that only a match finds, among 10,000 entries. */
        NEAR(1),
        /** The same among 1,000,000 entries. */
        NEAR_IN_A_MILLION(1),
        /** A lookup by sku, with 10 matches among 10,000 entries. */
        PARTIAL(1),
        /** The same among 1,000,000 entries. */
        PARTIAL_IN_A_MILLION(1),
        /** 100,000 adds, of keys with 34 characters, to an empty cache. */
        ORDINARY_KEYS(100_000),
        /** The same, of keys that have one {@code hashCode}. */
        COLLIDING_KEYS(100_000);

        final int entries;

        Load(int entries) {
            this.entries = entries;
        }

        int keys() {
            return this == PARTIAL_IN_A_MILLION || this == NEAR_IN_A_MILLION ? 1_000_000 : Work.KEYS;
        }

        int threads() {
            return this == WRITE_OF_SIXTEEN ? 16 : 1;
        }

        boolean isOfCluster() {
            return this == CLUSTER || this == CLUSTER_LOOKUP;
        }

        List<String> messages() {
            return switch (this) {
                case THOUSAND, HUNDRED, CLUSTER -> Work.messages(entries, 0.5);
                case THOUSAND_WRITES, WRITE, WRITE_OF_SIXTEEN -> Work.messages(entries, 1);
                case NEAR, NEAR_IN_A_MILLION ->
                    new Random(1)
                            .ints(200_000, 0, keys())
                            .mapToObj(Work::nearLookup)
                            .toList();
                case LOOKUP, CLUSTER_LOOKUP -> Work.messages(1, 0);
                case PARTIAL, PARTIAL_IN_A_MILLION ->
                    new Random(1)
                            .ints(200_000, 0, keys())
                            .mapToObj(Work::partialLookup)
                            .toList();
                case ORDINARY_KEYS -> adds("Ab");
                case COLLIDING_KEYS -> adds("BB");
            };
        }

        /** Spells each number in binary with "Aa" for 0. "BB" for 1 has the same hash code, wherever it stands. */
        private List<String> adds(String one) {
            IntFunction<String> sku = key -> Integer.toBinaryString(key | 1 << 17)
                    .substring(1)
                    .replace("0", "Aa")
                    .replace("1", one);
            return List.of(Work.message(
                    0, entries, key -> "{\"sku\":\"" + sku.apply(key) + "\",\"region\":\"EU\",\"stock\":1}"));
        }
    }

    @Param
    public Peer peer;

    @Param
    public Load load;

    private Rig rig;
    private List<String> messages;
    private int sent;

    @Setup
    public void start() throws Exception {
        rig = new Rig(peer, load.isOfCluster() ? 3 : 1);
        rig.fill(load.keys());
        messages = load.messages();
    }

    @Benchmark
    public String message() {
        if (load == Load.ORDINARY_KEYS || load == Load.COLLIDING_KEYS) {
            rig.clear();
        }
        sent = (sent + 1) % messages.size();
        return rig.send(messages.get(sent));
    }

    @TearDown
    public void stop() {
        rig.close();
    }
}
