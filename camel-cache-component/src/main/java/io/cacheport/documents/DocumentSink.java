package io.cacheport.documents;

import java.io.OutputStream;
import java.nio.charset.StandardCharsets;

/** Takes a document's bytes as they are to be stored. */
abstract class DocumentSink extends OutputStream {
    private final byte[] one = new byte[1];

    /** Notes that an item of the outermost list or object has ended. */
    void endItem() {}

    /** Takes a piece of a string. Only the {@link FirstPass} checks it, as a string never changes. */
    void writeText(String piece) {
        byte[] bytes = piece.getBytes(StandardCharsets.UTF_8);
        write(bytes, 0, bytes.length);
    }

    @Override
    public final void write(int b) {
        one[0] = (byte) b;
        write(one, 0, 1);
    }

    @Override
    public abstract void write(byte[] bytes, int offset, int length);
}
