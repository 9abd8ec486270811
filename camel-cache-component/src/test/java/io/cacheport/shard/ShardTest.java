package io.cacheport.shard;

import static io.cacheport.table.Messages.pairs;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cacheport.memory.MemoryBudget;
import io.cacheport.shard.codec.Codec;
import io.cacheport.shard.codec.ShardWire;
import io.cacheport.shard.dedup.RequestLog;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.sheet.Threshold.Remove;
import io.cacheport.table.Change;
import io.cacheport.table.ChangeKind;
import io.cacheport.table.Entry;
import io.cacheport.table.Messages;
import io.cacheport.table.Replaced;
import io.cacheport.table.Request;
import io.cacheport.table.StagedEntry;
import io.cacheport.table.Table;
import io.cacheport.table.reply.ReplyRoom;
import io.cacheport.table.reply.ReplySize;
import io.cacheport.table.request.Intent;
import io.cacheport.time.FakeClock;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Copies of a shard with no Hazelcast between them. Every call and commit goes through its codec. */
class ShardTest {
    private static final long MB = 1 << 20;
    private static final long DAY = Duration.ofDays(1).toMillis();

    private final FakeClock clock = new FakeClock(DAY);

    /** It stores 12 MB alone, and keeps spare bytes up to 14 in all. */
    private final MemoryBudget budget = new MemoryBudget(68 * MB);

    private final ShardEnvironment host = new ShardEnvironment(budget, false, clock);

