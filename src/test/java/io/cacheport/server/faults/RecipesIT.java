package io.cacheport.server.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheport.testing.Ports;
import io.cacheport.testing.TestKafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Does what docs/recipes.md says, with the jar, a shell and curl. Each {@code serve} kills the one before it. */
class RecipesIT {
    private static final Pattern FILE = Pattern.compile("(?ms)^`([\\w.]+)`:\n\n```\\w+\n(.*?)^```");
    private static final Pattern COMMAND = Pattern.compile("(?m)^\\$ (.*)\n((?:[^$`].*\n)*)");
    private static final String SERVE = "./cacheport serve ";
    private static final String FILLED_BY_A_FEED = "/caches/history/";
    private static final String BROKER = "localhost:9092";

    @RegisterExtension
    final Rig rig = new Rig();

    static Stream<Named<String>> recipes() throws IOException {
        return Stream.of(Files.readString(Path.of("../docs/recipes.md")).split("\n## ", -1))
                .skip(1)
                .map(recipe -> Named.of(recipe.lines().findFirst().orElseThrow(), recipe));
    }

    @ParameterizedTest
    @MethodSource("recipes")
    void commandsPrintWhatThePageShows(String recipe) throws Throwable {
        Map<String, String> paths = new HashMap<>();
        int httpPort = Ports.free(); // a recipe may call its own server
        for (MatchResult file : FILE.matcher(recipe).results().toList()) {
            String text = file.group(2).replace(":8080", ":" + httpPort);
            paths.put(
                    file.group(1),
                    rig.file(
                            file.group(1),
                            text.contains(BROKER)
                                    ? text.replace(BROKER, TestKafka.broker().brokers())
                                    : text));
        }
        List<MatchResult> commands = COMMAND.matcher(recipe).results().toList();
        assertThat(commands).hasSizeGreaterThan(1);

        Node server = null;
        for (MatchResult command : commands) {
            if (command.group(1).startsWith(SERVE)) {
                if (server != null) {
                    server.kill();
                }
                server = rig.server(
                                "server",
                                Rig.SMALL_JVM,
                                (command.group(1).substring(SERVE.length()) + " --http-port=" + httpPort)
                                        .split(" ", -1))
                        .start()
                        .awaitReady();
            } else if (command.group(1).startsWith("kafka-")) {
                actAsKafkasTool(List.of(command.group(1).split(" ", -1)), paths);
            } else {
                Node serving = server;
                ThrowingRunnable printsWhatIsShown = () -> assertThat(withoutTimes(run(command.group(1), serving)))
                        .as(command.group(1))
                        .isEqualTo(withoutTimes(command.group(2).strip()));
                if (command.group(1).contains(FILLED_BY_A_FEED)) {
                    await().atMost(Rig.PATIENCE).untilAsserted(printsWhatIsShown);
                } else {
                    printsWhatIsShown.run();
                }
            }
        }
    }

    private static String withoutTimes(String output) {
        return output.replaceAll("\"time\":\"\\d{4}-[-\\d:.T]+Z\"", "\"time\":TIME");
    }

    /** The build has Kafka's clients, but not its scripts. */
    private static void actAsKafkasTool(List<String> words, Map<String, String> paths) throws IOException {
        String topic = words.get(words.indexOf("--topic") + 1);
        if (words.contains("--create")) {
            TestKafka.broker().create(topic, 1, Map.of("cleanup.policy", "compact"));
            return;
        }
        for (String line : Files.readAllLines(Path.of(paths.get(words.get(words.indexOf("<") + 1))))) {
            String[] record = line.split("\\|", 2);
            TestKafka.broker().send(topic, record[0], record[1].equals("null") ? null : record[1]);
        }
    }

    private String run(String command, Node server) throws Exception {
        Path output = Path.of(rig.file("output.txt", ""));
        ProcessBuilder shell = new ProcessBuilder(
                        "sh",
                        "-c",
                        command.replace(
                                        ":8080",
                                        server == null
                                                ? ""
                                                : ":" + server.web().base().getPort())
                                .replace("./cacheport", "\"$JAVA\" -jar \"$JAR\""))
                .directory(output.getParent().toFile())
                .redirectOutput(output.toFile())
                .redirectError(ProcessBuilder.Redirect.DISCARD);
        shell.environment()
                .putAll(Map.of(
                        "JAVA",
                        Rig.JAVA,
                        "JAR",
                        Rig.jar(),
                        "CACHEPORT_JMS_PORT",
                        server == null ? "" : "" + server.jmsPort,
                        "no_proxy",
                        "localhost"));
        shell.start().onExit().get(Rig.PATIENCE.toSeconds(), TimeUnit.SECONDS);
        return Files.readString(output).strip();
    }
}
