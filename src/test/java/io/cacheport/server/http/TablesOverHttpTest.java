package io.cacheport.server.http;

import static io.cacheport.server.http.Web.header;
import static io.cacheport.server.http.Web.json;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.testing.PackedFiles;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.net.URLEncoder;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.camel.builder.RouteBuilder;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TablesOverHttpTest {
    private static final String A = "{\"sku\":\"A\",\"region\":\"EU\",\"price\":9.50}";
    private static final String INPUT = "/caches/prices/input";
    private static final List<Object> errors = new CopyOnWriteArrayList<>();

    private static Site site;
    private static Web web;

    @BeforeAll
    static void start() throws Exception {
        site = new Site(null);
        RouteBuilder.addRoutes(
                site.camel, routes -> routes.from("cache:prices:error").process(errors::add));
        web = site.start().web;
    }

    @AfterAll
    static void stop() {
        site.close();
    }

    @BeforeEach
    void clear() {
        assertThat(web.delete("/caches/prices").statusCode()).isEqualTo(200);
    }

    private static String entries(int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> "{\"sku\":\"%06d\",\"region\":\"E&U\",\"price\":1.10}\n".formatted(i))
                .collect(Collectors.joining());
    }

    @Test
    void anArchiveNeedsNoContentTypeAndIsAnsweredInJson() {
        HttpResponse<String> reply = web.send(
                "POST",
                "/caches/prices/put",
                BodyPublishers.ofByteArray(PackedFiles.gzip("sku,region,price\nA,EU,9.50\n")));

        assertThat(header(reply, "Content-Type")).isEqualTo("application/json");
        assertThat(reply.body()).contains(A);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"application/json", "application/x-www-form-urlencoded", "text/plain", "application/x-ndjson"})
    void aMessageIsAnsweredWithItsRowsWhateverAClientCallsJson(String contentType) {
        HttpResponse<String> reply = web.with("Content-Type", contentType).post(INPUT, A);

        assertThat(reply.statusCode()).isEqualTo(200);
        assertThat(header(reply, "Content-Type")).isEqualTo("application/json");
        assertThat(reply.body()).isEqualTo("[{\"index\":0,\"action\":\"added\",\"entry\":" + A + "}]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            text/csv                          | */*                   | sku;stock\\nA;x        | 400 | text/csv         | index,action
            text/csv                          | application/json      | sku\\nA                | 200 | application/json | [{
            text/csv                          | application/json, */* | sku\\nA                | 200 | text/csv         | index,action
            application/x-www-form-urlencoded | */*                   | <Cache><All/></Cache> | 200 | application/xml  | <Cache
            application/json                  | text/csv              | {"sku": "A"}          | 200 | text/csv         | 0,missed""")
    void aReplyIsInTheFormatOfItsMessageUnlessOneOtherIsAskedFor(
            String sent, String accept, String message, int status, String type, String words) {
        HttpResponse<String> reply =
                web.with("Content-Type", sent).with("Accept", accept).post(INPUT, message.translateEscapes());

        assertThat(reply.statusCode()).isEqualTo(status);
        assertThat(header(reply, "Content-Type")).startsWith(type);
        assertThat(reply.body()).contains(words);
    }

    @Test
    void aBodyIsReadInItsCharsetAndAnsweredInUtf8() {
        HttpResponse<String> reply = web.with("Content-Type", "application/json; charset=ISO-8859-1")
                .send("POST", INPUT, BodyPublishers.ofString(A.replace("EU", "Köln"), ISO_8859_1));

        assertThat(json(reply).at("/0/entry/region").asText()).isEqualTo("Köln");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"price": 1}  | 400 | missing-key
            {"sku":       | 400 | malformed
            ''            | 400 | malformed
            {"sku": "A", "region": "EU", "price": 1e9999} | 413 | too-large""")
    void aRejectionGoesToTheCallerOnly(String message, int status, String code) {
        HttpResponse<String> reply = web.post(INPUT, message);

        assertThat(reply.statusCode()).isEqualTo(status);
        assertThat(json(reply).at("/0/code").asText()).isEqualTo(code);
        assertThat(errors).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            POST | /caches/prise/input             | 404 | did you mean "prices"?
            POST | /caches/prices%3Fsheet=x/input  | 404 | There is no cache
            POST | /caches/prices/save             | 404 | post to one of [input, lookup, enrich, put, replace, refresh, delete, clear]
            POST | /caches/prices/error            | 404 | takes no messages on "error"
            GET  | /caches/prices/documents/a      | 404 | holds entries, not documents
            GET  | /console/..%2Fopenapi.json      | 404 | The console has no file
            GET  | /nothing                        | 404 | /openapi.json
            GET  | /caches/prices/clear            | 405 | This path takes POST
            PUT  | /caches/prices                  | 405 | This path takes GET, DELETE
            GET  | /caches/prices/entries?$limit=0 | 400 | $limit must be a number from 1
            GET  | /caches/prices/entries?$cursor=x | 400 | start from the first page
            GET  | /caches/prices/entries?sku=A&$cursor=1 | 400 | start from the first page
            GET  | /caches/prices/entries?sku=%FF  | 400 | percent-encode it in UTF-8
            POST | /caches/prices/put?dryRun=true  | 400 | only the port replace has a dry run
            POST | /caches/prices/replace?dry_run=true | 400 | with dryRun=true
            POST | /caches/prices/replace?dryRun=1 | 400 | with dryRun=true
            DELETE | /caches/prices?dryRun=true    | 400 | only the port replace has a dry run
            GET  | /caches/prices/errors           | 503 | The broker can't be reached""")
    void aWrongRequestIsToldTheMend(String method, String path, int status, String reason) {
        HttpResponse<String> reply = web.send(method, path, BodyPublishers.ofString(A));

        assertThat(reply.statusCode()).isEqualTo(status);
        assertThat(json(reply).path("error").asText()).contains(reason);
    }

    @Test
    void aRepeatWithTheSameIdempotencyKeyIsAppliedOnce() {
        Web repeating = web.with("Idempotency-Key", "payment-1");
        String payment = "{\"account\":\"a\",\"amount\":5}";

        var first = repeating.post("/caches/totals/input", payment);
        var second = repeating.post("/caches/totals/input", payment);

        assertThat(second.body()).isEqualTo(first.body());
        assertThat(first.headers().firstValue("Idempotent-Replayed")).isEmpty();
        assertThat(second.headers().firstValue("Idempotent-Replayed")).hasValue("true");
        assertThat(Web.json(web.get("/caches/totals")).path("repeats").asInt()).isOne();
        assertThat(web.get("/metrics").body()).containsPattern("cacheport_repeats_total\\{.*totals.*} 1");
        assertThat(web.post("/caches/totals/input", payment).body()).contains("\"total\":10");
        assertThat(repeating
                        .post("/caches/totals/input", payment.replace('5', '6'))
                        .body())
                .contains("id-reused");

        assertThat(web.delete("/caches/totals?forgetIds=perhaps").statusCode()).isEqualTo(400);
        web.delete("/caches/totals?forgetIds=true");
        assertThat(repeating.post("/caches/totals/input", payment).headers().firstValue("Idempotent-Replayed"))
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"a/b", "100%", "a b", "a+b", "a;b=c&d", "ключ鍵😀", "${body}{{x}}", "\"\\"})
    void anyKeyInAQueryIsFound(String sku) {
        site.camel.createProducerTemplate().sendBody("cache:prices", Map.of("sku", sku, "region", "EU", "stock", 1));

        JsonNode rows = json(web.get("/caches/prices/entries?SKU=" + URLEncoder.encode(sku, UTF_8)));

        assertThat(rows.at("/0/action").asText()).isEqualTo("found");
        assertThat(rows.at("/0/entry/sku").asText()).isEqualTo(sku);
    }

    @Test
    void aKeyThatAClientLeftUnescapedIsFoundAndALonePercentSignIsExplained() throws IOException {
        web.post(INPUT, A.replace("EU", "Köln;1"));

        assertThat(web.raw("GET /caches/prices/entries?region=Köln;1", "localhost"))
                .contains("\"found\"");
        assertThat(web.raw("GET /caches/prices/entries?region=5%", "localhost"))
                .startsWith("HTTP/1.1 400")
                .contains("%25");
        assertThat(web.raw("GET /caches/5%/entries", "localhost"))
                .startsWith("HTTP/1.1 400")
                .contains("%25");
    }

    @Test
    void aQueryNeverWritesAndAMisspeltFieldListsNothing() {
        assertThat(web.get("/caches/prices/entries?sku=A&region=EU&price=1").body())
                .contains("missed");
        assertThat(web.get("/caches/prices/entries?skew=A").body()).contains("unknown-field");
        assertThat(web.get("/caches/prices/entries").body()).isEqualTo("[]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"$limit=10", "region=E%26U&$limit=10"})
    void theLinksLeadThroughEveryEntryOnce(String query) {
        web.post(INPUT, entries(30));
        List<String> pages = new ArrayList<>();
        List<String> skus = new ArrayList<>();

        for (String link = "</caches/prices/entries?" + query + ">"; link != null; ) {
            HttpResponse<String> page = web.get(link.substring(1, link.indexOf('>')));
            pages.add(page.body());
            skus.addAll(json(page).findValuesAsText("sku"));
            link = header(page, "Link");
        }

        assertThat(skus).hasSize(30).isSorted().doesNotHaveDuplicates();
        assertThat(pages.subList(0, 3)).allMatch(page -> page.contains("\"price\":1.10"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "&region=E%26U"})
    void theLinksKeepASearchAndEachPageHasTheTotal(String lookup) {
        web.post(INPUT, entries(30));

        HttpResponse<String> first = web.get("/caches/prices/entries?$search=00001+e%26u&$limit=8" + lookup);
        String link = header(first, "Link");
        HttpResponse<String> last = web.get(link.substring(1, link.indexOf('>')));

        assertThat(json(last).findValuesAsText("sku")).containsExactly("000017", "000018", "000019");
        assertThat(List.of(header(first, "X-Total-Count"), header(last, "X-Total-Count")))
                .containsOnly("11");
    }

    @Test
    void aDryRunOfReplaceSaysWhatWouldChangeAndLeavesNoTrace() throws Exception {
        web.post(INPUT, A + A.replace("EU", "US"));
        List<Object> replies = new CopyOnWriteArrayList<>();
        RouteBuilder.addRoutes(
                site.camel,
                routes -> routes.from("cache:prices:output").routeId("replies").process(replies::add));
        String status = web.get("/caches/prices").body();
        Web csv = web.with("Content-Type", "text/csv");
        String dryRun = "/caches/prices/replace?dryRun=true";
        String table = "sku;region;price;stock\nA;EU;9.5;\nB;EU;;1\n";
        try {
            assertThat(csv.post(dryRun, table).body().replaceFirst("\"checksum\":\"\\w+\",", ""))
                    .isEqualTo("""
                    {"added":1,"updated":1,"unchanged":0,"deleted":1,"examples":[\
                    {"index":0,"action":"deleted","entry":{"sku":"A","region":"US","price":9.50}},\
                    {"index":1,"action":"updated","entry":{"sku":"A","region":"EU","price":9.5},"before":%s},\
                    {"index":2,"action":"added","entry":{"sku":"B","region":"EU","stock":1}}]}""".formatted(A));
            assertThat(csv.post(dryRun + "&maxDeletes=0", table).statusCode()).isEqualTo(409);
            assertThat(csv.post(dryRun, table + "B;EU;;2\n").body()).contains("duplicate-key");

            assertThat(web.get("/caches/prices").body()).isEqualTo(status);
            assertThat(replies).isEmpty();
        } finally {
            site.camel.getRouteController().stopRoute("replies");
            site.camel.removeRoute("replies");
        }
    }

    @Test
    void theChecksumOfADryRunTellsOfAnEditThatItsCountsAndExamplesDoNotShow() {
        String dryRun = "/caches/prices/replace?dryRun=true&allowEmpty=true";
        web.post(INPUT, entries(150));
        JsonNode before = json(web.post(dryRun, "[]"));
        assertThat(json(web.post(dryRun, "[]"))).isEqualTo(before);

        web.post(INPUT, entries(150).lines().toList().get(149).replace("1.10", "2.20"));

        JsonNode after = json(web.post(dryRun, "[]"));
        assertThat(after.path("examples")).isEqualTo(before.path("examples"));
        assertThat(after.path("checksum")).isNotEqualTo(before.path("checksum"));
    }

    @Test
    void aLargeMessageOfUnknownLengthGoesInAndIsExportedAsAStream() {
        String lines = entries(50_000);

        HttpResponse<String> reply = web.send(
                "POST", INPUT, BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(lines.getBytes(UTF_8))));
        HttpResponse<String> export = web.get("/caches/prices/export");

        assertThat(json(reply)).hasSize(50_000);
        assertThat(header(export, "Transfer-Encoding")).isEqualTo("chunked");
        assertThat(export.body()).isEqualTo(lines);
    }

    @Test
    void aLongReplyKeepsEveryCharacterWholeAndSoDoItsPages() {
        List<String> skus = IntStream.range(0, 600)
                .mapToObj(i -> "%03d".formatted(i) + "😀".repeat(500))
                .toList();
        String lines =
                skus.stream().map(sku -> A.replace("\"A\"", "\"" + sku + "\"")).collect(Collectors.joining());

        assertThat(json(web.post(INPUT, lines)).findValuesAsText("sku")).isEqualTo(skus);
        HttpResponse<String> first = web.get("/caches/prices/entries?region=EU&$limit=400");
        assertThat(json(first).findValuesAsText("sku")).isEqualTo(skus.subList(0, 400));
        assertThat(json(after(first)).findValuesAsText("sku")).isEqualTo(skus.subList(400, 600));
    }

    private HttpResponse<String> after(HttpResponse<String> page) {
        String link = header(page, "Link");
        return web.get(link.substring(link.indexOf('<') + 1, link.indexOf('>')));
    }

    @Test
    void thePagesOfALookupGoByKeyWhileItChanges() {
        Stream.of("b", "c", "d", "e", "f", "g").forEach(sku -> web.post(INPUT, A.replace("\"A\"", '"' + sku + '"')));
        HttpResponse<String> first = web.get("/caches/prices/entries?region=EU&$limit=2");
        web.post(INPUT, A);
        HttpResponse<String> second = after(first);
        web.post("/caches/prices/delete", "{\"sku\":\"b\",\"region\":\"EU\"}{\"sku\":\"e\",\"region\":\"EU\"}");
        HttpResponse<String> third = after(second);

        assertThat(Stream.of(first, second, third).flatMap(page -> json(page).findValuesAsText("sku").stream()))
                .containsExactly("b", "c", "d", "e", "f", "g");
        assertThat(third.headers().firstValue("Link")).isEmpty();

        web.delete("/caches/prices");
        assertThat(after(second).body()).isEqualTo("[]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/caches/prices", "/caches/prices/export"})
    void headIsAnsweredWithoutABody(String path) throws IOException {
        web.post(INPUT, entries(10));

        assertThat(web.raw("HEAD " + path, "localhost"))
                .startsWith("HTTP/1.1 200")
                .endsWith("\r\n\r\n")
                .doesNotContain("{");
    }

    @Test
    void aBodyThatSaysItIsTooLargeIsRefusedBeforeItIsSent() throws IOException {
        try (Socket socket = web.open(
                "POST " + INPUT, "Host: localhost", "Content-Length: " + ((128 << 20) + 1), "Expect: 100-continue")) {
            assertThat(new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).readLine())
                    .startsWith("HTTP/1.1 413");
        }
    }

    @Test
    void aBodyThatTurnsOutTooLargeIsRefusedAndCounted() {
        long before = json(web.get("/caches/prices")).path("rejections").asLong();

        HttpResponse<String> reply =
                web.send("POST", INPUT, BodyPublishers.ofByteArrays(Collections.nCopies(129, new byte[1 << 20])));

        assertThat(reply.statusCode()).isEqualTo(413);
        assertThat(json(reply).at("/0/code").asText()).isEqualTo("too-large");
        assertThat(json(web.get("/caches/prices")).path("rejections").asLong()).isEqualTo(before + 1);
    }

    @Test
    void sendersThatStallHoldNobodyUpAndWriteNothing() throws IOException {
        List<Socket> stalled = new ArrayList<>();
        for (int i = 0; i < 40; i++) {
            stalled.add(web.open("POST " + INPUT, "Host: localhost", "Content-Length: 1000"));
            stalled.get(i).getOutputStream().write(A.getBytes(UTF_8));
        }

        assertThat(web.get("/health").statusCode()).isEqualTo(200);
        for (Socket socket : stalled) {
            socket.close();
        }
        assertThat(web.get("/caches/prices/entries").body()).isEqualTo("[]");
    }

    @Test
    void headersAndQueryParametersSteerNothingAndAreNotSentBack() {
        Web meddling = web.with("CamelCacheRequestId", "1")
                .with("camelCacheReplyFormat", "CSV")
                .with("CamelFileName", "a.csv")
                .with("CamelHttpResponseCode", "418")
                .with("name", "totals")
                .with("X-Mine", "echo");
        String query = "?CamelCacheRequestId=1&CamelCachePort=clear&name=totals&port=delete&Set-Cookie=echo";

        assertThat(meddling.post(INPUT + query, A).body()).contains("\"added\"");
        HttpResponse<String> again = meddling.post(INPUT + query, A);

        assertThat(again.statusCode()).isEqualTo(200);
        assertThat(again.body()).contains("\"updated\"");
        assertThat(again.headers().map().toString())
                .doesNotContainIgnoringCase("echo", "camel", "totals", "user-agent");
        assertThat(meddling.get("/caches/prices/entries?sku=A&CamelCacheName=totals")
                        .body())
                .contains(A);
    }

    @Test
    void statusAndMetersTellWhatHappened() {
        JsonNode before = json(web.get("/caches/prices"));
        web.post(INPUT, "[" + A + ", {\"sku\":\"A\"}, {\"sku\":\"B\"}]");

        JsonNode after = json(web.get("/caches")).get(0);

        assertThat(after.path("size").asInt()).isEqualTo(1);
        assertThat(after.at("/servers/0/cause").asText()).isEqualTo("requested");
        assertThat(after.path("lastCleared").asText()).endsWith("Z");
        for (String counter : List.of("adds", "hits", "misses")) {
            assertThat(after.path(counter).asLong())
                    .isEqualTo(before.path(counter).asLong() + 1);
        }
        assertThat(web.get("/metrics").body())
                .contains("cacheport_size{cache=\"prices\"} 1.0")
                .contains("cacheport_hits_total{cache=\"prices\"} " + after.path("hits") + ".0")
                .containsPattern("cacheport_bytes\\{cache=\"prices\"} [1-9]")
                .containsPattern("cacheport_latency_seconds_count\\{cache=\"prices\"} [1-9]")
                .contains("_misses_total", "_adds_total", "_updates_total", "_deletes_total")
                .contains("_evictions_total", "_rejections_total");
        assertThat(web.post("/caches/prices/clear", "").body()).isEqualTo("{\"cleared\":1}");
    }

    @Test
    void aSheetIsCheckedAsAtStartUp() {
        String sheet = web.get("/caches/prices/sheet").body();

        assertThat(web.post("/sheets/check", sheet).body()).isEqualTo("{\"faults\":[]}");
        assertThat(json(web.post("/sheets/check", sheet.replace("\"int\"", "\"integer\"")))
                        .at("/faults/0")
                        .asText())
                .contains("fields[3].type", "\"int\"");
    }

    @ParameterizedTest
    @CsvSource({
        "localhost:8080, 200",
        "127.0.0.1, 200",
        "[::1]:1, 200",
        "shop.example, 403",
        "localhost.example, 403",
        "127.0.0.1.example:80, 403"
    })
    void withoutUsersOnlyALoopbackHostIsAnswered(String host, int status) throws IOException {
        assertThat(web.raw("GET /caches", host)).startsWith("HTTP/1.1 " + status);
    }

    @ParameterizedTest
    @CsvSource({
        "Origin, https://shop.example",
        "Origin, null",
        "Origin, http://127.0.0.1:1",
        "Sec-Fetch-Site, cross-site",
        "Sec-Fetch-Site, same-site"
    })
    void aPageOfAnotherSiteNeitherReadsNorWrites(String header, String value) {
        assertThat(web.with(header, value).post(INPUT, A).statusCode()).isEqualTo(403);
        assertThat(web.with(header, value).get("/caches/prices/export").statusCode())
                .isEqualTo(403);
        assertThat(web.with("Origin", web.base().toString())
                        .get("/caches/prices/entries")
                        .body())
                .isEqualTo("[]");
    }

    @ParameterizedTest
    @CsvSource({"jsonl, application/x-ndjson", "csv, text/csv", "xlsx, application/vnd.openxmlformats"})
    void replaceTakesALongExportBackUnchanged(String format, String contentType) {
        web.post(INPUT, entries(4000));

        HttpResponse<byte[]> export = web.send(
                "GET",
                "/caches/prices/export?format=" + format,
                BodyPublishers.noBody(),
                HttpResponse.BodyHandlers.ofByteArray());

        assertThat(header(export, "Content-Type")).startsWith(contentType);
        assertThat(header(export, "Content-Disposition")).endsWith("\"prices." + format + '"');
        assertThat(web.with("Content-Type", header(export, "Content-Type"))
                        .send("POST", "/caches/prices/replace", BodyPublishers.ofByteArray(export.body()))
                        .body())
                .isEqualTo("{\"added\":0,\"updated\":0,\"unchanged\":4000,\"deleted\":0}");
    }

    @Test
    void anExportInCsvEscapesUnlessToldNotTo() {
        web.post(INPUT, A);

        assertThat(web.get("/caches/prices/export?format=csv").body())
                .isEqualTo("\ufeffsku,region,price,stock,$escaped\r\nA,EU,'9.50,,\r\n");
        assertThat(web.get("/caches/prices/export?format=csv&escapeFormulas=false")
                        .body())
                .isEqualTo("sku,region,price,stock\r\nA,EU,9.50,\r\n");
        assertThat(web.get("/caches/prices/export?format=xls").body()).contains("must be jsonl, csv or xlsx");
    }

    @Test
    void aValueThatNoWorkbookHoldsIsRefusedBeforeAnythingIsSent() {
        site.caches.addSheet(Sheet.named("notes")
                .key("k", FieldType.INT)
                .data("note", FieldType.STRING)
                .build());
        web.post("/caches/notes/input", "{\"k\":7,\"note\":\"" + "x".repeat(32_768) + "\"}");

        HttpResponse<String> refusal = web.get("/caches/notes/export?format=xlsx");
        web.delete("/caches/notes");
        site.caches.removeCache("notes");

        assertThat(refusal.statusCode()).isEqualTo(400);
        assertThat(json(refusal).path("error").asText()).contains("\"note\" of k=\"7\" has over 32,767", "jsonl");
    }

    @Test
    void missesAreListedWithTheirKeysInTheirTypes() {
        site.caches.addSheet(Sheet.named("rates")
                .key("day", FieldType.DATE)
                .key("band", FieldType.DECIMAL)
                .data("rate", FieldType.INT)
                .build());
        web.get("/caches/rates/entries?day=2027-01-31&band=0.00000010");

        String misses = web.get("/caches/rates/misses").body();
        site.caches.removeCache("rates");

        assertThat(misses)
                .startsWith("[{\"key\":{\"day\":\"2027-01-31\",\"band\":0.00000010},\"count\":1,\"last\":\"20");
    }

    @Test
    void aReplyNamesWhatNoFieldTookWithinTheRoomOfAHeader() {
        Web csv = web.with("Content-Type", "text/csv");
        String table = "sku,region,price,stock,net weight\nA,EU,1,2,3\n";
        assertThat(Web.header(csv.post("/caches/prices/replace", table), "Cacheport-Ignored"))
                .isEqualTo("net%20weight");
        assertThat(csv.post("/caches/prices/enrich", table).headers().map())
                .doesNotContainKey("Cacheport-Ignored")
                .containsEntry("Cacheport-Hits", List.of("1"))
                .containsEntry("Cacheport-Misses", List.of("0"));

        web.post("/caches/prices/put", "{\"sku\":\"=1\",\"region\":\"EU\"}");
        String export = web.get("/caches/prices/export?format=csv").body();
        assertThat(csv.post("/caches/prices/put", export).headers().map()).doesNotContainKey("Cacheport-Ignored");

        for (String stem : List.of("n", "\\r\\n" + "語".repeat(100))) {
            StringBuilder wide = new StringBuilder("{\"sku\":\"A\",\"region\":\"EU\",\"stock\":1");
            for (int member = 0; member < 50; member++) {
                wide.append(",\"").append(member).append(stem).append("\":1");
            }
            assertThat(Web.header(web.post("/caches/prices/put", wide + "}"), "Cacheport-Ignored"))
                    .matches("0[\\w%]+(, [\\w%]+){1,11}, \\.{3}")
                    .hasSizeLessThan(2100);
        }
    }
}
