package io.cacheport.persist;

import io.cacheport.time.Clock;
import io.cacheport.time.Deadline;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;

/**
 * The database of a server's persistent tables. It keeps the few connections that it needs open, so its data source
 * need not be a pool. Every method throws {@link DatabaseException} if it fails.
 *
 * <p>No caller waits more than 5 seconds for a database that says nothing, whether at connect, in a statement or at
 * commit. Only a {@linkplain #inLongTransaction long transaction} waits for 20.
 *
 * <p>A thread that is blocked on a socket can't be interrupted, so a transaction over the network runs on another
 * thread. A transaction that its caller has given up may still commit, which is no different from a commit whose answer
 * was lost.
 *
 * <p>After such a silence, every transaction fails at once for a second, like a circuit breaker. Otherwise each caller
 * that has been waiting behind the first would begin 5 seconds of its own.
 */
public final class Database implements AutoCloseable {
    /** How long a caller waits for a database that says nothing. */
    public static final Duration PATIENCE = Duration.ofSeconds(5);

    private static final Duration FAIL_FAST = Duration.ofSeconds(1);
    private static final long TURN_SECONDS = 20;

    /** What is done in one transaction. */
    interface Work<T> {
        T run(Session session) throws SQLException, IOException;
    }

    /**
     * Never shut down, as a transaction that was given up still needs a thread later. Idle threads end by themselves.
     */
    private static final Executor THREADS = Executors.newCachedThreadPool(task -> {
        Thread thread = new Thread(null, task, "cacheport-database", 0, false);
        thread.setDaemon(true);
        return thread;
    });

    private final Sessions sessions;
    private final Semaphore turns;
    private final Clock clock;
    private volatile Deadline failsFastUntil;

    /** Connects, and makes the tables unless they are there. */
    public Database(DataSource source, Clock clock) {
        this.clock = clock;
        this.failsFastUntil = clock.deadlineIn(Duration.ZERO);
        try {
            sessions = new Sessions(source, clock);
        } catch (SQLException e) {
            throw DatabaseException.away(e);
        }
        turns = new Semaphore(dialect().connections, true);
        try {
            checkFormat();
        } catch (DatabaseException e) {
            close();
            throw e;
        }
    }

    private void checkFormat() {
        StoredForm.checkReadable(readOrCreate(
                session -> Optional.of(DatabaseTables.format(session)),
                session -> DatabaseTables.create(session, dialect())));
    }

    /**
     * Reads from a table that may be missing, and else makes it. Both use one connection, as a failed transaction would
     * lose its own, of which a pool warns. If the read has failed for another reason, the making fails too.
     */
    <T> T readOrCreate(Work<Optional<T>> read, Work<T> create) {
        return inTransaction(session -> {
            try {
                Optional<T> found = read.run(session);
                if (found.isPresent()) {
                    return found.get();
                }
            } catch (SQLException e) {
                if (dialect().failure(e).kind() != DatabaseException.Kind.AWAY) {
                    throw e;
                }
            }
            session.rollback(); // also after a sound read, which would keep SQLite from waiting for another writer
            session.begin(dialect().transactionSettings());
            return create.run(session);
        });
    }

    /** Whether it is still as an earlier release has left it, which the first write of a shard will end. */
    public boolean isOfEarlierRelease() {
        return inTransaction(DatabaseTables::format) < StoredForm.VERSION;
    }

    /** Returns the rows of one shard. */
    public ShardRows shard(String cache, int number) {
        return new ShardRows(this, cache, number);
    }

    Clock clock() {
        return clock;
    }

    Dialect dialect() {
        return sessions.dialect;
    }

    <T> T inTransaction(Work<T> work) {
        return inTurn(work, dialect().isRemote());
    }

    /**
     * Runs a transaction that reads or deletes many rows, and so may be slow on a healthy database. Only
     * {@link Sessions#LONGEST_SILENCE} limits it.
     */
    <T> T inLongTransaction(Work<T> work) {
        return inTurn(work, false);
    }

    private <T> T inTurn(Work<T> work, boolean isWatched) {
        try {
            awaitTurn();
            try {
                return run(new DatabaseTransaction<>(sessions, work), isWatched);
            } finally {
                turns.release();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw DatabaseException.away(new SQLException("the wait was interrupted", e));
        }
    }

    private void awaitTurn() throws InterruptedException {
        if (sessions.isClosed()) {
            throw DatabaseException.away(new SQLException("this server is stopping"));
        }
        clock.beforeBlocking(() -> turns.availablePermits() > 0);
        if (!turns.tryAcquire(TURN_SECONDS, TimeUnit.SECONDS)) {
            throw DatabaseException.away(
                    new SQLException("its connections have been busy for " + TURN_SECONDS + " seconds"));
        }
    }

    private <T> T run(DatabaseTransaction<T> transaction, boolean isWatched) throws InterruptedException {
        if (!failsFastUntil.hasPassed()) {
            throw DatabaseException.silent(null);
        }
        try {
            return isWatched ? transaction.runOn(THREADS) : transaction.run();
        } catch (DatabaseException e) {
            if (e.kind() == DatabaseException.Kind.SILENT) {
                failsFastUntil = clock.deadlineIn(FAIL_FAST);
            }
            throw e;
        }
    }

    @Override
    public void close() {
        sessions.close();
    }
}
