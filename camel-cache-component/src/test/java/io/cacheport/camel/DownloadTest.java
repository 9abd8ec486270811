package io.cacheport.camel;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DownloadTest {
    private static final String TABLE = "sku,price\nA,1999.99\n";
    private static final String CUT = "sku,price\nA,19";
    private static final String CHUNKED = "Transfer-Encoding: chunked\r\n";
    private static final String GZIP = "Content-Encoding: gzip\r\n";

    private final Queue<String> answers = new ConcurrentLinkedQueue<>();
    private final List<String> requests = new CopyOnWriteArrayList<>();
    private ServerSocket server;

    @BeforeEach
    void serve() throws IOException {
        server = new ServerSocket(0, 10, InetAddress.getLoopbackAddress());
        new Thread(this::answerUntilClosed).start();
    }

    private void answerUntilClosed() {
        while (!server.isClosed()) {
            try (Socket client = server.accept()) {
                requests.add(new BufferedReader(new InputStreamReader(client.getInputStream(), ISO_8859_1))
                        .lines()
                        .takeWhile(line -> !line.isEmpty())
                        .collect(Collectors.joining("\n")));
                client.getOutputStream().write(String.valueOf(answers.poll()).getBytes(ISO_8859_1));
            } catch (IOException e) {
                requests.add(e.toString());
            }
        }
    }

    @AfterEach
    void stop() throws IOException {
        server.close();
    }

    private static String ok(String headers, String body) {
        return "HTTP/1.1 200 OK\r\nConnection: close\r\n" + headers + "\r\n" + body;
    }

    private static String sized(String body) {
        return ok("Content-Length: " + body.length() + "\r\n", body);
    }

    private static String moved(String location) {
        return "HTTP/1.1 302 Found\r\nConnection: close\r\nLocation: " + location + "\r\n\r\n";
    }

    private static String gzip(String text) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (GZIPOutputStream out = new GZIPOutputStream(bytes)) {
            out.write(text.getBytes(ISO_8859_1));
        }
        return bytes.toString(ISO_8859_1);
    }

    private Routes prices(String host) {
        return new Routes(Sheet.named("prices")
                .key("sku", FieldType.STRING)
                .data("price", FieldType.DECIMAL)
                .source("http://" + host + ":" + server.getLocalPort() + "/prices")
                .build());
    }

    @Test
    void aDownloadThatIsCutLeavesTheOldTable() throws IOException {
        String packed = gzip("sku,price\nA,19.5\n");
        answers.add(sized(TABLE));
        try (Routes routes = prices("127.0.0.1")) {
            for (String cut : List.of(
                    ok("", CUT),
                    ok("", "[{\"sku\":\"A\",\"price\":19"),
                    ok("Content-Length: 20\r\n", CUT),
                    ok("Content-Length: 40\r\n", CUT + "\n"),
                    ok(CHUNKED, "e\r\n" + CUT + "\r\n"),
                    ok(GZIP, packed.substring(0, packed.length() - 4)),
                    ok(GZIP, packed.substring(0, packed.length() - 12)),
                    ok("Content-Encoding: br\r\n", CUT + "\n"))) {
                answers.add(cut);
                assertThatThrownBy(() -> routes.ask("cache:prices:refresh", ""), "%s", cut);
                assertThat(routes.export("prices")).isEqualTo("{'sku':'A','price':1999.99}");
                assertThat(((TableCache) routes.component.cache("prices"))
                                .source()
                                .error())
                        .isNotNull();
            }
        }
    }

    @Test
    void aDownloadWithNoLengthThatIsCutBetweenTwoEntriesLeavesTheOldTable() {
        String json = "{\"sku\":\"A\",\"price\":1}";
        answers.add(sized(TABLE));
        try (Routes routes = prices("127.0.0.1")) {
            for (List<String> parts : List.of(
                    List.of("sku,price\nA,1\n", "B,2\n"),
                    List.of("sku,price\r\nA,1\r", "\nB,2\r\n"),
                    List.of(json + "\n", json.replace('A', 'B')),
                    List.of(json, "\n" + json.replace('A', 'B')))) {
                answers.addAll(List.of(ok("", parts.get(0)), ok("", String.join("", parts))));
                assertThatThrownBy(() -> routes.ask("cache:prices:refresh", ""), "%s", parts)
                        .hasStackTraceContaining("send a Content-Length");
                assertThat(routes.export("prices")).isEqualTo("{'sku':'A','price':1999.99}");
            }
        }
    }

    @Test
    void aDownloadWithNoLengthIsTakenIfASecondHasAsManyLines() {
        answers.addAll(List.of(ok("", TABLE), ok("", "sku,price\nA,5\n")));
        try (Routes routes = prices("127.0.0.1")) {
            assertThat(routes.export("prices")).isEqualTo("{'sku':'A','price':1999.99}");
        }
    }

    @Test
    void aLoadersAnswerThatIsCutBeforeItsEntryIsNoMiss() {
        String csv = "Content-Type: text/csv\r\n";
        String json = ok("", "{\"price\":5}");
        answers.addAll(List.of(ok(csv, "sku,price\n"), ok(csv, TABLE), ok("", ""), json));
        answers.addAll(List.of(ok(csv, TABLE), "HTTP/1.1 404 Not Found\r\nConnection: close\r\n\r\n", json));
        try (Routes routes = new Routes(Sheet.named("prices")
                .key("sku", FieldType.STRING)
                .data("price", FieldType.DECIMAL)
                .loader("http://127.0.0.1:" + server.getLocalPort() + "/prices/{sku}")
                .build())) {
            String get = "cache:prices:get?key=A&field=price";
            assertThatThrownBy(() -> routes.ask(get, "")).hasStackTraceContaining("send a Content-Length");
            assertThatThrownBy(() -> routes.ask(get, "")).hasStackTraceContaining("send a Content-Length");
            assertThatThrownBy(() -> routes.ask(get, "")).hasStackTraceContaining("could not be repeated");
            assertThat(routes.ask(get, "")).isEqualTo("5");
            assertThat(requests).hasSize(7);
        }
    }

    @Test
    void aDownloadThatShowsItsEndNeedsNoLineBreakThere() throws IOException {
        answers.add(sized(TABLE));
        try (Routes routes = prices("127.0.0.1")) {
            int price = 0;
            for (String whole : List.of(
                    ok("Content-Length: 13\r\n", "sku,price\nA,1"),
                    ok(CHUNKED, "d\r\nsku,price\nA,2\r\n0\r\n\r\n"),
                    ok(GZIP, gzip("sku,price\nA,3")),
                    ok(GZIP, gzip("sku,price\n") + gzip("A,4")),
                    ok("", "[{\"sku\":\"A\",\"price\":5}]"))) {
                answers.add(whole);
                routes.ask("cache:prices:refresh", "");
                assertThat(routes.export("prices")).isEqualTo("{'sku':'A','price':" + ++price + "}");
            }
        }
    }

    /** The server stands in as the proxy, so no name is looked up. */
    @Test
    void aHostMayHaveAnUnderscoreAndOnlyThatHostGetsThePassword() {
        ProxySelector usual = ProxySelector.getDefault();
        ProxySelector.setDefault(ProxySelector.of((InetSocketAddress) server.getLocalSocketAddress()));
        answers.addAll(List.of(moved("/new"), moved("http://other.invalid/prices"), sized(TABLE)));
        try (Routes routes = prices("a:b%40+@price_list.invalid")) {
            assertThat(routes.size("prices")).isEqualTo(1);
            assertThat(requests.subList(0, 2))
                    .allSatisfy(request -> assertThat(request)
                            .contains("Host: price_list.invalid:", "Authorization: Basic YTpiQCs=")
                            .doesNotContain("a:b"));
            assertThat(requests.get(2)).contains("Host: other.invalid").doesNotContain("Authorization");
        } finally {
            ProxySelector.setDefault(usual);
        }
    }

    @Test
    void aRedirectThatHasOnlyAQueryKeepsThePath() {
        answers.addAll(List.of(moved("?real=1"), moved("?real=2"), moved("#top"), sized(TABLE)));
        try (Routes routes = prices("127.0.0.1")) {
            assertThat(routes.size("prices")).isEqualTo(1);
            assertThat(requests)
                    .map(request -> request.split(" ", 3)[1])
                    .containsExactly("/prices", "/prices?real=1", "/prices?real=2", "/prices?real=2");
        }
    }
}
