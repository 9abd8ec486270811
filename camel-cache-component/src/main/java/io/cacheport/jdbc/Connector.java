package io.cacheport.jdbc;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.cacheport.time.Clock;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLTimeoutException;
import java.time.Duration;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.sql.DataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes connections that belong to nobody's transaction, and that never wait long for a silent database.
 *
 * <p>Each is taken on a new thread. A data source may give a thread the connection of the transaction that the thread
 * is in, as Spring's {@code TransactionAwareDataSourceProxy} does, and we would then commit or roll back the
 * application's work. A new thread also lets the caller give up, since JDBC has no way to end an attempt to connect.
 *
 * <p>An attempt that has been given up keeps its thread until the driver returns, which may be never. So once 16 are
 * under way, only one more begins each minute. Keep one connector for all attempts at one database.
 */
public final class Connector {
    private static final Logger LOG = LoggerFactory.getLogger(Connector.class);
    private static final int MANY_ATTEMPTS = 16;
    private static final Duration PAUSE = Duration.ofMinutes(1);

    /** A connection for one job. Closing the loan restores the usual network timeout, which not every pool does. */
    public record Loan(Connection connection, OptionalInt usualTimeout) implements AutoCloseable {
        @Override
        public void close() throws SQLException {
            try {
                if (usualTimeout.isPresent()) {
                    connection.setNetworkTimeout(Runnable::run, usualTimeout.getAsInt());
                }
            } catch (SQLException | RuntimeException e) {
                discard(connection);
                throw e;
            }
            connection.close();
        }
    }

    private final Duration toConnect;
    private final Duration toAnswer;
    private final Clock clock;

    @GuardedBy("this")
    private int underWay;

    @GuardedBy("this")
    private long lastBegun;

    /**
     * Sets the limits.
     *
     * @param toConnect how long a caller waits for a connection
     * @param toAnswer how long a connection waits for the database's next byte, before it fails and is closed
     */
    public Connector(Duration toConnect, Duration toAnswer, Clock clock) {
        this.clock = clock;
        this.toConnect = toConnect;
        this.toAnswer = toAnswer;
    }

    /**
     * Returns a connection, which any thread may use. The caller closes the loan, or {@linkplain #discard discards} its connection.
     *
     * @throws SQLTimeoutException if there is none in time
     */
    public Loan borrow(DataSource source) throws SQLException {
        begin();
        CompletableFuture<Loan> result = new CompletableFuture<>();
        // The thread inherits no thread-local values, as some transaction managers keep their transaction in those.
        Thread attempt = new Thread(null, () -> attempt(source, result), "cacheport-connect", 0, false);
        attempt.setDaemon(true);
        attempt.start();
        try {
            return result.orTimeout(toConnect.toNanos(), TimeUnit.NANOSECONDS).get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            if (!result.cancel(false) && !result.isCompletedExceptionally()) {
                return result.join();
            }
            attempt.interrupt();
            throw new SQLException("the wait for a connection was interrupted", e);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof TimeoutException) {
                attempt.interrupt(); // which ends a wait for a pool
                throw new SQLTimeoutException(
                        "the database has given no connection for " + toConnect.toSeconds() + " seconds");
            }
            if (e.getCause() instanceof RuntimeException failure) {
                throw failure;
            }
            throw e.getCause() instanceof SQLException failure ? failure : new SQLException(e.getCause());
        }
    }

    /**
     * Closes a connection for good, since not every pool resets the network timeout before it hands a connection out
     * again.
     */
    public static void discard(Connection connection) {
        try (connection) {
            connection.abort(Runnable::run);
        } catch (SQLException | AbstractMethodError e) {
            LOG.debug("A connection to the database had ended already, or its driver can't abort it", e);
        }
    }

    private synchronized void begin() throws SQLTimeoutException {
        if (underWay >= MANY_ATTEMPTS && clock.since(lastBegun).compareTo(PAUSE) < 0) {
            throw new SQLTimeoutException("the database has not answered " + underWay + " attempts to connect");
        }
        underWay++;
        lastBegun = clock.nanos();
    }

    private synchronized void end() {
        underWay--;
    }

    private void attempt(DataSource source, CompletableFuture<Loan> result) {
        try {
            Connection connection = source.getConnection();
            boolean isTaken = false;
            try {
                // A proxy may fetch its real connection only at the first call, so that call is made here too.
                isTaken = result.complete(new Loan(connection, limitSilence(connection)));
            } finally {
                if (!isTaken) {
                    discard(connection);
                }
            }
        } catch (SQLException | RuntimeException | LinkageError e) {
            result.completeExceptionally(e);
        } finally {
            end();
        }
    }

    /**
     * Sets the network timeout, and returns the previous one. A driver from before JDBC 4.1, such as jTDS, lacks these
     * methods.
     */
    private OptionalInt limitSilence(Connection connection) throws SQLException {
        try {
            int usual = connection.getNetworkTimeout();
            connection.setNetworkTimeout(Runnable::run, Math.toIntExact(toAnswer.toMillis()));
            return OptionalInt.of(usual);
        } catch (SQLFeatureNotSupportedException | AbstractMethodError e) {
            LOG.debug("The driver has no network timeout, so only its own settings limit a wait", e);
            return OptionalInt.empty();
        }
    }
}
