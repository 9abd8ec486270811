package io.cacheport.server.broker;

import io.cacheport.camel.Port;
import io.cacheport.server.access.Keystore;
import io.cacheport.sheet.Sheet;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.activemq.artemis.api.core.RoutingType;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.api.core.TransportConfiguration;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.config.CoreAddressConfiguration;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.remoting.impl.invm.InVMAcceptorFactory;
import org.apache.activemq.artemis.core.remoting.impl.netty.NettyAcceptorFactory;
import org.apache.activemq.artemis.core.remoting.impl.netty.TransportConstants;
import org.apache.activemq.artemis.core.server.JournalType;
import org.apache.activemq.artemis.core.settings.impl.AddressFullMessagePolicy;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;
import org.jspecify.annotations.Nullable;

/** The configuration of the embedded broker: it drops nothing, and its heap is bounded. */
final class BrokerSettings {

    /** How long a write waits for others to share its sync. The default, 3.3 ms, is for spinning disks. */
    private static final int SYNC_WAIT_NANOS = 50_000;

    private static final int MIB = 1 << 20;

    private BrokerSettings() {}

    /** {@code heapBytes} is how much all queues may hold in the heap before they page to disk. */
    static Configuration of(
            Path data,
            InetSocketAddress address,
            @Nullable Keystore keystore,
            int inVmId,
            List<Sheet> sheets,
            long heapBytes) {
        Configuration config = new ConfigurationImpl()
                .setName("cacheport")
                .setSecurityEnabled(false)
                .setJMXManagementEnabled(false)
                .setCriticalAnalyzer(false)
                .setGlobalMaxSize(heapBytes)
                .addAcceptorConfiguration(
                        new TransportConfiguration(InVMAcceptorFactory.class.getName(), Map.of("serverId", inVmId)))
                .addAcceptorConfiguration(acceptor(address, keystore));
        journal(config, data);
        addresses(config, heapBytes);
        for (Sheet sheet : sheets) {
            if (Port.EVICTED.suits(sheet.kind())) {
                config.addAddressConfiguration(new CoreAddressConfiguration()
                        .setName(Queues.of(sheet.name(), Port.EVICTED))
                        .addRoutingType(RoutingType.MULTICAST));
            }
        }
        return config;
    }

    private static TransportConfiguration acceptor(InetSocketAddress address, @Nullable Keystore keystore) {
        Map<String, Object> parameters = new HashMap<>(keystore == null ? Map.of() : keystore.acceptorParameters());
        parameters.put(TransportConstants.HOST_PROP_NAME, address.getAddress().getHostAddress());
        parameters.put(TransportConstants.PORT_PROP_NAME, address.getPort());
        parameters.put(TransportConstants.PROTOCOLS_PROP_NAME, "CORE,AMQP");
        return new TransportConfiguration(NettyAcceptorFactory.class.getName(), parameters, "jms");
    }

    private static void journal(Configuration config, Path data) {
        Path folder = data.toAbsolutePath();
        config.setJournalType(JournalType.NIO)
                .setJournalDirectory(folder.resolve("journal").toString())
                .setBindingsDirectory(folder.resolve("bindings").toString())
                .setPagingDirectory(folder.resolve("paging").toString())
                .setLargeMessagesDirectory(folder.resolve("large-messages").toString())
                .setJournalFileSize(4 * MIB)
                .setJournalPoolFiles(10)
                .setJournalBufferTimeout_NIO(SYNC_WAIT_NANOS)
                .setPageSyncTimeout(SYNC_WAIT_NANOS)
                // Senders wait when the disk is nearly full, rather than when a large disk is 90% full.
                .setMaxDiskUsage(-1)
                .setMinDiskFree(100L * MIB);
    }

    private static void addresses(Configuration config, long heapBytes) {
        SimpleString deadLetters = SimpleString.of(Queues.DEAD_LETTERS);
        config.addAddressSetting(
                "#",
                new AddressSettings()
                        .setDeadLetterAddress(deadLetters)
                        .setAddressFullMessagePolicy(AddressFullMessagePolicy.PAGE)
                        // A queue that nobody reads pages by itself, before it makes all the others page.
                        .setMaxSizeBytes(heapBytes / 4)
                        .setPageSizeBytes(MIB)
                        // The buffer grows in steps of this size. The default takes 32 KB of every empty queue.
                        .setInitialQueueBufferSize(32)
                        .setMaxReadPageBytes(2 * MIB)
                        .setPrefetchPageBytes(MIB / 4)
                        .setDefaultAddressRoutingType(RoutingType.ANYCAST)
                        .setDefaultQueueRoutingType(RoutingType.ANYCAST));
        config.addAddressSetting(Queues.DEAD_LETTERS, new AddressSettings().setMaxDeliveryAttempts(-1));
        for (Port port : Queues.REQUEST_PORTS) {
            config.addAddressSetting(Queues.of("*", port), new AddressSettings().setExpiryAddress(deadLetters));
        }
    }
}
