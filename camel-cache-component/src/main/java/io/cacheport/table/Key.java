package io.cacheport.table;

import io.cacheport.sheet.Field;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A sheet's key fields, or some of them: how entries are told apart, ordered and hashed by those fields' values. */
public final class Key implements Comparator<Entry> {
    private static final long GOLDEN_RATIO = 0x9e3779b97f4a7c15L;

    private final List<Field> fields;
    private final int[] positions;
    private final FieldType[] types;

    /** The whole key of a sheet. */
    public Key(Sheet sheet) {
        this(sheet.keyFields());
    }

    private Key(List<Field> fields) {
        this.fields = fields;
        this.positions = fields.stream().mapToInt(Field::position).toArray();
        this.types = fields.stream().map(Field::type).toArray(FieldType[]::new);
    }

    /** Returns which of these fields the entry has, a bit each. */
    int subsetIn(Entry entry) {
        int subset = 0;
        for (int i = 0; i < positions.length; i++) {
            subset |= entry.has(positions[i]) ? 1 << i : 0;
        }
        return subset;
    }

    boolean isWhole(int subset) {
        return Integer.bitCount(subset) == positions.length;
    }

    Key part(int subset) {
        return new Key(IntStream.range(0, positions.length)
                .filter(i -> (subset & 1 << i) != 0)
                .mapToObj(fields::get)
                .toList());
    }

    /** Whether the entry has every one of these fields. */
    public boolean isIn(Entry entry) {
        return isWhole(subsetIn(entry));
    }

    /** Returns the entry without its other fields. */
    public Entry of(Entry entry) {
        @Nullable String[] values = new String[positions[positions.length - 1] + 1];
        for (int position : positions) {
            values[position] = entry.text(position);
        }
        return Entry.of(values);
    }

    /** Hashes the entry's key. The same seed gives the same hash on every server. */
    public int hash(Entry entry, long seed) {
        byte[] bytes = entry.bytes;
        long hash = seed;
        for (int i = 0; i < positions.length; i++) {
            long span = entry.span(positions[i]);
            int to = end(i, entry, span);
            long word = 1;
            for (int at = Entry.from(span); at < to; at++) {
                word = word << 8 | (bytes[at] & 0xff);
                if (word >>> 56 != 0) {
                    hash = mix(hash, word);
                    word = 1;
                }
            }
            hash = mix(hash, word);
        }
        return (int) ((hash * GOLDEN_RATIO) >>> 32);
    }

    private static long mix(long hash, long value) {
        long product = (hash ^ value) * GOLDEN_RATIO;
        return product ^ (product >>> 29);
    }

    boolean same(Entry a, Entry b) {
        for (int i = 0; i < positions.length; i++) {
            long x = a.span(positions[i]);
            long y = b.span(positions[i]);
            if (!Arrays.equals(a.bytes, Entry.from(x), end(i, a, x), b.bytes, Entry.from(y), end(i, b, y))) {
                return false;
            }
        }
        return true;
    }

    @Override
    public int compare(Entry a, Entry b) {
        for (int i = 0; i < positions.length; i++) {
            long x = a.span(positions[i]);
            long y = b.span(positions[i]);
            int order = types[i].compare(a.bytes, Entry.from(x), end(i, a, x), b.bytes, Entry.from(y), end(i, b, y));
            if (order != 0) {
                return order;
            }
        }
        return 0;
    }

    /** Returns text that is equal for two entries just when their keys are, to stand for the key in a map. */
    public String identity(Entry entry) {
        StringBuilder identity = new StringBuilder();
        for (int i = 0; i < positions.length; i++) {
            long span = entry.span(positions[i]);
            int length = end(i, entry, span) - Entry.from(span);
            identity.append(length).append(':');
            identity.append(new String(entry.bytes, Entry.from(span), length, StandardCharsets.ISO_8859_1));
        }
        return identity.toString();
    }

    private int end(int field, Entry entry, long span) {
        return types[field].keyEnd(entry.bytes, Entry.from(span), Entry.to(span));
    }
}
