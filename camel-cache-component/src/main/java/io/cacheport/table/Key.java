package io.cacheport.table;

import static java.util.Objects.requireNonNull;

import io.cacheport.sheet.Field;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.value.CaseFolding;
import io.cacheport.value.Words;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Some fields, usually a sheet's key: how entries are told apart, ordered and hashed by those fields' values. */
public final class Key implements Comparator<Entry> {
    private static final long GOLDEN_RATIO = 0x9e3779b97f4a7c15L;

    private final List<Field> fields;
    private final int[] positions;
    private final FieldType[] types;
    private final int[] foldedPositions;
    private final boolean foldsCase;
    private final int lastPosition;

    /** The whole key of a sheet. */
    public Key(Sheet sheet) {
        this(sheet.keyFields());
    }

    Key(List<Field> fields) {
        this.fields = fields;
        this.positions = fields.stream().mapToInt(Field::position).toArray();
        this.types = fields.stream().map(Field::type).toArray(FieldType[]::new);
        this.lastPosition = Arrays.stream(positions).max().orElse(0);
        this.foldedPositions = fields.stream()
                .filter(Field::ignoresCase)
                .mapToInt(Field::position)
                .toArray();
        this.foldsCase = foldedPositions.length > 0;
    }

    /** Returns a key of the fields that choose an entry's shard. */
    public static Key ofShardBy(Sheet sheet) {
        return new Key(sheet.shardBy());
    }

    /** Returns a key of every field of a sheet. */
    public static Key ofAll(Sheet sheet) {
        return new Key(sheet.fields());
    }

    /** Returns a key of one field, which the entries must have. */
    static Key of(Field field) {
        return new Key(List.of(field));
    }

    /** Returns the entry as it is compared, with the fields that ignore case folded. Its later fields may be left out. */
    private Entry folded(Entry entry) {
        if (!foldsCase) {
            return entry;
        }
        byte @Nullable [] lower = null;
        for (int position : foldedPositions) {
            long span = entry.span(position);
            for (int at = Entry.from(span); at < Entry.to(span); at++) {
                byte letter = entry.bytes[at];
                if (letter < 0) {
                    return foldedBeyondAscii(entry);
                }
                if (letter >= 'A' && letter <= 'Z') {
                    lower = lower != null ? lower : Arrays.copyOf(entry.bytes, lengthIn(entry));
                    lower[at] = (byte) (letter - 'A' + 'a');
                }
            }
        }
        return lower == null ? entry : new Entry(lower);
    }

    /** Returns how many of an entry's bytes it takes to hold these fields. */
    private int lengthIn(Entry entry) {
        int at = 0;
        for (int field = 0; field <= lastPosition && at < entry.size(); field++) {
            at = Entry.after(at, entry.spanAt(at));
        }
        return at;
    }

    private Entry foldedBeyondAscii(Entry entry) {
        @Nullable String[] values = new String[lastPosition + 1];
        for (Field field : fields) {
            String text = entry.text(field.position());
            values[field.position()] = text == null ? null : folded(field, text);
        }
        return Entry.of(values);
    }

    /** Returns a field's text as it is compared. */
    static String folded(Field field, String text) {
        CaseFolding folding = field.folding();
        return folding == null ? text : folding.fold(text);
    }

    /** Returns an entry that is written over a stored one, with the stored spelling of the fields that ignore case. */
    Entry spelledAs(Entry stored, Entry written) {
        return foldsCase ? of(stored).over(written) : written;
    }

    /** Returns a bit mask of the fields of this key that the entry has. */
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
        for (int position : positions) {
            if (!entry.has(position)) {
                return false;
            }
        }
        return true;
    }

    /** Returns the entry without its other fields. */
    public Entry of(Entry entry) {
        @Nullable String[] values = new String[lastPosition + 1];
        for (int position : positions) {
            values[position] = entry.text(position);
        }
        return Entry.of(values);
    }

    /** Hashes the entry's key. The same seed gives the same hash on every server. */
    public int hash(Entry given, long seed) {
        Entry entry = folded(given);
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

    boolean same(Entry first, Entry second) {
        return first.startsLike(second, lastPosition) || hasSameValues(first, second);
    }

    private boolean hasSameValues(Entry first, Entry second) {
        Entry a = folded(first);
        Entry b = folded(second);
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
    public int compare(Entry first, Entry second) {
        Entry a = folded(first);
        Entry b = folded(second);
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

    /**
     * Gives each of a stretch of entries a number, so that an entry with a lower number has a lower key. It stands for the
     * first of their fields in which they differ.
     */
    void abbreviate(IntFunction<Entry> entries, int from, int to, long[] numbers) {
        Entry first = folded(entries.apply(from));
        int field = positions.length - 1;
        int shared = Integer.MAX_VALUE;
        for (int at = from + 1; at < to; at++) {
            Entry other = folded(entries.apply(at));
            for (int i = 0; i <= field; i++) {
                long x = first.span(positions[i]);
                long y = other.span(positions[i]);
                int differs = Arrays.mismatch(
                        first.bytes, Entry.from(x), end(i, first, x), other.bytes, Entry.from(y), end(i, other, y));
                if (differs >= 0) {
                    shared = i < field ? differs : Math.min(shared, differs);
                    field = i;
                }
            }
        }
        for (int at = from; at < to; at++) {
            Entry entry = folded(entries.apply(at));
            long span = entry.span(positions[field]);
            numbers[at] = types[field].abbreviate(entry.bytes, Entry.from(span), end(field, entry, span), shared);
        }
    }

    /** Compares two values that lie anywhere in their entries, as values of one field. */
    static int compare(Field field, Entry first, long x, Entry second, long y) {
        if (field.ignoresCase()) {
            return Arrays.compareUnsigned(folded(field, first, x), folded(field, second, y));
        }
        FieldType type = field.type();
        int xEnd = type.keyEnd(first.bytes, Entry.from(x), Entry.to(x));
        int yEnd = type.keyEnd(second.bytes, Entry.from(y), Entry.to(y));
        return type.compare(first.bytes, Entry.from(x), xEnd, second.bytes, Entry.from(y), yEnd);
    }

    private static byte[] folded(Field field, Entry entry, long span) {
        return folded(field, requireNonNull(entry.textAt(span))).getBytes(StandardCharsets.UTF_8);
    }

    /** Returns text that is equal for two entries exactly when their keys are, to stand for the key in a map. */
    public String identity(Entry given) {
        Entry entry = folded(given);
        StringBuilder identity = new StringBuilder();
        for (int i = 0; i < positions.length; i++) {
            long span = entry.span(positions[i]);
            int length = end(i, entry, span) - Entry.from(span);
            identity.append(length).append(':');
            identity.append(new String(entry.bytes, Entry.from(span), length, StandardCharsets.ISO_8859_1));
        }
        return identity.toString();
    }

    /** Returns {@code sku="A", region="EU"}. */
    public String describe(Entry entry) {
        StringJoiner given = new StringJoiner(", ");
        for (Field field : fields) {
            String value = entry.text(field.position());
            if (value != null) {
                given.add(field.name() + "=" + Words.quote(value));
            }
        }
        return given.toString();
    }

    private int end(int field, Entry entry, long span) {
        return types[field].keyEnd(entry.bytes, Entry.from(span), Entry.to(span));
    }
}
