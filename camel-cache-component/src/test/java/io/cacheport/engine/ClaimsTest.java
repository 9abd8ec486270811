package io.cacheport.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.hazelcast.core.HazelcastInstance;
import io.cacheport.memory.MemoryBudget;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.Members;
import io.cacheport.store.StoreException;
import io.cacheport.store.hazelcast.HazelcastStore;
import io.cacheport.time.Clock;
import io.cacheport.time.PooledTasks;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Claims between two servers: a member, and a client of it. */
class ClaimsTest {
    private static final Duration LEASE = Duration.ofMillis(1500);
    private static final Sheet SEEN =
            Sheet.named("seen").key("id", FieldType.STRING).ignoreCase().build();

    @AutoClose
    private static final Members MEMBERS = new Members(1);

    @AutoClose("shutdownNow")
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();

    @AutoClose("shutdownNow")
    private final ExecutorService workers = Executors.newCachedThreadPool();

    private final HazelcastInstance firstServer = MEMBERS.client();
    private final Claims first = claimsOn(firstServer);
    private final Claims second = claimsOn(MEMBERS.get(0));

    private Claims claimsOn(HazelcastInstance server) {
        return new Claims(
                SEEN,
                HazelcastStore.on(server, new MemoryBudget(1L << 30), Clock.SYSTEM),
                new PooledTasks(timer, workers, StoreException.class),
                LEASE);
    }

    private static Claims.Attempt in(String delivery) {
        return new Claims.Attempt(delivery, () -> false);
    }

    @Test
    @Tag("slow")
    void aClaimOutlastsItsLeaseUntilItsServerDies() {
        assertThat(first.take("long", in("delivery"))).isTrue();
        assertThatThrownBy(() -> second.take("LONG", in("duplicate")))
                .isInstanceOfSatisfying(
                        StoreException.class, e -> assertThat(e.kind()).isEqualTo(StoreException.Kind.BUSY));

        CompletableFuture<Boolean> duplicate =
                CompletableFuture.supplyAsync(() -> second.take("long", in("duplicate")), workers);
        firstServer.getLifecycleService().terminate();

        assertThat(duplicate).succeedsWithin(Duration.ofSeconds(30)).isEqualTo(true);
    }

    @Test
    void aFinishedClaimStaysUntilItsIdCanBeRecorded() {
        AtomicBoolean isAway = new AtomicBoolean(true);
        AtomicBoolean isRecorded = new AtomicBoolean();
        first.take("done", in("delivery"));
        first.finish("done", () -> {
            if (isAway.get()) {
                throw new StoreException(StoreException.Kind.UNAVAILABLE, "away");
            }
            isRecorded.set(true);
        });

        assertThat(first.take("done", in("duplicate"))).isFalse();
        assertThat(second.tryTake("done")).isFalse();

        isAway.set(false);
        await().until(() -> isRecorded.get() && !second.isTaken("done"));
    }
}
