package io.cacheport.camel;

import static io.cacheport.sheet.FieldType.INT;
import static io.cacheport.sheet.FieldType.LONG;
import static io.cacheport.sheet.FieldType.STRING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.sheet.SheetException;
import io.cacheport.sheet.Threshold;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.io.TempDir;

/** One server, whose caches get other sheets while it runs. Each test has a cache of its own. */
class RunningSheetChangeTest {
    private static final String THREE = "{'k':1,'a':'x'}{'k':2,'a':'y'}{'k':3,'a':'y'}";

    private static Routes routes;

    private String name;
    private String uri;

    @BeforeAll
    static void start(@TempDir Path folder) {
        routes = Routes.stored(Routes.sqlite(folder.resolve("tables.db")), null, none -> {});
    }

    @AfterAll
    static void stop() {
        routes.close();
    }

    @BeforeEach
    void name(TestInfo test) {
        name = "c" + Integer.toHexString(test.getDisplayName().hashCode());
        uri = "cache:" + name;
    }

    private SheetBuilder keyed() {
        return Sheet.named(name).key("k", INT);
    }

    private SheetBuilder pairs() {
        return keyed().data("a", STRING);
    }

    private void put(SheetBuilder sheet, String... entries) {
        routes.component.addSheet(sheet.build());
        for (String message : entries) {
            routes.ask(uri + ":put", message);
        }
    }

    private void assertRefused(SheetBuilder sheet, String... reasons) {
        Sheet before = routes.component.cache(name).sheet();
        String entries = routes.export(name);

        assertThatThrownBy(() -> routes.component.preview(sheet.build())).hasMessageContainingAll(reasons);
        assertThatThrownBy(() -> put(sheet)).isInstanceOf(SheetException.class).hasMessageContainingAll(reasons);

        assertThat(routes.component.cache(name).sheetInForce()).isEqualTo(before);
        assertThat(routes.export(name)).isEqualTo(entries);
    }

    @Test
    void aNewFormulaCheckAndIndexHoldFromTheNextMessage() {
        put(pairs().data("n", INT), "{'k':1,'a':'x','n':1}");

        put(pairs().index().data("n", INT).computed("twice", INT, "2 * n").check("n < 9", "too many"));

        assertThat(routes.ask(uri, "{'k':2,'n':4}")).contains("'twice':8");
        assertThat(routes.ask(uri + ":lookup", "{'$where':{'a':'x'}}")).contains("'k':1");
        assertThatThrownBy(() -> routes.ask(uri, "{'k':1,'n':9}")).hasMessageContaining("too many");
    }

    @Test
    void aNewKeyFieldTakesItsIfEmptyAndADataFieldMayJoinTheKey() {
        put(pairs(), THREE);
        assertRefused(pairs().key("site", STRING), "no value for the key field \"site\"", "ifEmpty");

        routes.component.addSheet(Sheet.parse(Routes.json("{'name':'" + name + "','shards':3,'fields':["
                + "{'name':'k','type':'int','key':true},{'name':'a','type':'string'},"
                + "{'name':'site','type':'string','key':true,'ifEmpty':'main'}]}")));
        assertThat(routes.ask(uri, "{'k':2,'site':'main'}")).contains("found", "'a':'y'");

        put(keyed().key("a", STRING).data("site", STRING));
        assertThat(routes.ask(uri, "{'k':3,'a':'y'}")).contains("found", "'site':'main'");
        assertThat(routes.size(name)).isEqualTo(3);
    }

    @Test
    void twoEntriesThatWouldGetOneKeyOrOneUniqueValueRefuseTheChange() {
        put(pairs().shards(4), THREE);

        assertRefused(Sheet.named(name).data("k", INT).key("a", STRING).shards(4), "would get the key a=\"y\"");
        assertRefused(pairs().unique(), "two stored entries have a=\"y\"");
    }

