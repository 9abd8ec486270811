package io.cacheport.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.sheet.Sheet;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManyQueuesTest {
    private static final List<String> NAMES = List.of("a", "b", "c");
    private static final int MESSAGES = 10;

    @Test
    void queuesThatTakeTurnsAtTwoConnectionsAnswerEachMessageOnceAndInOrder(@TempDir Path folder) throws Exception {
        List<Sheet> sheets =
                NAMES.stream().map(name -> Sheet.parse("""
                {"name": "%s", "fields": [{"name": "k", "type": "string", "key": true},
                  {"name": "v", "type": "string"}]}""".formatted(name))).toList();
        ServeOptions options = Servers.options(folder);
        options.mostReaders = 2;
        try (Server server = new Server(sheets, options);
                Client client = Client.core(server.brokerUrl())) {
            for (int i = 0; i < MESSAGES; i++) {
                for (String name : NAMES) {
                    client.send("cache." + name + ".input", "{\"k\":\"k\",\"v\":\"<" + i + ">\"}");
                }
            }

            for (String name : NAMES) {
                for (int i = 0; i < MESSAGES; i++) {
                    assertThat(client.take("cache." + name + ".output").getBody(String.class))
                            .contains("<" + i + ">");
                }
                assertThat(client.ask("cache." + name + ".lookup", "{\"k\":\"k\"}"))
                        .contains("<" + (MESSAGES - 1) + ">");
                assertThat(client.count("cache." + name + ".output")).isZero();
            }
            assertThat(client.ask("cache.a.input", "{\"k\":\"new\",\"v\":\"1\"}"))
                    .contains("added");
        }
    }
}
