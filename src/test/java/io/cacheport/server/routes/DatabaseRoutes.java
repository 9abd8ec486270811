package io.cacheport.server.routes;

import static io.cacheport.server.routes.Example.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The examples that use a database, as they must work on each. */
abstract class DatabaseRoutes {
    @TempDir
    Path folder;

    private Connection database;

    abstract String url();

    /** Returns as much of postgresql.sql as this database takes. */
    abstract String schema(String script);

    /** Returns the statement that asks for a clear, with the name as its parameter. */
    abstract String clearRequest();

    @BeforeEach
    void connect() throws SQLException {
        database = DriverManager.getConnection(url());
    }

    @AfterEach
    void disconnect() throws SQLException {
        database.close();
    }

    /** Runs SQL, and returns the first column of any rows. */
    private List<String> sql(String sql, String... parameters) throws SQLException {
        try (PreparedStatement statement = database.prepareStatement(sql)) {
            for (int i = 0; i < parameters.length; i++) {
                statement.setString(i + 1, parameters[i]);
            }
            List<String> column = new ArrayList<>();
            if (statement.execute()) {
                for (ResultSet rows = statement.getResultSet(); rows.next(); ) {
                    column.add(rows.getString(1));
                }
            }
            return column;
        }
    }

    @Test
    void writesAndDeletesReachTheTableAndMissesAreLoadedFromIt() throws Exception {
        String table = "SELECT CONCAT_WS('|', id, name, since, points) FROM customers ORDER BY id";
        try (Example example = new Example("sql", folder, Map.of("jdbc.url", url()))) {
            example.ask("customers", """
                    [{'id':1,'name':'old','points':1}, {'id':2,'points':5}, {'id':3,'name':'gone'}, {'id':9},
                     {'id':1,'name':'O\\u0027Neil; -- ${body} :#id','since':'2027-01-31','points':1990}]""");
            example.template.requestBody("cache:customers", Map.of("id", 4, "name", "object"));
            example.ask("customers:delete", "<Cache><CacheEntry><Keys><id>3</id></Keys></CacheEntry></Cache>");
            await().untilAsserted(() -> assertThat(sql(table))
                    .containsExactly("1|O'Neil; -- ${body} :#id|2027-01-31|1990", "2|5", "4|object"));

            example.ask("customers:clear", "");
            example.ask("customers:delete", "{'id':4}");

            assertThat(example.ask("customers", "[{'id':1},{'id':4}]"))
                    .isEqualTo("[{'index':0,'action':'found','entry':{'id':1,'name':'O'Neil; -- ${body} :#id',"
                            + "'since':'2027-01-31','points':1990}},{'index':1,'action':'missed','entry':{'id':4}}]");
            assertThat(sql(table)).hasSize(2);
        }
    }

    @Test
    void aQueryIsATablesSourceWithItsNullsAndItsTimesInTheSheetsZone() throws Exception {
        sql("CREATE TABLE discounts (id INT, rate DECIMAL(3,2), since TIMESTAMP, tags INT ARRAY, other UUID)");
        sql(
                "INSERT INTO discounts VALUES (1, 0.10, TIMESTAMP '2026-07-04 09:30:00', ARRAY[1, 2], NULL), (2, NULL, NULL, NULL, NULL)");
        Sheet discounts = Sheet.named("discounts")
                .key("id", FieldType.INT)
                .data("rate", FieldType.DECIMAL)
                .data("since", FieldType.TIMESTAMP)
                .data("tags", FieldType.JSON)
                .source("sql:SELECT * FROM discounts")
                .set("input.zone", "Europe/London")
                .build();
        Sheet customers = Sheet.read(Example.folder("sql").resolve("customers.json"));
        try (Example example = new Example("sql", folder, Map.of("jdbc.url", url()), discounts, customers)) {
            assertThat(example.ask("discounts", "{'id':1}{'id':2}"))
                    .contains(
                            "{'id':1,'rate':0.10,'since':'2026-07-04T08:30:00Z','tags':[1,2]}",
                            "'found','entry':{'id':2}");

            sql("UPDATE discounts SET rate = NULL");
            assertThat(example.ask("discounts:refresh", ""))
                    .isEqualTo("{'added':0,'updated':1,'unchanged':1,'deleted':0}");
        }
    }

    @Test
    void aRowClearsTheCacheThatItNamesOnceAndCanDoNothingElse() throws Exception {
        sql(schema(Files.readString(Example.folder("clear").resolve("postgresql.sql"))));
        List<String> strangers = List.of(
                "other",
                "",
                "rates:clear",
                "rates:clear?x=",
                "rates?loader=log:a&x=",
                "rates\n",
                "{{a:rates}}",
                "${id}",
                "'");
        try (Example example = new Example("clear", folder, Map.of("jdbc.url", url()))) {
            example.ask("rates", "{'currency':'EUR','rate':1.10}");

            for (String name : strangers) {
                sql(clearRequest(), name);
            }
            assertThat(statuses()).hasSameSizeAs(strangers).containsOnly("no-such-cache");
            assertThat(example.size("rates")).isEqualTo(1);

            sql(clearRequest(), "rates");
            assertThat(statuses()).endsWith("cleared");
            assertThat(example.size("rates")).isZero();

            // As a second server sees the row, or this one after it could not mark it.
            example.ask("rates", "{'currency':'EUR','rate':1.20}");
            sql("UPDATE cache_clear_request SET status = 'pending' WHERE status = 'cleared'");
            assertThat(statuses()).endsWith("cleared");
            assertThat(example.size("rates")).isEqualTo(1);
        }
    }

    private List<String> statuses() {
        return await().until(
                        () -> sql("SELECT status FROM cache_clear_request ORDER BY id"),
                        statuses -> !statuses.contains("pending"));
    }
}
