package io.cacheport.server;

import static io.cacheport.server.Servers.example;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.sheet.Sheet;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSConsumer;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.ObjectMessage;
import jakarta.jms.TemporaryQueue;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.activemq.artemis.jms.client.ActiveMQMessage;
import org.apache.qpid.proton.amqp.Binary;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.messaging.Accepted;
import org.apache.qpid.proton.amqp.messaging.AmqpValue;
import org.apache.qpid.proton.amqp.messaging.ApplicationProperties;
import org.apache.qpid.proton.amqp.messaging.Data;
import org.apache.qpid.proton.amqp.messaging.Footer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JmsTest {
    private static final String INPUT = "cache.prices.input";
    private static final String OUTPUT = "cache.prices.output";
    private static final String ERROR = "cache.prices.error";
    private static final String ADD = "{\"sku\":\"A\",\"region\":\"EU\",\"price\":19.90}";
    private static final String ADDED = "[{\"index\":0,\"action\":\"added\",\"entry\":" + ADD + "}]";

    private static Server server;
    private static Client client;
    private static Client amqp;

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        Path routes = Files.writeString(folder.resolve("watch.camel.yaml"), """
                - from:
                    uri: cache:watched:error
                    steps:
                      - to: jms:seen.errors
                - from:
                    uri: cache:watched:output
                    steps:
                      - filter:
                          simple: "${header.fail} == 'yes'"
                          steps:
                            - to: direct:nobody?block=false
                      - to: jms:seen.outputs
                """);
        Sheet watched = Sheet.parse("""
                {"name": "watched", "threshold": {"entries": 1}, "fields": [
                  {"name": "k", "type": "string", "key": true}, {"name": "v", "type": "int"},
                  {"name": "writes", "type": "int", "compute": "COALESCE(_cacheValue, 0) + 1"}]}""");
        server = Servers.start(
                folder,
                List.of(
                        example("prices"),
                        example("totals"),
                        watched,
                        Sheet.parse("{\"name\":\"files\",\"kind\":\"documents\"}")),
                "--routes=" + routes);
        client = Client.core(server.brokerUrl());
        amqp = Client.amqp(server.brokerUrl());
    }

    @AfterAll
    static void stop() {
        amqp.close();
        client.close();
        server.close();
    }

    @AfterEach
    void leavesNothingBehindAndStillServes() throws Exception {
        client.ask("cache.prices.clear", "");
        assertThat(client.ask(INPUT, "{\"$all\":true}")).isEqualTo("[]");
        for (String queue : List.of(OUTPUT, ERROR, "DLQ")) {
            assertThat(client.count(queue)).as(queue).isZero();
        }
    }

    @Test
    void replyGoesToTheOutputQueueWithTheMessageIdAndExpiresInADay() throws Exception {
        Message request = client.text(ADD);
        request.setIntProperty("batch", 7);
        client.send(INPUT, request);

        Message reply = client.take(OUTPUT);
        assertThat(reply.getBody(String.class)).isEqualTo(ADDED);
        assertThat(reply.getJMSCorrelationID()).isEqualTo(request.getJMSMessageID());
        assertThat(reply.getObjectProperty("batch")).isEqualTo(7);
        assertThat(reply.getJMSDeliveryMode()).isEqualTo(DeliveryMode.PERSISTENT);
        assertThat(reply.getJMSExpiration() - reply.getJMSTimestamp()).isBetween(86_400_000L, 86_460_000L);
    }

    @Test
    void replyIsNoMorePersistentThanItsRequest() throws Exception {
        client.jms
                .createProducer()
                .setDeliveryMode(DeliveryMode.NON_PERSISTENT)
                .send(client.jms.createQueue(INPUT), ADD);

        assertThat(client.take(OUTPUT).getJMSDeliveryMode()).isEqualTo(DeliveryMode.NON_PERSISTENT);
    }

    @Test
    void rejectedRequestIsAnsweredAtItsReplyToAndKeptOnTheErrorQueue() throws Exception {
        Message request = client.text("{\"sku\":\"A\",\"region\":\"EU\",\"prise\":3}");
        request.setJMSCorrelationID("mine");

        Message reply = client.ask(INPUT, request);

        assertThat(reply.getBody(String.class)).contains("unknown-field", "price");
        assertThat(reply.getJMSCorrelationID()).isEqualTo("mine");
        Message error = client.take(ERROR);
        assertThat(error.getJMSCorrelationID()).isEqualTo("mine");
        assertThat(error.getJMSReplyTo()).isNull();
        assertThat(error.getStringProperty("cacheName")).isEqualTo("prices");
        assertThat(error.getStringProperty("cachePort")).isEqualTo("input");
        assertThat(error.getStringProperty("cacheError")).contains("prise");
    }

    @Test
    void brokenJsonIsOneErrorAndTheNextAddSucceeds() throws Exception {
        client.send(INPUT, "{\"sku\":");

        assertThat(client.ask(INPUT, ADD)).isEqualTo(ADDED);
        Message error = client.take(ERROR);
        assertThat(error.getBody(String.class)).isEqualTo("{\"sku\":");
        assertThat(error.getStringProperty("cacheErrorCode")).isEqualTo("malformed");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 40_000, 300_000})
    void rejectedBodyReachesTheErrorQueueIntactOverCoreAndAmqp(int length) throws Exception {
        String text = "é€x".repeat(length).substring(0, length);
        for (Client sender : List.of(client, amqp)) {
            sender.send(INPUT, text);
            sender.send(INPUT, sender.bytes(text.getBytes(UTF_8)));

            assertThat(client.take(ERROR).getBody(String.class)).isEqualTo(text);
            byte[] bytes = client.take(ERROR).getBody(byte[].class);
            assertThat(bytes == null ? "" : new String(bytes, UTF_8)).isEqualTo(text);
        }
    }

    @Test
    void textTooLongForTheHeapIsReadFromAFileWhateverCharsetItNames() throws Exception {
        Message request = client.text("{\"sku\":\"€\"}" + " ".repeat(3_000_000));
        request.setStringProperty("contentType", "application/json; charset=ISO-8859-1");

        assertThat(client.ask(INPUT, request).getBody(String.class)).contains("missed", "\"sku\":\"€\"");
    }

    @Test
    void largeRequestGetsItsWholeLargeReply() throws Exception {
        String entries = IntStream.range(0, 5000)
                .mapToObj(i -> "{\"sku\":\"€" + i + "\",\"region\":\"EU\",\"stock\":1}")
                .collect(Collectors.joining("\n"));

        assertThat(client.ask(INPUT, entries))
                .startsWith("[{\"index\":0,")
                .endsWith(
                        "{\"index\":4999,\"action\":\"added\",\"entry\":{\"sku\":\"€4999\",\"region\":\"EU\",\"stock\":1}}]");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {INPUT, "cache.elsewhere.delete", "cache.prices.clear::cache.prices.clear", "activemq.management"
            })
    void replyToThatTakesRequestsIsRejectedOnce(String queue) throws Exception {
        Message request = client.text(ADD);
        request.setJMSReplyTo(client.jms.createQueue(queue));
        client.send(INPUT, request);

        assertThat(client.take(ERROR).getStringProperty("cacheError")).contains("JMSReplyTo");
        assertThat(client.ask(INPUT, "{\"$all\":true}")).isEqualTo("[]");
    }

    @Test
    void replyToAQueueThatIsGoneLandsOnTheOutputQueue() throws Exception {
        TemporaryQueue gone = client.jms.createTemporaryQueue();
        Message request = client.text(ADD);
        request.setJMSReplyTo(gone);
        gone.delete();
        client.send(INPUT, request);

        assertThat(client.take(OUTPUT).getBody(String.class)).isEqualTo(ADDED);
    }

    @Test
    void replyWaitsOnANamedQueueThatNobodyHasOpenedYet() throws Exception {
        Message request = client.text(ADD);
        request.setJMSReplyTo(client.jms.createQueue("later"));
        client.send(INPUT, request);
        client.ask(INPUT, "[]");

        assertThat(client.take("later").getBody(String.class)).isEqualTo(ADDED);
    }

    @Test
    void mapMessageIsOneEntry() throws Exception {
        for (Client sender : List.of(client, amqp)) {
            MapMessage entry = sender.jms.createMapMessage();
            entry.setString("sku", "M");
            entry.setString("region", "EU");
            entry.setLong("stock", 4);

            assertThat(sender.ask(INPUT, entry).getBody(String.class))
                    .endsWith("\"entry\":{\"sku\":\"M\",\"region\":\"EU\",\"stock\":4}}]");
        }
    }

    @Test
    void objectMessageGoesToTheErrorQueueUnread() throws Exception {
        Message reply = client.ask(INPUT, client.jms.createObjectMessage(ADD));

        assertThat(reply.getBody(String.class)).contains("malformed");
        assertThat(((ObjectMessage) client.take(ERROR)).getObject()).isEqualTo(ADD);
    }

    @Test
    void bytesAreReadInTheCharsetOfTheirContentType() throws Exception {
        Message request = client.bytes("{\"sku\":\"é\"}".getBytes(ISO_8859_1));
        request.setStringProperty("contentType", "application/json; charset=ISO-8859-1");

        assertThat(client.ask(INPUT, request).getBody(String.class)).contains("\"sku\":\"é\"");
    }

    @ParameterizedTest
    @ValueSource(ints = {10, 300_000})
    void documentComesBackAsTheKindOfMessageThatSavedIt(int length) throws Exception {
        String text = "é".repeat(length);
        byte[] bytes = text.getBytes(ISO_8859_1);
        for (Client sender : List.of(client, amqp)) {
            assertThat(document(sender, "save", "text", sender.text(text)).getBody(String.class))
                    .isEqualTo("{\"save_key\":\"text\"}");
            document(sender, "save", "bytes", sender.bytes(bytes));

            assertThat(document(sender, "read", "text", sender.text("")).getBody(String.class))
                    .isEqualTo(text);
            assertThat(document(sender, "read", "bytes", sender.text("")).getBody(byte[].class))
                    .isEqualTo(bytes);
            assertThat(document(sender, "read", "absent", sender.text("")).getBody(String.class))
                    .isEqualTo("null");
        }
    }

    @ParameterizedTest
    @CsvSource({"3, 4", "0, 300", "40000, 40000", "5, 300000", "1200000, 1200000"})
    void amqpBodyIsAllItsDataSections(int first, int second) throws Exception {
        byte[] whole = new byte[first + second + 1];
        new Random(first).nextBytes(whole);

        assertThat(AmqpWire.send(
                        server.brokerUrl(),
                        "cache.files.save",
                        new ApplicationProperties(Map.of("cacheKey", "sections")),
                        new Data(new Binary(whole, 0, first)),
                        new Data(new Binary(whole, first, second)),
                        new Data(new Binary(whole, first + second, 1)),
                        new Footer(Map.of(Symbol.valueOf("x-checked"), true))))
                .isInstanceOf(Accepted.class);

        assertThat(client.take("cache.files.output").getBody(String.class)).contains("save_key");
        byte[] saved = document(client, "read", "sections", client.text("")).getBody(byte[].class);
        assertThat(Arrays.mismatch(saved, whole)).isEqualTo(-1);
    }

    @Test
    void replyCountsHitsAndMisses() throws Exception {
        client.ask(INPUT, ADD);

        Message reply =
                client.ask("cache.prices.lookup", client.text("[{\"sku\":\"A\"},{\"sku\":\"B\"},{\"sku\":\"C\"}]"));

        assertThat(reply.getObjectProperty("cacheHits")).isEqualTo(1);
        assertThat(reply.getObjectProperty("cacheMisses")).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"prices", "files"})
    void clearReadsItsOptionFromAProperty(String cache) throws Exception {
        Message request = client.text("");
        request.setStringProperty("cacheForgetIds", "perhaps");

        assertThat(client.ask("cache." + cache + ".clear", request).getStringProperty("cacheError"))
                .contains("forgetIds");
        client.take("cache." + cache + ".error");
    }

    @Test
    void sendersOwnHitsAndMissesAreNotPassedOn() throws Exception {
        Message request = client.text("");
        request.setIntProperty("cacheHits", 7);
        request.setIntProperty("cacheMisses", 7);
        request.setBooleanProperty("cacheRepeat", true);

        Message reply = client.ask("cache.files.clear", request);

        assertThat(reply.propertyExists("cacheHits")).isFalse();
        assertThat(reply.propertyExists("cacheMisses")).isFalse();
        assertThat(reply.propertyExists("cacheRepeat")).isFalse();
    }

    private static Message document(Client sender, String port, String key, Message request) throws Exception {
        request.setStringProperty("cacheKey", key);
        return sender.ask("cache.files." + port, request);
    }

    @Test
    void csvIsAnsweredInCsvUnlessAnotherFormatIsAskedFor() throws Exception {
        Message request = client.text("sku;region;price\nA;EU;19,90\n");
        request.setStringProperty("contentType", "text/csv");
        request.setStringProperty("cacheReplyFormat", "JSON");

        Message json = client.ask(INPUT, request);
        assertThat(json.getBody(String.class)).isEqualTo(ADDED);
        assertThat(json.getStringProperty("contentType")).startsWith("application/json");

        request.setStringProperty("cacheReplyFormat", null);
        Message csv = client.ask(INPUT, request);
        assertThat(csv.getBody(String.class)).startsWith("index").contains("updated");
        assertThat(csv.getStringProperty("contentType")).startsWith("text/csv");
    }

    @Test
    void unknownReplyFormatIsRejected() throws Exception {
        Message request = client.text(ADD);
        request.setStringProperty("cacheReplyFormat", "yaml");

        assertThat(client.ask(INPUT, request).getBody(String.class)).contains("invalid-value", "yaml");
        assertThat(client.take(ERROR).getBody(String.class)).isEqualTo(ADD);
    }

    @Test
    void equalMessagesWithEqualIdsAreAppliedTwice() throws Exception {
        String amount = "{\"account\":\"twice\",\"amount\":1}";
        String numbered = server.brokerUrl() + "?jms.connectionIDPrefix=ID:same";
        for (int run = 0; run < 2; run++) {
            try (Client sender = Client.amqp(numbered)) {
                sender.jms
                        .createProducer()
                        .setDisableMessageID(true)
                        .send(sender.jms.createQueue("cache.totals.input"), amount);
                Message request = sender.text(amount);
                request.setStringProperty("CamelCacheRequestId", "1");
                assertThat(sender.ask("cache.totals.input", request).getJMSCorrelationID())
                        .isEqualTo(request.getJMSMessageID());
            }
        }

        assertThat(client.ask("cache.totals.input", amount)).contains("\"count\":5");
    }

    @Test
    void amqpMessageThatIsSentAgainWithItsIdAndTimeIsAppliedAgain() throws Exception {
        var properties = new org.apache.qpid.proton.amqp.messaging.Properties();
        properties.setMessageId("1");
        properties.setCreationTime(Date.from(Instant.parse("2026-01-01T00:00:00Z")));
        for (int count = 1; count <= 3; count++) {
            AmqpWire.send(
                    server.brokerUrl(),
                    "cache.totals.input",
                    properties,
                    new AmqpValue("{\"account\":\"again\",\"amount\":1}"));
            assertThat(client.ask("cache.totals.input", "{\"account\":\"again\"}"))
                    .contains("\"count\":" + count);
        }
    }

    @Test
    void oddPropertiesNeitherSteerNorBlock() throws Exception {
        Message request = client.text(ADD);
        request.setStringProperty("CamelCharsetName", "none");
        request.setStringProperty("camelcachereplyformat", "none");
        request.setStringProperty("cacheErrorCode", "stale");
        request.setStringProperty("_AMQ_DUPL_ID", "once");
        request.setStringProperty("huge", "x".repeat(200_000));
        var core = ((ActiveMQMessage) request).getCoreMessage();
        core.putBytesProperty("no java-name", new byte[] {1});
        core.putStringProperty("Content-Type", "text/xml; charset=none");

        Message reply = client.ask(INPUT, request);

        assertThat(reply.getBody(String.class)).isEqualTo(ADDED);
        assertThat(reply.getObjectProperty("no java-name")).isEqualTo(new byte[] {1});
        assertThat(reply.propertyExists("cacheErrorCode")).isFalse();
        assertThat(reply.propertyExists("CamelCharsetName")).isFalse();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2_000_000})
    void amqpPropertyOfATypeThatJmsLacksComesBackAsText(int padding) throws Exception {
        UUID trace = new UUID(1, 2);

        Message reply = amqp.ask(INPUT, amqp.amqpText(ADD + " ".repeat(padding), "trace", trace));

        assertThat(reply.getBody(String.class)).isEqualTo(ADDED);
        assertThat(reply.getStringProperty("trace")).isEqualTo(trace.toString());
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 200_000, 2_000_000})
    void amqpBodyThatJmsHasNoFormForIsRejectedAndKept(int padding) throws Exception {
        ObjectMessage nested = amqp.jms.createObjectMessage();
        nested.setBooleanProperty("JMS_AMQP_TYPED_ENCODING", true);
        nested.setObject(new HashMap<>(Map.of("sku", List.of("inner" + " ".repeat(padding)))));

        assertThat(amqp.ask(INPUT, nested).getBody(String.class)).contains("malformed", "AMQP");
        assertThat(new String(client.take(ERROR).getBody(byte[].class), ISO_8859_1))
                .contains("sku", "inner");
    }

    @Test
    void messagesTakeEffectInTheOrderSent() throws Exception {
        for (int stock = 0; stock < 100; stock++) {
            client.send(INPUT, "{\"sku\":\"A\",\"region\":\"EU\",\"stock\":" + stock + "}");
        }

        try (JMSConsumer replies = client.jms.createConsumer(client.jms.createQueue(OUTPUT))) {
            for (int stock = 0; stock < 100; stock++) {
                assertThat(replies.receiveBody(String.class, 60_000)).endsWith("\"stock\":" + stock + "}}]");
            }
        }
    }

    @Test
    void usersRoutesAndTheEvictedTopicSeeJmsTraffic() throws Exception {
        client.ask("cache.watched.input", "{\"k\":\"first\",\"v\":1}");
        try (JMSConsumer evicted = client.jms.createConsumer(client.jms.createTopic("cache.watched.evicted"))) {
            client.ask("cache.watched.input", "{\"k\":\"second\",\"v\":1}");

            assertThat(evicted.receiveBody(String.class, 60_000)).contains("\"evicted\"", "first");
        }
        assertThat(client.take("seen.outputs").getBody(String.class)).contains("added", "first");

        assertThat(client.ask("cache.watched.input", "nonsense")).contains("malformed");
        assertThat(client.take("seen.errors").getBody(String.class)).isEqualTo("nonsense");
        assertThat(client.take("cache.watched.error").getBody(String.class)).isEqualTo("nonsense");

        Message circular = client.text("[]");
        circular.setJMSReplyTo(client.jms.createQueue(INPUT));
        client.send("cache.watched.input", circular);
        assertThat(client.take("seen.errors").getBody(String.class)).isEqualTo("[]");
        client.take("cache.watched.error");
    }

    @Test
    void messageWhoseRouteKeepsFailingIsAppliedOnceAndBecomesADeadLetter() throws Exception {
        Message request = client.text("{\"k\":\"failing\",\"v\":1}");
        request.setStringProperty("fail", "yes");

        Message reply = client.ask("cache.watched.input", request);

        assertThat(reply.getStringProperty("cacheFailure")).contains("nobody");
        assertThat(client.take("DLQ").getBody(String.class)).contains("failing");
        assertThat(client.ask("cache.watched.lookup", "{\"k\":\"failing\"}")).contains("\"writes\":1");
        client.take("seen.outputs");
    }
}
