package io.cacheport.server.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.camel.Port;
import io.cacheport.server.Durations;
import io.cacheport.server.ServeOptions;
import io.cacheport.server.Server;
import io.cacheport.sheet.Sheet;
import io.cacheport.testing.PackedFiles;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandLineTest {
    private static final String EXAMPLES = "../cps-schemas/examples";
    private static final String PRICES = EXAMPLES + "/prices.json";
    private static final String MESSAGES = EXAMPLES + "/messages/";

    @TempDir
    Path folder;

    private record Run(int status, String out, String err) {
        void failedWithOneLine(String... words) {
            assertThat(status).isEqualTo(2);
            assertThat(out).isEmpty();
            assertThat(err).hasLineCount(1).contains(words);
        }
    }

    private static Run run(String... args) {
        return run(Map.of(), args);
    }

    private static Run run(Map<String, String> environment, String... args) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        int status = Main.run(environment, new PrintStream(out, true, UTF_8), new PrintStream(err, true, UTF_8), args);
        return new Run(status, out.toString(UTF_8), err.toString(UTF_8));
    }

    @Test
    void demoShowsTheOutputAndErrorPorts() {
        Run demo = run("demo");

        assertThat(demo.status()).isZero();
        assertThat(demo.out()).contains("added", "updated", "missed", "cache.prices.error", "unknown-field", "100.00");
    }

    @Test
    void applyDoesNotBlameAMessageForARejectionByAnotherCache(@TempDir Path sheets) throws Exception {
        Path sheet = Files.writeString(sheets.resolve("front.json"), """
                {"name": "front", "loader": "cache:prices?sheet=file:%s",
                 "fields": [{"name": "k", "type": "int", "key": true}, {"name": "v", "type": "int"}]}""".formatted(PRICES));
        Path message = Files.writeString(sheets.resolve("miss.json"), "{\"k\":1}");

        Run apply = run("apply", sheet.toString(), message.toString());

        assertThat(apply.status()).isEqualTo(2);
        assertThat(apply.out()).isEmpty();
        assertThat(apply.err()).contains("prices", "\"k\"");
    }

    @Test
    void applyPrintsALineAMessageAndGoesOnAfterARejection() {
        Run apply = run(
                "apply",
                PRICES,
                MESSAGES + "add.json",
                MESSAGES + "misspelt.json",
                "delete:" + MESSAGES + "delete.json",
                "clear:");

        assertThat(apply.status()).isEqualTo(1);
        assertThat(apply.out().lines())
                .satisfiesExactly(
                        added -> assertThat(added).startsWith("[{\"index\":0,\"action\":\"added\""),
                        rejected -> assertThat(rejected).contains("unknown-field"),
                        deleted -> assertThat(deleted).contains("deleted", "19.90"),
                        cleared -> assertThat(cleared).isEqualTo("{\"cleared\":2}"));
    }

    @Test
    void tableReadsTheCharsetGivenAndKeepsTextFromCommandingTheTerminal() throws Exception {
        Path file = Files.writeString(folder.resolve("in.json"), """
                {"sku":"é\\u001b[2J","region":"EU","stock":1} {"sku":"B","region":"EU","price":9.50,"stock":2}""", ISO_8859_1);

        Run apply = run("apply", PRICES, file.toString(), "--charset=latin1", "--print=table");

        assertThat(apply.status()).isZero();
        assertThat(apply.out().lines().skip(1))
                .containsExactly(
                        "  index  action  sku         region  price  stock",
                        "  0      added   é\\u001b[2J  EU             1",
                        "  1      added   B           EU      9.50   2");
    }

    @Test
    void documentIsPrintedByteForByte() throws Exception {
        Path sheet = Files.writeString(folder.resolve("files.json"), "{\"name\":\"files\",\"kind\":\"documents\"}");
        Path document = Files.writeString(folder.resolve("note.txt"), "two\nlines");

        assertThat(run("apply", sheet.toString(), document.toString(), "read:", "--key=k")
                        .out())
                .isEqualTo("{\"save_key\":\"k\"}\ntwo\nlines");
    }

    @Test
    void progressIsShownForALargeFileAndThenErased() throws Exception {
        Path file = Files.write(folder.resolve("large.json"), new byte[5 << 20]);
        ByteArrayOutputStream terminal = new ByteArrayOutputStream();
        MessageFile message = new MessageFile(Port.INPUT, file.toString());

        try (Progress progress = new Progress(new PrintStream(terminal, true, UTF_8), message);
                var body = progress.open()) {
            assertThat(body.readAllBytes()).hasSize(5 << 20);
        }

        assertThat(terminal.toString(UTF_8)).contains("50% of 5 MiB", "100%").endsWith("\r\u001b[K");
    }

    @Test
    void sendPrintsTheRepliesOfARunningServer() throws Exception {
        ServeOptions options = ServeOptions.parse("--jms-port=0", "--http-port=0", "--data=" + folder);
        try (Server server = new Server(List.of(Sheet.read(Path.of("../cps-schemas/examples/prices.json"))), options)) {
            Map<String, String> environment = Map.of("CACHEPORT_BROKER", server.brokerUrl());

            Run sent = run(environment, "send", "prices", MESSAGES + "add.json", "lookup:" + MESSAGES + "lookup.json");
            assertThat(sent.status()).isZero();
            assertThat(sent.out()).hasLineCount(2).contains("added", "found", "missed");

            Run rejected = run(environment, "send", "prices", MESSAGES + "misspelt.json", "clear:");
            assertThat(rejected.status()).isEqualTo(1);
            assertThat(rejected.out()).contains("unknown-field", "{\"cleared\":3}");

            Run packed = run(environment, "send", "prices", "put:" + twoTabs(), "--tab=New");
            assertThat(packed.out()).contains("\"price\":19.9");

            run(environment, "send", "prises", MESSAGES + "add.json").failedWithOneLine("no cache", "prises");
            run("serve", PRICES, "--jms-port=0", "--http-port=0", "--data=" + folder)
                    .failedWithOneLine("--data");
        }
    }

    private Path twoTabs() throws IOException {
        return Files.write(folder.resolve("book.xlsx"), PackedFiles.workbook(book -> {
            PackedFiles.tab(book, "Old", List.of("sku"));
            PackedFiles.tab(book, "New", List.of("sku", "region", "price"), List.of("007", "EU", 19.9));
        }));
    }

    @Test
    void aSheetIsInferredForAWorksheetOrProperties() throws Exception {
        run("infer", twoTabs().toString()).failedWithOneLine("\"Old\", \"New\"", "tab");
        assertThat(run("infer", twoTabs().toString(), "--tab=New", "--source").out())
                .contains("\"tab\": \"New\"", "decimal");

        Path units = Files.write(folder.resolve("units.properties.gz"), PackedFiles.gzip("KG=KGM\n"));
        Path sheet = Files.writeString(
                folder.resolve("units.json"), run("infer", units.toString()).out());
        assertThat(run("apply", sheet.toString(), "put:" + units).out()).contains("{\"key\":\"KG\",\"value\":\"KGM\"}");
    }

    @Test
    void checkNamesEachSheetOrItsFaults() throws Exception {
        assertThat(run("check", EXAMPLES).out()).contains("prices: ok, key (sku, region), data (price, stock)");

        Run bad = run(
                "check",
                Files.writeString(folder.resolve("bad.json"), "{\"name\":\"x\"}")
                        .toString());
        assertThat(bad.status()).isEqualTo(2);
        assertThat(bad.err()).contains("bad.json", "fields");
    }

    @Test
    void portInUseIsOneLineWhetherAnOptionOrAVariableNamesIt() throws Exception {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            String port = String.valueOf(taken.getLocalPort());

            run("serve", PRICES, "--jms-port", port).failedWithOneLine(port, "--jms-port");
            run(Map.of("CACHEPORT_JMS_PORT", port), "serve", PRICES).failedWithOneLine(port, "--jms-port");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "serve nothing.json, nothing.json",
        "serve SHEET --bind 0.0.0.0, --users",
        "serve SHEET --output-ttl soon, duration",
        "serve SHEET --http-port 0 --broker nonsense, tcp://",
        "apply SHEET nothing.json, no such file",
        "apply SHEET remove:x.json, no port",
        "apply SHEET - --charset klingon, charset",
        "launch, --help"
    })
    void faultIsOneClearLine(String command, String words) {
        run(command.replace("SHEET", PRICES).split(" ", -1)).failedWithOneLine(words);
    }

    @ParameterizedTest
    @CsvSource({"PT12H,PT12H", "P1D,PT24H", "7d,PT168H", "90s,PT90S", "5m,PT5M", "250ms,PT0.25S", "0,PT0S"})
    void durationIsIsoOrANumberWithAUnit(String given, Duration meant) {
        assertThat(Durations.parse(given)).isEqualTo(meant);
    }
}
