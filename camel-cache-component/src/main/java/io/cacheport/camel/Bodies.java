package io.cacheport.camel;

import static java.util.Objects.requireNonNull;

import io.cacheport.format.Body;
import io.cacheport.sheet.Words;
import io.cacheport.table.Fault;
import io.cacheport.table.Limits;
import io.cacheport.table.Rejection;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.xml.transform.Source;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.apache.camel.StreamCache;
import org.apache.camel.WrappedFile;
import org.apache.camel.support.ExchangeHelper;
import org.jspecify.annotations.Nullable;
import org.w3c.dom.Node;

/** Takes the text or bytes out of a Camel message, in such a way that the message still has its whole body afterwards. */
final class Bodies {
    private static final Pattern CHARSET = Pattern.compile("(?i);\\s*charset\\s*=\\s*\"?([^\\s;\"]+)");
    private static final int CHUNK_BYTES = 64 << 10;

    private Bodies() {}

    /** Whether a body is text or bytes, or nothing, rather than Java objects that stand for entries. */
    static boolean isText(@Nullable Object body) {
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

    private static boolean isCharacters(Object body) {
        return body instanceof CharSequence || body instanceof Reader || body instanceof Node || body instanceof Source;
    }

    /**
     * Returns the body of a message for which {@link #isText} holds.
     *
     * @throws Rejection if it is too large, or names a charset that does not exist
     */
    static Body of(Exchange exchange, String cache) throws IOException {
        Message message = exchange.getMessage();
        Object body = message.getBody();
        if (body == null) {
            return new Body.Text("");
        }
        if (isCharacters(body)) {
            String text = body instanceof String string ? string : requireNonNull(message.getBody(String.class));
            if (body instanceof Reader) {
                message.setBody(text);
            }
            checkSize(text.length() <= Limits.MESSAGE_BYTES / 3 ? 0 : utf8Length(text), cache);
            return new Body.Text(text);
        }
        return new Body.Bytes(bytes(message, body, cache), charset(exchange, cache));
    }

    private static long utf8Length(String text) {
        long length = text.length();
        for (int i = 0; i < text.length() && length <= Limits.MESSAGE_BYTES; i++) {
            char c = text.charAt(i);
            length += c < 0x80 ? 0 : c < 0x800 || Character.isSurrogate(c) ? 1 : 2;
        }
        return length;
    }

    private static Body.Bytes.Source bytes(Message message, Object body, String cache) throws IOException {
        Object content = body instanceof WrappedFile<?> wrapped && wrapped.getFile() instanceof File file ? file : body;
        if (content instanceof byte[] bytes) {
            checkSize(bytes.length, cache);
            return () -> new ByteArrayInputStream(bytes);
        }
        Path path = content instanceof File file ? file.toPath() : content instanceof Path same ? same : null;
        if (path != null && Files.isRegularFile(path)) {
            checkSize(Files.size(path), cache);
            return () -> Files.newInputStream(path);
        }
        if (content instanceof StreamCache cached && content instanceof InputStream in && cached.length() > 0) {
            checkSize(cached.length(), cache);
            return new CachedBytes(cached, in);
        }
        return buffered(
                message,
                path != null ? Files.newInputStream(path) : requireNonNull(message.getBody(InputStream.class)),
                cache);
    }

    /** Keeps a stream that can be read only once. It stops at the limit, and in pieces needs no more heap than that. */
    private static Body.Bytes.Source buffered(Message message, InputStream in, String cache) throws IOException {
        List<byte[]> chunks = new ArrayList<>();
        long size = 0;
        for (int read = CHUNK_BYTES; read == CHUNK_BYTES && size <= Limits.MESSAGE_BYTES; size += read) {
            chunks.add(in.readNBytes(CHUNK_BYTES));
            read = chunks.get(chunks.size() - 1).length;
        }
        Body.Bytes.Source source = () -> new SequenceInputStream(Collections.enumeration(
                chunks.stream().map(ByteArrayInputStream::new).toList()));
        boolean whole = size <= Limits.MESSAGE_BYTES;
        if (whole) {
            in.close();
        }
        if (message.getBody() instanceof InputStream) {
            message.setBody(whole ? source.open() : new SequenceInputStream(source.open(), in));
        }
        checkSize(size, cache);
        return source;
    }

    private static void checkSize(long bytes, String cache) {
        if (bytes > Limits.MESSAGE_BYTES) {
            throw new Rejection(Fault.Code.TOO_LARGE, cache + ": the message is over 128 MiB; split it");
        }
    }

    private static @Nullable Charset charset(Exchange exchange, String cache) {
        Message message = exchange.getMessage();
        Matcher inContentType = CHARSET.matcher(message.getHeader(Exchange.CONTENT_TYPE, "", String.class));
        String name = inContentType.find()
                ? inContentType.group(1)
                : ExchangeHelper.getHeaderOrProperty(exchange, Exchange.CHARSET_NAME, String.class);
        try {
            return name == null ? null : Charset.forName(name);
        } catch (IllegalArgumentException e) {
            throw new Rejection(
                    Fault.Code.MALFORMED,
                    cache + ": there is no charset " + Words.quote(name) + "; name one such as UTF-8 or windows-1252");
        }
    }
}
