package io.cacheport.camel;

import static io.cacheport.sheet.FieldType.DATE;
import static io.cacheport.sheet.FieldType.DECIMAL;
import static io.cacheport.sheet.FieldType.FLOAT;
import static io.cacheport.sheet.FieldType.INT;
import static io.cacheport.sheet.FieldType.LONG;
import static io.cacheport.sheet.FieldType.STRING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.sheet.Threshold;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.camel.builder.LambdaRouteBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A table in SQLite that one server starts with another sheet. */
class ChangedSheetTest {
    private static final String THREE = "{'k':1,'a':'x'}{'k':2,'a':'y'}{'k':3}";

    @TempDir
    private Path folder;

    private static SheetBuilder keyed(String name) {
        return Sheet.named(name).key("k", INT).persist();
    }

    private static SheetBuilder with(String... fields) {
        SheetBuilder sheet = keyed("t");
        Stream.of(fields).forEach(field -> sheet.data(field, STRING));
        return sheet;
    }

    private Path file() {
        return folder.resolve("tables.db");
    }

    private Routes start(LambdaRouteBuilder routes, SheetBuilder... sheets) {
        Sheet[] built = Stream.of(sheets).map(SheetBuilder::build).toArray(Sheet[]::new);
        return Routes.stored(Routes.sqlite(file()), null, routes, built);
    }

    private Routes start(SheetBuilder... sheets) {
        return start(none -> {}, sheets);
    }

    /** Starts with a sheet, puts some entries, and returns all that the table then has. */
    private String run(SheetBuilder sheet, String... puts) {
        try (Routes routes = start(sheet)) {
            Stream.of(puts).forEach(entries -> routes.ask("cache:t:put", entries));
            return routes.export("t");
        }
    }

    private void assertRefused(SheetBuilder sheet, String... reasons) {
        assertThatThrownBy(() -> start(sheet).close()).hasMessageContainingAll(reasons);
    }

    @Test
    void aFieldGoesOnlyIfItHasNoValuesOrTheSheetDropsIt() {
        run(with("a", "empty"), THREE);

        assertRefused(with("b"), "leaving out \"a\" would delete 2 stored values", "k=\"1\"", "\"drop\": [\"a\"]");
        assertThat(run(with("a"))).isEqualTo("{'k':1,'a':'x'} {'k':2,'a':'y'} {'k':3,'$unset':['a']}");
        assertThat(run(with("b").migrateDrop("a"))).contains("'k':2").doesNotContain("'x'", "'y'");
    }

    @Test
    void theMostUsedEntriesOutlastScansRestartsAndOtherShards() {
        String favourites = "{'k':1}{'k':2}{'k':3}";
        run(with("a"), favourites);
        for (int start : new int[] {1, 2, 3}) {
            int shards = start < 3 ? 2 : 4;
            SheetBuilder sheet = with("a").shards(shards);
            try (Routes routes = start(sheet.threshold(20 * shards, Threshold.Remove.LEAST_FREQUENTLY_ACCESSED))) {
                assertThat(routes.ask("cache:t", favourites.repeat(20))).doesNotContain("missed");
                // The condition has the shards hold their keys first, and so choose what to evict in a rehearsal.
                routes.ask(
                        "cache:t",
                        IntStream.range(100, 300)
                                .mapToObj(k -> "{'k':" + (k + 1000 * start) + ",'a':'x','$if':'absent'}")
                                .collect(Collectors.joining()));
                assertThat(routes.size("t")).isEqualTo(20L * shards);
                assertThat(routes.ask("cache:t", favourites)).doesNotContain("missed");
            }
        }
    }

    @Test
    void aDropThatStaysInTheSheetSparesAFieldThatComesBack() {
        run(with("a"), "{'k':1,'a':'old'}");
        run(with().migrateDrop("a"));
        run(with("a").migrateDrop("a"), "{'k':1,'a':'new'}");

        assertRefused(with().migrateDrop("a"), "1 stored value,", "used up");
        assertThat(run(with("a", "b").migrateDrop("a"))).isEqualTo("{'k':1,'a':'new'}");
    }

