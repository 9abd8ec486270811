package io.cacheport.shard.codec;

import static io.cacheport.shard.codec.Codec.TEXT;
import static io.cacheport.shard.codec.Codec.single;
import static io.cacheport.shard.codec.StoredCodecs.CALL_FLAG;
import static io.cacheport.shard.codec.StoredCodecs.CALL_KIND;
import static io.cacheport.shard.codec.StoredCodecs.CHANGE;
import static io.cacheport.shard.codec.StoredCodecs.FEED;
import static io.cacheport.shard.codec.StoredCodecs.FINGERPRINTS;
import static io.cacheport.shard.codec.StoredCodecs.ID;
import static io.cacheport.shard.codec.StoredCodecs.ID_ROOM;
import static io.cacheport.shard.codec.StoredCodecs.POSITION;
import static io.cacheport.shard.codec.StoredCodecs.REPLACED;
import static io.cacheport.shard.codec.StoredCodecs.ROWS;
import static io.cacheport.shard.codec.StoredCodecs.SHEET;
import static io.cacheport.shard.codec.StoredCodecs.SKIPS;
import static io.cacheport.shard.codec.StoredCodecs.STAGED_ENTRIES;
import static io.cacheport.shard.codec.StoredCodecs.TOPIC_POSITION;
import static java.util.Map.entry;
import static java.util.Objects.requireNonNull;