    private static <T> T sent(Codec<T> codec, T value) {
        try {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            codec.write(new DataOutputStream(bytes), value);
            return codec.read(new DataInputStream(new ByteArrayInputStream(bytes.toByteArray())));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static CallId id(String id) {
        return CallId.of(new RequestId(id, null), 0);
    }

    private final class Copy {
        final Sheet sheet;
        final Shard shard;

        Copy(SheetBuilder sheet) {
            this(sheet.build(), new Shard(sheet.build()));
        }

        Copy(Sheet sheet, Shard shard) {
            this.sheet = sheet;
            this.shard = shard;
        }

        Copy moved() {
            Copy copy = new Copy(sheet, sent(Shard.CODEC, shard));
            copy.shard.charge(host);
            return copy;
        }

        Response run(Command command, CallId id) {
            return sent(ShardWire.RESPONSE, shard.run(sent(ShardWire.CALL, new Call(command, 0, id)), host));
        }

        Response send(Intent intent, String json, CallId id) {
            Request request = Messages.request(sheet, intent, json);
            return run(new Command.Apply(request, request.writes() || Table.lookupsChange(sheet, true)), id);
        }

        Response.Applied write(String json, CallId id) {
            return (Response.Applied) send(Intent.INPUT, json, id);
        }

        List<String> find(String json) {
            return Messages.show(sheet, ((Response.Found) send(Intent.LOOKUP, json, null)).rows());
        }

        List<String> oldestFirst() {
            return ((Response.Paged) run(new Command.ReadSnapshot(1, 0), null))
                    .page().entries().stream()
                            .map(entry -> Messages.show(sheet, entry))
                            .toList();
        }

        Response.Measured measure() {
            return (Response.Measured) run(new Command.Measure(), null);
        }
    }

    private static String entries(int from, int count, String value) {
        return IntStream.range(from, from + count)
                .mapToObj(k -> "{'k':" + k + ",'v':'" + value + "'}")
                .collect(Collectors.joining());
    }

    @Test
    void aRecallGivesTheFirstAnswerAndLeavesAnUnknownIdFree() {
        Copy copy = new Copy(pairs());
        Command recall = new Command.Recall(ReplyRoom.ROWS);

        assertThat(copy.run(recall, id("a"))).isEqualTo(new Response.UnknownId());
        Response.Applied first = copy.write("{'k':1,'v':'a'}", id("a"));

        assertThat(first.count()).isOne();
        assertThat(copy.run(recall, id("a"))).isEqualTo(first);
        assertThat(copy.run(new CopyCommand.ReadPosition(), null))
                .isEqualTo(new Response.Reached(first.commit().position()));
    }

    @Test
    void aRehearsalIsUndoneAndLeavesItsIdFreeWhateverRoomItHas() {
        Copy copy = new Copy(pairs());
        Request write = Messages.request(copy.sheet, Intent.INPUT, "{'k':1,'v':'a'}{'k':2,'v':'b'}");
        ReplyRoom room = ReplyRoom.ROWS.rehearsal().holding(MB);

        assertThat(copy.run(new Command.Apply(new Request(write.steps(), room), true), id("a")))
                .isInstanceOfSatisfying(
                        Response.NeedsRoom.class,
                        needs -> assertThat(needs.size().rows()).isEqualTo(2));
        assertThat(copy.run(new Command.Apply(new Request(List.of(), room), true), id("a")))
                .isEqualTo(new Response.NeedsRoom(ReplySize.NONE));

        assertThat(copy.oldestFirst()).isEmpty();
        assertThat(copy.run(new Command.Recall(ReplyRoom.ROWS), id("a"))).isEqualTo(new Response.UnknownId());
    }

    @Test
    void aBackupThatHasMissedACommitDoesNotAnswerAWaitForIt() {
        Copy owner = new Copy(pairs());
        Copy backup = new Copy(pairs());
        Response.Applied write = owner.write("{'k':1,'v':'a'}", null);
        Response.Applied wait = (Response.Applied) owner.run(new Command.AwaitBackup(), null);

        assertThat(backup.shard.follow(wait, host)).isFalse();
        backup.shard.follow(write, host);
        assertThat(backup.shard.follow(wait, host)).isTrue();
    }

    @Test
    void aCommitTellsItsPlaceItsCallAndEachEntryBeforeAndAfter() {
        Sheet sheet = pairs().threshold(1).build();
        Shard shard = new Shard(sheet);
        CallId id = id("id");
        Request request = Messages.request(sheet, Intent.INPUT, "{'k':1,'v':'a'}{'k':1,'v':'b'}{'k':1}{'k':2,'v':'c'}");

        Commit commit =
                ((Response.Applied) shard.run(new Call(new Command.Apply(request, true), 0, id), host)).commit();

        assertThat(commit.position()).extracting(Position::sequence).isEqualTo(1L);
        assertThat(commit).extracting(Commit::time, Commit::callId).containsExactly(clock.millis(), id);
        assertThat(commit.changes())
                .containsExactly(
                        new Change(ChangeKind.ADDED, Entry.of("1", "a"), null),
                        new Change(ChangeKind.UPDATED, Entry.of("1", "b"), Entry.of("1", "a")),
                        new Change(ChangeKind.EVICTED, Entry.of("1", "b"), null),
                        new Change(ChangeKind.ADDED, Entry.of("2", "c"), null));
    }

    @Test
    void aNewTableThatIsHalfBuiltMovesWithItsShardAndIsTakenOverOnlyFromASilentCaller() throws IOException {
        Sheet sheet = Messages.pairs().build();
        FakeClock now = new FakeClock(0);
        ShardEnvironment timed = new ShardEnvironment(new MemoryBudget(1 << 30), false, now);
        Shard first = new Shard(sheet);
        first.run(
                new Call(
                        new Command.Apply(Messages.request(sheet, Intent.PUT, "{'k':1,'v':'a'}{'k':3}"), true),
                        0,
                        null),
                timed);
        first.run(new Call(new StagingCommand.Begin(7, 0), 0, null), timed);
        first.run(
                new Call(new StagingCommand.Stage(7, List.of(new StagedEntry(0, 0, Entry.of("1", "a"), 0))), 0, null),
                timed);
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        Shard.CODEC.write(new DataOutputStream(packed), first);
        Shard moved = Shard.CODEC.read(new DataInputStream(new ByteArrayInputStream(packed.toByteArray())));
        Call another = new Call(new StagingCommand.Begin(8, 0), 0, null);

        assertThat(moved.run(another, timed)).isEqualTo(new Response.Occupied());
        moved.run(
                new Call(new StagingCommand.Stage(7, List.of(new StagedEntry(1, 0, Entry.of("2", "b"), 0))), 0, null),
                timed);
        Response.Applied swapped =
                (Response.Applied) moved.run(new Call(new StagingCommand.Replace(7, false, 0, null), 0, null), timed);
        assertThat(swapped.commit().effect())
                .isEqualTo(new Effect.Replacement(new Replaced(1, 0, 1, 1), 0, false, 0, null));

        now.set(31_000);
        assertThat(first.run(another, timed)).isInstanceOf(Response.Applied.class);
        assertThat(first.run(new Call(new StagingCommand.Replace(7, false, 0, null), 0, null), timed))
                .isEqualTo(new Response.Occupied());
    }

    @Test
    void theBackupFollowsEachCommitOnceAndGoesOnFromThere() {
        SheetBuilder sheet = Messages.totals().threshold(2, Remove.LEAST_RECENTLY_ACCESSED);
        Copy owner = new Copy(sheet);
        Copy backup = new Copy(sheet);
        Response.Applied first = owner.write("{'account':'a','amount':1}{'account':'b','amount':1}", id("first"));
        Response.Applied second = owner.write("{'account':'a','amount':2}{'account':'b'}", null);
        for (Response.Applied commit : List.of(first, second, first)) {
            backup.shard.follow(commit, host);
        }

        assertThat(backup.oldestFirst()).containsExactly("a,2,3", "b,1,1");
        assertThat(backup.write("{'account':'a','amount':1}{'account':'b','amount':1}", id("first")))
                .isEqualTo(first);
        assertThat(backup.write("{'account':'a','amount':1}", null).commit().position())
                .extracting(Position::sequence)
                .isEqualTo(3L);
    }

    @Test
    void aFormOfAnotherVersionIsRefusedWithTheMend() {
        for (Codec<?> codec : List.of(ShardWire.CALL, ShardWire.RESPONSE, ShardWire.BACKUP, Shard.CODEC)) {
            assertThatThrownBy(() -> codec.read(new DataInputStream(new ByteArrayInputStream(new byte[] {'A', 0, 0}))))
                    .hasMessageContaining("start them with one release");
        }
    }

    @Test
    void aRecordOfASealedTypeThatHasNoFormFailsAtOnce() {
        assertThatThrownBy(() ->
                        Codec.sealed(Effect.class, List.of(new Codec.Case<>(Effect.Write.class, Effect.Write::new))))
                .hasMessageContaining("has no form");
    }

    @Test
    void aLateCopyOfACallThatWasRetriedIsNotApplied() {
        Copy copy = new Copy(Messages.totals());
        CallId.Channel channel = new CallId.Channel();
        CallId first = channel.next();
        copy.write("{'account':'a','amount':1}", first);
        copy.write("{'account':'a','amount':1}", channel.next());

        assertThat(copy.send(Intent.INPUT, "{'account':'a','amount':1}", first)).isInstanceOf(Response.Stale.class);
    }

    @Test
    void aRepeatUnderAnotherSheetIsSentBackUnlessItWouldReturnWithANewId() {
        Copy copy = new Copy(Messages.totals());
        String entry = "{'account':'a','amount':1}";
        Command add = new Command.Apply(Messages.request(copy.sheet, Intent.INPUT, entry), true);
        CallId numbered = new CallId.Channel().next();
        CallId chosen = new CallId(
                CallId.Kind.SENDER, "s", new UUID(1, 1), CallId.Fingerprints.ANY, 0, new CallId.Message(1, false));
        copy.write(entry, numbered);
        copy.write(entry, chosen);

        assertThat(copy.shard.run(new Call(add, 7, numbered), host)).isInstanceOf(Response.Applied.class);
        assertThat(copy.shard.run(new Call(add, 7, chosen), host)).isInstanceOf(Response.Stale.class);
    }

    @Test
    void newShardsGetTheIdOfACallThatHasReachedAllItsShardsAndOfNoOther() {
        List<RequestLog> logs = List.of(new RequestLog(2, new Uptime()), new RequestLog(2, new Uptime()));
        Map<String, int[]> shardsOfParts = Map.of(
                "whole", new int[] {2, 2}, "halfway", new int[] {2}, "checked", new int[] {0}, "single", new int[] {0, 1
                });
        shardsOfParts.forEach((name, parts) -> {
            for (int shard = 0; shard < parts.length; shard++) {
                CallId id = CallId.of(new RequestId(name, null), 0).onShards(parts[shard]);
                Commit commit =
                        new Commit(Position.NONE, 0, id, Commit.IdRoom.KEEPS_ALL, new Effect.Write(), List.of());
                logs.get(shard).record(new Response.Applied(List.of(), 0, commit));
            }
        });
        RequestLog next = new RequestLog(3, new Uptime());

        next.carryOver(
                RequestLog.unionOf(
                        logs.stream().map(log -> Image.bytesOf(log::writeIds)).toList()),
                3,
                false);

        assertThat(shardsOfParts.keySet())
                .filteredOn(name -> next.recall(CallId.of(new RequestId(name, null), 0), "pairs") != null)
                .containsExactlyInAnyOrder("whole", "single");
    }

    @Test
    void theCountsOfUsesMoveWithTheShardAndItsBackupFollowsItsEvictions() {
        SheetBuilder sheet = pairs().threshold(10, Remove.LEAST_FREQUENTLY_ACCESSED);
        Copy first = new Copy(sheet);
        Copy backup = new Copy(sheet);
        backup.shard.follow(first.write(entries(0, 10, "x"), null), host);
        first.find("{'k':0}{'k':1}".repeat(10));

        Copy moved = first.moved();
        for (int pass = 0; pass < 3; pass++) {
            backup.shard.follow(moved.write(entries(100, 10, "x"), null), host);
        }

        assertThat(moved.oldestFirst()).hasSize(10).contains("0,x", "1,x").doesNotContain("2,x");
        assertThat(backup.oldestFirst()).isEqualTo(moved.oldestFirst());
    }

    @Test
    void aLookupInOrderOfAccessIsACommitOnlyWhileTheNextSheetsTableFollows() {
        Copy copy = new Copy(pairs().threshold(3, Remove.LEAST_RECENTLY_ACCESSED));
        copy.write(entries(0, 3, "x"), null);
        Command lookup = new Command.Apply(Messages.request(copy.sheet, Intent.LOOKUP, "{'k':0}"), false);
        assertThat(copy.run(lookup, null)).isInstanceOf(Response.Found.class);
        assertThat(copy.oldestFirst()).containsExactly("1,x", "2,x", "0,x");

        copy.run(
                new ChangeCommand.Begin(new ChangePlan(1, copy.sheet, true, false, 1, ReplacedSheets.NONE), 0, true),
                null);

        assertThat(((Response.Applied) copy.run(lookup, null)).commit().changes())
                .hasSize(1);
    }

    @Test
    void aRetryIsKnownThoughTheSheetChangedMeanwhile() {
        Copy copy = new Copy(Messages.totals());
        CallId id = new CallId.Channel().next();
        Response response = copy.write("{'account':'a','amount':1}", id);
        Sheet next = Messages.totals().threshold(9).build();
        ChangePlan plan = new ChangePlan(1, next, false, false, 1, ReplacedSheets.NONE);
        copy.run(new ChangeCommand.Begin(plan, 0, true), null);
        copy.run(new ChangeCommand.Advance(1, PendingChange.Phase.SEALED, 0), null);
        assertThat(copy.run(new ChangeCommand.Settle(1, ChangeCommand.Wish.SWITCH, false), null))
                .extracting("count")
                .isEqualTo(1);

        assertThat(copy.send(Intent.INPUT, "{'account':'a','amount':1}", id)).isEqualTo(response);
    }

    @Test
    void theMemoryForIdsStopsGrowingAtItsWindowWhichMovesWithTheShard() {
        Copy copy = new Copy(pairs());
        long atWindow = 0;
        for (int i = 1; i <= 12_000; i++) {
            copy.run(new Command.Clear(false), CallId.of(new RequestId("id" + i, "queue"), 0));
            atWindow = i == 10_000 ? copy.measure().bytes() : atWindow;
        }
        assertThat(copy.measure().bytes()).isEqualTo(atWindow);

        Copy moved = copy.moved();
        for (int i = 2001; i <= 12_000; i++) {
            assertThat(moved.run(new Command.Clear(false), CallId.of(new RequestId("id" + i, "queue"), 1)))
                    .isInstanceOf(Response.Refused.class);
        }
        assertThat(moved.run(new Command.Clear(false), CallId.of(new RequestId("id2000", "queue"), 1)))
                .isInstanceOf(Response.Applied.class);
    }

    @Test
    void theIdsOfASplitMessageOutgrowTheWindowAndMoveWithTheShardUntilAWindowHasFollowedThem() {
        Copy copy = new Copy(pairs());
        IntFunction<CallId> part = i -> CallId.of(new RequestId("part" + i, "queue", "message", true, true), 0);
        for (int i = 0; i < 20_000; i++) {
            copy.run(new Command.Clear(false), part.apply(i));
        }
        Copy moved = copy.moved();
        for (int i = 0; i < 9_000; i++) {
            moved.run(new Command.Clear(false), CallId.of(new RequestId("id" + i, "queue"), 0));
        }
        assertThat(moved.run(new Command.Clear(false), part.apply(0))).isInstanceOf(Response.AppliedEarlier.class);

        long grown = moved.measure().bytes();
        for (int i = 9_000; i < 30_000; i++) {
            moved.run(new Command.Clear(false), CallId.of(new RequestId("id" + i, "queue"), 0));
        }
        assertThat(moved.measure().bytes()).isLessThanOrEqualTo(grown);
        assertThat(moved.run(new Command.Clear(false), part.apply(0))).isInstanceOf(Response.Applied.class);
    }

    @Test
    void requestIdsNeverTakeTheRoomOfEntries() {
        List<Copy> caches = Stream.generate(() -> new Copy(pairs())).limit(6).toList();

        for (int i = 0; i < 70_000; i++) {
            for (Copy cache : caches) {
                cache.shard.run(new Call(new Command.Clear(false), 0, id("" + i)), host);
            }
        }

        assertThat(caches.get(0)
                        .write(entries(0, 2000, "x".repeat(1000)), id("write"))
                        .count())
                .isEqualTo(2000);
    }

    @Test
    void keptRepliesGiveWayToEntriesAndTheirIdsStay() {
        List<Copy> caches = Stream.generate(() -> new Copy(pairs())).limit(8).toList();
        for (int round = 0; round < 10; round++) {
            for (Copy cache : caches) {
                cache.write(entries(0, 500, "x".repeat(1000 + round)), id("round " + round));
            }
        }
        caches.get(0).write(entries(1000, 7000, "y".repeat(1000)), null);

        assertThat(caches.stream().mapToLong(cache -> cache.measure().bytes()).sum())
                .isBetween(11 * MB, 14 * MB);
        assertThat(caches.get(1).send(Intent.INPUT, entries(0, 500, "x"), id("round 0")))
                .isEqualTo(new Response.AppliedEarlier(500));
    }

    @Test
    void aKeptReplyIsCountedAtWhatItHoldsAfterADeleteAClearAndAMove() {
        Copy deleted = new Copy(pairs());
        deleted.write(entries(0, 1000, "x".repeat(1000)), null);
        deleted.send(Intent.DELETE, "{'$all':true}", id("delete"));
        Copy written = new Copy(pairs());
        written.write(entries(0, 1000, "x".repeat(1000)), id("write"));

        assertThat(deleted.measure().bytes()).isGreaterThan(1_000_000);
        assertThat(written.measure().bytes()).isLessThan(1_300_000);
        assertThat(written.moved().measure().bytes()).isGreaterThan(2_000_000);
        written.run(new Command.Clear(false), null);
        assertThat(written.measure().bytes()).isGreaterThan(1_000_000);
    }

    @Test
    void everySubsetOfAWideKeyIsAnsweredWhileIndexesKeepToTheBudget() {
        SheetBuilder sheet = Sheet.named("wide");
        List<String> fields = List.of("a", "b", "c", "d", "e");
        fields.forEach(field -> sheet.key(field, FieldType.INT));
        Copy copy = new Copy(sheet.data("v", FieldType.INT));
        copy.write(
                IntStream.range(0, 80_000)
                        .mapToObj(n -> "{'a':N,'b':N,'c':N,'d':N,'e':N,'v':N}".replace("N", "" + n))
                        .collect(Collectors.joining()),
                null);
        long unindexed = copy.measure().bytes();

        for (int subset = 1; subset < 31; subset++) {
            BitSet given = BitSet.valueOf(new long[] {subset});
            assertThat(copy.find(given.stream()
                            .mapToObj(field -> "'" + fields.get(field) + "':77")
                            .collect(Collectors.joining(",", "{", "}"))))
                    .containsExactly("found 77,77,77,77,77,77");
            assertThat(copy.measure().bytes()).isGreaterThan(unindexed).isLessThanOrEqualTo(14 * MB);
        }

        budget.open(copy.shard).set(14 * MB - unindexed, 0, 0);
        budget.trimSpare();
        assertThat(copy.find("{'b':78}")).containsExactly("found 78,78,78,78,78,78");
        assertThat(copy.measure().bytes()).isEqualTo(unindexed);
    }

    @Test
    void aShardThatCouldNotMoveIsFullThoughItsEntriesWouldFit() {
        Sheet sheet = pairs().build();
        Call call = new Call(
                new Command.Apply(Messages.request(sheet, Intent.INPUT, entries(0, 4500, "x".repeat(1000))), true),
                0,
                null);

        assertThat(new Shard(sheet).run(call, new ShardEnvironment(budget, true, clock)))
                .isInstanceOfSatisfying(
                        Response.Refused.class,
                        refused -> assertThat(refused.faults().get(0).reason()).contains("is full", "more shards"));
        assertThat(new Shard(sheet).run(call, host)).isInstanceOf(Response.Applied.class);
    }

    @Test
    void aNewTableIsRefusedWhileItIsBuiltIfItsShardCouldNotMoveWithTheRowsOfItsSwap() {
        List<StagedEntry> batch = IntStream.range(0, 2400)
                .mapToObj(k -> new StagedEntry(k, 0, Entry.of("" + k, "x".repeat(1000)), 0))
                .toList();
        ShardEnvironment member = new ShardEnvironment(budget, true, clock);
        for (boolean isFollowed : List.of(true, false)) {
            Shard shard = new Shard(pairs().build());
            if (isFollowed) {
                shard.run(new Call(new FeedCommand.Follow(FeedKind.CHANGES, false)), member);
            }
            shard.run(new Call(new StagingCommand.Begin(7, 0)), member);

            assertThat(shard.run(new Call(new StagingCommand.Stage(7, batch)), member))
                    .isInstanceOf(isFollowed ? Response.Refused.class : Response.Applied.class);
        }
    }

    @Test
    void theArraysThatARefusedMessageHasGrownAreCountedAndStayWithinTheShare() {
        Copy copy = new Copy(pairs());
        copy.write(entries(0, 50_000, "x"), null);
        long room = budget.roomAlone();

        assertThat(copy.send(Intent.INPUT, entries(50_000, 400_000, "x"), null)).isInstanceOf(Response.Refused.class);

        assertThat(budget.roomAlone()).isBetween(0L, room - 2 * MB);
        assertThat(copy.write(entries(50_000, 100_000, "x"), null).count()).isEqualTo(100_000);
    }

    @Test
    void expiryRecoversFromAWriteWhileTheClockWasADayAhead() {
        Copy copy = new Copy(pairs().expireAfterWrite(Duration.ofSeconds(10)));
        clock.set(2 * DAY);
        copy.write("{'k':1,'v':'early'}", null);
        clock.set(DAY);
        assertThat(copy.measure().millisUntilSweep()).isZero();
        copy.write("{'k':2,'v':'on time'}", null);

        clock.advance(Duration.ofMillis(9_999));
        assertThat(copy.oldestFirst()).containsExactly("1,early", "2,on time");
        assertThat(copy.measure().millisUntilSweep()).isOne();
        clock.advance(Duration.ofMillis(1));
        assertThat(copy.oldestFirst()).isEmpty();
    }

    @Test
    void lookupsShareAShardWhileAWriteWaitsForThem() throws Exception {
        Copy copy = new Copy(pairs());
        copy.write("{'k':1,'v':'a'}", null);
        CountDownLatch inside = new CountDownLatch(1);
        CompletableFuture<Long> time = new CompletableFuture<>();
        ShardEnvironment slow = new ShardEnvironment(budget, false, new FakeClock(0) {
            @Override
            public long millis() {
                inside.countDown();
                return time.join();
            }
        });
        Call lookup =
                new Call(new Command.Apply(Messages.request(copy.sheet, Intent.LOOKUP, "{'k':1}"), false), 0, null);
        new Thread(() -> copy.shard.run(lookup, slow)).start();
        inside.await();

        assertThat(copy.find("{'k':1}")).containsExactly("found 1,a");
        Thread writer = new Thread(() -> copy.write("{'k':1,'v':'b'}", null));
        writer.start();
        await().until(() -> writer.getState() == Thread.State.WAITING);
        time.complete(clock.millis());
        writer.join();
        assertThat(copy.find("{'k':1}")).containsExactly("found 1,b");
    }

    @Test
    void aFeedIsAnOrphanFiveMinutesAfterItsOwnerLastHeardOfARoute() {
        FakeClock now = new FakeClock(1_000_000);
        ShardEnvironment timed = new ShardEnvironment(new MemoryBudget(1L << 30), false, now);
        Sheet sheet = Messages.pairs().build();
        Shard shard = new Shard(sheet);
        Function<String, Response> write = value -> shard.run(
                new Call(
                        new Command.Apply(Messages.request(sheet, Intent.INPUT, "{'k':1,'v':'" + value + "'}"), true),
                        0,
                        null),
                timed);
        shard.run(new Call(new FeedCommand.Follow(FeedKind.CHANGES, false), 0, null), timed);

        now.advance(Duration.ofSeconds(299));
        assertThat(write.apply("x".repeat(17 << 20))).isInstanceOf(Response.Applied.class);
        assertThat(write.apply("a")).isEqualTo(new Response.Behind(FeedKind.CHANGES, false));
        now.advance(Duration.ofSeconds(2));
        assertThat(write.apply("a")).isEqualTo(new Response.Behind(FeedKind.CHANGES, true));
    }
}
