package io.cacheport.camel;

import static io.cacheport.camel.CacheFunction.cache;
import static io.cacheport.camel.Routes.PRICES;
import static io.cacheport.camel.Routes.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.camel.language.xpath.XPathBuilder.xpath;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Fault.Code;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import javax.xml.transform.stream.StreamSource;
import org.apache.camel.Exchange;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The many things that Camel's components give a route as its body. */
class BodiesTest {
    private static final Map<String, Object> KEY = Map.of(CacheConstants.KEY, "k");
    private static Routes routes;

    @BeforeAll
    static void start() {
        routes = new Routes(
                on -> {
                    on.from("direct:note").setBody(cache("notes", on.header("id"), on.body()));
                    on.from("direct:note-xml").setBody(cache("notes", xpath("/note/@id"), xpath("/note/text()")));
                },
                PRICES,
                Sheet.named("notes")
                        .key("id", FieldType.STRING)
                        .data("text", FieldType.STRING)
                        .build(),
                Sheet.named("files").kind(Sheet.Kind.DOCUMENTS).build());
    }

    @AfterAll
    static void stop() {
        routes.close();
    }

    @Test
    void aRejectedMessageStillHasItsWholeBody() {
        String bad = "<Cache><Wrong/></Cache>";
        byte[] bytes = bad.getBytes(UTF_8);
        for (Object body : List.of(
                ByteBuffer.wrap(bytes),
                ByteBuffer.allocateDirect(bytes.length).put(bytes).flip(),
                new StringReader(bad),
                new ByteArrayInputStream(bytes),
                new StreamSource(new StringReader(bad)))) {
            Exchange sent = routes.send("cache:prices", body, Map.of());
            assertThat(sent.getException()).isInstanceOf(CacheRejectedException.class);
            assertThat(sent.getMessage().getBody(String.class)).as("%s", body).isEqualTo(bad);
        }
    }

    @Test
    void aLargeDocumentThatCanBeWalkedOnlyOnceIsSavedWhole() {
        List<Integer> items = IntStream.range(0, 20_000).boxed().toList();
        for (Object once : List.of(items.iterator(), items.stream())) {
            reply("cache:files:save", once, KEY);
            assertThat(items.equals(reply("cache:files:read", null, KEY)))
                    .as("%s", once)
                    .isTrue();
        }
    }

    @Test
    void aLargeDocumentThatChangesWhileItIsSavedFailsAndLeavesTheOldOne() {
        reply("cache:files:save", "old", KEY);
        Object body = Map.of("items", IntStream.range(0, 300_000).iterator());
        assertThat(routes.send("cache:files:save", body, KEY).getException()).isInstanceOf(IOException.class);
        assertThat(reply("cache:files:read", null, KEY)).isEqualTo("old");
    }

    @Test
    void aSmallDocumentIsReadOnlyOnce() {
        reply("cache:files:save", Map.of("items", IntStream.range(0, 3).iterator()), KEY);
        assertThat(reply("cache:files:read", null, KEY)).isEqualTo(Map.of("items", List.of(0, 1, 2)));
    }

    @Test
    void theFunctionTakesBytesStreamsAndNodesAsTheirText() {
        byte[] text = "héllo".getBytes(UTF_8);
        for (Object body : List.of(text, new ByteArrayInputStream(text))) {
            assertThat(reply("direct:note", body, Map.of("id", "a".getBytes(UTF_8))))
                    .isEqualTo("héllo");
        }
        assertThat(reply("direct:note-xml", "<note id='b'>bye</note>", Map.of()))
                .isEqualTo("bye");
        assertThat(routes.send("direct:note", "x", Map.of("id", new byte[] {-1}))
                        .getException(CacheRejectedException.class)
                        .code())
                .isEqualTo(Code.INVALID_VALUE);
        assertThat(routes.ask("cache:notes", "{'$all':true}"))
                .contains("{'id':'a','text':'héllo'}", "{'id':'b','text':'bye'}");
    }

    @Test
    void aReplyFormatThatIsNoneIsRejectedBeforeAnythingIsWritten() {
        Exchange sent = routes.send(
                "cache:prices",
                json("{'sku':'F','region':'EU','price':1}"),
                Map.of(CacheConstants.REPLY_FORMAT, "cvs"));
        assertThat(routes.ask("cache:prices", "{'sku':'F'}")).contains("missed");
        assertThat(sent.getException(CacheRejectedException.class).code()).isEqualTo(Code.INVALID_VALUE);
        assertThat(sent.getException()).hasMessageContaining("did you mean \"csv\"?");
    }

    @Test
    void aLoadersAnswerIsReadBeforeItsExchangeEndsAndTakesItAway(@TempDir Path folder) throws IOException {
        Files.writeString(folder.resolve("note.json"), json("{'text':'filed'}"));
        routes.component.addSheet(Sheet.named("filed")
                .key("id", FieldType.INT)
                .data("text", FieldType.STRING)
                .loader("direct:file")
                .build());
        routes.add(on -> on.from("direct:file").pollEnrich("file:" + folder + "?delete=true&initialDelay=0", 60_000));

        assertThat(routes.ask("cache:filed", "{'id':1}")).contains("found", "filed");
        assertThat(folder).isEmptyDirectory();
    }

    private static Object reply(String uri, Object body, Map<String, Object> headers) {
        Exchange exchange = routes.send(uri, body, headers);
        assertThat(exchange.getException()).isNull();
        return exchange.getMessage().getBody();
    }
}
