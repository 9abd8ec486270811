package io.cacheport.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheport.memory.MemoryBudget;
import io.cacheport.shard.RequestId;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.table.Fault;
import io.cacheport.table.Messages;
import io.cacheport.table.Rejection;
import io.cacheport.table.request.Intent;
import io.cacheport.time.Clock;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Totals, checks and a threshold on several shards. */
class ShardedTotalsTest {
    @AutoClose
    private static final Store store = new LoneStore(MemoryBudget.ofJvm(), Clock.SYSTEM);

    @AutoClose("shutdownNow")
    private final ExecutorService threads = Executors.newCachedThreadPool();

    static SheetBuilder ledger(String name) {
        return Sheet.named(name)
                .key("account", FieldType.INT)
                .data("amount", FieldType.INT)
                .computed("total", FieldType.INT, "COALESCE(_cacheValue, 0) + amount")
                .check("total >= 0", "no overdraft")
                .shards(8);
    }

    static String add(int account, int amount) {
        return "{'account':" + account + ",'amount':" + amount + "}";
    }

    static String each(int count, IntFunction<String> entry) {
        return IntStream.range(0, count).mapToObj(entry).collect(Collectors.joining());
    }

    static List<Integer> totals(Caller caller) {
        return caller.all().stream()
                .map(entry -> Integer.valueOf(entry.substring(entry.lastIndexOf(',') + 1)))
                .toList();
    }

    private void onEightThreads(IntFunction<Runnable> work) throws Exception {
        List<Callable<Object>> tasks =
                IntStream.range(0, 8).mapToObj(work).map(Executors::callable).toList();
        for (Future<Object> done : threads.invokeAll(tasks)) {
            done.get();
        }
    }

    @Test
    void eightThreadsThatMoveMoneyLeaveEachBalanceAsTheirAnswersSay() throws Exception {
        Caller caller = new Caller(store, ledger("racing"));
        caller.input(each(10, account -> add(account, 100)));
        AtomicIntegerArray moved = new AtomicIntegerArray(10);

        onEightThreads(thread -> () -> {
            Random random = new Random(thread);
            for (int turn = 0; turn < 300; turn++) {
                int[] accounts = random.ints(2 + random.nextInt(3), 0, 10).toArray();
                int amount = random.nextInt(40);
                int[] amounts = IntStream.range(0, accounts.length)
                        .map(place -> place == 1 ? amount * (1 - accounts.length) : amount)
                        .toArray();
                try {
                    caller.send(
                            Intent.INPUT,
                            each(accounts.length, place -> add(accounts[place], amounts[place])),
                            turn % 2 == 0 ? null : new RequestId(thread + " " + turn, null));
                    IntStream.range(0, accounts.length).forEach(at -> moved.addAndGet(accounts[at], amounts[at]));
                } catch (Rejection e) {
                    assertThat(e.code()).isEqualTo(Fault.Code.CHECK_FAILED);
                }
            }
        });

        assertThat(totals(caller))
                .isEqualTo(IntStream.range(0, 10)
                        .mapToObj(account -> 100 + moved.get(account))
                        .toList())
                .allMatch(total -> total >= 0);
    }

