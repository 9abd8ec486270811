package io.cacheport.camel;

import static io.cacheport.camel.Routes.PRICES;
import static io.cacheport.camel.Routes.json;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.table.Fault.Code;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.camel.Exchange;
import org.apache.camel.converter.stream.ByteArrayInputStreamCache;
import org.apache.camel.converter.stream.FileInputStreamCache;
import org.apache.camel.converter.stream.InputStreamCache;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FormatsInRoutesTest {
    private static final Map<String, Object> CSV = Map.of(Exchange.FILE_NAME, "orders.csv");
    private static Routes routes;

    @BeforeAll
    static void start() {
        routes = new Routes(
                builder -> builder.from("direct:load").setBody().constant(List.of(Map.of("NAME", "Ann"))),
                PRICES,
                Routes.example("customers"));
        routes.ask("cache:prices", "{'sku':'A','region':'EU','price':9.50}");
    }

    @AfterAll
    static void stop() {
        routes.close();
    }

    @Test
    void textIsAnsweredInItsOwnFormatOrTheOneAskedFor() {
        assertThat(routes.ask("cache:prices", "sku\nA", CSV)).endsWith("0,found,A,EU,9.50,\n");
        assertThat(routes.ask("cache:prices?format=tsv", "sku\nA")).endsWith("0\tfound\tA\tEU\t9.50\t\n");
        assertThat(routes.ask("cache:prices?replyFormat=xml", "{'sku':'A'}")).contains("<price>9.50</price>");
    }

    @Test
    void charsetComesFromTheContentTypeOrCamelsHeader() {
        byte[] latin = "sku\né".getBytes(ISO_8859_1);
        assertThat(body("cache:prices", latin, Map.of(Exchange.CONTENT_TYPE, "text/csv; charset=ISO-8859-1")))
                .asString()
                .contains("missed,é");
        assertThat(body("cache:prices?format=csv", latin, Map.of(Exchange.CHARSET_NAME, "ISO-8859-1")))
                .asString()
                .contains("missed,é");
        CacheRejectedException rejected =
                routes.send("cache:prices", latin, CSV).getException(CacheRejectedException.class);
        assertThat(rejected.code()).isEqualTo(Code.MALFORMED);
        assertThat(rejected.reply()).asString().startsWith("index,action,code,field,reason\n,rejected,malformed");
    }

    @Test
    void enrichAnswersInKind() {
        byte[] orders = "qty,sku,region\n2,A,EU\n".getBytes(ISO_8859_1);
        assertThat(body("cache:prices:enrich", new ByteArrayInputStream(orders), CSV))
                .isEqualTo("qty,sku,region,price,stock\n2,A,EU,9.50,\n");
        assertThat(body("cache:prices:enrich", Map.of("sku", "A", "region", "EU"), Map.of()))
                .isEqualTo(Map.of("sku", "A", "region", "EU", "price", new BigDecimal("9.50")));
    }

    @Test
    void enrichAnswersInJsonOrObjectsWhenAsked() {
        String uri = "cache:prices:enrich?replyFormat=json";
        String enriched = "[{'sku':'A','region':'EU','price':9.50}]";
        assertThat(routes.ask(uri, "sku,region\nA,EU", CSV)).isEqualTo(enriched);
        assertThat(routes.ask(
                        uri, "<Cache><CacheEntry><Keys><sku>A</sku><region>EU</region></Keys></CacheEntry></Cache>"))
                .isEqualTo(enriched);
        assertThat(body(uri, Map.of("sku", "B"), Map.of())).isEqualTo(json("{'sku':'B'}"));

        Map<String, Object> typed = Map.of("sku", "A", "region", "EU", "price", new BigDecimal("9.50"));
        assertThat(body("cache:prices:enrich?typedReply=true", "sku,region\nA,EU", CSV))
                .isEqualTo(List.of(typed));
    }

    @Test
    void cachedStreamCanBeReadTwiceSideBySide(@TempDir Path folder) throws IOException {
        String records = json("{'sku':'A','region':'EU'}\n").repeat(5000);
        for (Object body : cachedStreams(records, folder.resolve("records"))) {
            assertThat(body("cache:prices:enrich", body, Map.of()))
                    .isEqualTo(records.replace("}", json(",'price':9.50}")));
            assertThat(((InputStream) body).readAllBytes()).hasSize(records.length());
        }
        // The first number has the whole column looked at.
        String table = "sku;region;price\n" + "A;EU;1,234\n".repeat(5000) + "A;EU;9,50\n";
        for (Object body : cachedStreams(table, folder.resolve("table"))) {
            assertThat(body("cache:prices:lookup", body, CSV)).asString().hasLineCount(5002);
        }
    }

    private static List<Object> cachedStreams(String text, Path file) throws IOException {
        byte[] bytes = text.getBytes(ISO_8859_1);
        return List.of(
                new InputStreamCache(bytes),
                new ByteArrayInputStreamCache(new ByteArrayInputStream(bytes)),
                new FileInputStreamCache(Files.write(file, bytes).toFile()));
    }

    @Test
    void enrichAsksTheLoader() {
        assertThat(routes.ask("cache:customers:enrich?loader=direct:load", "[{'qty':1},{'id':7}]"))
                .isEqualTo("[{'qty':1},{'id':7,'name':'Ann'}]");
    }

    private static Object body(String uri, Object body, Map<String, Object> headers) {
        Exchange exchange = routes.send(uri, body, headers);
        assertThat(exchange.getException()).isNull();
        return exchange.getMessage().getBody();
    }
}
