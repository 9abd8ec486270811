package io.cacheport.camel;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cacheport.memory.MemoryBudget;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetException;
import io.cacheport.store.StoreException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.apache.camel.CamelContext;
import org.apache.camel.impl.DefaultCamelContext;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.sqlite.SQLiteDataSource;

class ManyCachesTest {
    /** Leaves 3.6 MB to store. */
    private static final MemoryBudget budget = new MemoryBudget(24 << 20);

    private static final CacheComponent caches = new CacheComponent(budget);
    private static final CamelContext context = new DefaultCamelContext();
    private static final Semaphore databaseGate = new Semaphore(0);

    @BeforeAll
    static void start(@TempDir Path folder) {
        SQLiteDataSource database = new SQLiteDataSource() {
            @Override
            public Connection getConnection() throws SQLException {
                databaseGate.acquireUninterruptibly();
                databaseGate.release();
                return super.getConnection();
            }
        };
        database.setUrl("jdbc:sqlite:" + folder.resolve("tables.db"));
        caches.setDataSource(database);
        context.getExecutorServiceManager().getDefaultThreadPoolProfile().setMaxQueueSize(10);
        context.addComponent("cache", caches);
        context.start();
    }

    @AfterAll
    static void stop() {
        context.stop();
        assertThat(budget.roomAlone()).isEqualTo(new MemoryBudget(24 << 20).roomAlone());
    }

    private static Cache open(String name, int shards, boolean persists) {
        return caches.addSheet(sheet(name, shards, persists)).cache(name);
    }

    private static Sheet sheet(String name, int shards, boolean persists) {
        return Sheet.parse("""
                        {"name": "%s", "shards": %d, "persist": %b, "fields": [
                          {"name": "k", "type": "string", "key": true}, {"name": "v", "type": "string"}]}""".formatted(name, shards, persists));
    }

    @Test
    void aCacheOpensWhileAnotherWaitsForItsDatabaseAndThenOutnumbersCamelsQueueWithItsShards() throws Exception {
        open("first", 1, false);
        CompletableFuture<Cache> slow =
                CompletableFuture.supplyAsync(() -> open("slow", 32, true), task -> new Thread(task).start());
        try {
            await().until(databaseGate::hasQueuedThreads);

            assertThat(open("quick", 1, false).size().entries()).isZero();
            assertThat(slow).isNotDone();
        } finally {
            databaseGate.release();
        }
        assertThat(slow.get(60, SECONDS).size().entries()).isZero();
    }

    @Test
    void aCacheThatHasNoRoomIsRefusedAndOneThatHasIsCharged() {
        long room = budget.roomAlone();

        assertThatThrownBy(() -> caches.preview(sheet("wide", 1024, false)))
                .isInstanceOf(SheetException.class)
                .hasMessageContaining("no room to open wide");
        assertThatThrownBy(() -> open("wide", 1024, false))
                .isInstanceOf(StoreException.class)
                .hasMessageContainingAll("no room to open wide", "raise -Xmx");
        assertThat(budget.roomAlone()).isEqualTo(room);

        open("narrow", 64, false);
        assertThat(budget.roomAlone()).isLessThan(room - 64 * 4096);
    }
}
