package io.cacheport.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.cacheport.memory.MemoryBudget;
import io.cacheport.shard.RequestId;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.table.Fault;
import io.cacheport.table.Rejection;
import io.cacheport.table.request.Intent;
import io.cacheport.time.Clock;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RequestIdTest {
    @AutoClose
    private static final Store store = new LoneStore(MemoryBudget.ofJvm(), Clock.SYSTEM);

    private static SheetBuilder pairs(String name) {
        return Sheet.named(name).key("k", FieldType.INT).data("v", FieldType.STRING);
    }

    private static Fault fault(Runnable call) {
        return catchThrowableOfType(Rejection.class, call::run).faults().get(0);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 8})
    void aRepeatIsAnsweredTheSameAlsoAfterAClearAndAnotherBodyIsRefused(int shards) {
        Caller caller = new Caller(store, pairs("repeat" + shards).shards(shards));
        caller.input("{'k':1,'v':'a'}{'k':2}", "id");
        caller.table.clear(null);

        assertThat(caller.input("{'k':1,'v':'a'}{'k':2}", "id")).containsExactly("added 1,a", "missed 2,-");
        for (int k = 1; k < 20; k++) {
            String other = "{'k':" + k + ",'v':'b'}";
            assertThat(fault(() -> caller.input(other, "id")).code()).isEqualTo(Fault.Code.ID_REUSED);
        }
        assertThat(caller.all()).isEmpty();
    }

    private static RequestId delivery(String message, int part) {
        return new RequestId(message + "/" + part, "queue", message, true, part > 0);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRedeliveryAppliesTheEntriesThatNoShardHasHadAndNoOthers(boolean keysDiffer) {
        Caller caller = new Caller(store, pairs("unreached" + keysDiffer).shards(8));
        // To the shards, a delivery that died on its way is one of fewer entries.
        for (int delivery = 0; delivery < 4; delivery++) {
            int first = keysDiffer ? 100 * delivery : 0;
            String value = "'v':'" + delivery + "'}";
            String entries = IntStream.range(first, first + Math.min(3 + 10 * delivery, 20))
                    .mapToObj(k -> "{'k':" + k + "," + value)
                    .collect(Collectors.joining());
            List<String> rows = caller.send(Intent.INPUT, entries, delivery("m", 0));
            assertThat(caller.all()).hasSameSizeAs(rows).hasSize(Math.min(3 + 10 * delivery, 20));
            assertThat(rows).startsWith("added 0,0", "added 1,0", "added 2,0").allMatch(row -> row.startsWith("added"));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 8})
    void aSplitMessageKeepsAllItsIdsAndIsAnsweredAsItsEntriesStandWhereRepliesHaveGone(int shards) {
        Caller caller = new Caller(store, pairs("parts" + shards).shards(shards));
        for (int part = 0; part < 12_000; part++) {
            caller.send(Intent.INPUT, "{'k':1,'v':'first'}", delivery("split", part));
        }
        for (int other = 0; other < 500; other++) {
            caller.send(Intent.INPUT, "{'k':1,'v':'later'}", delivery("whole " + other, 0));
        }
        for (int part : new int[] {0, 1, 6000}) {
            assertThat(caller.send(Intent.INPUT, "{'k':1,'v':'again'}", delivery("split", part)))
                    .containsExactly("updated 1,later");
        }
    }

    @Test
    void aRepeatedClearSparesWhatCameAfterIt() {
        Caller caller = new Caller(store, pairs("clear"));
        caller.input("{'k':1,'v':'a'}");
        assertThat(caller.table.clear(new RequestId("id", null))).isEqualTo(new Answer<>(1L, false));
        caller.input("{'k':2,'v':'b'}{'k':3,'v':'c'}");

        assertThat(caller.table.clear(new RequestId("id", null))).isEqualTo(new Answer<>(1L, true));
        assertThat(caller.all()).hasSize(2);
    }

    @Test
    void aRepeatCountsNoEvictionsAgain() {
        Caller caller = new Caller(store, pairs("announce").threshold(1));
        caller.input("{'k':1,'v':'a'}");
        caller.input("{'k':2,'v':'b'}", "id");
        caller.input("{'k':2,'v':'b'}", "id");
        caller.send(Intent.INPUT, "{'k':3,'v':'c'}", new RequestId("id", "queue"));
        caller.send(Intent.INPUT, "{'k':3,'v':'c'}", new RequestId("id", "queue"));
        assertThat(caller.departed).containsExactly("evicted 1,a", "evicted 2,b");
    }

    @Test
    void idsOutliveTheirRepliesAndOtherTrafficLeavesAQueuesAlone() {
        Caller caller = new Caller(store, pairs("outlive"));
        String large = "x".repeat(1 << 20);
        caller.input("{'k':1,'v':'a'}", "early");
        caller.send(Intent.INPUT, "{'k':2,'v':'a'}", new RequestId("1", "queue"));
        for (int i = 0; i < 20; i++) {
            caller.input("{'k':1,'v':'" + large + "'}", "large " + i);
        }

        assertThat(caller.input("{'k':1,'v':'a'}", "early")).containsExactly("updated 1," + large);
        assertThat(caller.input("{'k':1}")).containsExactly("found 1," + large);
        assertThat(caller.send(Intent.INPUT, "{'k':2,'v':'a'}", new RequestId("1", "queue")))
                .containsExactly("added 2,a");
        assertThat(caller.table.size().bytes()).isLessThan(11 << 20);
    }
}
