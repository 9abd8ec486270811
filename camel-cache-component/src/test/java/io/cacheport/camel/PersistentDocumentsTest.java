package io.cacheport.camel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cacheport.documents.Documents;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.store.Members;
import io.cacheport.store.StoreException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.apache.camel.Exchange;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Documents in SQLite, across restarts of one server. */
class PersistentDocumentsTest {
    /** It has nine chunks, which take two transactions. */
    private static final String LARGE = "0123456é".repeat(240_000);

    private static final Duration GRACE = Duration.ofSeconds(61);

    @TempDir
    private Path folder;

    private static SheetBuilder files() {
        return Sheet.named("files").kind(Sheet.Kind.DOCUMENTS).persist();
    }

    private Routes start(SheetBuilder sheet) {
        return Routes.stored(Routes.sqlite(folder.resolve("tables.db")), null, none -> {}, sheet.build());
    }

    private Routes start(Members cluster, SheetBuilder sheet) {
        return Routes.stored(Routes.sqlite(folder.resolve("tables.db")), cluster.get(0), none -> {}, sheet.build());
    }

    private int sql(String sql) throws SQLException {
        try (Connection connection = Routes.sqlite(folder.resolve("tables.db")).getConnection();
                Statement statement = connection.createStatement()) {
            if (!statement.execute(sql)) {
                return 0;
            }
            try (ResultSet rows = statement.getResultSet()) {
                return rows.next() ? rows.getInt(1) : 0;
            }
        }
    }

    private int storedChunks() throws SQLException {
        return sql("SELECT COUNT(*) FROM cacheport_chunks");
    }

    private void refuse(String statement) throws SQLException {
        sql("CREATE TRIGGER refusal BEFORE " + statement + " BEGIN SELECT RAISE(ABORT, 'disk full'); END");
    }

    private static void save(Routes routes, String key, Object body) {
        routes.template.sendBody("cache:files:save?key=" + key, body);
    }

    private static Object read(Routes routes, String key) {
        return routes.template.requestBody("cache:files:read?key=" + key, "");
    }

    private static Documents documents(Routes routes) {
        return ((DocumentCache) routes.component.cache("files")).running().documents();
    }

    /** Sweeps often enough, and over a long enough time, to find any stray. A sweep may fail, as the server's may. */
    private static void sweepForLong(Routes routes) {
        for (int i = 0; i < 3; i++) {
            routes.clock.skip(GRACE.multipliedBy(60));
            try {
                documents(routes).sweep();
            } catch (StoreException e) {
                assertThat(e.kind()).isNotEqualTo(StoreException.Kind.DATA_LOST);
            }
        }
    }

    private static void assertFails(StoreException.Kind kind, ThrowingCallable call) {
        assertThatThrownBy(call)
                .cause()
                .isInstanceOfSatisfying(
                        StoreException.class, e -> assertThat(e.kind()).isEqualTo(kind));
    }

    @Test
    void savesDeletesAndRequestIdsOutliveARestart() {
        List<Object> objects = List.of(Map.of("n", 1L), LocalDate.of(2027, 1, 31));
        Map<String, Object> id = Map.of(CacheConstants.REQUEST_ID, "first");
        try (Routes routes = start(files())) {
            routes.ask("cache:files:save?key=text", "old", id);
            save(routes, "text", LARGE);
            save(routes, "objects", objects);
            save(routes, "empty", "");
            routes.send("cache:files:save?key=bytes", new byte[] {0, -1}, Map.of(Exchange.CONTENT_TYPE, "image/png"));
            save(routes, "gone", "gone");
            routes.ask("cache:files:delete?key=gone", "");
        }
        try (Routes routes = start(files())) {
            routes.ask("cache:files:save?key=text", "old", id);
            sweepForLong(routes);

            assertThat(LARGE.equals(read(routes, "text"))).isTrue();
            assertThat(read(routes, "objects")).isEqualTo(objects);
            assertThat(read(routes, "empty")).isEqualTo("");
            assertThat(read(routes, "gone")).isNull();
            Exchange bytes = routes.send("cache:files:read?key=bytes", "", Map.of());
            assertThat(bytes.getMessage().getBody()).isEqualTo(new byte[] {0, -1});
            assertThat(bytes.getMessage().getHeader(Exchange.CONTENT_TYPE)).isEqualTo("image/png");
        }
    }

    @Test
    void replacedDeletedExpiredAndClearedDocumentsLeaveTheDatabase() throws SQLException {
        try (Routes routes = start(files().expireAfterWrite(Duration.ofSeconds(40)))) {
            save(routes, "replaced", LARGE);
            save(routes, "deleted", LARGE);
            assertThat(storedChunks()).isEqualTo(18);

            save(routes, "replaced", "small");
            routes.ask("cache:files:delete?key=deleted", "");
            documents(routes).sweep();
            await().until(() -> storedChunks() == 1);

            routes.clock.skip(Duration.ofSeconds(41));
            documents(routes).sweep();
            await().until(() -> storedChunks() == 0);

            save(routes, "cleared", LARGE);
            routes.ask("cache:files:clear", "");
            await().until(() -> storedChunks() == 0);
        }
    }

