package io.cacheport.benchmarks;

import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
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
    /** Which message a thread is at. */
    @State(Scope.Thread)
    public static class Sender {
        private int sent = ThreadLocalRandom.current().nextInt(1 << 20);
    }

    @Param
    public Peer peer;

    @Param
    public Load load;

    private Rig rig;
    private List<?> messages;

    /** Starts the route, and checks that it answers with what was stored or written. */
    @Setup
    public void start() throws Exception {
        rig = new Rig(peer, load);
        try {
            fillAndCheck();
        } catch (RuntimeException e) {
            rig.close();
            throw e;
        }
    }

    private void fillAndCheck() {
        rig.fill(load.keys());
        messages = load.messages();
        Object reply = rig.send(messages.get(0));
        boolean answersWithCounts = peer == Peer.FUNCTION || peer == Peer.REDIS;
        if (!answersWithCounts && !reply.toString().contains("stock")) {
            throw new IllegalStateException("The route does not do the work; it answered " + reply);
        }
    }

    @Benchmark
    public Object message(Sender sender) {
        if (load == Load.ORDINARY_KEYS || load == Load.COLLIDING_KEYS) {
            rig.clear();
        }
        sender.sent = (sender.sent + 1) % messages.size();
        return rig.send(messages.get(sender.sent));
    }

    @TearDown
    public void stop() {
        rig.close();
    }
}
