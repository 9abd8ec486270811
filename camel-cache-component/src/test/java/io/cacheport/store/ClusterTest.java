package io.cacheport.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.EntryProcessor;
import com.hazelcast.nio.ObjectDataInput;
import com.hazelcast.nio.ObjectDataOutput;
import com.hazelcast.nio.serialization.DataSerializable;
import io.cacheport.shard.RequestId;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.sheet.SheetException;
import io.cacheport.sheet.Threshold.Remove;
import io.cacheport.store.hazelcast.HazelcastInternals;
import io.cacheport.store.hazelcast.MapCheck;
import io.cacheport.store.hazelcast.ShardValue;
import io.cacheport.table.Entry;
import io.cacheport.table.Messages;
import io.cacheport.table.Rejection;
import io.cacheport.table.request.Intent;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Three members, which each test leaves whole. */
@Tag("slow")
class ClusterTest {
    @AutoClose
    private static final Members members = new Members(
            3,
            asUsersLeaveIt -> asUsersLeaveIt.getProperties().remove("hazelcast.operation.fail.on.indeterminate.state"));

    private static SheetBuilder counter(String name) {
        return Sheet.named(name)
                .key("k", FieldType.INT)
                .data("step", FieldType.INT)
                .computed("sum", FieldType.LONG, "COALESCE(_cacheValue, 0) + 6 / step");
    }

    private static SheetBuilder pairs(String name) {
        return Sheet.named(name).key("k", FieldType.INT).data("v", FieldType.INT);
    }

