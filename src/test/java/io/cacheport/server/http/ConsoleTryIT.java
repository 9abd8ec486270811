package io.cacheport.server.http;

import static io.cacheport.server.http.Browser.ENTER;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.sheet.Sheet;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Try it: what one message leaves behind for the next, and what a reply owns up to. */
class ConsoleTryIT extends ConsoleFixture {
    private static final String CTRL_ENTER = "\ue009" + ENTER;
    private static final Charset WESTERN = Charset.forName("windows-1252");
    private static final Sheet TOWNS = Sheet.parse("""
            {"name": "towns", "threshold": {"entries": 10}, "fields": [
              {"name": "code", "type": "string", "key": true}, {"name": "town", "type": "string"}]}""");

    @BeforeAll
    static void start() throws Exception {
        serve(TOWNS, Site.TOTALS, Site.FILES);
    }

    @BeforeEach
    void empty() {
        web.delete("/caches/towns");
    }

    private static String entries(String query) {
        return web.get("/caches/" + query).body();
    }

    private static void seePort(String port) {
        soon(() ->
                assertThat(browser.texts(".ports label:has(:checked) strong")).containsExactly(port));
    }

    @Test
    void anAmountCountsOnceHoweverTheKeysArePressedAndAgainOnlyWhenAsked() {
        open("admin", "#totals/try");
        browser.type("textarea", "{\"account\":\"keys\",\"amount\":10}" + CTRL_ENTER);
        see("#reply tbody td", "keys|10|10");

        browser.keys("textarea", CTRL_ENTER);
        see("#reply", "was not sent again");
        browser.keys("[name=options]", ENTER);
        browser.keys("button[type=submit]", ENTER);
        browser.holdEnter();
        browser.reload();
        browser.click("Send");
        see("#reply", "was not sent again");
        assertThat(entries("totals/entries?account=keys")).contains("\"total\":10}");

        browser.keys("#again", ENTER);
        see("#reply tbody td", "keys|10|20");
        browser.press(ENTER);
        see("#reply", "was not sent again");
        assertThat(entries("totals/entries?account=keys")).contains("\"total\":20}");
    }

    @Test
    void aKeyThatIsHeldPressesAButtonOnce() {
        open("admin", "#towns");
        browser.keys("button.danger", ENTER);
        see("dialog[open]", "Clear towns?");
        browser.run("window.clicks = 0; addEventListener('click', () => clicks++, true)");

        browser.holdEnter();

        assertThat(browser.run("return clicks").asInt()).isZero();
    }

    @Test
    void aMessageWhoseAnswerNeverComesIsSentAgainAndCountsOnce() {
        open("admin", "#totals/try");
        browser.type("textarea", "{\"account\":\"hangs\",\"amount\":10}");
        browser.run("""
                const real = fetch;
                window.fetch = (url, options) => {
                  if (options?.method !== 'POST') return real(url, options);
                  window.fetch = real;
                  return real(url, options).then(() => new Promise(() => {}));
                };""");
        browser.click("Send");
        see("#reply", "No answer has come yet");
        soon(() -> assertThat(entries("totals/entries?account=hangs")).contains("\"total\":10}"));

        browser.click("Send");

        see("#reply tbody td", "hangs|10|10");
    }

    @Test
    void thePortThatAFileWentToGivesWayToTheChosenOneForWhatIsTypedNext() throws IOException {
        open("admin", "#towns/try");
        chooseFile("good.csv", "code,town\nA,Aachen\n", UTF_8);
        see("#reply", "1 added");
        browser.type("textarea", "{\"code\":\"B\"}" + CTRL_ENTER);
        see("#reply", "1 missed");

        browser.drop(Files.writeString(folder.resolve("bad.csv"), "code,town\n,Bonn\n"), "label:has([value=put])");
        see("#reply", "Rejected");
        browser.keys("textarea", "C,Celle");
        seePort("put");
        browser.type("textarea", "{\"code\":\"A\"}" + CTRL_ENTER);
        see("#reply", "1 found");
        assertThat(status("towns", "size")).isEqualTo(1);
    }

    @Test
    void aCharsetIsForOneFile() throws IOException {
        open("admin", "#towns/try");
        chooseFile("west.csv", "code,town\nK,Köln\n", WESTERN);
        see("#reply", "Choose its charset");
        browser.choose("charset", "windows-1252");
        browser.click("Send");
        see("#reply tbody td", "K|Köln");

        chooseFile("east.csv", "code,town\nL,Łódź\n", Charset.forName("windows-1250"));
        see("#reply", "Choose its charset");
        browser.choose("charset", "windows-1250");
        browser.click("Send");
        see("#reply tbody td", "added|L|Łódź");
    }

