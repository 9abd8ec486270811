package io.cacheport.server.http;

import static io.cacheport.server.http.Browser.ENTER;
import static io.cacheport.server.http.Browser.ESCAPE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.server.ServeOptions;
import io.cacheport.server.Server;
import io.cacheport.sheet.Sheet;
import io.cacheport.testing.PackedFiles;
import io.cacheport.time.Clock;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.camel.builder.RouteBuilder;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The console in Chromium, on a real server. It leaves a picture of each view in {@code target/console}. */
class ConsoleIT extends ConsoleFixture {
    private static final String ENTRY = "{\"sku\":\"%s\",\"region\":\"%s\",\"price\":19.90}\n";

    private static final Sheet LEDGER = Sheet.parse("""
            {"name": "ledger", "persist": true, "fields": [
              {"name": "account", "type": "string", "key": true, "from": "Account no"}, {"name": "amount", "type": "decimal"},
              {"name": "total", "type": "decimal", "compute": "COALESCE(_cacheValue, 0) + amount"}]}""");

    private static final AtomicBoolean ROUTES_FAIL = new AtomicBoolean();

    @BeforeAll
    static void start() throws Exception {
        Files.writeString(folder.resolve("rates.csv"), "currency,rate\nEUR,1.10\n");
        Sheet rates = Sheet.parse("""
        {"name": "rates", "source": {"uri": "file:%s"},
         "fields": [{"name": "currency", "type": "string", "key": true}, {"name": "rate", "type": "decimal"}]}""".formatted(folder.resolve("rates.csv")));
        serve(Site.PRICES, Site.FILES, Site.TOTALS, LEDGER, rates);
        RouteBuilder.addRoutes(
                server.context(),
                routes -> Stream.of("changes", "output")
                        .forEach(port -> routes.from("cache:ledger:" + port)
                                .errorHandler(routes.noErrorHandler())
                                .filter(exchange -> ROUTES_FAIL.get()
                                        && exchange.getMessage()
                                                .getBody(String.class)
                                                .contains("stuck-" + port))
                                .throwException(IllegalStateException.class, "booking is down")));
    }

    @BeforeEach
    void fill() {
        ROUTES_FAIL.set(false);
        web.delete("/caches/prices");
        web.post(
                "/caches/prices/input",
                IntStream.range(0, 60)
                        .mapToObj(i -> ENTRY.formatted("A" + (10 + i / 2), i % 2 == 0 ? "EU" : "US"))
                        .collect(Collectors.joining()));
    }

    @Test
    void thePageFollowsASheetsFileAndShowsWhyOneIsNotInForce() throws Exception {
        Path sheets = Files.createDirectory(folder.resolve("sheets"));
        Path file = Files.writeString(sheets.resolve("prices.json"), Site.PRICES.toJson());
        ServeOptions options = ServeOptions.parse("--jms-port=0", "--http-port=0", "--data=" + folder.resolve("other"));
        try (Server following = Server.following(List.of(sheets), options, Clock.SYSTEM, record -> {})) {
            Web.at(following.httpUrl()).post("/caches/prices/input", ENTRY.formatted("A", "EU"));
            browser.open(following.httpUrl() + "/#prices/entries");
            see("thead", "stock");

            Files.writeString(
                    file, Site.PRICES.toJson().replace("}],", "},{\"name\":\"colour\",\"type\":\"string\"}],"));
            see("thead", "colour");

            Files.writeString(file, "{");
            Files.writeString(sheets.resolve("files.json"), Site.FILES.toJson());
            browser.click("Overview");
            see(".troubles", "goes on with the sheet that it had", "prices.json");
            see("#caches", "files");
            open("admin", "#prices"); // or the page would go on asking a server that has stopped
        }
    }

