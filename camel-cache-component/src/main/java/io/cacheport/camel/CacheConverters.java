package io.cacheport.camel;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import org.apache.camel.Converter;

/** Lets a typed reply go wherever Camel wants text or bytes, as JSON. */
@Converter(generateLoader = true)
public final class CacheConverters {
    private CacheConverters() {}

    /** Returns the reply in JSON. */
    @Converter
    public static String toText(CacheReply reply) {
        return reply.toString();
    }

    /** Returns the reply in JSON, as UTF-8. */
    @Converter
    public static byte[] toBytes(CacheReply reply) {
        return reply.toString().getBytes(StandardCharsets.UTF_8);
    }

    /** Returns the reply in JSON, as UTF-8. */
    @Converter
    public static InputStream toStream(CacheReply reply) {
        return new ByteArrayInputStream(toBytes(reply));
    }
}
