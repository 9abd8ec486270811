package io.cacheport.shard.codec;

import static io.cacheport.shard.codec.Codec.TEXT;
import static io.cacheport.shard.codec.Codec.taggedConstant;

import io.cacheport.shard.CallId;
import io.cacheport.shard.Commit;
import io.cacheport.shard.Feed;
import io.cacheport.shard.FeedKind;
import io.cacheport.shard.Position;
import io.cacheport.shard.ReplacedSheets;
import io.cacheport.shard.TopicPosition;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Action;
import io.cacheport.table.Change;
import io.cacheport.table.ChangeKind;
import io.cacheport.table.ChangeRow;
import io.cacheport.table.Entry;
import io.cacheport.table.LoaderHint;
import io.cacheport.table.Replaced;
import io.cacheport.table.Row;
import io.cacheport.table.StagedEntry;
import io.cacheport.table.Stamp;
import io.cacheport.table.TablePart;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * The stored forms of the values in commits and images, as far as they are the same in every version. The wire borrows
 * them, but they borrow nothing from the wire. A tag never changes its meaning. Before you change a form or add a tag,
 * read the design note in {@code persist.StoredForm}.
 */
public final class StoredCodecs {
    /** The version of the commits and images that this release writes. */
    public static final int VERSION = 2;

    /** An entry, packed as it is in the heap. */
    public static final Codec<Entry> ENTRY = Codec.bytes(Entry::packed, Entry::ofPacked);

    public static final Codec<Sheet> SHEET =
            Codec.of((out, sheet) -> TEXT.write(out, sheet.toJson()), in -> Sheet.stored(TEXT.read(in)));

    /** The sheets that a shard has had. */
    public static final Codec<ReplacedSheets> REPLACED_SHEETS = Codec.of(
            (out, sheets) -> Codec.LONG.list().write(out, sheets.hashes()),
            in -> new ReplacedSheets(Codec.LONG.list().read(in)));

    static final Codec<List<String>> NAMES = TEXT.list();

    private static final Codec<Action> ACTION = taggedConstant(
            Action.class,
            Map.of(
                    0,
                    Action.ADDED,
                    1,
                    Action.UPDATED,
                    2,
                    Action.FOUND,
                    3,
                    Action.MISSED,
                    4,
                    Action.DELETED,
                    5,
                    Action.EVICTED,
                    6,
                    Action.EXPIRED,
                    7,
                    Action.STALE,
                    8,
                    Action.REJECTED,
                    9,
                    Action.CLEARED));

    static final Codec<ChangeKind> CHANGE_KIND = taggedConstant(
            ChangeKind.class,
            Map.of(
                    0,
                    ChangeKind.ADDED,
                    1,
                    ChangeKind.UPDATED,
                    2,
                    ChangeKind.ACCESSED,
                    3,
                    ChangeKind.ABSENCE_NOTED,
                    4,
                    ChangeKind.DELETED,
                    5,
                    ChangeKind.EVICTED,
                    6,
                    ChangeKind.EXPIRED,
                    7,
                    ChangeKind.UNHELD_DELETED,
                    8,
                    ChangeKind.UPDATED_IN_FORM_1));

    private static final Codec<LoaderHint> LOADER_HINT = taggedConstant(
            LoaderHint.class, Map.of(0, LoaderHint.NONE, 1, LoaderHint.REFRESH, 2, LoaderHint.KNOWN_MISS));

    static final Codec<TablePart> TABLE_PART = taggedConstant(
            TablePart.class,
            Map.of(
                    0,
                    TablePart.ENTRIES,
                    1,
                    TablePart.DELETES,
                    2,
                    TablePart.MISSES,
                    3,
                    TablePart.EXPIRED,
                    4,
                    TablePart.STAGING));

    public static final Codec<FeedKind> FEED =
            taggedConstant(FeedKind.class, Map.of(0, FeedKind.CHANGES, 1, FeedKind.EVICTED));

    public static final Codec<Feed.Standing> FEED_STANDING = taggedConstant(
            Feed.Standing.class,
            Map.of(0, Feed.Standing.NEVER_FOLLOWED, 1, Feed.Standing.FOLLOWED, 2, Feed.Standing.DROPPED));

    public static final Codec<CallId.Kind> CALL_KIND = taggedConstant(
            CallId.Kind.class,
            Map.of(
                    0,
                    CallId.Kind.CHANNEL,
                    1,
                    CallId.Kind.QUEUE,
                    2,
                    CallId.Kind.SENDER,
                    3,
                    CallId.Kind.RECORDS,
                    4,
                    CallId.Kind.PENDING,
                    5,
                    CallId.Kind.PENDING_PARTS));

    static final Codec<CallId.Flag> CALL_FLAG = taggedConstant(
            CallId.Flag.class,
            Map.of(0, CallId.Flag.SLOT, 1, CallId.Flag.UNDER_WAY, 2, CallId.Flag.SYNCS_LATER, 3, CallId.Flag.REFILLS));

