package io.cacheport.server.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheport.server.Client;
import io.cacheport.server.FlakyTotals;
import jakarta.jms.Message;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.activemq.artemis.core.config.ClusterConnectionConfiguration;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.config.ha.SharedStoreBackupPolicyConfiguration;
import org.apache.activemq.artemis.core.config.ha.SharedStorePrimaryPolicyConfiguration;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.ActiveMQServers;
import org.apache.activemq.artemis.core.server.cluster.impl.MessageLoadBalancingType;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Clustered brokers of someone else's, in this process. */
class BrokerClusterIT {
    private static final String INPUT = FlakyTotals.INPUT;
    private static final String TEN = FlakyTotals.TEN;

    private final Deque<AutoCloseable> parts = new ArrayDeque<>();
    private final int first = freePort();
    private final int second = freePort();

    @TempDir
    Path folder;

    BrokerClusterIT() throws Exception {}

    private static int freePort() throws Exception {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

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

    private void startTwo(long redistributionDelay) throws Exception {
        AddressSettings settings = new AddressSettings().setRedistributionDelay(redistributionDelay);
        List<ActiveMQServer> brokers = List.of(
                start(clustered("a", first, second).addAddressSetting("#", settings)),
                start(clustered("b", second, first).addAddressSetting("#", settings)));
        until(() -> brokers.stream()
                .allMatch(broker -> broker.getClusterManager()
                                .getClusterConnection("brokers")
                                .getNodes()
                                .size()
                        == 1));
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
        startTwo(redistributionDelay);
        String one = "127.0.0.1:" + freePort();
        String other = "127.0.0.1:" + freePort();
        List<FlakyTotals> servers = List.of(
                closeLater(new FlakyTotals(
                        "--broker=" + url(first),
                        "--cluster-port=" + one.substring(10),
                        "--cluster-size=1",
                        "--join=" + one + "," + other)),
                closeLater(new FlakyTotals(
                        "--broker=" + url(second),
                        "--cluster-port=" + other.substring(10),
                        "--cluster-size=1",
                        "--join=" + one + "," + other)));

        int sent = 0;
        for (Client sender : List.of(closeLater(Client.core(url(first))), closeLater(Client.amqp(url(second))))) {
            for (int i = 0; i < 2; i++) {
                servers.forEach(server -> server.failures.set(1));
                assertThat(sender.ask(INPUT, TEN)).contains("\"total\":" + ++sent * 10);
            }
        }

        assertThat(servers.get(0).total()).isEqualTo(40);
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
