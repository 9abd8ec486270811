package io.cacheport.camel;

import static io.cacheport.testing.PackedFiles.gzip;
import static io.cacheport.testing.PackedFiles.tab;
import static io.cacheport.testing.PackedFiles.workbook;
import static io.cacheport.testing.PackedFiles.zip;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import io.cacheport.format.TableFixture;
import io.cacheport.memory.MemoryBudget;
import io.cacheport.memory.Reservation;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Fault;
import io.cacheport.testing.PackedFiles;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.impl.DefaultCamelContext;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Archives, workbooks and properties on the ports and in sources. */
class PackedFilesTest {
    private static final byte[] TWO_TABS = workbook(book -> {
        tab(book, "Old", List.of("code", "text"), List.of("A", "Pot"));
        tab(book, "New", List.of("code", "text"), List.of("A", "Kettle"));
    });

    @AutoClose
    private static final Routes routes = new Routes(units("units", ""));

    private static Sheet units(String name, String more) {
        return Sheet.parse(TableFixture.json("{'name':'" + name + "'" + more
                + ",'fields':[{'name':'code','type':'string','key':true},{'name':'text','type':'string'}]}"));
    }

    private static String text(Routes in, String cache) {
        return in.template.requestBody("cache:" + cache + ":get?key=A&field=text", "", String.class);
    }

    @Test
    void putAndReplaceReadThemAndAnswerInJson() {
        Exchange put = routes.send(
                "cache:units:put", gzip("code,text\nA,Pan\n"), Map.of(Exchange.CONTENT_TYPE, "application/gzip"));
        assertThat(put.getMessage().getBody(String.class)).startsWith("[{").contains("Pan");
        assertThat(put.getMessage().getHeader(Exchange.CONTENT_TYPE)).isEqualTo("application/json");

        routes.template.requestBody("cache:units:replace?tab=New", new ByteArrayInputStream(TWO_TABS));
        assertThat(text(routes, "units")).isEqualTo("Kettle");
        routes.template.requestBodyAndHeader("cache:units:put", TWO_TABS, CacheConstants.TAB, "Old");
        assertThat(text(routes, "units")).isEqualTo("Pot");
    }

    @Test
    void propertiesAreKnownByTheirNameOrTypeUnlessTheBodyHasChanged() {
        routes.template.requestBodyAndHeader("cache:units:put", "A=1", Exchange.FILE_NAME, "a.properties");
        assertThat(text(routes, "units")).isEqualTo("1");
        routes.template.requestBodyAndHeader(
                "cache:units:replace", "A=2".getBytes(UTF_8), Exchange.CONTENT_TYPE, "text/x-java-properties");
        assertThat(text(routes, "units")).isEqualTo("2");
        routes.template.requestBodyAndHeader(
                "cache:units:put", "{\"code\":\"A\",\"text\":\"3\"}", Exchange.FILE_NAME, "a.properties");
        assertThat(text(routes, "units")).isEqualTo("3");
    }

    @Test
    void aMessageThatUnpacksPastTheLimitIsTooLargeAndEnrichTakesNoArchive() {
        ByteArrayOutputStream members = new ByteArrayOutputStream();
        byte[] mebibyte = gzip(new byte[1 << 20]);
        for (int i = 0; i <= 128; i++) {
            members.writeBytes(mebibyte);
        }

        assertThat(routes.send("cache:units:put", members.toByteArray(), Map.of())
                        .getException(CacheRejectedException.class)
                        .faults())
                .extracting(Fault::code)
                .containsExactly(Fault.Code.TOO_LARGE);
        assertThat(routes.send("cache:units:enrich", TWO_TABS, Map.of()).getException())
                .hasMessageContaining("can't be given back");
    }

    @Test
    void aSourceWaitsForTheHeapOfAWorkbooksTexts() throws Exception {
        byte[] file = PackedFiles.edited(
                TWO_TABS, "xl/sharedStrings.xml", xml -> xml.replace("</sst>", "<si/>".repeat(200_000) + "</sst>"));
        MemoryBudget budget = new MemoryBudget(256 << 20);
        AtomicBoolean hasWaited = new AtomicBoolean();
        CamelContext context = new DefaultCamelContext();
        try (Reservation other = budget.newReservation()) {
            CacheComponent caches =
                    new CacheComponent(budget).addSheet(units("units", ",'source':{'uri':'direct:units','tab':'New'}"));
            context.addComponent("cache", caches);
            RouteBuilder.addRoutes(
                    context,
                    on -> on.from("direct:units").setBody(exchange -> {
                        other.growTo(budget.mostToReserve() - (4 << 20));
                        // Whoever has to wait for heap audits the budget.
                        budget.addAuditor(() -> {
                            hasWaited.set(true);
                            other.shrinkTo(0);
                        });
                        return file;
                    }));
            context.start();

            await().until(() -> caches.cache("units").size().entries() == 1);
            assertThat(hasWaited).isTrue();
        } finally {
            context.stop();
        }
    }

    @Test
    void sourcesReadThemFromFilesAndTheWeb(@TempDir Path folder) throws IOException {
        Map<String, byte[]> served = Map.of(
                "/a.zip",
                zip("a.csv", "code,text\nA,Kettle"),
                "/a.properties",
                "A=Kettle".getBytes(UTF_8),
                "/a",
                TWO_TABS);
        HttpServer web = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        web.createContext("/", request -> {
            byte[] file = served.get(request.getRequestURI().getPath());
            request.getResponseHeaders().set("Content-Type", "text/plain");
            request.sendResponseHeaders(200, file.length);
            request.getResponseBody().write(file);
            request.close();
        });
        web.start();
        String from = ",'source':{'uri':'http://127.0.0.1:" + web.getAddress().getPort();
        Path file = Files.write(folder.resolve("a.csv.gz"), gzip("code,text\nA,Kettle"));
        try (Routes loaded = new Routes(
                units("gzip", ",'source':{'uri':'file:" + file + "'}"),
                units("zip", from + "/a.zip'}"),
                units("properties", from + "/a.properties'}"),
                units("workbook", from + "/a','tab':'New'}"))) {
            for (String cache : List.of("gzip", "zip", "properties", "workbook")) {
                assertThat(text(loaded, cache)).as(cache).isEqualTo("Kettle");
            }
        } finally {
            web.stop(0);
        }
    }
}
