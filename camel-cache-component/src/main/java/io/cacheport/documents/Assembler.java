package io.cacheport.documents;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Puts a document together from its chunks, in order. */
sealed interface Assembler {

    void add(byte[] chunk);

    /** Returns a string, or an array of bytes. */
    Object whole();

    static Assembler of(Head head) {
        return head.form() == Form.TEXT ? new Text() : new Bytes(head.size());
    }

    final class Bytes implements Assembler {
        private final byte[] bytes;
        private int filled;

        Bytes(int size) {
            bytes = new byte[size];
        }

        @Override
        public void add(byte[] chunk) {
            System.arraycopy(chunk, 0, bytes, filled, chunk.length);
            filled += chunk.length;
        }

        @Override
        public Object whole() {
            return bytes;
        }
    }

    /** Decodes chunk by chunk. Decoding it all at once takes several times its size if one letter is outside Latin-1. */
    final class Text implements Assembler {
        private final List<String> pieces = new ArrayList<>();
        private byte[] carried = {};

        /** Carries the last character over to the next chunk, which may have the rest of it. */
        @Override
        public void add(byte[] chunk) {
            byte[] bytes = ByteBuffer.allocate(carried.length + chunk.length)
                    .put(carried)
                    .put(chunk)
                    .array();
            int last = Math.max(bytes.length - 1, 0);
            while (last > 0 && (bytes[last] & 0xc0) == 0x80) {
                last--;
            }
            pieces.add(new String(bytes, 0, last, UTF_8));
            carried = Arrays.copyOfRange(bytes, last, bytes.length);
        }

        @Override
        public Object whole() {
            pieces.add(new String(carried, UTF_8));
            return String.join("", pieces);
        }
    }
}
