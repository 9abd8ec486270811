package io.cacheport.camel;

import static io.cacheport.camel.CacheConstants.CHUNK_SIZE;
import static io.cacheport.camel.CacheConstants.KEY;
import static io.cacheport.camel.CacheConstants.LOOKUP_TYPE;
import static io.cacheport.camel.CacheConstants.PARSE_ONLY;
import static io.cacheport.camel.CacheConstants.READ_FROM_API;
import static io.cacheport.camel.CacheConstants.REQUEST_ID;
import static io.cacheport.camel.Routes.json;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.camel.Exchange.CONTENT_TYPE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cacheport.engine.Counter;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Fault.Code;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The ports of a document cache, as a route sees them. */
class DocumentsTest {
    private static final String SAVE = "cache:files:save?onReject=throw";
    private static final String READ = "cache:files:read?onReject=throw";
    private static final String DELETE = "cache:files:delete?onReject=throw";
    private static final Queue<String> errors = new ConcurrentLinkedQueue<>();
    private static Routes routes;

    public record Line(String sku, long count, LocalDate due) {}

    @BeforeAll
    static void start() {
        routes = new Routes(
                builder -> {
                    builder.from("cache:files:error")
                            .process(
                                    exchange -> errors.add(exchange.getMessage().getBody(String.class)));
                    builder.from("direct:save").to("cache:files:save");
                    builder.from("direct:save-and-read").to("cache:files:save").to("cache:files:read");
                },
                Sheet.parse(json("{'name':'files','kind':'documents'}")),
                Sheet.parse(json("{'name':'brief','kind':'documents','expire':{'afterWrite':'PT0.6S'}}")),
                Routes.PRICES);
    }

    @AfterAll
    static void stop() {
        routes.close();
    }

    @BeforeEach
    void clear() {
        routes.ask("cache:files:clear", "");
        errors.clear();
    }

    private static Message send(String uri, Object body, Object... headers) {
        Exchange exchange = exchange(uri, body, headers);
        assertThat(exchange.getException()).isNull();
        return exchange.getMessage();
    }

    private static CacheRejectedException rejection(String uri, Object body, Object... headers) {
        Exchange exchange = exchange(uri, body, headers);
        assertThat(exchange.getException()).isInstanceOf(CacheRejectedException.class);
        return exchange.getException(CacheRejectedException.class);
    }

    private static Exchange exchange(String uri, Object body, Object... headers) {
        Map<String, Object> named = new HashMap<>();
        for (int i = 0; i < headers.length; i += 2) {
            named.put((String) headers[i], headers[i + 1]);
        }
        return routes.send(uri, body, named);
    }

    private static Object save(String key, Object body) {
        return send(SAVE, body, KEY, key).getBody();
    }

    private static Object read(String key) {
        return send(READ, null, KEY, key).getBody();
    }

