package io.cacheport.server.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cacheport.camel.CacheComponent;
import io.cacheport.camel.Impatience;
import io.cacheport.camel.TableCache;
import io.cacheport.server.Postgresql;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;
import org.apache.camel.CamelContext;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.impl.DefaultCamelContext;
import org.apache.commons.dbcp2.BasicDataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.util.ReflectionUtils;

/** Tables that are filled from PostgreSQL. */
@EnabledIfEnvironmentVariable(named = Postgresql.URL, matches = ".+")
class SqlSourceIT {
    /** A value in SQL, the type of its field, and what a reply shows, with ` for a double quote. */
    private record Column(String sql, FieldType type, String shown) {}

    private static final List<Column> COLUMNS = List.of(
            new Column("time '09:30'", FieldType.STRING, "`09:30:00`"),
            new Column("time '09:30:00.123456'", FieldType.STRING, "`09:30:00.123456`"),
            new Column("time '24:00'", FieldType.STRING, "`24:00:00`"),
            new Column("timetz '09:30+05:45'", FieldType.STRING, "`09:30:00+05:45`"),
            new Column("date '0001-01-01'", FieldType.DATE, "`0001-01-01`"),
            new Column("date '1582-10-10'", FieldType.DATE, "`1582-10-10`"),
            new Column("date '2011-12-30'", FieldType.DATE, "`2011-12-30`"), // Apia skipped that day
            new Column("date 'infinity'", FieldType.STRING, "`infinity`"),
            new Column("timestamp '2026-03-08 02:30'", FieldType.TIMESTAMP, "`2026-03-07T17:30:00Z`"),
            new Column("timestamp '0001-01-01 00:00'", FieldType.STRING, "`0001-01-01T00:00:00`"),
            new Column("timestamp '2026-03-08 00:00'", FieldType.DATE, "`2026-03-08`"),
            new Column(
                    "timestamptz '2026-03-08 02:30:00.000001Z'", FieldType.TIMESTAMP, "`2026-03-08T02:30:00.000001Z`"),
            new Column("timestamptz '0001-01-01 00:00Z'", FieldType.TIMESTAMP, "`0001-01-01T00:00:00Z`"),
            new Column("timestamptz '2026-03-08 00:00+09'", FieldType.DATE, "`2026-03-08`"),
            new Column("12.50::money", FieldType.DECIMAL, "12.50"),
            new Column("(-92233720368547758.07)::money", FieldType.DECIMAL, "-92233720368547758.07"),
            new Column("interval '1 year 2 months 3 seconds'", FieldType.STRING, "`1 year 2 mons 00:00:03`"),
            new Column("xml '<a>b</a>'", FieldType.XML, "`<a>b</a>`"),
            new Column("jsonb_build_object('a', 1.50)", FieldType.JSON, "{`a`:1.50}"),
            new Column("inet '10.0.0.0/8'", FieldType.IP, "`10.0.0.0/8`"),
            new Column("point '(1,2)'", FieldType.STRING, "`(1,2)`"),
            new Column("ARRAY[[date '0001-01-01', NULL]]", FieldType.JSON, "[[`0001-01-01`,null]]"),
            new Column("ARRAY[timestamptz '2026-03-08 02:30Z']", FieldType.JSON, "[`2026-03-08T02:30:00Z`]"),
            new Column("ARRAY[1234.5::money]", FieldType.JSON, "[1234.50]"),
            new Column("ARRAY[jsonb '[1]']", FieldType.JSON, "[[1]]"),
            new Column("date '2026-06-30'", FieldType.DATE, "`2026-06-30`"),
            new Column("timestamp '1969-12-31 23:59:59.25'", FieldType.STRING, "`1969-12-31T23:59:59.25`"),
            new Column("timestamp '2026-11-01 01:30'", FieldType.STRING, "`2026-11-01T01:30:00`"),
            new Column("timestamp '2011-12-30 12:00'", FieldType.STRING, "`2011-12-30T12:00:00`"),
            new Column("timestamptz '1969-06-30 00:00Z'", FieldType.DATE, "`1969-06-30`"),
            new Column("timestamptz 'infinity'", FieldType.STRING, "`infinity`"),
            new Column("ARRAY[[1, NULL], [3, 4]]", FieldType.JSON, "[[1,null],[3,4]]"),
            new Column("ARRAY[9007199254740993]", FieldType.JSON, "[9007199254740993]"),
            new Column("ARRAY[1::int2]", FieldType.JSON, "[1]"),
            new Column("ARRAY[0.1::float4]", FieldType.JSON, "[0.1]"),
            new Column("ARRAY[0.1::float8]", FieldType.JSON, "[0.1]"),
            new Column("ARRAY[1.50]", FieldType.JSON, "[1.50]"),
            new Column("ARRAY[true]", FieldType.JSON, "[true]"),
            new Column("ARRAY[]::varchar[]", FieldType.JSON, "[]"),
            new Column("ARRAY['a,b', 'c']", FieldType.JSON, "[`a,b`,`c`]"));

    private final TimeZone usual = TimeZone.getDefault();
    private final CamelContext context = new DefaultCamelContext();
    private final CacheComponent component = new CacheComponent();
    private ProducerTemplate template;

    private void start(String url) {
        start(new DriverManagerDataSource(url));
    }

    private void start(DataSource database) {
        context.getRegistry().bind("database", database);
        context.disableJMX();
        context.addComponent("cache", component);
        context.start();
        template = context.createProducerTemplate();
    }

