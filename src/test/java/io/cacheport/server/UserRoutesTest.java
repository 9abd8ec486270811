package io.cacheport.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UserRoutesTest {
    @TempDir
    Path folder;

    private Server start(String entry) throws Exception {
        Path routes = Files.createDirectories(folder.resolve("routes"));
        Files.writeString(
                routes.resolve("hooks.yaml"), """
                - from:
                    uri: direct:on-start-prices
                    steps:
                      - setBody:
                          constant: '{"sku":"A"}'
                      - to: jms:cache.prices.input
                      - delay:
                          constant: 300
                          asyncDelayed: false
                      - setBody:
                          constant: 'ENTRY'
                      - to: cache:prices
                - from:
                    uri: timer:first?delay=0&repeatCount=1
                    steps:
                      - to: cache:prices:export
                      - convertBodyTo: String
                      - to: jms:first
                - from:
                    uri: direct:on-stop-prices
                    steps:
                      - to: cache:prices:export
                      - to: file:FOLDER?fileName=last.jsonl
                """.replace("ENTRY", entry).replace("FOLDER", folder.toString()));
        return Servers.start(folder, List.of(Servers.example("prices")), "--routes=" + routes);
    }

    @Test
    void startHooksFinishBeforePortsAndTimersAndStopHooksSeeTheLastWrite() throws Exception {
        try (Server server = start("{\"sku\":\"A\",\"region\":\"EU\",\"stock\":1}");
                Client client = Client.core(server.brokerUrl())) {
            assertThat(client.take("cache.prices.output").getBody(String.class)).contains("found");
            assertThat(client.take("first").getBody(String.class)).contains("\"stock\":1");
            client.ask("cache.prices.input", "{\"sku\":\"A\",\"region\":\"EU\",\"stock\":2}");
        }

        assertThat(folder.resolve("last.jsonl")).content().contains("\"stock\":2");
    }

    @Test
    void failedStartHookStopsTheServerWithoutItsStopHooks() {
        assertThatThrownBy(() -> start("nonsense")).hasMessageContaining("direct:on-start-prices failed");

        assertThat(folder.resolve("last.jsonl")).doesNotExist();
    }
}