    @Test
    void aRenameIsAppliedOnceSoItsOldNameCanBeUsedAgain() {
        run(with("a"), "{'k':1,'a':'x'}");
        run(with("b", "a").migrateRename("a", "b"), "{'k':1,'a':'y'}");

        assertThat(run(with("b", "a", "c").migrateRename("a", "b"))).isEqualTo("{'k':1,'b':'x','a':'y'}");
    }

    @Test
    void twoNamesAreSwappedOnce() {
        run(with("a", "b"), "{'k':1,'a':'x','b':'y'}");
        SheetBuilder swapped = with("a", "b").migrateRename("a", "b").migrateRename("b", "a");

        assertThat(run(swapped)).isEqualTo("{'k':1,'a':'y','b':'x'}");
        assertThat(run(swapped.threshold(5))).isEqualTo("{'k':1,'a':'y','b':'x'}");
    }

    @Test
    void aRenameThatWouldOverwriteValuesOrLeadsNowhereIsRefused() {
        run(with("a", "b"), "{'k':1,'a':'x','b':'y'}");

        assertRefused(with("b").migrateRename("a", "b"), "\"b\" would delete 1 stored value");
        assertRefused(with("b", "c").migrateRename("a", "typo"), "\"a\" would delete 1 stored value");
        assertThat(run(with("b").migrateRename("a", "b").migrateDrop("b"))).isEqualTo("{'k':1,'b':'x'}");
    }

    @Test
    void undeliveredChangesRememberedDeletesAndRequestIdsFollowARename() {
        Map<String, Object> id = Map.of(CacheConstants.REQUEST_ID, "once");
        LambdaRouteBuilder down = on ->
                on.from("cache:t:changes").errorHandler(on.noErrorHandler()).throwException(new IOException("down"));
        try (Routes routes = start(down, with("a").data("n", INT).version("n"))) {
            routes.ask("cache:t", "{'k':1,'a':'x','n':1}", id);
            routes.ask("cache:t:delete", "{'k':1,'n':5}");
        }
        assertRefused(with().data("n", INT).version("n"), "leaving out \"a\" would delete");

        SheetBuilder renamed = Sheet.named("t")
                .data("seq", LONG)
                .data("b", STRING)
                .key("id", INT)
                .version("seq")
                .persist()
                .migrateRename("k", "id")
                .migrateRename("a", "b")
                .migrateRename("n", "seq");
        List<String> seen = new CopyOnWriteArrayList<>();
        LambdaRouteBuilder up = on -> on.from("cache:t:changes")
                .process(exchange -> seen.add(exchange.getMessage().getBody(String.class)));
        try (Routes routes = start(up, renamed)) {
            await().untilAsserted(
                            () -> assertThat(String.join("", seen)).contains(Routes.json("'seq':1,'b':'x','id':1")));
            assertThat(routes.ask("cache:t", "{'id':1,'b':'late','seq':4}")).contains("stale");
            assertThat(routes.send("cache:t", Routes.json("{'id':1,'b':'x','seq':1}"), id)
                            .getMessage()
                            .getHeaders())
                    .containsEntry(CacheConstants.REPEAT, true);
        }
    }

    @Test
    void aNewTypeConvertsEveryValueExactlyOrIsRefused() {
        run(with("a"), "{'k':1,'a':'7'}{'k':2,'a':'16777217'}");

        assertRefused(with().data("a", DATE), "\"a\" can't become date", "\"7\" of k=\"1\"");
        assertThat(run(with().data("a", INT))).isEqualTo("{'k':1,'a':7} {'k':2,'a':16777217}");
        assertRefused(with().data("a", FLOAT), "\"16777217\" of k=\"2\"");
        run(with("a"), "{'k':3,'a':' '}");
        assertRefused(with().data("a", INT), "k=\"3\"", "would be empty");
        run(with("a", "b"), "{'k':1,'b':'2027-01-31T09:30:00Z'}");
        assertRefused(with("a").data("b", DATE), "2027-01-31T09:30:00Z");
    }

