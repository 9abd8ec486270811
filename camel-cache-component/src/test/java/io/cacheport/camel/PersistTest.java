package io.cacheport.camel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.sheet.Threshold;
import io.cacheport.store.ServerStatus;
import io.cacheport.store.StoreException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.camel.builder.LambdaRouteBuilder;
import org.apache.camel.health.HealthCheckHelper;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.sqlite.SQLiteDataSource;

/** Tables in SQLite, across restarts of one server. */
class PersistTest {
    @TempDir
    private Path folder;

    private static SheetBuilder totals() {
        return Sheet.named("totals")
                .key("k", FieldType.INT)
                .data("amount", FieldType.INT)
                .computed("total", FieldType.LONG, "COALESCE(_cacheValue, 0) + amount")
                .persist();
    }

    private static SheetBuilder pairs() {
        return Sheet.named("pairs")
                .key("k", FieldType.INT)
                .data("v", FieldType.STRING)
                .persist();
    }

    private Path file() {
        return folder.resolve("tables.db");
    }

    private Routes start(SheetBuilder sheet) {
        return start(sheet, none -> {});
    }

    private Routes start(SheetBuilder sheet, LambdaRouteBuilder routes) {
        return Routes.stored(Routes.sqlite(file()), null, routes, sheet.build());
    }

    private String sql(String sql) throws SQLException {
        try (Connection connection = Routes.sqlite(file()).getConnection();
                Statement statement = connection.createStatement()) {
            if (!statement.execute(sql)) {
                return "";
            }
            try (ResultSet rows = statement.getResultSet()) {
                return rows.next() ? rows.getString(1) : "";
            }
        }
    }

    private static Map<String, Object> id(String id) {
        return Map.of(CacheConstants.REQUEST_ID, id);
    }

    @Test
    void rowsThatAReplaceHasLeftHalfDeletedAreNotRead() throws SQLException {
        try (Routes routes = start(pairs())) {
            routes.ask("cache:pairs:put", "{'k':1,'v':'" + "x".repeat(300_000) + "'}");
            sql(
                    "CREATE TRIGGER cut BEFORE DELETE ON cacheport_commits WHEN old.piece > 0 BEGIN SELECT RAISE(IGNORE); END");
            routes.ask("cache:pairs:replace", "{'k':2,'v':'replaced'}");
            routes.ask("cache:pairs:put", "{'k':3,'v':'later'}");
        }
        assertThat(sql("SELECT MAX(piece) FROM cacheport_commits")).isEqualTo("1");

        try (Routes routes = start(pairs())) {
            assertThat(routes.ask("cache:pairs:lookup", "{'$all':true}"))
                    .contains("replaced", "later")
                    .doesNotContain("xxx");
        }
    }

