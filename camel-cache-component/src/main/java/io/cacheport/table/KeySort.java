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

    private final SlotList slots;
    private final Key key;
    private final IntFunction<Entry> entries;

    // All levels share these, so the heap that a sort takes does not depend on the keys.
    private final long[] numbers;
    private final int[] spare;

    private KeySort(SlotList slots, Key key, IntFunction<Entry> entries) {
        this.slots = slots;
        this.key = key;
        this.entries = entries;
        numbers = new long[slots.size() <= FEW ? 0 : slots.size()];
        spare = new int[slots.size()];
    }

    static void sort(SlotList slots, Key key, IntFunction<Entry> entries) {
        new KeySort(slots, key, entries).sort(0, slots.size(), MOST_LEVELS);
    }

    private void sort(int from, int to, int levels) {
        int size = to - from;
        if (size <= FEW || levels == 0) {
            slots.sort(from, to, spare, (a, b) -> key.compare(entries.apply(a), entries.apply(b)));
            return;
        }
        // A slot's place in the stretch takes the low bits of its number.
        long places = Integer.highestOneBit(size) * 2L - 1;
        key.abbreviate(at -> entries.apply(slots.get(at)), from, to, numbers);
        for (int at = from; at < to; at++) {
            numbers[at] = (numbers[at] & ~places) | (at - from);
            spare[at - from] = slots.get(at);
        }
        Arrays.sort(numbers, from, to);
        for (int at = from; at < to; at++) {
            slots.set(at, spare[(int) (numbers[at] & places)]);
        }
        for (int start = from, end = from + 1; end <= to; end++) {
            if (end == to || (numbers[start] & ~places) != (numbers[end] & ~places)) {
                if (end - start > 1) {
                    sort(start, end, end - start == size ? 0 : levels - 1);
                }
                start = end;
            }
        }
    }
}
