package io.cacheport.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.memory.MemoryBudget;
import io.cacheport.shard.FeedKind;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.store.CacheTable;
import io.cacheport.store.Members;
import io.cacheport.store.Store;
import io.cacheport.store.hazelcast.HazelcastStore;
import io.cacheport.table.Action;
import io.cacheport.table.ChangeRow;
import io.cacheport.table.Entry;
import io.cacheport.table.Request;
import io.cacheport.table.Step;
import io.cacheport.time.Clock;
import io.cacheport.time.FakeClock;
import io.cacheport.time.FakeTasks;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class FeedDispatcherTest implements FeedDispatcher.Routes {
    private final List<Action> taken = new ArrayList<>();

    @Override
    public FeedDispatcher.Readiness readiness() {
        return FeedDispatcher.Readiness.READY;
    }

    @Override
    public boolean take(Sheet sheet, int shard, List<ChangeRow> rows) {
        rows.forEach(row -> taken.add(row.action()));
        return true;
    }

    @Test
    void aTableThatBecomesTheServersOwnStillWakesItsRoutesAndIsDrainedAtTheStop() {
        SheetBuilder sheet = Sheet.named("pairs").key("k", FieldType.INT).data("v", FieldType.INT);
        FakeTasks tasks = new FakeTasks(new FakeClock(0)); // its time stands still, so nothing polls
        try (Members members = new Members(1);
                Store store = HazelcastStore.on(members.get(0), new MemoryBudget(1 << 30), Clock.SYSTEM)) {
            store.equip(tasks, null);
            CacheTable table = store.transports().table(sheet.build());
            table.start(departed -> {}, next -> {});
            FeedDispatcher dispatcher =
                    new FeedDispatcher(sheet.build(), table.client(), FeedKind.CHANGES, this, tasks);
            table.onChange(dispatcher::moveTo);

            table.change(sheet.scope(Sheet.Scope.NODE).build(), false);
            tasks.runDue();
            table.client().apply(Request.of(new Step.Swap(0, Entry.of("1", "2"), null)), null);
            tasks.runDue();

            assertThat(taken).containsExactly(Action.CLEARED, Action.ADDED);
            assertThat(dispatcher.isLocal()).isTrue();
        }
    }
}
