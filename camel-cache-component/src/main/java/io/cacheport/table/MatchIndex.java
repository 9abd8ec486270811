package io.cacheport.table;

import static java.util.Objects.requireNonNull;

import io.cacheport.sheet.Field;
import io.cacheport.sheet.Matching;
import io.cacheport.sheet.Sheet;
import io.cacheport.value.Addresses;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.ToIntFunction;

/** Finds the entry that a full key matches, where the sheet has key fields that need not be equal. */
sealed interface MatchIndex permits MatchIndex.Floor, MatchIndex.Widening, RangeIndex, WildcardIndex {
    /** Makes the empty index of some slots. */
    static MatchIndex of(Sheet sheet, Matching matching, Slots slots) {
        MatchIndex nearest = matching.nearest() == null ? null : of(sheet, matching.nearest(), slots);
        return nearest != null && matching.wildcards().isEmpty()
                ? nearest
                : new WildcardIndex(matching, nearest, slots);
    }

    private static MatchIndex of(Sheet sheet, Matching.Nearest nearest, Slots slots) {
        Field field = nearest.field();
        return switch (nearest.kind()) {
            case WILDCARD -> throw new IllegalArgumentException("A wildcard has no nearest value");
            case FLOOR -> {
                List<Field> others = sheet.keyFields().stream()
                        .filter(key -> !key.equals(nearest.field()))
                        .toList();
                RangeEnds ends = RangeEnds.of(sheet);
                yield ends == null
                        ? new Floor(others, nearest.field(), slots)
                        : new RangeIndex(others, nearest.field(), ends, slots);
            }
            case PREFIX ->
                new Widening(
                        field,
                        slots,
                        text -> text.codePointCount(0, text.length()),
                        text -> length -> text.substring(0, text.offsetByCodePoints(0, length)));
            case NETWORK -> new Widening(field, slots, Addresses::bits, Addresses::networksOf);
        };
    }

    /** Whether the index must be told of an update, and not only of keys that come and go. */
    default boolean isMovedBy(Entry before, Entry after) {
        return false;
    }

    void add(int slot, Entry entry);

    /** Takes out the slot that still holds this entry. */
    void remove(Entry entry);

    /** Returns the live slot that matches best, or {@link KeyIndex#NONE}. */
    int find(Entry fullKey, IntPredicate isLive);

    long bytes();

    /** Keeps the slots in order, with the matched field last, so that a match is the neighbour below. */
    final class Floor implements MatchIndex {
        private final Slots slots;
        private final Key others;
        private final SortedIndex sorted;

        Floor(List<Field> others, Field start, Slots slots) {
            List<Field> fields = new ArrayList<>(others);
            fields.add(start);
            this.slots = slots;
            this.others = new Key(others);
            this.sorted = new SortedIndex(new Key(fields), slots::entry, new SlotList());
        }

        @Override
        public void add(int slot, Entry entry) {
            sorted.add(slot, entry);
        }

        @Override
        public void remove(Entry entry) {
            sorted.remove(entry);
        }

        @Override
        public int find(Entry fullKey, IntPredicate isLive) {
            int slot = sorted.lastBelow(fullKey, true);
            while (slot != KeyIndex.NONE && others.same(fullKey, slots.entry(slot))) {
                if (isLive.test(slot)) {
                    return slot;
                }
                slot = sorted.lastBelow(slots.entry(slot), false);
            }
            return KeyIndex.NONE;
        }

        @Override
        public long bytes() {
            return sorted.bytes();
        }
    }

    /** Counts the entries of each length, and looks up the value truncated to each of those lengths, longest first. */
    final class Widening implements MatchIndex {
        private final Field field;
        private final Slots slots;
        private final ToIntFunction<String> lengthOf;
        private final Function<String, IntFunction<String>> cutsOf;
        private final TreeMap<Integer, Integer> counts = new TreeMap<>();

        Widening(
                Field field,
                Slots slots,
                ToIntFunction<String> lengthOf,
                Function<String, IntFunction<String>> cutsOf) {
            this.field = field;
            this.slots = slots;
            this.lengthOf = lengthOf;
            this.cutsOf = cutsOf;
        }

        /** Folding may change a text's length, so it is the folded text that is measured and cut. */
        private String value(Entry entry) {
            return Key.folded(field, requireNonNull(entry.text(field.position())));
        }

        @Override
        public void add(int slot, Entry entry) {
            counts.merge(lengthOf.applyAsInt(value(entry)), 1, Integer::sum);
        }

        @Override
        public void remove(Entry entry) {
            counts.computeIfPresent(
                    lengthOf.applyAsInt(value(entry)), (length, count) -> count == 1 ? null : count - 1);
        }

        @Override
        public int find(Entry fullKey, IntPredicate isLive) {
            String value = value(fullKey);
            IntFunction<String> cuts = cutsOf.apply(value);
            for (Integer length = counts.floorKey(lengthOf.applyAsInt(value));
                    length != null;
                    length = counts.lowerKey(length)) {
                int slot = slots.find(fullKey.with(field.position(), cuts.apply(length)));
                if (slot != KeyIndex.NONE && isLive.test(slot)) {
                    return slot;
                }
            }
            return KeyIndex.NONE;
        }

        @Override
        public long bytes() {
            return 64L * counts.size();
        }
    }
}