    @ParameterizedTest
    @CsvSource({
        "STRING, '\"01234\"', INT,",
        "STRING, '\"+4930123\"', LONG,",
        "STRING, '\"yes\"', BOOLEAN,",
        "LONG, 1700000000123, DATE, epoch-millis"
    })
    void aValueThatWouldNotConvertBackRefusesItsNewType(FieldType from, String json, FieldType to, String format) {
        String entry = "{'k':1,'a':" + json.replace('"', '\'') + "}";
        run(with().data("a", from), entry);
        SheetBuilder changed = with().data("a", to);

        assertRefused(format == null ? changed : changed.format(format), json.replace("\"", ""), "convert back");
        assertThat(run(with().data("a", from))).isEqualTo(entry);
    }

    @Test
    void aNumberConvertsToAnEqualOneHoweverThatIsWritten() {
        run(with().data("a", DECIMAL), "{'k':1,'a':7.00}");

        assertThat(run(with().data("a", FLOAT))).isEqualTo("{'k':1,'a':7.0}");
        assertThat(run(with().data("a", INT))).isEqualTo("{'k':1,'a':7}");
    }

    @Test
    void aLowerThresholdRemovesEntriesOnlyWhenTheSheetAsksAndOnlyOnce() {
        run(with("a"), THREE);

        assertRefused(with("a").threshold(1), "would remove 2 stored entries", "k=\"1\"", "\"evict\": true");
        assertRefused(with("a").threshold(2, Threshold.Remove.ALL), "would remove 3 stored entries");
        assertThat(run(with("a").threshold(3))).contains("'k':1");
        assertThat(run(with("a").threshold(2).migrateEvict())).isEqualTo("{'k':2,'a':'y'} {'k':3,'$unset':['a']}");
        assertRefused(with("a").threshold(1).migrateEvict(), "1 stored entry,", "used up");
    }

    @Test
    void aNewExpiryOrOneThatEndsEntriesAtOnceMustBeAskedFor() {
        run(with("a"), THREE);
        assertRefused(with("a").expireAfterWrite(Duration.ofHours(2)), "expiry would remove 3 stored entries");
        assertRefused(with("a").expireAfterAccess(Duration.ofHours(2)), "expiry would remove 3 stored entries");

        run(with("a").expireAfterWrite(Duration.ofHours(2)).migrateEvict());
        assertThat(run(with("a").expireAfterWrite(Duration.ofHours(1)))).contains("'k':1");
        assertRefused(with("a").expireAfterWrite(Duration.ofMillis(1)), "expiry would remove 3 stored entries");
    }

    @Test
    void aStartThatIsRefusedForOneShardOfItsLastSheetHasChangedNoTable() {
        try (Routes routes = start(
                keyed("first").data("a", STRING),
                keyed("second").data("a", STRING),
                with("a").shards(8))) {
            routes.ask("cache:first:put", THREE);
            routes.ask("cache:second:put", THREE);
            routes.ask("cache:t:put", "{'k':1,'a':'x'}");
        }

        assertThatThrownBy(() -> start(
                                keyed("first").migrateDrop("a"),
                                keyed("fresh"),
                                keyed("second").data("a", STRING).threshold(1).migrateEvict(),
                                with().data("a", INT).shards(8))
                        .close())
                .hasMessageContaining("int");
        try (Routes routes =
                start(keyed("first").data("a", STRING), keyed("second").data("a", STRING))) {
            assertThat(routes.export("first")).contains("'a':'x'").isEqualTo(routes.export("second"));
        }
    }
}
