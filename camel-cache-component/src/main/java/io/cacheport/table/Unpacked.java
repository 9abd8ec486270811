package io.cacheport.table;

import io.cacheport.formula.Formula;
import org.jspecify.annotations.Nullable;

/** An entry whose fields can be read and set in any order. In a packed one, each of those walks past all earlier fields. */
final class Unpacked implements Formula.Values {
    private final Entry entry;
    private final long[] spans;

    /** The values that have been set. Their spans are absent. */
    private final @Nullable String[] texts;

    Unpacked(Entry entry, int fields) {
        this.entry = entry;
        spans = new long[fields];
        texts = new String[fields];
        for (int field = 0, at = 0; field < fields; field++) {
            spans[field] = entry.spanAt(at);
            at = Entry.after(at, spans[field]);
        }
    }

    boolean has(int field) {
        return spans[field] != Entry.ABSENT || texts[field] != null;
    }

    @Override
    public @Nullable String text(int field) {
        return spans[field] == Entry.ABSENT ? texts[field] : entry.textAt(spans[field]);
    }

    /** Null removes the value. */
    void set(int field, @Nullable String text) {
        spans[field] = Entry.ABSENT;
        texts[field] = text;
    }

    /** Packs these values, with another entry's for the fields that they lack. */
    Entry over(Unpacked kept) {
        Entry.Packer packer = new Entry.Packer();
        for (int field = 0; field < spans.length; field++) {
            Unpacked from = has(field) ? this : kept;
            if (from.spans[field] == Entry.ABSENT) {
                packer.add(from.texts[field]);
            } else {
                packer.add(from.entry.bytes, from.spans[field]);
            }
        }
        return packer.entry();
    }
}
