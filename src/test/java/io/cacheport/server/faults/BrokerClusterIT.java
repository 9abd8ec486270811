package io.cacheport.server.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheport.server.Client;
import io.cacheport.server.FlakyTotals;
import io.cacheport.server.http.Web;
import io.cacheport.testing.Ports;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.Message;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import org.apache.activemq.artemis.core.config.ClusterConnectionConfiguration;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.config.ha.SharedStoreBackupPolicyConfiguration;
import org.apache.activemq.artemis.core.config.ha.SharedStorePrimaryPolicyConfiguration;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.ActiveMQServers;
import org.apache.activemq.artemis.core.server.Consumer;
import org.apache.activemq.artemis.core.server.Queue;
import org.apache.activemq.artemis.core.server.cluster.impl.MessageLoadBalancingType;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.apache.activemq.artemis.spi.core.remoting.Acceptor;
import org.apache.camel.CamelContext;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.component.jms.JmsComponent;
import org.apache.camel.impl.DefaultCamelContext;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jms.connection.CachingConnectionFactory;

/** Clustered brokers of someone else's, in this process. */
class BrokerClusterIT {
    private static final String INPUT = FlakyTotals.INPUT;
    private static final String TEN = FlakyTotals.TEN;

    private final Deque<AutoCloseable> parts = new ArrayDeque<>();
    private final int first = Ports.free();
    private final int second = Ports.free();

    @TempDir
    Path folder;

    private static String url(int port) {
        return "tcp://127.0.0.1:" + port;
    }

    private static void until(Callable<Boolean> condition) {
        await().atMost(Duration.ofSeconds(30)).until(condition);
    }

    private <T extends AutoCloseable> T closeLater(T part) {
        parts.push(part);
        return part;
    }

    @AfterEach
    void stop() throws Exception {
        while (!parts.isEmpty()) {
            parts.pop().close();
        }
    }

    private Configuration clustered(String data, int port, int peer) throws Exception {
        return OutsideBroker.configuration(port, folder.resolve(data))
                .addConnectorConfiguration("self", url(port))
                .addConnectorConfiguration("peer", url(peer))
                .addClusterConfiguration(new ClusterConnectionConfiguration()
                        .setName("brokers")
                        .setConnectorName("self")
                        .setRetryInterval(100)
                        .setMessageLoadBalancingType(MessageLoadBalancingType.ON_DEMAND)
                        .setStaticConnectors(port == peer ? List.of() : List.of("peer")));
    }

    private ActiveMQServer start(Configuration config) throws Exception {
        ActiveMQServer broker = ActiveMQServers.newActiveMQServer(config, true);
        parts.push(broker::stop);
        broker.start();
        return broker;
    }

    private List<ActiveMQServer> startTwo(long redistributionDelay) throws Exception {
        AddressSettings settings = new AddressSettings().setRedistributionDelay(redistributionDelay);
        return startTwo(
                clustered("a", first, second).addAddressSetting("#", settings),
                clustered("b", second, first).addAddressSetting("#", settings));
    }

    private List<ActiveMQServer> startTwo(Configuration one, Configuration other) throws Exception {
        List<ActiveMQServer> brokers = List.of(start(one), start(other));
        until(() -> brokers.stream()
                .allMatch(broker -> broker.getClusterManager()
                                .getClusterConnection("brokers")
                                .getNodes()
                                .size()
                        == 1));
        return brokers;
    }

    private static List<Integer> readers(List<ActiveMQServer> brokers) {
        return brokers.stream()
                .map(broker -> broker.locateQueue(INPUT))
                .map(queue -> queue == null ? 0 : queue.getConsumerCount())
                .toList();
    }

