package io.cacheport.server;

import static io.cacheport.server.http.Web.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.cacheport.memory.HeapEstimates;
import io.cacheport.memory.Overhead;
import io.cacheport.server.access.Logins;
import io.cacheport.server.http.Web;
import io.cacheport.server.sheets.FollowedSheets;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.StoreException;
import io.cacheport.time.Clock;
import jakarta.jms.JMSConsumer;
import java.io.IOException;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One server, whose files are looked at only when a test says so. Each test has caches of its own. */
class FollowedSheetsTest {
    private static final int UNTIL_READ = 2;
    private static final int UNTIL_GONE = 5;
    private static final String ENTRY = "{\"k\":\"a\",\"v\":\"1\"}";

    @TempDir
    static Path folder;

    private static Path sheets;
    private static Path second;
    private static Server server;
    private static Web web;
    private static Client client;

    @BeforeAll
    static void start() throws Exception {
        sheets = Files.createDirectory(folder.resolve("sheets"));
        second = Files.createDirectory(folder.resolve("second"));
        write(sheets.resolve("loaded.json"), sheet("loaded", "v", "'loader':'log:secret?level=OFF',"));
        write(second.resolve("far.json"), sheet("far", "v", "'persist':true,"));
        ServeOptions options = Servers.options(folder, "--users=" + Logins.write(folder.resolve("users")));
        options.sheetLook = Duration.ofDays(1);
        options.mostReaders = 30;
        server = Server.following(List.of(sheets, second), options, Clock.SYSTEM, record -> {});
        web = Web.at(server.httpUrl()).as("admin");
        client = Client.core(server.brokerUrl(), "write", Logins.password("write"));
    }

    @AfterAll
    static void stop() {
        client.close();
        server.close();
    }

    private static String sheet(String name, String field, String more) {
        return "{'name':'%s',%s'fields':[{'name':'k','type':'string','key':true},{'name':'%s','type':'string'}]}"
                .formatted(name, more, field)
                .replace('\'', '"');
    }

    private static String renamed(String name, String more) {
        return sheet(name, "w", more + "'migrate':{'rename':{'v':'w'}},");
    }

    private static Path write(Path file, String text) throws IOException {
        return Files.writeString(file, text);
    }

    private static void look(int times) {
        for (int i = 0; i < times; i++) {
            server.sheets().look();
        }
    }

    /** Starts a cache that has one entry, and returns its file. */
    private static Path running(String name, String more) throws IOException {
        Path file = write(sheets.resolve(name + ".json"), sheet(name, "v", more));
        look(UNTIL_READ);
        assertThat(web.post("/caches/" + name + "/input", ENTRY).body()).contains("added");
        return file;
    }

    private static JsonNode status(String name) {
        return json(web.get("/caches/" + name)).path("sheet");
    }

    private static String entries(String name) {
        return web.get("/caches/" + name + "/export").body().strip();
    }

    private static HttpResponse<String> put(String path, String sheet) {
        return web.send("PUT", "/caches/" + path, BodyPublishers.ofString(sheet));
    }

    @Test
    void aNewFileStartsItsCacheWithQueuesATopicAndMeters() throws Exception {
        running("fresh", "'threshold':{'entries':1},");

        try (JMSConsumer evicted = client.jms.createConsumer(client.jms.createTopic("cache.fresh.evicted"))) {
            assertThat(client.ask("cache.fresh.input", "{\"k\":\"b\",\"v\":\"2\"}"))
                    .contains("added");

            assertThat(evicted.receiveBody(String.class, 60_000)).contains(ENTRY);
        }
        assertThat(web.get("/metrics").body()).contains("cacheport_adds_total{cache=\"fresh\"} 2");
    }

    @Test
    void aChangedFileIsPutInForceOnEveryPort() throws Exception {
        Path file = running("changed", "");
        assertThat(client.ask("cache.changed.input", "{\"k\":\"a\"}")).contains(ENTRY);
        String since = status("changed").path("inForceSince").asText();

        write(file, renamed("changed", ""));
        look(UNTIL_READ);

        assertThat(client.ask("cache.changed.input", "{\"k\":\"a\"}")).contains("\"w\":\"1\"");
        assertThat(client.ask("cache.changed.input", "{\"k\":\"b\",\"w\":\"2\"}"))
                .contains("added");
        assertThat(web.get("/caches/changed/sheet").body()).isEqualTo(renamed("changed", ""));
        assertThat(status("changed").path("inForceSince").asText()).isNotEqualTo(since);
        assertThat(status("changed").path("differsFromFile").asBoolean(true)).isFalse();
        assertThat(web.get("/metrics").body()).contains("cacheport_adds_total{cache=\"changed\"} 2");
    }

