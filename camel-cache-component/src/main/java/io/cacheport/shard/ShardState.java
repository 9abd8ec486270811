package io.cacheport.shard;

import io.cacheport.shard.codec.CommitCodecs;
import io.cacheport.shard.codec.StoredCodecs;
import io.cacheport.shard.codec.TableImage;
import io.cacheport.shard.dedup.RequestLog;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Change;
import io.cacheport.table.Fault;
import io.cacheport.table.Outcome;
import io.cacheport.table.Rejection;
import io.cacheport.table.Request;
import io.cacheport.table.Table;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** All that a {@link Shard} holds. It has no lock: commands and commits reach it under the shard's lock. */
final class ShardState {

    static final int RANDOM_BITS = 16;

    /** Read without the lock too. A change of sheet replaces it, and what is made for it. */
    private volatile Table table;

    private final RequestLog requestLog;
    private StagingLease stagingLease;
    private Feeds feeds;
    private final CommitLog commitLog;
    private final Snapshots snapshots;
    private final PreparedParts prepared;
    private final Uptime uptime;
    private final ServingPermit permit = new ServingPermit();
    private final Lineage lineage = new Lineage();
    private final TopicLease topicLease = new TopicLease();

    private Position position = Position.NONE;
    private LoadState source = LoadState.NONE;
    private ReplacedSheets replacedSheets = ReplacedSheets.NONE;
    private @Nullable PendingChange change;

    /** See {@link ChangePlan#version}. */
    private long version;

    private long epoch;
    private long latestCommitTime;
    private long clearedAt;

    ShardState(Sheet sheet) {
        this(new Table(sheet), new RequestLog(sharersOfIds(sheet), new Uptime()));
    }

    /** All messages may be for one total, so a shard that computes remembers as many ids as a whole table does. */
    private static int sharersOfIds(Sheet sheet) {
        return sheet.formulas().isEmpty() ? sheet.shards() : 1;
    }

