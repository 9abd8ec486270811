package io.cacheport.shard.codec;

import static io.cacheport.shard.codec.Codec.BYTES;
import static io.cacheport.shard.codec.Codec.TEXT;
import static io.cacheport.shard.codec.Codec.single;
import static io.cacheport.shard.codec.StoredCodecs.ENTRY;
import static io.cacheport.shard.codec.StoredCodecs.FEED;
import static io.cacheport.shard.codec.StoredCodecs.POSITION;
import static io.cacheport.shard.codec.StoredCodecs.ROWS;
import static io.cacheport.shard.codec.StoredCodecs.SHEET;

import io.cacheport.shard.Call;
import io.cacheport.shard.CallId;
import io.cacheport.shard.Command;
import io.cacheport.shard.CopyCommand;
import io.cacheport.shard.CopyScope;
import io.cacheport.shard.DeleteCheck;
import io.cacheport.shard.FeedCommand;
import io.cacheport.shard.LogCommand;
import io.cacheport.shard.Response;
import io.cacheport.shard.StagingCommand;
import io.cacheport.shard.TermCommand;
import io.cacheport.shard.TermRecord;
import io.cacheport.shard.TopicCommand;
import io.cacheport.shard.codec.Codec.Case;
import io.cacheport.sheet.DeleteLimit;
import java.util.List;

/** The wire forms of calls and responses. */
public final class ShardWire {
    private static final Codec<Response.Applied> APPLIED = CommitCodecs.LATEST.applied;
    private static final Codec<CallId> CALL_ID = CommitCodecs.LATEST.callId;

    /** A commit on its way to the backup. */
    public static final Codec<Response.Applied> BACKUP = APPLIED.versioned();

    private static final Codec<CopyScope> SCOPE = Codec.constant(CopyScope.values());

    private static final Codec<List<LogCommand.RecordId>> RECORD_IDS = Codec.<LogCommand.RecordId>of(
                    (out, record) -> {
                        out.writeInt(record.index());
                        TEXT.write(out, record.partition());
                        out.writeLong(record.offset());
                    },
                    in -> new LogCommand.RecordId(in.readInt(), TEXT.read(in), in.readLong()))
            .list();

    private static final Codec<DeleteCheck> DELETE_CHECK = Codec.of(
            (out, check) -> {
                TEXT.write(out, check.limit().toString());
                StoredCodecs.REPLACED.write(out, check.elsewhere());
            },
            in -> new DeleteCheck(DeleteLimit.parse(TEXT.read(in)), StoredCodecs.REPLACED.read(in)));