    @Test
    void theBackupTakesOverWithTheOwnersOrderTimesAndRequestIds() {
        SheetBuilder sheet =
                counter("takeover").threshold(3, Remove.LEAST_RECENTLY_ACCESSED).expireAfterAccess(Duration.ofHours(1));
        HazelcastInstance owner = members.ownerOf("takeover");
        Caller caller = new Caller(members.otherThan(owner), sheet);
        caller.input("{'k':1,'step':1}{'k':2,'step':1}{'k':3,'step':1}", "first");
        caller.input("{'k':1}");
        assertThatThrownBy(() -> caller.input("{'k':2,'step':1}{'k':9,'step':0}"))
                .isInstanceOf(Rejection.class);

        members.replace(owner);

        assertThat(caller.input("{'k':1,'step':1}{'k':2,'step':1}{'k':3,'step':1}", "first"))
                .containsExactly("added 1,1,6", "added 2,1,6", "added 3,1,6");
        caller.input("{'k':4,'step':1}");
        assertThat(caller.all()).containsExactly("1,1,6", "3,1,6", "4,1,6");
        assertThat(caller.departed).containsExactly("evicted 2,1,6");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 8})
    void aRedeliveryIsAnsweredAsAtFirstOnAMemberAndAClient(int shards) {
        SheetBuilder sheet = pairs("redelivered" + shards).shards(shards);
        RequestId delivery = new RequestId("m/0", "queue", "m", true, false);
        String entries = "{'k':1,'v':1}{'k':2,'v':2}{'k':3}";
        for (HazelcastInstance server : List.of(members.ownerOf("redelivered" + shards), members.client())) {
            Caller caller = new Caller(server, sheet);
            for (int again = 0; again < 2; again++) {
                assertThat(caller.send(Intent.INPUT, entries, delivery))
                        .containsExactly("added 1,1", "added 2,2", "missed 3,-");
            }
            if (shards == 1) {
                assertThat(caller.table.firstReply(delivery)).hasSize(3);
            }
        }
    }

    @Test
    void aMessageForManyShardsStartsNoThreadForEach() {
        Caller caller = new Caller(members.get(0), pairs("spread").shards(16));
        String entries = IntStream.range(0, 100)
                .mapToObj(k -> "{'k':" + k + ",'v':1}")
                .collect(Collectors.joining(",", "[", "]"));
        caller.input(entries);
        long before = ManagementFactory.getThreadMXBean().getTotalStartedThreadCount();

        for (int message = 0; message < 50; message++) {
            assertThat(caller.input(entries)).hasSize(100);
        }

        assertThat(ManagementFactory.getThreadMXBean().getTotalStartedThreadCount() - before)
                .isLessThan(50 * 16 / 2);
    }

    @Test
    void racingThreadsOnAMemberAndAClientAreEachCountedOnceThoughTheOwnerDies() throws Exception {
        HazelcastInstance owner = members.ownerOf("racing");
        List<Caller> callers = List.of(
                new Caller(members.otherThan(owner), counter("racing")),
                new Caller(members.client(), counter("racing")));
        AtomicInteger sent = new AtomicInteger();
        AtomicBoolean sending = new AtomicBoolean(true);
        ExecutorService threads = Executors.newFixedThreadPool(4);
        List<Future<?>> senders = IntStream.range(0, 4)
                .<Future<?>>mapToObj(i -> threads.submit(() -> {
                    while (sending.get() && sent.get() < 200_000) {
                        callers.get(i % 2).input("{'k':1,'step':6}");
                        sent.incrementAndGet();
                    }
                }))
                .toList();
        try {
            await().atMost(Duration.ofSeconds(30)).until(() -> sent.get() > 200);
            members.replace(owner);
        } finally {
            sending.set(false);
            threads.shutdown();
        }
        for (Future<?> sender : senders) {
            sender.get();
        }
        assertThat(callers.get(0).all()).containsExactly("1,6," + sent.get());
    }

    @Test
    void aWriteIsNotAcknowledgedWhileItsBackupIsStalledAndIsAppliedOnce() throws Exception {
        HazelcastInstance owner = members.ownerOf("stalled");
        Caller caller = new Caller(owner, counter("stalled"));
        var unused = owner.<String, ShardValue>getMap(MapCheck.SHARDS).submitToKey("stalled/0", new StallBackup());
        StallBackup.stalled.await();

        CompletableFuture<List<String>> reply =
                CompletableFuture.supplyAsync(() -> caller.input("{'k':1,'step':6}"), task -> new Thread(task).start());
        try {
            await().during(Duration.ofMillis(3500))
                    .atMost(Duration.ofSeconds(20))
                    .until(() -> !reply.isDone());
        } finally {
            StallBackup.resumed.complete(true);
        }

        assertThat(reply.get()).containsExactly("added 1,6,1");
        members.replace(owner);
        assertThat(new Caller(members.get(0), counter("stalled")).all()).containsExactly("1,6,1");
    }

    @Test
    void noWriteIsAcknowledgedOnOneCopyWhileADeadBackupIsReplaced() throws Exception {
        HazelcastInstance owner = members.ownerOf("alone");
        Caller caller = new Caller(owner, counter("alone"));
        HazelcastInstance backup = members.backupOf("alone");
        HazelcastInstance third = Stream.of(0, 1, 2)
                .map(members::get)
                .filter(member -> !member.equals(owner) && !member.equals(backup))
                .findAny()
                .orElseThrow();

        int port = members.kill(backup);
        try {
            for (int write = 0; write < 20; write++) {
                long version = caller.table
                        .apply(Messages.request(caller.sheet, Intent.INPUT, "{'k':1,'step':6}"), null)
                        .version();
                assertThat(HazelcastInternals.valuesOf(third, MapCheck.SHARDS))
                        .anyMatch(value -> value instanceof ShardValue copy
                                && copy.value().name().equals("alone")
                                && copy.value().position().sequence() >= version);
            }
        } finally {
            members.settle();
            members.start(port);
            members.settle();
        }
    }

    @Test
    void aBackupThatLacksEarlierCommitsAcknowledgesNoWriteUntilItHasThem() {
        HazelcastInstance owner = members.ownerOf("behind");
        Caller caller = new Caller(owner, counter("behind"));
        caller.input("{'k':1,'step':6}");
        HazelcastInstance backup = members.backupOf("behind");
        owner.<String, ShardValue>getMap(MapCheck.SHARDS).executeOnKey("behind/0", new DropBackup());

        long version = caller.table
                .apply(Messages.request(caller.sheet, Intent.INPUT, "{'k':1,'step':6}"), null)
                .version();

        assertThat(HazelcastInternals.valuesOf(backup, MapCheck.SHARDS))
                .anyMatch(value -> value instanceof ShardValue copy
                        && copy.value().name().equals("behind")
                        && copy.value().position().sequence() >= version);
        assertThat(caller.all()).containsExactly("1,6,2");
    }

    @Test
    void aServerThatStartsWithAnotherSheetChangesItForAllAndACallForTheOldOneChangesNothing() {
        Caller old = new Caller(members.get(0), pairs("rolling"));
        old.input("{'k':1,'v':1}{'k':2,'v':2}{'k':3,'v':3}");

        Caller renewed = new Caller(
                members.get(1),
                Sheet.named("rolling")
                        .data("note", FieldType.STRING)
                        .key("k", FieldType.INT)
                        .data("v", FieldType.INT)
                        .threshold(2, Remove.LEAST_RECENTLY_ACCESSED)
                        .migrateEvict());
        assertThat(renewed.departed).containsExactly("evicted -,1,1");
        assertThat(renewed.input("{'k':2,'note':'x','$unset':['v']}")).containsExactly("updated x,2,-");

        assertThatThrownBy(() -> old.input("{'k':2,'v':5}")).isInstanceOf(SheetChanged.class);
        assertThat(renewed.all()).containsExactly("x,2,-", "-,3,3");
    }

    @Test
    void aSheetThatTheEntriesDoNotFitIsRefused() {
        Caller first = new Caller(members.get(0), pairs("disputed"));
        first.input("{'k':1,'v':1}");
        assertThatThrownBy(() -> new Caller(
                        members.get(1),
                        Sheet.named("disputed").key("k", FieldType.INT).data("v", FieldType.DATE)))
                .isInstanceOf(SheetException.class)
                .hasMessageContaining("\"v\" can't become date");
        assertThat(first.all()).containsExactly("1,1");
    }

    @Test
    void aSnapshotOfManyPagesStartsAgainWhenItsOwnerDies() {
        HazelcastInstance owner = members.ownerOf("fetched");
        Caller caller = new Caller(members.otherThan(owner), pairs("fetched"));
        caller.input(IntStream.range(0, 30_000)
                .mapToObj(k -> "{'k':" + k + ",'v':1}")
                .collect(Collectors.joining()));

        List<Entry> entries = caller.table.snapshot(
                0,
                Collectors.flatMapping(
                        page -> {
                            if (owner.getLifecycleService().isRunning()) {
                                caller.input("{'k':0,'v':2}{'k':29999,'v':2}");
                                members.replace(owner);
                            }
                            return page.entries().stream();
                        },
                        Collectors.toList()));

        assertThat(entries).hasSize(30_000).startsWith(Entry.of("0", "2")).endsWith(Entry.of("29999", "2"));
    }

    @Test
    void aShardThatNoMemberHasWhenAllAreThereIsMadeAnewAndCountedAsLost() {
        Caller caller = new Caller(members.get(0), pairs("lost"));
        caller.input("{'k':1,'v':1}");
        members.get(1).getMap(MapCheck.SHARDS).delete("lost/0");

        assertThat(caller.input("{'k':1}")).containsExactly("missed 1,-");
        assertThat(new Caller(members.get(2), pairs("lost")).table.size().lostShards())
                .isOne();
    }

    @Test
    void aShardThatIsOutOfReachIsUnavailableAlsoToAServerThatStartsUntilAClearGivesItUp() {
        Caller caller = new Caller(members.get(0), pairs("away"));
        caller.input("{'k':1,'v':1}");
        int port = members.kill(members.get(2));
        members.settle();
        members.get(1).getMap(MapCheck.SHARDS).delete("away/0");
        try {
            Caller started = new Caller(members.get(1), pairs("away"));
            for (Caller each : List.of(caller, started)) {
                for (String message : List.of("{'k':1}", "{'k':1,'v':1}")) {
                    assertThatThrownBy(() -> each.input(message))
                            .isInstanceOf(StoreException.class)
                            .hasMessageContaining("out of reach");
                }
                assertThat(each.table.size())
                        .extracting(Size::unavailableShards, Size::lostShards)
                        .containsExactly(1, 0L);
            }

            started.table.clear(null);
            assertThat(caller.input("{'k':1,'v':2}")).containsExactly("added 1,2");
            assertThat(caller.table.size())
                    .extracting(Size::unavailableShards, Size::lostShards)
                    .containsExactly(0, 1L);
        } finally {
            members.start(port);
            members.settle();
        }
    }

    /** Holds up the thread that keeps a shard's backup. */
    static final class StallBackup implements EntryProcessor<String, ShardValue, Object>, DataSerializable {
        static final CountDownLatch stalled = new CountDownLatch(1);
        static final CompletableFuture<Boolean> resumed = new CompletableFuture<>();
        private boolean onBackup;

        @Override
        public Object process(Map.Entry<String, ShardValue> entry) {
            if (onBackup) {
                stalled.countDown();
                resumed.join();
            }
            return null;
        }

        @Override
        public void writeData(ObjectDataOutput out) {}

        @Override
        public void readData(ObjectDataInput in) {
            onBackup = true;
        }
    }

    /** Takes a shard from its backup, and leaves the owner's copy. */
    static final class DropBackup implements EntryProcessor<String, ShardValue, Object>, DataSerializable {
        private boolean onBackup;

        @Override
        public Object process(Map.Entry<String, ShardValue> entry) {
            entry.setValue(onBackup ? null : entry.getValue());
            return null;
        }

        @Override
        public void writeData(ObjectDataOutput out) {}

        @Override
        public void readData(ObjectDataInput in) {
            onBackup = true;
        }
    }
}