    @Test
    void aHalfSavedOrRefusedSheetChangesNothingAndShowsUntilItIsMended() throws Exception {
        Path file = running("kept", "");

        write(file, "{\"name\":\"kept\",\"loader\": hunter2");
        look(UNTIL_GONE + 1);
        assertThat(status("kept").path("error").asText()).contains("kept.json");
        assertThat(web.as("read").get("/caches/kept").body()).contains("faulty").doesNotContain("hunter2");

        write(file, sheet("kept", "other", ""));
        look(UNTIL_READ + 1);
        assertThat(status("kept").path("error").asText()).contains("migrate");
        assertThat(web.get("/caches/kept/sheet").body()).isEqualTo(sheet("kept", "v", ""));

        write(file, sheet("kept", "v", ""));
        look(UNTIL_READ);
        assertThat(status("kept").path("error").isNull()).isTrue();
        assertThat(entries("kept")).isEqualTo(ENTRY);
    }

    @Test
    void aRefusedSheetIsTriedAgainWhenItIsSavedAgain() throws Exception {
        Path file = running("again", "");
        write(file, sheet("again", "other", ""));
        look(UNTIL_READ);
        web.delete("/caches/again");
        look(UNTIL_READ);
        assertThat(web.get("/caches/again/sheet").body()).doesNotContain("other");

        Files.move(write(sheets.resolve(".draft"), sheet("again", "other", "")), file, ATOMIC_MOVE);
        look(UNTIL_READ);

        assertThat(web.get("/caches/again/sheet").body()).contains("other");
    }

    @Test
    void anEditorsFilesACopyAndARenameChangeNothing() throws Exception {
        Path file = running("edited", "'persist':true,");
        JsonNode before = status("edited");
        for (String name : List.of(".edited.json.swp", "edited.json~", "#edited.json#", ".#edited.json")) {
            write(sheets.resolve(name), renamed("edited", ""));
        }
        Path copy = write(sheets.resolve("edited copy.json"), renamed("edited", ""));
        look(UNTIL_GONE);
        assertThat(status("edited").path("error").asText()).contains("edited copy.json", "keep one");

        Files.delete(copy);
        Files.move(file, second.resolve("moved.json"));
        look(UNTIL_GONE + 1);

        assertThat(status("edited")).isEqualTo(before);
        assertThat(entries("edited")).isEqualTo(ENTRY);
    }

    @Test
    void aFolderThatIsBrieflyEmptyOrIsAwayStopsNothing() throws Exception {
        JsonNode before = status("far");
        Path away = Files.move(second, folder.resolve("away"));
        look(UNTIL_GONE + 1);
        assertThat(status("far").path("error").asText()).contains("can't be read");

        Files.createDirectory(second);
        look(UNTIL_GONE - 1 - UNTIL_READ);
        Files.delete(second);
        Files.move(away, second);
        look(UNTIL_GONE + 1);

        assertThat(status("far")).isEqualTo(before);
    }

    @Test
    void aSwapOfLinksChangesOnlyTheSheetsWhoseTextHasChanged() throws Exception {
        for (String version : List.of("..1", "..2")) {
            Path files = Files.createDirectory(sheets.resolve(version));
            write(files.resolve("same.json"), sheet("same", "v", ""));
            write(files.resolve("linked.json"), sheet("linked", version.equals("..1") ? "v" : "w", ""));
        }
        Path data = Files.createSymbolicLink(sheets.resolve("..data"), Path.of("..1"));
        for (String name : List.of("same.json", "linked.json")) {
            Files.createSymbolicLink(sheets.resolve(name), Path.of("..data", name));
        }
        look(UNTIL_READ);
        JsonNode before = status("same");

        Files.move(Files.createSymbolicLink(sheets.resolve("..data_tmp"), Path.of("..2")), data, ATOMIC_MOVE);
        look(UNTIL_READ);

        assertThat(status("same")).isEqualTo(before).isNotEmpty();
        assertThat(web.get("/caches/linked/sheet").body()).isEqualTo(sheet("linked", "w", ""));
        assertThat(put("linked/sheet", sheet("linked", "x", "")).statusCode()).isEqualTo(200);
        assertThat(sheets.resolve("linked.json")).isSymbolicLink().hasContent(sheet("linked", "x", ""));
    }

    @Test
    void aRemovedFileStopsItsCacheAndLeavesItsEntriesAndMessages() throws Exception {
        Path file = running("gone", "'persist':true,");
        Files.delete(file);
        look(UNTIL_GONE);
        assertThat(web.get("/caches/gone").statusCode()).isEqualTo(404);
        assertThat(web.get("/metrics").body()).doesNotContain("\"gone\"");
        client.send("cache.gone.input", "{\"k\":\"a\"}");
        await().until(() -> web.get("/health").statusCode() == 200);

        write(file, sheet("gone", "v", "'persist':true,"));
        look(UNTIL_READ);

        assertThat(client.take("cache.gone.output").getBody(String.class)).contains("found", ENTRY);
        assertThat(web.get("/metrics").body()).contains("cacheport_size{cache=\"gone\"} 1");
    }

