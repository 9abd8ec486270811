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

    static Assembler of(DocumentHead head) {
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

    /**
     * Decodes chunk by chunk. Decoding a whole document at once takes several times its size if one letter is outside
     * Latin-1.
     */
    final class Text implements Assembler {
        private final List<String> pieces = new ArrayList<>();
        private byte[] carried = {};

        /** Carries a last character that is not ASCII over to the next chunk, which may have the rest of it. */
        @Override
        public void add(byte[] chunk) {
            byte[] bytes = carried.length == 0
                    ? chunk
                    : ByteBuffer.allocate(carried.length + chunk.length)
                            .put(carried)
                            .put(chunk)
                            .array();
            int end = bytes.length;
            if (end > 0 && bytes[end - 1] < 0) {
                do {
                    end--;
                } while (end > 0 && (bytes[end] & 0xc0) == 0x80);
            }
            pieces.add(new String(bytes, 0, end, UTF_8));
            carried = Arrays.copyOfRange(bytes, end, bytes.length);
        }

        @Override
        public Object whole() {
            pieces.add(new String(carried, UTF_8));
            return String.join("", pieces);
        }
    }
}
