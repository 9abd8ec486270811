package io.cacheport.server.jms;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cacheport.camel.Port;
import io.cacheport.format.common.Body;
import io.cacheport.server.broker.Payload;
import io.cacheport.server.broker.Queues;
import io.cacheport.server.broker.Uuids;
import io.cacheport.server.port.ContentTypes;
import io.cacheport.sheet.Sheet;
import io.cacheport.value.Text;
import io.cacheport.value.ValueException;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.apache.camel.Exchange;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.ReaderInputStream;
import org.jspecify.annotations.Nullable;

/** A request on a cache's error queue, or among the dead letters. Its body is in the heap or in a file until it is closed. */
public final class KeptMessage implements Closeable {
    private static final Pattern BROKERS_ID = Pattern.compile("\\d{1,18}");
    private static final int BODY_CHARACTERS = 4000;

    final ClientMessage message;
    final Envelope envelope;
    final Payload payload;
    private final Sheet sheet;
    final String queue;

    /** Fetches the body. A large body that was left unread would end a browser's list early. */
    KeptMessage(Sheet sheet, String queue, ClientMessage message) throws ActiveMQException, IOException {
        this.sheet = sheet;
        this.queue = queue;
        this.message = message;
        this.envelope = new Envelope(message);
        this.payload = Payload.of(message);
    }

    /** Returns the filter that selects the message of an id, or null if no message can have that id. */
    static @Nullable String filterOf(String id) {
        return Uuids.isUuid(id)
                ? "AMQUserID = 'ID:" + id + "'"
                : BROKERS_ID.matcher(id).matches() ? Message.HDR_ORIG_MESSAGE_ID + " = " + id : null;
    }

    /** Returns the filter that selects this message, or null if its sender gave it no id. */
    @Nullable
    String filter() {
        String id = id();
        return id == null ? null : filterOf(id);
    }

    /**
     * Whether the broker has moved the message here, as it does when a request expires. The message then has its
     * sender's id and properties.
     */
    boolean isMovedByBroker() {
        return message.containsProperty(Message.HDR_ORIG_MESSAGE_ID);
    }

    private @Nullable String id() {
        return Objects.toString(
                isMovedByBroker() ? message.getObjectProperty(Message.HDR_ORIG_MESSAGE_ID) : message.getUserID(), null);
    }

    /** Returns the number that the broker has given the message on this queue. */
    long number() {
        return message.getMessageID();
    }

    long time() {
        return message.getObjectProperty(Message.HDR_ACTUAL_EXPIRY_TIME) instanceof Long expired
                ? expired
                : message.getTimestamp();
    }

    /** Returns the port that the message was sent to, or null if that is unknown. */
    public @Nullable Port port() {
        return Port.takingMessages(sheet.kind()).stream()
                .filter(port -> isMovedByBroker()
                        ? Queues.of(sheet.name(), port).equals(text(Message.HDR_ORIGINAL_QUEUE.toString()))
                        : port.toString().equals(text(Envelope.PORT)))
                .findAny()
                .orElse(null);
    }

    private @Nullable String text(String property) {
        return Objects.toString(message.getObjectProperty(property), null);
    }

    /** Returns what is known of the message, with the start of its body. */
    ObjectNode describe() throws IOException {
        boolean isRejected = !queue.equals(Queues.DEAD_LETTERS);
        String contentType = Objects.toString(envelope.headers().get(Exchange.CONTENT_TYPE), null);
        String body = start(contentType);
        ObjectNode json = JsonNodeFactory.instance
                .objectNode()
                .put("id", id())
                .put("queue", queue)
                .put("time", Instant.ofEpochMilli(time()).toString())
                .put("correlationId", text(Envelope.CORRELATION_ID))
                .put("port", Objects.toString(port(), null))
                .put("code", isRejected ? text(Envelope.ERROR_CODE) : null)
                .put(
                        "reason",
                        isRejected
                                ? text(Envelope.ERROR)
                                : isMovedByBroker() ? "It expired before it was read" : text(Envelope.FAILURE))
                .put("contentType", contentType(contentType))
                .put("bytes", message.getBodySize())
                .put("body", body == null ? null : body.substring(0, Math.min(body.length(), BODY_CHARACTERS)))
                .put("cut", body != null && body.length() > BODY_CHARACTERS);
        envelope.options().forEach(json.putObject("options")::put);
        json.set("faults", isRejected ? envelope.faults() : json.arrayNode());
        return json;
    }

    private boolean isText() {
        return payload.type() == Message.TEXT_TYPE;
    }

    /** A text is given out in UTF-8, whatever charset its sender has named. */
    private @Nullable String contentType(@Nullable String given) {
        return given != null && isText() ? ContentTypes.withoutCharset(given) : given;
    }

    private @Nullable String start(@Nullable String contentType) throws IOException {
        if (!isText() && payload.type() != Message.BYTES_TYPE && payload.type() != Message.DEFAULT_TYPE) {
            return mapAsJson();
        }
        try (Reader text = new InputStreamReader(payload.open(), isText() ? UTF_16LE : charsetOfBytes(contentType))) {
            char[] start = new char[BODY_CHARACTERS + 2];
            return new Body.Text(new String(start, 0, IOUtils.read(text, start))).pastMark();
        }
    }

    private Charset charsetOfBytes(@Nullable String contentType) throws IOException {
        try {
            return new Body.Bytes(payload::open, Text.charset(contentType, null)).charset();
        } catch (ValueException e) {
            return UTF_8; // the unknown charset may be why the message was rejected
        }
    }

    /** Returns null for any other message, and for a map so large that it is not in the heap. */
    private @Nullable String mapAsJson() throws IOException {
        Map<String, Object> members =
                payload.type() == Message.MAP_TYPE && payload.spool() == null ? payload.map() : null;
        return members == null
                ? null
                : JsonNodeFactory.instance.pojoNode(members).toString();
    }

    /** Returns the whole body, a text in UTF-8 and a map in JSON. Closing the stream closes the message. */
    public InputStream body() throws IOException {
        String json = mapAsJson();
        InputStream bytes = json != null
                ? new ByteArrayInputStream(json.getBytes(UTF_8))
                : isText()
                        ? ReaderInputStream.builder()
                                .setReader(new InputStreamReader(payload.open(), UTF_16LE))
                                .setCharset(UTF_8)
                                .get()
                        : payload.open();
        return new FilterInputStream(bytes) {
            @Override
            public void close() throws IOException {
                try (payload) {
                    super.close();
                }
            }
        };
    }

    @Override
    public void close() throws IOException {
        payload.close();
    }
}
