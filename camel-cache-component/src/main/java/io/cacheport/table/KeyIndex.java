package io.cacheport.table;

import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;

/**
 * Finds the slots whose entries share the values of some key fields.
 *
 * <p>An open-addressed hash table has one cell for each distinct value, which leads to a linked group of slots. The
 * seed is random, so no sender can choose keys that collide; nothing that a table answers depends on it.
 */
final class KeyIndex {
    /** No slot. Slots are numbered from 1. */
    static final int NONE = 0;

    /** A pass gets through about so many cells in the time that it takes to find and remove one. */
    private static final int CELLS_PER_REMOVAL = 32;

    private final Key key;
    private final IntFunction<Entry> entries;
    private final boolean unique;
    private final long seed = ThreadLocalRandom.current().nextLong();

    /** A value's hash in the high half and its first slot in the low half, or 0. At most two thirds are in use. */
    private long[] cells = new long[16];

    private int values;

    /** Keeps the compiler from dropping the reads of {@link #prefetch}. Nothing reads it, so readers may race to set it. */
    @SuppressWarnings("UnusedVariable")
    private int prefetched;

    private int[] next = new int[0];
    private int[] previous = new int[0];

    /** Makes an empty index. A unique one, where no two entries share a value, needs no links. */
    KeyIndex(Key key, IntFunction<Entry> entries, boolean unique) {
        this.key = key;
        this.entries = entries;
        this.unique = unique;
    }

    /** Returns a slot whose entry matches the probe, or {@link #NONE}. */
    int first(Entry probe) {
        return first(probe, hash(probe));
    }

    /** The same, for a probe whose {@link #hash} is known. */
    int first(Entry probe, int hash) {
        return (int) cells[cellOf(probe, hash)];
    }

    int hash(Entry entry) {
        return key.hash(entry, seed);
    }

    /**
     * Prefetches the entries with these hashes into the processor's cache. A search has three cache misses, one after
     * the other. In a loop as tight as the one here, the misses of many searches overlap.
     */
    void prefetch(int[] hashes) {
        int mask = cells.length - 1;
        int sizes = 0;
        for (int hash : hashes) {
            long cell = cells[hash & mask];
            int slot = (int) (hashIn(cell) == hash ? cell : cells[(hash + 1) & mask]);
            sizes += slot == NONE ? 0 : entries.apply(slot).size();
        }
        prefetched = sizes;
    }

    long bytes() {
        return 8L * cells.length + 8L * next.length;
    }

    /** Returns another slot of the same group, or {@link #NONE}. */
    int next(int slot) {
        return unique ? NONE : next[slot];
    }

    void add(int slot, Entry entry) {
        int hash = hash(entry);
        int cell = cellOf(entry, hash);
        int first = (int) cells[cell];
        cells[cell] = cell(hash, slot);
        if (!unique) {
            if (slot >= next.length) {
                next = Arrays.copyOf(next, Slots.roomFor(slot));
                previous = Arrays.copyOf(previous, next.length);
            }
            next[slot] = first;
            previous[first] = slot;
            previous[slot] = NONE;
        }
        if (first == NONE && ++values > cells.length / 3 * 2) {
            grow();
        }
    }

    /** Takes a slot out, while it still holds its entry. */
    void remove(int slot, Entry entry) {
        int after = next(slot);
        int before = unique ? NONE : previous[slot];
        if (after != NONE) {
            previous[after] = before;
        }
        if (before != NONE) {
            next[before] = after;
            return;
        }
        int hash = hash(entry);
        int cell = cellOf(entry, hash);
        if (after != NONE) {
            cells[cell] = cell(hash, after);
        } else {
            vacate(cell);
        }
    }

    /** Whether so many slots leave sooner by {@link #retain} than one by one. */
    boolean isPassQuicker(int leaving) {
        return leaving > cells.length / CELLS_PER_REMOVAL;
    }

    /** Takes all other slots out of a unique index, in one pass that reads no entry and needs no heap. */
    void retain(IntPredicate stays) {
        int mask = cells.length - 1;
        int start = 0;
        while (cells[start] != 0) {
            start++;
        }
        // No search crosses an empty cell. So from one on, each cell can only move back to where the pass has been.
        for (int at = (start + 1) & mask; at != start; at = (at + 1) & mask) {
            long cell = cells[at];
            cells[at] = 0;
            if (cell != 0 && stays.test((int) cell)) {
                place(cell);
            } else if (cell != 0) {
                values--;
            }
        }
    }

    /** Returns the cell of the probe's value, or the empty cell where it belongs. */
    private int cellOf(Entry probe, int hash) {
        int mask = cells.length - 1;
        for (int at = hash & mask; ; at = (at + 1) & mask) {
            long cell = cells[at];
            if (cell == 0 || (hashIn(cell) == hash && key.same(probe, entries.apply((int) cell)))) {
                return at;
            }
        }
    }

    /** Empties a cell, and moves back the later ones that a search would no longer reach. */
    private void vacate(int cell) {
        int mask = cells.length - 1;
        int gap = cell;
        for (int at = (gap + 1) & mask; cells[at] != 0; at = (at + 1) & mask) {
            if (((at - hashIn(cells[at])) & mask) >= ((at - gap) & mask)) {
                cells[gap] = cells[at];
                gap = at;
            }
        }
        cells[gap] = 0;
        values--;
    }

    private void grow() {
        long[] old = cells;
        cells = new long[old.length * 2];
        for (long cell : old) {
            if (cell != 0) {
                place(cell);
            }
        }
    }

    /** Stores the cell of a value that has no other. */
    private void place(long cell) {
        int mask = cells.length - 1;
        int at = hashIn(cell) & mask;
        while (cells[at] != 0) {
            at = (at + 1) & mask;
        }
        cells[at] = cell;
    }

    private static long cell(int hash, int slot) {
        return (long) hash << 32 | slot;
    }

    private static int hashIn(long cell) {
        return (int) (cell >>> 32);
    }
}
