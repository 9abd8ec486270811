package io.cacheport.persist;

import java.time.Duration;
import java.util.Optional;

/**
 * Keeps a second server or cluster from taking a cache's data from one that is running. Each holder announces every
 * second that it is alive, and a newcomer takes over only from a holder that has fallen silent. The lease is only
 * advisory: what keeps the data right is the {@link ShardHeader#fence}.
 *
 * <p>All times are the database's, since the clocks of two servers may differ by more than the silence.
 */
public final class DatabaseLease {
    /** How often a holder must {@link #announce} itself. */
    public static final Duration PERIOD = Duration.ofSeconds(1);

    private static final long SILENCE_MILLIS = 4000;
    private static final Duration LOOK_AGAIN = Duration.ofMillis(100);

    private final Database database;

    /** Takes the database in which the holders announce themselves. */
    public DatabaseLease(Database database) {
        this.database = database;
    }

    /** Says that a holder is alive, and returns how many shards it holds. */
    public int announce(String holder) {
        return database.inTransaction(session -> {
            session.update(
                    "INSERT INTO cacheport_holders VALUES (?, " + database.dialect().millisNow
                            + ") ON CONFLICT (holder) DO UPDATE SET seen = excluded.seen",
                    holder);
            return session.first(row -> row.getInt(1), "SELECT COUNT(*) FROM cacheport_shards WHERE holder = ?", holder)
                    .orElseThrow();
        });
    }

    /** Says that a holder has stopped, so that the next holder need not wait. */
    public void withdraw(String holder) {
        database.inTransaction(session -> session.update("DELETE FROM cacheport_holders WHERE holder = ?", holder));
    }

    /** Returns whether a holder has fallen silent, which may take a few seconds to tell. */
    public boolean isGone(String holder) {
        Optional<Sign> first = lastSign(holder);
        if (first.isEmpty()) {
            return true;
        }
        long seen = first.get().seen();
        // A heartbeat from the future, as after the database's clock was set back, is watched for as long as a fresh
        // one.
        long silentAt = Math.min(seen, first.get().now()) + SILENCE_MILLIS;
        for (long now = first.get().now(); now < silentAt; ) {
            database.clock().pause(LOOK_AGAIN);
            Optional<Sign> again = lastSign(holder);
            if (again.isEmpty() || again.get().seen() != seen) {
                return again.isEmpty();
            }
            now = again.get().now();
            silentAt = Math.min(silentAt, now + SILENCE_MILLIS);
        }
        database.inTransaction(
                session -> session.update("DELETE FROM cacheport_holders WHERE holder = ? AND seen = ?", holder, seen));
        return lastSign(holder).isEmpty();
    }

    /** When a holder last announced itself, and when that was read. */
    private record Sign(long seen, long now) {}

    private Optional<Sign> lastSign(String holder) {
        return database.inTransaction(session -> session.first(
                row -> new Sign(row.getLong(1), row.getLong(2)),
                "SELECT seen, " + database.dialect().millisNow + " FROM cacheport_holders WHERE holder = ?",
                holder));
    }
}
