package io.cacheport.server;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.util.Collections;
import java.util.Enumeration;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.apache.activemq.artemis.jms.client.ActiveMQMessage;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.apache.qpid.jms.message.JmsMessage;
import org.apache.qpid.jms.provider.amqp.message.AmqpJmsMessageFacade;

/** An ordinary JMS client, as a user would write one. */
public final class Client implements AutoCloseable {
    private static final long PATIENCE_MILLIS = 60_000;

    public final JMSContext jms;
    private final Destination replies;
    private final JMSConsumer replyConsumer;

    private Client(ConnectionFactory factory) {
        jms = factory.createContext();
        replies = jms.createTemporaryQueue();
        replyConsumer = jms.createConsumer(replies);
    }

    public static Client core(String url) {
        return new Client(new ActiveMQConnectionFactory(url));
    }

    public static Client core(String url, String user, String password) {
        return new Client(new ActiveMQConnectionFactory(url, user, password));
    }

    public static Client amqp(String url) {
        return new Client(new JmsConnectionFactory(url.replace("tcp:", "amqp:")));
    }

    public Message text(String text) {
        return jms.createTextMessage(text);
    }

    public Message bytes(byte[] content) throws JMSException {
        var message = jms.createBytesMessage();
        message.writeBytes(content);
        return message;
    }

    /** Returns a message with a property of a type that AMQP has and JMS lacks, as a client in another language sends. */
    public Message amqpText(String text, String property, Object value) throws JMSException {
        Message message = text(text);
        ((AmqpJmsMessageFacade) ((JmsMessage) message).getFacade()).setApplicationProperty(property, value);
        return message;
    }

    public void send(String queue, String text) {
        send(queue, text(text));
    }

    public void send(String queue, Message message) {
        jms.createProducer().setDeliveryMode(DeliveryMode.PERSISTENT).send(jms.createQueue(queue), message);
    }

    public String ask(String queue, String text) throws JMSException {
        return ask(queue, text(text)).getBody(String.class);
    }

    public Message ask(String queue, Message request) throws JMSException {
        request.setJMSReplyTo(replies);
        send(queue, request);
        Message reply = replyConsumer.receive(PATIENCE_MILLIS);
        assertThat(reply).as("the reply to a message on " + queue).isNotNull();
        return reply;
    }

    public Message take(String queue) {
        try (JMSConsumer consumer = jms.createConsumer(jms.createQueue(queue))) {
            Message message = consumer.receive(PATIENCE_MILLIS);
            assertThat(message).as("a message on " + queue).isNotNull();
            if (message instanceof ActiveMQMessage core) {
                core.checkBuffer(); // a large body can be fetched only while its consumer is open
            }
            return message;
        }
    }

    /** Counts the messages on a queue that nobody is reading. */
    public int count(String queue) throws JMSException {
        try (var browser = jms.createBrowser(jms.createQueue(queue))) {
            Enumeration<?> messages = browser.getEnumeration();
            return Collections.list(messages).size();
        }
    }

    @Override
    public void close() {
        jms.close();
    }
}
