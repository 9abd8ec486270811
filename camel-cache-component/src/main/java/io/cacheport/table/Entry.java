package io.cacheport.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import java.io.IOException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The values of some or all of a sheet's fields. Immutable.
 *
 * <p>It is one byte array: for each field in turn, a varint of the value's length plus one (0 for no value), then its
 * stored text in UTF-8. Absent fields at the end take no room, so a sheet can gain data fields under its entries. The
 * same array is the request's value, the table's, the reply's and what crosses the network.
 */
public final class Entry {
    /** The entry with no values. As a key, it matches everything. */
    public static final Entry EMPTY = new Entry(new byte[0]);

    /** What {@link #span} gives for a field with no value. */
    static final long ABSENT = -1;

    /** Takes the values of an entry as they lie in it. */
    public interface ValueSink {
        /** Takes a field's stored text. The array must not be changed. */
        void accept(int field, byte[] utf8, int offset, int length) throws IOException;
    }

    final byte[] bytes;

    Entry(byte[] bytes) {
        this.bytes = bytes;
    }

    /** Packs stored text, given by field position. */
    public static Entry of(@Nullable String... values) {
        Packer packer = new Packer();
        for (String value : values) {
            packer.add(value);
        }
        return packer.finish();
    }

    /** Whether the field at this position has a value. */
    public boolean has(int field) {
        return span(field) != ABSENT;
    }

    /** Whether each of the first so many fields has a value. */
    boolean hasAll(int fields) {
        for (int field = 0, at = 0; field < fields; field++) {
            long span = spanAt(at);
            if (span == ABSENT) {
                return false;
            }
            at = to(span);
        }
        return true;
    }

    /** Returns the stored text of the field at this position. */
    public @Nullable String text(int field) {
        return text(span(field));
    }

    private @Nullable String text(long span) {
        return span == ABSENT ? null : new String(bytes, from(span), to(span) - from(span), UTF_8);
    }

    /** Returns the stored text of the first {@code fields} fields, by position. */
    public @Nullable String[] texts(int fields) {
        return texts(0, fields);
    }

    /** The same, with null for the fields before one. */
    public @Nullable String[] texts(int first, int fields) {
        @Nullable String[] texts = new String[fields];
        for (int field = 0, at = 0; field < fields; field++) {
            long span = spanAt(at);
            texts[field] = field < first ? null : text(span);
            at = after(at, span);
        }
        return texts;
    }

    /** Gives the sink each value among the first {@code fields} fields. A cluster may hold more than a sheet names. */
    public void forEach(int fields, ValueSink sink) throws IOException {
        for (int field = 0, at = 0; field < fields; field++) {
            long span = spanAt(at);
            if (span != ABSENT) {
                sink.accept(field, bytes, from(span), to(span) - from(span));
            }
            at = after(at, span);
        }
    }

    /** Returns the values as Java objects by field name, in the sheet's order and without nulls. */
    public Map<String, Object> toMap(Sheet sheet) {
        Map<String, Object> values = new LinkedHashMap<>();
        @Nullable String[] texts = texts(sheet.fields().size());
        for (Field field : sheet.fields()) {
            String text = texts[field.position()];
            if (text != null) {
                values.put(field.name(), field.type().toJava(text));
            }
        }
        return values;
    }

    /** Returns the entry whose field {@code i} is this one's field {@code sources[i]}. */
    Entry rearranged(int[] sources) {
        Packer packer = new Packer();
        for (int source : sources) {
            packer.add(bytes, span(source));
        }
        return packer.finish();
    }

    /** Returns this entry, with the stored one's values for the fields that it lacks. */
    public Entry over(Entry stored) {
        if (covers(stored)) {
            return this;
        }
        Packer packer = new Packer();
        for (int at = 0, storedAt = 0; at < bytes.length || storedAt < stored.bytes.length; ) {
            long span = spanAt(at);
            long storedSpan = stored.spanAt(storedAt);
            packer.add(span == ABSENT ? stored.bytes : bytes, span == ABSENT ? storedSpan : span);
            at = after(at, span);
            storedAt = after(storedAt, storedSpan);
        }
        return packer.finish();
    }

