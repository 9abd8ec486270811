package io.cacheport.table;

import static java.util.Objects.requireNonNull;

import io.cacheport.sheet.Sheet;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.IntConsumer;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The entries of a table, each in a numbered slot, and the indexes that find them. Changes can be rolled back.
 *
 * <p>Indexes and orders are arrays of slot numbers, so an entry costs no objects but its own.
 */
final class Slots {
    private static final int FEW_SLOTS = 4096;
    private static final int SMALL_JOURNAL = 2048;

    /** From this size up, a collector that gives large arrays whole regions may waste as much as the entry takes. */
    private static final int LARGE_ENTRY = 256 << 10;

    private final Key key;
    final KeyIndex byKey;

    final Indexes indexes;
    final DeclaredIndexes declared;

    /** Set and cleared without the shard's lock. It only saves time. */
    volatile @Nullable Presort presort;

    /** Bare arrays, which saves an object and a cache miss for each entry. */
    private byte[] @Nullable [] entries = new byte[1][];

    private int size;
    private long valueBytes;

    /** What the collector may waste on large entries. */
    private long slackBytes;

    /** Slots above this have never been used. */
    private int highest;

    private int[] free = new int[0];
    private int freeCount;

    /** While {@link #emptyAll} runs, the key index may keep slots that have been emptied, and must not be searched. */
    private boolean keyIndexLags;

    // Each slot changed since the last commit, and what it held before.
    private int[] changed = new int[8];
    private byte[] @Nullable [] before = new byte[8][];
    private int changes;
    private int highestAtCommit;

    /** Makes the slots of a table. With a null sheet, entries are found by their key alone. */
    Slots(Key key, @Nullable Sheet sheet) {
        this.key = key;
        this.byKey = new KeyIndex(key, this::entry, true);
        this.indexes = new Indexes(key, sheet, this);
        this.declared = new DeclaredIndexes(sheet, this);
    }

    /** Returns the length to which an array grows so as to hold this index. */
    static int roomFor(int index) {
        return index + index / 2 + 8;
    }

    Entry entry(int slot) {
        return new Entry(requireNonNull(entries[slot]));
    }

    /** Returns the entries of some slots, with no object for each. */
    byte[][] packed(SlotList slots) {
        byte[][] packed = new byte[slots.size()][];
        for (int i = 0; i < packed.length; i++) {
            packed[i] = requireNonNull(entries[slots.get(i)]);
        }
        return packed;
    }

    /** Whether a slot has this very array as its entry. */
    boolean holds(int slot, byte[] entry) {
        return entries[slot] == entry;
    }

    int size() {
        return size;
    }

    long valueBytes() {
        return valueBytes;
    }

    long slackBytes() {
        return slackBytes;
    }

    /**
     * Returns how many slots the budget is charged for: those in use, or more if a message that was rolled back has
     * grown the arrays.
     */
    int paidFor() {
        return Math.max(highest, (entries.length - 8) / 3 * 2);
    }

    int highest() {
        return highest;
    }

    /** Whether most of the room that the arrays have grown to is unused. */
    boolean isMostlyEmpty() {
        return entries.length > FEW_SLOTS && size < entries.length / 6;
    }

    /** Returns the slot that holds a full key, or {@link KeyIndex#NONE}. */
    int find(Entry fullKey) {
        return byKey.first(fullKey);
    }

    /** Visits every slot that holds an entry. */
    void forEach(IntConsumer visitor) {
        for (int slot = 1; slot <= highest; slot++) {
            if (entries[slot] != null) {
                visitor.accept(slot);
            }
        }
    }

    SlotList select(Predicate<Entry> wanted) {
        SlotList selected = new SlotList();
        forEach(slot -> {
            if (wanted.test(entry(slot))) {
                selected.add(slot);
            }
        });
        return selected;
    }

    void sortByKey(SlotList slots) {
        Presort ready = presort;
        if (ready != null && slots.size() >= Presort.MANY) {
            ready.sort(slots);
        } else {
            KeySort.sort(slots, key, this::entry);
        }
    }

