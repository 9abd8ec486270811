package io.cacheport.persist;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.time.FakeClock;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.sqlite.Function;
import org.sqlite.SQLiteDataSource;

class DatabaseLeaseTest {
    private final AtomicLong databaseMillis = new AtomicLong();

    /** The database's clock stands still but for the test, and each look at it lets this much pass. */
    private volatile long step;

    private final SQLiteDataSource source = new SQLiteDataSource() {
        @Override
        public Connection getConnection() throws SQLException {
            Connection connection = super.getConnection();
            Function.create(connection, "julianday", new Function() {
                @Override
                protected void xFunc() throws SQLException {
                    result(2440587.5 + databaseMillis.addAndGet(step) / 86_400_000.0);
                }
            });
            return connection;
        }
    };

    private void sql(String sql) throws SQLException {
        try (Connection connection = source.getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 1})
    void silenceIsJudgedByTheDatabasesClockHoweverFarOursIsOff(int hours, @TempDir Path folder) throws SQLException {
        source.setUrl("jdbc:sqlite:" + folder.resolve("tables.db"));
        databaseMillis.set(System.currentTimeMillis() + Duration.ofHours(hours).toMillis());
        try (Database database = new Database(source, new FakeClock(0))) {
            DatabaseLease lease = new DatabaseLease(database);
            lease.announce("ours");
            long seen = database.inTransaction(
                            session -> session.first(row -> row.getLong(1), "SELECT seen FROM cacheport_holders"))
                    .orElseThrow();
            assertThat(seen).isEqualTo(databaseMillis.get());

            // As if that holder had announced itself again, just as we gave up on it.
            sql("""
                    CREATE TRIGGER alive BEFORE DELETE ON cacheport_holders
                    BEGIN UPDATE cacheport_holders SET seen = seen + 1000; SELECT RAISE(IGNORE); END""");
            step = 2000;
            assertThat(lease.isGone("ours")).isFalse();
            assertThat(databaseMillis.get() - seen).as("waited").isGreaterThanOrEqualTo(4000);

            sql("DROP TRIGGER alive");
            assertThat(lease.isGone("ours")).isTrue();
        }
    }
}
