package io.cacheport.persist;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.shard.Position;
import io.cacheport.shard.Restoration;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.time.FakeClock;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.sqlite.SQLiteCommitListener;
import org.sqlite.SQLiteConnection;
import org.sqlite.SQLiteDataSource;
import org.sqlite.SQLiteUpdateListener;

class ObsoleteRowsTest {
    private static final Sheet SHEET =
            Sheet.named("keys").key("k", FieldType.INT).persist().build();

    /** How many rows each transaction has deleted, if any. */
    private final List<Integer> deletes = new ArrayList<>();

    private final SQLiteDataSource source = new SQLiteDataSource() {
        @Override
        public Connection getConnection() throws SQLException {
            SQLiteConnection connection = (SQLiteConnection) super.getConnection();
            DeleteCounter counter = new DeleteCounter();
            connection.addUpdateListener(counter);
            connection.addCommitListener(counter);
            return connection;
        }
    };

    private Database database;
    private ShardRows shard;

    private final class DeleteCounter implements SQLiteUpdateListener, SQLiteCommitListener {
        private int rows;

        @Override
        public void onUpdate(Type type, String schema, String table, long row) {
            rows += type == Type.DELETE ? 1 : 0;
        }

        @Override
        public void onCommit() {
            if (rows > 0) {
                deletes.add(rows);
            }
            rows = 0;
        }

        @Override
        public void onRollback() {
            rows = 0;
        }
    }

    @BeforeEach
    void open(@TempDir Path folder) {
        source.setUrl("jdbc:sqlite:" + folder.resolve("tables.db"));
        database = new Database(source, new FakeClock(1));
        shard = database.shard(SHEET.name(), 0);
        shard.fence(shard.headOrNew(SHEET), "holder", 1);
    }

    @AfterEach
    void close() {
        database.close();
    }

    private void sql(String sql) {
        database.inTransaction(session -> session.update(sql));
    }

    private void fill(String table, int rows, String placeAndPiece, int bytes) {
        sql("""
                WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < %d)
                INSERT INTO %s SELECT 'keys', 0, %s, zeroblob(%d) FROM numbers""".formatted(rows, table, placeAndPiece, bytes));
    }

    private String places(String table) {
        return database.inTransaction(session -> session.first(
                        row -> row.getString(1), "SELECT COALESCE(group_concat(DISTINCT place), '') FROM " + table))
                .orElseThrow();
    }

    private void checkpointAt(long sequence) {
        ShardHeader head = shard.head();
        shard.checkpoint(
                new Position(head.position().history(), head.fence(), sequence),
                List.of(Restoration.blank(SHEET, 1).bytes()).iterator());
    }

    @Test
    void theCommitsThatACheckpointHoldsAreDeletedAfterItAFewAtATime() {
        fill("cacheport_commits", 4501, "n, 0", 10);

        checkpointAt(4500);
        assertThat(deletes).as("deleted while the journal holds its locks").isEmpty();
        shard.deleteSuperseded();

        assertThat(places("cacheport_commits")).isEqualTo("4501");
        assertThat(places("cacheport_checkpoints")).isEqualTo("1");
        assertThat(deletes).containsExactlyInAnyOrder(1, 2000, 2000, 500);
    }

    @Test
    void aNewTermDeletesAnUnfinishedCheckpointAFewMegabytesAtATime() {
        sql("UPDATE cacheport_shards SET checkpoints_begun = 1");
        fill("cacheport_checkpoints", 40, "1, n", 256 << 10);

        shard.fence(shard.head(), "holder", 2);

        assertThat(places("cacheport_checkpoints")).isEqualTo("0");
        assertThat(deletes).containsExactly(32, 8);
    }

    @Test
    void rowsThatCouldNotBeDeletedFailNothingAreNotReadAndGoInTheNextTerm() {
        fill("cacheport_commits", 3, "n, 0", 10);
        for (String table : List.of("cacheport_commits", "cacheport_checkpoints")) {
            sql("CREATE TRIGGER keep_%s BEFORE DELETE ON %1$s BEGIN SELECT RAISE(ABORT, 'no'); END".formatted(table));
        }
        ShardHeader before = shard.head();

        checkpointAt(3);
        shard.deleteSuperseded();

        assertThat(places("cacheport_checkpoints")).isEqualTo("0,1");
        assertThat(shard.read(before)).as("as of a head that has moved on").isNull();
        sql("DROP TRIGGER keep_cacheport_commits");
        sql("DROP TRIGGER keep_cacheport_checkpoints");
        shard.fence(shard.head(), "holder", 2);
        assertThat(places("cacheport_commits")).isEmpty();
        assertThat(places("cacheport_checkpoints")).isEqualTo("1");
    }

    @Test
    void aDeleteWaitsForAnotherWriterOfSqliteRatherThanTakeItForSilence() throws Exception {
        fill("cacheport_commits", 3, "n, 0", 10);
        checkpointAt(3);
        try (Connection other = source.getConnection();
                Statement writer = other.createStatement()) {
            writer.execute("BEGIN IMMEDIATE");
            FutureTask<Boolean> released = new FutureTask<>(() -> writer.execute("COMMIT"));
            CompletableFuture.delayedExecutor(200, TimeUnit.MILLISECONDS).execute(released);

            shard.deleteSuperseded();
            released.get();
        }

        assertThat(places("cacheport_commits")).isEmpty();
    }
}
