package io.cacheport.table;

import java.util.Arrays;

/** An array of numbers whose changes can be rolled back. */
final class UndoableLongs {
    private final UndoLog log = new UndoLog();
    private long[] values;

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
        log.add(index, values[index]);
        values[index] = value;
    }

    void commit() {
        log.commit();
    }

    void rollBack() {
        log.rollBack((index, before) -> values[(int) index] = before);
    }
}
