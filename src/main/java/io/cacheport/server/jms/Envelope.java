package io.cacheport.server.jms;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.cacheport.camel.CacheConstants;
import io.cacheport.camel.DocumentOption;
import io.cacheport.camel.MessageOption;
import io.cacheport.format.json.JsonRows;
import io.cacheport.server.broker.Payload;
import io.cacheport.server.broker.ReplyTo;
import io.cacheport.table.Fault;
import java.io.IOException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.api.core.RoutingType;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;

/** All of a request but its body: its identity, where its reply goes, and the properties that travel on with it. */
final class Envelope {
    static final String CONTENT_TYPE = "contentType";
    static final String REPLY_FORMAT = "cacheReplyFormat";

    static final String NAME = "cacheName";
    static final String PORT = "cachePort";
    static final String ERROR_CODE = "cacheErrorCode";
    static final String ERROR = "cacheError";
    static final String FAULTS = "cacheFaults";
    static final String FAILURE = "cacheFailure";
    static final String RETRY_TOKEN = "cacheRetryToken";
    static final String HITS = "cacheHits";
    static final String MISSES = "cacheMisses";
    static final String REPEAT = "cacheRepeat";

    static final String CORRELATION_ID = "JMSCorrelationID";

    /** The id that an AMQP sender gave. The broker makes up a new Core id for such a message at each delivery. */
    private static final String AMQP_ID = "NATIVE_MESSAGE_ID";

    /** Artemis's JMS client marks all that it sends with this, and hides it from readers, so no route passes it on. */
    private static final String CORE_SENDER = "__AMQ_CID";

    private static final String AMQP_CONTENT_TYPE = "JMS_AMQP_ContentType";

