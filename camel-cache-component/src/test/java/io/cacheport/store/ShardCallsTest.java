package io.cacheport.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheport.memory.MemoryBudget;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.hazelcast.HazelcastStore;
import io.cacheport.table.Messages;
import io.cacheport.table.Request;
import io.cacheport.table.reply.MoreRoomNeeded;
import io.cacheport.table.reply.ReplyRoom;
import io.cacheport.table.request.Intent;
import io.cacheport.time.Clock;
import io.cacheport.time.PooledTasks;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Eight shards in a cluster, which are called at once. Entry 0 is far larger than all the others together. */
class ShardCallsTest {
    private static final int ENTRIES = 40;
    private static final int LARGE = 100_000;

    @AutoClose
    private static final Members members = new Members(1);

    @AutoClose("shutdownNow")
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();

    @AutoClose("shutdownNow")
    private final ExecutorService workers = Executors.newCachedThreadPool();

    private Caller filled(String name) {
        Store store = HazelcastStore.on(members.get(0), MemoryBudget.ofJvm(), Clock.SYSTEM);
        store.equip(new PooledTasks(timer, workers, StoreException.class), null);
        Caller caller = new Caller(
                store,
                Sheet.named(name)
                        .key("k", FieldType.INT)
                        .data("v", FieldType.STRING)
                        .shards(8));
        caller.input(IntStream.range(0, ENTRIES)
                .mapToObj(k -> "{'k':" + k + ",'v':'" + "x".repeat(k == 0 ? LARGE : 1) + "'}")
                .collect(Collectors.joining()));
        return caller;
    }

    private static List<String> sendForAll(Caller caller, Intent intent, long room) {
        Request request = new Request(
                Messages.request(caller.sheet, intent, "{'$all':true}").steps(),
                new ReplyRoom(room, 10 * LARGE, 0, false));
        return Messages.show(caller.sheet, caller.table.apply(request, null).rows());
    }

    @Test
    void aShardThatNeedsMoreThanItsShareOfTheRoomGetsWhatTheOthersLeave() {
        Caller caller = filled("shared");

        assertThat(sendForAll(caller, Intent.INPUT, 2 * LARGE))
                .map(row -> row.split(",", 2)[0])
                .isEqualTo(
                        IntStream.range(0, ENTRIES).mapToObj(k -> "found " + k).toList());
        assertThatThrownBy(() -> sendForAll(caller, Intent.INPUT, LARGE / 2))
                .isInstanceOfSatisfying(
                        MoreRoomNeeded.class, e -> assertThat(e.size().rows()).isEqualTo(ENTRIES));
    }

    @Test
    void aDeleteWhoseReplyHasNoRoomOnOneShardChangesNone() {
        Caller caller = filled("rehearsed");

        assertThatThrownBy(() -> sendForAll(caller, Intent.DELETE, LARGE / 2)).isInstanceOf(MoreRoomNeeded.class);

        assertThat(caller.table.size().entries()).isEqualTo(ENTRIES);
        assertThat(sendForAll(caller, Intent.DELETE, 2 * LARGE)).hasSize(ENTRIES);
        assertThat(caller.table.size().entries()).isZero();
    }
}
