package io.cacheport.server.faults;

import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.ActiveMQServers;
import org.apache.activemq.artemis.core.server.JournalType;
import org.apache.activemq.artemis.core.settings.impl.AddressFullMessagePolicy;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;

/**
 * Someone else's broker, with Artemis's unforgiving defaults: no dead-letter queue, and a message is dropped after ten
 * failed deliveries. Its arguments are a port, a folder, and the addresses that are full with one message.
 */
public final class OutsideBroker {
    private OutsideBroker() {}

    public static Configuration configuration(int port, Path folder) throws Exception {
        ConfigurationImpl config = new ConfigurationImpl();
        config.setBrokerInstance(folder.toFile());
        return config.setSecurityEnabled(false)
                .setJMXManagementEnabled(false)
                .setJournalType(JournalType.NIO)
                .setJournalBufferTimeout_NIO(50_000)
                .setPageSyncTimeout(50_000)
                .setMaxDiskUsage(-1)
                .addAcceptorConfiguration("jms", "tcp://127.0.0.1:" + port + "?protocols=CORE,AMQP");
    }

    public static void main(String[] args) throws Exception {
        Configuration config = configuration(Integer.parseInt(args[0]), Path.of(args[1]));
        for (int i = 2; i < args.length; i++) {
            config.addAddressSetting(
                    args[i],
                    new AddressSettings()
                            .setMaxSizeMessages(1)
                            .setAddressFullMessagePolicy(AddressFullMessagePolicy.FAIL));
            // With a full queue to retry against, a server that counted its tries would soon lose a message.
            config.addAddressSetting("#", new AddressSettings().setMaxDeliveryAttempts(2));
        }
        ActiveMQServers.newActiveMQServer(config, true).start();
        System.out.println("Ready");
        new CountDownLatch(1).await();
    }
}
