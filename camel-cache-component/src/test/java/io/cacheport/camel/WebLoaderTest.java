package io.cacheport.camel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import io.cacheport.sheet.Sheet;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Loaders and sources that call real HTTP servers on loopback. */
class WebLoaderTest {
    private static final String SECRET = "hunter2";
    private static final String HEADERS = "'headers':{'X-Api-Key':'key {{secret}}'}";

    private static final AtomicInteger caches = new AtomicInteger();

    /** The path and query of each request as they came, and its key if it had one. */
    private static final List<String> requests = new CopyOnWriteArrayList<>();

    private static volatile HttpHandler service;
    private static HttpServer server;
    private static HttpServer otherServer;
    private static Routes routes;

    @BeforeAll
    static void start() throws IOException {
        server = serve();
        otherServer = serve();
        routes = Routes.with(context -> {
            context.getPropertiesComponent().addInitialProperty("secret", SECRET + "\n");
            context.getPropertiesComponent().addInitialProperty("twoLines", SECRET + "\r\nX-Other: 1");
            context.getPropertiesComponent().addInitialProperty("base", urlOf(server));
        });
    }

    private static HttpServer serve() throws IOException {
        HttpServer started = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        started.createContext("/", call -> {
            String key = call.getRequestHeaders().getFirst("X-Api-Key");
            requests.add(call.getRequestMethod() + " " + call.getRequestURI() + (key == null ? "" : " with " + key));
            service.handle(call);
        });
        started.start();
        return started;
    }

    private static String urlOf(HttpServer of) {
        return "http://127.0.0.1:" + of.getAddress().getPort();
    }

    @AfterAll
    static void stop() {
        routes.close();
        server.stop(0);
        otherServer.stop(0);
    }

    @BeforeEach
    void answerWithARate() {
        requests.clear();
        answer(200, "{'rate':1.10}");
    }

    private static void answer(int status, String body) {
        service = call -> send(call, status, Routes.json(body).getBytes(UTF_8));
    }

    private static void send(HttpExchange call, int status, byte[] body) throws IOException {
        try (call) {
            call.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
            call.getResponseBody().write(body);
        }
    }

    private static Sheet rates(String members) {
        return Sheet.parse(Routes.json("{'name':'rates" + caches.incrementAndGet() + "'," + members
                + "'fields':[{'name':'currency','type':'string','key':true},{'name':'rate','type':'decimal'}]}"));
    }

    /** Starts a cache, and returns its URI. */
    private static String cache(String members) {
        Sheet sheet = rates(members);
        routes.component.addSheet(sheet).cache(sheet.name());
        return "cache:" + sheet.name();
    }

    private static Object rate(String cache, String currency) {
        return routes.template.requestBody(cache + ":get?key=${body}&field=rate", currency);
    }

    private static String allOf(Throwable failure) {
        assertThat(failure).isNotNull();
        StringWriter text = new StringWriter();
        failure.printStackTrace(new PrintWriter(text));
        return text.toString();
    }

    @Test
    void aMissIsFetchedOnceWithItsHeaders() {
        String cache = cache("'loader':{'uri':'{{base}}/rates/{currency}'," + HEADERS + "},");

        assertThat(rate(cache, "USD")).hasToString("1.10");
        assertThat(rate(cache, "USD")).hasToString("1.10");

        assertThat(requests).containsExactly("GET /rates/USD with key " + SECRET);
    }

    @Test
    void anEndpointsOptionTakesAUrlToo() {
        String plain = cache("") + "?loader=" + urlOf(server) + "/rates/{currency}";
        String raw = cache("") + "?loader=RAW({{base}}/a%20b?from={currency}&to=EUR)";

        assertThat(routes.ask(plain, "{'currency':'USD'}")).contains("'rate':1.10");
        assertThat(routes.ask(raw, "{'currency':'USD'}")).contains("'rate':1.10");

        assertThat(requests).containsExactly("GET /rates/USD", "GET /a%20b?from=USD&to=EUR");
    }