    @Test
    void aCacheWhoseEntriesWouldBeLostGoesOnUntilItIsEmpty() throws Exception {
        Files.delete(running("lingers", ""));
        look(UNTIL_GONE + 1);
        assertThat(status("lingers").path("error").asText()).contains("goes on");
        assertThat(client.ask("cache.lingers.delete", "{\"k\":\"a\"}")).contains("deleted");

        look(1);

        assertThat(web.get("/caches/lingers").statusCode()).isEqualTo(404);
    }

    @Test
    void aRemovedFileStopsACacheThatItsSourceWouldFillAgain() throws Exception {
        Path source = write(folder.resolve("fed.csv"), "k,v\na,1\n");
        Path file = write(sheets.resolve("fed.json"), sheet("fed", "v", "'source':{'uri':'file:" + source + "'},"));
        look(UNTIL_READ);
        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> assertThat(entries("fed")).isEqualTo(ENTRY));

        Files.delete(file);
        look(UNTIL_GONE);

        assertThat(web.get("/caches/fed").statusCode()).isEqualTo(404);
    }

    @Test
    void putWritesTheFileAndPutsTheSheetInForceButADryRunDoesNeither() throws Exception {
        Path file = running("sent", "");
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));

        JsonNode rehearsed = json(put("sent/sheet?dryRun=true", renamed("sent", "")));
        assertThat(rehearsed.path("changes")).isNotEmpty();
        assertThat(put("sent/sheet?dry_run=true", renamed("sent", "")).statusCode())
                .isEqualTo(400);
        assertThat(file).hasContent(sheet("sent", "v", ""));
        assertThat(entries("sent")).isEqualTo(ENTRY);

        assertThat(json(put("sent/sheet", renamed("sent", ""))).path("changes")).isEqualTo(rehearsed.path("changes"));
        JsonNode after = status("sent");
        look(UNTIL_GONE);

        assertThat(entries("sent")).isEqualTo("{\"k\":\"a\",\"w\":\"1\"}");
        assertThat(status("sent")).isEqualTo(after);
        assertThat(file).hasContent(renamed("sent", ""));
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-------");
    }

    @Test
    void putOfANewNameStartsACacheWhoseFileIsInTheFirstFolder() throws Exception {
        assertThat(put("made/sheet?dryRun=true", sheet("made", "v", "")).statusCode())
                .isEqualTo(200);
        assertThat(web.get("/caches/made").statusCode()).isEqualTo(404);

        assertThat(put("made/sheet", sheet("made", "v", "")).statusCode()).isEqualTo(200);

        assertThat(sheets.resolve("made.json")).hasContent(sheet("made", "v", ""));
        assertThat(client.ask("cache.made.input", ENTRY)).contains("added");
    }

    @Test
    void aPutThatIsRefusedLeavesTheFilesAndTheCacheAsTheyWere() throws Exception {
        Path file = running("firm", "");
        Path other = write(sheets.resolve("taken.json"), sheet("squatter", "v", ""));

        assertRefused("firm", sheet("firm", "other", ""), 409, "migrate");
        assertRefused("firm", "{\"name\":\"firm\",\"kind\":\"documents\"}", 409, "kind");
        assertRefused("firm", sheet("firmer", "v", ""), 409, "same name");
        assertRefused("firm", "{\"name\":\"firm\"", 400, "sheet");
        assertRefused("..%2Fout", sheet("../out", "v", ""), 400, "name");
        assertRefused("taken", sheet("taken", "v", ""), 409, "is there already");

        assertThat(file).hasContent(sheet("firm", "v", ""));
        assertThat(other).hasContent(sheet("squatter", "v", ""));
        assertThat(entries("firm")).isEqualTo(ENTRY);
    }

    @Test
    void putKeepsOrDropsALoaderButNeitherAddsNorChangesOneOrASource() {
        String loader = "'loader':'log:secret?level=OFF',";

        assertRefused("loaded", sheet("loaded", "v", "'loader':'log:other',"), 409, "loader");
        assertRefused("unborn", sheet("unborn", "v", "'source':{'uri':'file:rates.csv'},"), 409, "source");
        assertThat(put("loaded/sheet", sheet("loaded", "w", loader)).statusCode())
                .isEqualTo(200);
        assertThat(put("loaded/sheet", sheet("loaded", "w", "")).statusCode()).isEqualTo(200);
        assertRefused("loaded", sheet("loaded", "w", loader), 409, "loader");
    }

    @Test
    void aSheetThatWasShownWithHiddenHeadersCanBePutBack() throws IOException {
        String loader = "'loader':{'uri':'http://127.0.0.1/{k}','headers':{'A':'hunter2','B':'{{unset:b}}'}},";
        Path file = write(sheets.resolve("keyed.json"), sheet("keyed", "v", loader));
        look(UNTIL_READ);
        String shown = web.get("/caches/keyed/sheet").body();

        HttpResponse<String> reply = put("keyed/sheet", shown.replace("\"v\"", "\"w\""));

        assertThat(reply.body()).contains("is added").doesNotContain("hunter2");
        assertThat(Sheet.read(file).toJson()).isEqualTo(sheet("keyed", "w", loader));
        assertRefused("keyed", shown.replace("\"A\"", "\"C\""), 409, "loader");
        assertRefused("keyed", shown.replace("/{k}", "/other/{k}"), 409, "loader");
        assertRefused("copied", shown.replace("keyed", "copied"), 409, "loader");
    }

    @Test
    void aFileThatComesBackFaultyOrSlowlyStopsNothing() throws Exception {
        Path file = running("back", "'persist':true,");
        Files.delete(file);
        look(UNTIL_GONE - 1);

        write(file, "{\"name\":\"ba");
        look(UNTIL_GONE + 1);

        assertThat(entries("back")).isEqualTo(ENTRY);
        assertThat(status("back").path("error").asText()).contains("back.json");
    }

    @Test
    void onlyAnAdminIsToldWhyAFileIsRefused() throws Exception {
        Path file = running("discreet", "");

        write(file, sheet("discreet", "v", "'loader':'nowhere:rates?key=hunter2',"));
        look(UNTIL_READ);

        assertThat(status("discreet").path("error").asText()).contains("nowhere");
        assertThat(web.as("read").get("/caches/discreet").body())
                .doesNotContain("nowhere", "hunter2")
                .contains("an admin is told why");
    }

    @Test
    void putFindsAFileThatHasBeenRenamedSinceTheLastLook() throws Exception {
        Path file = running("hasty", "");
        Path moved = Files.move(file, sheets.resolve("hasty-v2.json"));

        assertThat(put("hasty/sheet", renamed("hasty", "")).statusCode()).isEqualTo(200);

        assertThat(file).doesNotExist();
        assertThat(moved).hasContent(renamed("hasty", ""));
    }

    @Test
    void aDryRunRefusesANewCacheWhoseQueuesHaveNoRoomAndTakesNoneItself() {
        String text = sheet("cramped", "v", "");
        try (Overhead others = new Overhead(server.caches().budget())) {
            for (long bytes = 1L << 40; bytes > 0; bytes /= 2) {
                others.take(bytes);
            }
            others.release(HeapEstimates.CACHE + HeapEstimates.SHARD + HeapEstimates.SERVED_CACHE);

            HttpResponse<String> refused = put("cramped/sheet?dryRun=true", text);
            assertThat(refused.statusCode()).isEqualTo(409);
            assertThat(refused.body()).contains("no room to open cramped");

            others.release(1 << 20);
            for (int round = 0; round < 12; round++) {
                assertThat(put("cramped/sheet?dryRun=true", text).statusCode()).isEqualTo(200);
            }
        }
    }

    @Test
    void aSheetThatMeetsAnOutageIsTriedAgainAtEachLook(@TempDir Path own) throws Exception {
        Queue<RuntimeException> outages = new ArrayDeque<>(List.of(
                new StoreException(StoreException.Kind.UNAVAILABLE, "the database is away"),
                new StoreException(StoreException.Kind.BUSY, "the table is busy")));
        Consumer<Sheet> starter = sheet -> {
            if (!outages.isEmpty()) {
                throw outages.remove();
            }
            server.caches().putInForce(sheet);
        };
        FollowedSheets followed = new FollowedSheets(
                server.caches(),
                List.of(own),
                List.of(),
                server.caches()::preview,
                starter,
                server.caches()::removeCache);
        String text = sheet("patient", "v", "");

        assertThatThrownBy(() -> followed.put("patient", false, inForce -> text.getBytes(UTF_8)))
                .hasMessage("the database is away");
        assertThat(own.resolve("patient.json")).hasContent(text);
        assertThat(followed.status("patient").detail()).contains("tried again", "the database is away");
        followed.look();
        followed.look();
        assertThat(followed.status("patient").detail()).contains("tried again", "the table is busy");

        followed.look();

        assertThat(followed.status("patient").error()).isNull();
        assertThat(web.get("/caches/patient/sheet").body()).isEqualTo(text);
    }

    private static void assertRefused(String name, String sheet, int status, String reason) {
        HttpResponse<String> reply = put(name + "/sheet", sheet);

        assertThat(json(reply).path("error").asText()).contains(reason);
        assertThat(reply.statusCode()).isEqualTo(status);
    }
}
