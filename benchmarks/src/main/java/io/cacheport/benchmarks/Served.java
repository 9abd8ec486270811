package io.cacheport.benchmarks;

import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSProducer;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Queue;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;

/** A {@code serve} process, and one JMS client of it on loopback. Every wait is bounded. */
final class Served implements AutoCloseable {
    private static final long PATIENCE_MILLIS = 60_000;
    private static final int BATCH = 250;
    private static final int LATENCY_SAMPLES = 500;

    private final Process server;
    private final ActiveMQConnectionFactory factory;
    private final JMSContext jms;

    Served(Launcher launcher, String... options) throws IOException, InterruptedException {
        int port = Grid.freePort();
        Stream<String> command = Stream.of("serve", Launcher.SHEET, "--jms-port=" + port, "--http-port=0");
        server = launcher.start("1g", Stream.concat(command, Stream.of(options)).toArray(String[]::new));
        factory = new ActiveMQConnectionFactory("tcp://127.0.0.1:" + port);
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

    /** Sends one message, and waits for its reply. */
    void ask(String from, String to, String message) {
        try (JMSConsumer replies = jms.createConsumer(jms.createQueue(to))) {
            exchange(jms.createProducer(), jms.createQueue(from), replies, List.of(message));
        }
    }

    /**
     * Sends one-way messages, and reads what comes out. The client commits in batches, so that the server sets the pace.
     * The times of single messages are taken afterwards, one at a time.
     */
    Timing drive(String from, String to, List<String> messages, boolean persistent) {
        JMSProducer producer = jms.createProducer()
                .setDeliveryMode(persistent ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT);
        Queue requests = jms.createQueue(from);
        try (JMSConsumer replies = jms.createConsumer(jms.createQueue(to))) {
            long start = System.nanoTime();
            for (int sent = 0; sent < messages.size(); sent += BATCH) {
                exchange(producer, requests, replies, messages.subList(sent, Math.min(sent + BATCH, messages.size())));
            }
            double rate = messages.size() * 1e9 / (double) (System.nanoTime() - start);

            double[] micros = new double[LATENCY_SAMPLES];
            for (int i = 0; i < micros.length; i++) {
                long sent = System.nanoTime();
                exchange(producer, requests, replies, messages.subList(i, i + 1));
                micros[i] = (double) (System.nanoTime() - sent) / 1000;
            }
            Arrays.sort(micros);
            return new Timing(rate, micros[micros.length / 2], micros[micros.length * 99 / 100]);
        } finally {
            jms.commit();
        }
    }

    private void exchange(JMSProducer producer, Queue requests, JMSConsumer replies, List<String> messages) {
        messages.forEach(message -> producer.send(requests, message));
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