    private static final Codec<Command> COMMAND = Codec.sealed(
            Command.class,
            List.of(
                    new Case<>(
                            Command.Apply.class,
                            (out, apply) -> {
                                TableWire.REQUEST.write(out, apply.request());
                                out.writeBoolean(apply.changes());
                            },
                            in -> new Command.Apply(TableWire.REQUEST.read(in), in.readBoolean())),
                    new Case<>(
                            TermCommand.Claim.class,
                            (out, claim) -> {
                                SHEET.write(out, claim.sheet());
                                out.writeLong(claim.term());
                                out.writeLong(claim.members());
                                TermRecord.CODEC.list().write(out, claim.known());
                                POSITION.write(out, claim.least());
                                out.writeBoolean(claim.mayBeLost());
                            },
                            in -> new TermCommand.Claim(
                                    SHEET.read(in),
                                    in.readLong(),
                                    in.readLong(),
                                    TermRecord.CODEC.list().read(in),
                                    POSITION.read(in),
                                    in.readBoolean())),
                    single(TermCommand.Open.class, Codec.LONG, TermCommand.Open::term, TermCommand.Open::new),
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
                            StagingCommand.Stage.class,
                            (out, stage) -> {
                                out.writeLong(stage.name());
                                StoredCodecs.STAGED_ENTRIES.write(out, stage.batch());
                            },
                            in -> new StagingCommand.Stage(in.readLong(), StoredCodecs.STAGED_ENTRIES.read(in))),
                    new Case<>(
                            StagingCommand.Begin.class,
                            (out, begin) -> {
                                out.writeLong(begin.name());
                                out.writeLong(begin.since());
                            },
                            in -> new StagingCommand.Begin(in.readLong(), in.readLong())),
                    new Case<>(
                            StagingCommand.Replace.class,
                            (out, replace) -> {
                                out.writeLong(replace.name());
                                out.writeBoolean(replace.isFromSource());
                                out.writeLong(replace.checksum());
                                StoredCodecs.TOPIC_POSITION.writeOptional(out, replace.topic());
                                TEXT.writeOptional(out, replace.user());
                                DELETE_CHECK.writeOptional(out, replace.deletes());
                            },
                            in -> new StagingCommand.Replace(
                                    in.readLong(),
                                    in.readBoolean(),
                                    in.readLong(),
                                    StoredCodecs.TOPIC_POSITION.readOptional(in),
                                    TEXT.readOptional(in),
                                    DELETE_CHECK.readOptional(in))),
                    new Case<>(
                            StagingCommand.Abandon.class,
                            (out, abandon) -> {
                                out.writeLong(abandon.name());
                                TEXT.write(out, abandon.error());
                                TEXT.write(out, abandon.detail());
                            },
                            in -> new StagingCommand.Abandon(in.readLong(), TEXT.read(in), TEXT.read(in))),
                    new Case<>(TermCommand.Peek.class, TermCommand.Peek::new),
                    ChangeWire.BEGIN,
                    ChangeWire.ADVANCE,
                    ChangeWire.GIVE,
                    ChangeWire.TAKE,
                    ChangeWire.COUNT_SURPLUS,
                    ChangeWire.SETTLE,
                    single(LogCommand.Withdraw.class, CALL_ID, LogCommand.Withdraw::callId, LogCommand.Withdraw::new),
                    single(
                            LogCommand.ReleaseIds.class,
                            TEXT,
                            LogCommand.ReleaseIds::pending,
                            LogCommand.ReleaseIds::new),
                    new Case<>(LogCommand.Remember.class, LogCommand.Remember::new),
                    new Case<>(
                            LogCommand.ApplyRecords.class,
                            (out, apply) -> {
                                TableWire.REQUEST.write(out, apply.request());
                                RECORD_IDS.write(out, apply.records());
                            },
                            in -> new LogCommand.ApplyRecords(TableWire.REQUEST.read(in), RECORD_IDS.read(in))),
                    single(Command.Recall.class, TableWire.REPLY_ROOM, Command.Recall::room, Command.Recall::new),
                    new Case<>(Command.AwaitBackup.class, Command.AwaitBackup::new),
                    new Case<>(CopyCommand.ReadPosition.class, CopyCommand.ReadPosition::new),
                    single(TopicCommand.Hold.class, Codec.LONG, TopicCommand.Hold::reader, TopicCommand.Hold::new),
                    new Case<>(
                            TopicCommand.StageRecords.class,
                            (out, stage) -> {
                                out.writeLong(stage.name());
                                TableWire.REQUEST.write(out, stage.records());
                            },
                            in -> new TopicCommand.StageRecords(in.readLong(), TableWire.REQUEST.read(in))),
                    new Case<>(
                            TopicCommand.Advance.class,
                            (out, advance) -> {
                                StoredCodecs.TOPIC_POSITION.write(out, advance.from());
                                StoredCodecs.TOPIC_POSITION.write(out, advance.to());
                                TableWire.REQUEST.write(out, advance.records());
                                TEXT.write(out, advance.error());
                                TEXT.write(out, advance.detail());
                            },
                            in -> new TopicCommand.Advance(
                                    StoredCodecs.TOPIC_POSITION.read(in),
                                    StoredCodecs.TOPIC_POSITION.read(in),
                                    TableWire.REQUEST.read(in),
                                    TEXT.read(in),
                                    TEXT.read(in))),
                    new Case<>(
                            Command.Clear.class,
                            (out, clear) -> {
                                out.writeBoolean(clear.forgetsIds());
                                TEXT.writeOptional(out, clear.user());
                            },
                            in -> new Command.Clear(in.readBoolean(), TEXT.readOptional(in))),
                    TwoPhaseWire.PREPARE,
                    TwoPhaseWire.COMMIT,
                    TwoPhaseWire.ABORT,
                    TwoPhaseWire.FINISH,
                    TwoPhaseWire.LIST_UNSETTLED,
                    TwoPhaseWire.STAND_IN_LINE,
                    TwoPhaseWire.HAS_ROOM,
                    TwoPhaseWire.OVERDRAW,
                    new Case<>(Command.Sweep.class, Command.Sweep::new),
                    new Case<>(Command.Describe.class, Command.Describe::new),
                    single(
                            StagingCommand.Preview.class,
                            Codec.LONG,
                            StagingCommand.Preview::name,
                            StagingCommand.Preview::new),
                    new Case<>(Command.Measure.class, Command.Measure::new),
                    new Case<>(
                            FeedCommand.Peek.class,
                            (out, peek) -> {
                                FEED.write(out, peek.kind());
                                out.writeBoolean(peek.isWanted());
                            },
                            in -> new FeedCommand.Peek(FEED.read(in), in.readBoolean())),
                    new Case<>(
                            FeedCommand.Follow.class,
                            (out, follow) -> {
                                FEED.write(out, follow.kind());
                                out.writeBoolean(follow.again());
                            },
                            in -> new FeedCommand.Follow(FEED.read(in), in.readBoolean())),
                    single(FeedCommand.Drop.class, FEED, FeedCommand.Drop::kind, FeedCommand.Drop::new),
                    new Case<>(
                            FeedCommand.Hold.class,
                            (out, hold) -> {
                                FEED.write(out, hold.kind());
                                out.writeLong(hold.reader());
                            },
                            in -> new FeedCommand.Hold(FEED.read(in), in.readLong())),
                    new Case<>(
                            FeedCommand.Read.class,
                            (out, read) -> {
                                FEED.write(out, read.kind());
                                out.writeLong(read.reader());
                            },
                            in -> new FeedCommand.Read(FEED.read(in), in.readLong())),
                    new Case<>(
                            FeedCommand.Release.class,
                            (out, release) -> {
                                FEED.write(out, release.kind());
                                out.writeLong(release.reader());
                                out.writeLong(release.delivered());
                            },
                            in -> new FeedCommand.Release(FEED.read(in), in.readLong(), in.readLong())),
                    new Case<>(
                            CopyCommand.ReadCommits.class,
                            (out, read) -> {
                                POSITION.write(out, read.after());
                                SCOPE.write(out, read.reader());
                            },
                            in -> new CopyCommand.ReadCommits(POSITION.read(in), SCOPE.read(in))),
                    new Case<>(
                            CopyCommand.TakeImage.class,
                            (out, take) -> {
                                out.writeLong(take.name());
                                SCOPE.write(out, take.scope());
                            },
                            in -> new CopyCommand.TakeImage(in.readLong(), SCOPE.read(in))),
                    new Case<>(
                            CopyCommand.ReadPiece.class,
                            (out, read) -> {
                                out.writeLong(read.name());
                                out.writeInt(read.number());
                            },
                            in -> new CopyCommand.ReadPiece(in.readLong(), in.readInt()))));

    /** A call. */
    public static final Codec<Call> CALL = Codec.<Call>of(
                    (out, call) -> {
                        COMMAND.write(out, call.command());
                        out.writeLong(call.epoch());
                        CALL_ID.writeOptional(out, call.id());
                        out.writeBoolean(call.isFromFeed());
                        out.writeBoolean(call.needsSource());
                    },
                    in -> new Call(
                            COMMAND.read(in),
                            in.readLong(),
                            CALL_ID.readOptional(in),
                            in.readBoolean(),
                            in.readBoolean()))
            .versioned();

    /** A response. */
    public static final Codec<Response> RESPONSE = Codec.sealed(
                    Response.class,
                    List.of(
                            new Case<>(Response.Applied.class, APPLIED::write, APPLIED::read),
                            new Case<>(
                                    Response.Found.class,
                                    (out, found) -> {
                                        ROWS.write(out, found.rows());
                                        out.writeLong(found.time());
                                    },
                                    in -> new Response.Found(ROWS.read(in), in.readLong())),
                            ChangeWire.DESCRIBED,
                            ChangeWire.PARCELS,
                            ChangeWire.SURPLUS,
                            new Case<>(Response.Changing.class, Response.Changing::new),
                            new Case<>(
                                    Response.Measured.class,
                                    (out, measured) -> {
                                        out.writeLong(measured.entries());
                                        out.writeLong(measured.bytes());
                                        out.writeLong(measured.discardedWrites());
                                        out.writeLong(measured.losses());
                                        out.writeLong(measured.millisUntilSweep());
                                        out.writeLong(measured.changesBehind());
                                        FEED.writeOptional(out, measured.fullFeed());
                                        out.writeLong(measured.sequence());
                                        CommitCodecs.LATEST.source.write(out, measured.source());
                                        out.writeLong(measured.clearedAt());
                                        out.writeLong(measured.epoch());
                                        out.writeBoolean(measured.isChanging());
                                    },
                                    in -> new Response.Measured(
                                            in.readLong(),
                                            in.readLong(),
                                            in.readLong(),
                                            in.readLong(),
                                            in.readLong(),
                                            in.readLong(),
                                            FEED.readOptional(in),
                                            in.readLong(),
                                            CommitCodecs.LATEST.source.read(in),
                                            in.readLong(),
                                            in.readLong(),
                                            in.readBoolean())),
                            single(
                                    Response.AppliedEarlier.class,
                                    Codec.INT,
                                    Response.AppliedEarlier::count,
                                    Response.AppliedEarlier::new),
                            single(
                                    Response.Refused.class,
                                    TableWire.FAULTS,
                                    Response.Refused::faults,
                                    Response.Refused::new),
                            single(
                                    Response.NeedsRoom.class,
                                    TableWire.REPLY_SIZE,
                                    Response.NeedsRoom::size,
                                    Response.NeedsRoom::new),
                            single(Response.Paged.class, TableWire.PAGE, Response.Paged::page, Response.Paged::new),
                            single(
                                    Response.Unclaimed.class,
                                    POSITION,
                                    Response.Unclaimed::position,
                                    Response.Unclaimed::new),
                            new Case<>(
                                    Response.Behind.class,
                                    (out, behind) -> {
                                        FEED.write(out, behind.kind());
                                        out.writeBoolean(behind.isOrphan());
                                    },
                                    in -> new Response.Behind(FEED.read(in), in.readBoolean())),
                            new Case<>(
                                    Response.Backlog.class,
                                    (out, backlog) -> {
                                        out.writeBoolean(backlog.isFollowed());
                                        out.writeInt(backlog.rows());
                                    },
                                    in -> new Response.Backlog(in.readBoolean(), in.readInt())),
                            single(
                                    Response.Fed.class,
                                    StoredCodecs.CHANGE_ROW.list(),
                                    Response.Fed::rows,
                                    Response.Fed::new),
                            new Case<>(
                                    Response.Commits.class,
                                    (out, commits) -> {
                                        APPLIED.list().write(out, commits.commits());
                                        out.writeBoolean(commits.hasGap());
                                        POSITION.write(out, commits.position());
                                        out.writeLong(commits.time());
                                    },
                                    in -> new Response.Commits(
                                            APPLIED.list().read(in),
                                            in.readBoolean(),
                                            POSITION.read(in),
                                            in.readLong())),
                            new Case<>(
                                    Response.Piece.class,
                                    (out, piece) -> {
                                        POSITION.write(out, piece.position());
                                        BYTES.write(out, piece.bytes());
                                        out.writeBoolean(piece.hasMore());
                                    },
                                    in -> new Response.Piece(POSITION.read(in), BYTES.read(in), in.readBoolean())),
                            single(Response.Unloaded.class, TEXT, Response.Unloaded::error, Response.Unloaded::new),
                            single(Response.Reached.class, POSITION, Response.Reached::position, Response.Reached::new),
                            new Case<>(
                                    Response.SlotTaken.class,
                                    (out, taken) -> {
                                        StoredCodecs.FINGERPRINTS.writeOptional(out, taken.by());
                                        out.writeInt(taken.message());
                                    },
                                    in -> new Response.SlotTaken(
                                            StoredCodecs.FINGERPRINTS.readOptional(in), in.readInt())),
                            single(
                                    Response.WouldReplace.class,
                                    TableWire.REPLACE_PREVIEW,
                                    Response.WouldReplace::preview,
                                    Response.WouldReplace::new),
                            TwoPhaseWire.HELD,
                            TwoPhaseWire.UNSETTLED,
                            TwoPhaseWire.KNOWN_ID,
                            TwoPhaseWire.IN_LINE,
                            TwoPhaseWire.ROOM,
                            new Case<>(Response.UnknownId.class, Response.UnknownId::new),
                            new Case<>(Response.AwaitsBackup.class, Response.AwaitsBackup::new),
                            new Case<>(Response.Occupied.class, Response.Occupied::new),
                            new Case<>(Response.Stale.class, Response.Stale::new),
                            new Case<>(Response.SnapshotGone.class, Response.SnapshotGone::new),
                            new Case<>(Response.Missing.class, Response.Missing::new)))
            .versioned();

    private ShardWire() {}
}
