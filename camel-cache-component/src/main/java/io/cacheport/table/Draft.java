package io.cacheport.table;

import io.cacheport.sheet.Field;
import java.util.Arrays;
import java.util.List;

/** The values of an entry as they come, in any order. It is used for one entry after another, and makes no garbage. */
final class Draft {
    private final List<Field> fields;
    private final Entry.Packer packer = new Entry.Packer();

    /** Where each field's stored text lies in the buffer. */
    private final long[] spans;

    private byte[] buffer = new byte[96];
    private int length;
    private int keys;
    private int data;

    Draft(List<Field> fields) {
        this.fields = fields;
        this.spans = new long[fields.size()];
        clear();
    }

    void clear() {
        Arrays.fill(spans, Entry.ABSENT);
        length = 0;
        keys = 0;
        data = 0;
    }

    /** Returns how many key fields have a value. */
    int keys() {
        return keys;
    }

    /** Returns how many data fields have a value. */
    int data() {
        return data;
    }

    /** Takes a field's value back, if it has one. */
    void drop(Field field) {
        if (has(field.position())) {
            spans[field.position()] = Entry.ABSENT;
            count(field, -1);
        }
    }

    private void count(Field field, int more) {
        if (field.isKey()) {
            keys += more;
        } else {
            data += more;
        }
    }

    boolean has(int position) {
        return spans[position] != Entry.ABSENT;
    }

    /** Takes a short value if it is ASCII and already as the field stores it, which most are, and returns whether it did. */
    boolean offer(Field field, char[] text, int offset, int count) {
        if (count > Limits.KEY_BYTES) {
            return false;
        }
        byte[] to = reserve(count);
        int at = length;
        int bits = 0;
        for (int i = 0; i < count; i++) {
            bits |= text[offset + i];
            to[at + i] = (byte) text[offset + i];
        }
        return bits < 0x80 && keepIfStored(field, count);
    }

    /** The same, of a string. */
    boolean offer(Field field, String text) {
        int count = text.length();
        if (count > Limits.KEY_BYTES) {
            return false;
        }
        byte[] to = reserve(count);
        int at = length;
        int bits = 0;
        for (int i = 0; i < count; i++) {
            char c = text.charAt(i);
            bits |= c;
            to[at + i] = (byte) c;
        }
        return bits < 0x80 && keepIfStored(field, count);
    }

    private boolean keepIfStored(Field field, int count) {
        boolean isStored = field.isStoredForm(buffer, length, length + count);
        if (isStored) {
            keep(field, count);
        }
        return isStored;
    }

    /** Takes stored text, in UTF-8. */
    void set(Field field, byte[] stored) {
        System.arraycopy(stored, 0, reserve(stored.length), length, stored.length);
        keep(field, stored.length);
    }

    private byte[] reserve(int count) {
        if (count > buffer.length - length) {
            buffer = Arrays.copyOf(buffer, length + count + Math.min(length + count, 1 << 20));
        }
        return buffer;
    }

    private void keep(Field field, int count) {
        spans[field.position()] = Entry.span(length, length + count);
        length += count;
        count(field, 1);
    }

    Entry entry() {
        for (long span : spans) {
            packer.add(buffer, span);
        }
        return packer.finish();
    }

    /** Returns the key fields, and the field at one more position unless that is negative. */
    Entry key(int also) {
        for (int position = 0; position < spans.length; position++) {
            packer.add(
                    buffer,
                    has(position) && (position == also || fields.get(position).isKey())
                            ? spans[position]
                            : Entry.ABSENT);
        }
        return packer.finish();
    }
}
