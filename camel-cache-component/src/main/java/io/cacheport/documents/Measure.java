package io.cacheport.documents;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import org.jspecify.annotations.Nullable;

/** A first pass over a document, before anything is stored. For a small one it is the only pass, and keeps its bytes. */
final class Measure extends Sink {
    private static final int SMALL_BYTES = 64 << 10;

    private final @Nullable MessageDigest digest;
    private final ByteArrayOutputStream start = new ByteArrayOutputStream();
    private long size;

    /** Takes what else the fingerprint covers, or null if none is wanted. */
    Measure(@Nullable String request) {
        digest = request == null ? null : digest(request);
    }

    static long fingerprint(String request) {
        return new Measure(request).fingerprint();
    }

    private static MessageDigest digest(String request) {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            digest.update((request.length() + " " + request).getBytes(UTF_8));
            return digest;
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every Java has SHA-256", e);
        }
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        size += length;
        Documents.checkSize(size);
        if (isSmall()) {
            start.write(bytes, offset, length);
        }
        if (digest != null) {
            digest.update(bytes, offset, length);
        }
    }

    int size() {
        return (int) size;
    }

    boolean isSmall() {
        return size <= SMALL_BYTES;
    }

    /** Returns what goes in the document's head. */
    byte[] inline() {
        return isSmall() ? start.toByteArray() : new byte[0];
    }

    /** May be asked once. */
    long fingerprint() {
        return digest == null ? 0 : ByteBuffer.wrap(digest.digest()).getLong();
    }
}
