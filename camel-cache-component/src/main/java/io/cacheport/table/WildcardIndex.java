package io.cacheport.table;

import static io.cacheport.table.KeyIndex.NONE;

import io.cacheport.sheet.Field;
import io.cacheport.sheet.Matching;
import java.util.List;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds the best entry among those that have a lookup's value, or {@code *}, in each wildcard field.
 *
 * <p>It is a tuple space search. An entry's <em>pattern</em> is the set of its fields that hold {@code *}, as a bit mask
 * in which an earlier field has a higher bit. The index only counts the entries of each pattern. A lookup puts the stars
 * of each stored pattern into its key, in ascending order of the masks, and takes the first key that is found. So it
 * costs one search for each pattern in use at most, however many entries or wildcard fields there are.
 *
 * <p>A field that is matched by floor, prefix or network ranks by its place too. Patterns that differ only after it
 * compete by its value, and the lower mask wins a tie.
 */
final class WildcardIndex implements MatchIndex {
    private final Slots slots;
    private final int[] positions;
    private final @Nullable MatchIndex nearest;

    /** Of two values that both match, the nearer is the greater, in each of the three ways to match. */
    private final Key byNearness;

    /** The bits of the wildcard fields that rank after the nearest field. */
    private final long outranked;

    private final TreeMap<Long, Integer> counts = new TreeMap<>();

    /** The keys of {@link #counts}, for lookups to run through. */
    private long[] patterns = new long[0];

    /**
     * Makes an empty index.
     *
     * @param nearest the index of the matching's nearest field, if it has one
     */
    WildcardIndex(Matching matching, @Nullable MatchIndex nearest, Slots slots) {
        Matching.Nearest near = matching.nearest();
        this.slots = slots;
        this.positions = matching.wildcards().stream().mapToInt(Field::position).toArray();
        this.nearest = nearest;
        this.byNearness = new Key(near == null ? List.of() : List.of(near.field()));
        long later = matching.wildcards().stream()
                .filter(field -> near != null && field.position() > near.field().position())
                .count();
        this.outranked = (1L << later) - 1;
    }

    @Override
    public boolean isMovedBy(Entry before, Entry after) {
        return nearest != null && nearest.isMovedBy(before, after);
    }

    @Override
    public void add(int slot, Entry entry) {
        count(entry, 1);
        if (nearest != null) {
            nearest.add(slot, entry);
        }
    }

    @Override
    public void remove(Entry entry) {
        count(entry, -1);
        if (nearest != null) {
            nearest.remove(entry);
        }
    }

    private void count(Entry entry, int more) {
        counts.merge(patternOf(entry), more, (count, added) -> count + added == 0 ? null : count + added);
        if (counts.size() != patterns.length) {
            patterns = counts.keySet().stream().mapToLong(Long::longValue).toArray();
        }
    }

    private long patternOf(Entry entry) {
        long pattern = 0;
        for (int position : positions) {
            long span = entry.span(position);
            boolean isAny = Entry.to(span) - Entry.from(span) == 1 && entry.bytes[Entry.from(span)] == '*';
            pattern = pattern << 1 | (isAny ? 1 : 0);
        }
        return pattern;
    }

    @Override
    public int find(Entry fullKey, IntPredicate isLive) {
        long lacking = patternOf(fullKey);
        int best = NONE;
        long bestPattern = 0;
        for (long pattern : patterns) {
            if (best != NONE && (pattern | outranked) != (bestPattern | outranked)) {
                break;
            }
            // Where the lookup has no value, only a star fits.
            int slot = (pattern & lacking) == lacking ? search(starred(fullKey, pattern & ~lacking), isLive) : NONE;
            if (slot != NONE && (best == NONE || byNearness.compare(slots.entry(slot), slots.entry(best)) > 0)) {
                best = slot;
                bestPattern = pattern;
            }
        }
        return best;
    }

    private Entry starred(Entry fullKey, long stars) {
        if (stars == 0) {
            return fullKey;
        }
        Entry.Packer packer = new Entry.Packer();
        for (int field = 0, at = 0, next = 0; at < fullKey.size(); field++) {
            long span = fullKey.spanAt(at);
            boolean isWildcard = next < positions.length && positions[next] == field;
            next += isWildcard ? 1 : 0;
            if (isWildcard && (stars >>> (positions.length - next) & 1) != 0) {
                packer.add(Matching.ANY);
            } else {
                packer.add(fullKey.bytes, span);
            }
            at = Entry.after(at, span);
        }
        return packer.entry();
    }

    private int search(Entry key, IntPredicate isLive) {
        if (nearest != null) {
            return nearest.find(key, isLive);
        }
        int slot = slots.find(key);
        return slot != NONE && isLive.test(slot) ? slot : NONE;
    }

    @Override
    public long bytes() {
        return 88L * counts.size() + (nearest == null ? 0 : nearest.bytes());
    }
}
