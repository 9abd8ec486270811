package io.cacheport.persist;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** One transaction, from taking a connection to the commit. */
final class DatabaseTransaction<T> {
    private static final long LOOK_MILLIS = 250;

    private final Sessions sessions;
    private final Database.Work<T> work;
    private volatile @Nullable Session session;

    DatabaseTransaction(Sessions sessions, Database.Work<T> work) {
        this.sessions = sessions;
        this.work = work;
    }

    /** Runs the transaction on this thread. */
    T run() {
        try {
            Session taken = sessions.take();
            session = taken;
            taken.begin(sessions.dialect.transactionSettings());
            T result = work.run(taken);
            taken.commit();
            session = null;
            sessions.keep(taken);
            return result;
        } catch (SQLException e) {
            throw sessions.dialect.failure(e);
        } catch (IOException e) {
            throw e.getCause() instanceof SQLException cause
                    ? sessions.dialect.failure(cause)
                    : DatabaseException.damaged(e);
        } finally {
            Session failed = session;
            if (failed != null) {
                failed.close();
                sessions.closeIdle();
            }
        }
    }

    /**
     * Runs the transaction on another thread, and waits for as long as the database goes on answering. If the wait is
     * given up, the transaction goes on, so that a database that is merely slow still gets its work done.
     */
    T runOn(Executor threads) throws InterruptedException {
        FutureTask<T> task = new FutureTask<>(this::run);
        threads.execute(task);
        try {
            return await(task);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException failure ? failure : new IllegalStateException(e);
        } finally {
            if (!task.isDone()) {
                // A network timeout ends only a read. This also ends a write to a server that has stopped reading.
                CompletableFuture.delayedExecutor(Sessions.LONGEST_SILENCE.toMillis(), MILLISECONDS, threads)
                        .execute(this::abort);
                threads.execute(sessions::closeIdle);
            }
        }
    }

    /**
     * Silence is counted in short waits, so that a pause of this process is not mistaken for silence of the database.
     */
    private T await(Future<T> task) throws InterruptedException, ExecutionException {
        long heard = -1;
        long silence = 0;
        while (silence < Database.PATIENCE.toMillis()) {
            try {
                return task.get(LOOK_MILLIS, MILLISECONDS);
            } catch (TimeoutException e) {
                Session used = session;
                long answers = used == null ? -1 : used.answers();
                silence = (answers == heard ? silence : 0) + LOOK_MILLIS;
                heard = answers;
            }
        }
        throw DatabaseException.silent(null);
    }

    private void abort() {
        Session stuck = session;
        if (stuck != null) {
            stuck.abort();
        }
    }
}
