package io.cacheport.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.sheet.Sheet;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Messages that wait on a queue together, and so are committed in groups. */
@Tag("slow")
class BacklogTest {
    private static final String INPUT = "cache.totals.input";
    private static final String OUTPUT = "cache.totals.output";

    @TempDir
    Path folder;

    private Server serve(Sheet sheet, String... options) throws Exception {
        return Servers.start(folder, List.of(sheet), options);
    }

    private static void sendTogether(Client client, String queue, List<String> messages) {
        try (JMSContext jms = client.jms.createContext(JMSContext.SESSION_TRANSACTED)) {
            messages.forEach(message -> jms.createProducer().send(jms.createQueue(queue), message));
            jms.commit();
        }
    }

    @Test
    void repliesKeepTheirOrderAroundLookupsBadMessagesAndLargeOnes() throws Exception {
        try (Server server = serve(Servers.example("totals"));
                Client client = Client.core(server.brokerUrl())) {
            List<String> messages = new ArrayList<>();
            List<Integer> counts = new ArrayList<>();
            for (int count = 1; count <= 600; count++) {
                messages.add("{\"account\":\"a\",\"amount\":1}" + " ".repeat(count % 200 == 0 ? 200_000 : 0));
                counts.add(count);
                if (count % 7 == 0) {
                    messages.add("{\"account\":\"a\"}");
                    counts.add(count);
                }
                if (count % 30 == 0) {
                    messages.add("nonsense");
                }
            }
            sendTogether(client, INPUT, messages);

            try (JMSConsumer replies = client.jms.createConsumer(client.jms.createQueue(OUTPUT))) {
                for (int count : counts) {
                    assertThat(replies.receiveBody(String.class, 60_000)).contains("\"count\":" + count + ",");
                }
            }
            assertThat(client.ask(INPUT, "{\"account\":\"a\"}")).contains("\"count\":600,");
            assertThat(client.count("cache.totals.error")).isEqualTo(20);
            assertThat(client.count(OUTPUT)).isZero();
        }
    }

    @Test
    void savesKeepTheirOrderAroundBadOnes() throws Exception {
        try (Server server = serve(Sheet.parse("{\"name\": \"files\", \"kind\": \"documents\"}"));
                Client client = Client.core(server.brokerUrl())) {
            try (JMSContext jms = client.jms.createContext(JMSContext.SESSION_TRANSACTED)) {
                for (int count = 0; count < 600; count++) {
                    jms.createProducer()
                            .setProperty("cacheKey", "k" + count % 7)
                            .send(jms.createQueue("cache.files.save"), "text " + count);
                    if (count % 30 == 0) {
                        jms.createProducer().send(jms.createQueue("cache.files.save"), "no key");
                    }
                }
                jms.commit();
            }

            try (JMSConsumer replies = client.jms.createConsumer(client.jms.createQueue("cache.files.output"))) {
                for (int count = 0; count < 600; count++) {
                    assertThat(replies.receiveBody(String.class, 60_000)).contains("\"k" + count % 7 + "\"");
                }
            }
            Message read = client.text("");
            read.setStringProperty("cacheKey", "k" + 599 % 7);
            assertThat(client.ask("cache.files.read", read).getBody(String.class))
                    .isEqualTo("text 599");
            assertThat(client.count("cache.files.error")).isEqualTo(20);
        }
    }

    @Test
    void readsKeepTheirOrderAroundMissesBadOnesAndLargeDocuments() throws Exception {
        List<String> documents = List.of("small", "large ".repeat(100_000), "null");
        try (Server server = serve(Sheet.parse("{\"name\": \"files\", \"kind\": \"documents\"}"));
                Client client = Client.core(server.brokerUrl())) {
            for (int key = 0; key < 2; key++) {
                Message save = client.text(documents.get(key));
                save.setStringProperty("cacheKey", "k" + key);
                client.ask("cache.files.save", save);
            }
            int[] keys = IntStream.range(0, 600)
                    .map(count -> count % 100 == 1 ? 1 : count % 7 == 0 ? 2 : 0)
                    .toArray();
            try (JMSContext jms = client.jms.createContext(JMSContext.SESSION_TRANSACTED)) {
                for (int count = 0; count < keys.length; count++) {
                    jms.createProducer()
                            .setProperty("cacheKey", "k" + keys[count])
                            .send(jms.createQueue("cache.files.read"), "");
                    if (count % 30 == 0) {
                        jms.createProducer().send(jms.createQueue("cache.files.read"), "no key");
                    }
                }
                jms.commit();
            }

            try (JMSConsumer replies = client.jms.createConsumer(client.jms.createQueue("cache.files.output"))) {
                for (int key : keys) {
                    assertThat(replies.receiveBody(String.class, 60_000)).isEqualTo(documents.get(key));
                }
            }
            assertThat(client.count("cache.files.error")).isEqualTo(20);
        }
    }

    @Test
    void messageThatIsStuckHoldsUpNoReplyBeforeIt() throws Exception {
        Path routes = Files.writeString(folder.resolve("load.camel.yaml"), """
        - from:
            uri: direct:load
            steps:
              - pollEnrich: {constant: "jms:answers", timeout: 60000}
        """);
        Sheet sheet = Sheet.parse("""
        {"name": "slow", "loader": "direct:load",
         "fields": [{"name": "k", "type": "int", "key": true}, {"name": "v", "type": "int"}]}""");
        try (Server server = serve(sheet, "--routes=" + routes);
                Client client = Client.core(server.brokerUrl())) {
            client.ask("cache.slow.put", "{\"k\":1,\"v\":1}");
            for (int stuck = 2; stuck < 5; stuck++) {
                sendTogether(client, "cache.slow.input", List.of("{\"k\":1}", "{\"k\":1}", "{\"k\":" + stuck + "}"));

                assertThat(client.take("cache.slow.output").getBody(String.class))
                        .contains("\"v\":1");
                assertThat(client.take("cache.slow.output").getBody(String.class))
                        .contains("\"v\":1");
                client.send("answers", "{\"k\":" + stuck + ",\"v\":7}");
                assertThat(client.take("cache.slow.output").getBody(String.class))
                        .contains("\"v\":7");
            }
        }
    }
}
