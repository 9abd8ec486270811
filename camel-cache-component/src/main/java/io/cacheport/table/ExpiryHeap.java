package io.cacheport.table;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntConsumer;

/**
 * The slots whose entries have their own time to live, in a binary heap with the earliest deadline on top. Changes can
 * be rolled back.
 */
final class ExpiryHeap {
    /** The deadline of a slot that has none. */
    static final long NONE = 0;

    private long[] deadlines = new long[0];
    private int[] places = new int[0];
    /** A binary heap of slots, whose root is at index 1. */
    private int[] heap = new int[1];

    private int size;

    private record Undo(int slot, long deadline) {}

    private List<Undo> journal = new ArrayList<>(0);

    boolean isEmpty() {
        return size == 0;
    }

    long of(int slot) {
        return slot < deadlines.length ? deadlines[slot] : NONE;
    }

    /** Returns the slot that ends first, or {@link KeyIndex#NONE}. */
    int soonest() {
        return size == 0 ? KeyIndex.NONE : heap[1];
    }

    /** Returns the earliest deadline, or {@link Long#MAX_VALUE}. */
    long firstEnd() {
        return size == 0 ? Long.MAX_VALUE : deadlines[heap[1]];
    }

    /** Visits the slots whose time is up. */
    void forEachOver(long now, IntConsumer visitor) {
        visitFrom(1, now, visitor);
    }

    private void visitFrom(int place, long now, IntConsumer visitor) {
        if (place <= size && deadlines[heap[place]] <= now) {
            visitor.accept(heap[place]);
            visitFrom(2 * place, now, visitor);
            visitFrom(2 * place + 1, now, visitor);
        }
    }

    void set(int slot, long deadline) {
        if (of(slot) != deadline) {
            journal.add(new Undo(slot, of(slot)));
            put(slot, deadline);
        }
    }

    private void put(int slot, long deadline) {
        if (slot >= deadlines.length) {
            deadlines = Arrays.copyOf(deadlines, Slots.roomFor(slot));
            places = Arrays.copyOf(places, deadlines.length);
            heap = Arrays.copyOf(heap, deadlines.length + 1);
        }
        int place = deadlines[slot] == NONE ? ++size : places[slot];
        deadlines[slot] = deadline;
        int moved = deadline == NONE ? heap[size--] : slot;
        if (place <= size) {
            settle(moved, place);
        }
    }

    /** Puts a slot in an empty place of the heap, and sifts it up or down to where it belongs. */
    private void settle(int slot, int empty) {
        int place = empty;
        for (; place > 1 && deadlines[heap[place / 2]] > deadlines[slot]; place /= 2) {
            move(heap[place / 2], place);
        }
        for (int child = 2 * place; child <= size; child = 2 * place) {
            child += child < size && deadlines[heap[child + 1]] < deadlines[heap[child]] ? 1 : 0;
            if (deadlines[heap[child]] >= deadlines[slot]) {
                break;
            }
            move(heap[child], place);
            place = child;
        }
        move(slot, place);
    }

    private void move(int slot, int place) {
        heap[place] = slot;
        places[slot] = place;
    }

    long bytes() {
        return 16L * deadlines.length;
    }

    void commit() {
        if (!journal.isEmpty()) {
            journal = new ArrayList<>(0);
        }
    }

    void rollBack() {
        for (int change = journal.size() - 1; change >= 0; change--) {
            put(journal.get(change).slot, journal.get(change).deadline);
        }
        commit();
    }
}
