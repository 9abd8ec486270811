package io.cacheport.shard;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.cacheport.shard.dedup.SenderLog;
import io.cacheport.sheet.Sheet;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A shard's recent commits, for its database and its replicas to catch up from. The log is only an optimisation: a
 * reader that finds a gap takes an {@link Image} instead. So its bytes are spare, it does not move with the shard, and
 * a commit that changes the whole table is simply a gap.
 *
 * <p>The log has a lock of its own, as readers hold the shard's lock only in shared mode, and yet drop the commits that
 * they have stored.
 */
final class CommitLog {
    /** Replicas poll several times a second. */
    private static final long KEPT_FOR_REPLICAS_NANOS = TimeUnit.SECONDS.toNanos(3);

    private static final long USUAL_BYTES = 8 << 20;

    private record Kept(Response.Applied applied, long bytes, long nanos) {
        Position position() {
            return applied.commit().position();
        }
    }

    private volatile boolean isForReplicas;
    private volatile boolean isForDatabase;
    private final Uptime uptime;

    @GuardedBy("this")
    private final Deque<Kept> commits = new ArrayDeque<>();

    /** The position just before the oldest commit. */
    @GuardedBy("this")
    private Position base = Position.NONE;

    @GuardedBy("this")
    private long stored;

    private volatile long bytes;

    CommitLog(Sheet sheet, Uptime uptime) {
        this.uptime = uptime;
        keepFor(sheet);
    }

    /** Keeps commits for the readers that a sheet has.  */
    void keepFor(Sheet sheet) {
        isForReplicas = sheet.scope() == Sheet.Scope.REPLICATED;
        isForDatabase = sheet.isPersistent();
    }

    /** Keeps commits for the database of a sheet that is yet to come into force, too. */
    void keepAlsoFor(Sheet next) {
        if (next.isPersistent()) {
            isForDatabase = true;
        }
    }

    /** Whether a commit has put another sheet in force. A replica lacks the new table, and so must take an image. */
    static boolean isSwitch(Response.Applied applied) {
        return applied.commit().effect() instanceof Effect.ChangeSettled settled && settled.switches();
    }

    /**
     * Whether the log has any reader. A backup keeps commits only for replicas, which lag behind when it takes over.
     */
    boolean isRead(boolean isOwner, boolean isShared) {
        return (isForDatabase && isOwner) || (isForReplicas && isShared);
    }

    /**
     * Keeps a commit. The log may take a quarter of the table's size, which bounds the cost of the images that gaps
     * call for.
     */
    synchronized void add(Response.Applied applied, Position before, long tableBytes) {
        Commit commit = applied.commit();
        if (!before.equals(commits.isEmpty() ? base : commits.getLast().position())) {
            restartAt(before);
        }
        Effect effect = commit.effect().inLog();
        if (effect == null) {
            restartAt(commit.position());
            return;
        }
        SenderLog.Kept lean = SenderLog.Kept.of(applied);
        Response.Applied kept = new Response.Applied(
                commit.callId() == null ? List.of() : applied.rows(),
                applied.count(),
                commit.with(effect, lean.reply().commit().changes()));
        long size = lean.bytes()
                + (effect instanceof Effect.ParcelTaken taken ? taken.parcel().bytes() : 0);
        commits.add(new Kept(kept, size, uptime.nanos()));
        addBytes(size);
        trimTo(Math.max(Math.max(USUAL_BYTES, tableBytes / 4), 2 * size));
    }

    @GuardedBy("this")
    @SuppressWarnings("NonAtomicVolatileUpdate") // only reads happen outside the lock
    private void addBytes(long more) {
        bytes += more;
    }

    synchronized void restartAt(Position position) {
        commits.clear();
        bytes = 0;
        base = position;
    }

    /** Returns the commits from a position to the present one, or null if the log lacks any of them. */
    synchronized @Nullable List<Response.Applied> between(Position from, Position present, CopyScope reader) {
        if (reader == CopyScope.STORED) {
            stored = from.sequence();
        }
        Deque<Response.Applied> found = new ArrayDeque<>();
        Position reached = commits.isEmpty() ? base : commits.getLast().position();
        boolean isCurrent = reached.equals(present);
        for (Iterator<Kept> newest = commits.descendingIterator();
                reached.sequence() > from.sequence() && newest.hasNext(); ) {
            Kept kept = newest.next();
            reached = kept.position();
            if (reached.sequence() > from.sequence()) {
                isCurrent &= reader != CopyScope.TABLE || !isSwitch(kept.applied);
                found.addFirst(reader == CopyScope.TABLE ? forReplica(kept.applied) : kept.applied);
                reached = newest.hasNext() ? reached : base;
            }
        }
        trimTo(Long.MAX_VALUE);
        return from.equals(present) ? List.of() : isCurrent && reached.equals(from) ? List.copyOf(found) : null;
    }

    /** Returns a commit without its reply and its id. */
    static Response.Applied forReplica(Response.Applied applied) {
        Commit commit = applied.commit();
        Effect effect = commit.effect();
        if (effect instanceof Effect.FeedNote
                || effect instanceof Effect.RecordsApplied
                || effect instanceof Effect.ChangeStep
                || effect instanceof Effect.TwoPhase) {
            effect = effect.isWrite() ? new Effect.Write() : new Effect.Upkeep();
        }
        return new Response.Applied(
                List.of(),
                0,
                new Commit(commit.position(), commit.time(), null, Commit.IdRoom.NO_ID, effect, commit.changes()));
    }

    /** Drops the commits that no reader should need, and then more until at most this many bytes are left. */
    synchronized void trimTo(long most) {
        while (!commits.isEmpty() && (bytes > most || !isWanted(commits.getFirst()))) {
            Kept oldest = commits.removeFirst();
            addBytes(-oldest.bytes);
            base = oldest.position();
        }
    }

    @GuardedBy("this")
    private boolean isWanted(Kept kept) {
        return (isForDatabase && kept.position().sequence() > stored)
                || (isForReplicas && uptime.nanos() - kept.nanos < KEPT_FOR_REPLICAS_NANOS);
    }

    long bytes() {
        return bytes;
    }
}
