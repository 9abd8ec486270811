package io.cacheport.server.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class BulkheadsTest {
    private final Bulkheads bulkheads = new Bulkheads();
    private final AtomicInteger started = new AtomicInteger();

    @AfterEach
    void close() {
        bulkheads.close();
    }

    private CompletableFuture<Void> block(String lane, int tasks) {
        CompletableFuture<Void> release = new CompletableFuture<>();
        for (int task = 0; task < tasks; task++) {
            bulkheads.lane(lane).execute(() -> {
                started.incrementAndGet();
                release.join();
            });
        }
        return release;
    }

    @Test
    void laneHasItsOwnThreadWhileOthersHoldTheSharedOnesAndGetsThoseWhenTheyAreFree() {
        CompletableFuture<Void> first = block("first", 32);
        CompletableFuture<Void> second = block("second", 32);
        CompletableFuture<Void> third = block("third", 5000);
        CompletableFuture<Void> fourth = block("fourth", 10);

        await().untilAtomic(started, count -> assertThat(count).isEqualTo(40 + 4));
        assertThat(bulkheads.isFull("third")).isTrue();
        assertThat(bulkheads.isFull("fourth")).isFalse();

        first.complete(null);
        second.complete(null);
        await().untilAtomic(started, count -> assertThat(count).isEqualTo(32 + 32 + 32 + 10));

        third.complete(null);
        fourth.complete(null);
        await().untilAtomic(started, count -> assertThat(count).isEqualTo(32 + 32 + 5000 + 10));
    }
}
