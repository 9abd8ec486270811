package io.cacheport.camel;

import static java.util.Objects.requireNonNull;

import io.cacheport.documents.Content;
import io.cacheport.documents.Documents;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import javax.xml.transform.Source;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.apache.camel.StreamCache;
import org.apache.camel.WrappedFile;
import org.jspecify.annotations.Nullable;
import org.w3c.dom.Node;

/** Takes a document out of a Camel message without copying it, and so that the message still has its body afterwards. */
final class DocumentBody {
    private static final int PIECE_BYTES = 64 << 10;

    private DocumentBody() {}

    static Content of(Message message, Caches caches) throws IOException {
        Object body = message.getBody();
        String type = message.getHeader(Exchange.CONTENT_TYPE, String.class);
        if (body == null) {
            throw Documents.noData();
        }
        if (body instanceof CharSequence || body instanceof Reader || body instanceof Node || body instanceof Source) {
            String text = body instanceof String string ? string : requireNonNull(message.getBody(String.class));
            if (body instanceof Reader) {
                message.setBody(text);
            }
            return Content.text(text, type);
        }
        return Bodies.isText(body)
                ? Content.bytes(bytes(message, body), type)
                : Content.objects(body, caches.documentMapper(), type);
    }

    private static Content.Source<InputStream> bytes(Message message, Object body) throws IOException {
        if (body instanceof byte[] bytes) {
            Documents.checkSize(bytes.length);
            return () -> new ByteArrayInputStream(bytes);
        }
        if (body instanceof ByteBuffer buffer) {
            Documents.checkSize(buffer.remaining());
            byte[] bytes = new byte[buffer.remaining()];
            buffer.get(buffer.position(), bytes);
            return () -> new ByteArrayInputStream(bytes);
        }
        Path path = path(body instanceof WrappedFile<?> wrapped ? wrapped.getFile() : body);
        if (path != null && Files.isRegularFile(path)) {
            Documents.checkSize(Files.size(path));
            return () -> Files.newInputStream(path);
        }
        if (body instanceof StreamCache cached && body instanceof InputStream in && cached.length() > 0) {
            Documents.checkSize(cached.length());
            return () -> {
                cached.reset();
                return new FilterInputStream(in) {
                    @Override
                    public void close() {
                        cached.reset();
                    }
                };
            };
        }
        return kept(
                message,
                path != null ? Files.newInputStream(path) : requireNonNull(message.getBody(InputStream.class)));
    }

    private static @Nullable Path path(@Nullable Object body) {
        return body instanceof File file ? file.toPath() : body instanceof Path path ? path : null;
    }

    /** Keeps a stream that can be read only once, and stops at the limit. */
    private static Content.Source<InputStream> kept(Message message, InputStream in) throws IOException {
        List<byte[]> pieces = new ArrayList<>();
        Content.Source<InputStream> source = () -> new SequenceInputStream(Collections.enumeration(
                pieces.stream().map(ByteArrayInputStream::new).toList()));
        InputStream unread = in;
        try {
            long size = 0;
            for (byte[] piece = in.readNBytes(PIECE_BYTES); piece.length > 0; piece = in.readNBytes(PIECE_BYTES)) {
                pieces.add(piece);
                size += piece.length;
                Documents.checkSize(size);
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
}
