package io.cacheport.table;

import java.util.Arrays;
import java.util.function.IntBinaryOperator;
import java.util.function.IntConsumer;

/** A list of slot numbers, with no object for each. */
final class SlotList {
    private int[] slots = new int[8];
    private int size;

    void add(int slot) {
        if (size == slots.length) {
            slots = Arrays.copyOf(slots, Slots.roomFor(size));
        }
        slots[size++] = slot;
    }

    int size() {
        return size;
    }

    int get(int position) {
        return slots[position];
    }

    void set(int position, int slot) {
        slots[position] = slot;
    }

    void forEach(IntConsumer visitor) {
        for (int i = 0; i < size; i++) {
            visitor.accept(slots[i]);
        }
    }

    /** Drops all but the first so many. */
    void keep(int count) {
        size = Math.min(size, count);
    }

    /** Sorts, keeping equal slots in their order. The JDK sorts by a comparator only what it has boxed. */
    void sort(IntBinaryOperator comparator) {
        sort(0, size, new int[size / 2], comparator);
    }

    /** Sorts a stretch of the list. It overwrites {@code firstHalf}, which must have room for half of that. */
    void sort(int from, int to, int[] firstHalf, IntBinaryOperator comparator) {
        if (to - from < 2) {
            return;
        }
        int middle = (from + to) >>> 1;
        sort(from, middle, firstHalf, comparator);
        sort(middle, to, firstHalf, comparator);
        if (comparator.applyAsInt(slots[middle - 1], slots[middle]) <= 0) {
            return;
        }
        System.arraycopy(slots, from, firstHalf, 0, middle - from);
        for (int first = 0, second = middle, at = from; first < middle - from; at++) {
            boolean takesFirst = second == to || comparator.applyAsInt(firstHalf[first], slots[second]) <= 0;
            slots[at] = takesFirst ? firstHalf[first++] : slots[second++];
        }
    }
}
