package io.cacheport.camel;

import static io.cacheport.camel.Routes.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.cacheport.format.Format;
import io.cacheport.format.common.Body;
import io.cacheport.format.objects.JavaObjects;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Fault;
import io.cacheport.table.request.Intent;
import io.cacheport.table.request.RequestBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Entries whose names are not the sheet's are refused, where they would wipe values or store none. */
class RenamedColumnsTest {
    private static final String CODE = "{'name':'code','type':'string','key':true}";
    private static final String RATES = CODE + ",{'name':'rate','type':'int'},{'name':'bank','type':'string'}";
    private static final String AREA = "{'name':'area','type':'string','key':true,'ifEmpty':'-'";
    private static final String USD = "{'code':'USD','rate':1,'bank':'Fed'}";

    record Quote(String code, int value, String issuer) {}

    record HalfRenamed(String code, int value, String bank) {}

    @AutoClose
    private static final Routes routes = new Routes(
            sheet("one", RATES, ""),
            sheet("four", RATES, ",'shards':4"),
            sheet("lax", RATES, ",'input':{'otherFields':'ignore'}"),
            sheet("deep", CODE + ",{'name':'rate','type':'int','from':'quote/mid'}", ""),
            sheet("list", CODE, ""),
            sheet("areas", RATES + "," + AREA + "}", ""),
            sheet("anywhere", RATES + "," + AREA + ",'optional':true}", ""),
            sheet("totals", CODE + ",{'name':'n','type':'int'},{'name':'twice','type':'int','compute':'n * 2'}", ""));

    private static Sheet sheet(String name, String fields, String more) {
        return Sheet.parse(json("{'name':'" + name + "','fields':[" + fields + "]" + more + "}"));
    }

    private static Exception send(String uri, Object body) {
        String text = body instanceof String given ? given : "{";
        String option = text.startsWith("<r>") ? "?records=/r/e" : text.startsWith("code") ? "?format=csv" : "";
        return routes.send("cache:" + uri + option, body instanceof String ? json(text) : body, Map.of())
                .getException();
    }

    private static void assertMissingData(Exception thrown, String... words) {
        assertThat(thrown).isInstanceOf(CacheRejectedException.class).hasMessageContainingAll(words);
        assertThat(((CacheRejectedException) thrown).faults())
                .extracting(Fault::code)
                .containsOnly(Fault.Code.MISSING_DATA);
    }

    @BeforeEach
    void fill() {
        Stream.of("one", "four", "lax").forEach(cache -> routes.ask("cache:" + cache + ":replace", USD));
    }

    static Stream<Object> withOtherNames() {
        return Stream.of(
                "code,value,issuer\nUSD,2,x\n",
                "[{'code':'USD','value':2,'issuer':'x'},{'code':'CHF'}]",
                "<r><e code='USD'><value>2</value><issuer>x</issuer></e></r>",
                "<Cache><CacheEntry><Keys><code>USD</code></Keys><Data><value>2</value><issuer/></Data></CacheEntry></Cache>",
                List.of(Map.of("code", "USD", "value", 2, "issuer", "x")),
                List.of(new Quote("USD", 2, "x")));
    }

    @ParameterizedTest
    @MethodSource("withOtherNames")
    void entriesThatGiveNoDataFieldButHaveOtherNamesAreRefused(Object body) {
        for (String cache : List.of("one", "four", "lax")) {
            for (String port : List.of(":put", ":replace")) {
                assertMissingData(send(cache + port, body), "\"rate\"", "\"value\"", "\"issuer\"", "\"optional\"");
                assertThat(routes.export(cache)).isEqualTo(USD);
            }
        }
        assertThat(send("list:replace", body)).isNull();
    }

    static Stream<Object> withOneColumnAmiss() {
        return Stream.of(
                "code,value,bank\nUSD,2,x\n",
                "code,bank\nUSD,x\n",
                "[{'code':'USD','value':2,'bank':'x'}]",
                "<r><e code='USD'><value>2</value><bank>x</bank></e></r>",
                "<Cache><CacheEntry><Keys><code>USD</code></Keys><Data><value>2</value><bank>x</bank></Data></CacheEntry></Cache>",
                List.of(Map.of("code", "USD", "value", 2, "bank", "x")),
                List.of(new HalfRenamed("USD", 2, "x")));
    }

