package io.cacheport.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cacheport.camel.Port;
import io.cacheport.server.broker.Queues;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import java.io.ByteArrayOutputStream;
import java.time.Instant;
import java.util.Objects;
import org.apache.activemq.artemis.api.core.ActiveMQBuffer;
import org.apache.activemq.artemis.api.core.ActiveMQBuffers;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.api.core.client.ClientConsumer;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.apache.activemq.artemis.api.core.client.ClientSession;
import org.apache.activemq.artemis.jms.client.ActiveMQSession;
import org.apache.activemq.artemis.reader.MessageUtil;
import org.jspecify.annotations.Nullable;

/** Shows what waits on a cache's error queue, and leaves it there. */
final class ErrorQueues {
    private static final int DEFAULT_LIMIT = 100;
    private static final int MOST = 1000;
    private static final int BODY_CHARACTERS = 4000;
    private static final int LARGEST_BODY_READ = 256 << 10;

    private final ConnectionFactory broker;

    ErrorQueues(ConnectionFactory broker) {
        this.broker = broker;
    }

    /** Browses below JMS, whose browser would load each body whole: a rejected one may be any size. */
    HttpReply browse(ApiRequest request) {
        String queue = Queues.of(request.cache().sheet().name(), Port.ERROR);
        int limit = request.number("$limit", 1, MOST, DEFAULT_LIMIT);
        ObjectNode json = JsonNodeFactory.instance.objectNode().put("queue", queue);
        try (Connection connection = broker.createConnection()) {
            ClientSession session = ((ActiveMQSession) connection.createSession()).getCoreSession();
            json.put("size", session.queueQuery(SimpleString.of(queue)).getMessageCount());
            ArrayNode messages = json.putArray("messages");
            try (ClientConsumer browser = session.createConsumer(queue, true)) {
                connection.start();
                ClientMessage message = browser.receiveImmediate();
                while (message != null) {
                    describe(message, messages.addObject());
                    message = messages.size() < limit ? browser.receiveImmediate() : null;
                }
            }
        } catch (JMSException | ActiveMQException e) {
            throw new HttpRefusal(503, "The broker can't be reached, or won't show " + queue);
        }
        return HttpReply.json(200, json);
    }

    private static void describe(ClientMessage message, ObjectNode json) throws ActiveMQException {
        int bytes = message.getBodySize();
        String body = bytes > LARGEST_BODY_READ ? null : text(message);
        boolean cut = body != null && body.length() > BODY_CHARACTERS;
        json.put("time", Instant.ofEpochMilli(message.getTimestamp()).toString())
                .put("correlationId", MessageUtil.getJMSCorrelationID(message))
                .put("port", message.getStringProperty("cachePort"))
                .put("code", message.getStringProperty("cacheErrorCode"))
                .put("reason", message.getStringProperty("cacheError"))
                .put("bytes", bytes)
                .put("body", body != null && cut ? body.substring(0, BODY_CHARACTERS) : body)
                .put("cut", cut);
    }

    private static @Nullable String text(ClientMessage message) throws ActiveMQException {
        ActiveMQBuffer body;
        if (message.isLargeMessage()) { // as any is that was sent as a stream, however short
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            message.saveToOutputStream(bytes);
            body = ActiveMQBuffers.wrappedBuffer(bytes.toByteArray());
            body.writerIndex(bytes.size());
        } else {
            body = message.getReadOnlyBodyBuffer();
        }
        if (message.getType() == Message.TEXT_TYPE) {
            return Objects.toString(body.readNullableSimpleString(), "");
        }
        return message.getType() == Message.BYTES_TYPE ? body.byteBuf().toString(UTF_8) : null;
    }
}