    @Test
    void theFormsOwnSettingsReturnAfterAMend() {
        overJms(jms -> jms.createProducer()
                .setProperty("cacheParseOnly", "rows")
                .setProperty("cacheKey", "mended")
                .send(jms.createQueue("cache.files.save"), "{broken"));
        awaitErrors("files", 1);
        open("admin", "#files/errors");
        browser.click("Mend in Try it");
        see("#file", "files-");
        browser.type("textarea", "{\"rows\":[1]}" + CTRL_ENTER);
        see("#reply", "mended");

        browser.type("[name=key]", "another");
        browser.type("textarea", "{\"own\":true}" + CTRL_ENTER);
        see("#reply", "another");

        assertThat(entries("files/documents")).contains("another").doesNotContain("mended");
    }

    @Test
    void aLargeMessageSaysWhyItHasNoEditorAndIsMendedAsAFileWithItsOptions() throws IOException {
        String large = "{\"rows\":[{\"town\":\"Ulm\"}]}" + "\n".repeat(600_000);
        overJms(jms -> jms.createProducer()
                .setProperty("cacheRecords", "/rows")
                .send(jms.createQueue("cache.towns.put"), large));
        awaitErrors("towns", 1);
        String id =
                Web.json(web.get("/caches/towns/errors")).at("/messages/0/id").asText();
        open("admin", "#towns/errors");
        browser.click("Mend in Try it");
        see("#file", "too large to edit here");
        screenshot("mend-large");

        browser.click("Download it");
        soon(() -> assertThat(folder.resolve("towns-" + id + ".json")).hasSize(large.length()));
        chooseFile("mended.json", large.replace("{\"town", "{\"code\":\"U\",\"town"), UTF_8);

        see("#reply tbody td", "added|U|Ulm");
    }

    @Test
    void aReplySaysWhatWasIgnoredEvictedAndMissed() throws IOException {
        open("admin", "#towns/try");
        chooseFile(
                "many.csv",
                IntStream.range(0, 12)
                        .mapToObj(i -> i + ",Town,x,y\n")
                        .collect(Collectors.joining("", "code,town,\"Größe, km\"," + MARKUP + "\n", "")),
                UTF_8);
        see("#reply .warn", "Ignored", "“Größe, km”, “" + MARKUP + "”", "evicted 2 entries", "at most 10");
        assertThat(browser.texts("#reply .good")).isEmpty();
        screenshot("ignored");

        browser.click("enrich");
        chooseFile("visits.csv", "code,day\n11,Mon\nnowhere,Tue\n,Wed\n", UTF_8);
        see("#reply .warn", "1 found, 2 missed");
        assertThat(browser.texts("#reply .warn")).hasSize(1);
    }

    @Test
    void anEnrichedTableOpensInExcelAsItsFileDid() throws IOException {
        web.post("/caches/towns/put", "{\"code\":\"L\",\"town\":\"Łódź\"}");
        String table = "code;für\r\nL;x\r\n";
        String enriched = "code;für;town\r\nL;x;Łódź\r\n";
        open("admin", "#towns/try");
        browser.click("enrich");

        chooseFile("marked.csv", "\ufeff" + table, UTF_8);
        assertDownload("marked-enriched.csv", "\ufeff" + enriched, UTF_8);
        chooseFile("wide.csv", "\ufeff" + table, UTF_16LE);
        assertDownload("wide-enriched.csv", "\ufeff" + enriched, UTF_16LE);
        chooseFile("plain.csv", table, UTF_8);
        assertDownload("plain-enriched.csv", enriched, UTF_8);

        chooseFile("western.csv", table, WESTERN);
        see("#reply", "Choose its charset");
        browser.choose("charset", "windows-1252");
        browser.click("Send");
        assertDownload("western-enriched.csv", "\ufeff" + enriched, UTF_8);
    }

    private static void assertDownload(String name, String text, Charset charset) {
        Path file = folder.resolve(name);
        browser.click("Download " + name);
        soon(() -> assertThat(file).hasBinaryContent(text.getBytes(charset)));
    }

    /** A headless browser waits for ever at the question for a login, so it is shown another refusal. */
    @Test
    void aPersonWhoIsRefusedGetsAPageWhileAProgramGetsJson() {
        Web wrong = web.as("admin", "wrong");
        assertThat(Web.json(wrong.get("/")).path("error").asText()).startsWith("Log in");
        HttpResponse<String> page = wrong.with("Accept", "text/html,*/*").get("/");
        assertThat(page.statusCode()).isEqualTo(401);
        assertThat(Web.header(page, "WWW-Authenticate")).startsWith("Basic");
        assertThat(Web.header(page, "Content-Type")).startsWith("text/html");
        assertThat(page.body()).contains("<h1>You are not logged in</h1>", ">Log in</a>");

        browser.open("about:blank");
        browser.run("""
                const form = Object.assign(document.createElement('form'), {method: 'POST', action: arguments[0]});
                document.body.appendChild(form).submit();""", web.base().toString());

        see("main", "can’t be opened", "no page of another site", "Try again");
        screenshot("refused");
    }
}