    @Test
    void aSaveThatTheDatabaseRefusesMidwayLeavesTheOldDocumentAndNoChunk() throws SQLException {
        try (Routes routes = start(files())) {
            save(routes, "k", "old");
            refuse("INSERT ON cacheport_chunks WHEN new.place = 7");

            assertFails(StoreException.Kind.UNAVAILABLE, () -> save(routes, "k", LARGE));

            assertThat(read(routes, "k")).isEqualTo("old");
            documents(routes).sweep();
            await().until(() -> storedChunks() == 1);
        }
    }

    @Test
    void theOldChunksStayWhileTheDatabaseLacksTheNewHead() throws SQLException {
        try (Routes routes = start(files())) {
            save(routes, "k", "old");
            refuse("INSERT ON cacheport_commits");
            routes.clock.hurry(() -> assertFails(StoreException.Kind.UNAVAILABLE, () -> save(routes, "k", LARGE)));
            sweepForLong(routes);
        }
        sql("DROP TRIGGER refusal");
        assertThat(storedChunks()).isEqualTo(10);

        try (Routes routes = start(files())) {
            assertThat(read(routes, "k")).isEqualTo("old");
            sweepForLong(routes);
            assertThat(storedChunks()).isOne();
        }
    }

    @Test
    void aServerThatWasTakenOverDeletesNothing() throws SQLException {
        try (Routes first = start(files())) {
            save(first, "k", "first");
            // The database then shows a holder that has fallen silent, as a frozen one would.
            refuse(
                    "INSERT ON cacheport_holders WHEN new.holder = (SELECT holder FROM cacheport_shards WHERE fence = 1)");
            sql("UPDATE cacheport_holders SET seen = 0");
            try (Routes second = start(files())) {
                save(second, "k", "second");
                sql("DROP TRIGGER refusal");
                sweepForLong(first);
                assertThatThrownBy(() -> save(first, "k", "late")).hasStackTraceContaining("taken this one's caches");
            }
        }
        try (Routes third = start(files())) {
            assertThat(read(third, "k")).isEqualTo("second");
        }
    }

    @Test
    void aDocumentThatWasReadOnceNeedsNoDatabaseAndDamageIsNeverServed() throws SQLException {
        try (Routes routes = start(files())) {
            List.of("read", "damaged").forEach(key -> save(routes, key, key));
        }
        try (Routes routes = start(files())) {
            assertThat(read(routes, "read")).isEqualTo("read");

            sql("UPDATE cacheport_chunks SET content = 'x' || content");
            assertThat(read(routes, "read")).isEqualTo("read");
            assertFails(StoreException.Kind.DATA_LOST, () -> read(routes, "damaged"));

            sql("DELETE FROM cacheport_chunks");
            assertThatThrownBy(() -> read(routes, "damaged")).hasStackTraceContaining("missing from the database");
        }
    }

    @Test
    void aClusterHasOneSheetForItsDocuments() throws SQLException {
        try (Routes alone = start(files())) {
            save(alone, "k", "kept");
        }
        Duration day = Duration.ofDays(1);
        try (Members cluster = new Members(1);
                Routes first = start(cluster, files().expireAfterWrite(day).migrateEvict());
                Routes outdated = start(cluster, files().expireAfterWrite(day))) {
            assertThat(read(outdated, "k")).isEqualTo("kept");
            save(outdated, "k", "new");
            assertThat(read(first, "k")).isEqualTo("new");
            documents(outdated).sweep();
            await().until(() -> storedChunks() == 1);

            assertThatThrownBy(() -> start(
                            cluster,
                            Sheet.named("files").kind(Sheet.Kind.DOCUMENTS).expireAfterWrite(day)))
                    .hasStackTraceContaining("without \"persist\", the next stop ends the table");
        }
    }

    @Test
    void aChangedSheetLosesNoDocumentUnasked() throws SQLException {
        try (Routes routes = start(files())) {
            save(routes, "k", "kept");
        }
        try (Routes routes = start(Sheet.named("files").kind(Sheet.Kind.DOCUMENTS))) {
            assertThat(read(routes, "k")).isNull();
        }
        assertThatThrownBy(() ->
                        start(Sheet.named("files").key("key", FieldType.STRING).persist()))
                .hasStackTraceContaining("documentKey");
        assertThatThrownBy(() -> start(files().expireAfterWrite(Duration.ofMillis(1))))
                .hasStackTraceContaining("the new expiry would remove 1 stored entry");
        try (Routes routes = start(files())) {
            assertThat(read(routes, "k")).isEqualTo("kept");
        }
        try (Routes routes =
                start(files().expireAfterWrite(Duration.ofMillis(1)).migrateEvict())) {
            assertThat(read(routes, "k")).isNull();
            sweepForLong(routes);
            assertThat(storedChunks()).isZero();
        }
    }
}
