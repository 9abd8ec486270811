package io.cacheport.store.journal;

import static io.cacheport.store.journal.StoreTurns.ALL;
import static java.util.Objects.requireNonNull;

import io.cacheport.persist.Database;
import io.cacheport.persist.DatabaseException;
import io.cacheport.persist.ShardHeader;
import io.cacheport.persist.ShardRows;
import io.cacheport.shard.Call;
import io.cacheport.shard.CallId;
import io.cacheport.shard.Command;
import io.cacheport.shard.CopyCommand;
import io.cacheport.shard.CopyScope;
import io.cacheport.shard.Effect;
import io.cacheport.shard.Position;
import io.cacheport.shard.Response;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.CallBatch;
import io.cacheport.store.ImagePieces;
import io.cacheport.store.StoreException;
import io.cacheport.store.Transport;
import io.cacheport.time.BackgroundTasks;
import io.cacheport.time.Clock;
import io.cacheport.time.Deadline;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Holds back the answer to each change of a persistent shard until the database has it.
 *
 * <p>The shard's owner never waits for the database, and needs none. The server that made a call fetches the shard's
 * commits from where the database ends, and appends them all: its own, and whatever others have made meanwhile. One
 * caller does that at a time while the rest wait, so many share a transaction. Where the shard no longer has those
 * commits, or they replaced its whole table, a checkpoint is written instead.
 *
 * <p>A commit outlives its term only if the next term's copy has it. So a call that may have been made in an earlier
 * term than the one that has been stored is sent again under its id, and is then either answered as a repeat or applied
 * anew.
 *
 * <p>A change that the database has failed to take stays in the shard, unacknowledged, and is stored when the database
 * is back. Until then no other is applied.
 *
 * <p>A caller that can get its message again may be answered first, and {@link #sync} later, once for many changes.
 */
public final class Journal implements Transport {
    private static final Logger LOG = LoggerFactory.getLogger(Journal.class);

    /** The database's term is ahead of the shard's for a moment whenever another begins. */
    private static final Duration SETTLING = Duration.ofSeconds(2);

    private static final Duration PAUSE = Duration.ofMillis(50);

    /** Past this {@link ShardHeader#overgrowth}, writers wait for the checkpoint. */
    private static final int MOST_OVERGROWTH = 3;

    /** The way straight to the owner of a persistent shard. */
    public interface Owner extends Transport {
        /** Begins a term, as the database takes no more of the present one. */
        void beginTerm();

        /** Whether a call would be answered at once, as far as this server can tell. */
        boolean isWithinReach();
    }

    private final Owner shard;
    private final Persistence persistence;
    private final ShardRows rows;
    private final Sheet sheet;
    private final Clock clock;
    private final boolean isShared;
    private final StoreTurns turns;
    private final ReentrantLock checkpointing = new ReentrantLock();
    private final BackgroundTasks.Task upkeep;

    /** The header when the database last had all of the shard's commits. */
    private volatile Position stored = Position.NONE;

    /** Null if it must be read again. Only the caller whose turn it is uses it. */
    private @Nullable ShardHeader header;

    /** The latest commit that a caller has been told of, if the shard is this server's alone. */
    private final AtomicLong latest = new AtomicLong();

    private volatile boolean hasNewCommits;
    private volatile boolean isCheckpointDue;
    private volatile int lossesSeen;

    /** Restores the shard if need be, and returns once the database has it as it stands. */
    public Journal(
            Owner shard,
            Persistence persistence,
            ShardRows rows,
            Sheet sheet,
            boolean isShared,
            BackgroundTasks tasks) {
        this.shard = shard;
        this.persistence = persistence;
        this.rows = rows;
        this.sheet = sheet;
        this.clock = persistence.clock();
        this.isShared = isShared;
        this.turns = new StoreTurns(clock, () -> stored.sequence());
        shard.send(new Call(new Command.Describe()));
        try {
            store(ALL, Database.PATIENCE);
        } finally {
            persistence.forget(this); // after a failure, no later success of this journal's would end its trouble
        }
        persistence.hold();
        isCheckpointDue = requireNonNull(header).overgrowth() > 0;
        this.upkeep = tasks.every(Duration.ofSeconds(1), this::keepUp);
    }

    @Override
    public Response send(Call call) {
        if (isAwaited(call)) {
            checkWritable();
        }
        while (true) {
            long term = stored.term();
            Response response = shard.send(call);
            if (holds(call, response, term)) {
                return response;
            }
        }
    }

    @Override
    public Supplier<Response> enlist(Call call, CallBatch batch) {
        if (isAwaited(call)) {
            checkWritable();
        }
        long term = stored.term();
        Supplier<Response> rest = shard.enlist(call, batch);
        return () -> {
            Response response = rest.get();
            return holds(call, response, term) ? response : send(call);
        };
    }

    private static boolean isAwaited(Call call) {
        return call.command().isAwaited() || (call.id() != null && call.id().kind() != CallId.Kind.CHANNEL);
    }

    /** Waits for the database as far as a call needs to, and returns false if the term is no longer that of the call. */
    private boolean holds(Call call, Response response, long term) {
        long sequence = sequenceToStore(response);
        if (sequence == 0) {
            return true;
        }
        hasNewCommits = true;
        if (response instanceof Response.Applied applied
                && applied.commit().effect() instanceof Effect.ChangeSettled settled
                && settled.switches()) {
            isCheckpointDue = true; // so that the old table, and any values that were dropped, leave the database
        }
        if (sequence != ALL && !isShared) {
            latest.accumulateAndGet(sequence, Math::max);
        }
        // A shared shard may lose a commit with its term, which only the wait of the call itself can put right.
        boolean syncsLater = !isShared
                && (call.command().syncsLater()
                        || (call.id() != null && call.id().flags().contains(CallId.Flag.SYNCS_LATER)));
        return !isAwaited(call) || syncsLater || await(sequence) == term;
    }

    @Override
    public void sync() {
        long sequence = latest.get();
        if (stored.sequence() < sequence) {
            // The upkeep goes on trying. A wait here would be made again for every route that is being stopped.
            try {
                persistence.checkNoTrouble(this);
            } catch (StoreException e) {
                throw notStoredYet(e);
            }
            await(sequence);
        }
    }

    @Override
    public <T> T confirmed(Supplier<T> look) {
        persistence.checkNoTrouble(this);
        long term = stored.term();
        T seen = look.get();
        // A lone server with nothing to store does not ask the database, and so must read the fence itself.
        if (store(ALL, Duration.ZERO).term() != term
                || DatabaseRecovery.checked(sheet, stored, Persistence.call(rows::head))
                                .fence()
                        != term) {
            throw new StoreException(StoreException.Kind.UNAVAILABLE, sheet.name() + " has just changed hands");
        }
        return seen;
    }

    /**
     * Returns up to which commit the database must have the shard before a response holds, or 0 if nothing has changed.
     */
    private static long sequenceToStore(Response response) {
        if (response instanceof Response.Applied applied) {
            return applied.commit().position().sequence();
        }
        return response instanceof Response.AppliedEarlier ? ALL : 0;
    }

    private void checkWritable() {
        try {
            persistence.checkReached();
            if (persistence.hasFailed(this)) {
                store(ALL, Duration.ZERO);
            }
        } catch (StoreException e) {
            throw new StoreException(e.kind(), e.getMessage() + ". Nothing was applied", e.getCause());
        }
    }

    /** Waits until the database has a commit, and returns the term that it then has. */
    private long await(long sequence) {
        try {
            return store(sequence, Database.PATIENCE).term();
        } catch (StoreException e) {
            throw notStoredYet(e);
        }
    }

    private static StoreException notStoredYet(StoreException e) {
        return !e.isTransient()
                ? e
                : new StoreException(
                        e.kind(),
                        e.getMessage()
                                + ". The message will be stored when the database is back, unless this server stops first; send it again only under the same request id",
                        e.getCause());
    }

    /** Returns once the database has a commit, or with {@link StoreTurns#ALL} every one that has been made. */
    private Position store(long sequence, Duration patience) {
        Deadline deadline = clock.deadlineIn(patience);
        while (takeTurn(sequence)) {
            try {
                persistence.watch(this, this::storeAll);
                return stored;
            } catch (StoreException e) {
                if (!e.isTransient()
                        || isSilence(e)
                        || deadline.hasPassed()
                        || Thread.currentThread().isInterrupted()) {
                    throw e;
                }
            } finally {
                turns.end();
                // Only this caller waits. Left to a timer, the rows would pile up under heavy writes.
                rows.deleteSuperseded();
            }
            clock.pause(PAUSE);
        }
        return stored;
    }

    /** A silent database is not tried again, as that could take all of the patience once more. */
    private static boolean isSilence(StoreException e) {
        return e.getCause() instanceof DatabaseException cause && cause.kind() == DatabaseException.Kind.SILENT;
    }

    private boolean takeTurn(long sequence) {
        try {
            return turns.take(sequence);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new StoreException(StoreException.Kind.UNAVAILABLE, "The wait for the database was interrupted", e);
        }
    }

    /** Brings the database up to where the shard stands now, or further. */
    private void storeAll() {
        int losses = persistence.losses();
        ShardHeader known = isShared || losses != lossesSeen ? null : header;
        header = null;
        Position goal = Position.NONE;
        for (Deadline settledBy = clock.deadlineIn(SETTLING); header == null; known = null) {
            ShardHeader before = known != null ? known : DatabaseRecovery.checked(sheet, stored, rows.head());
            if (goal.term() == before.position().term()
                    && goal.history() != 0
                    && goal.compareTo(before.position()) <= 0) {
                header = before; // another server, or a checkpoint, has stored them
                break;
            }
            Response.Commits since = commitsAfter(before.position());
            DatabaseRecovery.checked(sheet, since.position(), before);
            goal = goal.term() == since.position().term() ? goal : since.position();
            if (before.fence() == goal.term()) {
                header = append(before, since);
            } else {
                settledBy = settle(settledBy);
            }
        }
        stored = requireNonNull(header).position();
        lossesSeen = losses;
    }

    /** Waits for the shard and the database to agree on their term, or if that has taken too long, begins another. */
    private Deadline settle(Deadline settledBy) {
        if (isShared && !settledBy.hasPassed()) {
            clock.pause(PAUSE);
            return settledBy;
        }
        shard.beginTerm();
        return clock.deadlineIn(SETTLING);
    }

    private Response.Commits commitsAfter(Position position) {
        return (Response.Commits) shard.send(new Call(new CopyCommand.ReadCommits(position, CopyScope.STORED)));
    }

    /** Returns the header with all these commits, or null if it must be read again. */
    private @Nullable ShardHeader append(ShardHeader before, Response.Commits since) {
        if (since.hasGap() || before.overgrowth() >= MOST_OVERGROWTH) {
            checkpoint(before);
            return null;
        }
        ShardHeader after = since.commits().isEmpty() ? before : rows.append(before, since.commits());
        // Only the server that has passed the mark takes it on, so that the others need not agree on one.
        if (after != null && after.overgrowth() > before.overgrowth()) {
            isCheckpointDue = true;
        }
        return after;
    }

    /** Writes a checkpoint, unless the header has changed from this one while another was being written. */
    private void checkpoint(@Nullable ShardHeader unchanged) {
        clock.beforeBlocking(() -> !checkpointing.isLocked());
        checkpointing.lock();
        try {
            if (unchanged == null || unchanged.equals(rows.head())) {
                isCheckpointDue = false;
                ImagePieces image = new ImagePieces(shard, CopyScope.STORED);
                rows.checkpoint(image.position(), image);
            }
        } finally {
            checkpointing.unlock();
        }
    }

    /** Stores what nobody has waited for, such as accesses and expiry, and what has failed. */
    private void keepUp() {
        if (hasNewCommits || persistence.hasFailed(this) || persistence.losses() != lossesSeen) {
            hasNewCommits = false;
            commitsAfter(store(ALL, Duration.ZERO)); // which lets the shard forget them
        }
        try {
            if (isCheckpointDue) {
                checkpoint(null);
                rows.deleteSuperseded();
            }
        } catch (DatabaseException e) {
            LOG.warn("Cache {} has no new checkpoint yet. {}", sheet.name(), e.getMessage());
        }
    }

    @Override
    public boolean isSynced() {
        return stored.sequence() >= latest.get();
    }

    @Override
    public void close() {
        upkeep.stop();
        try {
            if (hasNewCommits && persistence.trouble() == null && shard.isWithinReach()) {
                store(ALL, Duration.ZERO);
            }
        } catch (StoreException e) {
            LOG.debug("The last accesses of cache {} are not stored", sheet.name(), e);
        }
        shard.close();
    }
}
