package io.cacheport.shard;

import static io.cacheport.shard.Codec.TEXT;
import static io.cacheport.shard.Codec.single;
import static io.cacheport.shard.TableCodecs.ACTION;
import static io.cacheport.shard.TableCodecs.ENTRY;
import static io.cacheport.shard.TableCodecs.ROWS;
import static io.cacheport.shard.TableCodecs.SHEET;

import io.cacheport.shard.Codec.Case;
import io.cacheport.table.Action;
import io.cacheport.table.Change;
import io.cacheport.table.Row;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/**
 * The forms of commits. A database keeps these too, so a change here needs a migration: see {@link Restoration#FORMAT}.
 */
public final class CommitCodecs {
    static final Codec<FeedKind> FEED = Codec.constant(FeedKind.values());

    static final Codec<CallId.Kind> KIND = Codec.constant(CallId.Kind.values());

    static final Codec<UUID> ID = Codec.of(
            (out, id) -> {
                out.writeLong(id.getMostSignificantBits());
                out.writeLong(id.getLeastSignificantBits());
            },
            in -> new UUID(in.readLong(), in.readLong()));

    static final Codec<CallId> CALL_ID = Codec.of(
            (out, call) -> {
                KIND.write(out, call.kind());
                TEXT.write(out, call.source());
                ID.write(out, call.id());
                out.writeLong(call.fingerprint());
                out.writeLong(call.attempt());
                out.writeInt(call.message());
            },
            in -> new CallId(KIND.read(in), TEXT.read(in), ID.read(in), in.readLong(), in.readLong(), in.readInt()));

    static final Codec<Position> POSITION = Codec.of(
            (out, position) -> {
                out.writeLong(position.history());
                out.writeLong(position.term());

                out.writeLong(position.sequence());
            },
            in -> new Position(in.readLong(), in.readLong(), in.readLong()));

    /** Release 0.2.0 stored only whether an id follows, as 0 or 1, which are the first two constants. */
    private static final Codec<Commit.IdRoom> ID_ROOM = Codec.constant(Commit.IdRoom.values());

    private static final Codec<Effect> EFFECT = Codec.sealed(
            Effect.class,
            List.of(
                    new Case<>(Effect.Write.class, Effect.Write::new),
                    new Case<>(Effect.Upkeep.class, Effect.Upkeep::new),
                    new Case<>(Effect.Clearance.class, Effect.Clearance::new),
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
                                    SHEET.read(in), in.readLong(), in.readLong(), in.readLong(), in.readLong())),
                    new Case<>(
                            Effect.Staged.class,
                            (out, staged) -> {
                                out.writeLong(staged.name());
                                out.writeLong(staged.time());
                                TableCodecs.CANDIDATES.write(out, staged.batch());
                            },
                            in -> new Effect.Staged(in.readLong(), in.readLong(), TableCodecs.CANDIDATES.read(in))),
                    new Case<>(
                            Effect.Replacement.class,
                            (out, replacement) -> {
                                TableCodecs.REPLACED.write(out, replacement.counts());
                                out.writeLong(replacement.time());
                                out.writeBoolean(replacement.isFromSource());
                                out.writeLong(replacement.checksum());
                            },
                            in -> new Effect.Replacement(
                                    TableCodecs.REPLACED.read(in), in.readLong(), in.readBoolean(), in.readLong())),
                    single(
                            Effect.Abandonment.class,
                            SourceState.CODEC,
                            Effect.Abandonment::source,
                            Effect.Abandonment::new),
                    single(Effect.Adoption.class, SHEET, Effect.Adoption::sheet, Effect.Adoption::new),
                    single(Effect.Withdrawal.class, CALL_ID, Effect.Withdrawal::callId, Effect.Withdrawal::new),
                    new Case<>(
                            Effect.Following.class,
                            (out, following) -> {
                                FEED.write(out, following.kind());
                                out.writeBoolean(following.hasMissedRows());
                            },
                            in -> new Effect.Following(FEED.read(in), in.readBoolean())),
                    single(Effect.Unfollowing.class, FEED, Effect.Unfollowing::kind, Effect.Unfollowing::new),
                    new Case<>(
                            Effect.Lease.class,
                            (out, lease) -> {
                                FEED.write(out, lease.kind());
                                out.writeLong(lease.reader());
                                out.writeLong(lease.time());
                                out.writeLong(lease.delivered());
                            },
                            in -> new Effect.Lease(FEED.read(in), in.readLong(), in.readLong(), in.readLong())),
                    new Case<>(
                            Effect.StagingBegun.class,
                            (out, begun) -> {
                                out.writeLong(begun.name());
                                out.writeLong(begun.time());
                                out.writeLong(begun.since());
                            },
                            in -> new Effect.StagingBegun(in.readLong(), in.readLong(), in.readLong()))));

    /** A commit with its reply. The entries that updates replaced are left out: a follower has them already. */
    public static final Codec<Response.Applied> APPLIED =
            Codec.of(CommitCodecs::writeApplied, CommitCodecs::readApplied);

    private static final int NO_ROW = -1;

    private CommitCodecs() {}

    /** Changes come in the order of the rows that tell of them, so most are sent as the number of their row. */
    private static void writeApplied(DataOutput out, Response.Applied applied) throws IOException {
        Commit commit = applied.commit();
        List<Row> rows = applied.rows();
        ROWS.write(out, rows);
        out.writeInt(applied.count());
        out.writeInt(commit.changes().size());
        int row = 0;
        for (Change change : commit.changes()) {
            boolean hasRow = change.life() == 0
                    && change.action() != Action.MISSED
                    && change.action() != Action.STALE
                    && !change.isDeparture();
            while (hasRow && row < rows.size() && !tellsOf(rows.get(row), change)) {
                row++;
            }
            if (!hasRow || row == rows.size()) {
                out.writeInt(NO_ROW);
                ACTION.write(out, change.action());
                ENTRY.write(out, change.entry());
                out.writeLong(change.life());
            } else {
                out.writeInt(row++);
            }
        }
        POSITION.write(out, commit.position());
        out.writeLong(commit.time());
        ID_ROOM.write(out, commit.idRoom());
        if (commit.callId() != null) {
            CALL_ID.write(out, commit.callId());
        }
        EFFECT.write(out, commit.effect());
    }

    private static boolean tellsOf(Row row, Change change) {
        return row.action() == change.action() && row.entry().equals(change.entry());
    }

    private static Response.Applied readApplied(DataInput in) throws IOException {
        List<Row> rows = ROWS.read(in);
        int count = in.readInt();
        List<Change> changes = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            int row = in.readInt();
            changes.add(
                    row == NO_ROW
                            ? new Change(ACTION.read(in), ENTRY.read(in), null, in.readLong())
                            : new Change(rows.get(row).action(), rows.get(row).entry(), null));
        }
        Position position = POSITION.read(in);
        long time = in.readLong();
        Commit.IdRoom idRoom = ID_ROOM.read(in);
        CallId callId = idRoom == Commit.IdRoom.NO_ID ? null : CALL_ID.read(in);
        return new Response.Applied(rows, count, new Commit(position, time, callId, idRoom, EFFECT.read(in), changes));
    }
}
