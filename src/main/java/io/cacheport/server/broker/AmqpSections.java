package io.cacheport.server.broker;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Date;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.ICoreMessage;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.protocol.amqp.broker.AMQPLargeMessage;
import org.apache.activemq.artemis.protocol.amqp.broker.AMQPMessage;
import org.apache.activemq.artemis.protocol.amqp.broker.AMQPStandardMessage;
import org.apache.activemq.artemis.protocol.amqp.util.NettyWritable;
import org.apache.activemq.artemis.protocol.amqp.util.TLSEncode;
import org.apache.qpid.proton.amqp.Binary;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.messaging.AmqpSequence;
import org.apache.qpid.proton.amqp.messaging.AmqpValue;
import org.apache.qpid.proton.amqp.messaging.ApplicationProperties;
import org.apache.qpid.proton.amqp.messaging.Data;
import org.apache.qpid.proton.amqp.messaging.Header;
import org.apache.qpid.proton.amqp.messaging.MessageAnnotations;
import org.apache.qpid.proton.amqp.messaging.Properties;
import org.apache.qpid.proton.amqp.messaging.Section;
import org.apache.qpid.proton.codec.DecoderImpl;
import org.apache.qpid.proton.codec.EncoderImpl;
import org.apache.qpid.proton.codec.EncodingCodes;
import org.apache.qpid.proton.codec.ReadableBuffer;
import org.apache.qpid.proton.codec.WritableBuffer;
import org.jspecify.annotations.Nullable;

/** The sections of an AMQP message, with its properties in types that JMS has. A large body stays in its file. */
final class AmqpSections {
    /**
     * The most bytes that are decoded of a large message: its properties, and a body that is neither a string nor
     * bytes.
     */
    private static final int MOST_DECODED_BYTES = 1 << 20;

    private static final List<Class<?>> BODIES = List.of(Data.class, AmqpValue.class, AmqpSequence.class);
    private static final Data NO_BYTES = new Data(new Binary(new byte[0]));

    /** A file from some byte on: a body as it is, or the data sections that hold it. */
    record Range(Path file, long start, boolean inSections) {
        InputStream open() throws IOException {
            InputStream in = Files.newInputStream(file);
            in.skipNBytes(start);
            return inSections ? new DataSections(in) : in;
        }
    }

    private final AMQPMessage message;
    private final Map<Symbol, Object> annotations = new HashMap<>();
    private final Map<String, Object> ownProperties = new LinkedHashMap<>();
    private @Nullable Header header;
    private @Nullable Properties properties;
    private @Nullable Section body;
    private @Nullable Range bodyInFile;
    private boolean readable = true;

    AmqpSections(AMQPMessage message) throws IOException {
        this.message = message;
        take(message.getHeader());
        take(message.getMessageAnnotations());
        take(message.getProperties());
        take(message.getApplicationProperties());
        Section first = message.getBody();
        body = first instanceof Data ? allData(message) : first;
    }

    private static Data allData(AMQPMessage message) throws IOException {
        ReadableBuffer encoded = message.getSendBuffer(0, null).duplicate().rewind();
        DecoderImpl decoder = TLSEncode.getDecoder();
        try {
            decoder.setBuffer(encoded);
            while (decoder.peekConstructor().getTypeClass() != Data.class) {
                decoder.readConstructor().skipValue();
            }
        } finally {
            decoder.setBuffer(null);
        }
        byte[] sections = new byte[encoded.remaining()];
        encoded.get(sections);
        try (InputStream in = new DataSections(new ByteArrayInputStream(sections))) {
            return new Data(new Binary(in.readAllBytes()));
        }
    }

