package io.cacheport.server.http;

import static io.cacheport.server.http.Browser.TAB;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheport.server.ServeOptions;
import io.cacheport.server.Server;
import io.cacheport.server.access.Logins;
import io.cacheport.sheet.Sheet;
import io.cacheport.time.Clock;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;

/**
 * One browser and one server for a class of console tests, and the steps that they share. The class starts its server
 * in a {@code @BeforeAll}, with {@link #serve} or {@link #follow}. Its users are those of {@link Logins}.
 */
abstract class ConsoleFixture {
    static final String MARKUP = "<img src=x onerror=alert(1)>";

    /** Holds the server's data, the file {@code users}, and the browser's downloads. */
    static Path folder;

    static Browser browser;
    static Server server;

    /** The server's API, as admin. */
    static Web web;

    @BeforeAll
    static void startBrowser() throws IOException {
        // Not a @TempDir: its removal fails the run if a process of the browser still writes there.
        folder = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "browser");
        Logins.write(folder.resolve("users"));
        browser = new Browser(folder);
    }

    static void serve(Sheet... sheets) throws Exception {
        use(new Server(List.of(sheets), options()));
    }

    /** Serves the sheets of a folder, to which the console can apply others. */
    static void follow(Path sheets) throws Exception {
        use(Server.following(List.of(sheets), options(), Clock.SYSTEM, record -> {}));
    }

    private static ServeOptions options() {
        return ServeOptions.parse(
                "--jms-port=0",
                "--http-port=0",
                "--data=" + folder.resolve("data"),
                "--server-id=first",
                "--users=" + folder.resolve("users"));
    }

    private static void use(Server started) {
        server = started;
        web = Web.at(server.httpUrl()).as("admin");
    }

    @AfterAll
    static void stopBrowserAndServer() {
        try {
            if (browser != null) {
                browser.close();
            }
        } finally {
            browser = null;
            if (server != null) {
                server.close();
                server = null;
            }
        }
    }

    @BeforeEach
    void lookWideAndLight() {
        browser.look(1280, 800, false);
    }

    /** The browser logs whatever the page's policy blocks, such as a request to another host, and every script error. */
    @AfterEach
    void thePageRanCleanAndMadeNoMarkupOfText() {
        assertThat(browser.texts("main img")).isEmpty();
        assertThat(browser.complaints()).allMatch(line -> line.contains("responded with a status of 4"));
    }

    /** A browser keeps one login for each origin, so a reader or a clerk comes by another name. A class may have one of the two. */
    static void open(String user, String place) {
        String login = user + ":" + URLEncoder.encode(Logins.password(user), UTF_8);
        browser.open("http://" + login + (user.equals("read") || user.equals("clerk") ? "@localhost:" : "@127.0.0.1:")
                + web.base().getPort() + "/" + place);
    }

    static void soon(ThrowingRunnable assertion) {
        await().atMost(Browser.PATIENCE).untilAsserted(assertion);
    }

    static void see(String selector, String... texts) {
        soon(() -> assertThat(String.join("|", browser.texts(selector))).contains(texts));
    }

    static int status(String cache, String member) {
        return Web.json(web.get("/caches/" + cache)).path(member).asInt();
    }

    static void screenshot(String name) {
        browser.screenshot(Path.of("target", "console", name + ".png"));
    }

    static void chooseFile(String name, String text, Charset charset) throws IOException {
        browser.keys(
                "[type=file]",
                Files.writeString(folder.resolve(name), text, charset).toString());
    }

    static void overJms(Consumer<JMSContext> sender) {
        try (ActiveMQConnectionFactory factory = new ActiveMQConnectionFactory(server.brokerUrl());
                JMSContext jms = factory.createContext("write", Logins.password("write"))) {
            sender.accept(jms);
        }
    }

    static void awaitErrors(String cache, int count) {
        soon(() -> assertThat(Web.json(web.get("/caches/" + cache + "/errors?$limit=1"))
                        .path("size")
                        .asInt())
                .isEqualTo(count));
    }

    static void whileTheServerIsAway(Runnable steps) {
        browser.run("window.real = fetch; window.fetch = () => Promise.reject(new TypeError('away'))");
        steps.run();
        browser.run("window.fetch = real");
    }

    static void tabTo(String words) {
        soon(() -> assertThat(browser.texts("a:not([hidden]), button:enabled")).contains(words));
        for (int presses = 0; presses < 30 && !browser.texts(":focus").contains(words); presses++) {
            browser.press(TAB);
        }
        assertThat(browser.texts(":focus")).containsExactly(words);
    }
}
