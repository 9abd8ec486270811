package io.cacheport.documents;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cacheport.documents.Look.Sight;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What is stored under a document's key. These fields come first, so that they can be read alone; the content type
 * follows, then the document itself if it has no chunks.
 *
 * @param stamp also names the document's chunks
 * @param written when it was saved
 * @param due when it expires, or when a tombstone may go
 * @param form null for the tombstone of a deleted document
 */
record Head(long stamp, long written, long due, @Nullable Form form, boolean readFromApi, int size, int chunks) {
    static final int BYTES = 3 * Long.BYTES + 2 + 2 * Integer.BYTES;

    private static final Form[] FORMS = Form.values();
    private static final Head ABSENT = new Head(Stamps.NONE, 0, 0, null, false, 0, 0);

    static Head tombstone(long stamp, long due) {
        return new Head(stamp, 0, due, null, false, 0, 0);
    }

    static Head of(Sight sight) {
        return of(sight.value());
    }

    static Head of(byte @Nullable [] value) {
        if (value == null) {
            return ABSENT;
        }
        ByteBuffer in = ByteBuffer.wrap(value);
        long stamp = in.getLong();
        long written = in.getLong();
        long due = in.getLong();
        int form = in.get();
        return new Head(stamp, written, due, form < 0 ? null : FORMS[form], in.get() != 0, in.getInt(), in.getInt());
    }

    static @Nullable String contentType(byte[] value) {
        int length = ByteBuffer.wrap(value).getInt(BYTES);
        return length == 0 ? null : new String(value, BYTES + Integer.BYTES, length, UTF_8);
    }

    static byte[] content(byte[] value) {
        return Arrays.copyOfRange(
                value, BYTES + Integer.BYTES + ByteBuffer.wrap(value).getInt(BYTES), value.length);
    }

    boolean isLive(long now) {
        return form != null && now < due;
    }

    byte[] toBytes() {
        return toBytes(null, new byte[0]);
    }

    @SuppressWarnings("EnumOrdinal") // read back by the same release, and never on disk
    byte[] toBytes(@Nullable String contentType, byte[] content) {
        byte[] type = contentType == null ? new byte[0] : contentType.getBytes(UTF_8);
        return ByteBuffer.allocate(BYTES + Integer.BYTES + type.length + content.length)
                .putLong(stamp)
                .putLong(written)
                .putLong(due)
                .put((byte) (form == null ? -1 : form.ordinal()))
                .put((byte) (readFromApi ? 1 : 0))
                .putInt(size)
                .putInt(chunks)
                .putInt(type.length)
                .put(type)
                .put(content)
                .array();
    }
}
