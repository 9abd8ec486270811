package io.cacheport.documents;

import io.cacheport.memory.HeapEstimates;
import io.cacheport.memory.Reservation;
import io.cacheport.shard.dedup.Fingerprint;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A pass over a document before anything is stored. For a small one it is the only pass, and keeps its chunks. */
final class FirstPass extends DocumentSink {
    private static final long NOT_ASCII = 0x8080808080808080L;

    private final Form form;
    private final @Nullable Fingerprint fingerprint;
    private final List<byte[]> kept = new ArrayList<>();
    private final Chunker start = new Chunker(Integer.MAX_VALUE, false, kept::add);
    private long size;
    private long characters;
    private boolean wide;

    /** Takes the fingerprint to add the document to, if one is wanted. */
    FirstPass(Form form, @Nullable Fingerprint fingerprint) {
        this.form = form;
        this.fingerprint = fingerprint;
    }

    @Override
    void writeText(String piece) {
        byte[] bytes = Unicode.utf8(piece, "the document");
        if (bytes.length == piece.length()) {
            take(bytes, 0, bytes.length);
            characters += bytes.length; // all are ASCII
        } else {
            write(bytes, 0, bytes.length);
        }
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        take(bytes, offset, length);
        if (form == Form.TEXT) {
            countCharacters(bytes, offset, length);
        }
    }

    private void take(byte[] bytes, int offset, int length) {
        size += length;
        Documents.checkSize(size);
        if (size <= Reservation.UNCOUNTED) {
            start.write(bytes, offset, length);
        } else {
            kept.clear();
        }
        if (fingerprint != null) {
            fingerprint.add(bytes, offset, length);
        }
    }

    private void countCharacters(byte[] utf8, int offset, int length) {
        characters += length;
        ByteBuffer words = ByteBuffer.wrap(utf8);
        for (int at = offset; at < offset + length; at++) {
            while (at + Long.BYTES < offset + length && (words.getLong(at) & NOT_ASCII) == 0) {
                at += Long.BYTES;
            }
            if (utf8[at] < 0) {
                int unsigned = utf8[at] & 0xff;
                characters += unsigned < 0xc0 ? -1 : unsigned >= 0xf0 ? 1 : 0;
                wide |= unsigned >= 0xc4;
            }
        }
    }

    int size() {
        return (int) size;
    }

    /** Returns all the chunks of the document if it is small. */
    @Nullable
    List<byte[]> chunks() {
        if (size > Reservation.UNCOUNTED) {
            return null;
        }
        start.finish();
        return kept;
    }

    /**
     * Text is in the heap twice for a moment, in pieces and joined. It takes two bytes a letter if one letter is
     * outside Latin-1.
     */
    long heapToRead() {
        return switch (form) {
            case TEXT -> characters * (wide ? 4 : 2);
            case BYTES -> size;
            case OBJECTS -> size * HeapEstimates.PER_OBJECT_BYTE;
        };
    }

    /** Call this only once, as it finishes the fingerprint. */
    long fingerprint() {
        return fingerprint == null ? 0 : fingerprint.finish();
    }
}
