package io.cacheport.shard.codec;

import static io.cacheport.shard.codec.Codec.single;
import static io.cacheport.shard.codec.TwoPhaseCodecs.DECISIONS;
import static io.cacheport.shard.codec.TwoPhaseCodecs.SHARDS;
import static io.cacheport.shard.codec.TwoPhaseCodecs.TRANSACTIONS;

import io.cacheport.shard.Response;
import io.cacheport.shard.TwoPhaseCommand.AbortPart;
import io.cacheport.shard.TwoPhaseCommand.CommitPart;
import io.cacheport.shard.TwoPhaseCommand.Finish;
import io.cacheport.shard.TwoPhaseCommand.HasRoom;
import io.cacheport.shard.TwoPhaseCommand.ListUnsettled;
import io.cacheport.shard.TwoPhaseCommand.Overdraw;
import io.cacheport.shard.TwoPhaseCommand.Prepare;
import io.cacheport.shard.TwoPhaseCommand.StandInLine;
import io.cacheport.shard.codec.Codec.Case;

/** The cases of {@link ShardWire} that messages for several shards add. */
final class TwoPhaseWire {
    static final Case<Prepare> PREPARE = new Case<>(
            Prepare.class,
            (out, prepare) -> {
                out.writeLong(prepare.transaction());
                out.writeInt(prepare.decider());
                out.writeLong(prepare.leaseMillis());
                TableWire.REQUEST.write(out, prepare.request());
                CommitCodecs.LATEST.callId.writeOptional(out, prepare.id());
                out.writeBoolean(prepare.waits());
            },
            in -> new Prepare(
                    in.readLong(),
                    in.readInt(),
                    in.readLong(),
                    TableWire.REQUEST.read(in),
                    CommitCodecs.LATEST.callId.readOptional(in),
                    in.readBoolean()));

    static final Case<Overdraw> OVERDRAW = single(Overdraw.class, TableWire.REQUEST, Overdraw::request, Overdraw::new);

    static final Case<CommitPart> COMMIT = new Case<>(
            CommitPart.class,
            (out, commit) -> {
                out.writeLong(commit.transaction());
                SHARDS.write(out, commit.others());
                TRANSACTIONS.write(out, commit.finished());
            },
            in -> new CommitPart(in.readLong(), SHARDS.read(in), TRANSACTIONS.read(in)));

    static final Case<AbortPart> ABORT = new Case<>(
            AbortPart.class,
            (out, abort) -> {
                out.writeLong(abort.transaction());
                out.writeBoolean(abort.mayGiveUpShard());
            },
            in -> new AbortPart(in.readLong(), in.readBoolean()));

    static final Case<Finish> FINISH = single(Finish.class, TRANSACTIONS, Finish::transactions, Finish::new);

    static final Case<ListUnsettled> LIST_UNSETTLED = new Case<>(ListUnsettled.class, ListUnsettled::new);

    static final Case<StandInLine> STAND_IN_LINE = new Case<>(
            StandInLine.class,
            (out, stand) -> {
                out.writeLong(stand.ticket());
                out.writeBoolean(stand.stays());
            },
            in -> new StandInLine(in.readLong(), in.readBoolean()));

    static final Case<HasRoom> HAS_ROOM = single(HasRoom.class, Codec.LONG, HasRoom::bytes, HasRoom::new);

    private static final Codec<Response.Unsettled.Part> PART = Codec.of(
            (out, part) -> {
                out.writeLong(part.transaction());
                out.writeInt(part.decider());
            },
            in -> new Response.Unsettled.Part(in.readLong(), in.readInt()));

    static final Case<Response.Held> HELD = new Case<>(
            Response.Held.class,
            (out, held) -> PART.writeOptional(out, held.overdue()),
            in -> new Response.Held(PART.readOptional(in)));

    static final Case<Response.Unsettled> UNSETTLED = new Case<>(
            Response.Unsettled.class,
            (out, unsettled) -> {
                out.writeInt(unsettled.prepared());
                PART.list().write(out, unsettled.parts());
                DECISIONS.write(out, unsettled.decisions());
            },
            in -> new Response.Unsettled(in.readInt(), PART.list().read(in), DECISIONS.read(in)));

    static final Case<Response.KnownId> KNOWN_ID = new Case<>(Response.KnownId.class, Response.KnownId::new);

    static final Case<Response.InLine> IN_LINE =
            single(Response.InLine.class, Codec.INT, Response.InLine::ahead, Response.InLine::new);

    static final Case<Response.Room> ROOM = new Case<>(
            Response.Room.class,
            (out, room) -> out.writeBoolean(room.isEnough()),
            in -> new Response.Room(in.readBoolean()));

    private TwoPhaseWire() {}
}