    @AfterEach
    void stop() {
        context.stop();
        TimeZone.setDefault(usual);
    }

    private String export(String cache) {
        return template.requestBody("cache:" + cache + ":export", "", String.class)
                .strip()
                .replace('"', '`');
    }

    private static SheetBuilder values(String name) {
        SheetBuilder sheet = Sheet.named(name).key("id", FieldType.INT).set("input.zone", "Asia/Tokyo");
        COLUMNS.forEach(column -> sheet.data("c" + COLUMNS.indexOf(column), column.type));
        return sheet;
    }

    @ParameterizedTest
    @ValueSource(strings = {"America/New_York", "Pacific/Apia"})
    void valuesAreTheDatabasesInASourceAndInTheRowsOfCamelSql(String zone) throws Exception {
        TimeZone.setDefault(TimeZone.getTimeZone(zone));
        StringBuilder query = new StringBuilder("SELECT 1 AS id");
        StringBuilder entry = new StringBuilder("{`id`:1");
        for (int i = 0; i < COLUMNS.size(); i++) {
            query.append(", %s AS c%d".formatted(COLUMNS.get(i).sql, i));
            entry.append(",`c%d`:%s".formatted(i, COLUMNS.get(i).shown));
        }
        RouteBuilder.addRoutes(context, on -> {
            on.from("direct:rows").setBody(on.constant(query.toString())).to("sql:rows?useMessageBodyForSql=true");
            on.from("direct:put").to("direct:rows").to("cache:put:put");
        });
        component
                .addSheet(values("put").build())
                .addSheet(values("loaded").loader("direct:rows").build())
                .addSheet(values("sourced")
                        .source("sql:" + query + " WHERE jsonb '[\"a\"]' ? 'a' AND 5 # 1 = 4")
                        .build());
        start(System.getenv(Postgresql.URL));

        template.sendBody("direct:put", null);
        template.sendBody("cache:loaded", Map.of("id", 1));

        assertThat(List.of("sourced", "put", "loaded")).map(this::export).containsOnly(entry + "}");
    }

    @Test
    void aSourceFailsWhileItsDatabaseSaysNothingAndThenRecovers() throws Exception {
        String url = Postgresql.newDatabase().url();
        try (SilentLine line = new SilentLine(url);
                Connection direct = DriverManager.getConnection(url);
                Statement sql = direct.createStatement()) {
            start(line.url());
            Impatience.withSources(component, Duration.ofSeconds(3));
            // The lock holds the query up in its second fetch.
            component.addSheet(Sheet.named("numbers")
                    .key("k", FieldType.INT)
                    .source("sql:SELECT k, CASE WHEN k = 5500 THEN pg_advisory_xact_lock_shared(1) END AS held"
                            + " FROM generate_series(1, 6000) k")
                    .set("source.refresh", "PT0.5S")
                    .build());
            TableCache cache = (TableCache) component.cache("numbers");
            await().until(() -> cache.size().entries() == 6000);

            sql.execute("SELECT pg_advisory_lock(1)");
            await().until(() -> sql.executeQuery("SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND NOT granted")
                    .next());
            line.fallSilent();
            sql.execute("SELECT pg_advisory_unlock(1)");
            await().until(() -> cache.source().error() != null);

            assertThatThrownBy(() -> template.sendBody("cache:numbers:refresh", ""))
                    .hasStackTraceContaining("for 3 seconds");
            assertThat(cache.size().entries()).isEqualTo(6000);

            line.recover();
            await().until(() -> cache.source().error() == null);
        }
    }

    /** Notes each call of a driver, as its name and its number of arguments. */
    private static <T> T noting(List<String> calls, Object real, Class<T> type) {
        return type.cast(Proxy.newProxyInstance(
                SqlSourceIT.class.getClassLoader(), new Class<?>[] {type}, (proxy, method, given) -> {
                    calls.add(method.getName() + "/" + method.getParameterCount());
                    Object result = ReflectionUtils.invokeMethod(method, real, given);
                    return result instanceof AutoCloseable ? noting(calls, result, method.getReturnType()) : result;
                }));
    }

    @Test
    void aRouteThatUsesNoCacheReadsEachValueOnceAndRunsOnlyItsOwnQuery() {
        List<String> calls = new CopyOnWriteArrayList<>();
        start(noting(calls, new DriverManagerDataSource(System.getenv(Postgresql.URL)), DataSource.class));

        template.requestBody(
                "sql:rows?useMessageBodyForSql=true",
                "SELECT date '2026-06-30' a, timestamp '2026-06-30 09:30' b, timestamptz '2026-06-30 09:30Z' c,"
                        + " ARRAY[1, 2] d, jsonb '[1]' e, 5::money f");

        assertThat(calls)
                .doesNotContain("getObject/2", "createStatement/0")
                .containsOnlyOnce("getString/1"); // the text of the money
    }

    @Test
    void aSourceGivesItsConnectionBackToThePoolAsItWas() throws Exception {
        try (BasicDataSource pool = new BasicDataSource()) {
            pool.setUrl(System.getenv(Postgresql.URL) + "&socketTimeout=77");
            pool.setMaxTotal(1);
            component.addSheet(Sheet.named("one")
                    .key("k", FieldType.INT)
                    .source("sql:SELECT 1 AS k")
                    .build());
            start(pool);

            try (Connection next = pool.getConnection()) {
                assertThat(next.getNetworkTimeout()).isEqualTo(77_000);
            }
        }
    }
}
