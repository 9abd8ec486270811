package io.cacheport.format.common;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** The container that a file's first bytes show. No text starts as any of them does. */
public enum Packing {
    NONE,
    GZIP,
    ZIP,
    /** Microsoft's compound file: an {@code .xls} workbook, or a newer one that has a password. */
    COMPOUND;

    /** Reads the start of a stream. */
    public static Packing of(InputStream in) throws IOException {
        byte[] start = new byte[Integer.BYTES];
        in.readNBytes(start, 0, start.length);
        int signature = ByteBuffer.wrap(start).getInt();
        return switch (signature) {
            case 0x504b0304, 0x504b0506 -> ZIP;
            case 0xd0cf11e0 -> COMPOUND;
            default -> signature >>> 16 == 0x1f8b ? GZIP : NONE;
        };
    }

    /** Reads the start of a body. */
    public static Packing of(Body body) throws IOException {
        if (!(body instanceof Body.Bytes bytes)) {
            return NONE;
        }
        try (InputStream in = bytes.source().open()) {
            return of(in);
        }
    }
}
