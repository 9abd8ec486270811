package io.cacheport.table;

import java.util.Arrays;
import java.util.function.IntFunction;

/**
 * Sorts slots by key, with abbreviated keys. Comparing two entries of a large table takes two cache misses, and a shard's
 * lookups wait meanwhile. So numbers that stand for the keys are sorted instead, and then each run of equal numbers in turn.
 */
final class KeySort {
    private static final int FEW = 48;

    /** Bounds the work on keys that are made to differ a few at a time. */
    private static final int MOST_LEVELS = 8;

    private KeySort() {}

    static void sort(SlotList slots, Key key, IntFunction<Entry> entries) {
        sort(slots, key, entries, MOST_LEVELS);
    }

    private static void sort(SlotList slots, Key key, IntFunction<Entry> entries, int levels) {
        int size = slots.size();
        if (size <= FEW || levels == 0) {
            slots.sort((a, b) -> key.compare(entries.apply(a), entries.apply(b)));
            return;
        }
        // A slot's place in the list takes the low bits of its number.
        long places = Integer.highestOneBit(size) * 2L - 1;
        long[] numbers = key.abbreviate(size, place -> entries.apply(slots.get(place)));
        for (int place = 0; place < size; place++) {
            numbers[place] = (numbers[place] & ~places) | place;
        }
        Arrays.sort(numbers);
        int[] unsorted = slots.toArray();
        slots.keep(0);
        SlotList run = new SlotList();
        for (int at = 0; at < size; at++) {
            run.add(unsorted[(int) (numbers[at] & places)]);
            if (at + 1 == size || (numbers[at] & ~places) != (numbers[at + 1] & ~places)) {
                if (run.size() > 1) {
                    sort(run, key, entries, run.size() == size ? 0 : levels - 1);
                }
                for (int i = 0; i < run.size(); i++) {
                    slots.add(run.get(i));
                }
                run.keep(0);
            }
        }
    }
}
