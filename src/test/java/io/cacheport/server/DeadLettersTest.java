package io.cacheport.server;

import static io.cacheport.server.FlakyTotals.INPUT;
import static io.cacheport.server.FlakyTotals.OUTPUT;
import static io.cacheport.server.FlakyTotals.TEN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.time.Clock;
import jakarta.jms.Message;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import org.apache.activemq.artemis.api.jms.management.JMSManagementHelper;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeadLettersTest {
    private static final String TOKEN = "cacheRetryToken";

    @Test
    void deadLetterIsAppliedOnceHoweverItComesBackAndItsTokenServesNoOtherMessage(@TempDir Path data) throws Exception {
        try (FlakyTotals totals = new FlakyTotals(Servers.hasty(Servers.options(data)));
                Client client = Client.core(totals.server.brokerUrl())) {
            totals.failures.set(6);
            assertThat(client.ask(INPUT, TEN)).contains("told to fail");
            Message letter;
            try (var browser = client.jms.createBrowser(client.jms.createQueue("DLQ"))) {
                letter = (Message) browser.getEnumeration().nextElement();
            }
            String token = letter.getStringProperty(TOKEN);

            Message retry = client.jms.createMessage();
            JMSManagementHelper.putOperationInvocation(retry, "queue.DLQ", "retryMessages");
            assertThat(JMSManagementHelper.getResult(client.ask("activemq.management", retry), Integer.class))
                    .isEqualTo(1);
            Message reply = client.take(OUTPUT);
            assertThat(reply.getBody(String.class)).contains("\"total\":10");
            assertThat(reply.propertyExists(TOKEN)).isFalse();
            assertThat(client.count("DLQ")).isZero();

            assertThat(client.ask(INPUT, letter).getBody(String.class))
                    .as("sent back by hand")
                    .contains("\"total\":10");

            assertThat(ask(client, TEN.replace("10", "5"), token)).contains("\"total\":15");
            assertThat(ask(client, TEN, "x" + token)).contains("\"total\":25");
            assertThat(ask(client, TEN, token + "x")).contains("\"total\":35");
            assertThat(ask(client, TEN, "")).contains("\"total\":45");
        }
    }

    @Test
    void aTokenOutlastsARestartAsTheIdsOfAPersistentTableDo(@TempDir Path data) throws Exception {
        Sheet sheet = Sheet.named("totals")
                .key("account", FieldType.STRING)
                .data("amount", FieldType.DECIMAL)
                .computed("total", FieldType.DECIMAL, "COALESCE(_cacheValue, 0) + amount")
                .persist()
                .build();
        Path failing = Files.writeString(data.resolve("failing.yaml"), """
                - from:
                    uri: cache:totals:output
                    steps:
                      - throwException: {exceptionType: java.lang.IllegalStateException, message: told to fail}
                """);
        try (Server server = Servers.start(data, List.of(sheet), Clock.SYSTEM, "--routes=" + failing);
                Client client = Client.core(server.brokerUrl())) {
            assertThat(client.ask(INPUT, TEN)).contains("told to fail");
        }
        try (Server server = Servers.start(data, List.of(sheet));
                Client client = Client.core(server.brokerUrl())) {
            assertThat(client.ask(INPUT, client.take("DLQ")).getBody(String.class))
                    .contains("\"total\":10");
        }
    }

    @Test
    void requestThatWaitsForAnotherTryIsNoSuspectInACrash(@TempDir Path data) throws Exception {
        try (FlakyTotals totals = new FlakyTotals("--jms-port=0", "--data=" + data);
                Client client = Client.core(totals.server.brokerUrl())) {
            Callable<Boolean> crashHasSuspects = () -> {
                totals.beforeHalt.get().run();
                return Files.deleteIfExists(data.resolve("crash-suspects.txt"));
            };
            CountDownLatch held = totals.hold();
            totals.failures.set(Integer.MAX_VALUE);
            client.send(INPUT, TEN);
            await().until(crashHasSuspects);

            held.countDown();
            await().until(() -> !crashHasSuspects.call());

            totals.failures.set(0);
            assertThat(client.take(OUTPUT).getBody(String.class))
                    .as("it was waiting, and no dead letter")
                    .contains("\"total\":10");
        }
    }

    private static String ask(Client client, String body, String token) throws Exception {
        Message request = client.text(body);
        request.setStringProperty(TOKEN, token);
        return client.ask(INPUT, request).getBody(String.class);
    }
}
