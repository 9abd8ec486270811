package io.cacheport;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Makes docs/reference.md from the component's generated metadata. With {@code -Dreference=write}, it rewrites the page. */
class ReferenceTest {
    private static final Path PAGE = Path.of("../docs/reference.md");
    private static final String TEMPLATE = """
            # Options and headers

            <!-- Made by ReferenceTest from the component's metadata: see CONTRIBUTING.md. -->

            An endpoint is `cache:NAME[:PORT]`; [Ports and messages](ports.md) has the ports. Camel's own options, such as
            `lazyStartProducer`, apply too.

            ## Component options

            Set them in Java, or as `camel.component.cache.*` on Camel Main and Spring Boot.

            %s

            ## Endpoint options

            %s

            ## Headers

            No header picks the cache, the port or the sheet. One that a step reads is used up by that step.

            %s
            """;

    @Test
    void theReferencePageSaysWhatTheMetadataSays() throws IOException {
        JsonNode metadata = new ObjectMapper()
                .readTree(getClass()
                        .getResource("/META-INF/io/cacheport/camel/cache.json")
                        .openStream());
        Predicate<String> camels = name -> name.matches(
                "name|port|bridgeErrorHandler|lazyStartProducer|autowiredEnabled|exceptionHandler|exchangePattern");
        String page = TEMPLATE.formatted(
                table(metadata.path("componentProperties"), camels),
                table(metadata.path("properties"), camels),
                table(metadata.path("headers"), camels));
        if ("write".equals(System.getProperty("reference"))) {
            Files.writeString(PAGE, page);
        }
        assertThat(PAGE)
                .as("to rewrite it, run this test with -Dreference=write")
                .hasContent(page);
    }

    private static String table(JsonNode options, Predicate<String> leftOut) {
        return options.propertyStream()
                .filter(option -> !leftOut.test(option.getKey()))
                .map(ReferenceTest::row)
                .collect(Collectors.joining("\n", "| Name | Values | Default | Meaning |\n|---|---|---|---|\n", ""));
    }

    private static String row(Map.Entry<String, JsonNode> entry) {
        JsonNode option = entry.getValue();
        String values = option.has("enum")
                ? option.get("enum")
                        .valueStream()
                        .map(value -> "`" + value.asText() + "`")
                        .collect(Collectors.joining(", "))
                : option.path("javaType").asText().replaceAll(".*\\.", "");
        String name = entry.getKey();
        if (option.has("prefix")) {
            name = option.get("prefix").asText() + "FIELD";
            values = "String";
        }
        String fallback =
                option.has("defaultValue") ? "`" + option.get("defaultValue").asText() + "`" : "";
        return "| `" + name + "` | " + values + " | " + fallback + " | "
                + option.path("description").asText().replaceAll(" This is a multi-value option.*", "") + " |";
    }
}
