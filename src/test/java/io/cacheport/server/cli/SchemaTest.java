package io.cacheport.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.networknt.schema.InputFormat;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import javax.xml.transform.stream.StreamSource;
import javax.xml.validation.SchemaFactory;
import org.junit.jupiter.api.Test;

class SchemaTest {
    private static final String PRICES = "../cps-schemas/examples/prices.json";
    private static final String MESSAGES = "../cps-schemas/examples/messages/";

    @Test
    void printedSchemasTakeTheSampleMessages() throws Exception {
        var schema = SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
                .getSchema(run("schema", PRICES), InputFormat.JSON);
        assertThat(schema.validate(Files.readString(Path.of(MESSAGES, "add.json")), InputFormat.JSON))
                .isEmpty();
        assertThat(schema.validate(Files.readString(Path.of(MESSAGES, "misspelt.json")), InputFormat.JSON))
                .isNotEmpty();

        SchemaFactory.newDefaultInstance()
                .newSchema(new StreamSource(new StringReader(run("schema", PRICES, "--xsd"))))
                .newValidator()
                .validate(new StreamSource(Path.of(MESSAGES, "add.xml").toFile()));
        assertThat(run("schema", PRICES, "--xsd", "--namespace=urn:a")).contains("targetNamespace=\"urn:a\"");
    }

    @Test
    void samplesSayTheSameInEveryFormat() {
        String replies = run(
                "apply", PRICES, MESSAGES + "add.json", "clear:", MESSAGES + "add.csv", "clear:", MESSAGES + "add.xml");
        assertThat(replies.lines().filter(line -> line.contains("added")).toList())
                .hasSize(3)
                .containsOnly(replies.lines().findFirst().orElseThrow());
    }

    private static String run(String... args) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        assertThat(Main.run(Map.of(), new PrintStream(out, true, UTF_8), System.err, args))
                .isZero();
        return out.toString(UTF_8);
    }
}
