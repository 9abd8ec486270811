package io.cacheport.shard;

import io.cacheport.shard.codec.CommitCodecs;
import io.cacheport.shard.codec.StoredCodecs;
import io.cacheport.shard.codec.TableImage;
import io.cacheport.shard.dedup.RequestLog;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetMigration;
import io.cacheport.table.Change;
import io.cacheport.table.Outcome;
import io.cacheport.table.Table;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;

/** All that a {@link Shard} holds. It has no lock: commands and commits reach it under the shard's lock. */
final class ShardState {

    private static final int RANDOM_BITS = 16;

    private final Table table;
    private final RequestLog requestLog;
    private final StagingLease stagingLease;
    private final Feeds feeds;
    private final CommitLog commitLog;
    private final Snapshots snapshots;
    private final Uptime uptime;
    private final ServingPermit permit = new ServingPermit();
    private final Lineage lineage = new Lineage();
    private final TopicLease topicLease = new TopicLease();

    private Position position = Position.NONE;
    private LoadState source = LoadState.NONE;
    private ReplacedSheets replacedSheets = ReplacedSheets.NONE;
    private long epoch;
    private long latestCommitTime;
    private long clearedAt;

    ShardState(Sheet sheet) {
        this(new Table(sheet), new RequestLog(sheet.shards(), new Uptime()));
    }

    private ShardState(Table table, RequestLog requestLog) {
        this.table = table;
        this.requestLog = requestLog;
        stagingLease = new StagingLease(table);
        feeds = new Feeds(table);
        uptime = requestLog.uptime();
        commitLog = new CommitLog(table.sheet(), uptime);
        snapshots = new Snapshots(uptime);
    }

    Uptime uptime() {
        return uptime;
    }

    Table table() {
        return table;
    }

    RequestLog requestLog() {
        return requestLog;
    }

    StagingLease stagingLease() {
        return stagingLease;
    }

    TopicLease topicLease() {
        return topicLease;
    }

    LoadState source() {
        return source;
    }

    void setSource(LoadState latest) {
        source = latest;
    }

    /**
     * Whether the shard is new, lost or cleared, and has not been loaded since. A shard that had entries before its
     * table had a source goes on with those entries.
     */
    boolean lacksSource(long now) {
        return source.loadedAt() == 0 && (losses() > 0 || table.size(now) == 0);
    }

    /**
     * Returns the time of the shard's last clear, or 0. It rises with each clear, even if the owner's clock is set
     * back.
     */
    long clearedAt() {
        return clearedAt;
    }

    Feeds feeds() {
        return feeds;
    }

    CommitLog commitLog() {
        return commitLog;
    }

    Snapshots snapshots() {
        return snapshots;
    }

    Position position() {
        return position;
    }

    String name() {
        return table.sheet().name();
    }

    /** Returns a number that changes with the sheet, and when the shard is made anew. */
    long epoch() {
        return epoch;
    }

    ReplacedSheets replacedSheets() {
        return replacedSheets;
    }

    /**
     * Returns a line for each loss that a sheet would cause without asking for it. Whoever decides on a change asks this
     * first; a copy that only replays the change does not.
     */
    List<String> lossesUnder(Sheet sheet, long now) {
        SheetMigration.Losses losses = new SheetMigration(table.sheet(), sheet).losses();
        if (losses.arePossible()) {
            table.count(losses, sheet, now);
            feeds.all.forEach(feed -> feed.count(losses));
        }
        return losses.refusals();
    }

    /** Puts another sheet in force as of the latest commit, which every copy knows alike. */
    void adopt(Sheet sheet) {
        adopt(sheet, latestCommitTime);
    }

    /** The one way to change the sheet: by a commit, in a merge, and at a restart. */
    private void adopt(Sheet sheet, long now) {
        if (sheet.fields().size() > table.sheet().fields().size()) {
            source = source.outdated();
        }
        Sheet before = table.sheet();
        table.adopt(sheet, now);
        replacedSheets = replacedSheets.after(before, sheet);
        epoch++;
    }

    ServingPermit permit() {
        return permit;
    }

