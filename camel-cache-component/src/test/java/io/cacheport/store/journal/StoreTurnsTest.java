package io.cacheport.store.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheport.time.Clock;
import io.cacheport.time.FakeClock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class StoreTurnsTest {
    private static final Duration TURN = Duration.ofMillis(20);

    private final FakeClock clock = new FakeClock(0);
    private final AtomicLong stored = new AtomicLong();
    private final StoreTurns turns = new StoreTurns(clock, stored::get);

    @AutoClose("shutdownNow")
    private final ExecutorService threads = Executors.newCachedThreadPool();

    private record Caller(Thread thread, Future<Boolean> hasTurn) {}

    /** Starts a caller, and returns once it waits. */
    private Caller waitingFor(long commit) {
        FutureTask<Boolean> hasTurn = new FutureTask<>(() -> turns.take(commit));
        Thread thread = new Thread(hasTurn);
        thread.start();
        await().pollInterval(Duration.ofMillis(5))
                .forever()
                .until(() -> hasTurn.isDone() || LockSupport.getBlocker(thread) instanceof Condition);
        assertThat(hasTurn).isNotDone();
        return new Caller(thread, hasTurn);
    }

    private void storeUpTo(long commit) {
        clock.advance(TURN);
        stored.set(commit);
        turns.end();
    }

    /** Ends a turn that has served three callers, up to commit 4. */
    private void serveThree() throws Exception {
        assertThat(turns.take(1)).isTrue();
        storeUpTo(1);
        assertThat(turns.take(2)).isTrue();
        List<Caller> others = List.of(waitingFor(3), waitingFor(4));
        storeUpTo(4);
        for (Caller other : others) {
            assertThat(other.hasTurn().get()).isFalse();
        }
    }

    @Test
    void aSenderThatIsAloneNeverWaits() throws Exception {
        for (int commit = 1; commit <= 5; commit++) {
            assertThat(turns.take(commit)).isTrue();
            storeUpTo(commit);
            assertThat(turns.take(commit)).isFalse();
        }
    }

    @Test
    void sendersThatComeBackShareTheNextTurn() throws Exception {
        serveThree();
        List<Caller> early = List.of(waitingFor(5), waitingFor(6));

        assertThat(turns.take(7)).isTrue();
        storeUpTo(7);

        for (Caller caller : early) {
            assertThat(caller.hasTurn().get()).isFalse();
        }
    }

    @Test
    void busySendersDoNotKeepOutACallerThatNeedsATurnOfItsOwn() throws Exception {
        serveThree();
        assertThat(turns.take(StoreTurns.ALL)).isTrue();
    }

    @Test
    void afterATurnThatFailedTheNextBeginsAtOnce() throws Exception {
        assertThat(turns.take(1)).isTrue();
        storeUpTo(1);
        assertThat(turns.take(2)).isTrue();
        Caller other = waitingFor(3);

        storeUpTo(1);

        assertThat(other.hasTurn().get()).isTrue();
    }

    @Test
    void thoseThatStayAwayAreAwaitedOnlyAsLongAsATurnTakes() throws Exception {
        serveThree();
        Caller first = waitingFor(5);
        Caller second = waitingFor(6);
        first.thread().interrupt();
        first.thread().join();

        clock.advance(TURN);

        assertThat(second.hasTurn().get()).isTrue();
    }

    @Test
    void sendersThatLeaveOneByOneAllGetTheirCommitsStoredInTurn() throws Exception {
        StoreTurns real = new StoreTurns(Clock.SYSTEM, stored::get);
        AtomicLong latest = new AtomicLong();
        AtomicInteger storing = new AtomicInteger();
        List<Callable<Void>> senders = IntStream.rangeClosed(1, 16)
                .<Callable<Void>>mapToObj(sender -> () -> {
                    for (int write = 0; write < 20 * sender; write++) {
                        long commit = latest.incrementAndGet();
                        if (real.take(commit)) {
                            assertThat(storing.incrementAndGet()).isOne();
                            stored.set(latest.get());
                            storing.decrementAndGet();
                            real.end();
                        }
                        assertThat(stored).hasValueGreaterThanOrEqualTo(commit);
                    }
                    return null;
                })
                .toList();

        for (Future<Void> sender : threads.invokeAll(senders)) {
            sender.get();
        }
    }
}
