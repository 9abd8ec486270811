package io.cacheport.server;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.server.cli.Main;
import io.cacheport.server.http.Web;
import io.cacheport.sheet.Sheet;
import jakarta.jms.Message;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The ports and options that fill a table and look it up, through each of the server's interfaces. */
class TablePortsTest {
    private static final String ORDER = "{\"lines\":[{\"customer\":7}]}";
    private static final String ENRICHED = "{\"lines\":[{\"customer\":7,\"buyer\":{\"email\":\"ann@example.org\"}}]}";

    @TempDir
    private static Path folder;

    private static Server server;
    private static Web web;

    @BeforeAll
    static void start() throws Exception {
        Files.writeString(folder.resolve("secret.csv"), "id,email,area\n7,ann@example.org,West\n");
        Path sheet = Files.writeString(folder.resolve("customers.json"), """
{"name": "customers", "source": {"uri": "file:secret.csv"}, "fields": [
{"name": "id", "type": "int", "key": true}, {"name": "email", "type": "string", "index": "unique"}]}""");
        server = Servers.start(folder, List.of(Sheet.read(sheet)));
        web = Web.at(server.httpUrl());
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @BeforeEach
    void refresh() {
        assertThat(web.post("/caches/customers/refresh", "").body()).contains("\"unchanged\":");
    }

    private static String run(String... arguments) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        assertThat(Main.run(
                        Map.of("CACHEPORT_JOIN", "127.0.0.1:5701"),
                        new PrintStream(out, true, UTF_8),
                        System.err,
                        arguments))
                .isZero();
        return out.toString(UTF_8).strip();
    }

    @Test
    void everyInterfaceTakesTheOptionsOfOneMessage() throws Exception {
        assertThat(web.post("/caches/customers/enrich?records=/lines&join=id:customer&into=buyer", ORDER)
                        .body())
                .isEqualTo(ENRICHED);

        try (Client client = Client.core(server.brokerUrl())) {
            Message order = client.text(ORDER);
            order.setStringProperty("cacheRecords", "/lines");
            order.setStringProperty("cacheJoin", "id:customer");
            order.setStringProperty("cacheInto", "buyer");
            assertThat(client.ask("cache.customers.enrich", order).getBody(String.class))
                    .isEqualTo(ENRICHED);
        }

        String file = "enrich:" + Files.writeString(folder.resolve("order.json"), ORDER);
        assertThat(run(
                        "send",
                        "customers",
                        file,
                        "--broker=" + server.brokerUrl(),
                        "--records=/lines",
                        "--join=id:customer",
                        "--into=buyer"))
                .isEqualTo(ENRICHED);
        assertThat(run(
                        "apply",
                        folder.resolve("customers.json").toString(),
                        file,
                        "--records=/lines",
                        "--join=id:customer",
                        "--into=buyer"))
                .isEqualTo(ENRICHED);
        assertThat(run(
                        "apply",
                        folder.resolve("customers.json").toString(),
                        "enrich:" + Files.writeString(folder.resolve("ids.csv"), "n,id\n1,7\n"),
                        "--print=own"))
                .isEqualTo("n,id,email\n1,7,ann@example.org");
    }

    @Test
    void everyInterfaceTakesDefaultsAsTextAndListsMatches() throws Exception {
        String ids = "[{\"id\":7},{\"id\":9}]";
        String mapped = "[{\"id\":\"ann@example.org\"},{\"id\":\"${body}\"}]";
        String listed = "[{\"id\":7,\"all\":[{\"email\":\"ann@example.org\"}]},{\"id\":9,\"all\":[]}]";
        String enrich = "/caches/customers/enrich?";

        assertThat(web.post(enrich + "fields=email:id&default.email=$%7Bbody%7D", ids)
                        .body())
                .isEqualTo(mapped);
        assertThat(web.post(enrich + "fields=email&matches=all&into=all", ids).body())
                .isEqualTo(listed);
        assertThat(web.post(enrich + "default.email=a&default.email=b", ids).statusCode())
                .isEqualTo(400);
        assertThat(web.post(enrich + "default.email=a&defaults=%7B%7D", ids).statusCode())
                .isEqualTo(400);

        try (Client client = Client.core(server.brokerUrl())) {
            Message message = client.text(ids);
            message.setStringProperty("cacheFields", "email:id");
            message.setStringProperty("cacheDefaults", "{\"email\":\"${body}\"}");
            assertThat(client.ask("cache.customers.enrich", message).getBody(String.class))
                    .isEqualTo(mapped);
        }

        String file = "enrich:" + Files.writeString(folder.resolve("ids.json"), ids);
        assertThat(run(
                        "apply",
                        folder.resolve("customers.json").toString(),
                        file,
                        "--fields=email:id",
                        "--default=email=${body}"))
                .isEqualTo(mapped);
        assertThat(run(
                        "send",
                        "customers",
                        file,
                        "--broker=" + server.brokerUrl(),
                        "--fields=email",
                        "--matches=all",
                        "--into=all"))
                .isEqualTo(listed);
    }

    @Test
    void aReplaceThatWouldDeleteTooMuchIs409() {
        String table = "{\"id\":8,\"email\":\"bo@example.org\"}";

        assertThat(web.post("/caches/customers/replace?maxDeletes=50%25", table).statusCode())
                .isEqualTo(409);
        assertThat(web.post("/caches/customers/replace?maxDeletes=1", table).body())
                .contains("\"deleted\":1");
    }

    @Test
    void replaceAnswersInJsonWhateverItWasSent() throws Exception {
        HttpResponse<String> reply =
                web.with("Content-Type", "text/csv").post("/caches/customers/replace", "id,email\n8,bo@example.org\n");

        assertThat(reply.body()).isEqualTo("{\"added\":1,\"updated\":0,\"unchanged\":0,\"deleted\":1}");
        assertThat(Web.header(reply, "Content-Type")).isEqualTo("application/json");
        try (Client client = Client.core(server.brokerUrl())) {
            Message empty = client.text("[]");
            empty.setBooleanProperty("cacheAllowEmpty", true);
            assertThat(client.ask("cache.customers.replace", empty).getBody(String.class))
                    .contains("\"deleted\":1");
        }
    }

    @Test
    void anIndexedFieldIsAQueryParameterAndAConflictIs409() {
        assertThat(web.get("/caches/customers/entries?email=ann@example.org").body())
                .contains("\"id\":7");
        assertThat(web.post("/caches/customers/put", "{\"id\":8,\"email\":\"ann@example.org\"}")
                        .statusCode())
                .isEqualTo(409);
        assertThat(Web.json(web.get("/caches/customers")).at("/source/loadedAt").isTextual())
                .isTrue();
    }

    @Test
    void theSheetThatIsInferredFromAFileLoadsIt() throws Exception {
        Path sample = Files.write(folder.resolve("Book1.txt"), "\ufeffcode\tname\r\n008\tLek\r\n".getBytes(UTF_16LE));
        Path sheet = Files.writeString(folder.resolve("book.json"), run("infer", sample.toString()));

        assertThat(run("apply", sheet.toString(), "put:" + sample)).contains("{\"code\":\"008\",\"name\":\"Lek\"}");
    }
}