    /**
     * Returns the commit that begins a term, in a history that is no earlier than any that is known.
     *
     * @param outdated whether this copy lacks acknowledged writes of the latest history that is known
     */
    Response.Applied beginTerm(CommandContext context, long term, List<TermRecord> known, boolean outdated) {
        TermRecord latest = TermRecord.latestOf(known);
        boolean isBlank = position.history() == 0;
        long history = isBlank
                ? Math.max(drawnFrom(context.now()), latest.history() + 1)
                : Math.max(position.history(), latest.history());
        long nextEpoch = isBlank ? ThreadLocalRandom.current().nextLong() : epoch;
        Effect effect = lineage.nextTerm(table.sheet(), nextEpoch, history, drawnFrom(term), known, outdated);
        position = new Position(history, term, position.sequence());

        return commit(context, effect, 0, List::of);
    }

    void succeed(Effect.Succession succession) {
        if (succession.losses() > losses()) {
            source = LoadState.NONE; // the copy that is left may be of an earlier load
        }
        epoch = succession.epoch();
        lineage.succeed(succession);
        feeds.all.forEach(Feed::changeOwner);
    }

    /** Returns a number that rises with the given one, and is unlikely to be drawn twice. */
    private static long drawnFrom(long number) {
        return number << RANDOM_BITS | ThreadLocalRandom.current().nextLong(1 << RANDOM_BITS);
    }

    long losses() {
        return lineage.losses();
    }

    /** Applies an effect, makes the changes that follow from it, and returns the commit of both. */
    Response.Applied commit(CommandContext context, Effect effect, int count, Supplier<List<Change>> changes) {
        effect.applyTo(this);
        return commit(context, effect, new Outcome(List.of(), changes.get()), count);
    }

    /** Returns the commit of what has just been done to the table. It is yet to be {@link #record}ed. */
    Response.Applied commit(CommandContext context, Effect effect, Outcome outcome, int count) {
        Commit.IdRoom idRoom = requestLog.roomFor(context.callId(), context.hasRoomForIds());
        Commit commit = new Commit(position.next(), context.now(), context.callId(), idRoom, effect, outcome.changes());
        return new Response.Applied(outcome.rows(), count, commit);
    }

    /** Replays another copy's commit, and returns the commit as that copy has it. It is yet to be {@link #record}ed. */
    Response.Applied replay(Response.Applied applied) {
        Commit commit = applied.commit();
        permit.end();

        commit.effect().applyTo(this);
        return applied.with(table.replay(commit.changes(), commit.time()));
    }

    /** Makes a commit the latest. */
    void record(Response.Applied applied) {
        position = applied.commit().position();
        latestCommitTime = applied.commit().time();
        requestLog.record(applied);
        feeds.record(applied.commit());
        snapshots.dropAbandoned();
        stagingLease.record(applied.commit());
        if (applied.commit().effect().isWrite()) {
            lineage.countWrite();
        }
        if (applied.commit().effect() instanceof Effect.Clearance) {
            clearedAt = Math.max(latestCommitTime, clearedAt + 1);
        }
    }

    long discardedWrites() {
        return lineage.discardedWrites();
    }

    /** Whether this copy is to be kept, of two that meet when a split heals. {@link Lineage} has the cases. */
    boolean outranks(ShardState other) {
        return inMerge().outranks(other.inMerge());
    }

    private Lineage.Copy inMerge() {
        return new Lineage.Copy(position, table.sheet(), lineage);
    }

    /** Takes the place of a copy that this one outranks, and returns how many writes only the loser had. */
    long supersede(ShardState loser) {
        permit.end(); // a new term tells the members of any loss
        Lineage.Merged merged = inMerge().supersede(loser.inMerge());
        if (merged.position().history() != position.history()) {
            // The servers have the newer history's sheet, and may have loaded a later file into it.
            source = source.outdated();
            SheetMigration migration = new SheetMigration(table.sheet(), loser.table.sheet());
            // A merge can't be refused, so it takes only the fields of a sheet that a start would not put in force.
            boolean isWelcome = !replacedSheets.contains(loser.table.sheet())
                    && lossesUnder(migration.merged(), latestCommitTime).isEmpty();
            adopt(isWelcome ? migration.merged() : migration.widened());
        }
        position = merged.position();
        return merged.discarded();
    }

