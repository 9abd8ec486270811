package io.cacheport.shard;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.cacheport.memory.Account;
import io.cacheport.shard.codec.Codec;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Fault;
import io.cacheport.table.Presort;
import io.cacheport.table.Rejection;
import io.cacheport.table.Request;
import io.cacheport.table.Table;
import io.cacheport.table.reply.MoreRoomNeeded;
import java.io.DataOutput;
import java.io.IOException;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One copy of one part of a cache.
 *
 * <p>The copy that owns the shard {@link #run}s calls. It decides what each does, with its own clock and heap, and
 * makes a {@link Commit} of it. The backup {@link #follow}s commits and decides nothing, so the two can't drift apart.
 * That matters, as Hazelcast compares only versions, and would call a backup that had drifted safe.
 *
 * <p>A backup can miss a commit, as when its member is taking part in a move. It then acknowledges no later one until
 * it has been sent a whole copy. So what a backup lacks has never been acknowledged to anybody.
 *
 * <p>Commands that change nothing share the lock, and the others have it alone. Nothing waits for anything else under
 * it. In particular the budget is audited, and spare bytes are made to give way, only outside it, as both take the
 * locks of other shards.
 */
public final class Shard implements Account.Holder {
    /** The whole of a copy, as it moves to another member. */
    public static final Codec<Shard> CODEC = Codec.<Shard>of(
                    (out, shard) -> shard.write(out), in -> new Shard(ShardState.readWhole(in)))
            .versioned();

    private static final Logger LOG = LoggerFactory.getLogger(Shard.class);

    /** Hazelcast moves a shard as one array, which must also hold its kept replies. */
    private static final long MOST_PACKED_BYTES = 1900L << 20;

    /** A few microseconds' worth: longer than a single entry holds the lock. */
    private static final int SPINS = 1000;

    private final ReentrantReadWriteLock lock = new ReentrantReadWriteLock();

    @GuardedBy("lock")
    private final ShardState state;

    /** Set under the lock. */
    private volatile @Nullable Account account;

    @GuardedBy("lock")
    private boolean mayMove;

    /** Makes a blank copy. In a cluster it has no history until it is claimed. */
    public Shard(Sheet sheet) {
        this(new ShardState(sheet));
    }

    Shard(ShardState state) {
        this.state = state;
    }

    /** Runs a call as the owner. */
    public Response run(Call call, ShardEnvironment environment) {
        charge(environment);
        if (call.command() instanceof CopyCommand.ReadPiece read) {
            // Under the lock, a writer would wait for the piece, and every lookup behind that writer.
            return read.from(state);
        }
        Table table = state.table();
        for (int index : call.command().indexes(table)) {
            buildIndex(index, table, call.epoch(), environment);
        }
        Response response = call.command() instanceof Command.Apply apply && Presort.mayHelp(table, apply.request())
                ? runPresorted(call, apply.request(), table, environment)
                : runLocked(call, environment);
        if (response instanceof Response.Refused refused
                && refused.faults().get(0).code() == Fault.Code.CACHE_FULL) {
            environment.budget().audit();
            response = runLocked(call, environment);
        }
        if (call.command().changes()) {
            unpackAfter(response);
            environment.budget().trimSpare();
        }
        return response;
    }

    /** Lookups and writes go on while the matches of a large delete are sorted. */
    private Response runPresorted(Call call, Request request, Table table, ShardEnvironment environment) {
        Presort matches;
        lock.readLock().lock();
        try {
            matches = call.epoch() == state.epoch() && table.equals(state.table()) ? Presort.of(table, request) : null;
        } finally {
            lock.readLock().unlock();
        }
        try (matches) {
            if (matches != null) {
                matches.run();
            }
            return runLocked(call, environment);
        }
    }

    private Response runLocked(Call call, ShardEnvironment environment) {
        Command command = call.command();
        Lock held = acquire(command.changes() ? lock.writeLock() : lock.readLock());
        if (state.change() != null
                && command instanceof Command.Apply lookup
                && !lookup.changes()
                && call.epoch() == state.epoch()
                && Table.lookupsChange(state.table().sheet(), true)) {
            // The table's copy under the next sheet follows its changes, which the caller does not know.
            held.unlock();
            return runLocked(call.with(new Command.Apply(lookup.request(), true)), environment);
        }
        try {
            ClusterView view =
                    environment.view() == null ? null : environment.view().get();
            // Not even a repeat is answered, as its first answer may not have reached a copy that is still with us.
            if (view != null && !state.permit().isOpen(view) && !command.opensTerm()) {
                return new Response.Unclaimed(state.position());
            }
            // A channel's call that was applied under an earlier sheet must not be told to try again, as it would come
            // with a new number. Any other keeps its id, and needs the new sheet to find its shard and read its reply.
            boolean isStale = call.epoch() != state.epoch() && !command.suitsAnyEpoch();
            Response known = call.id() == null || (isStale && call.id().kind() != CallId.Kind.CHANNEL)
                    ? null
                    : state.requestLog().recall(call.id(), state.name());
            if (known != null) {
                return known instanceof Response.Applied first ? command.repeat(state, first) : known;
            }
            if (isStale) {
                return new Response.Stale();
            }
            CommandContext context = new CommandContext(
                    environment.clock().millis(),
                    (growth, packed) -> checkRoom(environment, growth, packed),
                    environment.budget().hasRoomForIds(),
                    call.id(),
                    view);
            PendingChange change = state.change();
            if (change != null && command.waitsFor(change)) {
                return command.whileWaiting(state, context);
            }
            if (call.needsSource() && command.usesEntries() && state.lacksSource(context.now())) {
                return new Response.Unloaded(
                        state.stagingLease().isFree(context.now())
                                ? state.source().error()
                                : "");
            }
            Feed behind = call.isFromFeed() ? null : command.heldUpBy(state.feeds(), context.now());
            if (behind != null) {
                return new Response.Behind(behind.kind, behind.isOrphan(context.now()));
            }
            if (!command.mayOverdraw()) {
                state.checkRoomForId(call.id(), context);
            }
            state.prepared().awaitId(call.id());
            Position before = state.position();
            Response response = command.run(state, context);
            if (response instanceof Response.Applied applied) {
                record(applied, before, environment, true);
            }
            return response;
        } catch (Rejection e) {
            return new Response.Refused(e.faults());
        } catch (KeysHeld e) {
            return e.response;
        } catch (MoreRoomNeeded e) {
            return new Response.NeedsRoom(e.size());
        } finally {
            if (command.changes()) {
                updateAccount(); // also what was undone may have grown the table
            }
            held.unlock();
        }
    }

    /** Unpacks the parcel that a commit has queued, if any, outside the lock. */
    private void unpackAfter(Response response) {
        if (!(response instanceof Response.Applied applied
                && applied.commit().effect() instanceof Effect.ParcelTaken)) {
            return;
        }
        PendingCopy copy;
        lock.readLock().lock();
        try {
            copy = state.pendingCopy();
        } finally {
            lock.readLock().unlock();
        }
        if (copy != null) {
            copy.unpack();
        }
    }

    /** Waking a thread takes longer than several entries do. It never spins past one that waits, so readers can't starve a writer. */
    private Lock acquire(Lock wanted) {
        for (int spins = 0; spins < SPINS && !lock.hasQueuedThreads(); spins++) {
            if (wanted.tryLock()) {
                return wanted;
            }
            Thread.onSpinWait();
        }
        wanted.lock();
        return wanted;
    }

    private void record(Response.Applied applied, Position before, ShardEnvironment environment, boolean isOwner) {
        state.record(applied);
        if (state.commitLog().isRead(isOwner, environment.view() != null)) {
            state.commitLog().add(applied, before, state.table().bytes());
        }
    }

    /** Returns the history of a shard that has no other copy, which begins one if it has none, for a database to keep. */
    public long beginHistory(long now) {
        locked(lock.writeLock(), () -> {
            if (state.position().history() == 0) {
                state.beginHistory(Restoration.newHistory(now));
            }
        });
        return position().history();
    }

    /** Has a shard that has a database, and no other copy, go on in a new term. */
    public void resume(long term, ShardEnvironment environment) {
        locked(lock.writeLock(), () -> {
            Position before = state.position();
            record(
                    state.resume(
                            term, CommandContext.unlimited(environment.clock().millis())),
                    before,
                    environment,
                    true);
        });
    }

    /** Follows a commit of this server's own call as a replica, and returns whether it now has that commit. */
    public boolean followAsReplica(Response.Applied applied, ShardEnvironment environment) {
        Position next = applied.commit().position();
        Effect effect = applied.commit().effect();
        return next.term() == position().term()
                && effect.equals(effect.inLog())
                && !CommitLog.isSwitch(applied)
                && follow(CommitLog.forReplica(applied), environment);
    }

    private void checkRoom(ShardEnvironment environment, long growth, long packedTable) {
        long packed = packedWith(packedTable);
        if (packed > MOST_PACKED_BYTES) {
            throw state.full(
                    "its shard would be too large to move to another server; delete entries, or give it more shards");
        }
        if (growth > environment.room(packed)) {
            throw state.full(
                    "the caches have used their share of the heap; delete entries, set a threshold or an expiry, "
                            + (mayMove ? "use more shards, " : "") + "or raise -Xmx");
        }
    }

    private long packedWith(long packedTable) {
        return mayMove
                ? packedTable
                        + (state.change() == null
                                ? 0
                                : requireNonNull(state.change()).packedBytes())
                        + state.requestLog().packedBytes()
                        + state.feeds().packedBytes()
                : 0;
    }

    /**
     * Follows a commit of the owner's as the backup, and returns whether it now has that commit. It takes none out of
     * turn.
     */
    public boolean follow(Response.Applied applied, ShardEnvironment environment) {
        Position next = applied.commit().position();
        locked(lock.writeLock(), () -> {
            if (next.compareTo(state.position()) > 0
                    && next.sequence() == state.position().sequence() + 1) {
                Position before = state.position();
                record(state.replay(applied), before, environment, false);
                openAccount(environment);
                updateAccount();
            }
        });
        unpackAfter(applied);
        environment.budget().trimSpare();
        return next.compareTo(position()) <= 0;
    }

    /** Builds an index if it is missing and the budget has room. Without it, a command scans. */
    private void buildIndex(int index, Table table, long epoch, ShardEnvironment environment) {
        long bytes;
        lock.readLock().lock();
        try {
            // A request that was made for another sheet would name any index.
            if (epoch != state.epoch()
                    || !table.equals(state.table())
                    || table.indexes().has(index)) {
                return;
            }
            bytes = table.indexes().bytesToBuild(index);
        } finally {
            lock.readLock().unlock();
        }
        environment
                .budget()
                .takeSpare(
                        bytes,
                        () -> locked(lock.writeLock(), () -> {
                            table.indexes().build(index);
                            updateAccount();
                        }));
    }

    @Override
    public void giveWay(Account.Spare kind, long bytes) {
        locked(lock.writeLock(), () -> {
            if (kind == Account.Spare.INDEXES) {
                long target = state.spareBytes() - bytes;
                boolean hasIndexes = true;
                while (hasIndexes && state.spareBytes() > target) {
                    hasIndexes = state.table().indexes().dropOne();
                }
            } else {
                boolean newestToo = kind == Account.Spare.NEWEST_REPLIES;
                state.commitLog().trimTo(newestToo ? state.commitLog().bytes() - bytes : Long.MAX_VALUE);
                state.requestLog().dropReplies(bytes, newestToo);
            }
            updateAccount();
        });
    }

    /** Charges this copy to an environment's budget, unless it has been. A copy that has just arrived is charged to none. */
    public void charge(ShardEnvironment environment) {
        if (account == null) {
            locked(lock.writeLock(), () -> {
                openAccount(environment);
                updateAccount();
            });
        }
    }

    /** Gives this copy's heap back to the budget, for a holder that has let go of it. */
    public void release() {
        locked(lock.writeLock(), () -> {
            Account open = account;
            if (open != null) {
                open.close();
                account = null;
            }
        });
    }

    private void openAccount(ShardEnvironment environment) {
        if (account == null) {
            account = environment.budget().open(this);
            state.uptime().runBy(environment.clock());
            mayMove = environment.inCluster() && state.table().sheet().scope() != Sheet.Scope.NODE;
        }
    }

    private void updateAccount() {
        Account open = account;
        if (open != null) {
            open.set(
                    state.storedBytes(),
                    state.spareBytes(),
                    packedWith(state.table().packedBytes()));
            open.setRequestIds(state.requestLog().idBytes());
        }
    }

    /**
     * Returns the one to keep of this copy, which a member holds, and one that was cut off and is in nobody's hands.
     */
    public Shard mergeWith(Shard other) {
        lock.writeLock().lock();
        try {
            Shard winner = state.outranks(other.state) ? this : other;
            long discarded = winner.state.supersede(winner.equals(this) ? other.state : state);
            if (discarded > 0) {
                LOG.warn(
                        "Cache {}: a cut-off server is back, and the writes of {} messages that only one side had are discarded",
                        state.name(),
                        discarded);
            }
            return winner;
        } finally {
            lock.writeLock().unlock();
        }
    }

    /** Returns the name of its cache. */
    public String name() {
        return state.name();
    }

    /** Returns how far this copy has come. */
    public Position position() {
        lock.readLock().lock();
        try {
            return state.position();
        } finally {
            lock.readLock().unlock();
        }
    }

    private void write(DataOutput out) throws IOException {
        Image image;
        lock.readLock().lock();
        try {
            image = state.image(CopyScope.WHOLE);
        } finally {
            lock.readLock().unlock();
        }
        image.writeTo(out);
    }

    private static void locked(Lock held, Runnable work) {
        held.lock();
        try {
            work.run();
        } finally {
            held.unlock();
        }
    }
}
