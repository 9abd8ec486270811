package io.cacheport.camel;

import static org.awaitility.Awaitility.await;

import jakarta.jms.ConnectionFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.remoting.impl.netty.NettyAcceptor;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.apache.camel.CamelContext;
import org.apache.camel.component.jms.JmsComponent;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.springframework.jms.connection.CachingConnectionFactory;

/** An Artemis in this JVM, on loopback, that keeps nothing on disk. */
final class Broker implements AutoCloseable {
    private final EmbeddedActiveMQ artemis = new EmbeddedActiveMQ();
    private final List<CachingConnectionFactory> factories = new ArrayList<>();
    private final int port;

    Broker() {
        try {
            artemis.setConfiguration(new ConfigurationImpl()
                            .setPersistenceEnabled(false)
                            .setSecurityEnabled(false)
                            .setJMXManagementEnabled(false)
                            .setMaxDiskUsage(-1)
                            .addAddressSetting("#", new AddressSettings().setMaxDeliveryAttempts(-1))
                            .addAcceptorConfiguration("tcp", "tcp://127.0.0.1:0"))
                    .start();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
        port = ((NettyAcceptor) artemis.getActiveMQServer().getRemotingService().getAcceptor("tcp")).getActualPort();
    }

    /** Gives a context the transacted components {@code jms}, on Artemis's own protocol, and {@code amqp}. */
    void connect(CamelContext context) {
        context.addComponent("jms", component(new ActiveMQConnectionFactory("tcp://127.0.0.1:" + port)));
        context.addComponent("amqp", component(amqp()));
    }

    JmsConnectionFactory amqp() {
        return new JmsConnectionFactory("amqp://127.0.0.1:" + port);
    }

    private JmsComponent component(ConnectionFactory connections) {
        CachingConnectionFactory cached = new CachingConnectionFactory(connections);
        cached.setCacheConsumers(false);
        factories.add(cached);
        JmsComponent component = JmsComponent.jmsComponent(cached);
        component.getConfiguration().setTransacted(true);
        component.getConfiguration().setLazyCreateTransactionManager(false);
        component.getConfiguration().setCacheLevelName("CACHE_CONSUMER");
        component.getConfiguration().setReceiveTimeout(50);
        component.getConfiguration().setErrorHandler(failure -> {});
        return component;
    }

    /** Closes the cached sessions. Stopping a route interrupts its reader, which can leave a transaction failed for good. */
    void dropSessions() {
        factories.forEach(CachingConnectionFactory::resetConnection);
    }

    /** Whether every message of a queue has been acknowledged. */
    boolean isEmpty(String queue) {
        return artemis.getActiveMQServer().locateQueue(queue).getMessageCount() == 0;
    }

    /** Adds a copy of a queue's first message under a new number, as its move from another broker would. */
    void duplicateFirst(String queue) throws Exception {
        var messages = artemis.getActiveMQServer().locateQueue(queue);
        var first = await().until(messages::peekFirstMessage, Objects::nonNull).getMessage();
        long number = artemis.getActiveMQServer().getStorageManager().generateID();
        artemis.getActiveMQServer().getPostOffice().route(first.copy(number), false);
    }

    int subscribers(String topic) throws Exception {
        return artemis.getActiveMQServer()
                .bindingQuery(SimpleString.of(topic))
                .getQueueNames()
                .size();
    }

    @Override
    public void close() {
        factories.forEach(CachingConnectionFactory::destroy);
        try {
            artemis.stop();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }
}
