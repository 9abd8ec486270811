package io.cacheport.server.http;

import static io.cacheport.server.http.Web.header;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URLEncoder;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.camel.ProducerTemplate;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DocumentsOverHttpTest {
    private static final String SAVE = "/caches/files/save?readFromApi=true&key=";
    private static final String GET = "/caches/files/documents/";

    private static Site site;
    private static Web web;
    private static ProducerTemplate route;

    @BeforeAll
    static void start() throws Exception {
        site = new Site(null);
        site.caches.addSheet(Site.FILES);
        web = site.start().web;
        route = site.camel.createProducerTemplate();
    }

    @AfterAll
    static void stop() {
        site.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"a/b", "a//b/", "100%", "%2F", "a b", "a+b", "a;b?c#d", "ключ鍵😀", "${body}{{x}}"})
    void anyKeyInAUrlIsFound(String key) {
        String inQuery = URLEncoder.encode(key, UTF_8);
        String inPath = inQuery.replace("+", "%20").replace("%2B", "+");
        String document = "{\"of\": \"" + inQuery + "\", \"price\": 19.90}";

        assertThat(Web.json(web.post(SAVE + inQuery, document)).path("save_key").asText())
                .isEqualTo(key);

        assertThat(web.get(GET + inPath).body()).isEqualTo(document);
        assertThat(web.get(GET + inPath.replace("%2F", "/")).body()).isEqualTo(document);
        assertThat(web.post("/caches/files/read?key=" + inQuery, "").body()).isEqualTo(document);
        assertThat(web.post("/caches/files/delete?key=" + inQuery, "").body()).isEqualTo("{\"deleted\":1}");
        assertThat(web.get(GET + inPath).statusCode()).isEqualTo(404);
    }

    @Test
    void whatWasSavedWithoutReadFromApiIsNotFoundByAnyPath() {
        String saved = web.with("CamelCacheReadFromApi", "true")
                .post("/caches/files/save?key=hidden&CamelCacheReadFromApi=true", "secret")
                .body();

        assertThat(List.of(
                        web.get(GET + "hidden"),
                        web.get(GET + "hidden?apiOnly=false&readFromApi=false"),
                        web.post("/caches/files/read?key=hidden&apiOnly=false&readFromApi=false", ""),
                        web.post("/caches/files/read", saved),
                        web.get("/caches/files/export"),
                        web.get("/caches/files/entries")))
                .allMatch(reply -> reply.statusCode() == 404);
        assertThat(web.get(GET + "hid%25?lookupType=like").body()).isEqualTo("{}");
        assertThat(route.requestBody("cache:files:read?key=hidden", "", String.class))
                .isEqualTo("secret");
    }

    @ParameterizedTest
    @ValueSource(ints = {1000, 21 << 20})
    void bytesComeBackAsTheyWereSaved(int size) {
        byte[] bytes = new byte[size];
        new Random(size).nextBytes(bytes);

        web.with("Content-Type", "image/png").send("POST", SAVE + "bytes", BodyPublishers.ofByteArray(bytes));
        HttpResponse<byte[]> read = web.send("GET", GET + "bytes", BodyPublishers.noBody(), BodyHandlers.ofByteArray());

        assertThat(read.body()).isEqualTo(bytes);
        assertThat(header(read, "Content-Type")).isEqualTo("image/png");
    }

    @Test
    void textComesBackInTheCharsetThatItsTypeNames() {
        String latin = "text/plain; charset=ISO-8859-1";
        web.with("Content-Type", latin)
                .send("POST", SAVE + "bytes-in-latin", BodyPublishers.ofString("Köln", ISO_8859_1));
        route.sendBodyAndHeader("cache:files:save?readFromApi=true&key=text-in-latin", "Köln €", "Content-Type", latin);

        assertThat(web.get(GET + "bytes-in-latin").body()).isEqualTo("Köln");
        assertThat(web.get(GET + "text-in-latin").body()).isEqualTo("Köln €");
    }

    @Test
    void javaObjectsFromARouteAreReadAsJson() {
        route.sendBody("cache:files:save?readFromApi=true&key=objects", List.of(Map.of("id", 1)));

        assertThat(web.get(GET + "objects").body()).isEqualTo("[{\"id\":1}]");
        assertThat(web.get(GET + "obj%25?lookupType=like").body()).isEqualTo("{\"objects\":[{\"id\":1}]}");
    }

    @Test
    void optionsAreQueryParameters() {
        web.post(SAVE + "part&parseOnly=items&chunkSize=10", "{\"items\":[1,2]}");

        assertThat(web.post(SAVE + "part", "").body()).contains("missing-data");
        assertThat(web.get(GET + "part").body()).isEqualTo("[1,2]");
        assertThat(web.post(SAVE + "part&parseOnly=other", "{}").body()).contains("missing-data");
        assertThat(web.post(SAVE + "part&chunkSize=many", "{}").statusCode()).isEqualTo(400);
    }

    @ParameterizedTest
    @ValueSource(strings = {"text/html", "image/svg+xml", "text/javascript", "text/plain, text/html"})
    void aBrowserIsToldNotToRunADocument(String type) {
        web.with("Content-Type", type).post(SAVE + "page", "<script>alert(1)</script>");

        HttpResponse<String> read = web.get(GET + "page");

        assertThat(header(read, "Content-Security-Policy")).startsWith("sandbox;");
        assertThat(header(read, "X-Content-Type-Options")).isEqualTo("nosniff");
        assertThat(header(read, "Content-Disposition")).isEqualTo("attachment");
    }

    @Test
    void keysAreListedInPagesWithoutThoseThatHttpMayNotRead() {
        web.delete("/caches/files");
        List.of("b/2", "a 1", "c&3").forEach(key -> web.post(SAVE + URLEncoder.encode(key, UTF_8), "[1]"));
        web.post("/caches/files/save?key=b/hidden", "[1]");

        HttpResponse<String> first = web.get("/caches/files/documents?$limit=2");
        assertThat(first.body()).startsWith("[{\"key\":\"a 1\",\"bytes\":3,").contains("b/2");
        String link = Web.header(first, "Link");
        HttpResponse<String> second = web.get(link.substring(1, link.indexOf('>')));
        assertThat(Web.json(second).findValuesAsText("key")).containsExactly("c&3");
        assertThat(second.headers().firstValue("Link")).isEmpty();
    }
}
