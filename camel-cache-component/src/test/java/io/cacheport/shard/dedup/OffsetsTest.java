package io.cacheport.shard.dedup;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.memory.MemoryBudget;
import io.cacheport.shard.Call;
import io.cacheport.shard.CallId;
import io.cacheport.shard.Command;
import io.cacheport.shard.LogCommand;
import io.cacheport.shard.LogCommand.RecordId;
import io.cacheport.shard.RequestId;
import io.cacheport.shard.RequestId.Origin;
import io.cacheport.shard.Response;
import io.cacheport.shard.Shard;
import io.cacheport.shard.ShardEnvironment;
import io.cacheport.shard.codec.Codec;
import io.cacheport.shard.codec.ShardWire;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Entry;
import io.cacheport.table.Fault;
import io.cacheport.table.Request;
import io.cacheport.table.Row;
import io.cacheport.table.Step;
import io.cacheport.table.WriteOptions;
import io.cacheport.time.FakeClock;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** What an owner remembers of records and files, and its backup with it. Calls and commits go through their codecs. */
class OffsetsTest {
    private static final Sheet SHEET = Sheet.named("t")
            .key("k", FieldType.STRING)
            .data("v", FieldType.STRING)
            .build();
    private static final String PARTITION = Origin.ofRecord(7, 0).name();

    private final FakeClock clock = new FakeClock(1_000_000);
    private final ShardEnvironment environment = new ShardEnvironment(new MemoryBudget(56L << 20), false, clock);
    private Shard owner = new Shard(SHEET);
    private final Shard backup = new Shard(SHEET);

