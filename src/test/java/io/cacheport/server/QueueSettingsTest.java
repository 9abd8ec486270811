package io.cacheport.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.server.broker.Queues;
import io.cacheport.server.faults.OutsideBroker;
import jakarta.jms.Message;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.List;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.management.ResourceNames;
import org.apache.activemq.artemis.api.jms.management.JMSManagementHelper;
import org.apache.activemq.artemis.core.filter.Filter;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.ActiveMQServers;
import org.apache.activemq.artemis.core.server.Queue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What an operator has set on a queue stays, but that a request queue becomes exclusive. */
class QueueSettingsTest {
    private static final String FILTER = "region IS NULL OR region = 'EU'";

    @TempDir
    Path folder;

    private static QueueConfiguration operators(String queue) {
        return Queues.plain(queue)
                .setExclusive(false)
                .setFilterString(FILTER)
                .setMaxConsumers(7)
                .setRingSize(9000L)
                .setGroupBuckets(16)
                .setGroupFirstKey("first")
                .setGroupRebalance(true)
                .setConsumersBeforeDispatch(1)
                .setDelayBeforeDispatch(10L);
    }

    @Test
    void outsideBrokersQueueKeepsItsSettingsAsItBecomesExclusive() throws Exception {
        int port = ServeOptions.parse()
                .claim(InetAddress.getLoopbackAddress(), 0, "--jms-port")
                .getPort();
        ActiveMQServer broker = ActiveMQServers.newActiveMQServer(OutsideBroker.configuration(port, folder), true);
        broker.start();
        try {
            Queue queue = broker.createQueue(Queues.plain(FlakyTotals.INPUT));
            broker.updateQueue(operators(FlakyTotals.INPUT));

            serve("--broker=tcp://127.0.0.1:" + port).close();

            assertThat(queue.isExclusive()).isTrue();
            assertThat(queue.getFilter()).extracting(Filter::getFilterString).hasToString(FILTER);
            assertThat(queue.getMaxConsumers()).isEqualTo(7);
            assertThat(queue.getRingSize()).isEqualTo(9000);
            assertThat(queue.getGroupBuckets()).isEqualTo(16);
            assertThat(queue.getGroupFirstKey().toString()).isEqualTo("first");
            assertThat(queue.isGroupRebalance()).isTrue();
            assertThat(queue.getConsumersBeforeDispatch()).isOne();
            assertThat(queue.getDelayBeforeDispatch()).isEqualTo(10);
        } finally {
            broker.stop();
        }
    }

    @Test
    void embeddedBrokersQueuesKeepTheirSettingsOverARestart() throws Exception {
        List<String> queues = List.of(FlakyTotals.INPUT, FlakyTotals.OUTPUT);
        // The queues are made with their filter, as Artemis does not store one that an update gives.
        try (Server server = Servers.start(folder, List.of(Servers.example("prices")));
                Client client = Client.core(server.brokerUrl())) {
            for (String queue : queues) {
                String settings = operators(queue).toJSON();
                Message create = client.jms.createMessage();
                JMSManagementHelper.putOperationInvocation(create, ResourceNames.BROKER, "createQueue", settings);
                manage(client, create);
            }
        }
        try (Server server = serve();
                Client client = Client.core(server.brokerUrl())) {
            for (String queue : queues) {
                assertThat(setting(client, queue, "filter")).isEqualTo(FILTER);
                assertThat(setting(client, queue, "maxConsumers")).isEqualTo("7");
                assertThat(setting(client, queue, "ringSize")).isEqualTo("9000");
                assertThat(setting(client, queue, "exclusive")).isEqualTo("" + queue.equals(FlakyTotals.INPUT));
            }
        }
    }

    private Server serve(String... options) throws Exception {
        return Servers.start(folder, List.of(Servers.example("totals")), options);
    }

    private static String setting(Client client, String queue, String name) throws Exception {
        Message question = client.jms.createMessage();
        JMSManagementHelper.putAttribute(question, ResourceNames.QUEUE + queue, name);
        return manage(client, question);
    }

    private static String manage(Client client, Message request) throws Exception {
        Message reply = client.ask("activemq.management", request);
        assertThat(JMSManagementHelper.hasOperationSucceeded(reply)).isTrue();
        return String.valueOf(JMSManagementHelper.getResult(reply));
    }
}