    /** Version 1 stored only whether an id follows, as 0 or 1. */
    static final Codec<Commit.IdRoom> ID_ROOM = taggedConstant(
            Commit.IdRoom.class,
            Map.of(
                    0,
                    Commit.IdRoom.NO_ID,
                    1,
                    Commit.IdRoom.UNDECIDED,
                    2,
                    Commit.IdRoom.KEEPS_ALL,
                    3,
                    Commit.IdRoom.DROPS_OLDEST));

    public static final Codec<UUID> ID = Codec.of(
            (out, id) -> {
                out.writeLong(id.getMostSignificantBits());
                out.writeLong(id.getLeastSignificantBits());
            },
            in -> new UUID(in.readLong(), in.readLong()));

    public static final Codec<CallId.Fingerprints> FINGERPRINTS = Codec.of(
            (out, fingerprints) -> {
                out.writeInt(fingerprints.request());
                out.writeInt(fingerprints.delivery());
            },
            in -> new CallId.Fingerprints(in.readInt(), in.readInt()));

    public static final Codec<Position> POSITION = Codec.of(
            (out, position) -> {
                out.writeLong(position.history());
                out.writeLong(position.term());
                out.writeLong(position.sequence());
            },
            in -> new Position(in.readLong(), in.readLong(), in.readLong()));

    static final Codec<TopicPosition.Skips> SKIPS = Codec.of(
            (out, skips) -> {
                out.writeLong(skips.count());
                TEXT.write(out, skips.example());
            },
            in -> new TopicPosition.Skips(in.readLong(), TEXT.read(in)));

    static final Codec<TopicPosition> TOPIC_POSITION = Codec.of(
            (out, position) -> {
                TEXT.write(out, position.topicId());
                Codec.LONG.list().write(out, position.offsets());
                out.writeLong(position.caughtUpAt());
                out.writeLong(position.behind());
                SKIPS.write(out, position.skips());
            },
            in -> new TopicPosition(
                    TEXT.read(in), Codec.LONG.list().read(in), in.readLong(), in.readLong(), SKIPS.read(in)));

    /** A change without the entry that it replaced. */
    static final Codec<Change> CHANGE = Codec.of(
            (out, change) -> {
                CHANGE_KIND.write(out, change.kind());
                ENTRY.write(out, change.entry());
                out.writeLong(change.life());
            },
            in -> new Change(CHANGE_KIND.read(in), ENTRY.read(in), null, in.readLong()));

    static final Codec<List<StagedEntry>> STAGED_ENTRIES = Codec.<StagedEntry>of(
                    (out, staged) -> {
                        out.writeInt(staged.index());
                        out.writeInt(staged.line());
                        ENTRY.write(out, staged.entry());
                        out.writeLong(staged.life());
                    },
                    in -> new StagedEntry(in.readInt(), in.readInt(), ENTRY.read(in), in.readLong()))
            .list();

    static final Codec<Replaced> REPLACED = Codec.of(
            (out, counts) -> {
                out.writeLong(counts.added());
                out.writeLong(counts.updated());
                out.writeLong(counts.unchanged());
                out.writeLong(counts.deleted());
            },
            in -> new Replaced(in.readLong(), in.readLong(), in.readLong(), in.readLong()));

    static final Codec<List<Row>> ROWS = Codec.<Row>of(
                    (out, row) -> {
                        out.writeInt(row.index());
                        ACTION.write(out, row.action());
                        ENTRY.write(out, row.entry());
                        NAMES.write(out, row.ignored());
                        LOADER_HINT.write(out, row.hint());
                    },
                    in -> new Row(in.readInt(), ACTION.read(in), ENTRY.read(in), NAMES.read(in), LOADER_HINT.read(in)))
            .list();

    /** A feed's row in version 1, and the start of one since. */
    public static final Codec<ChangeRow> UNSTAMPED_ROW = Codec.of(
            (out, row) -> {
                out.writeLong(row.sequence());
                ACTION.write(out, row.action());
                ENTRY.write(out, row.entry());
                ENTRY.writeOptional(out, row.before());
                out.writeBoolean(row.loaded());
            },
            in -> new ChangeRow(
                    in.readLong(),
                    ACTION.read(in),
                    ENTRY.read(in),
                    ENTRY.readOptional(in),
                    in.readBoolean(),
                    Stamp.NONE));

    public static final Codec<ChangeRow> CHANGE_ROW = Codec.of(
            (out, row) -> {
                UNSTAMPED_ROW.write(out, row);
                out.writeLong(row.stamp().time());
                TEXT.writeOptional(out, row.stamp().user());
            },
            in -> UNSTAMPED_ROW.read(in).stamped(new Stamp(in.readLong(), TEXT.readOptional(in))));

    private StoredCodecs() {}
}