    private static String like(String pattern) {
        return send(READ, null, KEY, pattern, LOOKUP_TYPE, "like")
                .getBody(String.class)
                .replace('"', '\'');
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " ", "{ \"price\" : 19.90,\r\n\"e\":1E2 }\n", "\ufeff<a>ü😀</a>", "{broken", "\0"})
    void textComesBackExactlyAsSaved(String text) {
        assertThat(save("k", text)).isEqualTo(json("{'save_key':'k'}"));
        assertThat(read("k")).isEqualTo(text);

        String longer = (text + "😀").repeat(70_001);
        save("k", longer);
        assertThat(longer.equals(read("k"))).isTrue();
    }

    @Test
    void bytesComeBackExactlyFromAnArrayAStreamOrAFile(@TempDir Path folder) throws IOException {
        byte[] bytes = new byte[700_000];
        new Random(1).nextBytes(bytes);
        Path file = Files.write(folder.resolve("picture"), bytes);

        for (Object body : List.of(bytes, new ByteArrayInputStream(bytes), file, file.toFile())) {
            save("k", "other");
            save("k", body);
            assertThat((byte[]) read("k")).isEqualTo(bytes);
        }
        assertThat(send("direct:save-and-read", new ByteArrayInputStream(bytes), KEY, "cached")
                        .getBody(byte[].class))
                .isEqualTo(bytes);
    }

    @Test
    void javaObjectsComeBackEqual() {
        Map<Object, Object> order = new HashMap<>();
        order.put("numbers", Arrays.asList(1, 1L, (short) 1, 0.1, 0.1f, new BigDecimal("19.90"), null));
        order.put(
                "times",
                List.of(Instant.EPOCH, LocalDate.of(2027, 1, 31), Timestamp.from(Instant.ofEpochSecond(5, 7))));
        order.put(7, Set.of(true, "ü😀"));

        assertThat(save("k", order)).isEqualTo(Map.of("save_key", "k"));
        assertThat(read("k")).isEqualTo(order).isNotSameAs(order);
    }

    @Test
    void aRecordComesBackAsAMapOrWhenAskedAsJson() {
        save("k", List.of(new Line("A", 2, LocalDate.of(2027, 1, 31))));

        assertThat(read("k")).isEqualTo(List.of(Map.of("sku", "A", "count", 2L, "due", "2027-01-31")));
        Message asJson = send(READ + "&replyFormat=json", null, KEY, "k");
        assertThat(asJson.getBody()).isEqualTo(json("[{'sku':'A','count':2,'due':'2027-01-31'}]"));
        assertThat(asJson.getHeader(CONTENT_TYPE)).isEqualTo("application/json");
    }

    @Test
    void aReadHasTheContentTypeThatWasSaved() {
        assertThat(send(SAVE, "<a/>", KEY, "typed", CONTENT_TYPE, "text/xml").getHeader(CONTENT_TYPE))
                .isEqualTo("application/json");
        save("untyped", "a");

        assertThat(send(READ, null, KEY, "typed", CONTENT_TYPE, "text/csv").getHeader(CONTENT_TYPE))
                .isEqualTo("text/xml");
        assertThat(send(READ, null, KEY, "untyped", CONTENT_TYPE, "text/csv").getHeader(CONTENT_TYPE))
                .isNull();
    }

    @Test
    void readAndDeleteTakeTheReplyOfSave() {
        Object text = save("a \"b\"", "one");
        Object objects = save("c", List.of(2));

        assertThat(send(READ, text).getBody()).isEqualTo("one");
        assertThat(send(READ, objects).getBody()).isEqualTo(List.of(2));
        assertThat(send(DELETE, ((String) text).getBytes(UTF_8)).getBody()).isEqualTo(json("{'deleted':1}"));
        assertThat(send(DELETE, objects).getBody()).isEqualTo(Map.of("deleted", 1L));
        assertThat(send(DELETE, text).getBody()).isEqualTo(json("{'deleted':0}"));
        assertThat(send(READ, text).getBody()).isNull();
    }

    @Test
    void aHeaderOutranksTheEndpointAndIsUsedUp() {
        Message reply = send(
                "cache:files:save?key=fixed&parseOnly=a",
                json("{'a':1,'b':2}"),
                KEY,
                "own",
                PARSE_ONLY,
                "b",
                CHUNK_SIZE,
                9,
                READ_FROM_API,
                true);
        send("cache:files:save?key=fixed&parseOnly=a", json("{'a':[1],'b':2}"));

        assertThat(reply.getHeaders()).containsOnlyKeys(CONTENT_TYPE);
        assertThat(like("%")).isEqualTo("{'fixed':[1],'own':2}");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "order          | { 'lines' : [ 19.90 , 'é\\u00e9\\'' ,1e2], 'ok':true }",
                "/order/lines   | [ 19.90 , 'é\\u00e9\\'' ,1e2]",
                "/order/lines/0 | 19.90",
                "/order/lines/1 | 'é\\u00e9\\''",
                "/order/lines/2 | 1e2",
                "/order/ok      | true",
                "a/b.c          | 7",
                "/a~1b.c        | 7"
            })
    void parseOnlyKeepsThePartAsItWasTyped(String parseOnly, String part) {
        String body = json("\ufeff{'pad':'" + "😀".repeat(9000)
                + "','order' : { 'lines' : [ 19.90 , 'é\\u00e9\\'' ,1e2], 'ok':true } ,'a/b.c':7}");

        send(SAVE, body, KEY, "text", PARSE_ONLY, parseOnly);
        send(SAVE, body.getBytes(UTF_8), KEY, "bytes", PARSE_ONLY, parseOnly);

        assertThat(read("text")).isEqualTo(json(part));
        assertThat((byte[]) read("bytes")).asString(UTF_8).isEqualTo(json(part));
    }

    @Test
    void parseOnlyLooksIntoJavaObjects() {
        send(SAVE, Map.of("lines", List.of(new Line("A", 2, null))), KEY, "k", PARSE_ONLY, "/lines/0/count");

        assertThat(read("k")).isEqualTo(2L);
    }

    @Test
    void whatCannotBeSavedIsRejectedAndTheOldDocumentStays() {
        save("k", "old");
        Map<String, Object> loop = new HashMap<>();
        loop.put("self", loop);

        assertThat(rejection(SAVE, null, KEY, "k").code()).isEqualTo(Code.MISSING_DATA);
        assertThat(rejection(SAVE, "null\n", KEY, "k").code()).isEqualTo(Code.MISSING_DATA);
        for (Object body :
                List.of("{}", json("{'a':null}"), "[1]", "", Map.of(), Collections.singletonMap("a", null))) {
            assertThat(rejection(SAVE, body, KEY, "k", PARSE_ONLY, "a").code()).isEqualTo(Code.MISSING_DATA);
        }
        for (String body : List.of("{'a':1,'b':", "{'a':1} {'a':2}", "{'a':1,'a':2}", "<a/>")) {
            assertThat(rejection(SAVE, json(body), KEY, "k", PARSE_ONLY, "a"))
                    .hasMessageContaining(
                            "files, key \"k\": parseOnly \"a\" needs one JSON value, but at line 1, column ");
        }
        assertThat(rejection(SAVE, json("{'a':'é'}").getBytes(ISO_8859_1), KEY, "k", PARSE_ONLY, "a")
                        .code())
                .isEqualTo(Code.MALFORMED);
        assertThat(rejection(SAVE, "cut \ud83d", KEY, "k").code()).isEqualTo(Code.INVALID_VALUE);
        assertThat(rejection(SAVE, List.of("\ude00"), KEY, "k").code()).isEqualTo(Code.INVALID_VALUE);
        assertThat(rejection(SAVE, loop, KEY, "k").code()).isEqualTo(Code.TOO_LARGE);
        assertThat(rejection(SAVE, new Object(), KEY, "k").code()).isEqualTo(Code.MALFORMED);
        assertThat(rejection(SAVE, "a", KEY, "k", CONTENT_TYPE, "text/plain\r\nA: b")
                        .code())
                .isEqualTo(Code.INVALID_VALUE);
        assertThat(read("k")).isEqualTo("old");
    }

    @Test
    void aBadKeyOrOptionIsRejected() {
        assertThat(rejection(SAVE, json("{'save_key':'k'}")).code()).isEqualTo(Code.MISSING_KEY);
        assertThat(rejection(SAVE, "a", KEY, " ").code()).isEqualTo(Code.MISSING_KEY);
        assertThat(rejection(READ, "{broken").code()).isEqualTo(Code.MISSING_KEY);
        assertThat(rejection(DELETE, null).code()).isEqualTo(Code.MISSING_KEY);
        assertThat(rejection(SAVE, "a", KEY, "é".repeat(2049)).code()).isEqualTo(Code.TOO_LARGE);
        assertThat(rejection(SAVE, "a", KEY, List.of("a", "b")).code()).isEqualTo(Code.INVALID_VALUE);
        assertThat(rejection(SAVE, "a", KEY, "k", CHUNK_SIZE, "0"))
                .hasMessage("files, key \"k\": chunkSize must be a whole number from 1, but is \"0\"");
        assertThat(rejection(SAVE, "a", KEY, "k", READ_FROM_API, "yes").code()).isEqualTo(Code.INVALID_VALUE);
        assertThat(rejection(READ, null, KEY, "k", LOOKUP_TYPE, "regex").code()).isEqualTo(Code.INVALID_VALUE);
        assertThat(rejection(DELETE, null, KEY, "k\\", LOOKUP_TYPE, "LIKE").code())
                .isEqualTo(Code.INVALID_VALUE);
        assertThatThrownBy(() -> routes.ask("cache:prices:lookup?parseOnly=A", "[]"))
                .hasStackTraceContaining("are options for documents");
    }

    @Test
    void anEndlessStreamIsTooLarge() {
        InputStream endless = new InputStream() {
            @Override
            public int read() {
                return 0;
            }

            @Override
            public int read(byte[] buffer, int offset, int length) {
                return length;
            }
        };

        assertThat(rejection(SAVE, endless, KEY, "k").code()).isEqualTo(Code.TOO_LARGE);
    }

    @Test
    void theErrorPortGetsTheWholeBodyAndTheSenderJsonRows() {
        for (String uri : List.of("direct:save", "cache:files:save")) {
            Message reply = send(
                    uri,
                    new ByteArrayInputStream("<a/>".getBytes(UTF_8)),
                    KEY,
                    "k",
                    PARSE_ONLY,
                    "a",
                    CONTENT_TYPE,
                    "text/xml");

            assertThat(errors.poll()).isEqualTo("<a/>");
            assertThat(reply.getBody(String.class)).startsWith(json("[{'action':'rejected','code':'malformed'"));
            assertThat(reply.getHeader(CONTENT_TYPE)).isEqualTo("application/json");
        }
    }

    @Test
    void aLongTextIsNotCutInsideACharacter() {
        String text = "a" + "\ud83d\ude00".repeat(40_000);
        assertThat(rejection(SAVE, text + "\ud83d", KEY, "k").code()).isEqualTo(Code.INVALID_VALUE);

        save("k", text);

        assertThat(read("k")).isEqualTo(text);
    }

    @Test
    void aKeyOfBytesIsTextOrIsRefused() {
        byte[] noText = {(byte) 0xff};
        String byOption = SAVE + "&key=${header.id}";

        assertThat(rejection(SAVE, "a", KEY, noText).code()).isEqualTo(Code.INVALID_VALUE);
        assertThat(rejection(byOption, "a", "id", noText).code()).isEqualTo(Code.INVALID_VALUE);
        assertThat(rejection(byOption, "a", "id", ByteBuffer.wrap(noText)).code())
                .isEqualTo(Code.INVALID_VALUE);
        send(byOption, "a", "id", "é".getBytes(UTF_8));
        assertThat(read("é")).isEqualTo("a");
    }

    @Test
    void likeKnowsOnlyPercentUnderscoreAndBackslash() {
        List.of("a.b1", "axb1", "a_b", "a%", "a\\", "A.b", "😀", "x\ny").forEach(key -> save(key, "[]"));

        assertThat(like("a.b%")).isEqualTo("{'a.b1':[]}");
        assertThat(like("a_b_")).isEqualTo("{'a.b1':[],'axb1':[]}");
        assertThat(like("a\\_%")).isEqualTo("{'a_b':[]}");
        assertThat(like("%\\%")).isEqualTo("{'a%':[]}");
        assertThat(like("a\\\\")).isEqualTo("{'a\\\\':[]}");
        assertThat(like("_")).isEqualTo("{'😀':[]}");
        assertThat(like("x%y")).isEqualTo("{'x\\ny':[]}");
        assertThat(like("z%")).isEqualTo("{}");
        assertThat(read("a_b_")).isNull();
        assertThat(routes.ask(DELETE + "&lookupType=like", "{'save_key':'a%1'}"))
                .isEqualTo("{'deleted':2}");
        assertThat(routes.size("files")).isEqualTo(6);
    }

    @Test
    void likeGivesEachFormItsPlaceInOneJsonObject() {
        save("1", json("{'price': 19.90}").getBytes(UTF_8));
        save("2", "42");
        save("3", json("{'a':1},'b':2"));
        save("4", new byte[] {-1, 0});
        save("5", List.of(1L));

        assertThat(like("_"))
                .isEqualTo("{'1':{'price': 19.90},'2':'42','3':'{\\'a\\':1},\\'b\\':2','4':'/wA=','5':[1]}");
        assertThat(send(READ + "&typedReply=true&lookupType=like&key=5", null).getBody())
                .isEqualTo(Map.of("5", List.of(1L)));
    }

    @Test
    void aKeyThatLooksLikeAChunkIsADocumentOfItsOwn() {
        String large = "x".repeat(600_000);
        save("a", large);
        save("a::1", "small");

        assertThat(like("a%").equals("{'a':'" + large + "','a::1':'small'}")).isTrue();
        assertThat(routes.size("files")).isEqualTo(2);
    }

    @Test
    void anApiOnlyReadSeesOnlyWhatWasSavedForIt() {
        String api = READ + "&apiOnly=true";
        save("secret", "s");
        send(SAVE, "p", KEY, "public", READ_FROM_API, "true");

        assertThat(send(api, null, KEY, "secret", READ_FROM_API, true, "CamelCacheApiOnly", false)
                        .getBody())
                .isNull();
        assertThat(send(api, null, KEY, "%", LOOKUP_TYPE, "like").getBody()).isEqualTo(json("{'public':'p'}"));
        assertThat(read("secret")).isEqualTo("s");

        save("public", "no longer");
        assertThat(send(api, null, KEY, "public").getBody()).isNull();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 100_000})
    void aRepeatedRequestChangesNothingAndIsAnsweredTheSame(int length) {
        String old = "o".repeat(length);
        String id = "id" + length;
        send(SAVE, old, KEY, "k", REQUEST_ID, id + "save");
        assertThat(send(DELETE, null, KEY, "k", REQUEST_ID, id + "delete").getBody())
                .isEqualTo(json("{'deleted':1}"));
        save("other", "x");
        assertThat(routes.ask("cache:files:clear", "", Map.of(REQUEST_ID, id + "clear")))
                .isEqualTo("{'cleared':1}");
        save("k", "new");

        assertThat(send(SAVE, old, KEY, "k", REQUEST_ID, id + "save").getBody()).isEqualTo(json("{'save_key':'k'}"));
        assertThat(send(DELETE, null, KEY, "k", REQUEST_ID, id + "delete").getBody())
                .isEqualTo(json("{'deleted':1}"));
        assertThat(routes.ask("cache:files:clear", "", Map.of(REQUEST_ID, id + "clear")))
                .isEqualTo("{'cleared':1}");
        assertThat(read("k")).isEqualTo("new");
        assertThat(rejection(SAVE, old + "!", KEY, "k", REQUEST_ID, id + "save").code())
                .isEqualTo(Code.ID_REUSED);
        assertThat(rejection(SAVE, old, KEY, "j", REQUEST_ID, id + "save").code())
                .isEqualTo(Code.ID_REUSED);
    }

    @Test
    void aDocumentLastsItsTimeAndIsThenFreed() {
        long before = System.nanoTime();
        send("cache:brief:save?key=k", "a");

        await().pollInterval(Duration.ofMillis(10))
                .until(() -> send("cache:brief:read?key=k", null).getBody() == null);
        assertThat(Duration.ofNanos(System.nanoTime() - before)).isGreaterThan(Duration.ofMillis(598));
        assertThat(routes.size("brief")).isZero();
        await().atMost(Duration.ofMinutes(1))
                .until(() -> routes.component.cache("brief").count(Counter.EVICTIONS) == 1);
    }

    @Test
    void trafficIsCounted() {
        Cache cache = routes.component.cache("files");
        Map<Counter, Long> before = new HashMap<>();
        Arrays.stream(Counter.values()).forEach(counter -> before.put(counter, cache.count(counter)));

        save("k", "a");
        save("k", "b");
        read("k");
        send(DELETE, null, KEY, "k");
        read("k");
        rejection(READ, null);

        for (Counter counter : Counter.values()) {
            assertThat(cache.count(counter) - before.get(counter))
                    .as("%s", counter)
                    .isEqualTo(counter == Counter.EVICTIONS || counter == Counter.REPEATS ? 0 : 1);
        }
    }
}
