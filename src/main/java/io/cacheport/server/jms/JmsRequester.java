package io.cacheport.server.jms;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cacheport.camel.DocumentOption;
import io.cacheport.camel.MessageOption;
import io.cacheport.camel.Port;
import io.cacheport.server.access.Role;
import io.cacheport.server.broker.BrokerClient;
import io.cacheport.server.broker.BrokerException;
import io.cacheport.server.broker.BrokerSession;
import io.cacheport.server.broker.Payload;
import io.cacheport.server.broker.Queues;
import io.cacheport.server.broker.ReplyTo;
import io.cacheport.value.Words;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Reader;
import java.io.Writer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.ActiveMQSecurityException;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.api.core.RoutingType;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.api.core.client.ClientConsumer;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.jspecify.annotations.Nullable;

/** Sends messages to a running server and waits for their replies. Bodies are streamed both ways. */
public final class JmsRequester implements AutoCloseable {

    /**
     * The properties of a message.
     *
     * @param key the key of a document
     * @param keepsFormat whether to be answered in the body's format, rather than in JSON
     */
    public record Properties(
            @Nullable String contentType,
            @Nullable String key,
            Map<MessageOption, String> options,
            boolean keepsFormat) {
        void putOn(ClientMessage request) {
            if (!keepsFormat) {
                request.putStringProperty(Envelope.REPLY_FORMAT, "json");
            }
            if (contentType != null) {
                request.putStringProperty(Envelope.CONTENT_TYPE, contentType);
            }
            if (key != null) {
                request.putStringProperty(DocumentOption.KEY.property(), key);
            }
            options.forEach((option, value) -> request.putStringProperty(option.property(), value));
        }
    }

    /** The reply to one message. */
    public static final class Reply implements Closeable {
        private final boolean rejected;
        private final Payload payload;

        private Reply(boolean rejected, Payload payload) {
            this.rejected = rejected;
            this.payload = payload;
        }

        /** Whether the rows are faults. */
        public boolean isRejected() {
            return rejected;
        }

        /** Writes the body, as UTF-8 if it is text, and leaves the stream open. */
        public void writeTo(OutputStream out) throws IOException {
            if (payload.type() == Message.TEXT_TYPE) {
                try (Reader text = payload.reader()) {
                    Writer writer = new OutputStreamWriter(out, UTF_8);
                    text.transferTo(writer);
                    writer.flush();
                }
            } else {
                try (InputStream bytes = payload.open()) {
                    bytes.transferTo(out);
                }
            }
        }

        @Override
        public void close() throws IOException {
            payload.close();
        }
    }

    private final BrokerClient broker;
    private final String cache;
    private final BrokerSession session;
    private final String replies = UUID.randomUUID().toString();
    private final ClientConsumer consumer;

    /**
     * Connects, to send to one cache.
     *
     * @throws BrokerException if that fails
     */
    public JmsRequester(BrokerClient broker, String cache) {
        this.broker = broker;
        this.cache = cache;
        try {
            session = broker.connect();
            session.core().createQueue(Queues.plain(replies).setDurable(false).setTemporary(true));
            consumer = session.core().createConsumer(replies);
        } catch (ActiveMQSecurityException e) {
            throw new BrokerException(
                    "The broker at " + broker + " does not let you in; give --user and --password", e);
        } catch (ActiveMQException e) {
            throw new BrokerException(
                    "No server answers at " + broker
                            + "; start one with serve, give --jms-port or --broker, or for TLS give its certificate with --cacert",
                    e);
        }
    }

    /**
     * Returns the ports that the cache has queues for.
     *
     * @throws BrokerException if it has none
     */
    public List<Port> ports() {
        List<Port> ports = Queues.REQUEST_PORTS.stream().filter(this::hasQueue).toList();
        if (ports.isEmpty()) {
            throw new BrokerException("The server at " + broker + " has no cache " + Words.quote(cache)
                    + "; give the name that its sheet has");
        }
        return ports;
    }

    private boolean hasQueue(Port port) {
        try {
            return session.core()
                    .queueQuery(SimpleString.of(Queues.of(cache, port)))
                    .isExists();
        } catch (ActiveMQException e) {
            throw failed(e);
        }
    }

    /**
     * Sends a persistent bytes message.
     *
     * @throws BrokerException if it can't be sent, fails on the server, or is not answered in time
     */
    public Reply ask(Port port, InputStream body, Properties properties, Duration patience) throws IOException {
        String queue = Queues.of(cache, port);
        ClientMessage request = session.newMessage(true);
        request.putStringProperty(ReplyTo.PROPERTY, "temp-queue://" + replies);
        properties.putOn(request);
        Payload.write(body, request);
        try {
            session.send(queue, RoutingType.ANYCAST, request);
            session.core().commit();
            ClientMessage reply = consumer.receive(patience.toMillis());
            if (reply == null) {
                throw new BrokerException(
                        "No reply came" + (session.isAlive() ? " in time" : ", as the broker has gone")
                                + ". The message is on " + queue + ", and takes effect when a server reads it");
            }
            return take(reply);
        } catch (ActiveMQSecurityException e) {
            throw new BrokerException(
                    "You may not send to " + queue + "; that takes the role " + Role.toSendTo(port), e);
        } catch (ActiveMQException e) {
            throw failed(e);
        }
    }

    private Reply take(ClientMessage reply) throws ActiveMQException, IOException {
        if (reply.containsProperty(Envelope.FAILURE)) {
            throw new BrokerException("The message failed on the server, and is on " + Queues.DEAD_LETTERS + ": "
                    + reply.getStringProperty(Envelope.FAILURE));
        }
        Payload payload = Payload.of(reply);
        reply.acknowledge();
        session.core().commit();
        return new Reply(reply.containsProperty(Envelope.ERROR_CODE), payload);
    }

    private BrokerException failed(ActiveMQException e) {
        return new BrokerException("The broker at " + broker + " says: " + e.getMessage(), e);
    }

    @Override
    public void close() {
        session.close();
    }
}
