package io.cacheport.server.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.cacheport.testing.Ports;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Headless Chromium, driven over the WebDriver protocol. Both programs are found on the PATH. */
final class Browser implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofMinutes(1);
    static final String ENTER = "\ue007";
    static final String TAB = "\ue004";
    static final String ESCAPE = "\ue00c";

    private static final String SELECT_ALL_AND_DELETE = "\ue009a\ue000\ue003";
    private static final Pattern NOT_READY =
            Pattern.compile("stale element reference|element not interactable|element click intercepted");
    private static final ObjectMapper JSON = new ObjectMapper();

    private final Path folder;
    private final Process driver;
    private final Web web;
    private final String session;
    private Runnable look = () -> {};

    /** Starts a browser that keeps its profile and its downloads in a folder. */
    Browser(Path folder) throws IOException {
        this.folder = folder;
        Path log = folder.resolve("chromedriver.log");
        // On port 0 the driver takes one that is free for IPv6, and exits if it is taken for IPv4.
        int port = Ports.free();
        driver = new ProcessBuilder(onPath("chromedriver"), "--port=" + port)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            await().atMost(PATIENCE)
                    .untilAsserted(() -> assertThat(Files.readString(log)).contains("started successfully"));
            web = Web.at(port);
            Map<String, Object> wanted = Map.of(
                    "goog:chromeOptions", Map.of("binary", onPath("chromium", "google-chrome"), "args", flags(folder)),
                    "goog:loggingPrefs", Map.of("browser", "SEVERE"),
                    "timeouts", Map.of("implicit", PATIENCE.toMillis()));
            session = "/session/"
                    + post("/session", Map.of("capabilities", Map.of("alwaysMatch", wanted)))
                            .path("sessionId")
                            .asText();
        } catch (RuntimeException e) {
            end();
            throw e;
        }
    }

    private static String onPath(String... programs) {
        return Stream.of(programs)
                .flatMap(program -> Stream.of(System.getenv("PATH").split(File.pathSeparator))
                        .map(folder -> Path.of(folder, program)))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow(
                        () -> new IllegalStateException(programs[0] + " is not on the PATH; .ci/browser installs it"))
                .toString();
    }

    private static List<String> flags(Path folder) {
        List<String> flags = new ArrayList<>(List.of(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--disable-dev-shm-usage",
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
                "--user-data-dir=" + folder.resolve("profile")));
        if (Objects.equals(System.getProperty("user.name"), "root")) {
            flags.add("--no-sandbox"); // Chromium will not start as root otherwise
        }
        return flags;
    }

    /** Loads a page in a new tab, which remembers nothing of the last one. */
    void open(String url) {
        String tab = post(session + "/window/new", Map.of("type", "tab"))
                .path("handle")
                .asText();
        web.delete(session + "/window");
        post(session + "/window", Map.of("handle", tab));
        look.run();
        devTools("Browser.setDownloadBehavior", Map.of("behavior", "allow", "downloadPath", folder.toString()));
        post(session + "/url", Map.of("url", url));
    }

    void reload() {
        post(session + "/refresh", Map.of());
    }

    /** Sets how pages look from the next one that is opened. */
    void look(int width, int height, boolean dark) {
        look = () -> emulate(width, height, dark);
    }

    private void emulate(int width, int height, boolean dark) {
        devTools(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
        devTools(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", dark ? "dark" : "light"))));
    }

    /** Clicks the button, link or label with these words, once it is there and enabled. */
    void click(String words) {
        String path =
                "//*[self::button or self::a or self::strong or self::summary][not(@disabled or @aria-disabled='true')][normalize-space()='"
                        + words + "']";
        whenReady(() -> {
            String element = element("xpath", path);
            // WebDriver would take what lies behind a bar at the window's edge to be in sight.
            run("document.evaluate(arguments[0], document).iterateNext()?.scrollIntoView({block: 'nearest'})", path);
            post(element + "/click", Map.of());
        });
    }

    /**
     * Finds and works an element again if the page has just drawn it anew, disabled it or covered it. WebDriver refuses
     * such an action before any of it is done.
     */
    private static void whenReady(Runnable action) {
        await().pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(100))
                .atMost(PATIENCE)
                .ignoreExceptionsMatching(
                        e -> NOT_READY.matcher(String.valueOf(e.getMessage())).find())
                .untilAsserted(action::run);
    }

    /** Clicks twice, as slowly as people do. */
    void doubleClick(String selector) {
        Map<String, Object> point = pointIn(selector);
        for (int click = 1; click <= 2; click++) {
            for (String type : List.of("mousePressed", "mouseReleased")) {
                dispatch(
                        "Input.dispatchMouseEvent", point, Map.of("type", type, "button", "left", "clickCount", click));
            }
            await().atMost(PATIENCE).until(() -> texts("[aria-busy]").isEmpty());
        }
    }

    void choose(String select, String option) {
        String path = "//select[@name='%s']/option[.='%2$s' or @value='%2$s']".formatted(select, option);
        whenReady(() -> post(element("xpath", path) + "/click", Map.of()));
    }

    /** Replaces what a box holds, key by key. */
    void type(String selector, String text) {
        keys(selector, SELECT_ALL_AND_DELETE + text);
    }

    void keys(String selector, String keys) {
        whenReady(() -> post(element("css selector", selector) + "/value", Map.of("text", keys)));
    }

    /** Presses a key wherever the focus is. */
    void press(String key) {
        List<Object> stroke = List.of(Map.of("type", "keyDown", "value", key), Map.of("type", "keyUp", "value", key));
        post(session + "/actions", Map.of("actions", List.of(Map.of("type", "key", "id", "keys", "actions", stroke))));
    }

    /** Sends what a keyboard does while Enter stays down, after its first stroke. */
    void holdEnter() {
        Map<String, Object> enter = Map.of("key", "Enter", "windowsVirtualKeyCode", 13);
        for (int repeat = 0; repeat < 5; repeat++) {
            dispatch("Input.dispatchKeyEvent", enter, Map.of("type", "keyDown", "text", "\r", "autoRepeat", true));
        }
        dispatch("Input.dispatchKeyEvent", enter, Map.of("type", "keyUp"));
    }

    void drop(Path file, String selector) {
        Map<String, Object> point = pointIn(selector);
        Map<String, Object> data =
                Map.of("items", List.of(), "files", List.of(file.toString()), "dragOperationsMask", 1);
        for (String type : List.of("dragEnter", "dragOver", "drop")) {
            dispatch("Input.dispatchDragEvent", point, Map.of("type", type, "data", data));
        }
    }

    private Map<String, Object> pointIn(String selector) {
        element("css selector", selector);
        JsonNode box = run("""
                const element = document.querySelector(arguments[0]);
                element.scrollIntoView({block: 'nearest'});
                return element.getBoundingClientRect().toJSON();""", selector);
        return Map.of("x", box.path("x").asInt() + 5, "y", box.path("y").asInt() + 5);
    }

    private void dispatch(String command, Map<String, Object> point, Map<String, Object> event) {
        Map<String, Object> parameters = new HashMap<>(event);
        parameters.putAll(point);
        devTools(command, parameters);
    }

    /** Returns what a control holds, once it is there. */
    String value(String selector) {
        element("css selector", selector);
        return run("return document.querySelector(arguments[0]).value", selector)
                .asText();
    }

    String selection() {
        return run("return getSelection().toString()").asText();
    }

    /** Returns the text of each element that matches now. */
    List<String> texts(String selector) {
        return run("return [...document.querySelectorAll(arguments[0])].map(each => each.textContent)", selector)
                .valueStream()
                .map(JsonNode::asText)
                .toList();
    }

    JsonNode run(String script, Object... arguments) {
        return post(session + "/execute/sync", Map.of("script", script, "args", arguments));
    }

    /** Returns the errors of the page since this was last asked. */
    List<String> complaints() {
        return post(session + "/se/log", Map.of("type", "browser")).findValuesAsText("message");
    }

    void screenshot(Path file) {
        String png = devTools("Page.captureScreenshot", Map.of()).path("data").asText();
        try {
            Files.createDirectories(file.getParent());
            Files.write(file, Base64.getDecoder().decode(png));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private String element(String using, String value) {
        return session + "/element/"
                + post(session + "/element", Map.of("using", using, "value", value))
                        .elements()
                        .next()
                        .asText();
    }

    private JsonNode devTools(String command, Map<String, Object> parameters) {
        return post(session + "/goog/cdp/execute", Map.of("cmd", command, "params", parameters));
    }

    private JsonNode post(String path, Map<String, Object> body) {
        var response = web.post(path, JSON.valueToTree(body).toString());
        JsonNode value = Web.json(response).path("value");
        if (response.statusCode() != 200) {
            throw new IllegalStateException(body + ": " + value.path("message").asText());
        }
        return value;
    }

    @Override
    public void close() {
        try {
            web.delete(session);
        } finally {
            end();
        }
    }

    private void end() {
        driver.descendants().forEach(ProcessHandle::destroyForcibly);
        driver.destroyForcibly().onExit().join();
    }
}
