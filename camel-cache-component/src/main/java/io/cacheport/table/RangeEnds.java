package io.cacheport.table;

import static java.util.Objects.requireNonNull;

import io.cacheport.sheet.Field;
import io.cacheport.sheet.Matching;
import io.cacheport.sheet.Sheet;
import io.cacheport.value.Words;
import org.jspecify.annotations.Nullable;

/** Compares the ends of ranges, as {@code until} or {@code through} gives them. A range with no end reaches furthest. */
final class RangeEnds {
    private final Field start;
    private final Field end;
    private final boolean includesEnd;

    private RangeEnds(Field start, Field end, boolean includesEnd) {
        this.start = start;
        this.end = end;
        this.includesEnd = includesEnd;
    }

    /** Returns the ends of a sheet's ranges, or null if it has none. */
    static @Nullable RangeEnds of(Sheet sheet) {
        Matching matching = sheet.lookups().matching();
        Matching.Nearest nearest = matching == null ? null : matching.nearest();
        return nearest == null || nearest.end() == null
                ? null
                : new RangeEnds(nearest.field(), nearest.end(), nearest.includesEnd());
    }

    /** Returns the data field that holds the end. */
    Field field() {
        return end;
    }

    int compare(Entry first, Entry second) {
        long a = first.span(end.position());
        long b = second.span(end.position());
        return a == Entry.ABSENT || b == Entry.ABSENT
                ? Boolean.compare(a == Entry.ABSENT, b == Entry.ABSENT)
                : Key.compare(start, first, a, second, b);
    }

    /** Whether a range does not end before the value of a lookup. */
    boolean reaches(Entry range, Entry lookup) {
        return endAgainstStart(range, lookup) >= (includesEnd ? 0 : 1);
    }

    private int endAgainstStart(Entry range, Entry other) {
        long span = range.span(end.position());
        return span == Entry.ABSENT ? 1 : Key.compare(start, range, span, other, other.span(start.position()));
    }

    /** Returns why a range can't be written, or null if it can. */
    @Nullable
    String faultOf(Entry range) {
        return endAgainstStart(range, range) >= 0
                ? null
                : "the range ends before it starts: " + show(end, range) + " and " + show(start, range)
                        + "; mend one of them, or leave the end out";
    }

    private static String show(Field field, Entry range) {
        return Words.quote(field.name()) + " is " + Words.quote(requireNonNull(range.text(field.position())));
    }
}