    /** Returns this entry with another value for one field. */
    Entry with(int field, String text) {
        @Nullable String[] values = new String[field + 1];
        values[field] = text;
        return of(values).over(this);
    }

    private boolean covers(Entry stored) {
        for (int at = 0, storedAt = 0; storedAt < stored.bytes.length; ) {
            long span = spanAt(at);
            long storedSpan = stored.spanAt(storedAt);
            if (span == ABSENT && storedSpan != ABSENT) {
                return false;
            }
            at = after(at, span);
            storedAt = after(storedAt, storedSpan);
        }
        return true;
    }

    /** Returns the size of the packed values, in bytes. */
    public int size() {
        return bytes.length;
    }

    /** Returns where a field's text lies, for {@link #from} and {@link #to}, or {@link #ABSENT}. */
    long span(int field) {
        int at = 0;
        for (int skipped = 0; skipped < field; skipped++) {
            at = after(at, spanAt(at));
        }
        return spanAt(at);
    }

    long spanAt(int start) {
        int first = start < bytes.length ? bytes[start] : 0;
        if (first >= 0) {
            return first == 0 ? ABSENT : span(start + 1, start + first);
        }
        int at = start;
        int header = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = bytes[at++];
            header |= (next & 0x7f) << shift;
            if (next >= 0) {
                return span(at, at + header - 1);
            }
        }
    }

    static int after(int at, long span) {
        return span == ABSENT ? at + 1 : to(span);
    }

    static long span(int from, int to) {
        return (long) from << 32 | to;
    }

    static int from(long span) {
        return (int) (span >>> 32);
    }

    static int to(long span) {
        return (int) span;
    }

    /** Returns the packed values. The array must not be changed. */
    public byte[] packed() {
        return bytes;
    }

    /** Takes what {@link #packed} gave. */
    public static Entry ofPacked(byte[] packed) {
        return new Entry(packed);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Entry entry && Arrays.equals(bytes, entry.bytes);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(bytes);
    }

    /** Packs one entry after another, field by field, in a buffer that it keeps. */
    static final class Packer {
        private static final int LONGEST_HEADER = 5;

        private byte[] buffer = new byte[96];
        private int length;
        private int endOfValues;

        void add(@Nullable String text) {
            if (text == null) {
                header(0);
                return;
            }
            int start = length;
            header(text.length() + 1);
            for (int i = 0; i < text.length(); i++) {
                char c = text.charAt(i);
                if (c >= 0x80) {
                    length = start;
                    byte[] utf8 = text.getBytes(UTF_8);
                    add(utf8, utf8.length);
                    return;
                }
                buffer[length + i] = (byte) c;
            }
            length += text.length();
            endOfValues = length;
        }

        void add(byte[] source, long span) {
            if (span == ABSENT) {
                header(0);
                return;
            }
            int size = to(span) - from(span);
            header(size + 1);
            System.arraycopy(source, from(span), buffer, length, size);
            length += size;
            endOfValues = length;
        }

        /** Writes a header, and makes room for the value that it announces. */
        private void header(int header) {
            int needed = length + LONGEST_HEADER + header;
            if (needed > buffer.length) {
                buffer = Arrays.copyOf(buffer, needed + Math.min(needed, 1 << 20));
            }
            int rest = header;
            for (; rest > 0x7f; rest >>>= 7) {
                buffer[length++] = (byte) (rest | 0x80);
            }
            buffer[length++] = (byte) rest;
        }

        Entry finish() {
            Entry entry = new Entry(Arrays.copyOf(buffer, endOfValues));
            length = 0;
            endOfValues = 0;
            return entry;
        }
    }
}
