package io.cacheport.table;

import java.util.Arrays;

/**
 * A list of slots from oldest to newest. Some orders also keep a time for each slot, which never decreases along the
 * list. Changes can be rolled back.
 */
final class SlotOrder {
    /** What comes before the oldest slot and after the newest. */
    static final int END = 0;

    private static final int UNLINKED = -1;

    private int[] next = {END};
    private int[] previous = {END};

    /** Empty in an order that keeps no times. */
    private long[] stamps;

    /** Each change has the slot packed with its predecessor, and its stamp. */
    private final UndoLog log = new UndoLog();

    SlotOrder(boolean timed) {
        stamps = new long[timed ? 1 : 0];
    }

    int newest() {
        return previous[END];
    }

    int oldest() {
        return next[END];
    }

    int after(int slot) {
        return next[slot];
    }

    boolean has(int slot) {
        return slot < previous.length && previous[slot] != UNLINKED;
    }

    long stamp(int slot) {
        return stamps.length == 0 ? 0 : stamps[slot];
    }

    /** Makes a slot the newest, whether or not it is in the order yet. */
    void touch(int slot, long stamp) {
        if (slot >= next.length) {
            int old = next.length;
            next = Arrays.copyOf(next, Slots.roomFor(slot));
            previous = Arrays.copyOf(previous, next.length);
            stamps = stamps.length == 0 ? stamps : Arrays.copyOf(stamps, next.length);
            Arrays.fill(previous, old, previous.length, UNLINKED);
        }
        remove(slot);
        link(slot, previous[END], stamp);
    }

    void remove(int slot) {
        log.add((long) previous[slot] << 32 | slot, stamp(slot));
        unlink(slot);
    }

    private void link(int slot, int before, long stamp) {
        if (stamps.length > 0) {
            stamps[slot] = stamp;
        }
        previous[slot] = before;
        next[slot] = next[before];
        previous[next[before]] = slot;
        next[before] = slot;
    }

    private void unlink(int slot) {
        if (previous[slot] != UNLINKED) {
            next[previous[slot]] = next[slot];
            previous[next[slot]] = previous[slot];
            previous[slot] = UNLINKED;
        }
    }

    void commit() {
        log.commit();
    }

    void rollBack() {
        log.rollBack((place, stamp) -> {
            int slot = (int) place;
            int before = (int) (place >> 32);
            unlink(slot);
            if (before != UNLINKED) {
                link(slot, before, stamp);
            }
        });
    }

    /** Caps every time at {@code latest}. That is not rolled back. */
    void limitStamps(long latest) {
        for (int slot = newest(); slot != END && stamps[slot] > latest; slot = previous[slot]) {
            stamps[slot] = latest;
        }
    }

    /** Gives every slot the same time. That is not rolled back. */
    void setStamps(long stamp) {
        Arrays.fill(stamps, 1, stamps.length, stamp);
    }

    /** Sorts the slots by time, after they were added in any order. */
    void sortByStamp() {
        SlotList slots = new SlotList();
        for (int slot = oldest(); slot != END; slot = next[slot]) {
            slots.add(slot);
        }
        slots.sort((a, b) -> Long.compare(stamps[a], stamps[b]));
        for (int i = 0; i < slots.size(); i++) {
            int slot = slots.get(i);
            unlink(slot);
            link(slot, newest(), stamps[slot]);
        }
    }
}