    /** Returns the options of two servers that share their caches. */
    private static List<String[]> pair(String broker, String otherBroker) throws Exception {
        int one = Ports.free();
        int other = Ports.free();
        String join = "--join=127.0.0.1:" + one + ",127.0.0.1:" + other;
        return List.of(
                new String[] {"--broker=" + broker, "--cluster-port=" + one, "--cluster-size=1", join},
                new String[] {"--broker=" + otherBroker, "--cluster-port=" + other, "--cluster-size=1", join});
    }

    private FlakyTotals serve(String broker) throws Exception {
        return closeLater(new FlakyTotals("--broker=" + broker));
    }

    @Test
    void brokerThatAdvertisesAnotherNameAppliesARetriedMessageOnce() throws Exception {
        start(clustered("a", first, first));
        FlakyTotals totals = serve("tcp://localhost:" + first);
        Client core = closeLater(Client.core(url(first)));
        Client amqp = closeLater(Client.amqp(url(first)));

        totals.failures.set(1);
        assertThat(core.ask(INPUT, TEN)).contains("\"total\":10");
        int sent = 1;
        for (Client sender : List.of(core, amqp)) {
            for (String lacks : List.of("id", "time", "id and time", "id and time")) {
                totals.failures.set(1);
                sender.jms
                        .createProducer()
                        .setDisableMessageID(lacks.contains("id"))
                        .setDisableMessageTimestamp(lacks.contains("time"))
                        .send(sender.jms.createQueue(INPUT), TEN);
                core.take(FlakyTotals.OUTPUT);
                assertThat(totals.total()).as("without " + lacks).isEqualTo(++sent * 10);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {0, -1})
    void twoServersOnTwoBrokersApplyEachRetriedMessageOnce(long redistributionDelay) throws Exception {
        List<ActiveMQServer> brokers = startTwo(redistributionDelay);
        List<String[]> options = pair(url(first), url(second));
        List<FlakyTotals> servers =
                List.of(closeLater(new FlakyTotals(options.get(0))), closeLater(new FlakyTotals(options.get(1))));
        assertThat(readers(brokers)).as("the second goes where the first reads").containsExactly(2, 0);

        int sent = 0;
        for (Client sender : List.of(closeLater(Client.core(url(first))), closeLater(Client.amqp(url(second))))) {
            for (int i = 0; i < 2; i++) {
                servers.forEach(server -> server.failures.set(1));
                assertThat(sender.ask(INPUT, TEN)).contains("\"total\":" + ++sent * 10);
            }
        }

        assertThat(servers.get(0).total()).isEqualTo(40);
    }

    /** The route reads over Core, so each part that it sends has the id of the AMQP message among its properties. */
    @ParameterizedTest
    @ValueSource(strings = {"core", "amqp"})
    void equalPartsOfOneAmqpMessageAllCountAndEachOnce(String protocolOfParts) throws Exception {
        List<ActiveMQServer> brokers = startTwo(0);
        CamelContext splitter = closeLater(new DefaultCamelContext());
        splitter.addComponent("core", cached(new ActiveMQConnectionFactory(url(second))));
        splitter.addComponent("amqp", cached(new JmsConnectionFactory("amqp://127.0.0.1:" + second)));
        RouteBuilder.addRoutes(
                splitter,
                routes -> routes.from("core:batches")
                        .split(routes.body().tokenize("\n"))
                        .to(protocolOfParts + ":" + INPUT + "?deliveryPersistent=false"));
        splitter.start();
        closeLater(Client.amqp(url(second))).send("batches", (TEN + "\n").repeat(500));
        until(() -> brokers.get(1).locateQueue("batches").getMessagesAcknowledged() == 1);

        // The parts are redistributed to the first broker, and some are delivered again after their write.
        FlakyTotals totals = serve(url(first));
        totals.failures.set(2);
        until(() -> brokers.stream()
                        .map(broker -> broker.locateQueue(FlakyTotals.OUTPUT))
                        .mapToLong(output -> output == null ? 0 : output.getMessageCount())
                        .sum()
                == 500);

        assertThat(totals.total()).isEqualTo(5000);
    }

    private JmsComponent cached(ConnectionFactory connections) {
        CachingConnectionFactory cache = new CachingConnectionFactory(connections);
        parts.addLast(cache::destroy);
        return JmsComponent.jmsComponentClientAcknowledge(cache);
    }

    @Test
    void messagesThatWaitOnAnotherBrokerAreServedWithoutRedistribution() throws Exception {
        startTwo(-1);
        Client here = closeLater(Client.core(url(first)));
        Client there = closeLater(Client.core(url(second)));
        there.send(INPUT, TEN);

        FlakyTotals totals = serve(url(first));
        until(() -> totals.total() == 10);

        totals.failures.set(1);
        assertThat(here.ask(INPUT, TEN)).contains("\"total\":20");
        assertThat(there.ask(INPUT, TEN)).contains("\"total\":30");
    }

    @Test
    void serversThatFindThemselvesOnTwoBrokersMeetOnOne() throws Exception {
        List<ActiveMQServer> brokers = startTwo(-1);
        serve(url(first));
        // The second server can't see where the first reads.
        Acceptor acceptor = brokers.get(0).getRemotingService().getAcceptor("jms");
        acceptor.pause();
        serve(url(second));
        brokers.get(0).getRemotingService().createAcceptor("again", url(first)).start();

        until(() -> readers(brokers).contains(2));
    }

    @Test
    void secondServerTakesNoPartOfABacklogThatTheFirstIsReading() throws Exception {
        List<ActiveMQServer> brokers = startTwo(0);
        List<String[]> options = pair(url(first), url(first));
        FlakyTotals one = closeLater(new FlakyTotals(options.get(0)));
        Client sender = closeLater(Client.core(url(first)));
        Queue queue = brokers.get(0).locateQueue(INPUT);
        queue.pause();
        int backlog = 30;
        for (int i = 1; i <= backlog; i++) {
            // Together they are more than a reader fetches ahead.
            sender.jms
                    .createProducer()
                    .setJMSCorrelationID("" + i)
                    .send(sender.jms.createQueue(INPUT), TEN + " ".repeat(45_000));
        }

        // The first server subscribes anew, to the whole backlog, and is held up at its first message.
        CountDownLatch held = one.hold();
        parts.push(held::countDown);
        Consumer earlier = queue.getConsumers().iterator().next();
        brokers.get(0).getActiveMQServerControl().closeConsumerConnectionsForAddress(INPUT);
        queue.resume();
        until(() -> one.total() == 10 && !queue.getConsumers().contains(earlier));
        closeLater(new FlakyTotals(options.get(1)));
        held.countDown();

        for (int i = 1; i <= backlog; i++) {
            Message reply = sender.take(FlakyTotals.OUTPUT);
            assertThat(reply.getJMSCorrelationID()).isEqualTo("" + i);
            assertThat(reply.getBody(String.class)).contains("\"total\":" + i * 10 + ",");
        }
    }

    @Test
    void readerFinishesItsBacklogBeforeItGoesToRequestsOnAnotherBroker() throws Exception {
        List<Configuration> configs = List.of(clustered("a", first, second), clustered("b", second, first));
        configs.forEach(config ->
                config.getClusterConfigurations().get(0).setMessageLoadBalancingType(MessageLoadBalancingType.OFF));
        List<ActiveMQServer> brokers = startTwo(configs.get(0), configs.get(1));
        FlakyTotals totals = serve(url(first));
        CountDownLatch held = totals.hold();
        parts.push(held::countDown);
        Client here = closeLater(Client.core(url(first)));
        Client there = closeLater(Client.core(url(second)));
        here.send(INPUT, TEN);
        here.send(INPUT, TEN);
        there.send(INPUT, TEN);

        long connections = brokers.get(1).getTotalConnectionCount();
        until(() -> brokers.get(1).getTotalConnectionCount() >= connections + 3); // one for each look
        held.countDown();

        until(() -> totals.total() == 30);
        assertThat(here.take(FlakyTotals.OUTPUT).getBody(String.class)).contains("\"total\":10");
        assertThat(here.take(FlakyTotals.OUTPUT).getBody(String.class)).contains("\"total\":20");
    }

    @Test
    void peerIsReachedWithTheOptionsOfTheUrl() throws Exception {
        Path keystore = folder.resolve("broker.p12");
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        List<String> command = new ArrayList<>(List.of(keytool, "-keystore", keystore.toString()));
        command.addAll(List.of(
                "-genkeypair -storepass secret -keyalg EC -dname CN=localhost -ext san=ip:127.0.0.1".split(" ")));
        assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
        // The brokers advertise a trust store that only they have.
        Path theirs = Files.copy(keystore, folder.resolve("theirs.p12"));
        String tls = "?sslEnabled=true&trustStorePassword=secret&trustStorePath=";
        List<Configuration> configs = List.of(clustered("a", first, second), clustered("b", second, first));
        for (Configuration config : configs) {
            config.getConnectorConfigurations()
                    .values()
                    .forEach(connector -> connector
                            .getParams()
                            .putAll(Map.of(
                                    "sslEnabled",
                                    true,
                                    "trustStorePassword",
                                    "secret",
                                    "trustStorePath",
                                    theirs.toString())));
            config.getAcceptorConfigurations()
                    .forEach(acceptor -> acceptor.getParams()
                            .putAll(Map.of(
                                    "sslEnabled",
                                    true,
                                    "keyStorePassword",
                                    "secret",
                                    "keyStorePath",
                                    keystore.toString())));
        }
        startTwo(configs.get(0), configs.get(1));
        closeLater(Client.core(url(second) + tls + keystore)).send(INPUT, TEN);
        Files.delete(theirs);

        FlakyTotals totals = serve(url(first) + tls + keystore);
        until(() -> totals.total() == 10);
    }

    @Test
    void peerThatCannotBeReachedLeavesTheServerHealthy() throws Exception {
        List<ActiveMQServer> brokers = startTwo(-1);
        FlakyTotals totals = serve(url(first));
        // The brokers keep the connections that they have.
        brokers.get(1).getRemotingService().getAcceptor("jms").pause();

        Web web = Web.at(totals.httpUrl());
        await().during(Duration.ofMillis(2500))
                .atMost(Duration.ofMinutes(1))
                .failFast(() -> web.get("/health").statusCode() != 200)
                .until(() -> web.get("/health").statusCode() == 200);
    }

    @Test
    void backupTakesOverAMessageThatWasAppliedButNotAcknowledged() throws Exception {
        ActiveMQServer primary = start(clustered("shared", first, second)
                .setHAPolicyConfiguration(new SharedStorePrimaryPolicyConfiguration()));
        until(primary::isActive);
        ActiveMQServer backup = start(clustered("shared", second, first)
                .setHAPolicyConfiguration(new SharedStoreBackupPolicyConfiguration()));
        until(() -> primary.getClusterManager().getClusterConnection("brokers").getTopology().getMembers().stream()
                .anyMatch(member -> member.getBackup() != null));
        FlakyTotals totals = serve("tcp://localhost:" + first);

        totals.failures.set(Integer.MAX_VALUE);
        Message request;
        try (Client sender = Client.core(url(first))) {
            request = sender.text(TEN);
            sender.send(INPUT, request);
        }
        until(() -> totals.failures.get() < Integer.MAX_VALUE);
        primary.fail(true);
        totals.failures.set(0);
        until(backup::isActive);

        Message reply = closeLater(Client.core(url(second))).take(FlakyTotals.OUTPUT);
        assertThat(reply.getJMSCorrelationID()).isEqualTo(request.getJMSMessageID());
        assertThat(totals.total()).isEqualTo(10);
    }
}