    @Test
    void aTotalAndItsRequestIdsOutliveARestart() {
        String first;
        try (Routes routes = start(totals())) {
            first = routes.ask("cache:totals", "{'k':1,'amount':10}", id("a"));
            routes.ask("cache:totals", "{'k':1,'amount':5}");
        }
        try (Routes routes = start(totals())) {
            assertThat(routes.ask("cache:totals", "{'k':1,'amount':10}", id("a")))
                    .isEqualTo(first);
            assertThat(routes.ask("cache:totals", "{'k':1,'amount':1}")).contains("'total':16");
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void aTableThatIsRestartedAgainAndAgainStaysAsOneThatNeverIs(long seed) {
        Random random = new Random(seed);
        SheetBuilder sheet = seed == 1
                ? pairs().shards(3)
                : pairs().threshold(
                                20,
                                seed == 2
                                        ? Threshold.Remove.LEAST_RECENTLY_ACCESSED
                                        : Threshold.Remove.LEAST_RECENTLY_UPDATED);
        try (Routes steady = new Routes(sheet.build().inMemory())) {
            for (int run = 0; run < 5; run++) {
                try (Routes restarted = start(sheet)) {
                    assertThat(restarted.export("pairs")).isEqualTo(steady.export("pairs"));
                    for (int step = 0; step < 60; step++) {
                        int kind = random.nextInt(40);
                        String port = kind == 0
                                ? "clear"
                                : kind == 1 ? "replace" : kind < 6 ? "delete" : kind < 16 ? "lookup" : "put";
                        String entry = "{'k':" + random.nextInt(40) + ",'v':'"
                                + "x".repeat(1 + random.nextInt(kind == 39 ? 600_000 : 5)) + "'}";
                        assertThat(restarted.ask("cache:pairs:" + port, entry))
                                .isEqualTo(steady.ask("cache:pairs:" + port, entry));
                    }
                }
            }
        }
    }

    @Test
    void expiryGoesOnFromTheWriteAndADeletesVersionIsRemembered() {
        SheetBuilder sheet = pairs().data("n", FieldType.INT).version("n").expireAfterWrite(Duration.ofHours(1));
        try (Routes routes = start(sheet)) {
            routes.ask("cache:pairs", "{'k':1,'v':'brief','n':1,'$ttl':'PT0.3S'}{'k':2,'v':'long','n':1}");
            routes.ask("cache:pairs:delete", "{'k':3,'n':5}");
        }
        try (Routes routes = start(sheet)) {
            await().until(() -> routes.export("pairs").equals("{'k':2,'v':'long','n':1}"));
            assertThat(routes.ask("cache:pairs", "{'k':3,'v':'late','n':4}")).contains("stale");
        }
        try (Routes routes =
                start(sheet.expireAfterWrite(Duration.ofMillis(300)).migrateEvict())) {
            assertThat(routes.size("pairs")).isZero();
        }
    }

    @Test
    void aStoredTableTakesASheetThatAddsAndDropsFieldsOrChangesSettings() {
        try (Routes routes = start(pairs().data("old", FieldType.INT).data("kept", FieldType.INT))) {
            routes.ask(
                    "cache:pairs",
                    "{'k':1,'v':'a','old':1,'kept':1}{'k':2,'v':'b','old':2,'kept':2}{'k':3,'kept':3}",
                    id("a"));
        }
        SheetBuilder changed = Sheet.named("pairs")
                .data("kept", FieldType.INT)
                .unique()
                .key("k", FieldType.INT)
                .data("added", FieldType.DATE)
                .data("v", FieldType.STRING)
                .threshold(2)
                .expireAfterWrite(Duration.ofHours(1))
                .migrateDrop("old")
                .migrateEvict()
                .persist();
        for (int run = 0; run < 2; run++) {
            try (Routes routes = start(changed)) {
                assertThat(routes.export("pairs")).isEqualTo("{'kept':2,'k':2,'v':'b'} {'kept':3,'k':3}");
                assertThat(routes.ask("cache:pairs", "{'$where':{'kept':3}}")).contains("found");
                assertThat(routes.send("cache:pairs", Routes.json("{'k':1,'v':'a','kept':1}"), id("a"))
                                .getMessage()
                                .getHeaders())
                        .containsEntry(CacheConstants.REPEAT, true);
            }
        }
    }

    @Test
    void aSheetThatTheEntriesDoNotFitStopsStartUpAndChangesNothing() {
        try (Routes routes = start(pairs())) {
            routes.ask("cache:pairs", "{'k':1,'v':'a'}{'k':2,'v':'a'}");
        }
        Map.of(
                        Sheet.named("pairs").key("k", FieldType.STRING).persist(),
                        "leaving out \"v\"",
                        Sheet.named("pairs")
                                .key("k", FieldType.INT)
                                .data("v", FieldType.INT)
                                .persist(),
                        "\"v\" can't become int",
                        pairs().unique(),
                        "two stored entries have v=\"a\"",
                        pairs().key("site", FieldType.STRING).shards(2),
                        "no value for the key field \"site\"",
                        Sheet.named("pairs")
                                .key("k", FieldType.INT)
                                .data("v_", FieldType.STRING)
                                .persist(),
                        "leaving out \"v\" would delete 2 stored values")
                .forEach((sheet, reason) ->
                        assertThatThrownBy(() -> start(sheet)).hasMessageContaining(reason));
        try (Routes routes = start(pairs())) {
            assertThat(routes.export("pairs")).isEqualTo("{'k':1,'v':'a'} {'k':2,'v':'a'}");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "UPDATE cacheport_commits SET content = CAST(replace(CAST(content AS TEXT), 'second', 'SECOND') AS BLOB) WHERE place = 3",
                "UPDATE cacheport_checkpoints SET content = x'00'",
                "DELETE FROM cacheport_commits WHERE place = 2",
                "DELETE FROM cacheport_commits WHERE place = 3",
                "DELETE FROM cacheport_checkpoints",
                "DELETE FROM cacheport_shards",
                "UPDATE cacheport_shards SET sequence = 2",
                ""
            })
    void aDamagedDatabaseStopsStartUpAndIsLeftAsItIs(String damage) throws Exception {
        try (Routes routes = start(pairs())) {
            routes.ask("cache:pairs", "{'k':1,'v':'first'}");
            routes.ask("cache:pairs", "{'k':2,'v':'second'}");
        }
        if (damage.isEmpty()) {
            Files.write(file(), Arrays.copyOf(Files.readAllBytes(file()), 10_000));
        } else {
            sql(damage);
        }
        byte[] before = Files.readAllBytes(file());

        assertThatThrownBy(() -> start(pairs())).hasMessageContaining("The database is damaged");
        assertThat(file()).hasBinaryContent(before);
    }

    @Test
    void entriesThatWereStoredUnderASheetThatIsNowRefusedAreGivenTheMendedOne() {
        Sheet earlier = Sheet.stored(totals().build().toJson().replace("COALESCE", "RETIRED"));
        try (Routes routes = Routes.stored(Routes.sqlite(file()), null, none -> {}, earlier)) {
            routes.ask("cache:totals:put", "{'k':1,'total':10}");
        }
        try (Routes routes = start(totals())) {
            assertThat(routes.ask("cache:totals", "{'k':1,'amount':1}")).contains("'total':11");
        }
    }

    @Test
    void aTableWithNoDatabaseOrOneOfAnotherKindOrVersionSaysSo() throws SQLException {
        JdbcDataSource h2 = new JdbcDataSource();
        h2.setURL("jdbc:h2:mem:");
        start(pairs()).close();
        sql("UPDATE cacheport_format SET version = 99");

        assertThatThrownBy(() -> new Routes(pairs().build())).hasMessageContaining("option dataSource");
        assertThatThrownBy(() -> Routes.stored(h2, null, none -> {}, pairs().build()))
                .hasMessageContaining("the database is H2");
        assertThatThrownBy(() -> start(pairs())).hasMessageContaining("version 99");
    }

    @Test
    void whileTheDiskIsFullWritesAreNotAcknowledgedAndLookupsGoOn() throws SQLException {
        SQLiteDataSource small = Routes.sqlite(file());
        small.getConfig().setMaxPageCount(40);
        SheetBuilder sheet = totals().data("note", FieldType.STRING);
        String large = "{'k':1,'amount':5,'note':'" + "x".repeat(300_000) + "'}";
        try (Routes routes = Routes.stored(small, null, none -> {}, sheet.build())) {
            routes.ask("cache:totals", "{'k':2,'amount':1}");
            assertThatThrownBy(() -> routes.clock.hurry(() -> routes.ask("cache:totals", large, id("a"))))
                    .hasMessageContaining("same request id")
                    .cause()
                    .isNotInstanceOf(StoreException.class);
            assertThatThrownBy(() -> routes.ask("cache:totals", "{'k':2,'amount':1}"))
                    .hasMessageContaining("Nothing was applied");
            assertThatThrownBy(() -> routes.ask("cache:totals", large, id("a"))).hasMessageContaining("full");
            assertThat(routes.ask("cache:totals", "{'k':2}")).contains("'total':1}");
            assertThat(health(routes)).contains("take no writes", "full");

            small.getConfig().setMaxPageCount(100_000);
            await().until(() -> health(routes).isEmpty());
            assertThat(routes.ask("cache:totals", large, id("a"))).contains("'total':5,");
        }
        try (Routes routes = start(sheet)) {
            assertThat(routes.export("totals")).contains("'total':1}", "'total':5,");
        }
    }

    private static String health(Routes routes) {
        return HealthCheckHelper.invokeReadiness(routes.context, "full").stream()
                .flatMap(result -> result.getMessage().stream())
                .collect(Collectors.joining());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    @Tag("slow")
    void aSecondServerIsRefusedAndOneThatHasBeenDeposedServesNothing(boolean writesAtOnce) throws SQLException {
        try (Routes first = start(pairs())) {
            assertThatThrownBy(() -> start(pairs())).hasMessageContaining("another server or cluster is running");
            first.ask("cache:pairs", "{'k':1,'v':'first'}");

            sql("UPDATE cacheport_shards SET holder = 'as if it had been frozen'");
            try (Routes second = start(pairs())) {
                if (writesAtOnce) {
                    assertThatThrownBy(() -> first.ask("cache:pairs", "{'k':1,'v':'deposed'}"))
                            .hasMessageContaining("has taken this one's caches over");
                }
                await().until(() -> health(first).contains("taken"));
                assertThatThrownBy(() -> first.ask("cache:pairs", "{'k':1}")).hasMessageContaining("taken");
                second.ask("cache:pairs", "{'k':2,'v':'second'}");
            }
        }
        try (Routes routes = start(pairs())) {
            assertThat(routes.export("pairs")).isEqualTo("{'k':1,'v':'first'} {'k':2,'v':'second'}");
        }
    }

    @Test
    void manySendersAllCountAndTheDatabaseStaysAFewTimesTheTable() throws Exception {
        SheetBuilder sheet = totals().data("note", FieldType.STRING);
        try (Routes routes = start(sheet)) {
            IntStream.range(0, 1000)
                    .parallel()
                    .forEach(i -> routes.ask(
                            "cache:totals", "{'k':" + i % 10 + ",'amount':1,'note':'" + "x".repeat(50_000) + "'}"));
        }
        assertThat(Files.size(file()))
                .as("after 50 MB of writes to a table of 0.5 MB")
                .isLessThan(6 << 20);
        try (Routes routes = start(sheet)) {
            assertThat(routes.export("totals").split("'total':100,", -1)).hasSize(11);
        }
    }

    @Test
    void changesThatNoRouteHasTakenComeAfterARestartWithTheSameNumbers() {
        List<String> seen = new CopyOnWriteArrayList<>();
        try (Routes routes = start(
                pairs(),
                on -> on.from("cache:pairs:changes")
                        .errorHandler(on.noErrorHandler())
                        .process(exchange -> {
                            String rows = exchange.getMessage().getBody(String.class);
                            seen.add(rows);
                            if (rows.contains("updated")) {
                                throw new IllegalStateException("down");
                            }
                        }))) {
            routes.ask("cache:pairs", "{'k':1,'v':'a'}");
            await().until(() -> seen.size() == 1);
            routes.ask("cache:pairs", "{'k':1,'v':'b'}");
            await().until(() -> seen.size() > 1);
        }
        String failed = seen.get(1);
        seen.clear();
        Routes again = start(
                pairs(),
                on -> on.from("cache:pairs:changes")
                        .process(exchange -> seen.add(exchange.getMessage().getBody(String.class))));
        try (again) {
            await().untilAsserted(() -> assertThat(seen).containsExactly(failed));
        }
    }

    /**
     * The file is what the first release with persistence stored, and is never written anew: a change of the stored forms needs a
     * migration, and another file beside it.
     */
    @Test
    void aDatabaseOfVersion1Opens() throws IOException {
        SheetBuilder sheet = pairs().data("n", FieldType.INT)
                .version("n")
                .set("version.rememberDeletes", "P36000D")
                .threshold(4)
                .expireAfterWrite(Duration.ofDays(36000));
        Files.copy(Path.of("src/test/resources/tables-1.db"), file(), StandardCopyOption.REPLACE_EXISTING);
        List<String> changes = new CopyOnWriteArrayList<>();
        try (Routes routes = start(
                sheet,
                on -> on.from("cache:pairs:changes?typedReply=true")
                        .process(exchange -> exchange.getMessage()
                                .getBody(CacheReply.class)
                                .forEach(row -> changes.add(row.sequence() + " " + row.action()))))) {
            assertThat(routes.export("pairs"))
                    .matches(
                            "\\{'k':2,'v':'B','n':2} \\{'k':3,'v':'é','n':1,'\\$ttl':'PT\\d+H.*'} \\{'k':5,'v':'e','n':1}");
            await().untilAsserted(() -> assertThat(changes)
                    .containsExactly(
                            "1 added",
                            "2 cleared",
                            "3 added",
                            "4 added",
                            "5 added",
                            "6 added",
                            "7 evicted",
                            "8 added",
                            "9 updated",
                            "10 deleted"));
            assertThat(routes.ask(
                            "cache:pairs",
                            "{'k':4,'v':'d','n':1}{'k':5,'v':'e','n':1}{'k':2,'v':'B','n':2}",
                            id("after")))
                    .contains("'added'", "'updated'");
            assertThat(routes.ask("cache:pairs:delete", "{'k':8,'n':5}", id("before")))
                    .contains("missed");
            assertThat(routes.ask("cache:pairs", "{'k':8,'v':'x','n':4}{'k':4,'v':'x','n':6}"))
                    .doesNotContain("added");
        }
    }

    @Test
    void theTimeOfTheLastClearOutlastsARestartWithAnotherSheet() {
        Instant cleared;
        try (Routes routes = start(pairs())) {
            routes.ask("cache:pairs:clear", "");
            cleared = routes.component.cache("pairs").lastCleared();
        }
        try (Routes routes = start(pairs().threshold(7))) {
            Cache cache = routes.component.cache("pairs");

            assertThat(cache.lastCleared()).isNotNull().isEqualTo(cleared);
            assertThat(cache.servers()).extracting(ServerStatus::cause).containsExactly(ServerStatus.Cause.STARTUP);
        }
    }

    @Test
    void aClearDeletesTheEntriesFromTheDatabase() throws SQLException {
        try (Routes routes = start(pairs())) {
            routes.ask("cache:pairs:replace", "{'k':1,'v':'" + "x".repeat(100_000) + "'}");
            routes.ask("cache:pairs:clear", "");
        }
        assertThat(Integer.parseInt(sql("SELECT SUM(LENGTH(content)) FROM cacheport_checkpoints")))
                .isLessThan(1000);
    }
}
