package io.cacheport.server.faults;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.server.Client;
import io.cacheport.server.http.Web;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.RoutingType;
import org.apache.activemq.artemis.api.core.client.ActiveMQClient;
import org.apache.activemq.artemis.api.core.client.ClientConsumer;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.apache.activemq.artemis.api.core.client.ClientSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Messages past each limit meet a server with a 512 MB heap. They are streamed, which only the Core API can do for text. */
class LimitsIT {
    private static final int MIB = 1 << 20;

    @RegisterExtension
    final Rig rig = new Rig();

    private ClientSession session;
    private Client client;

    @Test
    void eachLimitIsRefusedAndKeptIntactAndTheNextMessageSucceeds() throws Exception {
        String things = rig.file("things.json", """
                {"name": "things", "fields": [{"name": "k", "type": "string", "key": true},
                  {"name": "v", "type": "decimal"}, {"name": "j", "type": "json"}]}""");
        String files = rig.file("files.json", "{\"name\": \"files\", \"kind\": \"documents\"}");
        Node server =
                rig.server("server", List.of("-Xmx512m"), things, files).start().awaitReady();
        client = rig.client(server);
        session = rig.closeLater(ActiveMQClient.createServerLocator(server.url()))
                .createSessionFactory()
                .createSession()
                .start();
        session.createQueue(QueueConfiguration.of("replies").setRoutingType(RoutingType.ANYCAST));
        client.ask(
                Model.INPUT,
                IntStream.range(0, 2000)
                        .mapToObj(k -> "{\"k\":" + k + ",\"v\":1}")
                        .collect(Collectors.joining()));

        refuse("nesting 101 deep", "{\"k\":1,\"j\":" + "[".repeat(101) + "]".repeat(101) + "}");
        refuse("1,001 digits", "{\"k\":1,\"v\":" + "9".repeat(1001) + "}");
        refuse("an exponent of 1,001", "{\"k\":1,\"v\":1e1001}");
        refuse("a key over 4 KiB", "{\"k\":\"" + "x".repeat(4097) + "\",\"v\":1}");
        refuse("1,000,001 entries", "{\"k\":1,\"v\":1}\n".repeat(1_000_001));
        refuse("1,002,000 rows", "{\"$all\":true}\n".repeat(501));
        refuse(
                "129 MiB of bytes",
                Model.INPUT,
                Message.BYTES_TYPE,
                repeated(new byte[0], " ".repeat(MIB).getBytes(UTF_8), 129));
        byte[] textHead =
                ByteBuffer.allocate(5).put((byte) 1).putInt(2 * 129 * MIB).array();
        long textSum = refuse(
                "129 MiB of text",
                Model.INPUT,
                Message.TEXT_TYPE,
                repeated(textHead, " ".repeat(MIB).getBytes(UTF_16LE), 129));
        refuse(
                "a document of 257 MiB",
                "cache.files.save",
                Message.BYTES_TYPE,
                repeated(new byte[0], new byte[MIB], 257));

        Client amqp = rig.closeLater(Client.amqp(server.url()));
        assertThat(amqp.ask(Model.INPUT, " ".repeat(129 * MIB))).contains("too-large");
        checkKept("text over AMQP", Model.INPUT, Message.TEXT_TYPE, textSum);
    }

    @Test
    void replaceOverHttpTakesMoreEntriesAndBytesThanAMessageMayHave() throws Exception {
        String things = rig.file("things.json", """
                {"name": "things", "fields": [{"name": "k", "type": "int", "key": true}, {"name": "v", "type": "int"}]}""");
        Web web = rig.server("server", List.of("-Xmx512m"), things)
                .start()
                .awaitReady()
                .web();
        Iterable<byte[]> lines = () -> IntStream.range(0, 1200)
                .mapToObj(batch -> IntStream.range(batch * 1000, batch * 1000 + 1000)
                        .mapToObj(k -> "{\"k\":" + k + ",\"v\":1}" + " ".repeat(100) + "\n")
                        .collect(Collectors.joining())
                        .getBytes(UTF_8))
                .iterator();

        assertThat(web.send("POST", "/caches/things/replace", BodyPublishers.ofByteArrays(lines))
                        .body())
                .isEqualTo("{\"added\":1200000,\"updated\":0,\"unchanged\":0,\"deleted\":0}");
    }

    private static InputStream repeated(byte[] head, byte[] chunk, int times) {
        List<InputStream> parts = new ArrayList<>(List.of(new ByteArrayInputStream(head)));
        IntStream.range(0, times).forEach(unused -> parts.add(new ByteArrayInputStream(chunk)));
        return new SequenceInputStream(Collections.enumeration(parts));
    }

    private void refuse(String what, String body) throws Exception {
        refuse(what, Model.INPUT, Message.BYTES_TYPE, new ByteArrayInputStream(body.getBytes(UTF_8)));
    }

    private long refuse(String what, String queue, byte type, InputStream body) throws Exception {
        CheckedInputStream sent = new CheckedInputStream(body, new CRC32());
        ClientMessage request = session.createMessage(type, true).setBodyInputStream(sent);
        request.putStringProperty("JMSReplyTo", "queue://replies").putStringProperty("cacheKey", "large");
        session.createProducer(queue).send(request);
        long start = System.nanoTime();

        jakarta.jms.Message reply = client.take("replies");

        Rig.report(what, Duration.ofNanos(System.nanoTime() - start), Duration.ofSeconds(2));
        assertThat(reply.getBody(String.class)).as(what).contains("too-large");
        checkKept(what, queue, type, sent.getChecksum().getValue());
        return sent.getChecksum().getValue();
    }

    private void checkKept(String what, String queue, byte type, long checksum) throws Exception {
        try (ClientConsumer errors = session.createConsumer(queue.replaceFirst("\\w+$", "error"))) {
            ClientMessage error = errors.receive(Rig.PATIENCE.toMillis());
            CheckedOutputStream kept = new CheckedOutputStream(OutputStream.nullOutputStream(), new CRC32());
            error.saveToOutputStream(kept);
            error.acknowledge();
            assertThat(error.getType()).isEqualTo(type);
            assertThat(kept.getChecksum().getValue()).as(what).isEqualTo(checksum);
        }
        assertThat(client.ask(Model.INPUT, "{\"k\":1,\"v\":2}")).contains("updated");
    }
}
