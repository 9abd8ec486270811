package io.cacheport.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheport.memory.MemoryBudget;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.time.FakeClock;
import io.cacheport.time.FakeTasks;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.sqlite.SQLiteDataSource;

class JournalTest {
    private final FakeClock clock = new FakeClock(1);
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
        try (Store store = new LoneStore(new MemoryBudget(1 << 30), clock)) {
            store.equip(new FakeTasks(clock), database);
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
