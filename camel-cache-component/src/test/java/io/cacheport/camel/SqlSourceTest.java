package io.cacheport.camel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TimeZone;
import java.util.UUID;
import javax.sql.DataSource;
import org.apache.camel.CamelContext;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.impl.DefaultCamelContext;
import org.apache.commons.lang3.SerializationUtils;
import org.h2.jdbcx.JdbcDataSource;
import org.h2.util.DateTimeUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.LinkedCaseInsensitiveMap;
import org.springframework.util.ReflectionUtils;

class SqlSourceTest {
    private final TimeZone usual = TimeZone.getDefault();

    @AfterEach
    void restoreTheZone() {
        moveTo(usual);
    }

    private static void moveTo(TimeZone zone) {
        TimeZone.setDefault(zone);
        DateTimeUtils.resetCalendar();
    }

    private static DataSource h2() {
        JdbcDataSource database = new JdbcDataSource();
        database.setURL("jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1");
        return database;
    }

    private static Routes on(DataSource database) {
        return Routes.with(context -> context.getRegistry().bind("database", database));
    }

    private static String load(Routes routes, SheetBuilder builder) {
        Sheet sheet = builder.build();
        routes.component.addSheet(sheet);
        routes.ask("cache:" + sheet.name() + ":refresh", "");
        return routes.export(sheet.name()).replace(",'$unset':[]", "");
    }

    private static SheetBuilder list(String uri) {
        return Sheet.named("list" + Integer.toUnsignedString(uri.hashCode()))
                .key("k", FieldType.STRING)
                .source(uri);
    }

    @Test
    void aQueryRunsAsItIsWritten(@TempDir Path folder) throws Exception {
        try (Routes routes = on(h2())) {
            for (String text : List.of(
                    "#ff0000",
                    "50%25 + 5%",
                    "a&b",
                    "why?",
                    "/x?a=b&c=d",
                    "RAW(x)",
                    "a  b",
                    ":#id",
                    "{ {1,2},{3,4} }")) {
                assertThat(load(routes, list("sql:SELECT '" + text + "' AS k"))).isEqualTo("{'k':'" + text + "'}");
            }
            String like = "SELECT * FROM (VALUES 'in 2026', 'at 26') t(k) -- which?\nWHERE k LIKE '%2026%'";
            Path file = Files.writeString(folder.resolve("query.sql"), like);
            for (String uri : List.of("sql:" + like, "sql:" + like + "?dataSource=#database", "sql:file:" + file)) {
                assertThat(load(routes, list(uri))).isEqualTo("{'k':'in 2026'}");
            }
        }
    }

