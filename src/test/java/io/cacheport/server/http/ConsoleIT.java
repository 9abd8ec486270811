package io.cacheport.server.http;

import static io.cacheport.server.http.Browser.ENTER;
import static io.cacheport.server.http.Browser.ESCAPE;
import static io.cacheport.server.http.Browser.TAB;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheport.server.ServeOptions;
import io.cacheport.server.Server;
import io.cacheport.server.access.Logins;
import io.cacheport.sheet.Sheet;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The console in Chromium, on a real server. It leaves a picture of each view in {@code target/console}. */
class ConsoleIT {
    private static final String MARKUP = "<img src=x onerror=alert(1)>";
    private static final String ENTRY = "{\"sku\":\"%s\",\"region\":\"%s\",\"price\":19.90}\n";

    private static Path folder;
    private static Server server;
    private static Browser browser;
    private static Web web;

    @BeforeAll
    static void start() throws Exception {
        // Not a @TempDir: its removal fails the run if a process of the browser still writes there.
        folder = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "browser");
        server = new Server(
                List.of(Site.PRICES, Site.FILES),
                ServeOptions.parse(
                        "--jms-port=0",
                        "--http-port=0",
                        "--data=" + folder.resolve("data"),
                        "--server-id=first",
                        "--cluster-port=0",
                        "--users=" + Logins.write(folder.resolve("users"))));
        web = Web.at(server.httpUrl()).as("admin");
        browser = new Browser(folder);
    }

    @AfterAll
    static void stop() {
        try {
            if (browser != null) {
                browser.close();
            }
        } finally {
            server.close();
        }
    }

    @BeforeEach
    void fill() {
        browser.look(1280, 800, false);
        web.delete("/caches/prices");
        web.post(
                "/caches/prices/input",
                IntStream.range(0, 60)
                        .mapToObj(i -> ENTRY.formatted("A" + (10 + i / 2), i % 2 == 0 ? "EU" : "US"))
                        .collect(Collectors.joining()));
    }

    /** The browser logs whatever the page's policy blocks, such as a request to another host, and every script error. */
    @AfterEach
    void thePageRanCleanAndMadeNoMarkupOfText() {
        assertThat(browser.texts("main img")).isEmpty();
        assertThat(browser.complaints()).allMatch(line -> line.contains("responded with a status of 4"));
    }

    /** A browser keeps one login for each origin, so the reader comes by another name. */
    private static void open(String user, String place) {
        String login = user + ":" + URLEncoder.encode(Logins.password(user), UTF_8);
        browser.open("http://" + login + (user.equals("read") ? "@localhost:" : "@127.0.0.1:")
                + web.base().getPort() + "/" + place);
    }

    private static void soon(ThrowingRunnable assertion) {
        await().atMost(Browser.PATIENCE).untilAsserted(assertion);
    }

    private static void see(String selector, String... texts) {
        soon(() -> assertThat(String.join("|", browser.texts(selector))).contains(texts));
    }

    @Test
    void theOverviewFollowsTheCacheAndClearsOnlyWhenTheAnswerIsYes() {
        open("admin", "#prices");
        see(".figures", "Entries60of 100,000");
        see("tbody", "first", "requested");
        web.post("/caches/prices/input", ENTRY.formatted("B", "EU"));
        see(".chart .u-legend", "held61", "threshold100K", "lookups found", "writes");
        assertThat(browser.texts("canvas")).hasSize(3);

        browser.click("Clear cache…");
        see("dialog[open]", "Clear prices?");
        browser.press(ESCAPE);
        soon(() -> assertThat(browser.texts("dialog[open]")).isEmpty());
        assertThat(Web.json(web.get("/caches/prices")).path("size").asInt()).isEqualTo(61);

        browser.click("Clear cache…");
        browser.click("Clear");
        see("[role=status]", "Cleared 61.");
        see(".figures", "Entries0of");
    }

    @Test
    void aCacheThatHasLostAShardIsMarked() throws IOException {
        open("admin", "#files");
        see(".figures", "Documents");
        assertThat(browser.texts(".badge.bad")).isEmpty();

        server.caches().getHazelcastInstance().getMap("cacheport.shards").delete("files/heads/0");

        see("nav .badge.bad", "lost");
        see(".troubles", "Lost with the servers that held them: 1 shard.");
        browser.screenshot(Path.of("target", "console", "lost.png"));
    }

    @Test
    void entriesArePagedFilteredAndExportedWithTheirDigitsAndTheirTextAsSent() {
        web.post("/caches/prices/input", ENTRY.formatted(MARKUP, "EU"));
        open("admin", "#prices/entries");
        see("tbody tr:first-child td", MARKUP + "|EU|19.90");

        browser.click("Next");
        see(".pager", "26 to 50");
        browser.click("Next");
        see(".pager", "51 to 61");
        browser.click("Previous");
        see(".pager", "26 to 50");

        browser.type("label:nth-of-type(2) input", "US" + ENTER);
        see(".pager", "1 to 25");
        browser.click("Next");
        see(".pager", "26 to 30");
        assertThat(browser.texts("tbody td:nth-child(2)")).hasSize(5).containsOnly("US");

        browser.click("Export all");
        soon(() -> assertThat(folder.resolve("prices.jsonl"))
                .content()
                .isEqualTo(web.get("/caches/prices/export").body()));
    }

    @Test
    void aTypedMessageShowsItsRowsOrItsFaultsAtTheirEntryAndField() {
        open("admin", "#prices/try");
        browser.click("Send");
        see("#reply tbody td", "0|added|text|text|19.90|42");

        browser.type(
                "textarea", "[{\"sku\":\"A\"}, {\"sku\":\"B\",\"stock\":1.50}, {\"sku\":\"C\",\"" + MARKUP + "\":7}]");
        browser.click("Send");

        see("#reply .why", "invalid-value", "unknown-field", MARKUP);
        assertThat(browser.texts(".faulty td:first-child")).containsExactly("1", "2");
        assertThat(browser.texts(".faulty td:nth-child(5) mark")).containsExactly("1.50");
        assertThat(browser.texts("#reply th:last-child, .faulty td:last-child mark"))
                .containsExactly(MARKUP, "7");
    }

    @Test
    void aFileIsDroppedOnAPortOrChosen() throws IOException {
        Path file = Files.writeString(folder.resolve("old.csv"), "sku,region\nA10,EU\nZ,EU\n");
        open("admin", "#prices/try");

        browser.drop(file, ".ports label:has([value=delete])");
        see("#reply", "2 rows: 1 deleted, 1 missed");

        browser.click("lookup");
        browser.keys("[type=file]", file.toString());
        see("#reply", "2 rows: 2 missed");
    }

    @Test
    void aDocumentIsSavedAndFound() {
        open("admin", "#files/try");
        browser.type(".controls .field input", "a/b");
        browser.keys("[type=checkbox]", " ");
        browser.type("textarea", "\"" + MARKUP + "\"");
        browser.click("Send");
        see("#reply", "{\"save_key\":\"a/b\"}");

        browser.click("Entries");
        browser.type("[role=search] input", "a/b" + ENTER);
        see("pre", MARKUP);
    }

    @Test
    void errorsAreShownWithTheirReasonAndStayOnTheQueue() {
        try (ActiveMQConnectionFactory factory = new ActiveMQConnectionFactory(server.brokerUrl());
                JMSContext jms = factory.createContext("write", Logins.password("write"))) {
            jms.createProducer().send(jms.createQueue("cache.prices.input"), "{\"" + MARKUP + "\":1}");
        }
        soon(() -> assertThat(web.get("/caches/prices/errors").body()).contains("unknown-field"));

        open("admin", "#prices/errors");
        see(".errors li", "unknown-field", "prices", "to input");
        browser.click("Body");
        see("details[open] pre", "{\"" + MARKUP + "\":1}");
    }

    @Test
    void aSheetIsCheckedAsItIsTypedAndSavedAsAFileThatAServerTakes() {
        open("admin", "#prices/sheet");
        see("#verdict", "The sheet is valid.");

        browser.click("Add field");
        browser.type("[name='fields[4].name']", "PRICE");
        browser.type("[name='threshold.entries']", "0");
        see("#verdict", "fields[4].name", "threshold.entries");
        soon(() -> assertThat(browser.texts("[aria-invalid=true], button.solid:disabled"))
                .hasSize(3));

        browser.type("[name=name]", "offers");
        browser.type("[name='fields[4].name']", "until");
        browser.choose("fields[4].type", "date");
        browser.type("[name='threshold.entries']", "500");
        see("#sample", "\"until\": \"2027-01-31\"");
        browser.click("Save JSON file");

        await().atMost(Browser.PATIENCE).ignoreExceptions().untilAsserted(() -> {
            Sheet saved = Sheet.read(folder.resolve("offers.json"));
            assertThat(saved.fields())
                    .map(field -> field.name() + " " + field.type() + " " + field.isKey())
                    .hasSize(5)
                    .contains("sku string true", "until date false");
            assertThat(saved.threshold().entries()).isEqualTo(500);
        });
    }

    @Test
    void aReaderIsOfferedOnlyWhatAReaderMay() {
        open("read", "#prices");
        see("h2", "Last clear");
        assertThat(browser.texts("main button")).isEmpty();

        browser.click("Try it");
        see(".ports", "Takes the role write");
        assertThat(browser.texts(".ports label:has(:enabled) strong")).containsExactly("lookup");

        browser.click("Errors");
        see(".empty", "takes the role write");
    }

    @Test
    void aMessageIsSentByKeyboardAlone() {
        open("admin", "#prices");
        see("h2", "Last clear");

        tabTo("Try it");
        browser.press(ENTER);
        see("h2", "Reply");
        tabTo("Send");
        browser.press(ENTER);

        see("#reply", "1 added");
    }

    private static void tabTo(String words) {
        for (int presses = 0; presses < 20 && !browser.texts(":focus").contains(words); presses++) {
            browser.press(TAB);
        }
        assertThat(browser.texts(":focus")).containsExactly(words);
    }

    @ParameterizedTest
    @CsvSource({
        "overview, Last clear",
        "entries, 1 to 25",
        "try, Reply",
        "errors, cache.prices.error",
        "sheet, is valid"
    })
    void everyViewFitsAWideAndANarrowWindow(String view, String words) throws IOException {
        for (int width : new int[] {1280, 360}) {
            browser.look(width, 900, width == 360);
            open("admin", "#prices/" + view);
            see("#view", words);

            soon(() -> assertThat(browser.run("return document.documentElement.scrollWidth")
                            .asInt())
                    .isLessThanOrEqualTo(width));
            browser.screenshot(Path.of("target", "console", view + "-" + width + ".png"));
        }
    }
}
