package io.cacheport.camel;

import static java.util.Objects.requireNonNull;

import io.cacheport.format.common.Body;
import io.cacheport.memory.Spool;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Fault;
import io.cacheport.table.Limits;
import io.cacheport.table.Rejection;
import io.cacheport.value.Text;
import io.cacheport.value.ValueException;
import io.cacheport.value.Words;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Reader;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.AbstractCollection;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.LongConsumer;
import java.util.stream.BaseStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import javax.xml.transform.Source;
import javax.xml.transform.dom.DOMSource;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.apache.camel.NoTypeConversionAvailableException;
import org.apache.camel.StreamCache;
import org.apache.camel.WrappedFile;
import org.apache.camel.support.ExchangeHelper;
import org.apache.camel.support.MessageHelper;
import org.apache.camel.support.SynchronizationAdapter;
import org.apache.camel.util.IOHelper;
import org.jspecify.annotations.Nullable;
import org.w3c.dom.Node;
import org.w3c.dom.NodeList;

/** Takes the text or bytes out of a Camel message, in such a way that the message still has its whole body afterwards. */
public final class Bodies {

    private static final int PIECE_BYTES = 64 << 10;

    private Bodies() {}

    /** Whether a body is text or bytes, or nothing, rather than Java objects that stand for entries. */
    public static boolean isText(@Nullable Object body) {
        // Asking an object for an interface that it lacks is slow, and there are many to ask for.
        if (body instanceof AbstractMap || body instanceof AbstractCollection) {
            return false;
        }
        return body == null
                || isCharacters(body)
                || body instanceof byte[]
                || body instanceof InputStream
                || body instanceof StreamCache
                || body instanceof ByteBuffer
                || body instanceof WrappedFile<?>
                || body instanceof File
                || body instanceof Path;
    }

    public static boolean isCharacters(Object body) {
        return body instanceof CharSequence || body instanceof Reader || body instanceof Node || body instanceof Source;
    }

    /**
     * Returns the body of a message for which {@link #isText} holds.
     *
     * @param sized receives the body's approximate size in bytes
     * @param isMessage whether the size limit of a message applies
     * @throws Rejection if the body is too large, or names a charset that does not exist
     */
    public static Body of(Exchange exchange, String cache, LongConsumer sized, boolean isMessage) throws IOException {
        Message message = exchange.getMessage();
        Object body = message.getBody();
        if (body == null) {
            return new Body.Text("");
        }
        if (isCharacters(body)) {
            String text = text(message, body);
            checkSize(!isMessage || text.length() <= Limits.MESSAGE_BYTES / 3 ? 0 : utf8Length(text), cache);
            sized.accept(text.length());
            return new Body.Text(text);
        }
        return new Body.Bytes(
                bytes(message, body, sized.andThen(size -> checkSize(isMessage ? size : 0, cache))),
                charset(exchange, cache));
    }

    /** Returns a body for which {@link #isCharacters} holds. */
    public static String text(Message message, Object body) {
        if (body instanceof String text) {
            return text;
        }
        String text = requireNonNull(message.getBody(String.class));
        if (body instanceof Reader || (body instanceof Source && !(body instanceof DOMSource))) {
            message.setBody(text); // reading has used it up
        }
        return text;
    }

    private static long utf8Length(String text) {
        long length = text.length();
        for (int i = 0; i < text.length() && length <= Limits.MESSAGE_BYTES; i++) {
            char c = text.charAt(i);
            length += c < 0x80 ? 0 : c < 0x800 || Character.isSurrogate(c) ? 1 : 2;
        }
        return length;
    }

    /** Opens a body of bytes, once {@code checkSize} has accepted its size. */
    public static Body.Opener bytes(Message message, Object body, LongConsumer checkSize) throws IOException {
        if (body instanceof byte[] bytes) {
            checkSize.accept(bytes.length);
            return () -> new ByteArrayInputStream(bytes);
        }
        if (body instanceof ByteBuffer buffer) {
            checkSize.accept(buffer.remaining());
            byte[] bytes = copyOf(buffer);
            return () -> new ByteArrayInputStream(bytes);
        }
        if (body instanceof SpoolBody spooled) {
            checkSize.accept(spooled.length());
            return spooled.spool()::open;
        }
        Path path = path(body instanceof WrappedFile<?> wrapped ? wrapped.getFile() : body);
        if (path != null && Files.isRegularFile(path)) {
            checkSize.accept(Files.size(path));
            return () -> Files.newInputStream(path);
        }
        if (body instanceof StreamCache cached && body instanceof InputStream in && cached.length() > 0) {
            checkSize.accept(cached.length());
            return new CachedBytes(cached, in);
        }
        return kept(
                message,
                path != null ? Files.newInputStream(path) : requireNonNull(message.getBody(InputStream.class)),
                checkSize);
    }

