package io.cacheport.server.broker;

import static java.nio.charset.StandardCharsets.UTF_16LE;

import io.cacheport.memory.Spool;
import io.cacheport.value.Sha256;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.Reader;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.activemq.artemis.api.core.ActiveMQBuffer;
import org.apache.activemq.artemis.api.core.ActiveMQBuffers;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.apache.activemq.artemis.reader.MapMessageUtil;
import org.jspecify.annotations.Nullable;

/**
 * The body of a received message, byte for byte. A large one goes to a file, so that its size costs no heap.
 *
 * <p>On the wire, a text is a byte that says it is not null, its length in bytes, and then UTF-16 with the low byte
 * first. That head is kept apart, so that the rest is plain text.
 */
public final class Payload implements Closeable {
    /** The property that marks an AMQP message whose body JMS has no form for. */
    public static final String UNREADABLE = "_AMQ_UNREADABLE_BODY";

    private static final int TEXT_HEAD = 1 + Integer.BYTES;
    private static final int CHUNK_BYTES = 64 << 10;
    private static final int LONGEST_UNSTREAMED = 32 << 10;

    private final byte type;
    private final ByteArrayOutputStream head = new ByteArrayOutputStream(TEXT_HEAD);
    private byte[] bytes = {};
    private @Nullable Spool file;

    private Payload(byte type) {
        this.type = type;
    }

    public static Payload of(ClientMessage message) throws IOException, ActiveMQException {
        Payload payload = new Payload(message.getType());
        int headLength = payload.type == Message.TEXT_TYPE ? TEXT_HEAD : 0;
        if (message.isLargeMessage()) {
            try {
                payload.receive(message, headLength);
            } catch (IOException | ActiveMQException | RuntimeException e) {
                payload.close();
                throw e;
            }
        } else {
            ActiveMQBuffer body = message.getReadOnlyBodyBuffer();
            while (payload.head.size() < headLength && body.readable()) {
                payload.head.write(body.readByte());
            }
            payload.bytes = new byte[body.readableBytes()];
            body.readBytes(payload.bytes);
        }
        return payload;
    }

    private void receive(ClientMessage message, int headLength) throws IOException, ActiveMQException {
        file = new Spool();
        try (OutputStream rest = file.output()) {
            message.saveToOutputStream(new OutputStream() {
                @Override
                public void write(int b) throws IOException {
                    write(new byte[] {(byte) b}, 0, 1);
                }

                @Override
                public void write(byte[] chunk, int from, int length) throws IOException {
                    int ofHead = Math.min(length, headLength - head.size());
                    head.write(chunk, from, ofHead);
                    rest.write(chunk, from + ofHead, length - ofHead);
                }
            });
        }
    }

    /** Returns one of the {@code _TYPE} constants of {@link Message}. */
    public byte type() {
        return type;
    }

    public long size() throws IOException {
        return file == null ? bytes.length : file.size();
    }

    /** Returns the spool of a large body. */
    public @Nullable Spool spool() {
        return file;
    }

    public byte[] bytes() throws IOException {
        return file == null ? bytes : file.open().readAllBytes();
    }

    public InputStream open() {
        return file == null ? new ByteArrayInputStream(bytes) : file.open();
    }

    /** Returns a digest of the body's bytes. */
    public String digest() throws IOException {
        return Sha256.of(open());
    }

    /** Returns the text of a text message, exactly: a decoder would replace half a surrogate pair. */
    @Nullable
    public String text() throws IOException {
        if (head.size() < TEXT_HEAD) {
            return null;
        }
        if (file == null) {
            return characters(bytes);
        }
        StringBuilder text = new StringBuilder(Math.toIntExact(size() / 2));
        try (InputStream in = open()) {
            for (byte[] chunk = in.readNBytes(CHUNK_BYTES); chunk.length > 0; chunk = in.readNBytes(CHUNK_BYTES)) {
                text.append(characters(chunk));
            }
        }
        return text.toString();
    }

    private static String characters(byte[] wire) {
        return ByteBuffer.wrap(wire)
                .order(ByteOrder.LITTLE_ENDIAN)
                .asCharBuffer()
                .toString();
    }

    /** Returns the members of a map message, or null if its body is no map. */
    public @Nullable Map<String, Object> map() throws IOException {
        byte[] all = bytes();
        Map<String, Object> members = new LinkedHashMap<>();
        try {
            ActiveMQBuffer wire = ActiveMQBuffers.wrappedBuffer(all);
            wire.writerIndex(all.length);
            MapMessageUtil.readBodyMap(wire)
                    .forEach((name, value) ->
                            members.put(name.toString(), value instanceof SimpleString text ? text.toString() : value));
            return members;
        } catch (RuntimeException e) {
            return null;
        }
    }

    public Reader reader() {
        return new InputStreamReader(open(), UTF_16LE.newDecoder());
    }

    /** Gives a message the same body. */
    public void copyTo(ClientMessage message) throws IOException {
        message.setType(type);
        if (file == null) {
            message.getBodyBuffer().writeBytes(head.toByteArray());
            message.getBodyBuffer().writeBytes(bytes);
        } else {
            message.setBodyInputStream(new SequenceInputStream(new ByteArrayInputStream(head.toByteArray()), open()));
        }
    }

    /** Gives a message a cache's reply as its body: bytes as a bytes message, and anything else as text. */
    public static void write(@Nullable Object reply, ClientMessage message) {
        if (reply instanceof InputStream stream) {
            message.setType(Message.BYTES_TYPE);
            message.setBodyInputStream(stream);
        } else if (reply instanceof byte[] content) {
            message.setType(Message.BYTES_TYPE);
            if (content.length > LONGEST_UNSTREAMED) {
                message.setBodyInputStream(new ByteArrayInputStream(content));
            } else {
                message.getBodyBuffer().writeBytes(content);
            }
        } else {
            String text = String.valueOf(reply);
            message.setType(Message.TEXT_TYPE);
            if (text.length() > LONGEST_UNSTREAMED) {
                message.setBodyInputStream(new EncodedText(text));
            } else {
                message.getBodyBuffer().writeNullableSimpleString(SimpleString.of(text));
            }
        }
    }

    static byte[] textHead(int characters) {
        return ByteBuffer.allocate(TEXT_HEAD)
                .put((byte) 1)
                .putInt(Math.multiplyExact(characters, 2))
                .array();
    }

    @Override
    public void close() throws IOException {
        if (file != null) {
            file.close();
        }
    }

    /** A text as the wire has it, made as it is read. */
    private static final class EncodedText extends InputStream {
        private final String text;
        private final ByteBuffer head;
        private long position;

        EncodedText(String text) {
            this.text = text;
            head = ByteBuffer.wrap(textHead(text.length()));
        }

        @Override
        public int read() {
            if (head.hasRemaining()) {
                return head.get() & 0xff;
            }
            if (position == 2L * text.length()) {
                return -1;
            }
            char c = text.charAt((int) (position / 2));
            return (position++ % 2 == 0 ? c : c >> 8) & 0xff;
        }

        @Override
        public int read(byte[] into, int from, int length) {
            int count = 0;
            for (int b; count < length && (b = read()) >= 0; count++) {
                into[from + count] = (byte) b;
            }
            return count == 0 && length > 0 ? -1 : count;
        }
    }
}