    @Test
    void theOptionDataSourcePicksTheDatabaseAndAnyOtherIsRefused() {
        DataSource other = h2();
        new JdbcTemplate(other).execute("CREATE TABLE t (k) AS VALUES 'other'");
        try (Routes routes = on(h2())) {
            routes.context.getRegistry().bind("other", other);

            assertThat(load(routes, list("sql:SELECT k FROM t?dataSource=#other")))
                    .isEqualTo("{'k':'other'}");
            for (String option : List.of("outputType=SelectOne", "template.maxRows=1", "onConsume=DELETE FROM t")) {
                assertThatThrownBy(() -> load(routes, list("sql:SELECT k FROM t?dataSource=#other&" + option)))
                        .hasStackTraceContaining("take out \"" + option.split("=", 2)[0] + "\"");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTC", "America/New_York", "Asia/Kathmandu"})
    void valuesAreTheDatabasesInASourceAndInTheRowsOfCamelSql(String zone) {
        moveTo(TimeZone.getTimeZone(zone));
        // New York's clocks skipped 02:30 on that day, and the Julian calendar has no 10 October 1582.
        String query = """
                SELECT 1 AS id, TIME '09:30:00' AS opens, CAST('09:30:00.123456' AS TIME(6)) AS exact,
                TIME WITH TIME ZONE '09:30:00+05:45' AS zoned, DATE '0001-01-01' AS born, DATE '1582-10-10' AS gap,
                TIMESTAMP '2026-03-08 02:30:00' AS wall, TIMESTAMP '2026-03-08 02:30:00' AS shown,
                TIMESTAMP WITH TIME ZONE '0001-01-01 00:00:00Z' AS since, TIMESTAMP '2026-03-08 00:00:00' AS due,
                INTERVAL '3' DAY AS span, JSON '{"a":[1.50]}' AS doc, JSON '{"a":1}' AS raw,
                ARRAY[DATE '0001-01-01', NULL] AS days, CAST(X'00ff' AS BLOB) AS logo, CAST(NULL AS TIME) AS never""";
        String entry = "{'id':1,'opens':'09:30:00','exact':'09:30:00.123456','zoned':'09:30:00+05:45',"
                + "'born':'0001-01-01','gap':'1582-10-10','wall':'2026-03-07T17:30:00Z','shown':'2026-03-08T02:30:00',"
                + "'since':'0001-01-01T00:00:00Z','due':'2026-03-08','span':'INTERVAL '3' DAY','doc':{'a':[1.50]},"
                + "'raw':'{\\'a\\':1}','days':['0001-01-01',null],'logo':'AP8='}";
        try (Routes routes = on(h2())) {
            routes.component
                    .addSheet(values("put").build())
                    .addSheet(values("replaced").build())
                    .addSheet(values("loaded").loader("direct:rows").build());
            routes.add(on -> {
                on.from("direct:rows").setBody(on.constant(query)).to("sql:rows?useMessageBodyForSql=true");
                on.from("direct:stream")
                        .setBody(on.constant(query))
                        .to("sql:rows?useMessageBodyForSql=true&outputType=StreamList")
                        .to("cache:put:put");
            });

            assertThat(load(routes, values("sourced").source("sql:" + query))).isEqualTo(entry);
            assertThat(load(routes, values("routed").source("direct:rows"))).isEqualTo(entry);
            routes.template.sendBody("direct:stream", null);
            routes.template.sendBody("cache:replaced:replace", routes.template.requestBody("direct:rows", ""));
            routes.ask("cache:loaded", "{'id':1}");
            assertThat(List.of("put", "replaced", "loaded")).map(routes::export).containsOnly(entry);
        }
    }

    private static SheetBuilder values(String name) {
        SheetBuilder sheet = Sheet.named(name).key("id", FieldType.INT).set("input.zone", "Asia/Tokyo");
        for (String field : List.of("opens", "exact", "zoned")) {
            sheet.data(field, FieldType.STRING);
        }
        return sheet.data("born", FieldType.DATE)
                .data("gap", FieldType.DATE)
                .data("wall", FieldType.TIMESTAMP)
                .data("shown", FieldType.STRING)
                .data("since", FieldType.TIMESTAMP)
                .data("due", FieldType.DATE)
                .data("span", FieldType.STRING)
                .data("doc", FieldType.JSON)
                .data("raw", FieldType.STRING)
                .data("days", FieldType.JSON)
                .data("logo", FieldType.STRING)
                .data("never", FieldType.STRING);
    }

    @Test
    void aTimestampWithNoZoneAnywhereIsNeverMovedByTheZoneOfTheJvm() {
        SheetBuilder sheet = Sheet.named("times")
                .key("k", FieldType.TIMESTAMP)
                .source("sql:SELECT TIMESTAMP '2026-01-31 09:30:00' AS k");
        try (Routes routes = on(h2())) {
            moveTo(TimeZone.getTimeZone("UTC"));
            assertThat(load(routes, sheet)).isEqualTo("{'k':'2026-01-31T09:30:00Z'}");

            moveTo(TimeZone.getTimeZone("Europe/Berlin"));
            assertThatThrownBy(() -> load(routes, sheet)).hasMessageContaining("input.zone");
        }
    }

    @Test
    @SuppressWarnings("unchecked") // camel-sql's rows are untyped
    void aRouteSeesTheRowsOfCamelSqlAsEverAndWhatItChangesCounts() {
        try (Routes routes = on(h2())) {
            routes.component.addSheet(Sheet.named("times")
                    .key("k", FieldType.TIMESTAMP)
                    .set("input.zone", "Asia/Tokyo")
                    .build());
            Map<String, Object> row = routes.template.requestBody(
                    "sql:SELECT TIMESTAMP '2026-01-31 09:30:00' AS k, 1 AS n?outputType=SelectOne", "", Map.class);

            assertThat(new HashMap<>(row)).isEqualTo(Map.of("K", Timestamp.valueOf("2026-01-31 09:30:00"), "N", 1));
            assertThat(SerializationUtils.<Object>deserialize(
                            SerializationUtils.serialize((LinkedCaseInsensitiveMap<Object>) row)))
                    .isExactlyInstanceOf(LinkedCaseInsensitiveMap.class)
                    .isEqualTo(row);

            row.put("k", new Timestamp(0));
            routes.template.sendBody("cache:times:put", row);
            assertThat(routes.export("times")).startsWith("{'k':'1970-01-01T00:00:00Z'");
        }
    }

    /** H2 has no network timeout, and an interrupt does not end a read from a socket. */
    @ParameterizedTest
    @ValueSource(strings = {"sql:SELECT k FROM t", "direct:rows"})
    @Tag("slow")
    void aDatabaseThatSaysNothingFailsTheLoadInTimeAndTheNextOneSucceeds(String uri) throws Exception {
        DataSource database = h2();
        new JdbcTemplate(database).execute("CREATE TABLE t (k) AS VALUES 'old'");
        DelegatingDataSource chosen = new DelegatingDataSource(database);
        try (Routes routes = on(chosen);
                ServerSocket silent = new ServerSocket(0, 10, InetAddress.getLoopbackAddress())) {
            routes.add(on -> on.from("direct:rows").to("sql:SELECT k FROM t"));
            routes.component.running().limitSilenceOfSources(Duration.ofSeconds(1));
            String name = list(uri).build().name();
            routes.component.addSheet(list(uri).set("source.refresh", "PT0.1S").build());
            TableCache cache = (TableCache) routes.component.cache(name);
            await().until(() -> routes.size(name) == 1);

            chosen.setTargetDataSource(
                    new DriverManagerDataSource("jdbc:h2:tcp://127.0.0.1:" + silent.getLocalPort() + "/mem:silent"));
            await().untilAsserted(() -> assertThat(cache.source().detail()).contains("for 1 seconds"));
            assertThat(routes.export(name)).contains("old");

            new JdbcTemplate(database).execute("UPDATE t SET k = 'new'");
            chosen.setTargetDataSource(database);
            await().until(() ->
                    routes.export(name).contains("new") && cache.source().error() == null);
        }
    }

    @Test
    void aLoadNeitherSeesNorEndsItsCallersTransaction() {
        DataSource database = h2();
        JdbcTemplate sql = new JdbcTemplate(database);
        sql.execute("CREATE TABLE t (k) AS VALUES 'committed'");
        try (Routes routes = on(new TransactionAwareDataSourceProxy(database))) {
            new TransactionTemplate(new DataSourceTransactionManager(database)).executeWithoutResult(transaction -> {
                sql.execute("INSERT INTO t VALUES 'pending'");
                assertThat(load(routes, list("sql:SELECT k FROM t"))).isEqualTo("{'k':'committed'}");
                assertThat(sql.queryForList("SELECT k FROM t")).hasSize(2);
                transaction.setRollbackOnly();
            });

            assertThat(sql.queryForList("SELECT k FROM t")).hasSize(1);
        }
    }

    @Test
    void aFileWithTheQueryLiesBesideTheSheetAndHasNoPlaceholders(@TempDir Path folder) throws Exception {
        Files.writeString(folder.resolve("query.sql"), "SELECT '{{1,2},{3,4}}' AS k");
        Sheet sheet = Sheet.read(Files.writeString(
                folder.resolve("sheet.json"),
                list("sql:file:query.sql?dataSource=#database").build().toJson()));
        try (Routes routes = Routes.with(context -> context.getRegistry().bind("database", h2()), sheet)) {
            assertThat(routes.export(sheet.name())).contains("'k':'{{1,2},{3,4}}'");
        }
    }

    /** Has a driver fail as one does that was compiled before JDBC 4.1, such as jTDS. */
    private static <T> T old(Object real, Class<T> type) {
        Set<String> newer =
                Set.of("getObject/2", "setNetworkTimeout/2", "getNetworkTimeout/0", "abort/1", "closeOnCompletion/0");
        return type.cast(Proxy.newProxyInstance(
                SqlSourceTest.class.getClassLoader(), new Class<?>[] {type}, (proxy, method, given) -> {
                    if (newer.contains(method.getName() + "/" + method.getParameterCount())) {
                        throw new AbstractMethodError(method.getName());
                    }
                    Object result = ReflectionUtils.invokeMethod(method, real, given);
                    return result instanceof AutoCloseable ? old(result, method.getReturnType()) : result;
                }));
    }

    @Test
    void aDriverFromBeforeJdbc41ServesRoutesAndSources() {
        String query = "sql:SELECT DATE '2026-01-31' AS k, TIMESTAMP '2026-01-31 09:30:00' AS seen";
        String entry = "{'k':'2026-01-31','seen':'2026-01-31T09:30:00'}";
        try (Routes routes = on(old(h2(), DataSource.class))) {
            routes.add(on -> on.from("direct:rows").to(query));

            assertThat(routes.template
                            .requestBody("direct:rows", "", List.class)
                            .toString())
                    .isEqualTo("[{K=2026-01-31, SEEN=2026-01-31 09:30:00.0}]");
            for (String uri : List.of(query, "direct:rows")) {
                assertThat(load(routes, list(uri).data("seen", FieldType.STRING)))
                        .isEqualTo(entry);
            }
        }
    }

    @Test
    void rowsAreCamelSqlsOwnWhereThereIsNoCacheOrNothingToRemember() {
        String dated = "sql:SELECT TIMESTAMP '2026-01-31 09:30:00' AS k, 1 AS n?outputType=SelectOne";
        CamelContext context = new DefaultCamelContext();
        try {
            context.getRegistry().bind("database", h2());
            context.start();
            ProducerTemplate template = context.createProducerTemplate();
            assertThat(template.requestBody(dated, "")).isExactlyInstanceOf(LinkedCaseInsensitiveMap.class);

            context.addComponent("cache", new CacheComponent());
            assertThat(template.requestBody(dated, "")).isNotExactlyInstanceOf(LinkedCaseInsensitiveMap.class);
            assertThat(template.requestBody("sql:SELECT 1 AS a, 'x' AS b?outputType=SelectOne", ""))
                    .isExactlyInstanceOf(LinkedCaseInsensitiveMap.class);
        } finally {
            context.stop();
        }
    }

    /** H2 keeps a statement's time limit for the whole connection. */
    @Test
    void aSourceLeavesNoLimitOnTheQueriesOfItsConnection() throws Exception {
        try (Connection connection = h2().getConnection();
                Routes routes = on(new SingleConnectionDataSource(connection, true))) {
            load(routes, list("sql:SELECT 'a' AS k"));

            try (Statement next = connection.createStatement()) {
                assertThat(next.getQueryTimeout()).isZero();
            }
        }
    }
}