    /** Returns what is left in a buffer, whose position stays as it is. */
    public static byte[] copyOf(ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.remaining()];
        buffer.get(buffer.position(), bytes);
        return bytes;
    }

    private static @Nullable Path path(@Nullable Object body) {
        return body instanceof File file ? file.toPath() : body instanceof Path path ? path : null;
    }

    /**
     * Buffers a stream that can be read only once. Reading stops at the size limit, and buffering in pieces needs no
     * more heap than that limit.
     */
    private static Body.Opener kept(Message message, InputStream in, LongConsumer checkSize) throws IOException {
        List<byte[]> pieces = new ArrayList<>();
        Body.Opener source = () -> new SequenceInputStream(Collections.enumeration(
                pieces.stream().map(ByteArrayInputStream::new).toList()));
        InputStream unread = in;
        try {
            long size = 0;
            for (int read = PIECE_BYTES; read == PIECE_BYTES; ) {
                byte[] piece = in.readNBytes(PIECE_BYTES);
                pieces.add(piece);
                read = piece.length;
                size += read;
                checkSize.accept(size);
            }
            unread = InputStream.nullInputStream();
            in.close();
            return source;
        } finally {
            if (message.getBody() instanceof InputStream) {
                message.setBody(new SequenceInputStream(source.open(), unread));
            }
        }
    }

    /**
     * Moves a whole table that is a stream which can be read only once to the disk, so that it takes no heap beside its
     * entries. The message keeps its body until its exchange is done. Any other body is left as it is.
     *
     * @throws Rejection if the stream is too large; it is then used up
     */
    public static void spoolOneShotStream(Exchange exchange, String cache) throws IOException {
        if (!(exchange.getMessage().getBody() instanceof InputStream in) || in instanceof StreamCache) {
            return;
        }
        Spool spool = new Spool();
        exchange.getExchangeExtension().addOnCompletion(new SynchronizationAdapter() {
            @Override
            public void onDone(Exchange done) {
                IOHelper.close(spool);
            }
        });
        exchange.getMessage().setBody(brokenOff(cache));
        try (in) {
            OutputStream out = spool.output();
            byte[] piece = new byte[PIECE_BYTES];
            for (int read = in.read(piece); read >= 0; read = in.read(piece)) {
                out.write(piece, 0, read);
                if (spool.size() > Limits.TABLE_BYTES) {
                    throw Limits.tableTooLarge(cache);
                }
            }
        }
        exchange.getMessage().setBody(new SpoolBody(spool));
    }

    /** Stands for a stream that was read in part, so that no redelivery takes the rest of it for the whole table. */
    private static InputStream brokenOff(String cache) {
        return new InputStream() {
            @Override
            public int read() throws IOException {
                throw new IOException(cache + ": the stream of the new table has broken off; send the table again");
            }

            @Override
            public int read(byte[] buffer, int offset, int length) throws IOException {
                return read();
            }
        };
    }

    private static void checkSize(long bytes, String cache) {
        if (bytes > Limits.MESSAGE_BYTES) {
            throw new Rejection(Fault.Code.TOO_LARGE, cache + ": the message is over 128 MiB; split it");
        }
    }

    private static @Nullable Charset charset(Exchange exchange, String cache) {
        try {
            return Text.charset(
                    exchange.getMessage().getHeader(Exchange.CONTENT_TYPE, String.class),
                    ExchangeHelper.getHeaderOrProperty(exchange, Exchange.CHARSET_NAME, String.class));
        } catch (ValueException e) {
            throw new Rejection(Fault.Code.MALFORMED, cache + ": " + e.getMessage());
        }
    }

    /**
     * Makes a list of a body that is an iterator or a stream of objects. Such a body can be read only once, but the
     * error port or a redelivery must still find the entries.
     *
     * <p>A whole table may have more entries than a message. The body is then a stream, which fails if it is read again.
     *
     * @param isMessage whether the limit of a message applies
     * @throws Rejection if the body has too many entries
     */
    public static void keepOneShotObjects(Message message, String cache, boolean isMessage) {
        if (message.getBody() instanceof AbstractMap) {
            return;
        }
        Object source = message.getBody() instanceof BaseStream<?, ?> stream ? stream.iterator() : message.getBody();
        if (source instanceof Iterator<?> rest && !(source instanceof Iterable<?>)) {
            List<@Nullable Object> items = new ArrayList<>();
            while (items.size() <= Limits.ENTRIES && rest.hasNext()) {
                items.add(rest.next());
            }
            message.setBody(
                    rest.hasNext()
                            ? Stream.concat(
                                    items.stream(),
                                    StreamSupport.stream(
                                            Spliterators.spliteratorUnknownSize(rest, Spliterator.ORDERED), false))
                            : items);
            if (isMessage && items.size() > Limits.ENTRIES) {
                throw Limits.tooManyEntries(cache);
            }
        }
    }

    /**
     * Returns what an expression has given for a field, with anything that stands for text as a string.
     *
     * @throws Rejection if the value is bytes that are not valid text
     */
    public static @Nullable Object plain(Exchange exchange, Sheet sheet, Field field, @Nullable Object value) {
        try {
            return value == null || value instanceof String ? value : plain(exchange, value);
        } catch (ValueException e) {
            throw new Rejection(List.of(new Fault(
                    0,
                    Fault.Code.INVALID_VALUE,
                    field.name(),
                    sheet.name() + ": " + Words.quote(field.name()) + " " + e.getMessage())));
        }
    }

    /**
     * Languages give bytes, streams and XML nodes where they mean text. Jackson would make Base64 or beans of those.
     *
     * @throws ValueException if the value is bytes that are not valid text
     */
    public static Object plain(Exchange exchange, Object value) {
        try {
            if (value instanceof NodeList || isCharacters(value)) {
                return ExchangeHelper.convertToMandatoryType(exchange, String.class, value);
            }
            return isText(value)
                    ? decode(
                            ExchangeHelper.convertToMandatoryType(exchange, byte[].class, value),
                            ExchangeHelper.getCharset(exchange))
                    : value;
        } catch (NoTypeConversionAvailableException e) {
            throw noText(ExchangeHelper.getCharset(exchange));
        } finally {
            MessageHelper.resetStreamCache(exchange.getMessage()); // it may be read again
        }
    }

    /**
     * Decodes bytes strictly. Camel's own converter would turn different invalid bytes into the same text.
     *
     * @throws ValueException if the bytes are not valid in the charset
     */
    public static String decode(byte[] bytes, Charset charset) {
        try {
            return charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException e) {
            throw noText(charset);
        }
    }

    private static ValueException noText(Charset charset) {
        return ValueException.invalid("is given bytes that are not " + charset + "; convert them to text first");
    }
}
