package io.cacheport.shard;

import static io.cacheport.shard.Codec.TEXT;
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
import java.util.function.Function;

/** The forms of calls, responses and commits. */
public final class ShardCodecs {
    static final Codec<CallId.Kind> KIND = Codec.constant(CallId.Kind.values());

    static final Codec<UUID> ID = Codec.of(
            (out, id) -> {
                out.writeLong(id.getMostSignificantBits());
                out.writeLong(id.getLeastSignificantBits());
            },
            in -> new UUID(in.readLong(), in.readLong()));

    private static final Codec<CallId> CALL_ID = Codec.of(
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
                            },
                            in -> new Effect.Replacement(
                                    TableCodecs.REPLACED.read(in), in.readLong(), in.readBoolean())),
                    single(
                            Effect.Abandonment.class,
                            SourceState.CODEC,
                            Effect.Abandonment::source,
                            Effect.Abandonment::new),
                    single(Effect.Adoption.class, SHEET, Effect.Adoption::sheet, Effect.Adoption::new),
                    single(Effect.Withdrawal.class, CALL_ID, Effect.Withdrawal::callId, Effect.Withdrawal::new)));

    /** A commit with its reply. The entries that updates replaced are left out: a follower has them already. */
    public static final Codec<Response.Applied> APPLIED =
            Codec.of(ShardCodecs::writeApplied, ShardCodecs::readApplied).versioned();

    private static final Codec<Command> COMMAND = Codec.sealed(
            Command.class,
            List.of(
                    new Case<>(
                            Command.Apply.class,
                            (out, apply) -> {
                                TableCodecs.REQUEST.write(out, apply.request());
                                out.writeBoolean(apply.changes());
                            },
                            in -> new Command.Apply(TableCodecs.REQUEST.read(in), in.readBoolean())),
                    new Case<>(
                            Command.Claim.class,
                            (out, claim) -> {
                                SHEET.write(out, claim.sheet());
                                out.writeLong(claim.term());
                                out.writeLong(claim.members());
                                Registration.CODEC.list().write(out, claim.known());
                                out.writeBoolean(claim.mayBeLost());
                            },
                            in -> new Command.Claim(
                                    SHEET.read(in),
                                    in.readLong(),
                                    in.readLong(),
                                    Registration.CODEC.list().read(in),
                                    in.readBoolean())),
                    single(Command.Open.class, Codec.LONG, Command.Open::term, Command.Open::new),
                    new Case<>(
                            Command.ReadPage.class,
                            (out, read) -> {
                                ENTRY.writeOptional(out, read.after());
                                out.writeInt(read.limit());
                            },
                            in -> new Command.ReadPage(ENTRY.readOptional(in), in.readInt())),
                    new Case<>(
                            Command.ReadSnapshot.class,
                            (out, read) -> {
                                out.writeLong(read.name());
                                out.writeInt(read.from());
                            },
                            in -> new Command.ReadSnapshot(in.readLong(), in.readInt())),
                    new Case<>(
                            Command.Stage.class,
                            (out, stage) -> {
                                out.writeLong(stage.name());
                                out.writeBoolean(stage.begins());
                                TableCodecs.CANDIDATES.write(out, stage.batch());
                            },
                            in -> new Command.Stage(in.readLong(), in.readBoolean(), TableCodecs.CANDIDATES.read(in))),
                    new Case<>(
                            Command.Replace.class,
                            (out, replace) -> {
                                out.writeLong(replace.name());
                                out.writeBoolean(replace.isFromSource());
                            },
                            in -> new Command.Replace(in.readLong(), in.readBoolean())),
                    new Case<>(
                            Command.Abandon.class,
                            (out, abandon) -> {
                                out.writeLong(abandon.name());
                                TEXT.write(out, abandon.error());
                                TEXT.write(out, abandon.detail());
                            },
                            in -> new Command.Abandon(in.readLong(), TEXT.read(in), TEXT.read(in))),
                    single(Command.Adopt.class, SHEET, Command.Adopt::sheet, Command.Adopt::new),
                    single(Command.Withdraw.class, CALL_ID, Command.Withdraw::callId, Command.Withdraw::new),
                    new Case<>(Command.Clear.class, Command.Clear::new),
                    new Case<>(Command.Sweep.class, Command.Sweep::new),
                    new Case<>(Command.Describe.class, Command.Describe::new),
                    new Case<>(Command.Measure.class, Command.Measure::new)));

    /** A call. */
    public static final Codec<Call> CALL = Codec.<Call>of(
                    (out, call) -> {
                        COMMAND.write(out, call.command());
                        out.writeLong(call.epoch());
                        CALL_ID.writeOptional(out, call.id());
                    },
                    in -> new Call(COMMAND.read(in), in.readLong(), CALL_ID.readOptional(in)))
            .versioned();

    /** A response. */
    public static final Codec<Response> RESPONSE = Codec.sealed(
                    Response.class,
                    List.of(
                            new Case<>(Response.Applied.class, ShardCodecs::writeApplied, ShardCodecs::readApplied),
                            new Case<>(
                                    Response.Found.class,
                                    (out, found) -> {
                                        ROWS.write(out, found.rows());
                                        out.writeLong(found.time());
                                    },
                                    in -> new Response.Found(ROWS.read(in), in.readLong())),
                            new Case<>(
                                    Response.Described.class,
                                    (out, described) -> {
                                        out.writeLong(described.epoch());
                                        TEXT.write(out, described.sheet());
                                    },
                                    in -> new Response.Described(in.readLong(), TEXT.read(in))),
                            new Case<>(
                                    Response.Measured.class,
                                    (out, measured) -> {
                                        out.writeLong(measured.entries());
                                        out.writeLong(measured.bytes());
                                        out.writeLong(measured.discardedWrites());
                                        out.writeLong(measured.losses());
                                        out.writeLong(measured.millisUntilSweep());
                                        SourceState.CODEC.write(out, measured.source());
                                    },
                                    in -> new Response.Measured(
                                            in.readLong(),
                                            in.readLong(),
                                            in.readLong(),
                                            in.readLong(),
                                            in.readLong(),
                                            SourceState.CODEC.read(in))),
                            single(
                                    Response.AppliedEarlier.class,
                                    Codec.INT,
                                    Response.AppliedEarlier::count,
                                    Response.AppliedEarlier::new),
                            single(
                                    Response.Refused.class,
                                    TableCodecs.FAULTS,
                                    Response.Refused::faults,
                                    Response.Refused::new),
                            single(
                                    Response.NeedsRoom.class,
                                    TableCodecs.REPLY_SIZE,
                                    Response.NeedsRoom::size,
                                    Response.NeedsRoom::new),
                            single(Response.Paged.class, TableCodecs.PAGE, Response.Paged::page, Response.Paged::new),
                            single(
                                    Response.Unclaimed.class,
                                    Codec.LONG,
                                    Response.Unclaimed::term,
                                    Response.Unclaimed::new),
                            new Case<>(Response.AwaitsBackup.class, Response.AwaitsBackup::new),
                            new Case<>(Response.Occupied.class, Response.Occupied::new),
                            new Case<>(Response.Stale.class, Response.Stale::new),
                            new Case<>(Response.SnapshotGone.class, Response.SnapshotGone::new),
                            new Case<>(Response.Missing.class, Response.Missing::new)))
            .versioned();

    private static final int NO_ROW = -1;

    private ShardCodecs() {}

    /** Returns the case of a record with one component. */
    private static <C, V> Case<C> single(Class<C> type, Codec<V> codec, Function<C, V> get, Function<V, C> make) {
        return new Case<>(type, (out, value) -> codec.write(out, get.apply(value)), in -> make.apply(codec.read(in)));
    }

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
        CALL_ID.writeOptional(out, commit.callId());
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
        return new Response.Applied(
                rows,
                count,
                new Commit(POSITION.read(in), in.readLong(), CALL_ID.readOptional(in), EFFECT.read(in), changes));
    }
}