    private ShardState(Table table, RequestLog requestLog) {
        this.table = table;
        this.requestLog = requestLog;
        stagingLease = new StagingLease(table);
        feeds = new Feeds(table);
        uptime = requestLog.uptime();
        commitLog = new CommitLog(table.sheet(), uptime);
        snapshots = new Snapshots(uptime);
        prepared = new PreparedParts(this::table, uptime);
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

    PreparedParts prepared() {
        return prepared;
    }

    /** Carries out a request, unless it would disturb a prepared part. */
    Outcome apply(Request request, CommandContext context) {
        return prepared.isEmpty()
                ? table.apply(request, context.now(), context.limit())
                : table.applyUnless(request, context.now(), context.limit(), prepared::awaitChanges);
    }

    /** Removes what has expired. That waits while parts are prepared, as they may build on those entries. */
    List<Change> sweep(long now) {
        return prepared.isEmpty() ? table.sweep(now) : List.of();
    }

    void checkRoomForId(@Nullable CallId id, CommandContext context) {
        if (id != null && !context.hasRoomForIds() && requestLog.isFullFor(id)) {
            throw full("it remembers too many files or rows that have failed or were not moved away; "
                    + "let those succeed and move, or raise -Xmx");
        }
    }

    Rejection full(String why) {
        return new Rejection(Fault.Code.CACHE_FULL, name() + " is full: " + why);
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

    long version() {
        return version;
    }

    /** Returns the table that a change of sheet is building, if any. */
    @Nullable
    PendingCopy pendingCopy() {
        return change == null ? null : change.copy();
    }

    /** Returns the shard's part in the change of sheet that is under way, if any. */
    @Nullable
    PendingChange change() {
        return change;
    }

    void beginChange(PendingChange begun) {
        change = begun;
        table.dropStaging();
        commitLog.keepAlsoFor(begun.plan.sheet());
    }

    void settleChange(Effect.ChangeSettled settled) {
        PendingChange ended = change;
        if (ended == null || ended.plan.version() != settled.version()) {
            return;
        }
        if (settled.switches()) {
            switchTo(ended);
        }
        ended.decide();
        change = settled.keepsRecord() ? ended : null;
    }

    /** The one way in which a shard gets another sheet. A sweep must follow. */
    private void switchTo(PendingChange sealed) {
        ChangePlan plan = sealed.plan;
        PendingCopy copy = sealed.copy();
        long loadedAt = source.loadedAt();
        if (copy == null) {
            table.takeRules(plan.sheet());
        } else {
            table = copy.table();
            feeds = copy.feeds();
            stagingLease = new StagingLease(table);
            Parcel.Rest rest = copy.rest();
            loadedAt = rest.loadedAt();
            clearedAt = rest.clearedAt();
            requestLog.carryOver(rest.ids(), sharersOfIds(plan.sheet()), plan.changesKey());
        }
        requestLog.forgetFingerprints();
        prepared.forgetAll();
        source = new LoadState(loadedAt, 0, 0, "", "", null); // the source may give other entries under this sheet
        commitLog.keepFor(plan.sheet());
        replacedSheets = plan.replaced();
        version = plan.version();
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
        prepared.endLeases();
        feeds.all.forEach(Feed::changeOwner);
    }

    /** Returns a number that rises with the given one, and is unlikely to be drawn twice. */
    static long drawnFrom(long number) {
        return number << RANDOM_BITS | ThreadLocalRandom.current().nextLong(1 << RANDOM_BITS);
    }

    long losses() {
        return lineage.losses();
    }

    /** Applies an effect, makes the changes that follow from it, and returns the commit of both. */
    Response.Applied commit(CommandContext context, Effect effect, int count, Supplier<List<Change>> changes) {
        feeds.stamp(context.now(), context.user());
        effect.applyTo(this);
        return commit(context, effect, new Outcome(List.of(), changes.get()), count);
    }

    /** Returns the commit of what has just been done to the table. It is yet to be {@link #record}ed. */
    Response.Applied commit(CommandContext context, Effect effect, Outcome outcome, int count) {
        Commit.IdRoom idRoom = requestLog.roomFor(context.callId(), context.hasRoomForIds());
        Commit commit = new Commit(
                position.next(), context.now(), context.callId(), idRoom, effect, outcome.changes(), context.user());
        return new Response.Applied(outcome.rows(), count, commit);
    }

    /** Replays another copy's commit, and returns the commit as that copy has it. It is yet to be {@link #record}ed. */
    Response.Applied replay(Response.Applied applied) {
        Commit commit = applied.commit();
        permit.end();
        feeds.stamp(commit.time(), commit.user());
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
        if (change != null) {
            change.record(applied.commit());
        }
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
            source = source.outdated(); // the servers may have loaded a later file into the newer history
        }
        position = merged.position();
        return merged.discarded();
    }

    long storedBytes() {
        return table.bytes()
                + requestLog.idBytes()
                + feeds.bytes()
                + (change == null ? 0 : change.bytes())
                + prepared.bytes()
                + stagingLease.writes().bytes();
    }

    long spareBytes() {
        return table.indexes().bytes() + requestLog.replyBytes() + commitLog.bytes();
    }

    /** Has a copy that has had no other begin a history, for a database to keep. */
    void beginHistory(long history) {
        position = new Position(history, position.term(), position.sequence());
    }

    void drawEpoch() {
        epoch = ThreadLocalRandom.current().nextLong();
    }

    /** Returns the first commit of a term, for a shard that has no other copy. It is yet to be {@link #record}ed. */
    Response.Applied resume(long term, CommandContext context) {
        position = new Position(position.history(), term, position.sequence());
        prepared.endLeases();
        return commit(context, new Effect.Upkeep(), 0, () -> sweep(context.now()));
    }

    /** Prepares a shard that has been read from its database for a cache that is running nowhere. */
    void restart(boolean isFirstShard) {
        if (isFirstShard && !table.sheet().isPersistent()) {
            // It was stored on its way into the database or out of it, and has had no promise to keep since.
            feeds.stamp(latestCommitTime, null);
            new Effect.Clearance(true).applyTo(this);
            change = null;
        }
        if (change != null) {
            change.orphan();
        }
        source = source.restarted();
        feeds.all.forEach(feed -> feed.lease(Feed.NOBODY, 0, 0));
    }

    /** Describes its sheet, and what it holds. */
    Response.Described describe(long now) {
        return new Response.Described(
                epoch,
                table.sheet(),
                version,
                ChangePlan.timeOf(version != 0 ? version : position.history()),
                replacedSheets,
                change == null ? null : new Response.Described.Pending(change.plan.version(), change.plan.span()),
                new Response.Described.Holding(table.size(now), table.bytes() + feeds.bytes(), requestLog.idBytes()));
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
            out.writeLong(version);
            (scope == CopyScope.TABLE ? new PreparedParts(this::table, uptime) : prepared).write(out);
        });
        (scope == CopyScope.TABLE ? new Feeds(table) : feeds).addTo(image);
        TableImage.add(image, table.parts(scope == CopyScope.WHOLE));
        // No later commit depends on a change that has been refused.
        PendingChange pending = scope == CopyScope.TABLE || (change != null && change.isRefused()) ? null : change;
        image.add(out -> out.writeBoolean(pending != null));
        if (pending != null) {
            pending.addTo(image);
        }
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
        ShardState state = new ShardState(forms.sheet.read(in));
        state.position = StoredCodecs.POSITION.read(in);
        state.epoch = in.readLong();
        state.lineage.read(in);
        state.requestLog.read(in, forms);
        state.stagingLease.read(in);
        state.source = forms.source.read(in);
        state.clearedAt = forms.version == 1 ? 0 : in.readLong();
        state.replacedSheets = forms.version == 1 ? ReplacedSheets.NONE : StoredCodecs.REPLACED_SHEETS.read(in);
        state.version = forms.version == 1 ? 0 : in.readLong();
        state.prepared.read(in, forms);
        state.feeds.read(in, forms.version);
        TableImage.read(in, forms.version, state.table);
        if (forms.version > 1 && in.readBoolean()) {
            state.beginChange(PendingChange.read(in, forms));
        }
        return state;
    }
}