    /** The message's own getters would read its whole file. */
    AmqpSections(AMQPLargeMessage message) throws IOException, ActiveMQException {
        this.message = message;
        Path file = message.getAppendFile().getJavaFile().toPath();
        DecoderImpl decoder = TLSEncode.getDecoder();
        try (InputStream in = Files.newInputStream(file)) {
            ByteBuffer start = ByteBuffer.wrap(in.readNBytes(MOST_DECODED_BYTES));
            decoder.setByteBuffer(start);
            while (start.hasRemaining()
                    && !BODIES.contains(decoder.peekConstructor().getTypeClass())) {
                take(decoder.readObject());
            }
            if (start.hasRemaining()) {
                takeBody(decoder, start, file);
            }
        } finally {
            decoder.setBuffer(null);
        }
    }

    private void takeBody(DecoderImpl decoder, ByteBuffer start, Path file) throws IOException {
        int section = start.position();
        long size = Files.size(file);
        if (decoder.peekConstructor().getTypeClass() == Data.class) {
            bodyInFile = new Range(file, section, true);
            body = NO_BYTES;
            return;
        }
        start.position(section + 1);
        decoder.readObject(); // the section's descriptor
        byte encoding = start.get();
        boolean isBytes = encoding == EncodingCodes.VBIN32;
        if ((isBytes || encoding == EncodingCodes.STR32)
                && Integer.toUnsignedLong(start.getInt()) == size - start.position()) {
            bodyInFile = new Range(file, start.position(), false);
            body = new AmqpValue(isBytes ? NO_BYTES.getValue() : "");
        } else if (size <= MOST_DECODED_BYTES) {
            start.position(section);
            body = (Section) decoder.readObject();
        } else {
            bodyInFile = new Range(file, section, false);
            body = NO_BYTES;
            readable = false;
        }
    }

    private void take(@Nullable Object section) {
        if (section instanceof Header given) {
            header = given;
        } else if (section instanceof Properties given) {
            properties = given;
        } else if (section instanceof MessageAnnotations given && given.getValue() != null) {
            // The annotations that the broker acts on, such as a delivery time or the kind of the reply's destination,
            // are numbers.
            annotations.putAll(given.getValue());
            annotations.values().removeIf(value -> !(value instanceof Number));
        } else if (section instanceof ApplicationProperties given && given.getValue() != null) {
            given.getValue().forEach((name, value) -> {
                if (value != null && !name.startsWith("JMS")) {
                    ownProperties.put(name, inJmsType(value));
                }
            });
        }
    }

    private static Object inJmsType(Object value) {
        if (value instanceof Date date) {
            return date.toInstant().toString();
        }
        return value instanceof Number || value instanceof Boolean || value instanceof Binary
                ? value
                : value.toString();
    }

    /** Returns the body that the Core message is still to be given. */
    @Nullable
    Range bodyInFile() {
        return bodyInFile;
    }

    /** Returns the Core message. A body that JMS has no form for is kept as AMQP encodes it, and marked. */
    ICoreMessage toCore(long id) {
        if (readable) {
            try {
                return convert(id, body);
            } catch (RuntimeException e) {
                body = new Data(new Binary(encoded(body)));
            }
        }
        ICoreMessage core = convert(id, body);
        core.putBooleanProperty(Payload.UNREADABLE, true);
        return core;
    }

    private ICoreMessage convert(long id, @Nullable Section content) {
        SimpleString replyTo = properties == null ? null : SimpleString.of(properties.getReplyTo());
        AMQPStandardMessage plain = AMQPStandardMessage.createMessage(
                id, 0, replyTo, header, properties, null, annotations, ownProperties, null, content);
        plain.setAddress(message.getAddressSimpleString());
        ICoreMessage core = plain.toCore();
        core.setMessageID(id);
        return core;
    }

    private static byte[] encoded(@Nullable Section section) {
        ByteBuf bytes = Unpooled.buffer();
        EncoderImpl encoder = TLSEncode.getEncoder();
        try {
            encoder.setByteBuffer(new NettyWritable(bytes));
            encoder.writeObject(section);
            return ByteBufUtil.getBytes(bytes);
        } finally {
            encoder.setByteBuffer((WritableBuffer) null);
        }
    }
}