    @Test
    void eachKeyFieldGoesToItsPlaceAsTheCacheShowsIt() {
        routes.component.addSheet(Sheet.parse(Routes.json("""
                {'name':'daily','loader':'{{base}}/{day}/{pair}.json','fields':[{'name':'pair','type':'string','key':true},
                 {'name':'day','type':'date','key':true},{'name':'rate','type':'decimal'}]}""")));

        assertThat(routes.ask("cache:daily", "{'pair':'{day}','day':'2027-01-31'}"))
                .contains("'rate':1.10");

        assertThat(requests).containsExactly("GET /2027-01-31/%7Bday%7D.json");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            EUR/USD        | EUR%2FUSD
            %2F            | %252F
            %2e%2e         | %252e%252e
            ...            | ...
            a b+c*         | a%20b%2Bc%2A
            a?b=c&d#e      | a%3Fb%3Dc%26d%23e
            @elsewhere:1\\ | %40elsewhere%3A1%5C
            {{secret}}     | %7B%7Bsecret%7D%7D
            ${body}$1      | %24%7Bbody%7D%241
            RAW(x)         | RAW%28x%29
            €              | %E2%82%AC
            """)
    void aKeyStaysText(String key, String encoded) {
        String cache = cache("'loader':'{{base}}/rates/{currency}/today?of={currency}&in=EUR',");

        routes.template.requestBody(cache, Map.of("currency", key));

        assertThat(requests).containsExactly("GET /rates/" + encoded + "/today?of=" + encoded + "&in=EUR");
    }

    @ParameterizedTest
    @ValueSource(strings = {".", "..", "../admin", "a/../../admin", "..\\admin", "..;x"})
    void aKeyThatWouldLeadToAnotherPathIsAMissAndNobodyIsAsked(String key) {
        assertThat(rate(cache("'loader':'{{base}}/rates/{currency}',"), key)).isNull();
        assertThat(requests).isEmpty();

        assertThat(rate(cache("'loader':'{{base}}/rates?of={currency}',"), key)).hasToString("1.10");
    }

    @Test
    void anEmptyKeyAsksForNoList() {
        routes.send(cache("'loader':'{{base}}/rates/{currency}',"), Map.of("currency", ""), Map.of());

        assertThat(requests).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            200 | {'data':{'rate':1.10},'rate':9}      | 1.10
            200 | {'data':[{'rate':1.10}]}             | 1.10
            200 | <data><rate>1.10</rate></data>       | 1.10
            200 | {'data':null}                        | null
            200 | {'data':[]}                          | null
            404 | {'data':{'rate':1.10}}               | null
            204 | ""                                   | null
            """)
    void recordsIsThePathToTheEntryAndNotFoundIsAMiss(int status, String body, String rate) {
        answer(status, body);

        assertThat(String.valueOf(rate(cache("'loader':{'uri':'{{base}}/{currency}','records':'/data'},"), "USD")))
                .isEqualTo(rate);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            401 | {'data':{'rate':1.10}}    | status 401
            500 | {'data':{'rate':1.10}}    | status 500
            200 | {'error':'over quota'}    | /data
            200 | {'data':{'rate':1.1       | no entry
            200 | <html>Sign in</html>      | no entry
            """)
    void anyOtherAnswerFailsIsNotRememberedAndShowsNoSecret(int status, String body, String told) {
        String cache = cache("'loader':{'uri':'{{base}}/{currency}?token=sesame','records':'/data',"
                + "'rememberMisses':'PT1H'," + HEADERS + "},");
        answer(status, body);

        assertThat(allOf(catchThrowable(() -> rate(cache, "USD"))))
                .contains("the loader failed for currency=\"USD\"", told)
                .doesNotContain(SECRET, "sesame");

        answer(200, "{'data':{'rate':1.10}}");
        assertThat(rate(cache, "USD")).hasToString("1.10");
    }

    @Test
    void headersFollowARedirectOnlyWithinTheirServer() {
        HttpHandler found = service;
        Map<String, String> moves =
                Map.of("/USD", "/moved", "/moved", urlOf(otherServer) + "/other", "/other", urlOf(server) + "/back");
        service = call -> {
            String location = moves.get(call.getRequestURI().getPath());
            if (location == null) {
                found.handle(call);
            } else {
                call.getResponseHeaders().set("Location", location);
                send(call, 302, new byte[0]);
            }
        };

        assertThat(rate(cache("'loader':{'uri':'{{base}}/{currency}'," + HEADERS + "},"), "USD"))
                .hasToString("1.10");

        assertThat(requests)
                .containsExactly(
                        "GET /USD with key " + SECRET, "GET /moved with key " + SECRET, "GET /other", "GET /back");
    }

    @Test
    void aSourceSendsItsHeadersAndKeepsThemUnresolved() {
        answer(200, "[{'currency':'USD','rate':1.10}]");
        String cache = cache("'source':{'uri':'{{base}}/rates'," + HEADERS + "},");

        assertThat(rate(cache, "USD")).hasToString("1.10");

        assertThat(requests).containsExactly("GET /rates with key " + SECRET);
        assertThat(routes.component.cache(cache.substring(6)).sheetInForce().toJson())
                .contains("{{secret}}")
                .doesNotContain(SECRET);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anAnswerPastTheLimitFailsAlsoIfItIsPacked(boolean isPacked) throws IOException {
        byte[] large = new byte[(16 << 20) + 1];
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (GZIPOutputStream out = new GZIPOutputStream(packed)) {
            out.write(large);
        }
        service = call -> {
            call.getResponseHeaders().set("Content-Encoding", isPacked ? "gzip" : "identity");
            send(call, 200, isPacked ? packed.toByteArray() : large);
        };

        assertThatThrownBy(() -> rate(cache("'loader':'{{base}}/{currency}',"), "USD"))
                .hasStackTraceContaining("over 16 MiB");
    }

    @Test
    void aServiceThatSaysNothingFailsAtTheTimeout() {
        service = call -> {};

        assertThatThrownBy(() -> rate(cache("'loader':{'uri':'{{base}}/{currency}','timeout':'PT0.1S'},"), "USD"))
                .hasStackTraceContaining("currency=\"USD\"");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            'loader':'http://127.0.0.1/rates'                                  | no place for the key field "currency"
            'loader':'http://127.0.0.1/rates#{currency}'                       | no place for the key field
            'loader':'{{base}}/{curency}'                                      | did you mean "currency"
            'loader':'{{base}}/{currency}/{rate}'                              | {rate}, which is no key field
            'loader':'{{base}}{currency}'                                      | a field in its host
            'loader':'http://ann:hunter2@{currency}/'                          | a field in its host
            'loader':'{{base}}/%2{currency}?token=hunter2'                     | faulty URL
            'loader':'http://127.0.0.1:port/{currency}'                        | no valid host and port
            'loader':'http:{currency}'                                         | has no host
            'loader':{'uri':'{{base}}/{currency}','batch':10}                  | loader.batch is not for a URL
            'loader':'{{missing}}/{currency}'                                  | missing
            'loader':'drect:load'                                              | drect
            'loader':'direct:load?timeot=1'                                    | timeot
            'loader':{'uri':'direct:load','headers':{}}                        | is for an http: or https: URL
            'loader':{'uri':'{{base}}/{currency}','headers':'A: hunter2'}      | loader.headers must be an object
            'loader':{'uri':'{{base}}/{currency}','headers':{'A: hunter2':''}} | a name that no header can have
            'loader':{'uri':'{{base}}/{currency}','headers':{'Host':'a'}}      | client's own
            'loader':{'uri':'{{base}}/{currency}','headers':{'A':'{{twoLines}}'}} | loader.headers.A has a line break
            'source':{'uri':'{{base}}','headers':{'A':'hunter2 {{missing}}'}}  | source.headers.A has a placeholder
            """)
    void aFaultyUriOrHeaderIsRefusedBeforeAnyMessage(String member, String told) {
        assertThat(allOf(catchThrowable(() -> cache(member + ","))))
                .contains(told)
                .doesNotContain(SECRET);
        assertThat(requests).isEmpty();
    }

    @Test
    void aFaultyLoaderStopsTheStartAndAFaultyOptionItsRoute() {
        assertThatThrownBy(() -> new Routes(rates("'loader':'drect:load',")))
                .hasStackTraceContaining("the loader is faulty");

        String cache = cache("");
        assertThatThrownBy(() -> routes.add(
                        route -> route.from("direct:faulty").to(cache + "?loader=" + urlOf(server) + "/rates")))
                .hasStackTraceContaining("no place for the key field");
        assertThat(rate(cache, "USD")).isNull();
    }
}
