package io.cacheport.table;

import java.util.Arrays;

/** The changes to some arrays since their last commit. Each is two numbers: where it was, and what was there before. */
final class UndoLog {
    /** Takes one change back. */
    interface Undoer {
        void undo(long place, long before);
    }

    private static final int SMALL = 4096;

    private long[] numbers = new long[16];
    private int length;

    void add(long place, long before) {
        if (length == numbers.length) {
            numbers = Arrays.copyOf(numbers, length * 2);
        }
        numbers[length++] = place;
        numbers[length++] = before;
    }

    /** Forgets the changes, and frees the heap that a large message has needed. */
    void commit() {
        length = 0;
        if (numbers.length > SMALL) {
            numbers = new long[SMALL];
        }
    }

    /** Has the changes taken back, the latest first. */
    void rollBack(Undoer undoer) {
        for (int at = length - 2; at >= 0; at -= 2) {
            undoer.undo(numbers[at], numbers[at + 1]);
        }
        commit();
    }
}
