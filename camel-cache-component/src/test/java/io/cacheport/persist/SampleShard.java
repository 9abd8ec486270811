package io.cacheport.persist;

import io.cacheport.memory.MemoryBudget;
import io.cacheport.shard.Call;
import io.cacheport.shard.CallId;
import io.cacheport.shard.ChangePlan;
import io.cacheport.shard.Commit;
import io.cacheport.shard.CopyCommand;
import io.cacheport.shard.CopyScope;
import io.cacheport.shard.Effect;
import io.cacheport.shard.Feed;
import io.cacheport.shard.FeedKind;
import io.cacheport.shard.LoadState;
import io.cacheport.shard.Parcel;
import io.cacheport.shard.PendingChange;
import io.cacheport.shard.Position;
import io.cacheport.shard.PreparedPart;
import io.cacheport.shard.ReplacedSheets;
import io.cacheport.shard.Response;
import io.cacheport.shard.Shard;
import io.cacheport.shard.ShardEnvironment;
import io.cacheport.shard.TopicPosition;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Action;
import io.cacheport.table.Change;
import io.cacheport.table.ChangeKind;
import io.cacheport.table.ChangeRow;
import io.cacheport.table.Contents;
import io.cacheport.table.Entry;
import io.cacheport.table.LoaderHint;
import io.cacheport.table.Replaced;
import io.cacheport.table.Row;
import io.cacheport.table.StagedEntry;
import io.cacheport.table.Stamp;
import io.cacheport.table.TablePart;
import io.cacheport.time.FakeClock;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Commits that use every tag of the stored form, and leave a shard with something in each of its parts. */
final class SampleShard {
    private static final long TIME = 1_800_000_000_000L;
    private static final Sheet SHEET = Sheet.parse("""
            {"name":"sample","persist":true,"version":{"field":"n"},
             "fields":[{"name":"k","type":"string","key":true},{"name":"n","type":"int"},{"name":"v","type":"string"}],
             "expire":{"afterWrite":"PT1H","afterAccess":"PT2H"},
             "loader":{"uri":"direct:load","rememberMisses":"PT3H","refreshAfter":"PT10M","staleIfError":"PT4H"}}""");

    final List<Response.Applied> commits = new ArrayList<>();

    SampleShard() {
        add(new Effect.Succession(SHEET, 11, 12, 13, 14));
        add(new Effect.Adoption(SHEET));
        add(new Effect.Following(FeedKind.CHANGES, true));
        add(new Effect.Following(FeedKind.EVICTED, false));
        add(new Effect.Clearance(true));
        add(new Effect.StagingBegun(21, TIME + 22, 5));
        add(new Effect.Staged(21, TIME + 23, List.of(new StagedEntry(24, 25, Entry.of("staged", "1"), 0))));
        TopicPosition.Skips skips = new TopicPosition.Skips(81, "skipped");
        TopicPosition topic = new TopicPosition("topic", List.of(82L, 83L), 84, 85, skips);
        add(new Effect.StagedChanges(
                TIME + 24, List.of(new Change(ChangeKind.ADDED, Entry.of("record", "1"), null)), skips));
        add(new Effect.Replacement(new Replaced(1, 32, 33, 34), TIME + 35, true, 36, topic));
        add(new Effect.Abandonment(new LoadState(41, 42, 43, "error", "detail", null)));
        add(new Effect.Advanced(new LoadState(86, 87, 0, "", "", topic)));
        addWrites();
        add(new Effect.Withdrawal(id(CallId.Kind.SENDER, 2)));
        add(new Effect.Lease(FeedKind.CHANGES, 51, 52, 2));
        add(new Effect.Unfollowing(FeedKind.EVICTED));
        addRecordsAndFiles();
        addTransactions();
        addChanges();
        add(new Effect.Upkeep());
    }