import io.cacheport.shard.CallId;
import io.cacheport.shard.Commit;
import io.cacheport.shard.Effect;
import io.cacheport.shard.LoadState;
import io.cacheport.shard.Position;
import io.cacheport.shard.Response;
import io.cacheport.shard.TopicPosition;
import io.cacheport.shard.codec.Codec.Case;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SimpleFolding;
import io.cacheport.table.Action;
import io.cacheport.table.Change;
import io.cacheport.table.ChangeKind;
import io.cacheport.table.Row;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The stored forms of commits and call ids, in one version. Only {@link #LATEST} is written. Like {@link StoredCodecs},
 * the wire uses them too.
 */
public final class CommitCodecs {
    /** The forms that this release writes. */
    public static final CommitCodecs LATEST = new CommitCodecs(StoredCodecs.VERSION);

    private static final int NO_ROW = -1;

    /** The changes that may be written as the number of their row, by that row's action. */
    private static final Map<Action, ChangeKind> KIND_TOLD_BY_ROW = Map.of(
            Action.ADDED, ChangeKind.ADDED,
            Action.UPDATED, ChangeKind.UPDATED,
            Action.DELETED, ChangeKind.DELETED,
            Action.FOUND, ChangeKind.ACCESSED);

    /**
     * A commit with its reply. The entries that updates replaced are left out: a copy that replays the commit has them
     * already.
     */
    public final Codec<Response.Applied> applied = Codec.of(this::writeApplied, this::readApplied);

    public final int version;

    /** The form of a sheet. */
    public final Codec<Sheet> sheet = Codec.of(SHEET::write, this::readSheet);

    public final Codec<CallId.Message> message = Codec.of(
            (out, message) -> {
                out.writeInt(message.hash());
                out.writeBoolean(message.isSplit());
                out.writeShort(message.shards());
            },
            this::readMessage);

    final Codec<CallId> callId = Codec.of(this::writeCallId, this::readCallId);

    /** The form of a source's state. */
    public final Codec<LoadState> source = Codec.of(
            (out, state) -> {
                out.writeLong(state.loadedAt());
                out.writeLong(state.triedAt());
                out.writeLong(state.checksum());
                TEXT.write(out, state.error());
                TEXT.write(out, state.detail());
                TOPIC_POSITION.writeOptional(out, state.topic());
            },
            this::readSource);

    private final Codec<Effect> effect = Codec.tagged(
            Effect.class,
            Map.ofEntries(
                    entry(0, new Case<>(Effect.Write.class, Effect.Write::new)),
                    entry(1, new Case<>(Effect.Upkeep.class, Effect.Upkeep::new)),
                    entry(
                            2,
                            new Case<>(
                                    Effect.Clearance.class,
                                    (out, clearance) -> out.writeBoolean(clearance.forgetsIds()),
                                    this::readClearance)),
                    entry(
                            3,
                            new Case<>(
                                    Effect.Succession.class,
                                    (out, succession) -> {
                                        SHEET.write(out, succession.sheet());
                                        out.writeLong(succession.epoch());
                                        out.writeLong(succession.losses());
                                        out.writeLong(succession.predecessor());
                                        out.writeLong(succession.termName());
                                    },
                                    in -> new Effect.Succession(
                                            sheet.read(in),
                                            in.readLong(),
                                            in.readLong(),
                                            in.readLong(),
                                            in.readLong()))),
                    entry(
                            4,
                            new Case<>(
                                    Effect.Staged.class,
                                    (out, staged) -> {
                                        out.writeLong(staged.name());
                                        out.writeLong(staged.time());
                                        STAGED_ENTRIES.write(out, staged.batch());
                                    },
                                    in -> new Effect.Staged(in.readLong(), in.readLong(), STAGED_ENTRIES.read(in)))),
                    entry(
                            5,
                            new Case<>(
                                    Effect.Replacement.class,
                                    (out, replacement) -> {
                                        REPLACED.write(out, replacement.counts());
                                        out.writeLong(replacement.time());
                                        out.writeBoolean(replacement.isFromSource());
                                        out.writeLong(replacement.checksum());
                                        TOPIC_POSITION.writeOptional(out, replacement.topic());
                                    },
                                    this::readReplacement)),
                    entry(
                            6,
                            single(
                                    Effect.Abandonment.class,
                                    source,
                                    Effect.Abandonment::source,
                                    Effect.Abandonment::new)),
                    entry(7, single(Effect.Adoption.class, sheet, Effect.Adoption::sheet, Effect.Adoption::new)),
                    entry(
                            8,
                            single(Effect.Withdrawal.class, callId, Effect.Withdrawal::callId, Effect.Withdrawal::new)),
                    entry(
                            9,
                            new Case<>(
                                    Effect.Following.class,
                                    (out, following) -> {
                                        FEED.write(out, following.kind());
                                        out.writeBoolean(following.hasMissedRows());
                                    },
                                    in -> new Effect.Following(FEED.read(in), in.readBoolean()))),
                    entry(
                            10,
                            single(Effect.Unfollowing.class, FEED, Effect.Unfollowing::kind, Effect.Unfollowing::new)),
                    entry(
                            11,
                            new Case<>(
                                    Effect.Lease.class,
                                    (out, lease) -> {
                                        FEED.write(out, lease.kind());
                                        out.writeLong(lease.reader());
                                        out.writeLong(lease.time());
                                        out.writeLong(lease.delivered());
                                    },
                                    in -> new Effect.Lease(
                                            FEED.read(in), in.readLong(), in.readLong(), in.readLong()))),
                    entry(40, ChangeCodecs.BEGUN),
                    entry(41, ChangeCodecs.ADVANCED),
                    entry(42, ChangeCodecs.TAKEN),
                    entry(43, ChangeCodecs.SETTLED),
                    entry(60, TwoPhaseCodecs.prepared(applied)),
                    entry(61, TwoPhaseCodecs.COMMITTED),
                    entry(62, TwoPhaseCodecs.ABORTED),
                    entry(63, TwoPhaseCodecs.FINISHED),
                    entry(20, new Case<>(Effect.Repetition.class, Effect.Repetition::new)),
                    entry(
                            21,
                            single(
                                    Effect.IdsReleased.class,
                                    TEXT,
                                    Effect.IdsReleased::pending,
                                    Effect.IdsReleased::new)),
                    entry(
                            22,
                            single(
                                    Effect.RecordsApplied.class,
                                    TEXT.mapTo(Codec.LONG.list()),
                                    Effect.RecordsApplied::offsets,
                                    Effect.RecordsApplied::new)),
                    entry(
                            12,
                            new Case<>(
                                    Effect.StagingBegun.class,
                                    (out, begun) -> {
                                        out.writeLong(begun.name());
                                        out.writeLong(begun.time());
                                        out.writeLong(begun.since());
                                    },
                                    in -> new Effect.StagingBegun(in.readLong(), in.readLong(), in.readLong()))),
                    entry(
                            23,
                            new Case<>(
                                    Effect.StagedChanges.class,
                                    (out, staged) -> {
                                        out.writeLong(staged.time());
                                        CHANGE.list().write(out, staged.changes());
                                        SKIPS.write(out, staged.skips());
                                    },
                                    in -> new Effect.StagedChanges(
                                            in.readLong(), CHANGE.list().read(in), SKIPS.read(in)))),
                    entry(24, single(Effect.Advanced.class, source, Effect.Advanced::source, Effect.Advanced::new))));

    /** Makes the forms of a version, to read what an earlier release has stored. */
    public CommitCodecs(int version) {
        this.version = version;
    }

    private Sheet readSheet(DataInput in) throws IOException {
        return version == 1 ? SimpleFolding.of(SHEET.read(in)) : SHEET.read(in);
    }

    private void writeCallId(DataOutput out, CallId call) throws IOException {
        CALL_KIND.write(out, call.kind());
        TEXT.write(out, call.source());
        ID.write(out, call.id());
        FINGERPRINTS.write(out, call.fingerprints());
        out.writeLong(call.attempt());
        message.write(out, call.message());
        ID.writeOptional(out, call.former());
        callId.writeOptional(out, call.given());
        out.writeByte(call.flags().size());
        for (CallId.Flag flag : call.flags()) {
            CALL_FLAG.write(out, flag);
        }
        callId.list().write(out, call.undoes());
    }

    /** Version 1 had one id for a call, no flags, and took no calls back. */
    private CallId readCallId(DataInput in) throws IOException {
        CallId.Kind kind = CALL_KIND.read(in);
        String source = TEXT.read(in);
        UUID id = ID.read(in);
        CallId.Fingerprints fingerprints = FINGERPRINTS.read(in);
        long attempt = in.readLong();
        CallId.Message of = message.read(in);
        UUID former = version == 1 ? null : ID.readOptional(in);
        CallId given = version == 1 ? null : callId.readOptional(in);
        Set<CallId.Flag> flags = EnumSet.noneOf(CallId.Flag.class);
        for (int left = version == 1 ? 0 : in.readByte(); left > 0; left--) {
            flags.add(CALL_FLAG.read(in));
        }
        List<CallId> undoes = version == 1 ? List.of() : callId.list().read(in);
        return new CallId(
                kind, source, id, fingerprints, attempt, of, former, given, flags.isEmpty() ? Set.of() : flags, undoes);
    }

    /** No clear of version 1 forgot ids. */
    private Effect.Clearance readClearance(DataInput in) throws IOException {
        return new Effect.Clearance(version >= 2 && in.readBoolean());
    }

    /** Version 1 negated the hash of a split message. */
    private CallId.Message readMessage(DataInput in) throws IOException {
        int hash = in.readInt();
        return version == 1
                ? new CallId.Message(Math.abs(hash), hash < 0)
                : new CallId.Message(hash, in.readBoolean(), in.readShort());
    }

    private LoadState readSource(DataInput in) throws IOException {
        return new LoadState(in.readLong(), in.readLong(), in.readLong(), TEXT.read(in), TEXT.read(in), readTopic(in));
    }

    /** Version 1 knew no topics. */
    private @Nullable TopicPosition readTopic(DataInput in) throws IOException {
        return version == 1 ? null : TOPIC_POSITION.readOptional(in);
    }

    private Effect.Replacement readReplacement(DataInput in) throws IOException {
        return new Effect.Replacement(REPLACED.read(in), in.readLong(), in.readBoolean(), in.readLong(), readTopic(in));
    }

    /** Changes come in the order of the rows that report them, so most are written as the number of their row. */
    private void writeApplied(DataOutput out, Response.Applied applied) throws IOException {
        Commit commit = applied.commit();
        List<Row> rows = applied.rows();
        ROWS.write(out, rows);
        out.writeInt(applied.count());
        out.writeInt(commit.changes().size());
        int row = 0;
        for (Change change : commit.changes()) {
            boolean hasRow =
                    change.life() == 0 && KIND_TOLD_BY_ROW.get(change.kind().action()) == change.kind();
            while (hasRow && row < rows.size() && !tellsOf(rows.get(row), change)) {
                row++;
            }
            if (!hasRow || row == rows.size()) {
                out.writeInt(NO_ROW);
                CHANGE.write(out, change);
            } else {
                out.writeInt(row++);
            }
        }
        POSITION.write(out, commit.position());
        out.writeLong(commit.time());
        ID_ROOM.write(out, commit.idRoom());
        if (commit.callId() != null) {
            callId.write(out, commit.callId());
        }
        effect.write(out, commit.effect());
        TEXT.writeOptional(out, commit.user());
    }

    private static boolean tellsOf(Row row, Change change) {
        return row.action() == change.kind().action() && row.entry().equals(change.entry());
    }

    private Response.Applied readApplied(DataInput in) throws IOException {
        List<Row> rows = ROWS.read(in);
        int count = in.readInt();
        List<Change> changes = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            int row = in.readInt();
            changes.add(
                    row == NO_ROW
                            ? CHANGE.read(in)
                            : new Change(
                                    requireNonNull(
                                            KIND_TOLD_BY_ROW.get(rows.get(row).action())),
                                    rows.get(row).entry(),
                                    null));
        }
        if (version == 1) {
            changes.replaceAll(change -> change.kind() != ChangeKind.UPDATED
                    ? change
                    : new Change(ChangeKind.UPDATED_IN_FORM_1, change.entry(), null, change.life()));
        }
        Position position = POSITION.read(in);
        long time = in.readLong();
        Commit.IdRoom idRoom = ID_ROOM.read(in);
        CallId call = idRoom == Commit.IdRoom.NO_ID ? null : callId.read(in);
        Effect done = effect.read(in);
        String user = version == 1 ? null : TEXT.readOptional(in);
        return new Response.Applied(rows, count, new Commit(position, time, call, idRoom, done, changes, user));
    }
}
