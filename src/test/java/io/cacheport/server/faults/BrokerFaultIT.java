package io.cacheport.server.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheport.server.Client;
import jakarta.jms.Message;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Someone else's broker goes away, or refuses what a server sends. */
class BrokerFaultIT {
    private static final String ERROR = "cache.things.error";

    @RegisterExtension
    final Rig rig = new Rig();

    private final Model model = Model.withShards(1);

    private Node serverOn(Node broker) throws Exception {
        return rig.server("server", Rig.SMALL_JVM, rig.file("things.json", model.sheet()), "--broker=" + broker.url());
    }

    @Test
    void everyMessageIsAnsweredOnceThoughTheBrokerRestarts() throws Exception {
        Node broker = rig.broker();
        broker.kill();
        Node server = serverOn(broker).start().awaitLog("Waiting for the broker");
        broker.start().awaitReady();
        server.awaitReady();
        Load load = rig.closeLater(new Load(Model.CACHE, List.of(broker), Duration.ZERO, model::message));

        for (int restart = 0; restart < 3; restart++) {
            load.awaitProgress();
            broker.kill();
            broker.start().awaitReady();
        }
        load.awaitProgress();

        model.check(load.finish(), rig.client(broker));
    }

    @Test
    void messageThatTheErrorQueueRefusesWaitsUntilItIsTaken() throws Exception {
        Node broker = rig.broker(ERROR);
        Node server = serverOn(broker).start().awaitReady();
        Client client = rig.client(broker);
        List<String> bad = List.of("first", "second", "third", "fourth");
        bad.forEach(body -> client.send(Model.INPUT, body));
        client.send(Model.INPUT, "{\"k\":\"good\",\"v\":1}");

        server.awaitLog("are waiting");

        for (String body : bad) {
            assertThat(client.take(ERROR).getBody(String.class)).isEqualTo(body);
        }
        assertThat(client.take("cache.things.output").getBody(String.class)).contains("added", "good");
        assertThat(client.count(ERROR)).isZero();
    }

    @Test
    void replyThatTheOutputQueueRefusesWaitsAndIsAppliedOnce() throws Exception {
        Node broker = rig.broker("cache.things.output");
        Node server = serverOn(broker).start().awaitReady();
        Client client = rig.client(broker);
        for (int i = 0; i < 4; i++) {
            client.send(Model.INPUT, "{\"k\":\"a\",\"v\":1}");
        }

        server.awaitLog("are waiting");

        for (int writes = 1; writes <= 4; writes++) {
            assertThat(client.take("cache.things.output").getBody(String.class)).contains("\"writes\":" + writes);
        }
    }

    @Test
    void brokerThatHoldsUpSendsIsLoggedAndShownInHealth() throws Exception {
        Node broker =
                rig.broker(List.of("-Dbrokerconfig.minDiskFree=" + Long.MAX_VALUE, "-Dbrokerconfig.diskScanPeriod=10"));
        String sheet = rig.file("small.json", """
                {"name": "small", "threshold": {"entries": 1},
                 "fields": [{"name": "k", "type": "int", "key": true}, {"name": "v", "type": "int"}]}""");
        Node server = rig.server("server", Rig.SMALL_JVM, sheet, "--broker=" + broker.url())
                .start()
                .awaitReady();
        String message = "{\"k\":1,\"v\":1}{\"k\":2,\"v\":1}";

        rig.closeLater(server.web()
                        .open("POST /caches/small/input", "Host: localhost", "Content-Length: " + message.length()))
                .getOutputStream()
                .write(message.getBytes(UTF_8));

        server.awaitLog("The broker takes nothing for cache.small.evicted");
        await().atMost(Rig.PATIENCE)
                .until(() -> server.web().get("/health").body().contains("may be full"));
    }

    @Test
    void replyThatItsQueueRefusesGoesToOutputAndBlocksNothing() throws Exception {
        Node broker = rig.broker("full");
        serverOn(broker).start().awaitReady();
        Client client = rig.client(broker);
        for (int i = 0; i < 4; i++) {
            Message request = client.text("{\"k\":\"a\",\"v\":1}");
            request.setJMSReplyTo(client.jms.createQueue("full"));
            client.send(Model.INPUT, request);
        }

        assertThat(client.ask(Model.INPUT, "{\"k\":\"a\"}")).contains("\"writes\":4");
        assertThat(client.count("cache.things.output")).isPositive().isEqualTo(4 - client.count("full"));
    }

    @Test
    void refusedRepliesCostTheMessagesBeforeThemNoDelivery() throws Exception {
        Node broker = rig.broker("full");
        Client client = rig.client(broker);
        client.send("full", "already");
        for (int i = 1; i <= 24; i++) {
            Message request = client.text("{\"k\":\"a\",\"v\":1}");
            request.setJMSReplyTo(i % 4 == 0 ? client.jms.createQueue("full") : null);
            client.send(Model.INPUT, request);
        }
        serverOn(broker).start();

        for (int writes = 1; writes <= 24; writes++) {
            assertThat(client.take("cache.things.output").getBody(String.class)).contains("\"writes\":" + writes + "}");
        }
    }

    @Test
    void replyThatItsQueueHoldsUpHoldsUpNoneBeforeIt() throws Exception {
        Node broker = rig.broker(List.of(
                "-Dbrokerconfig.addressSettings.slow.maxSizeBytes=1",
                "-Dbrokerconfig.addressSettings.slow.addressFullMessagePolicy=BLOCK"));
        Client client = rig.client(broker);
        client.send("slow", "x".repeat(10_000));
        for (int i = 1; i <= 21; i++) {
            Message request = client.text("{\"k\":\"a\",\"v\":1}");
            request.setJMSReplyTo(client.jms.createQueue(i == 21 ? "slow" : "quick"));
            client.send(Model.INPUT, request);
        }
        serverOn(broker).start();

        for (int writes = 1; writes <= 20; writes++) {
            assertThat(client.take("quick").getBody(String.class)).contains("\"writes\":" + writes + "}");
        }
        assertThat(client.count("slow")).isOne();
    }

    @Test
    void amqpMessageThatTheBrokerCannotConvertBecomesADeadLetterAndHarmsNoOther() throws Exception {
        Node broker = rig.broker();
        Client amqp = rig.closeLater(Client.amqp(broker.url()));
        for (int i = 0; i < 60; i++) {
            String entry = "{\"k\":\"a\",\"v\":" + i + "}";
            amqp.send(
                    Model.INPUT, i == 20 || i == 21 ? amqp.amqpText(entry, "trace", new UUID(1, 2)) : amqp.text(entry));
        }

        serverOn(broker).start().awaitReady();

        assertThat(amqp.ask(Model.INPUT, "{\"k\":\"a\"}")).contains("\"v\":59,\"writes\":58");
        assertThat(amqp.take("DLQ").getBody(String.class)).contains(":20}");
        assertThat(amqp.take("DLQ").getBody(String.class)).contains(":21}");
        assertThat(rig.client(broker).count("cache.things.output")).isEqualTo(58);
    }

    @Test
    void queueThatASenderMadeFirstKeepsItsOrderAcrossServers() throws Exception {
        Node broker = rig.broker();
        Load load = rig.closeLater(new Load(Model.CACHE, List.of(broker), Duration.ZERO, model::message));
        List<Node> servers =
                rig.cluster(Rig.ports(2), rig.file("things.json", model.sheet()), "--broker=" + broker.url());

        Rig.startAll(servers);
        for (int round = 0; round < 5; round++) {
            load.awaitProgress();
        }

        model.check(load.finish(), rig.client(broker));
    }
}
