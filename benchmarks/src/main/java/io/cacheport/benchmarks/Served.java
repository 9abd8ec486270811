package io.cacheport.benchmarks;

import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSProducer;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Queue;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;

/** A {@code serve} process, and one JMS client of it on loopback. Every wait is bounded. */
final class Served implements AutoCloseable {
    private static final long PATIENCE_MILLIS = 60_000;
    private static final int BATCH = 250;

    enum Delivery {
        NOT_PERSISTENT,
        PERSISTENT,
        ONE_AT_A_TIME
    }

    final int jmsPort = Grid.freePort();
    final int httpPort = Grid.freePort();
    final Path folder;

    private final Process server;
    private final ActiveMQConnectionFactory factory;
    private final JMSContext jms;

    Served(Launcher launcher, String... options) throws IOException, InterruptedException {
        folder = launcher.folder();

        Stream<String> command = Stream.of("serve", Launcher.SHEET, "--jms-port=" + jmsPort, "--http-port=" + httpPort);
        server = launcher.start("1g", Stream.concat(command, Stream.of(options)).toArray(String[]::new));
        factory = new ActiveMQConnectionFactory("tcp://127.0.0.1:" + jmsPort);
        jms = connect();
    }

    private JMSContext connect() throws InterruptedException {
        for (int tries = 0; ; tries++) {
            try {
                return factory.createContext(JMSContext.SESSION_TRANSACTED);
            } catch (JMSRuntimeException e) {
                if (tries > PATIENCE_MILLIS / 100 || !server.isAlive()) {
                    server.destroy();
                    throw e;
                }
                TimeUnit.MILLISECONDS.sleep(100);
            }
        }
    }

    /** Sends one message to the table, and waits for its reply. */
    void ask(String message) {
        try (JMSConsumer replies = jms.createConsumer(jms.createQueue("cache.prices.output"))) {
            exchange(jms.createProducer(), jms.createQueue("cache.prices.input"), replies, List.of(message), false);
        }
    }

    /** Sends one-way messages, and reads what comes out. The percentiles are of the client's transactions. */
    Timing drive(String from, String to, Traffic traffic, Delivery delivery) {
        List<String> messages = traffic.messages();
        JMSProducer producer = jms.createProducer()
                .setDeliveryMode(
                        delivery == Delivery.NOT_PERSISTENT ? DeliveryMode.NON_PERSISTENT : DeliveryMode.PERSISTENT);
        if (!traffic.contentType().equals(Traffic.JSON)) {
            producer.setProperty("contentType", traffic.contentType());
        }
        Queue requests = jms.createQueue(from);
        int batch = delivery == Delivery.ONE_AT_A_TIME ? 1 : BATCH;
        try (JMSConsumer replies = jms.createConsumer(jms.createQueue(to))) {
            double[] micros = new double[messages.size() / batch];
            for (int i = 0; i < micros.length; i++) {
                long sent = System.nanoTime();
                exchange(producer, requests, replies, messages.subList(i * batch, (i + 1) * batch), traffic.hasKeys());
                micros[i] = (double) (System.nanoTime() - sent) / 1000;
            }
            Arrays.sort(micros);
            return new Timing(
                            micros.length * batch * 1e6 / Arrays.stream(micros).sum(),
                            micros[micros.length / 2],
                            micros[micros.length * 99 / 100])
                    .of(traffic.entries());
        } finally {
            jms.commit();
        }
    }

    private void exchange(
            JMSProducer producer, Queue requests, JMSConsumer replies, List<String> messages, boolean hasKeys) {
        for (int i = 0; i < messages.size(); i++) {
            (hasKeys ? producer.setProperty("cacheKey", "text" + i) : producer).send(requests, messages.get(i));
        }
        jms.commit();
        for (int left = messages.size(); left > 0; left--) {
            if (replies.receive(PATIENCE_MILLIS) == null) {
                throw new IllegalStateException("No reply came to a message on " + requests);
            }
        }
    }

    @Override
    public void close() {
        jms.close();
        factory.close();
        server.destroy();
        server.onExit().join();
    }
}
