package io.cacheport.table;

import java.util.Arrays;

/** An array of numbers whose changes can be rolled back. */
final class UndoableLongs {
    private static final int SMALL_JOURNAL = 4096;

    private long[] values;

    /** Each change since the last commit has two numbers: its index, and the value before it. */
    private long[] journal = new long[16];

    private int journalLength;

    UndoableLongs(int length) {
        values = new long[length];
    }

    int length() {
        return values.length;
    }

    /** Adds zeros. That is not rolled back. */
    void growTo(int length) {
        values = Arrays.copyOf(values, length);
    }

    long get(int index) {
        return values[index];
    }

    void set(int index, long value) {
        if (journalLength == journal.length) {
            journal = Arrays.copyOf(journal, journalLength * 2);
        }
        journal[journalLength++] = index;
        journal[journalLength++] = values[index];
        values[index] = value;
    }

    void commit() {
        journalLength = 0;
        if (journal.length > SMALL_JOURNAL) {
            journal = new long[SMALL_JOURNAL];
        }
    }

    void rollBack() {
        for (int at = journalLength - 2; at >= 0; at -= 2) {
            values[(int) journal[at]] = journal[at + 1];
        }
        commit();
    }
}