    @Test
    void theOrderOfRemovalAndTheTimesOfExpiryAreKept() {
        Duration life = Duration.ofHours(1000);
        put(pairs().threshold(3, Threshold.Remove.LEAST_RECENTLY_UPDATED).expireAfterWrite(life), THREE);
        routes.ask(uri, "{'k':3,'a':'z','$ttl':'PT500H'}{'k':1,'a':'z'}");

        put(Sheet.named(name)
                .data("b", STRING)
                .key("k", LONG)
                .migrateRename("a", "b")
                .threshold(3, Threshold.Remove.LEAST_RECENTLY_UPDATED)
                .expireAfterWrite(life));

        assertThat(routes.export(name)).matches("\\{'b':'y','k':2} \\{'b':'z','k':3,'\\$ttl':'PT(499H59|500H).*'k':1}");
    }

    @Test
    void aRepeatFromBeforeAChangeOfKeyAndShardsCountsOnceAlsoInASplit() {
        SheetBuilder before =
                keyed().data("site", STRING).data("n", INT).computed("sum", INT, "COALESCE(_cacheValue, 0) + n");
        put(before);
        routes.add(
                on -> on.from("direct:" + name).split(on.body().tokenize(";")).to(uri));
        String parts = "{'k':1,'site':'s','n':1};{'k':2,'site':'s','n':1};{'k':1,'site':'s','n':1}";
        Runnable send = () -> {
            routes.ask("direct:" + name, parts, Map.of(CacheConstants.REQUEST_ID, "split"));
            routes.ask(uri, "{'k':1,'site':'s','n':10}", Map.of(CacheConstants.REQUEST_ID, "whole"));
        };
        send.run();

        put(keyed().key("site", STRING).data("n", INT).computed("sum", INT, "COALESCE(_cacheValue, 0) + n"));
        send.run();

        assertThat(routes.export(name)).contains("'sum':12", "'sum':1}");
    }

    @Test
    void undeliveredChangesMoveWithTheirEntriesInTheirOrder() {
        put(pairs().shards(2));
        List<String> seen = new CopyOnWriteArrayList<>();
        routes.add(on -> on.from(uri + ":changes?typedReply=true")
                .routeId(name)
                .process(exchange -> exchange.getMessage()
                        .getBody(CacheReply.class)
                        .forEach(row -> seen.add(
                                row.entry().get("k") + "=" + row.entry().get("b")))));
        suspend(name);
        String all =
                IntStream.range(0, 20).mapToObj(k -> "{'k':" + k + ",'a':'1'}").collect(Collectors.joining());
        put(pairs().shards(2), all, all.replace("'1'", "'2'"));

        put(keyed().data("b", STRING).migrateRename("a", "b").shards(5), all.replace("'a':'1'", "'b':'3'"));
        resume(name);

        await().until(() -> seen.size() == 60);
        for (int k = 0; k < 20; k++) {
            String key = k + "=";
            assertThat(seen).filteredOn(row -> row.startsWith(key)).containsExactly(key + 1, key + 2, key + 3);
        }
    }