    @ParameterizedTest
    @MethodSource("withOneColumnAmiss")
    void aWholeTableNeedsEveryColumnAndAPutDoesNot(Object body) {
        for (String cache : List.of("one", "four")) {
            assertMissingData(send(cache + ":replace", body), "\"rate\"");
            assertThat(routes.export(cache)).isEqualTo(USD);

            assertThat(send(cache + ":put", body)).isNull();
            assertThat(routes.export(cache)).isEqualTo("{'code':'USD','rate':1,'bank':'x'}");
        }
    }

    @Test
    void aNameThatChangesInsideAPathCountsToo() throws IOException {
        String renamed = "{'code':'USD','quote':{'middle':2}}";
        for (Object body : List.of(
                renamed,
                JavaObjects.of(json(renamed)),
                "<r><e><code>USD</code><quote><middle>2</middle></quote></e></r>")) {
            assertMissingData(send("deep:replace", body), "\"rate\"", "\"middle\"");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'code':'USD'}",
                "code\nUSD\n",
                "{'code':'USD','rate':null,'note':1}",
                "{'code':'USD','$unset':['rate'],'note':1}",
                "{'code':'USD','$delete':true,'note':1}",
                "code,$delete,note\nUSD,true,1\n",
                "[{'code':'CHF','note':1},{'code':'USD','rate':2}]"
            })
    void aPutMayGiveKeysAloneNullsAndDeletes(String body) {
        assertThat(send("one:put", body)).isNull();
    }

    @ParameterizedTest
    @ValueSource(strings = {"{'code':'USD'}", "{'code':'USD','bank':'Fed'}"})
    void anExportRestoresThoughNoEntryHasSomeField(String entry) throws IOException {
        routes.ask("cache:one:replace", entry);
        String export = routes.export("one");

        for (Object body : List.of(export, JavaObjects.of(json(export)))) {
            assertThat(send("four:replace", body)).isNull();
            assertThat(routes.export("four")).isEqualTo(export).startsWith(entry.replace("}", ""));
        }
    }

    @Test
    void aRenamedKeyColumnIsNotTakenForEmptyCells() {
        String renamed = "code,rate,bank,zone\nUSD,1,Fed,US\n";
        for (String port : List.of(":replace", ":put")) {
            assertThat(send("areas" + port, renamed)).hasMessageContainingAll("\"area\"", "\"zone\"");
            assertThat(send("areas" + port, "code,rate,bank\nUSD,1,Fed\n")).isNull();
            assertThat(send("anywhere" + port, renamed)).isNull();
        }
    }

    @Test
    void aRenamedKeyMemberOfAWholeTableIsNotTakenForEmptyValues() {
        String renamed = "{'code':'USD','rate':1,'bank':'Fed','zone':'US'}";

        assertThat(send("areas:replace", renamed)).hasMessageContainingAll("\"area\"", "\"zone\"");
        assertThat(send("areas:replace", USD)).isNull();
        assertThat(send("areas:put", renamed)).isNull();
        assertThat(send("anywhere:replace", renamed)).isNull();
    }

    @Test
    void aWholeTableWithOtherNamesNeedsEachFieldInJustOneEntry() {
        assertThat(send("one:replace", "[{'code':'CHF','bank':null,'note':1},{'code':'USD','rate':2}]"))
                .isNull();
        assertThat(routes.export("one")).contains("'CHF'", "{'code':'USD','rate':2}");
    }

    @Test
    void aRecordOfATopicIsNoWholeTableAndMayLeaveAFieldOut() throws IOException {
        Sheet rates = sheet("rates", RATES, "");
        String value = json("{'code':'USD','rate':2,'note':1}");

        assertThat(Format.JSON
                        .open(rates, new Body.Text(value))
                        .read(new RequestBuilder(rates, Intent.REPLACE))
                        .steps())
                .hasSize(1);
        assertThat(new JavaObjects(new ObjectMapper())
                        .read(rates, JavaObjects.of(value), Intent.REPLACE)
                        .steps())
                .hasSize(1);
    }

    @Test
    void aComputedFieldNeedsNoColumn() {
        assertThat(send("totals:replace", "code,n,note\nA,1,x\n")).isNull();
    }

    @Test
    void aLargeSourceWhoseNamesChangeLeavesTheOldTable(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("rates.json"), json(USD));
        try (Routes own = new Routes(sheet("rates", RATES, ",'shards':4,'source':{'uri':'file:" + file + "'}"))) {
            Path next = Files.writeString(
                    folder.resolve("next"),
                    IntStream.range(0, 30_000)
                            .mapToObj(code -> json("{'code':'" + code + "','value':1}\n"))
                            .collect(Collectors.joining()));
            Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);

            assertThatThrownBy(() -> own.ask("cache:rates:refresh", "")).hasStackTraceContaining("\"value\"");
            assertThat(own.export("rates")).isEqualTo(USD);
        }
    }

    @Test
    void aQueryNeedsEveryColumnButThoseThatAreOptional() throws SQLException {
        JdbcDataSource database = new JdbcDataSource();
        database.setURL("jdbc:h2:mem:renamed");
        String fields = RATES + ",{'name':'note','type':'string','optional':true}";
        try (Connection connection = database.getConnection();
                Statement sql = connection.createStatement()) {
            sql.execute("CREATE TABLE rates AS SELECT 'USD' code, 1 rate, 'Fed' bank");
            try (Routes own = Routes.with(
                    context -> context.getRegistry().bind("db", database),
                    sheet("rates", fields, ",'source':{'uri':'sql:SELECT * FROM rates?dataSource=#db'}"))) {
                sql.execute("ALTER TABLE rates RENAME COLUMN rate TO mid");
                assertThatThrownBy(() -> own.ask("cache:rates:refresh", ""))
                        .hasStackTraceContaining("\"rate\"")
                        .hasStackTraceContaining("\"MID\"");

                sql.execute("ALTER TABLE rates DROP COLUMN mid");
                assertThatThrownBy(() -> own.ask("cache:rates:refresh", "")).hasStackTraceContaining("\"rate\"");
                assertThat(own.export("rates")).isEqualTo(USD);
            }
        }
    }

    @Test
    void aTableThatWasStoredWithAPathInAnotherSpellingOpens(@TempDir Path folder) {
        var database = Routes.sqlite(folder.resolve("tables.db"));
        Sheet mended = sheet("rates", RATES.replace("'int'", "'int','from':'quote/mid'"), ",'persist':true");
        Sheet earlier = Sheet.stored(mended.toJson().replace("quote/mid", "$.quote[*].mid"));
        try (Routes own = Routes.stored(database, null, none -> {}, earlier)) {
            own.ask("cache:rates", USD);
        }
        try (Routes own = Routes.stored(database, null, none -> {}, mended)) {
            assertThat(own.export("rates")).isEqualTo(USD);
        }
    }

    @Test
    void aStoredTableTakesASheetInWhichAFieldHasBecomeOptional(@TempDir Path folder) {
        var database = Routes.sqlite(folder.resolve("tables.db"));
        try (Routes own = Routes.stored(database, null, none -> {}, sheet("rates", RATES, ",'persist':true"))) {
            own.ask("cache:rates", USD);
        }
        String fields = RATES.replace("'int'", "'int','optional':true");
        try (Routes own = Routes.stored(database, null, none -> {}, sheet("rates", fields, ",'persist':true"))) {
            assertThat(own.export("rates")).isEqualTo(USD);
            own.ask("cache:rates:replace?format=csv", "code,bank\nCHF,SNB\n");
            assertThat(own.export("rates")).isEqualTo("{'code':'CHF','bank':'SNB'}");
        }
    }
}
