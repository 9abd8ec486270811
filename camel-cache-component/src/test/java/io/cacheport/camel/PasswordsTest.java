package io.cacheport.camel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PasswordsTest {
    /** Each fails before any host is asked. */
    private static final List<String> FAULTY = List.of(
            "http://ann:hunter2@127.0.0.1/a b",
            "http://ann:hunter2 sesame@127.0.0.1/rates",
            "http://ann:hunter2/sesame@127.0.0.1/rates",
            "http://ann:hunter2#sesame@127.0.0.1/rates",
            "http://ann:hunter2%sesame@127.0.0.1/rates",
            "http://ann:hunter2@127.0.0.1:port/rates",
            "http:/ann:hunter2@127.0.0.1/rates",
            "http:ann:hunter2@127.0.0.1/rates",
            "htps://ann:hunter2@sesame?@127.0.0.1/rates",
            "http//ann:hunter2@127.0.0.1/rates",
            "ann:hunter2@127.0.0.1/rates",
            "http://127.0.0.1/a b?apiKey=hunter2",
            "direct:rates?password=hunter2&sesame",
            "direct:rates?passwort=hunter2",
            "sql:jdbc:postgresql://127.0.0.1/db?user=ann&password=hunter2",
            "{{url}}");

    private static SheetBuilder rates(String name) {
        return Sheet.named(name).key("code", FieldType.STRING).data("rate", FieldType.DECIMAL);
    }

    private static String allOf(Throwable failure) {
        assertThat(failure).isNotNull();
        StringWriter text = new StringWriter();
        failure.printStackTrace(new PrintWriter(text));
        return text.toString();
    }

    @Test
    void aFaultyUriIsNeverQuotedWithItsPassword() {
        try (Routes routes = Routes.with(
                context -> context.getPropertiesComponent().addInitialProperty("url", "ann:hunter2@127.0.0.1/rates"))) {
            List<String> uris = new ArrayList<>(FAULTY);
            uris.add("http://ann:hunter2@{{missing}}/rates");
            List<String> told = new ArrayList<>();
            for (String uri : uris) {
                String name = "rates" + told.size();
                told.add(allOf(catchThrowable(() -> {
                    routes.component.addSheet(rates(name).source(uri).build());
                    routes.ask("cache:" + name + ":refresh", "");
                })));
                if (FAULTY.contains(uri)) {
                    SourceStatus status = ((TableCache) routes.component.cache(name)).source();
                    assertThat(status.detail()).isNotBlank();
                    told.add(status.toString());
                }
                told.add(allOf(catchThrowable(() -> {
                    routes.component.addSheet(
                            rates(name + "-loaded").loader(uri).build());
                    routes.ask("cache:" + name + "-loaded", "{'code':'USD'}");
                })));
            }

            assertThat(told.stream().flatMap(String::lines))
                    .filteredOn(line -> line.contains("hunter2") || line.contains("sesame"))
                    .isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'source': 'https://ann:hunter2@127.0.0.1/rates'",
                "'source': {'uri': ' https://ann:hunter2@127.0.0.1/rates'}",
                "'loader': '127.0.0.1/rates?token=hunter2'",
                "'loader': {'uri': 'my host://ann:hunter2@127.0.0.1'}"
            })
    void aFaultOfASheetDoesNotQuoteAUri(String member, @TempDir Path folder) throws IOException {
        Path file = Files.writeString(
                folder.resolve("rates.json"),
                Routes.json("{'name':'rates','fields':[{'name':'code','type':'string','key':true}]," + member + "}"));

        assertThat(allOf(catchThrowable(() -> Sheet.read(file))))
                .contains("rates.json:1:", member.substring(1, 7))
                .doesNotContain("hunter2");
    }
}
