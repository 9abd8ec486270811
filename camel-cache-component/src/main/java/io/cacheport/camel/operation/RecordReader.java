package io.cacheport.camel.operation;

import io.cacheport.camel.Bodies;
import io.cacheport.format.Format;
import io.cacheport.format.common.Body;
import io.cacheport.format.common.FormatOptions;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Rejection;
import io.cacheport.table.Request;
import io.cacheport.table.request.Control;
import io.cacheport.table.request.Intent;
import io.cacheport.table.request.RequestBuilder;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * Makes a request of a Kafka record. On {@code put} and {@code delete}, the key fields that its value lacks come from its
 * key, and a tombstone deletes the entry of its key.
 *
 * <p>A tombstone has no version. Its partition puts it after the writes of its key, so it deletes whatever is stored.
 *
 * @param format that of a value in text or bytes, or null to tell by how it starts
 */
public record RecordReader(
        Sheet sheet, ObjectMappers mappers, @Nullable Format format, FormatOptions options) {

    /** Whether a port looks at a record's key, and takes its tombstone for a delete. */
    static boolean usesKeys(Intent intent) {
        return intent == Intent.PUT || intent == Intent.DELETE;
    }

    /**
     * Reads a record.
     *
     * @param key text, bytes or a deserialised object
     * @param value the same. Pass null only for a tombstone, never for a body that a route has made null
     * @throws Rejection for anything that is wrong with the record
     */
    public Request read(@Nullable Object key, @Nullable Object value, Intent intent) throws IOException {
        RequestBuilder request = keyed(new RequestBuilder(sheet, intent), key);
        return value == null && usesKeys(intent) ? tombstone(request) : value(request, value == null ? "" : value);
    }

    /** Has a request take the key fields that its entries lack from a record's key, if its port does so. */
    RequestBuilder keyed(RequestBuilder request, @Nullable Object key) {
        return key != null && usesKeys(request.intent()) ? request.keyedBy(new RecordKey(key, mappers)) : request;
    }

    /** Ends a request that has been given its key as the delete of that key. */
    static Request tombstone(RequestBuilder request) {
        if (request.intent() == Intent.PUT) {
            request.set(Control.DELETE);
        }
        request.endEntry();
        return request.build();
    }

    /** Reads a value that is text, bytes or Java objects. */
    Request value(RequestBuilder request, Object value) throws IOException {
        Body body = value instanceof CharSequence text
                ? new Body.Text(text.toString())
                : value instanceof byte[] || value instanceof ByteBuffer ? body(bytes(value)) : null;
        if (body == null) {
            return mappers.javaObjects().open(sheet, value, options).read(request);
        }
        return (format != null ? format : Format.of(null, null, body))
                .open(sheet, body, options)
                .read(request);
    }

    /** Decoding a small value at once costs far less than a reader with its buffers. XML may name another charset. */
    private static Body body(byte[] bytes) {
        String text = new String(bytes, StandardCharsets.UTF_8);
        return text.indexOf('\ufffd') < 0 && !text.startsWith("<")
                ? new Body.Text(text)
                : new Body.Bytes(() -> new ByteArrayInputStream(bytes), null);
    }

    /** Returns the content of a byte array or a buffer. */
    static byte[] bytes(Object value) {
        return value instanceof ByteBuffer buffer ? Bodies.copyOf(buffer) : (byte[]) value;
    }
}
