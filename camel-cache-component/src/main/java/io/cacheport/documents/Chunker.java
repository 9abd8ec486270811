package io.cacheport.documents;

import java.util.Arrays;
import java.util.function.Consumer;

/** Cuts a document into chunks, each limited in items and in bytes. A large item spans several chunks. */
final class Chunker extends DocumentSink {
    /** Under half of the collector's smallest region, so that no chunk needs regions of its own. */
    private static final int CHUNK_BYTES = 240 << 10;

    private final int mostItems;
    private final Consumer<byte[]> chunks;
    private byte[] buffer = {};
    private int filled;
    private int items;
    private long size;
    private boolean mayBeJson;
    private int depth;
    private boolean inString;
    private boolean escaped;

    /**
     * Makes a chunker.
     *
     * @param findItems whether to look for the items of a JSON list or object; otherwise the writer marks any
     */
    Chunker(int mostItems, boolean findItems, Consumer<byte[]> chunks) {
        this.mostItems = mostItems;
        this.mayBeJson = findItems;
        this.chunks = chunks;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        int end = offset + length;
        int from = offset;
        for (int at = offset; mayBeJson && at < end; at++) {
            if (endsItem(bytes[at])) {
                append(bytes, from, at + 1);
                from = at + 1;
                endItem();
            }
        }
        append(bytes, from, end);
    }

    /**
     * Follows JSON just far enough to find its outermost commas. If the text is not JSON, any cut is as good as
     * another.
     */
    private boolean endsItem(byte b) {
        if (inString) {
            inString = escaped || b != '"';
            escaped = !escaped && b == '\\';
        } else if (b == '[' || b == '{') {
            depth++;
        } else if (depth == 0) {
            mayBeJson = b <= ' '; // white space, or a byte-order mark
        } else if (b == ']' || b == '}') {
            depth--;
        } else {
            inString = b == '"';
            return b == ',' && depth == 1;
        }
        return false;
    }

    private void append(byte[] bytes, int from, int to) {
        size += to - from;
        Documents.checkSize(size);
        for (int at = from; at < to; ) {
            int length = Math.min(to - at, CHUNK_BYTES - filled);
            if (filled + length > buffer.length) {
                buffer = Arrays.copyOf(buffer, Math.min(Math.max(filled + length, 4 * buffer.length), CHUNK_BYTES));
            }
            System.arraycopy(bytes, at, buffer, filled, length);
            filled += length;
            at += length;
            if (filled == CHUNK_BYTES) {
                cut();
            }
        }
    }

    @Override
    void endItem() {
        if (++items >= mostItems) {
            cut();
        }
    }

    /** Emits the last chunk, and returns the total size in bytes. */
    int finish() {
        cut();
        return (int) size;
    }

    private void cut() {
        if (filled > 0) {
            chunks.accept(Arrays.copyOf(buffer, filled));
        }
        filled = 0;
        items = 0;
    }
}