    /** One change is given up, and one is left sealed with every kind of parcel. */
    private void addChanges() {
        ReplacedSheets replaced = new ReplacedSheets(List.of(91L, 92L));
        add(new Effect.ChangeBegun(new ChangePlan(93, SHEET, true, false, 2, replaced), 94, TIME));
        add(new Effect.ChangeSettled(93, false, true));
        add(new Effect.ChangeSettled(93, false, false));
        add(new Effect.ChangeBegun(new ChangePlan(95, SHEET, true, true, 1, replaced), 96, TIME + 97));
        Entry entry = Entry.of("copied", "1");
        Entry updated = Entry.of("copied", "2");
        List.of(
                        new Parcel.Entries(
                                TablePart.ENTRIES,
                                new Contents.Frozen(List.of(entry.packed()), 4, new long[] {TIME, TIME, TIME, 0})),
                        new Parcel.EndOfEntries(),
                        new Parcel.Changes(List.of(
                                new Parcel.Moment(TIME + 98, List.of(new Change(ChangeKind.UPDATED, updated, entry))))),
                        new Parcel.Rest(
                                new byte[4],
                                List.of(new Parcel.FeedHead(FeedKind.CHANGES, Feed.Standing.FOLLOWED, 99, 100)),
                                101,
                                102),
                        new Parcel.Rows(
                                FeedKind.CHANGES,
                                List.of(new ChangeRow(
                                        99, Action.UPDATED, updated, entry, false, new Stamp(TIME, "ann")))))
                .forEach(parcel -> add(new Effect.ParcelTaken(parcel)));
        for (PendingChange.Phase phase : EnumSet.range(PendingChange.Phase.COPYING, PendingChange.Phase.SEALED)) {
            add(new Effect.ChangeAdvanced(phase, TIME + 103));
        }
    }

    private void addTransactions() {
        Entry entry = Entry.of("prepared", "1");
        Commit promised = new Commit(
                Position.NONE,
                TIME,
                id(CallId.Kind.SENDER, 9),
                Commit.IdRoom.KEEPS_ALL,
                new Effect.Write(),
                List.of(new Change(ChangeKind.ADDED, entry, null)));
        add(new Effect.Prepared(new PreparedPart(
                91, 92, 93, new Response.Applied(List.of(new Row(0, Action.ADDED, entry)), 1, promised))));
        add(new Effect.Committed(94, List.of(95, 96), List.of(97L)));
        add(new Effect.Aborted(98));
        add(new Effect.Finished(List.of(99L)));
    }

    private void addRecordsAndFiles() {
        CallId record = id(CallId.Kind.RECORDS, 5);
        add(
                new CallId(
                        record.kind(),
                        record.source(),
                        record.id(),
                        record.fingerprints(),
                        record.attempt(),
                        record.message(),
                        new UUID(71, 72),
                        id(CallId.Kind.SENDER, 6),
                        EnumSet.allOf(CallId.Flag.class),
                        List.of(id(CallId.Kind.SENDER, 4))),
                Commit.IdRoom.KEEPS_ALL,
                new Effect.Repetition(),
                List.of());
        add(new Effect.RecordsApplied(Map.of(record.source(), List.of(73L, 75L, 1L << 40))));
        write(id(CallId.Kind.PENDING, 7), Commit.IdRoom.KEEPS_ALL, List.of());
        write(id(CallId.Kind.PENDING_PARTS, 8), Commit.IdRoom.KEEPS_ALL, List.of());
        add(new Effect.IdsReleased("source of no id"));
    }

