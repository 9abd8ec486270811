package io.cacheport.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cacheport.formula.Formula;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The values of some or all of a sheet's fields. Immutable.
 *
 * <p>It is one byte array: for each field in turn, a varint of the value's length plus one (0 for no value), then its
 * stored text in UTF-8. Absent fields at the end take no room, so a sheet can gain data fields under its entries. The
 * same array is the request's value, the table's, the reply's and what crosses the network.
 */
public final class Entry implements Formula.Values {
    /** The entry with no values. As a key, it matches everything. */
    public static final Entry EMPTY = new Entry(new byte[0]);

    /** What {@link #span} gives for a field with no value. */
    public static final long ABSENT = -1;

    /** Receives an entry's values in place, without a copy. */
    public interface ValueSink<E extends Exception> {
        /** Takes a field's stored text. The array must not be changed. */
        void accept(int field, byte[] utf8, int offset, int length) throws E;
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
        return packer.entry();
    }

    /** Whether the field at this position has a value. */
    public boolean has(int field) {
        return span(field) != ABSENT;
    }

    /** Whether each of the first {@code fields} fields has a value. */
    public boolean hasAll(int fields) {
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
    @Override
    public @Nullable String text(int field) {
        return textAt(span(field));
    }

    @Nullable
    String textAt(long span) {
        return span == ABSENT ? null : new String(bytes, from(span), to(span) - from(span), UTF_8);
    }

    /** Returns the stored text of the first {@code fields} fields, by position. */
    @Nullable
    String[] texts(int fields) {

        @Nullable String[] texts = new String[fields];
        for (int field = 0, at = 0; field < fields; field++) {
            long span = spanAt(at);
            texts[field] = textAt(span);
            at = after(at, span);
        }
        return texts;
    }

    /**
     * Gives the sink each value among the first {@code fields} fields. An entry in a cluster may have more fields than
     * this server's sheet.
     */
    public <E extends Exception> void forEach(int fields, ValueSink<E> sink) throws E {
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
        List<Field> fields = sheet.fields();
        forEach(fields.size(), (position, utf8, offset, count) -> {
            Field field = fields.get(position);
            values.put(field.name(), field.type().toJava(utf8, offset, offset + count));
        });
        return values;
    }

    /** Returns a field's value as a new Java object. */
    public @Nullable Object value(Field field) {
        long span = span(field.position());
        return span == ABSENT ? null : field.type().toJava(bytes, from(span), to(span));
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
        return packer.entry();
    }

    /** Returns this entry with another value for one field. Null removes the value. */
    Entry with(int changed, @Nullable String text) {
        if (text == null && !has(changed)) {
            return this;
        }
        Packer packer = new Packer();
        for (int field = 0, at = 0; field <= changed || at < bytes.length; field++) {
            long span = spanAt(at);
            if (field == changed) {
                packer.add(text);
            } else {
                packer.add(bytes, span);
            }
            at = after(at, span);
        }
        return packer.entry();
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

    /** Whether this entry has a value at a position, and equals another entry up to and including that value. */
    boolean startsLike(Entry other, int position) {
        int end = to(span(position));
        return end > 0 && end <= other.bytes.length && Arrays.equals(bytes, 0, end, other.bytes, 0, end);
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

    public long spanAt(int start) {
        int first = start < bytes.length ? bytes[start] : 0;
        return first > 0 ? span(start + 1, start + first) : first == 0 ? ABSENT : longSpanAt(start);
    }

    private long longSpanAt(int start) {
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

    public static int after(int at, long span) {
        return span == ABSENT ? at + 1 : to(span);
    }

    static long span(int from, int to) {
        return (long) from << 32 | to;
    }

    public static int from(long span) {
        return (int) (span >>> 32);
    }

    public static int to(long span) {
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
    public static final class Packer {
        private static final int LONGEST_HEADER = 5;

        public byte[] buffer = new byte[64];
        private int length;
        private int endOfValues;

        void add(@Nullable String text) {
            if (text == null) {
                addAbsent();
                return;
            }
            long span = draftAscii(text);
            keep(span != ABSENT ? span : draft(text.getBytes(UTF_8)));
        }

        public void add(byte[] source, long span) {
            if (span == ABSENT) {
                addAbsent();
            } else {
                keep(draft(source, from(span), to(span) - from(span)));
            }
        }

        public void addAbsent() {
            length = header(0);
        }

        /** Writes the next value, which does not count until it is kept, and returns where its text lies in the buffer. */
        public long draft(byte[] utf8) {
            return draft(utf8, 0, utf8.length);
        }

        private long draft(byte[] utf8, int offset, int count) {
            int at = header(count + 1);
            System.arraycopy(utf8, offset, buffer, at, count);
            return span(at, at + count);
        }

        /** As {@link #draft}, but returns {@link #ABSENT} for text that is not ASCII. */
        public long draftAscii(char[] text, int offset, int count) {
            int at = header(count + 1);
            byte[] to = buffer;
            int bits = 0;
            for (int i = 0; i < count; i++) {
                bits |= text[offset + i];
                to[at + i] = (byte) text[offset + i];
            }
            return bits < 0x80 ? span(at, at + count) : ABSENT;
        }

        public long draftAscii(String text) {
            int at = header(text.length() + 1);
            byte[] to = buffer;
            for (int i = 0; i < text.length(); i++) {
                char c = text.charAt(i);
                if (c >= 0x80) {
                    return ABSENT;
                }
                to[at + i] = (byte) c;
            }
            return span(at, at + text.length());
        }

        public void keep(long drafted) {
            length = to(drafted);
            endOfValues = length;
        }

        /** Writes a header after what has been kept, makes room for the value that it announces, and returns where that starts. */
        private int header(int header) {
            int needed = length + LONGEST_HEADER + header;
            if (needed > buffer.length) {
                buffer = Arrays.copyOf(buffer, needed + Math.min(needed, 1 << 20));
            }
            int at = length;
            int rest = header;
            for (; rest > 0x7f; rest >>>= 7) {
                buffer[at++] = (byte) (rest | 0x80);
            }
            buffer[at++] = (byte) rest;
            return at;
        }

        public Entry entry() {
            return new Entry(Arrays.copyOf(buffer, endOfValues));
        }

        public void clear() {
            length = 0;
            endOfValues = 0;
        }
    }
}
