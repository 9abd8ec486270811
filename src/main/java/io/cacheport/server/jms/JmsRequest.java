package io.cacheport.server.jms;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.cacheport.camel.CacheConstants;
import io.cacheport.camel.Port;
import io.cacheport.camel.SpoolBody;
import io.cacheport.format.Format;
import io.cacheport.memory.HeapEstimates;
import io.cacheport.memory.MemoryBudget;
import io.cacheport.memory.Reservation;
import io.cacheport.memory.Spool;
import io.cacheport.server.broker.Payload;
import io.cacheport.server.broker.ReplyTo;
import io.cacheport.server.port.ContentTypes;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.StoreException;
import io.cacheport.table.Fault;
import io.cacheport.table.Limits;
import io.cacheport.table.Rejection;
import io.cacheport.value.Words;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Reader;
import java.io.Writer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;

/** A message from a request queue, on its way to becoming a Camel message. */
final class JmsRequest implements Closeable {
    /** Past this, the text of a table's message is read from a file. */
    private static final long LONGEST_TEXT_IN_HEAP_BYTES = 4 << 20;

    private final Sheet sheet;
    private final Port port;
    private final Envelope envelope;
    private final Payload payload;
    private final MemoryBudget budget;
    private final Reservation reservation;
    private @Nullable Spool transcoded;

    JmsRequest(
            Sheet sheet, Port port, Envelope envelope, Payload payload, MemoryBudget budget, Reservation reservation) {
        this.sheet = sheet;
        this.port = port;
        this.envelope = envelope;
        this.payload = payload;
        this.budget = budget;
        this.reservation = reservation;
    }

    Envelope envelope() {
        return envelope;
    }

    Payload payload() {
        return payload;
    }

    /**
     * Sets a Camel message's headers and body.
     *
     * @throws Rejection for what is wrong with it as a JMS message, whatever it asks of the cache
     * @throws StoreException if other messages hold the heap that its body needs
     */
    void fill(org.apache.camel.Message message) throws IOException {
        message.getHeaders().putAll(envelope.headers());
        String replyFormat = (String) message.removeHeader(CacheConstants.REPLY_FORMAT);
        message.setBody(body(message));
        if (replyFormat != null) {
            message.setHeader(CacheConstants.REPLY_FORMAT, format(replyFormat));
        } else if (sheet.kind() == Sheet.Kind.DOCUMENTS) {
            // A document that a route saved as Java objects must go out as text.
            message.setHeader(CacheConstants.REPLY_FORMAT, Format.JSON);
        }
        if (envelope.hasUnreadableBody()) {
            throw rejection(
                    Fault.Code.MALFORMED,
                    "JMS has no form for this AMQP body; send a string, bytes, or a flat map of strings, numbers and booleans");
        }
        ReplyTo replyTo = envelope.replyTo();
        if (replyTo != null && replyTo.takesRequests()) {
            throw rejection(
                    Fault.Code.INVALID_VALUE,
                    "JMSReplyTo is " + Words.quote(replyTo.address())
                            + ", where the reply would be taken for a request; name a queue of your own");
        }
    }

    private Format format(String name) {
        return Arrays.stream(Format.values())
                .filter(format -> Words.of(format).equals(Words.fold(name)))
                .findAny()
                .orElseThrow(() -> rejection(
                        Fault.Code.INVALID_VALUE,
                        Envelope.REPLY_FORMAT + " is " + Words.quote(name) + "; give one of "
                                + Arrays.stream(Format.values()).map(Words::of).collect(Collectors.joining(", "))));
    }

    private @Nullable Object body(org.apache.camel.Message message) throws IOException {
        Spool file = payload.spool();
        return switch (payload.type()) {
            case Message.TEXT_TYPE -> file == null ? payload.text() : longText(file, message);
            case Message.BYTES_TYPE, Message.DEFAULT_TYPE -> file == null ? payload.bytes() : new SpoolBody(file);
            case Message.MAP_TYPE -> {
                message.setHeader(CacheConstants.REPLY_FORMAT, Format.JSON);
                yield map();
            }
            default -> {
                message.setBody(file == null ? payload.bytes() : new SpoolBody(file));
                message.setHeader(CacheConstants.REPLY_FORMAT, Format.JSON);
                throw rejection(
                        Fault.Code.MALFORMED,
                        "an object or stream message is never read; send a text, bytes or map message");
            }
        };
    }

    /**
     * The limit is on text as UTF-8. A text with more characters than the limit is left as it is, to be refused at
     * once.
     */
    private @Nullable Object longText(Spool file, org.apache.camel.Message message) throws IOException {
        if (sheet.kind() == Sheet.Kind.DOCUMENTS) {
            return document();
        }
        if (payload.size() <= LONGEST_TEXT_IN_HEAP_BYTES) {
            checkReserved(reservation.growForBody(payload.size() / 2));
            return payload.text();
        }
        if (port != Port.REPLACE && payload.size() / 2 > Limits.MESSAGE_BYTES) {
            declare(UTF_16LE, message);
            return new SpoolBody(file);
        }
        transcoded = new Spool();
        try (Reader in = payload.reader();
                Writer out = new OutputStreamWriter(transcoded.output(), UTF_8.newEncoder())) {
            in.transferTo(out);
        } catch (CharacterCodingException e) {
            throw rejection(Fault.Code.MALFORMED, "the text holds half a surrogate pair; send whole characters");
        }
        declare(UTF_8, message);
        return new SpoolBody(transcoded);
    }

    /** A document comes back as what it was saved as, so a text must stay a string. */
    private @Nullable String document() throws IOException {
        long mostCharacters = Math.min(
                Math.min(
                        budget.messageBytes() / HeapEstimates.PER_STORED_CHARACTER,
                        reservation.most() / HeapEstimates.PER_DECODED_CHARACTER),
                Limits.DOCUMENT_BYTES);
        if (payload.size() / 2 > mostCharacters) {
            throw rejection(
                    Fault.Code.TOO_LARGE,
                    "the text is over " + mostCharacters + " characters; split it, or send it as bytes");
        }
        checkReserved(reservation.growTo(payload.size() / 2 * HeapEstimates.PER_DECODED_CHARACTER));
        return payload.text();
    }

    private static void checkReserved(boolean reserved) {
        if (!reserved) {
            throw StoreException.busy();
        }
    }

    private static void declare(Charset charset, org.apache.camel.Message message) {
        message.setHeader(Exchange.CHARSET_NAME, charset.name());
        if (message.getHeader(Exchange.CONTENT_TYPE) instanceof String type) {
            message.setHeader(Exchange.CONTENT_TYPE, ContentTypes.withoutCharset(type));
        }
    }

    private Map<String, Object> map() throws IOException {
        long mostBytes = Math.min(budget.messageBytes(), reservation.most()) / HeapEstimates.PER_MAP_MESSAGE_BYTE;
        if (payload.size() > mostBytes) {
            throw rejection(
                    Fault.Code.TOO_LARGE,
                    "the map message is over " + (mostBytes >> 20) + " MiB; send it as text or bytes");
        }
        checkReserved(reservation.growTo(payload.size() * HeapEstimates.PER_MAP_MESSAGE_BYTE));
        Map<String, Object> entry = payload.map();
        if (entry == null) {
            throw rejection(Fault.Code.MALFORMED, "the body of the map message is no map; send it as text or bytes");
        }
        return entry;
    }

    private Rejection rejection(Fault.Code code, String reason) {
        return new Rejection(code, sheet.name() + ": " + reason);
    }

    @Override
    public void close() throws IOException {
        try (payload) {
            if (transcoded != null) {
                transcoded.close();
            }
        }
    }
}
