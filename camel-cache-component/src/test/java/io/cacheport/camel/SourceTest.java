package io.cacheport.camel;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.store.Members;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.camel.CamelContext;
import org.apache.camel.builder.LambdaRouteBuilder;
import org.apache.camel.impl.DefaultCamelContext;
import org.awaitility.core.ThrowingRunnable;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class SourceTest {
    private static final String ALL = "cache:rates:lookup?replyFormat=csv";

    @TempDir
    private Path folder;

    private static SheetBuilder rates(String uri) {
        return Sheet.named("rates")
                .key("code", FieldType.STRING)
                .data("rate", FieldType.DECIMAL)
                .source(uri);
    }

    private static String entries(Routes routes) {
        return routes.ask(ALL, "{'$all':true}")
                .replaceAll("index.*\n|0,found,", "")
                .replace('\n', ' ')
                .strip();
    }

    private static SourceStatus status(Routes routes) {
        return ((TableCache) routes.component.cache("rates")).source();
    }

    private void write(String content) throws IOException {
        Path draft = Files.writeString(folder.resolve("draft"), content);
        Files.move(draft, folder.resolve("rates.csv"), StandardCopyOption.ATOMIC_MOVE);
    }

    private Sheet besideItsFile() throws IOException {
        return Sheet.read(Files.writeString(
                folder.resolve("rates.json"), rates("file:rates.csv").build().toJson()));
    }

    /** Waits with the clock at ten times its pace, as a changed file is loaded only after a second of rest. */
    private static void awaitRest(Routes routes, ThrowingRunnable check) {
        await().pollInterval(Duration.ofMillis(100)).untilAsserted(() -> {
            routes.clock.skip(Duration.ofMillis(900));
            check.run();
        });
    }

    @Test
    void aFileBesideTheSheetIsLoadedAtStartAgainWhenItChangesAndAfterAClear() throws IOException {
        write("code,rate,other\nUSD,1.1,x\nCHF,0.9,y\n");
        try (Routes routes = Routes.withShortPauses(besideItsFile())) {
            assertThat(routes.size("rates")).isEqualTo(2);

            write("code,rate\nUSD,\n");
            awaitRest(routes, () -> assertThat(entries(routes)).isEqualTo("USD,"));

            assertThat(routes.ask("cache:rates:clear", "")).isEqualTo("{'cleared':1}");
            assertThat(entries(routes)).isEqualTo("USD,");
        }
    }

    @Test
    void aFileThatIsEmptyBrokenMissingOrCutInALineNeverReplacesAGoodTable() throws IOException {
        write("code,rate\nUSD,1.15\n");
        try (Routes routes = Routes.withShortPauses(besideItsFile())) {
            for (Map.Entry<String, String> bad : Map.of(
                            "", "is empty", "code,rate\n", "no entries", "code,rate\nCHF,1\nUSD,x\n", "line 3")
                    .entrySet()) {
                write(bad.getKey());
                awaitRest(routes, () -> assertThat(status(routes).error()).contains(bad.getValue()));
            }
            Files.writeString(folder.resolve("rates.csv"), "code,rate\nUSD,1.");
            awaitRest(routes, () -> assertThat(status(routes).error()).contains("half written"));
            assertThatThrownBy(() -> routes.ask("cache:rates:refresh", "")).hasMessageContaining("half written");
            Files.delete(folder.resolve("rates.csv"));
            awaitRest(routes, () -> assertThat(status(routes).detail()).contains("no such file"));
            assertThat(status(routes).error()).doesNotContain("rates.csv");
            assertThat(entries(routes)).isEqualTo("USD,1.15");

            write("code,rate\nUSD,1.25\n");
            awaitRest(routes, () -> assertThat(status(routes).error()).isNull());
            assertThat(entries(routes)).isEqualTo("USD,1.25");
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aShorterFileIsNotWaitedForIfItIsRenamedInOrIsAskedFor() throws IOException {
        write(table(5000));
        try (Routes routes = Routes.withShortPauses(besideItsFile())) {
            write(table(2000).strip());
            await().until(() -> routes.size("rates") == 2000);

            Files.writeString(folder.resolve("rates.csv"), table(2));
            assertThat(routes.ask("cache:rates:refresh", "")).contains("'deleted':1998");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"orders", ""})
    void aRepeatedRefreshDoesNotHideAChangeOfTheFile(String queue) throws IOException {
        Map<String, Object> id = Map.of(CacheConstants.REQUEST_ID, "once", CacheConstants.REQUEST_QUEUE, queue);
        write(table(1));
        try (Routes routes = Routes.withShortPauses(besideItsFile())) {
            String first = routes.ask("cache:rates:refresh", "", id);
            write(table(2));
            assertThat(routes.ask("cache:rates:refresh", "", id)).isEqualTo(first);

            awaitRest(routes, () -> assertThat(routes.size("rates")).isEqualTo(2));
        }
    }

    @Test
    void aRefreshUnderAnotherMessagesIdIsRejectedWithoutBlamingTheSource() throws IOException {
        Map<String, Object> id = Map.of(CacheConstants.REQUEST_ID, "taken");
        write(table(1));
        try (Routes routes = Routes.withShortPauses(besideItsFile())) {
            routes.ask("cache:rates:put", "{'code':'USD','rate':1}", id);

            assertThatThrownBy(() -> routes.ask("cache:rates:refresh", "", id))
                    .hasMessageContaining("used for another message");

            assertThat(status(routes).error()).isNull();
            assertThat(routes.size("rates")).isEqualTo(2);
        }
    }

    private static String table(int rows) {
        return IntStream.range(0, rows)
                .mapToObj(row -> "C" + row + ",1.5\n")
                .collect(Collectors.joining("", "code,rate\n", ""));
    }

    @Test
    void anEndpointIsAskedInAContextThatHasNoRoutes() {
        try (Routes routes =
                new Routes(rates("language:constant:{\"code\":\"USD\"}").build())) {
            assertThat(routes.size("rates")).isEqualTo(1);
        }
        assertThatThrownBy(() -> new Routes(rates("htp://x").build()))
                .hasMessageContaining("No endpoint could be found for: htp://x");
    }

    @Test
    void aSourceThatFailsStopsStartUp() {
        CamelContext context = new DefaultCamelContext();
        context.addComponent(
                "cache",
                new CacheComponent()
                        .addSheet(rates("file:" + folder.resolve("none.csv")).build()));
        try {
            assertThatThrownBy(context::start).hasMessageContaining("none.csv: no such file");
        } finally {
            context.stop();
        }
    }

    @Test
    void aDocumentOnTheWebIsLoadedOnATimerAndKeptWhileItsServerFails() throws IOException {
        AtomicInteger rate = new AtomicInteger(1);
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", call -> {
            byte[] body =
                    Routes.json("{'data':[{'code':'é','rate':" + rate + "}]}").getBytes(ISO_8859_1);
            call.getResponseHeaders().add("Content-Type", "application/json; charset=iso-8859-1");
            boolean known = "Basic YTpi".equals(call.getRequestHeaders().getFirst("Authorization"));
            call.sendResponseHeaders(known && rate.get() > 0 ? 200 : 503, body.length);
            call.getResponseBody().write(body);
            call.close();
        });
        server.start();
        try (Routes routes =
                new Routes(rates("http://a:b@127.0.0.1:" + server.getAddress().getPort() + "/rates")
                        .set("source.records", "/data")
                        .set("source.refresh", "PT0.2S")
                        .build())) {
            assertThat(entries(routes)).isEqualTo("é,1");
            rate.set(2);
            await().untilAsserted(() -> assertThat(entries(routes)).isEqualTo("é,2"));
            rate.set(0);
            await().untilAsserted(() -> assertThat(status(routes).detail()).contains("503"));
            assertThat(entries(routes)).isEqualTo("é,2");
        } finally {
            server.stop(0);
        }
    }

    @Test
    void aQueryIsTheTableAndItsRowsAreTakenByPutAndReplaceAsTheyCome() throws Exception {
        JdbcDataSource database = new JdbcDataSource();
        database.setURL("jdbc:h2:mem:" + UUID.randomUUID());
        try (Connection connection = database.getConnection();
                Statement sql = connection.createStatement()) {
            sql.execute(
                    "CREATE TABLE rates (code VARCHAR, rate DECIMAL(3,2), logo BLOB); INSERT INTO rates VALUES ('USD', 1.1, X'00'), ('CHF', 0.9, NULL)");
            try (Routes routes = Routes.with(
                    context -> context.getRegistry().bind("database", database),
                    rates("sql:SELECT * FROM rates").build())) {
                routes.add(on -> on.from("direct:copy")
                        .to("sql:SELECT * FROM rates?outputType=StreamList")
                        .toD("cache:rates:${header.port}"));
                assertThat(entries(routes)).isEqualTo("CHF,0.90 USD,1.10");

                sql.execute("UPDATE rates SET rate = NULL WHERE code = 'USD'");
                routes.template.sendBodyAndHeader("direct:copy", null, "port", "put");
                assertThat(entries(routes)).isEqualTo("CHF,0.90 USD,");

                sql.execute("DELETE FROM rates WHERE code = 'CHF'");
                routes.template.sendBodyAndHeader("direct:copy", null, "port", "replace");
                assertThat(routes.ask("cache:rates:refresh", ""))
                        .isEqualTo("{'added':0,'updated':0,'unchanged':1,'deleted':0}");
            }
        }
    }

    @Test
    void oneServerOfAClusterLoadsForAll() {
        AtomicInteger loads = new AtomicInteger();
        Sheet sheet = rates("direct:rates").shards(3).build();
        LambdaRouteBuilder source = on -> on.from("direct:rates")
                .setBody(exchange -> List.of(Map.of("code", "USD", "rate", loads.incrementAndGet())));
        try (Members members = new Members(2);
                Routes first = new Routes(members.get(0), source, sheet);
                Routes second = new Routes(members.get(1), source, sheet)) {
            assertThat(entries(second)).isEqualTo("USD,1");

            second.ask("cache:rates:clear", "");

            await().during(Duration.ofMillis(700))
                    .untilAsserted(() -> assertThat(entries(first)).isEqualTo("USD,2"));
            assertThat(status(first)).isEqualTo(status(second));
        }
    }

    @Test
    void aFileThatIsRenamedInRightAfterALoadIsLoadedToo() throws IOException {
        write("code,rate\nUSD,0\n");
        try (Routes routes = Routes.withShortPauses(besideItsFile())) {
            for (int rate = 1; rate <= 2; rate++) {
                String entry = "USD," + rate;
                routes.ask("cache:rates:refresh", "");
                write("code,rate\n" + entry + "\n");
                await().pollInterval(Duration.ofMillis(5))
                        .untilAsserted(() -> assertThat(entries(routes)).isEqualTo(entry));
            }
        }
    }
}
