package io.cacheport.shard;

import static io.cacheport.table.Messages.pairs;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheport.memory.MemoryBudget;
import io.cacheport.shard.PendingChange.Phase;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.ShardSlot;
import io.cacheport.table.Contents;
import io.cacheport.table.Entry;
import io.cacheport.table.TablePart;
import io.cacheport.time.FakeClock;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A parcel is committed before it is unpacked, so what is wrong with it must still stop the change. */
class PendingCopyTest {
    private static final long VERSION = 7;

    private final Sheet sheet = pairs().build();
    private final ShardEnvironment host = new ShardEnvironment(new MemoryBudget(1 << 30), false, new FakeClock(1000));

    @ParameterizedTest
    @CsvSource({"b, Applied, Applied", "a, Refused, SnapshotGone"})
    void aCopyWithOneKeyTwiceIsSealedNeitherByItsOwnerNorByItsBackupNorAfterAMove(
            String secondKey, String sealed, String sealedAfterMove) throws IOException {
        Shard owner = new Shard(sheet);
        Shard backup = new Shard(sheet);
        ChangePlan plan = new ChangePlan(VERSION, sheet, true, true, 1, ReplacedSheets.NONE);
        List<byte[]> entries = Stream.of("a", secondKey)
                .map(key -> Entry.of(key, "1").packed())
                .toList();
        Parcel parcel = new Parcel.Entries(TablePart.ENTRIES, new Contents.Frozen(entries, 0, new long[0]));
        for (Command step :
                List.of(new ChangeCommand.Begin(plan, 0, false), new ChangeCommand.Take(VERSION, 0, parcel))) {
            backup.follow((Response.Applied) owner.run(new Call(step), host), host);
        }
        byte[] image = Image.bytesOf(out -> Shard.CODEC.write(out, owner));
        Shard moved = Shard.CODEC.read(new DataInputStream(new ByteArrayInputStream(image)));

        Call seal = new Call(new ChangeCommand.Advance(VERSION, Phase.SEALED, 1));
        assertThat(Stream.of(owner, backup, moved))
                .extracting(copy -> copy.run(seal, host).getClass().getSimpleName())
                .containsExactly(sealed, sealed, sealedAfterMove);
    }

    /** A parcel that lacks its times stands in for a heap that runs out. */
    @Test
    void aBackupThatFailsToUnpackAParcelDoesNotFollowTheSeal() {
        Shard owner = new Shard(sheet);
        Shard backup = new Shard(sheet);
        ChangePlan plan = new ChangePlan(VERSION, sheet, true, true, 1, ReplacedSheets.NONE);
        backup.follow(commit(owner, new ChangeCommand.Begin(plan, 0, false)), host);
        List<byte[]> entries = List.of(Entry.of("a", "1").packed());
        Parcel whole = new Parcel.Entries(TablePart.ENTRIES, new Contents.Frozen(entries, 0, new long[0]));
        Parcel failing = new Parcel.Entries(TablePart.ENTRIES, new Contents.Frozen(entries, 1, new long[0]));
        commit(owner, new ChangeCommand.Take(VERSION, 0, whole));
        assertThatThrownBy(() -> commit(backup, new ChangeCommand.Take(VERSION, 0, failing)))
                .isInstanceOf(IndexOutOfBoundsException.class);

        ChangeCommand seal = new ChangeCommand.Advance(VERSION, Phase.SEALED, 1);
        Response.Applied sealed = commit(owner, seal);

        assertThat(slotOf(backup).follow(sealed, host)).isFalse();
        assertThat(backup.run(new Call(seal), host)).isInstanceOf(Response.Refused.class);
    }

    private static ShardSlot slotOf(Shard held) {
        return new ShardSlot() {
            @Override
            protected Shard get() {
                return held;
            }

            @Override
            protected void set(Shard copy) {}

            @Override
            protected void track(Shard copy) {}

            @Override
            protected boolean awaitsBackup() {
                return false;
            }
        };
    }

    private Response.Applied commit(Shard shard, Command step) {
        return (Response.Applied) shard.run(new Call(step), host);
    }
}
