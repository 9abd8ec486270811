package io.cacheport.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheport.memory.MemoryBudget;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.time.Clock;
import io.cacheport.time.PooledTasks;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.sqlite.SQLiteDataSource;

class JournalTest {
    @AutoClose("shutdownNow")
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();

    @AutoClose("shutdownNow")
    private final ExecutorService workers = Executors.newCachedThreadPool();

    private final SQLiteDataSource database = new SQLiteDataSource();

    private static SheetBuilder pairs(String name) {
        return Sheet.named(name)
                .key("k", FieldType.INT)
                .data("v", FieldType.INT)
                .persist();
    }

    private void sql(String sql) throws SQLException {
        try (Connection connection = database.getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    @Test
    void aTableThatHasFailedToOpenLeavesNoTroubleBehind(@TempDir Path folder) throws SQLException {
        database.setUrl("jdbc:sqlite:" + folder.resolve("tables.db"));
        try (Store store = Store.onPrivateMember(new MemoryBudget(1 << 30), Clock.SYSTEM)) {
            store.equip(new PooledTasks(timer, workers, StoreException.class), database);
            Caller first = new Caller(store, pairs("first"));
            sql("CREATE TRIGGER full BEFORE INSERT ON cacheport_commits BEGIN SELECT RAISE(ABORT, 'disk full'); END");
            assertThatThrownBy(() -> new Caller(store, pairs("second"))).hasMessageContaining("disk full");
            sql("DROP TRIGGER full");

            Caller second = new Caller(store, pairs("second"));

            assertThat(second.input("{'k':1,'v':2}")).containsExactly("added 1,2");
            assertThat(store.databaseTrouble()).isNull();
            first.table.close();
            second.table.close();
        }
    }
}