    /** The only ways for a sender to set a header that a cache reads. */
    private static final Map<String, String> HEADERS = Stream.of(
                    Stream.of(
                            Map.entry(CONTENT_TYPE, Exchange.CONTENT_TYPE),
                            Map.entry(REPLY_FORMAT, CacheConstants.REPLY_FORMAT)),
                    Stream.of(DocumentOption.values()).map(option -> Map.entry(option.property(), option.header())),
                    Stream.of(MessageOption.values()).map(option -> Map.entry(option.property(), option.header())))
            .flatMap(pairs -> pairs)
            .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));

    /** Names that would steer Camel or the broker. */
    private static final List<String> RESERVED_PREFIXES =
            List.of("Camel", "org.apache.camel.", "_AMQ", "__AMQ", "__HDR_", "_HQ", "_hornetq", "JMS_", "JMSX");

    /** A message that is sent again from the error queue must not pass on its old verdict. */
    private static final Set<String> NOT_PASSED_ON = Set.of(
            NAME,
            PORT,
            ERROR_CODE,
            ERROR,
            FAULTS,
            FAILURE,
            RETRY_TOKEN,
            HITS,
            MISSES,
            REPEAT,
            ReplyTo.PROPERTY,
            CORRELATION_ID,
            AMQP_ID);

    /** A large message can't be sent with 100 KiB of properties. */
    private static final int MOST_PROPERTY_BYTES = 80 << 10;

    private static final int LONGEST_REASON = 4000;

    private static final ObjectMapper JSON = new ObjectMapper();

    private final ClientMessage message;
    private final Map<String, Object> properties = new LinkedHashMap<>();

    Envelope(ClientMessage message) {
        this.message = message;
        for (SimpleString name : message.getPropertyNames()) {
            Object value = plain(message.getObjectProperty(name));
            if (value != null && isSendersOwn(name.toString())) {
                properties.put(name.toString(), value);
            }
        }
    }

    private static boolean isSendersOwn(String name) {
        return !NOT_PASSED_ON.contains(name)
                && RESERVED_PREFIXES.stream()
                        .noneMatch(prefix -> name.regionMatches(true, 0, prefix, 0, prefix.length()));
    }

    private static @Nullable Object plain(@Nullable Object value) {
        return value instanceof SimpleString text ? text.toString() : value;
    }

    /**
     * Returns what tells this message from every other of its broker, and is the same when it is redelivered. The
     * broker's number does that alone, unless its journal is put back from a copy; the sender's id helps then.
     */
    String brokersMark(long number) {
        return number + " " + messageId();
    }

    /** Returns the id and the time that the sender gave, or null unless it gave both. */
    @Nullable
    String sendersMark() {
        Object id = messageId();
        return id == null || message.getTimestamp() == 0
                ? null
                : message.getTimestamp() + " "
                        + (id instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : id);
    }

    @Nullable
    String retryToken() {
        return plain(message.getObjectProperty(RETRY_TOKEN)) instanceof String token ? token : null;
    }

    /** Gives a dead letter what it needs to come back as the same request, also by the broker's own "retry". */
    void markForRetry(ClientMessage letter, String queue, String token) {
        letter.putStringProperty(RETRY_TOKEN, token);
        letter.putStringProperty(Message.HDR_ORIGINAL_ADDRESS, queue);
        letter.putStringProperty(Message.HDR_ORIGINAL_QUEUE, queue);
        letter.putByteProperty(Message.HDR_ORIG_ROUTING_TYPE, RoutingType.ANYCAST.getType());
    }

    /** Returns the options among the properties, by the names that an endpoint and a query give them. */
    Map<String, String> options() {
        Map<String, String> options = new TreeMap<>();
        properties.forEach((property, value) -> {
            if (HEADERS.containsKey(property) && !property.equals(CONTENT_TYPE) && !property.equals(REPLY_FORMAT)) {
                String name = property.substring("cache".length());
                options.put(Character.toLowerCase(name.charAt(0)) + name.substring(1), value.toString());
            }
        });
        return options;
    }

    /** Returns the rejected rows that an error carries. */
    JsonNode faults() throws IOException {
        return JSON.readTree(plain(message.getObjectProperty(FAULTS)) instanceof String rows ? rows : "[]");
    }

    /**
     * Gives a copy of the request the properties of {@link #putProperties}, its content type, and as many of its faults
     * as still fit.
     */
    void copyTo(ClientMessage copy, Map<String, String> ours, List<Fault> faults) throws IOException {
        int room = putProperties(copy, ours);
        if (hasUnreadableBody()) {
            copy.putBooleanProperty(Payload.UNREADABLE, true);
        }
        Object amqpContentType = message.getObjectProperty(AMQP_CONTENT_TYPE);
        if (amqpContentType != null && !copy.containsProperty(CONTENT_TYPE)) {
            copy.putStringProperty(CONTENT_TYPE, amqpContentType.toString());
        }
        for (int count = faults.size(); count > 0 && !copy.containsProperty(FAULTS); count = count * 9 / 10) {
            put(copy, FAULTS, JsonRows.faults(faults.subList(0, count)), room);
        }
    }

    /**
     * Returns the id that this message's own sender gave. A route that reads an AMQP message passes {@link #AMQP_ID} on
     * to all that it sends. The broker overwrites it if such a message has an AMQP id of its own; on any other message
     * it is left over from an earlier one.
     */
    private @Nullable Object messageId() {
        if (message.getUserID() == null) {
            return null;
        }
        Object amqp = message.containsProperty(CORE_SENDER) ? null : plain(message.getObjectProperty(AMQP_ID));
        return amqp != null ? amqp : "ID:" + message.getUserID();
    }

    private @Nullable Object correlationId() {
        Object given = plain(message.getObjectProperty(CORRELATION_ID));
        return given != null ? given : messageId();
    }

    boolean hasUnreadableBody() {
        return message.containsProperty(Payload.UNREADABLE);
    }

    boolean isFirstDelivery() {
        return message.getDeliveryCount() <= 1;
    }

    boolean isDurable() {
        return message.isDurable();
    }

    @Nullable
    ReplyTo replyTo() {
        Object name = message.getObjectProperty(ReplyTo.PROPERTY);
        return name == null ? null : ReplyTo.parse(name.toString());
    }

    /** Returns the headers of the Camel message: the sender's properties, and the options among them by Camel's names. */
    Map<String, Object> headers() {
        Map<String, Object> headers = new HashMap<>(properties);
        headers.keySet().removeIf(Exchange.CONTENT_TYPE::equalsIgnoreCase);
        Object amqpContentType = message.getObjectProperty(AMQP_CONTENT_TYPE);
        if (amqpContentType != null) {
            headers.put(Exchange.CONTENT_TYPE, amqpContentType.toString());
        }
        HEADERS.forEach((property, header) -> {
            Object value = properties.get(property);
            if (value != null) {
                headers.put(header, value.toString());
            }
        });
        Object correlationId = correlationId();
        if (correlationId != null) {
            headers.put(CORRELATION_ID, correlationId);
        }
        return headers;
    }

    /** Gives a reply or an error our own properties, the correlation id, and then as many of the sender's as fit. Returns the room left. */
    int putProperties(ClientMessage outgoing, Map<String, String> ours) {
        ours.forEach((name, value) ->
                outgoing.putStringProperty(name, value.substring(0, Math.min(value.length(), LONGEST_REASON))));
        int room = MOST_PROPERTY_BYTES;
        room -= put(outgoing, CORRELATION_ID, correlationId(), room);
        room -= put(
                outgoing,
                Message.HDR_GROUP_ID.toString(),
                plain(message.getObjectProperty(Message.HDR_GROUP_ID)),
                room);
        for (Map.Entry<String, Object> property : properties.entrySet()) {
            if (!ours.containsKey(property.getKey())) {
                room -= put(outgoing, property.getKey(), property.getValue(), room);
            }
        }
        return room;
    }

    private static int put(ClientMessage outgoing, String name, @Nullable Object value, int room) {
        int size = 16
                + 2 * name.length()
                + (value instanceof String text ? 2 * text.length() : value instanceof byte[] bytes ? bytes.length : 0);
        if (value == null || size > room) {
            return 0;
        }
        outgoing.putObjectProperty(name, value);
        return size;
    }
}
