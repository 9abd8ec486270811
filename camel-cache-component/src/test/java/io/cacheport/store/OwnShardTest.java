package io.cacheport.store;

import static io.cacheport.table.Messages.totals;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.hazelcast.core.HazelcastInstance;
import io.cacheport.shard.Position;
import io.cacheport.store.hazelcast.HazelcastInternals;
import io.cacheport.store.hazelcast.MapCheck;
import io.cacheport.store.hazelcast.ShardValue;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Messages that run on their caller's thread, in the member that owns their shard. */
class OwnShardTest {
    @Test
    @Tag("slow")
    void noWriteIsLostOrLookupOutdatedWhileALoneMemberIsJoined() {
        try (Members members = new Members(1)) {
            HazelcastInstance first = members.get(0);
            Caller caller = new Caller(first, totals().shards(8));
            AtomicBoolean isOver = new AtomicBoolean();
            AtomicInteger rounds = new AtomicInteger();
            CompletableFuture<Void> traffic = CompletableFuture.runAsync(() -> {
                while (!isOver.get()) {
                    for (int account = 0; account < 16; account++) {
                        caller.input("{'account':'" + account + "','amount':1}");
                        assertThat(caller.input("{'account':'" + account + "'}"))
                                .containsExactly("found " + account + ",1," + (rounds.get() + 1));
                    }
                    rounds.incrementAndGet();
                }
            });
            try {
                awaitRounds(rounds, traffic);
                members.add();
                awaitRounds(rounds, traffic);
            } finally {
                isOver.set(true);
            }
            traffic.join();

            assertThat(new Caller(members.get(1), totals().shards(8)).all())
                    .hasSize(16)
                    .allMatch(entry -> entry.endsWith("," + rounds.get()));
            assertThat(positionsOn(members.get(1))).hasSize(8).containsExactlyInAnyOrderElementsOf(positionsOn(first));

            members.kill(first);
            assertThatThrownBy(caller::all).isInstanceOf(StoreException.class);
        }
    }

    private static void awaitRounds(AtomicInteger rounds, CompletableFuture<Void> traffic) {
        int goal = rounds.get() + 5;
        await().atMost(Duration.ofSeconds(60)).until(() -> rounds.get() >= goal || traffic.isDone());
    }

    private static List<Position> positionsOn(HazelcastInstance member) {
        return HazelcastInternals.valuesOf(member, MapCheck.SHARDS).stream()
                .map(value -> ((ShardValue) value).value().position())
                .toList();
    }
}
