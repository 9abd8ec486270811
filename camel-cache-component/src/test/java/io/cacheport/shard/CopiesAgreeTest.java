package io.cacheport.shard;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.memory.MemoryBudget;
import io.cacheport.shard.codec.Codec;
import io.cacheport.shard.codec.CommitCodecs;
import io.cacheport.shard.codec.ShardWire;
import io.cacheport.sheet.DeleteLimit;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Action;
import io.cacheport.table.ChangeRow;
import io.cacheport.table.Entry;
import io.cacheport.table.Messages;
import io.cacheport.table.Replaced;
import io.cacheport.table.Request;
import io.cacheport.table.StagedEntry;
import io.cacheport.table.Stamp;
import io.cacheport.table.request.Intent;
import io.cacheport.time.Clock;
import java.io.ByteArrayInputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An owner, its backup and a restore from its commits come to the same shard. */
class CopiesAgreeTest {
    private static ShardEnvironment host(boolean hasRoom) {
        return new ShardEnvironment(new MemoryBudget(hasRoom ? 1L << 30 : 0), false, Clock.SYSTEM);
    }

    private static <T> DataInput wire(Codec<T> codec, T value) {
        return input(Image.bytesOf(out -> codec.write(out, value)));
    }

    private static <T> T sent(Codec<T> codec, T value) {
        try {
            return codec.read(wire(codec, value));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static DataInput input(byte[] bytes) {
        return new DataInputStream(new ByteArrayInputStream(bytes));
    }

    private static Call call(int number, boolean changes) {
        return new Call(
                changes ? new Command.Clear(false) : new Command.Describe(),
                0,
                CallId.of(new RequestId("id" + number, "queue"), 0));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void allRememberTheIdsThatTheOwnerHadRoomFor(boolean ownerHasRoom) throws IOException {
        Sheet sheet = Messages.pairs().build();
        ShardEnvironment ownersHost = host(ownerHasRoom);
        ShardEnvironment backupsHost = host(!ownerHasRoom);
        Shard owner = new Shard(sheet);
        Shard backup = new Shard(sheet);
        Restoration restoration =
                new Restoration(input(Image.bytesOf(new ShardState(sheet).image(CopyScope.STORED)::writeTo)));

        for (int number = 0; number < 3000; number++) {
            Response.Applied applied = (Response.Applied) owner.run(call(number, true), ownersHost);
            backup.follow(sent(ShardWire.BACKUP, applied), backupsHost);
            restoration.replay(sent(CommitCodecs.LATEST.applied, applied));
        }

        for (Shard copy : List.of(owner, backup, restoration.finish())) {
            int known = 0;
            for (int number = 0; number < 3000; number++) {
                known += copy.run(call(number, false), ownersHost) instanceof Response.Described ? 0 : 1;
            }
            assertThat(known).isEqualTo(ownerHasRoom ? 3000 : 1024);
        }
    }

    @Test
    void allHaveATopicsRecordsWithItsPositionAndAReaderThatLagsChangesNothing() {
        Sheet sheet = Sheet.named("followed")
                .key("k", FieldType.INT)
                .data("v", FieldType.INT)
                .threshold(3)
                .build();
        ShardEnvironment host = host(true);
        Shard owner = new Shard(sheet);
        List<Shard> copies = new ArrayList<>(List.of(new Shard(sheet)));
        Function<Command, Response> run = command -> {
            Response response = owner.run(sent(ShardWire.CALL, new Call(command, 0, null)), host);
            if (response instanceof Response.Applied applied) {
                copies.forEach(copy -> copy.follow(sent(ShardWire.BACKUP, applied), host));
            }
            return response;
        };
        Function<String, Request> records = json -> Messages.request(sheet, Intent.PUT, json);
        LongFunction<TopicPosition> at =
                offset -> new TopicPosition("id", List.of(offset), 1, 0, TopicPosition.Skips.NONE);
        BiFunction<Integer, String, Response> advance = (from, json) ->
                run.apply(new TopicCommand.Advance(at.apply(from), at.apply(from + 1), records.apply(json), "", ""));

        assertThat(run.apply(new StagingCommand.Begin(7, 0))).isInstanceOf(Response.Applied.class);
        assertThat(run.apply(new TopicCommand.StageRecords(
                        7, records.apply("{'k':0}{'k':1,'v':1}{'k':2,'v':1}{'k':3,'v':1}"))))
                .isInstanceOf(Response.Applied.class);
        copies.add(sent(Shard.CODEC, owner));
        assertThat(run.apply(new TopicCommand.StageRecords(7, records.apply("{'k':1,'v':2}{'k':2,'$delete':true}"))))
                .isInstanceOf(Response.Applied.class);
        assertThat(run.apply(new StagingCommand.Replace(7, true, 0, at.apply(6))))
                .isInstanceOf(Response.Applied.class);
        assertThat(advance.apply(6, "{'k':3,'v':2}")).isInstanceOf(Response.Applied.class);
        assertThat(advance.apply(7, "{'k':3,'v':3}")).isInstanceOf(Response.Applied.class);
        copies.add(sent(Shard.CODEC, owner));

        assertThat(advance.apply(6, "{'k':3,'v':2}")).isInstanceOf(Response.Occupied.class);
        assertThat(run.apply(new StagingCommand.Begin(8, 0))).isInstanceOf(Response.Applied.class);
        assertThat(advance.apply(8, "{'k':3,'v':4}")).as("during a load").isInstanceOf(Response.Occupied.class);
        copies.add(owner);
        for (Shard copy : copies) {
            Response.Paged entries = (Response.Paged) copy.run(new Call(new Command.ReadPage(null, 9), 0, null), host);
            assertThat(entries.page().entries()).containsExactly(Entry.of("1", "2"), Entry.of("3", "3"));
            Response.Measured measured = (Response.Measured) copy.run(new Call(new Command.Measure()), host);
            assertThat(measured.source().topic()).isEqualTo(at.apply(8));
        }
    }

    @Test
    void aBackupAndAMovedCopyKeepTheSameWritesOfALoadAndGiveTheSameRows() {
        Sheet sheet = Sheet.named("versions")
                .key("k", FieldType.INT)
                .data("v", FieldType.INT)
                .set("version.field", "v")
                .build();
        ShardEnvironment host = host(true);
        Shard owner = new Shard(sheet);
        List<Shard> followers = new ArrayList<>(List.of(new Shard(sheet)));
        List<Stamp> stamps = new ArrayList<>();
        Consumer<Command> run = command -> {
            Response.Applied applied =
                    (Response.Applied) owner.run(sent(ShardWire.CALL, new Call(command, 0, null)), host);
            stamps.add(new Stamp(applied.commit().time(), applied.commit().user()));
            followers.forEach(follower -> follower.follow(sent(ShardWire.BACKUP, applied), host));
        };

        run.accept(new Command.Apply(Messages.request(sheet, Intent.PUT, "{'k':1,'v':1}"), true));
        run.accept(new FeedCommand.Follow(FeedKind.CHANGES, false));
        run.accept(new StagingCommand.Begin(7, owner.position().sequence()));
        run.accept(new Command.Apply(
                Messages.request(sheet, Intent.PUT, "{'k':2,'v':1}").by("bob"), true));
        followers.add(sent(Shard.CODEC, owner));
        run.accept(new StagingCommand.Stage(7, List.of(new StagedEntry(0, 0, Entry.of("3", "1"), 0))));
        run.accept(new StagingCommand.Replace(
                7, false, 0, null, "ann", new DeleteCheck(DeleteLimit.parse("100%"), new Replaced(1, 2, 3, 4))));
        followers.add(sent(Shard.CODEC, owner));
        run.accept(new FeedCommand.Hold(FeedKind.CHANGES, 1));

        followers.add(owner);
        for (Shard copy : followers) {
            Response.Paged entries = (Response.Paged) copy.run(new Call(new Command.ReadPage(null, 9), 0, null), host);
            Response.Fed fed =
                    (Response.Fed) copy.run(new Call(new FeedCommand.Read(FeedKind.CHANGES, 1), 0, null), host);
            assertThat(entries.page().entries()).containsExactly(Entry.of("2", "1"), Entry.of("3", "1"));
            assertThat(fed.rows())
                    .containsExactly(
                            new ChangeRow(1, Action.ADDED, Entry.of("2", "1"), null, false, stamps.get(3)),
                            new ChangeRow(2, Action.DELETED, Entry.of("1", "1"), null, false, stamps.get(5)),
                            new ChangeRow(3, Action.ADDED, Entry.of("3", "1"), null, false, stamps.get(5)));
            assertThat(stamps.get(3).user()).isEqualTo("bob");
            assertThat(stamps.get(5).user()).isEqualTo("ann");
        }
    }
}
