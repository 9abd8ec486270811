package io.cacheport.shard;

import java.io.ByteArrayOutputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * A copy of a shard as of one instant, on its way to another member, a database or a replica. It holds references to
 * entries, which never change, so it is quick to take under the shard's lock and is written out after that.
 */
public final class Image {
    private static final int PIECE_BYTES = 256 << 10;

    /** Writes the item with a given index. */
    public interface Items {
        void write(DataOutput out, int item) throws IOException;
    }

    /** Writes a part of the shard that may change later, and so is copied at once. */
    public interface Part {
        void write(DataOutput out) throws IOException;
    }

    private record Run(int count, Items items) {}

    final Position position;
    private final Deque<Run> runs = new ArrayDeque<>();
    private int nextItem;
    private int nextPiece;

    Image(Position position) {
        this.position = position;
    }

    /** Adds what a part writes now. */
    public void add(Part part) {
        byte[] bytes = bytesOf(part);
        add(
                (bytes.length + PIECE_BYTES - 1) / PIECE_BYTES,
                (out, slice) -> out.write(
                        bytes, slice * PIECE_BYTES, Math.min(PIECE_BYTES, bytes.length - slice * PIECE_BYTES)));
    }

    /** Adds items that will not change, to be written later. */
    public void add(int count, Items items) {
        if (count > 0) {
            runs.add(new Run(count, items));
        }
    }

    boolean hasMore() {
        return !runs.isEmpty();
    }

    /**
     * Returns the next piece, or null if {@code number} is not the next piece's. The pieces, end to end, are what
     * {@link #writeTo} writes.
     */
    byte @Nullable [] piece(int number) {
        if (number != nextPiece++) {
            return null;
        }
        return bytesOf(out -> {
            while (hasMore() && ((DataOutputStream) out).size() < PIECE_BYTES) {
                writeItem(out);
            }
        });
    }

    void writeTo(DataOutput out) throws IOException {
        while (hasMore()) {
            writeItem(out);
        }
    }

    private void writeItem(DataOutput out) throws IOException {
        Run run = runs.getFirst();
        run.items.write(out, nextItem++);
        if (nextItem == run.count) {
            runs.removeFirst();
            nextItem = 0;
        }
    }

    /** Returns what a part writes now. */
    public static byte[] bytesOf(Part part) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            part.write(new DataOutputStream(bytes));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }
}