    private static <T> T sent(Codec<T> codec, T value) {
        try {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            codec.write(new DataOutputStream(bytes), value);
            return codec.read(new DataInputStream(new ByteArrayInputStream(bytes.toByteArray())));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Step write(int index) {
        return new Step.Write(index, Entry.of("k", "v"), List.of(), WriteOptions.NONE);
    }

    private Response run(Command command, CallId id) {
        Response response =
                sent(ShardWire.RESPONSE, owner.run(sent(ShardWire.CALL, new Call(command, 0, id)), environment));
        if (response instanceof Response.Applied applied && !applied.commit().isEarlierThan(id)) {
            backup.follow(applied, environment);
        }
        return response;
    }

    private Response send(RequestId id) {
        CallId call = CallId.of(id, 0);
        Response response = run(new Command.Apply(Request.of(write(0)), true), call);
        return response instanceof Response.Applied applied && applied.commit().isEarlierThan(call)
                ? new Response.AppliedEarlier(applied.count())
                : response;
    }

    private boolean isApplied(RequestId id) {
        return send(id) instanceof Response.Applied;
    }

    private static RequestId id(String part, Origin origin) {
        return new RequestId(
                part, origin, part.isEmpty() ? "" : "message", true, !part.isEmpty(), null, null, null, Set.of());
    }

    private static RequestId record(long offset) {
        return id("", Origin.ofRecord(7, offset));
    }

    private static RequestId part(long offset, int part) {
        return id("part " + part, Origin.ofRecord(7, offset));
    }

    /** Returns the places of the records that were applied. */
    private List<Integer> batch(long... offsets) {
        List<Step> steps =
                IntStream.range(0, offsets.length).mapToObj(OffsetsTest::write).toList();
        List<RecordId> records = IntStream.range(0, offsets.length)
                .mapToObj(index -> new RecordId(index, PARTITION, offsets[index]))
                .toList();
        Response.Applied applied =
                (Response.Applied) run(new LogCommand.ApplyRecords(new Request(steps), records), null);
        return applied.rows().stream().map(Row::index).toList();
    }

    private void failOverAndMove() {
        owner.release();
        owner = sent(Shard.CODEC, backup);
    }

    @Test
    void aReplayOfAnyLengthAppliesOnlyTheRecordsThatWereLeftOut() {
        LongStream.range(0, 5000).filter(offset -> offset % 1000 != 3).forEach(offset -> send(record(offset)));
        failOverAndMove();
        clock.advance(Duration.ofDays(400));
        send(id("tidies", Origin.ofQueue(null)));

        assertThat(LongStream.range(0, 5001).map(n -> 5000 - n).filter(offset -> isApplied(record(offset))))
                .containsExactly(5000L, 4003L, 3003L, 2003L, 1003L, 3L);
    }

    @Test
    void aRecordIsTheSameAloneAndInABatch() {
        send(record(1));

        assertThat(batch(0, 1, 2)).containsExactly(0, 2);
        failOverAndMove();
        assertThat(isApplied(record(2))).isFalse();
        assertThat(batch(2, 3, 0)).containsExactly(1);
    }

    @Test
    void aRecordWithMorePartsThanTheWindowLosesNone() {
        assertThat(IntStream.range(0, 25_000).filter(part -> !isApplied(part(5, part))))
                .isEmpty();
        assertThat(isApplied(part(5, 0))).isFalse();
    }

    @Test
    void aPartThatIsOvertakenByAWholeWindowIsAppliedButItsReplayIsNot() {
        send(part(0, 0));
        LongStream.rangeClosed(1, 21_000).forEach(offset -> send(part(offset, 0)));

        assertThat(isApplied(part(0, 0))).isFalse();
        assertThat(isApplied(part(0, 1).with(CallId.Flag.UNDER_WAY))).isTrue();
        assertThat(isApplied(part(0, 1))).isFalse();
    }

    @Test
    void aFileIsRememberedUntilItIsReleased() {
        Origin file = Origin.ofPending("file");
        Origin other = Origin.ofPending("other");
        List<RequestId> ids = List.of(id("first", file), id("", file.numberedPart(1, 100_000)));
        ids.forEach(this::send);
        send(id("first", other));
        LongStream.range(100_001, 100_100).forEach(part -> send(id("", file.numberedPart(1, part))));
        failOverAndMove();
        assertThat(ids).noneMatch(this::isApplied);

        run(new LogCommand.ReleaseIds(file.name()), null);

        assertThat(ids).allMatch(this::isApplied);
        assertThat(isApplied(id("first", other))).isFalse();
    }

    @Test
    void filesThatAreNeverReleasedAreRefusedBeforeTheyFillTheHeap() {
        Response refusal = IntStream.range(0, 100_000)
                .mapToObj(part -> send(id("part " + part, Origin.ofPending("file " + part / 1000))))
                .filter(response -> !(response instanceof Response.Applied))
                .findFirst()
                .orElseThrow();

        assertThat(((Response.Refused) refusal).faults().get(0).code()).isEqualTo(Fault.Code.CACHE_FULL);
        assertThat(isApplied(id("part 0", Origin.ofPending("file 0")))).isFalse();
    }

    @Test
    void aFileThatStaysIsRememberedForAsLongAsThereIsRoom() {
        send(id("first", Origin.ofPending("stays")));
        clock.advance(Duration.ofDays(400));
        send(id("first", Origin.ofPending("another")));

        assertThat(isApplied(id("first", Origin.ofPending("stays")))).isFalse();
    }

    @Test
    void rowsThatAreNeverReleasedAreRefusedUntilSomeHaveBeenIdleForAMonth() {
        assertThat(IntStream.range(0, 20_000)
                        .filter(row -> !isApplied(id("", Origin.ofPending("row " + row))))
                        .findFirst())
                .isPresent();

        clock.advance(Duration.ofDays(31));

        assertThat(IntStream.range(0, 100)).allMatch(row -> isApplied(id("", Origin.ofPending("later " + row))));
    }

    @Test
    void aSlotThatIsTakenBackAndRefilledForEverTakesNoMoreRoom() {
        RequestId slot = new RequestId(
                        "slot",
                        Origin.ofPending("file"),
                        "file",
                        true,
                        true,
                        new CallId.Fingerprints(1, 2),
                        null,
                        null,
                        Set.of())
                .with(CallId.Flag.SLOT);
        LongSupplier round = () -> {
            assertThat(isApplied(slot.with(CallId.Flag.REFILLS))).isTrue();
            run(new LogCommand.Withdraw(CallId.of(slot, 0)), null);
            assertThat(send(slot)).isEqualTo(new Response.SlotTaken(null, 0));
            return ((Response.Measured) run(new Command.Measure(), null)).bytes();
        };
        long first = round.getAsLong();

        assertThat(LongStream.generate(round).limit(100)).containsOnly(first);
    }

    @Test
    void eitherOfTwoIdsMakesARepeat() {
        RequestId given = new RequestId("payment 1", null);
        send(record(1).beside(given));
        failOverAndMove();

        assertThat(isApplied(record(2).beside(given))).isFalse();
        assertThat(isApplied(record(1).beside(new RequestId("payment 2", null))))
                .isFalse();
        assertThat(isApplied(record(3).beside(new RequestId("payment 3", null))))
                .isTrue();
    }
}
