package io.cacheport;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.camel.util.StringHelper;
import org.junit.jupiter.api.Test;

/**
 * Makes docs/reference.md, and the file by which IDEs complete Spring Boot's properties, from the component's generated
 * metadata. With {@code -Dreference=write}, it rewrites them.
 */
class ReferenceTest {
    private static final Path PAGE = Path.of("../docs/reference.md");
    private static final Path FOR_SPRING =
            Path.of("src/generated/resources/META-INF/spring-configuration-metadata.json");
    private static final String TEMPLATE = """
            # Options and headers

            <!-- Made by ReferenceTest from the component's metadata: see CONTRIBUTING.md. -->

            An endpoint is `cache:NAME[:PORT]`; [Ports and messages](ports.md) has the ports. Camel's own options, such as
            `lazyStartProducer`, apply too.

            ## Component options

            Set them in Java, or as `camel.component.cache.*` in an [application](applications.md).

            %s

            ## Endpoint options

            %s

            ## Headers

            No header picks the cache, the port or the sheet. One that a step reads is used up by that step.

            %s
            """;

    @Test
    void theReferencePageSaysWhatTheMetadataSays() throws IOException {
        JsonNode metadata = metadata();
        Predicate<String> camels = name -> name.matches(
                "name|port|bridgeErrorHandler|lazyStartProducer|autowiredEnabled|exceptionHandler|exchangePattern");
        String page = TEMPLATE.formatted(
                table(metadata.path("componentProperties"), camels),
                table(metadata.path("properties"), camels),
                table(metadata.path("headers"), camels));
        check(PAGE, page);
    }

    @Test
    void springBootsMetadataHasEachOptionOfTheComponent() throws IOException {
        check(
                FOR_SPRING,
                metadata()
                        .path("componentProperties")
                        .propertyStream()
                        .map(option -> "  " + springProperty(option.getKey(), option.getValue()))
                        .collect(Collectors.joining(",\n", "{\"properties\": [\n", "\n]}\n")));
    }

    private static JsonNode springProperty(String name, JsonNode option) {
        String type = option.path("javaType").asText();
        ObjectNode property = JsonNodeFactory.instance
                .objectNode()
                .put("name", "camel.component.cache." + StringHelper.camelCaseToDash(name))
                .put("type", type.equals("boolean") ? "java.lang.Boolean" : type)
                .put("description", option.path("description").asText());
        return option.has("defaultValue") ? property.set("defaultValue", option.get("defaultValue")) : property;
    }

    private static JsonNode metadata() throws IOException {
        return new ObjectMapper()
                .readTree(ReferenceTest.class.getResourceAsStream("/META-INF/io/cacheport/camel/cache.json"));
    }

    private static void check(Path file, String content) throws IOException {
        if ("write".equals(System.getProperty("reference"))) {
            Files.writeString(file, content);
        }
        assertThat(file)
                .as("to rewrite it, run this test with -Dreference=write")
                .hasContent(content);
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
