package io.cacheport.store.clear;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.hazelcast.config.NearCacheConfig;
import com.hazelcast.core.HazelcastInstance;
import io.cacheport.memory.MemoryBudget;
import io.cacheport.shard.RequestId;
import io.cacheport.store.Answer;
import io.cacheport.store.Members;
import io.cacheport.store.StoreException;
import io.cacheport.store.hazelcast.HazelcastStore;
import io.cacheport.time.Clock;
import io.cacheport.time.PooledTasks;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SignalledClearsTest {
    @AutoClose
    private static final Members members = new Members(1);

    @AutoClose("shutdownNow")
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();

    private final AtomicInteger clearsHere = new AtomicInteger();
    private final AtomicInteger clearsThere = new AtomicInteger();

    private CacheClears subscribe(HazelcastInstance hazelcast, String cache, AtomicInteger clears) {
        return subscribe(hazelcast, cache, forgetsIds -> clears.incrementAndGet());
    }

    private CacheClears subscribe(HazelcastInstance hazelcast, String cache, Consumer<Boolean> clearOwnCopy) {
        return new Clears(
                        HazelcastStore.on(hazelcast, MemoryBudget.ofJvm(), Clock.SYSTEM)
                                .openClearBoard(),
                        "server",
                        sheet -> {},
                        Clock.SYSTEM,
                        new PooledTasks(timer, timer, StoreException.class))
                .ofOwn(cache, clearOwnCopy);
    }

    private static Answer<Long> cleared(long count) {
        return new Answer<>(count, false);
    }

    @Test
    void anotherServerForgetsItsIdsOnlyForAClearThatAsksForThat() {
        List<Boolean> followed = new CopyOnWriteArrayList<>();
        CacheClears here = subscribe(members.get(0), "forgetting", forgetsIds -> {});
        subscribe(members.get(0), "forgetting", followed::add);

        for (boolean forgetsIds : List.of(false, true, false)) {
            int before = followed.size();
            here.request(new RequestId("id " + forgetsIds, null), forgetsIds, () -> cleared(0));
            await().until(() -> followed.size() > before);
        }
        assertThat(followed).containsExactly(false, true, false);
    }

    @Test
    void aClearThatIsRepeatedAtAnotherServerHasNoSecondEffectAndTheSameAnswer() {
        CacheClears here = subscribe(members.get(0), "repeated", clearsHere);
        CacheClears there = subscribe(members.client(), "repeated", clearsThere);
        RequestId id = new RequestId("id", null);
        here.request(id, false, () -> cleared(6 + clearsHere.incrementAndGet()));
        await().until(() -> clearsThere.get() == 1);

        assertThat(there.request(id, false, () -> cleared(clearsThere.incrementAndGet())))
                .isEqualTo(new Answer<>(7L, true));
        assertThat(List.of(clearsHere.get(), clearsThere.get())).containsExactly(1, 1);
    }

    @Test
    void clearsThatTwoServersAskForAtOnceAreBothRemembered() {
        CacheClears here = subscribe(members.get(0), "both", clearsHere);
        CacheClears there = subscribe(members.client(), "both", clearsThere);

        here.request(
                new RequestId("here", null),
                false,
                () -> cleared(1
                        + there.request(new RequestId("there", null), false, () -> cleared(1))
                                .value()));

        assertThat(there.request(new RequestId("there", null), false, () -> cleared(9))
                        .value())
                .isOne();
        assertThat(there.request(new RequestId("here", null), false, () -> cleared(9))
                        .value())
                .isEqualTo(2);
    }

    @Test
    void aClientsNearCacheHidesNoClear() {
        CacheClears here = subscribe(members.get(0), "near", clearsHere);
        // It is never told of a change, so whatever it had answered once it would answer for ever.
        subscribe(
                members.client(config ->
                        config.addNearCacheConfig(new NearCacheConfig("default").setInvalidateOnChange(false))),
                "near",
                clearsThere);

        for (int clears = 1; clears <= 2; clears++) {
            here.request(null, false, () -> cleared(0));
            int expected = clears;
            await().until(() -> clearsThere.get() == expected);
        }
    }

    @Test
    void ofTwoRequestsThatMeetAfterASplitTheOneThatKnowsTheOtherIsTheLaterWhateverTheClocksSaid() {
        ClearRequest first = ClearRequest.NONE.then(new ClearRequest.Clear("first", "first", 0, false), 2000);
        ClearRequest second = first.then(new ClearRequest.Clear("second", "second", 0, false), 1000);

        assertThat(second.follows(first)).isTrue();
        assertThat(first.follows(second)).isFalse();
    }
}