    private static void suspend(String route) {
        try {
            routes.context.getRouteController().suspendRoute(route);
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }

    private static void resume(String route) {
        try {
            routes.context.getRouteController().resumeRoute(route);
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }

    @Test
    void aPreviewSaysWhatWouldHappenAndChangesNothing() {
        put(pairs(), THREE);
        Sheet next = keyed().migrateDrop("a").threshold(1).migrateEvict().build();

        assertThat(routes.component.preview(next).changes())
                .contains(
                        "the field \"a\" is taken out",
                        "leaving out \"a\" would delete 3 stored values, such as that of k=\"1\"",
                        "a threshold of 1 would remove 2 stored entries, such as that of k=\"1\"");
        assertThat(routes.component.preview(pairs().build()).changes()).isEmpty();
        assertThat(routes.export(name)).isEqualTo(THREE.replace("}{", "} {"));
    }

    @Test
    void aRouteThatTheSheetWouldBreakRefusesItUntilTheRouteIsRemoved() throws Exception {
        put(pairs(), THREE);
        routes.add(on -> on.from("direct:" + name).routeId(name).to(uri + ":get?key=${body}&field=a"));
        SheetBuilder renamed = keyed().data("b", STRING).migrateRename("a", "b");

        assertRefused(renamed, "a route would break", "field=a");
        routes.component.cache(name);
        assertThatThrownBy(() -> routes.component.removeCache(name)).hasMessageContaining("a route uses it");

        routes.context.getRouteController().stopRoute(name);
        routes.context.removeRoute(name);
        put(renamed);
        assertThat(routes.ask(uri, "{'k':1}")).contains("'b':'x'");
    }

    @Test
    void aFormulaIsRefusedWhileAFailureHandlerDoesNotSayWhetherItUndoes() {
        put(pairs().data("n", INT));
        routes.add(on -> on.from("direct:" + name)
                .doTry()
                .to(uri)
                .doCatch(IOException.class)
                .to(uri + ":put"));

        assertRefused(pairs().data("n", INT).computed("sum", INT, "COALESCE(_cacheValue, 0) + n"), "undo=true");
    }

    @Test
    void aCacheIsRemovedOnlyIfItsEntriesAreKeptElsewhereAndComesBackWithThem() {
        put(pairs(), THREE);
        assertThatThrownBy(() -> routes.component.removeCache(name)).hasMessageContaining("3 entries are kept nowhere");

        put(pairs().persist().shards(3));
        routes.component.removeCache(name);
        assertThatThrownBy(() -> routes.component.cache(name)).hasMessageContaining("has no sheet");

        put(pairs().persist());
        assertThat(routes.size(name)).isEqualTo(3);
    }

    @Test
    void aTableLeavesItsDatabaseOnlyWhenAskedAndWhatItLeftThereNeverComesBack() {
        put(pairs().persist().shards(2), THREE);
        assertRefused(pairs().shards(2), "without \"persist\"", "3 stored entries");

        put(pairs().shards(2).migrateEvict());
        assertThat(routes.size(name)).isEqualTo(3);
        put(pairs().persist().shards(2));
        put(pairs().shards(2).migrateEvict());
        routes.ask(uri + ":clear", "");
        routes.component.removeCache(name);

        put(pairs().persist().shards(2), "{'k':9,'a':'new'}");
        routes.component.removeCache(name);
        put(pairs().persist().shards(2));
        assertThat(routes.export(name)).isEqualTo("{'k':9,'a':'new'}");
    }

    @Test
    void aRunningTableDoesNotOverwriteWhatWasStoredUnderItsName() {
        put(pairs().persist(), THREE);
        routes.component.removeCache(name);
        put(pairs());

        assertRefused(pairs().persist(), "the database still has this cache");
    }

    @Test
    void documentsMoveIntoTheDatabaseAndOutOfItWhileTheyAreServed() {
        SheetBuilder documents = Sheet.named(name).kind(Sheet.Kind.DOCUMENTS);
        String large = "x".repeat(700_000);
        put(documents);
        routes.ask(uri + ":save?key=a", large);

        put(documents.persist());
        routes.ask(uri + ":save?key=b", "later");
        routes.component.removeCache(name);
        put(documents);
        put(documents.set("persist", false).migrateEvict());

        assertThat(routes.ask(uri + ":read?key=a", "")).isEqualTo(large);
        assertThat(routes.ask(uri + ":read?key=b", "")).isEqualTo("later");
    }

    @Test
    void documentsGetAnotherExpiryAndNoCacheAnotherKind() {
        SheetBuilder documents = Sheet.named(name).kind(Sheet.Kind.DOCUMENTS);
        put(documents);
        routes.ask(uri + ":save?key=a", "text");
        List<Cache> told = new CopyOnWriteArrayList<>();
        routes.component.onSheetChange(told::add);

        assertThatThrownBy(() -> put(pairs())).hasMessageContaining("kind is table here");
        assertThatThrownBy(() -> put(documents.expireAfterWrite(Duration.ofDays(9))))
                .hasMessageContaining("would remove 1 stored entry");
        put(documents.migrateEvict());

        assertThat(routes.component.cache(name).sheet()).isEqualTo(documents.build());
        assertThat(routes.ask(uri + ":read?key=a", "")).isEqualTo("text");
        await().until(() -> told.contains(routes.component.cache(name)));
    }
}
