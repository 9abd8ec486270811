package io.cacheport.table.request;

import io.cacheport.sheet.Field;
import io.cacheport.table.Entry;
import io.cacheport.table.Limits;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The values of an entry as they come, in any order. It is used for one entry after another, and makes no garbage.
 * They are packed as they come, so those in the sheet's order need no packing again.
 */
final class EntryDraft {
    private static final int OUT_OF_ORDER = Integer.MAX_VALUE;

    private final List<Field> fields;
    private final Entry.Packer given = new Entry.Packer();
    private Entry.@Nullable Packer ordered;

    /** Where each field's stored text lies among the given values. */
    private final long[] spans;

    /** The position of the field that the next packed value belongs to. */
    private int next;

    private int keys;
    private int data;

    EntryDraft(List<Field> fields) {
        this.fields = fields;
        this.spans = new long[fields.size()];
        clear();
    }

    void clear() {
        Arrays.fill(spans, Entry.ABSENT);
        given.clear();
        next = 0;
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

    /** Removes a field's value, if it has one. */
    void drop(Field field) {
        if (has(field.position())) {
            spans[field.position()] = Entry.ABSENT;
            next = OUT_OF_ORDER;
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
        return count <= Limits.KEY_BYTES && keepIfStored(field, at(field).draftAscii(text, offset, count));
    }

    /** As the other {@code offer}, for a string. */
    boolean offer(Field field, String text) {
        return text.length() <= Limits.KEY_BYTES
                && keepIfStored(field, at(field).draftAscii(text));
    }

    private boolean keepIfStored(Field field, long span) {
        boolean isStored = span != Entry.ABSENT && field.isStoredForm(given.buffer, Entry.from(span), Entry.to(span));
        if (isStored) {
            keep(field, span);
        }
        return isStored;
    }

    /** Takes stored text, in UTF-8. */
    void set(Field field, byte[] stored) {
        keep(field, at(field).draft(stored));
    }

    /** Returns the packer, with the fields that were skipped on the way to this one marked absent. */
    private Entry.Packer at(Field field) {
        for (; next < field.position(); next++) {
            given.addAbsent();
        }
        return given;
    }

    private void keep(Field field, long span) {
        given.keep(span);
        spans[field.position()] = span;
        next = next == field.position() ? next + 1 : OUT_OF_ORDER;
        count(field, 1);
    }

    Entry entry() {
        return next != OUT_OF_ORDER ? given.entry() : pack(true, -1);
    }

    /** Returns an entry of the key fields, and of the field at {@code also} unless that is negative. */
    Entry key(int also) {
        return data == 0 ? entry() : pack(false, also);
    }

    private Entry pack(boolean withData, int also) {
        Entry.Packer packer = ordered != null ? ordered : new Entry.Packer();
        ordered = packer;
        packer.clear();
        for (int position = 0; position < spans.length; position++) {
            boolean isWanted =
                    withData || position == also || fields.get(position).isKey();
            packer.add(given.buffer, isWanted ? spans[position] : Entry.ABSENT);
        }
        return packer.entry();
    }
}
