package io.cacheport.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.server.ServeOptions;
import io.cacheport.server.Server;
import io.cacheport.server.access.Logins;
import io.cacheport.sheet.Sheet;
import io.cacheport.testing.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The console shows how things stand now, and says what came of an action where the user is looking. */
class ConsoleStateIT extends ConsoleFixture {
    private static final String GOOD_RATES = "currency,rate\nEUR,1.10\n";

    private static Path rates;

    @BeforeAll
    static void start() throws Exception {
        rates = Files.writeString(folder.resolve("rates.csv"), GOOD_RATES);
        Logins.add(folder.resolve("users"), "clerk", "none", "prices=admin", "rates=read");
        serve(Site.PRICES, Site.FILES, Sheet.parse("""
                {"name": "rates", "source": {"uri": "file:%s"}, "fields": [
                  {"name": "currency", "type": "string", "key": true}, {"name": "rate", "type": "decimal"}]}""".formatted(rates)));
    }

    @Test
    void aUserSeesOnlyTheirCachesAndIsOfferedWhatTheyMayDoWithEach() {
        open("clerk", "#prices");
        see("main button", "Clear cache");
        assertThat(browser.texts("#caches .name")).containsExactlyInAnyOrder("prices", "rates");
        assertThat(browser.texts("#user .badge")).containsExactly("admin");
        assertThat(browser.texts("#tabs a[hidden]")).isEmpty();

        browser.run("location.hash = '#rates'");
        see("h2", "Source");
        assertThat(browser.texts("main button:not(.board *)")).isEmpty();
        assertThat(browser.texts("#user .badge")).containsExactly("read");
        assertThat(browser.texts("#tabs a[hidden]")).contains("Errors");

        browser.run("location.hash = '#files'");
        see("#view", "This server has no cache “files”");
    }

    @Test
    void theOutcomeOfRefreshGoesWhenTheFileIsBrokenOrMended() throws IOException {
        open("admin", "#rates");
        browser.click("Refresh");
        see("[role=status]", "Loaded: 0 added");

        Files.writeString(rates, "currency,rate\nEUR,high\n");
        see("#source", "The last load failed");
        soon(() -> assertThat(browser.texts("#view").get(0)).doesNotContain("Loaded:"));
        browser.click("Refresh");
        see("[role=status]", "high");

        Files.writeString(rates, GOOD_RATES);
        soon(() -> assertThat(browser.texts("#view").get(0)).doesNotContain("high"));
    }

    private static Server ledger(int port, String moreFields) throws Exception {
        return new Server(
                List.of(Sheet.parse("""
                        {"name": "ledger", "persist": true, "fields": [
                          {"name": "account", "type": "string", "key": true}, {"name": "amount", "type": "int"}%s]}""".formatted(moreFields))),
                ServeOptions.parse("--jms-port=0", "--http-port=" + port, "--data=" + folder.resolve("restarted")));
    }

    @Test
    void afterARestartThePageHasTheNewColumnsAndDoesNotSayThatAPersistentTableWasCleared() throws Exception {
        int port = Ports.free();
        try (Server first = ledger(port, "")) {
            Web.at(port).post("/caches/ledger/put", "{\"account\":\"kept\",\"amount\":1}");
            browser.open(first.httpUrl() + "/#ledger/entries");
            see("tbody", "kept");
        }
        try (Server second = ledger(port, ", {\"name\": \"owner\", \"type\": \"string\"}")) {
            see("thead", "owner");
            see("tbody", "kept");

            browser.click("Overview");
            see("tbody", "Not since it started");
            browser.open("about:blank"); // or the page would complain that its server has gone
            assertThat(Web.at(second.httpUrl()).get("/caches/ledger").body()).contains("\"size\":1");
        }
        assertThat(browser.complaints()).allMatch(line -> line.matches(".*(net::ERR_|status of 503).*"));
    }

    @Test
    void aRetryFarDownTheListIsAnsweredInSightAndOneThatFailsAgainIsListedAgain() {
        overJms(jms -> {
            for (int i = 1; i <= 30; i++) {
                jms.createProducer().send(jms.createQueue("cache.prices.input"), "nonsense " + i);
            }
        });
        awaitErrors("prices", 30);
        open("admin", "#prices/errors");
        browser.keys(".errors li:nth-child(22) summary", Browser.ENTER);

        browser.keys(".errors li:nth-child(21) button:nth-child(3)", Browser.ENTER);

        see(".board .bad", "has failed again", "nonsense");
        see(".pager", "1 to 25 of 30");
        assertThat(browser.run("""
                        const {top, bottom} = document.querySelector('.board').getBoundingClientRect();
                        return scrollY > innerHeight && top > 0 && bottom < innerHeight""").asBoolean()).isTrue();
        assertThat(browser.texts("li:focus details[open] pre")).containsExactly("nonsense 22");
        screenshot("retried");

        web.delete("/caches/prices/errors");
        see("#view", "Nothing waits");
        overJms(jms -> jms.createProducer().send(jms.createQueue("cache.prices.input"), "later"));
        see(".errors pre", "later");
        web.delete("/caches/prices/errors");
    }

    @Test
    void aRequestThatHangsIsSaidToAndCanBeMadeAgain() {
        open("admin", "#rates");
        see("h2", "Source");
        browser.run("""
                window.real = fetch;
                window.fetch = (url, options) => /entries/.test(url) ? new Promise(() => {}) : real(url, options)""");

        browser.click("Entries");
        see("#view", "has not answered yet");
        browser.run("window.fetch = real");
        browser.click("Ask again");

        see("tbody", "EUR");
        assertThat(browser.texts(".waiting")).isEmpty();
    }
}