    long storedBytes() {
        return table.bytes()
                + requestLog.idBytes()
                + feeds.bytes()
                + stagingLease.writes().bytes();
    }

    long spareBytes() {
        return table.indexes().bytes() + requestLog.replyBytes() + commitLog.bytes();
    }

    /** Has a blank copy begin a history, for a database to keep. */
    void beginHistory(long now) {
        position = new Position(drawnFrom(now), 0, 0);
        epoch = ThreadLocalRandom.current().nextLong();
    }

    /** Returns the first commit of a term, for a shard that has no other copy. It is yet to be {@link #record}ed. */
    Response.Applied resume(long term, CommandContext context) {
        position = new Position(position.history(), term, position.sequence());
        return commit(context, new Effect.Upkeep(), 0, () -> table.sweep(context.now()));
    }

    /**
     * Returns the state that takes the place of this one at a restart with another sheet, one commit later. That sheet may
     * differ in more than a running shard's may, so the feeds and logs, which depend on its key and scope, are made anew.
     */
    ShardState restartWith(Sheet sheet, long now) {
        SheetMigration migration = new SheetMigration(table.sheet(), sheet);
        adopt(sheet, now);
        table.forgetLoaderAnswers(); // the sheet may name another loader
        requestLog.keepOnlyIds();
        ShardState next = new ShardState(table, requestLog);
        feeds.all.forEach(feed -> next.feeds.of(feed.kind).copy(feed, entry -> entry.under(migration)));
        next.position = position;
        next.epoch = epoch;
        next.replacedSheets = replacedSheets;
        next.clearedAt = clearedAt;
        next.source = source;
        next.record(next.commit(CommandContext.unlimited(now), new Effect.Upkeep(), 0, () -> next.table.sweep(now)));
        return next;
    }

    /** Indexes are left out; they are built again when they are asked for. */
    Image image(CopyScope scope) {
        Image image = new Image(position);
        image.add(out -> {
            writeHead(out);
            (scope == CopyScope.TABLE ? new RequestLog(1, uptime) : requestLog).write(out);
            stagingLease.write(out, scope == CopyScope.WHOLE);
            CommitCodecs.LATEST.source.write(out, source);
            out.writeLong(clearedAt);
            StoredCodecs.REPLACED_SHEETS.write(out, replacedSheets);
        });
        (scope == CopyScope.TABLE ? new Feeds(table) : feeds).addTo(image);
        TableImage.add(image, table.parts(scope == CopyScope.WHOLE));
        if (scope == CopyScope.WHOLE) {
            stagingLease.writes().addTo(image);
        }
        return image;
    }

    private void writeHead(DataOutput out) throws IOException {
        StoredCodecs.SHEET.write(out, table.sheet());
        StoredCodecs.POSITION.write(out, position);
        out.writeLong(epoch);
        lineage.write(out);
    }

    /** Reads an image of the {@link CopyScope#WHOLE}, which ends with the recent writes, which no database keeps. */
    static ShardState readWhole(DataInput in) throws IOException {
        ShardState state = read(in, CommitCodecs.LATEST);
        state.stagingLease.writes().read(in);
        return state;
    }

    static ShardState read(DataInput in, CommitCodecs forms) throws IOException {
        ShardState state = new ShardState(StoredCodecs.SHEET.read(in));
        state.position = StoredCodecs.POSITION.read(in);
        state.epoch = in.readLong();
        state.lineage.read(in);
        state.requestLog.read(in, forms);
        state.stagingLease.read(in);
        state.source = forms.source.read(in);
        state.clearedAt = forms.version == 1 ? 0 : in.readLong();
        state.replacedSheets = forms.version == 1 ? ReplacedSheets.NONE : StoredCodecs.REPLACED_SHEETS.read(in);
        state.feeds.read(in, forms.version);
        TableImage.read(in, forms.version, state.table);
        return state;
    }
}