    @Test
    void aRejectedMessageChangesNoShardNamesItsFirstFaultAndLeavesItsIdFree() {
        Caller caller = new Caller(store, ledger("rejected"));
        for (int first = 0; first < 20; first++) {
            int bad = first;
            assertThatThrownBy(() -> caller.input(each(20, account -> add(account, account < bad ? 1 : -1)), "id"))
                    .isInstanceOfSatisfying(
                            Rejection.class,
                            e -> assertThat(e.faults().get(0).index()).isEqualTo(bad));
        }

        assertThat(caller.all()).isEmpty();
        assertThat(caller.input(each(20, account -> add(account, 1)), "id")).hasSize(20);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 20})
    void aRedeliveryCountsOnceWhateverKeysAndAmountsItHas(int entries) {
        Caller caller = new Caller(store, ledger("redelivered" + entries));
        RequestId delivery = new RequestId("m", "queue", "m", true, false);
        List<String> first = caller.send(Intent.INPUT, each(entries, account -> add(account, 5)), delivery);

        for (int again = 0; again < 20; again++) {
            int shift = again;
            String other = each(entries, account -> add(account + shift, shift % 2 == 0 ? 5 : -9));
            assertThat(caller.send(Intent.INPUT, other, delivery)).isEqualTo(first);
        }

        assertThat(totals(caller)).hasSize(entries).containsOnly(5);
    }

    @Test
    void anUndoTakesBackAndFreesTheIdTogetherOrNotAtAll() {
        Caller caller = new Caller(store, ledger("undone"));
        RequestId write = new RequestId("m", "queue", "m", true, false);
        RequestId undo = new RequestId("undo", "retries", "undo", true, false).undoing(List.of(write));
        String five = each(3, account -> add(account, 5));
        caller.send(Intent.INPUT, five, write);

        assertThatThrownBy(() -> caller.send(Intent.INPUT, add(0, -6), undo)).isInstanceOf(Rejection.class);
        caller.send(Intent.INPUT, five, write);
        assertThat(totals(caller)).containsExactly(5, 5, 5);

        caller.send(Intent.INPUT, add(0, -5), undo);
        caller.send(Intent.INPUT, five, write);
        caller.send(Intent.INPUT, add(0, -5), undo);
        caller.send(Intent.INPUT, five, write);
        assertThat(totals(caller)).containsExactly(5, 10, 10);
    }

    @Test
    void aRecordForSeveralShardsCountsOnceUntilAClearForgetsIt() {
        Caller caller = new Caller(store, ledger("replayed"));
        Runnable replay = () -> IntStream.range(0, 1200)
                .forEach(offset -> caller.send(
                        Intent.INPUT,
                        add(0, 1) + add(1 + offset % 3, 1),
                        new RequestId(
                                "",
                                RequestId.Origin.ofRecord(1, offset),
                                "",
                                true,
                                false,
                                null,
                                null,
                                null,
                                Set.of())));

        replay.run();
        replay.run();
        assertThat(totals(caller)).containsExactly(1200, 400, 400, 400);

        caller.table.clear(null, true);
        replay.run();
        assertThat(totals(caller)).containsExactly(1200, 400, 400, 400);
    }

    @Test
    void aThresholdIsNeverPassedAndWhatItRemovesIsCountedOnce() throws Exception {
        Caller caller = new Caller(store, ledger("bounded").threshold(24));

        onEightThreads(thread -> () -> {
            Random random = new Random(thread);
            for (int turn = 0; turn < 100; turn++) {
                caller.input(each(1 + turn % 3, place -> add(random.nextInt(200), 1)));
                assertThat(caller.table.size().entries()).isLessThanOrEqualTo(24);
            }
        });

        int evicted = caller.departed.stream()
                .mapToInt(row -> Integer.parseInt(row.substring(row.lastIndexOf(',') + 1)))
                .sum();
        assertThat(totals(caller)).hasSize(24);
        assertThat(evicted + totals(caller).stream().mapToInt(total -> total).sum())
                .isEqualTo(8 * 199);
    }

    @Test
    void entriesThatShareTheirShardByFieldsAreOnOneShardWhichAloneIsAsked() {
        Caller caller =
                new Caller(store, ledger("grouped").key("day", FieldType.INT).shardBy("ACCOUNT"));
        caller.input(each(30, day -> "{'account':7,'day':" + day + ",'amount':1}"));

        int shard = caller.table.shardOf(Messages.request(caller.sheet, Intent.LOOKUP, "{'account':7,'$match':true}"));

        assertThat(caller.table.snapshot(shard, Collectors.toList()).get(0).entries())
                .hasSize(30);
        assertThat(caller.input("{'account':7,'$match':true}")).hasSize(30);
    }
}