    /** Stores an entry with a new key, and returns its slot. */
    int add(Entry entry) {
        if (freeCount == 0 && ++highest == entries.length) {
            entries = Arrays.copyOf(entries, roomFor(highest));
        }
        int slot = freeCount > 0 ? free[freeCount - 1] : highest;
        set(slot, entry);
        return slot;
    }

    /** Gives a slot another entry with the same key, or empties it. */
    void set(int slot, @Nullable Entry entry) {
        if (changes == changed.length) {
            changed = Arrays.copyOf(changed, changes * 2);
            before = Arrays.copyOf(before, changes * 2);
        }
        changed[changes] = slot;
        before[changes++] = entries[slot];
        put(slot, entry == null ? null : entry.bytes);
    }

    /**
     * Has a remover empty each of some slots. If they are many, they go in the order of their numbers, which is that of the
     * table's arrays, and then leave the key index in one pass. That spares most cache misses.
     */
    void emptyAll(SlotList doomed, IntConsumer remover) {
        if (!byKey.isPassQuicker(doomed.size())) {
            doomed.forEach(remover);
            return;
        }
        BitSet inOrder = new BitSet(highest + 1);
        doomed.forEach(inOrder::set);
        IntPredicate isFilled = slot -> entries[slot] != null;
        keyIndexLags = true;
        try {
            inOrder.stream().forEach(remover);
        } finally {
            // Also if the heap has run out half way, as a rollback needs an index of just the filled slots.
            keyIndexLags = false;
            byKey.retain(isFilled);
        }
    }

    /**
     * Filling a slot pops the free list. That is safe because {@link #add} takes the top slot, and a rollback refills
     * slots in reverse order.
     */
    private void put(int slot, byte @Nullable [] bytes) {
        byte[] old = entries[slot];
        valueBytes += length(bytes) - length(old);
        slackBytes += slack(bytes) - slack(old);
        if (old != null && !declared.isEmpty()) {
            declared.remove(slot, new Entry(old), bytes == null ? null : new Entry(bytes));
        }
        if (old != null && bytes == null) {
            unindex(slot, new Entry(old));
        }
        // Only a table that declares an index can have others that read its data.
        boolean movesInIndexes = old != null && bytes != null && !declared.isEmpty();
        if (movesInIndexes) {
            indexes.remove(slot, entry(slot), false);
        }
        entries[slot] = bytes;
        if (movesInIndexes) {
            indexes.add(slot, entry(slot), false);
        }
        if (old == null && bytes != null) {
            index(slot, new Entry(bytes));
        }
        if (bytes != null && !declared.isEmpty()) {
            declared.add(slot, new Entry(bytes), old == null ? null : new Entry(old));
        }
    }

    private void index(int slot, Entry entry) {
        byKey.add(slot, entry);
        indexes.add(slot, entry, true);
        freeCount = Math.max(freeCount - 1, 0);
        size++;
    }

    private void unindex(int slot, Entry entry) {
        if (!keyIndexLags) {
            byKey.remove(slot, entry);
        }
        indexes.remove(slot, entry, true);
        if (freeCount == free.length) {
            free = Arrays.copyOf(free, roomFor(freeCount));
        }
        free[freeCount++] = slot;
        size--;
    }

    private static int length(byte @Nullable [] bytes) {
        return bytes == null ? 0 : bytes.length;
    }

    private static int slack(byte @Nullable [] bytes) {
        return length(bytes) < LARGE_ENTRY ? 0 : length(bytes);
    }

    void commit() {
        if (changed.length > SMALL_JOURNAL) {
            changed = new int[SMALL_JOURNAL];
            before = new byte[SMALL_JOURNAL][];
        } else {
            Arrays.fill(before, 0, changes, null);
        }
        changes = 0;
        highestAtCommit = highest;
    }

    void rollBack() {
        for (int change = changes - 1; change >= 0; change--) {
            put(changed[change], before[change]);
        }
        // Slots that were first used since the commit count as never used, so they leave the free list.
        if (highest > highestAtCommit) {
            free = Arrays.stream(free, 0, freeCount)
                    .filter(slot -> slot <= highestAtCommit)
                    .toArray();
            freeCount = free.length;
            highest = highestAtCommit;
        }
        commit();
    }
}
