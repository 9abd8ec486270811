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
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import org.apache.camel.CamelContext;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.impl.DefaultCamelContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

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
            new Column("ARRAY['a,b', 'c']", FieldType.JSON, "[`a,b`,`c`]"));

    private final TimeZone usual = TimeZone.getDefault();
    private final CamelContext context = new DefaultCamelContext();
    private final CacheComponent component = new CacheComponent();
    private ProducerTemplate template;

    private void start(String url) {
        context.getRegistry().bind("database", new DriverManagerDataSource(url));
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
}