    @Test
    void theOverviewFollowsTheCacheAndClearsOnlyWhenTheAnswerIsYes() {
        open("admin", "#prices");
        see(".figures", "Entries60of 100,000");
        see("tbody", "first");
        assertThat(browser.texts("tbody td:last-child").get(0)).doesNotContain("Not since");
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
    void theOverviewShowsPersistenceAndHowFarChangesIsBehind() {
        open("admin", "#ledger");
        see(".figures", "persistent");

        ROUTES_FAIL.set(true);
        web.post("/caches/ledger/put", "{\"account\":\"stuck-changes\",\"amount\":1}".repeat(2));
        see(".figures", "Changes behind2");
        screenshot("behind");

        ROUTES_FAIL.set(false);
        see(".figures", "Changes behind0");
    }

    @Test
    void textOnTheOverviewStaysSelectedWhileTheFiguresMove() {
        open("admin", "#prices");
        see("tbody", "first");
        browser.run("getSelection().selectAllChildren(document.querySelector('td.value'))");

        web.post("/caches/prices/input", ENTRY.formatted("B", "EU"));
        see(".figures", "Entries61");
        assertThat(browser.selection()).isEqualTo("first");
    }

    @Test
    void aCacheThatHasLostAShardIsMarked() throws Exception {
        try (Server member = new Server(
                List.of(Site.FILES),
                ServeOptions.parse(
                        "--jms-port=0", "--http-port=0", "--cluster-port=0", "--data=" + folder.resolve("member")))) {
            browser.open(member.httpUrl());
            see(".figures", "Documents");
            assertThat(browser.texts("nav .badge.bad")).isEmpty();

            member.caches().getHazelcastInstance().getMap("cacheport.shards").delete("files/heads/0");

            see("nav .badge.bad", "lost");
            see(".troubles", "Lost with the servers that held them: 1 shard.");
            screenshot("lost");
            browser.open("about:blank"); // or the page would complain that its server has gone
        }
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

        browser.click("Look up by key");
        browser.type("label:nth-of-type(2) input", "US" + ENTER);
        see(".pager", "1 to 25");
        browser.click("Next");
        see(".pager", "26 to 30");
        assertThat(browser.texts("tbody td:nth-child(2)")).hasSize(5).containsOnly("US");

        browser.click("Export all");
        browser.click("JSON Lines");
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
        see("dialog[open]", "Delete from prices?", "old.csv");
        browser.click("Cancel");
        assertThat(status("prices", "size")).isEqualTo(60);
        browser.reload();
        browser.click("Send");
        browser.click("Delete");
        see("#reply", "2 rows: 1 deleted, 1 missed");

        browser.click("lookup");
        browser.keys("[type=file]", file.toString());
        see("#reply", "2 rows: 2 missed");

        browser.click("replace");
        browser.click("Send");
        see("dialog[open]", "Replace all of prices?", "missing-data");
        browser.click("Cancel");
        see("#reply", "missing-data", "price");
        assertThat(status("prices", "size")).isEqualTo(59);

        Path whole = Files.writeString(file.resolveSibling("new.csv"), "sku,region,price,stock\nnew,EU,1.50,2\n");
        browser.keys("[type=file]", whole.toString());
        see("dialog[open]", "Added1Changed0Deleted59");
        browser.click("Replace");
        see("#reply", "\"deleted\":59");
    }

    @Test
    void aTypedDeleteAsksFirstToo() {
        open("admin", "#prices/try");
        browser.click("delete");
        browser.type("textarea", "{\"$all\":true}");
        browser.click("Send");

        see("dialog[open]", "Delete from prices?");
        assertThat(status("prices", "size")).isEqualTo(60);
        browser.click("Delete");
        see("#reply", "60 deleted");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            put;    records=/data/rows; {"data":{"rows":[{"account":"A"},{"Account no":"B","amount":"x"}]}}; 1|B|x|
            put;    records=/a/b;       [{"a":[{"b":{"account":"A"}}]},{"a":{"b":{"account":"B","amount":[1.50]}}}]; 1|B|[1.50]|
            enrich; records=/lines&join=account:../who&onMiss=reject; {"who":"nobody","lines":[{"account":"other"}]}; 0|nobody||
            """)
    void aFaultShowsTheEntryThatTheOptionsLeadTo(String port, String options, String message, String cells) {
        open("admin", "#ledger/try");
        browser.click(port);
        browser.type("[name=options]", options);
        browser.type("textarea", message);
        browser.click("Send");

        see(".faulty td", cells);
    }

    @Test
    void aFaultShowsTheCellsOfUnicodeTextOfARowOfTwoLinesAndOfJsonUnderAnotherName() throws IOException {
        open("admin", "#prices/try");
        chooseFile("excel.txt", "\ufeffsku\tregion\tstock\r\nÄ\tEU\tmany\r\n", UTF_16LE);
        see(".faulty td", "Line 2|Ä|EU||many");

        chooseFile("tall.csv", "sku,region,stock\nA,\"two\nlines\",few\nB,EU,1\n", UTF_8);
        see(".faulty td", "Line 2|A|two\nlines||few");

        chooseFile("dump.txt", "[{\"sku\":\"A\",\"region\":\"EU\",\"stock\":\"none\"}]", UTF_8);
        see(".faulty td", "0|A|EU||none");
        assertThat(browser.value("[name=format]")).isEqualTo("JSON");
    }

    @Test
    void aFaultWithNoCellsToShowHasNoBlankRowAndStillLeadsToItsLine() {
        String entry =
                "<CacheEntry><Keys><sku>A</sku><region>EU</region></Keys><Data><stock>x</stock></Data></CacheEntry>";
        open("admin", "#prices/try");
        browser.type("textarea", "<Cache>\n" + entry + "\n</Cache>");
        browser.click("Send");
        see("#reply", "invalid-value");
        assertThat(browser.texts("#reply mark")).isEmpty();
        browser.click("Line 2");
        assertThat(browser.selection()).isEqualTo(entry);

        browser.type("textarea", "[\n{\"sku\":\"A\"},\n{\"sku\" 1}\n]");
        browser.click("Send");
        see("#reply", "malformed");
        browser.click("Line 3");
        assertThat(browser.selection()).isEqualTo("{\"sku\" 1}");
    }

    @Test
    void xmlIsStoredAsTheEditorShowsItWhateverEncodingItDeclares() {
        open("admin", "#prices/try");
        browser.choose("format", "XML");
        browser.type("textarea", """
                <?xml version="1.0" encoding="ISO-8859-1"?>
                <Cache><CacheEntry><Keys><sku>Café</sku><region>EU</region></Keys><Data><stock>1</stock></Data></CacheEntry></Cache>""");
        browser.click("Send");

        see("#reply tbody td", "added|Café|EU");
    }

    @Test
    void aWorkbookOrPropertiesAreDroppedAsAnyFileIs() throws IOException {
        byte[] workbook = PackedFiles.workbook(
                book -> PackedFiles.tab(book, "a", List.of("sku", "region", "price"), List.of("W", "EU", 19.9)));
        open("admin", "#prices/try");
        browser.drop(Files.write(folder.resolve("new.xlsx"), workbook), ".ports label:has([value=put])");
        see("#reply", "1 added", "19.9");

        open("admin", "#rates/try");
        browser.drop(
                Files.writeString(folder.resolve("rates.properties"), "EUR=1.10\n"),
                ".ports label:has([value=lookup])");
        see("#reply", "1 found");
    }

    @Test
    void aFileThatHasBeenMendedOnDiskIsAskedForAgain() throws IOException {
        open("admin", "#prices/try");
        chooseFile("mended.csv", "sku,region,stock\nM,EU,x\n", UTF_8);
        see("#reply", "Rejected");

        Path file = Files.writeString(folder.resolve("mended.csv"), "sku,region,stock\nM,EU,12\n");
        Files.setLastModifiedTime(file, FileTime.from(Instant.now().plusSeconds(60)));
        browser.click("Send");
        see("#reply", "mended.csv has changed", "Choose it again");

        browser.keys("[type=file]", file.toString());
        see("#reply", "1 added");
    }

    @Test
    void aDocumentThatIsEditedStaysTextAndOneThatIsNoTextIsNotShownAsText() throws IOException {
        web.delete("/caches/files");
        open("admin", "#files/try");
        chooseFile("note.txt", "hello", UTF_8);
        see("#file", "note.txt");
        browser.type("[name=key]", "note");
        browser.type("textarea", "hello again");
        browser.click("Send");
        see("#reply", "save_key");
        assertThat(Web.header(web.get("/caches/files/documents/note"), "Content-Type"))
                .startsWith("text/plain");

        web.post("/caches/files/save?key=image&readFromApi=true", "PNG\0\0");
        browser.click("read");
        browser.type("[name=key]", "image");
        browser.click("Send");
        see("#reply", "5 B, and not text");
        browser.click("Entries");
        browser.click("Show");
        see("[role=status]", "5 B, and not text");
    }

    @Test
    void aDocumentIsSavedWithTheDefaultsListedFoundAndDownloaded() {
        web.delete("/caches/files");
        open("admin", "#files/try");
        browser.type("[name=key]", "a/b.json");
        browser.type("textarea", "\"" + MARKUP + "\"");
        browser.click("Send");
        see("#reply", "{\"save_key\":\"a/b.json\"}");

        browser.click("Entries");
        see("tbody", "a/b.json", "application/json");
        browser.type("[role=search] input", "a/b.json" + ENTER);
        see("pre", MARKUP);
        screenshot("documents");
        browser.click("Download");
        soon(() -> assertThat(folder.resolve("b.json")).hasContent("\"" + MARKUP + "\""));
    }

    @Test
    void aDroppedDocumentWaitsForItsKey() throws IOException {
        open("admin", "#files/try");
        browser.drop(Files.write(folder.resolve("scan.pdf"), new byte[] {0, 1, -1}), "textarea");
        see("#file", "scan.pdf");
        see("#reply", "Nothing sent yet");
        browser.click("Send");
        see("#reply", "missing-key");
    }

    @Test
    void errorsArePagedTheSameEachTimeAndWorkedOff() {
        web.delete("/caches/prices/errors");
        overJms(jms -> {
            jms.createProducer()
                    .send(
                            jms.createQueue("cache.prices.input"),
                            "{\"" + MARKUP + "\":1}{\"sku\":\"M\",\"stock\":\"x\"}");
            for (int i = 1; i < 130; i++) {
                jms.createProducer()
                        .setJMSCorrelationID("number-" + i)
                        .send(jms.createQueue("cache.prices.input"), "nonsense" + " ".repeat(i % 9 == 0 ? 200_000 : 0));
            }
        });
        awaitErrors("prices", 130);
        open("admin", "#prices/errors");
        see(".errors li", "unknown-field", "prices", "to input");
        for (int page = 1; page <= 5; page++) {
            browser.click("Next");
            see(".pager", (25 * page + 1) + " to " + Math.min(25 * page + 25, 130));
        }
        browser.choose("order", "newest");
        see(".errors li:first-child", "number-129");
        browser.choose("order", "oldest");
        browser.click("All 2 faults");
        browser.click("Body");
        see("details[open]", "invalid-value", "{\"" + MARKUP + "\":1}");
        screenshot("errors-open");

        String id =
                Web.json(web.get("/caches/prices/errors")).at("/messages/0/id").asText();
        browser.click("Download");
        soon(() ->
                assertThat(folder.resolve("prices-" + id + ".json")).content().startsWith("{\"" + MARKUP));
        browser.click("Mend in Try it");
        see("#file", id);
        browser.type("textarea", "{\"sku\":\"M\",\"region\":\"EU\",\"stock\":1}");
        browser.click("Send");
        see("#reply", "1 added");

        browser.click("Errors");
        browser.click("Discard…");
        browser.click("Discard");
        see(".errors li:first-child code", "number-1");
        browser.click("Retry");
        see(".errors li:first-child code", "number-2");
        awaitErrors("prices", 129);
        browser.click("Discard all…");
        browser.click("Discard");
        see("#view", "Discarded 129.", "Nothing waits");
    }

    @Test
    void aDeadLetterIsRetriedAsItIsAndCountsOnce() {
        web.delete("/caches/ledger/errors");
        ROUTES_FAIL.set(true);
        overJms(jms -> jms.createProducer()
                .send(jms.createQueue("cache.ledger.input"), "{\"account\":\"stuck-output\",\"amount\":5}"));
        awaitErrors("ledger", 1);
        ROUTES_FAIL.set(false);

        open("admin", "#ledger/errors");
        see(".errors li", "dead letter", "booking is down");
        assertThat(browser.texts(".errors button")).containsExactly("Download", "Retry", "Discard…");
        browser.click("Retry");
        see("#view", "back on the queue of input", "Nothing waits");
        overJms(jms -> assertThat(jms.createConsumer(jms.createQueue("cache.ledger.output"))
                        .receiveBody(String.class, Browser.PATIENCE.toMillis()))
                .contains("\"total\":5}"));
        assertThat(web.get("/caches/ledger/entries?account=stuck-output").body())
                .contains("\"total\":5}");
    }

    @Test
    void aMessageIsMendedInItsOwnFormatAndCharset() {
        web.delete("/caches/prices/errors");
        overJms(jms -> jms.createProducer()
                .setProperty("contentType", "text/csv; charset=windows-1252")
                .send(
                        jms.createQueue("cache.prices.put"),
                        "[id];sku;region;stock\n1;Café;EU;x\n".getBytes(Charset.forName("windows-1252"))));
        awaitErrors("prices", 1);
        open("admin", "#prices/errors");
        browser.click("Mend in Try it");

        see("#file", ".csv");
        browser.click("Send");
        see(".faulty td", "Line 2|Café|EU||x");
    }

    @Test
    void aMessageIsMendedWithItsOptions() {
        web.delete("/caches/prices/errors");
        overJms(jms -> jms.createProducer()
                .setProperty("cacheRecords", "/data/R&D")
                .send(jms.createQueue("cache.prices.put"), "{\"data\":{\"R&D\":[{\"sku\":\"A\"}]}}"));
        awaitErrors("prices", 1);
        open("admin", "#prices/errors");
        browser.click("Mend in Try it");

        assertThat(browser.value("[name=options]")).isEqualTo("records=/data/R%26D");
        browser.click("Send");
        see(".faulty td", "0|A|✕");
    }

    @Test
    void anAmountCountsOnceThoughSendIsDoubleClickedOrItsReplyIsCutOff() {
        open("admin", "#totals/try");
        browser.type("textarea", "{\"account\":\"once\",\"amount\":10}");
        browser.doubleClick("button.solid");
        see("#reply tbody td", "once|10|10");
        browser.click("Send");

        browser.run("""
        const real = fetch;
        window.fetch = (url, options) => options?.method !== 'POST' ? real(url, options) : real(url, options).then(() => {
          window.fetch = real;
          throw new TypeError('cut off');
        });""");
        browser.click("Apply it again");
        see("#reply", "does not answer", "it counts once");
        browser.reload();
        browser.click("Send");
        see("#reply tbody td", "once|10|20");
        browser.click("Send");
        browser.click("Apply it again");
        see("#reply tbody td", "once|10|30");
    }

    @Test
    void aRejectedFileIsWhatSendSendsUntilItsCharsetIsChosen() throws IOException {
        open("admin", "#prices/try");
        chooseFile("latin.csv", "sku,region,price\nCafé,EU,3\n", Charset.forName("windows-1252"));
        see("#reply", "Rejected", "Choose its charset");
        see("#file", "latin.csv");

        int rejections = status("prices", "rejections");
        browser.click("Send");
        soon(() -> assertThat(status("prices", "rejections")).isEqualTo(rejections + 1));
        assertThat(status("prices", "size")).isEqualTo(60);

        browser.choose("charset", "windows-1252");
        soon(() -> assertThat(browser.value("textarea")).contains("Café"));
        browser.click("Send");
        see("#reply tbody td", "added|Café|EU|3");

        chooseFile("unicode.csv", "sku,region,price\nThé,EU,4\n", UTF_8);
        see("#reply tbody td", "added|Thé|EU|4");
    }

    @Test
    void aFileGoesToPutAndAFaultShowsItsCellsAndLeadsToItsLine() throws IOException {
        Path file = Files.writeString(
                folder.resolve("list.csv"),
                IntStream.rangeClosed(2, 60)
                        .mapToObj(line -> "\"B," + line + "\"," + (line == 38 ? "" : "EU") + ",7\n")
                        .collect(Collectors.joining("", "sku,region,stock\n", "")));
        open("admin", "#prices/try");
        browser.drop(file, "textarea");

        see("#reply .why", "missing-key", "line 38");
        assertThat(browser.texts(".ports label:has(:checked) strong")).containsExactly("put");
        assertThat(browser.texts(".faulty td")).containsExactly("Line 38", "B,38", "✕", "", "7");
        browser.click("Line 38");
        assertThat(browser.selection()).isEqualTo("\"B,38\",,7");
        screenshot("faults");
    }

    @Test
    void aTextFileIsReadInTheChosenFormatAndEnrichedInIt() throws IOException {
        Path file = Files.writeString(folder.resolve("orders.txt"), "sku\tregion\n" + "A10\tEU\n".repeat(5000));
        open("admin", "#prices/try");
        browser.click("enrich");
        browser.choose("format", "TSV");
        browser.keys("[type=file]", file.toString());
        browser.click("Download orders-enriched.tsv");

        soon(() -> assertThat(folder.resolve("orders-enriched.tsv"))
                .hasContent("sku\tregion\tprice\tstock\n" + "A10\tEU\t19.90\t\n".repeat(5000)));
    }

    @Test
    void pagingThroughMatchesCountsNoHits() {
        int hits = status("prices", "hits");
        open("admin", "#prices/entries");
        browser.click("Look up by key");
        browser.type("label:nth-of-type(2) input", "US" + ENTER);
        soon(() -> assertThat(browser.texts("tbody td:nth-child(2)")).containsOnly("US"));
        browser.click("Next");
        see(".pager", "26 to 30");
        assertThat(status("prices", "hits")).isEqualTo(hits);

        browser.click("Overview");
        browser.click("Entries");
        see(".pager", "26 to 30");
        browser.reload();
        see(".pager", "26 to 30");
        assertThat(browser.value("label:nth-of-type(2) input")).isEqualTo("US");
    }

    @Test
    void aDraftAndItsReplyOutlastOtherViewsAndAReload() {
        open("admin", "#prices/try");
        browser.type("textarea", "{\"sku\":\"A10\"}");
        browser.click("Send");
        see("#reply", "2 found");

        browser.click("Overview");
        browser.click("Try it");
        see("#reply", "2 found");
        browser.reload();
        see("#reply tbody td", "A10|EU|19.90");
        assertThat(browser.value("textarea")).isEqualTo("{\"sku\":\"A10\"}");
    }

    @Test
    void anUnknownCacheIsNamedAndAViewRecoversWhenTheServerIsBack() {
        open("admin", "#prises/entries");
        see("#view", "no cache “prises”");

        open("admin", "#prices");
        see("h2", "Last clear");
        whileTheServerIsAway(() -> {
            browser.click("Entries");
            see("#view", "does not answer");
            see("#trouble:not([hidden])", "does not answer");
        });
        see(".pager", "1 to 25");
        assertThat(browser.texts("#trouble:not([hidden])")).isEmpty();
    }

    @Test
    void aSourceShowsItsLastLoadAndErrorAndIsRefreshed() throws IOException {
        open("admin", "#rates");
        see("#source", "Last loaded");
        see(".figures", "in memory");

        Files.writeString(folder.resolve("rates.csv"), "currency,rate\nEUR,high\n");
        see("#source", "The last load failed", "line 2");
        screenshot("source");
        Files.writeString(folder.resolve("rates.csv"), "currency,rate\nEUR,1.10\n");
        soon(() -> assertThat(browser.texts("#source .bad")).isEmpty());
        browser.click("Refresh");
        see("[role=status]", "Loaded: 0 added, 0 changed, 0 deleted, 1 unchanged");
    }

    @Test
    void aReaderIsOfferedOnlyWhatAReaderMay() {
        open("read", "#prices");
        see("h2", "Last clear");
        assertThat(browser.texts("main button:not(.board *)")).isEmpty();

        browser.click("Try it");
        see(".ports", "Takes the role write");
        assertThat(browser.texts(".ports label:has(:enabled) strong")).containsExactly("lookup");

        assertThat(browser.texts("#tabs a[hidden]")).contains("Errors");
        open("read", "#prices/errors");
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

    @Test
    void aNarrowWindowShowsWhichCacheIsOpen() {
        browser.look(360, 900, false);
        open("admin", "#totals");
        see("h2", "Last clear");

        assertThat(browser.run("return document.querySelector('#caches [aria-current]').getBoundingClientRect().right")
                        .asInt())
                .isLessThanOrEqualTo(360);
    }

    @ParameterizedTest
    @CsvSource({
        "overview, Last clear",
        "entries, 1 to 25",
        "try, Reply",
        "errors, cache.prices.error",
        "sheet, is valid"
    })
    void everyViewFitsAWideAndANarrowWindow(String view, String words) {
        for (int width : new int[] {1280, 360}) {
            browser.look(width, 900, width == 360);
            open("admin", "#prices/" + view);
            see("#view", words);

            soon(() -> assertThat(browser.run("return document.documentElement.scrollWidth")
                            .asInt())
                    .isLessThanOrEqualTo(width));
            screenshot(view + "-" + width);
        }
    }
}
