package io.cacheport.persist;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Keeps a second server or cluster from taking a cache's data from one that is running. Each says every second that it
 * is alive, and a newcomer takes over only from one that has fallen silent. That is only courtesy: what keeps the data
 * right is the {@link Head#fence}.
 */
public final class Holders {
    /** How often a holder must {@link #announce} itself. */
    public static final Duration PERIOD = Duration.ofSeconds(1);

    private static final long SILENCE_MILLIS = 4000;
    private static final long LOOK_AGAIN_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Database database;

    /** Those of a database. */
    public Holders(Database database) {
        this.database = database;
    }

    /** Says that a holder is alive, and returns how many shards it holds. */
    public int announce(String holder) {
        return database.inTransaction(session -> {
            session.update(
                    "INSERT INTO cacheport_holders VALUES (?, ?) ON CONFLICT (holder) DO UPDATE SET seen = excluded.seen",
                    holder,
                    System.currentTimeMillis());
            return session.first(row -> row.getInt(1), "SELECT COUNT(*) FROM cacheport_shards WHERE holder = ?", holder)
                    .orElseThrow();
        });
    }

    /** Says that it has stopped, so that the next need not wait. */
    public void withdraw(String holder) {
        database.inTransaction(session -> session.update("DELETE FROM cacheport_holders WHERE holder = ?", holder));
    }

    /** Returns whether a holder has fallen silent, which may take a few seconds to tell. */
    public boolean isGone(String holder) {
        Optional<Long> first = seen(holder);
        if (first.isEmpty()) {
            return true;
        }
        long left = Math.min(first.get() + SILENCE_MILLIS - System.currentTimeMillis(), SILENCE_MILLIS);
        for (long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(left); System.nanoTime() - end < 0; ) {
            LockSupport.parkNanos(LOOK_AGAIN_NANOS);
            Optional<Long> again = seen(holder);
            if (!again.equals(first)) {
                return again.isEmpty();
            }
        }
        withdraw(holder);
        return true;
    }

    private Optional<Long> seen(String holder) {
        return database.inTransaction(session ->
                session.first(row -> row.getLong(1), "SELECT seen FROM cacheport_holders WHERE holder = ?", holder));
    }
}
