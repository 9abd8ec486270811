package io.cacheport.table;

import static java.util.Objects.requireNonNull;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The entries of a table, each in a numbered slot, and the indexes that find them. Changes can be rolled back.
 *
 * <p>Indexes and orders are arrays of slot numbers, so an entry costs no objects but its own.
 */
final class Slots {
    /** Bounds the heap that a wide key's subsets can take. A key of five fields has 30. */
    private static final int MOST_INDEXES = 32;

    private static final int SMALL_JOURNAL = 2048;

    /** From here up, a collector that gives large arrays whole regions may waste as much again. */
    private static final int LARGE_ENTRY = 256 << 10;

    private final Key key;
    private final KeyIndex byKey;

    /** By subset of the key fields, the one used longest ago first. Each is built when it is first asked for. */
    private final Map<Integer, KeyIndex> byPart = new LinkedHashMap<>(4, 0.75f, true);

    /** Bare arrays, which saves an object and a cache miss for each entry. */
    private byte[] @Nullable [] entries = new byte[1][];

    private int size;
    private long valueBytes;
    private long adds;

    /** Slots above this have never been used. */
    private int highest;

    private int[] free = new int[0];
    private int freeCount;

    // Each slot changed since the last commit, and what it held before.
    private int[] changed = new int[8];
    private byte[] @Nullable [] before = new byte[8][];
    private int changes;

    Slots(Key key) {
        this.key = key;
        this.byKey = new KeyIndex(key, this::entry, true);
    }

    /** Returns the length to which an array grows so as to hold this index. */
    static int roomFor(int index) {
        return index + index / 2 + 8;
    }

    Entry entry(int slot) {
        return new Entry(requireNonNull(entries[slot]));
    }

    int size() {
        return size;
    }

    long valueBytes() {
        return valueBytes;
    }

    int indexes() {
        return 1 + byPart.size();
    }

    /** Counts every key that has come in, so a list of the keys can tell when it lacks one. */
    long adds() {
        return adds;
    }

    /** Returns the slot that holds a full key, or {@link KeyIndex#NONE}. */
    int find(Entry fullKey) {
        return byKey.first(fullKey);
    }

    void prefetch(List<Step> steps) {
        byKey.prefetch(steps);
    }

    /** Returns the slots that match part of a key, or every slot for no part, in no set order. */
    List<Integer> match(Entry probe, int subset) {
        List<Integer> slots = new ArrayList<>();
        if (subset == 0) {
            for (int slot = 1; slot <= highest; slot++) {
                if (entries[slot] != null) {
                    slots.add(slot);
                }
            }
        } else {
            KeyIndex index = indexFor(subset);
            for (int slot = index.first(probe); slot != KeyIndex.NONE; slot = index.next(slot)) {
                slots.add(slot);
            }
        }
        return slots;
    }

    private KeyIndex indexFor(int subset) {
        KeyIndex index = byPart.get(subset);
        if (index == null) {
            if (byPart.size() == MOST_INDEXES) {
                byPart.remove(byPart.keySet().iterator().next());
            }
            index = new KeyIndex(key.part(subset), this::entry, false);
            for (int slot = 1; slot <= highest; slot++) {
                if (entries[slot] != null) {
                    index.add(slot, entry(slot));
                }
            }
            byPart.put(subset, index);
        }
        return index;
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

    /** An empty slot that is filled is the one freed last, if any is free: so it is in {@link #add}, and in reverse. */
    private void put(int slot, byte @Nullable [] bytes) {
        byte[] old = entries[slot];
        valueBytes += weight(bytes) - weight(old);
        if (old != null && bytes == null) {
            unindex(slot, new Entry(old));
        }
        entries[slot] = bytes;
        if (old == null && bytes != null) {
            index(slot, new Entry(bytes));
        }
    }

    private void index(int slot, Entry entry) {
        byKey.add(slot, entry);
        byPart.values().forEach(index -> index.add(slot, entry));
        freeCount = Math.max(freeCount - 1, 0);
        size++;
        adds++;
    }

    private void unindex(int slot, Entry entry) {
        byKey.remove(slot, entry);
        byPart.values().forEach(index -> index.remove(slot, entry));
        if (freeCount == free.length) {
            free = Arrays.copyOf(free, roomFor(freeCount));
        }
        free[freeCount++] = slot;
        size--;
    }

    private static long weight(byte @Nullable [] bytes) {
        return bytes == null ? 0 : bytes.length < LARGE_ENTRY ? bytes.length : 2L * bytes.length;
    }

    void commit() {
        if (changed.length > SMALL_JOURNAL) {
            changed = new int[SMALL_JOURNAL];
            before = new byte[SMALL_JOURNAL][];
        } else {
            Arrays.fill(before, 0, changes, null);
        }
        changes = 0;
    }

    void rollBack() {
        for (int change = changes - 1; change >= 0; change--) {
            put(changed[change], before[change]);
        }
        commit();
    }

    /** Writes the entries, and returns for each slot the number that it will have when read. */
    int[] write(DataOutput out) throws IOException {
        int[] renumbered = new int[highest + 1];
        out.writeInt(size);
        for (int slot = 1, written = 0; slot <= highest; slot++) {
            if (entries[slot] != null) {
                entry(slot).write(out);
                renumbered[slot] = ++written;
            }
        }
        return renumbered;
    }

    void read(DataInput in) throws IOException {
        for (int left = in.readInt(); left > 0; left--) {
            add(Entry.read(in));
            commit();
        }
    }
}