    private void addWrites() {
        Entry first = Entry.of("é😀", "1", "x".repeat(130));
        Entry second = Entry.of("é😀", "2");
        write(
                id(CallId.Kind.QUEUE, 1),
                Commit.IdRoom.KEEPS_ALL,
                List.of(new Row(0, Action.ADDED, first)),
                new Change(ChangeKind.ADDED, first, null),
                new Change(ChangeKind.ADDED, Entry.of("own life", "1"), null, 60_000),
                new Change(ChangeKind.ADDED, Entry.of("evicted", "1"), null),
                new Change(ChangeKind.ADDED, Entry.of("expired", "1"), null));
        write(
                id(CallId.Kind.SENDER, 2),
                Commit.IdRoom.UNDECIDED,
                List.of(new Row(0, Action.UPDATED, second), new Row(1, Action.DELETED, Entry.of("staged", "1"))),
                new Change(ChangeKind.UPDATED, second, null),
                new Change(ChangeKind.DELETED, Entry.of("staged", "1"), null),
                new Change(ChangeKind.ABSENCE_NOTED, Entry.of("staged", "2"), null),
                new Change(ChangeKind.EVICTED, Entry.of("evicted", "1"), null),
                new Change(ChangeKind.EXPIRED, Entry.of("expired", "1"), null));
        write(
                id(CallId.Kind.CHANNEL, 3),
                Commit.IdRoom.DROPS_OLDEST,
                List.of(
                        new Row(0, Action.FOUND, second, List.of("v"), LoaderHint.REFRESH),
                        new Row(1, Action.MISSED, Entry.of("missed"), List.of(), LoaderHint.KNOWN_MISS),
                        new Row(2, Action.STALE, second),
                        new Row(3, Action.REJECTED, Entry.EMPTY)),
                new Change(ChangeKind.ACCESSED, second, null),
                new Change(ChangeKind.ABSENCE_NOTED, Entry.of("missed"), null),
                new Change(ChangeKind.UNHELD_DELETED, Entry.of("unheld"), null));
        write(
                id(CallId.Kind.SENDER, 4),
                Commit.IdRoom.KEEPS_ALL,
                List.of(new Row(0, Action.CLEARED, Entry.EMPTY)),
                new Change(ChangeKind.UPDATED, second, null),
                new Change(ChangeKind.ACCESSED, Entry.of("own life", "1"), null),
                new Change(ChangeKind.ADDED, Entry.of("gone", "1"), null),
                new Change(ChangeKind.DELETED, Entry.of("gone", "1"), null));
        add(null, Commit.IdRoom.NO_ID, new Effect.Upkeep(), List.of(), new Change(ChangeKind.ACCESSED, second, null));
    }

    private static CallId id(CallId.Kind kind, int number) {
        return new CallId(
                kind,
                "source "
                        + (kind == CallId.Kind.PENDING_PARTS ? "N" : kind.name().charAt(0)),
                new UUID(61, number),
                new CallId.Fingerprints(62, -63),
                64,
                new CallId.Message(65, number == 1));
    }

    private void write(CallId id, Commit.IdRoom room, List<Row> rows, Change... changes) {
        add(id, room, new Effect.Write(), rows, changes);
    }

    private void add(Effect effect) {
        add(null, Commit.IdRoom.NO_ID, effect, List.of());
    }

    private void add(CallId id, Commit.IdRoom room, Effect effect, List<Row> rows, Change... changes) {
        int sequence = commits.size() + 1;
        Commit commit = new Commit(
                new Position(71, 72, sequence),
                TIME + 100L * sequence,
                id,
                room,
                effect,
                List.of(changes),
                effect.isWrite() ? "bö" : null);
        commits.add(new Response.Applied(rows, changes.length, commit));
    }

    /** Returns the shard that the commits make. */
    Shard shard() {
        ShardEnvironment host = host();
        Shard shard = new Shard(SHEET);
        commits.forEach(commit -> shard.follow(commit, host));
        return shard;
    }

    /** Returns the checkpoint of a small shard. */
    static byte[] checkpointOf(Shard shard) {
        shard.run(new Call(new CopyCommand.TakeImage(1, CopyScope.STORED)), host());
        return StoredForm.firstPiece(
                ((Response.Piece) shard.run(new Call(new CopyCommand.ReadPiece(1, 0)), host())).bytes());
    }

    private static ShardEnvironment host() {
        return new ShardEnvironment(new MemoryBudget(1L << 30), false, new FakeClock(TIME));
    }
}
