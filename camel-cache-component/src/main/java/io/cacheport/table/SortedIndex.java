package io.cacheport.table;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Every slot in ascending key order, in short blocks, so that a search costs a logarithm and a change moves one block. */
final class SortedIndex {
    private static final int BLOCK = 256;

    /** Never empty while it is in the index. */
    private static final class Block {
        final int[] slots = new int[BLOCK];
        int size;
    }

    private final Key key;
    private final IntFunction<Entry> entries;
    private final List<Block> blocks = new ArrayList<>();

    SortedIndex(Key key, IntFunction<Entry> entries, SlotList sorted) {
        this.key = key;
        this.entries = entries;
        for (int i = 0; i < sorted.size(); i++) {
            if (i % BLOCK == 0) {
                blocks.add(new Block());
            }
            Block last = blocks.get(blocks.size() - 1);
            last.slots[last.size++] = sorted.get(i);
        }
    }

    long bytes() {
        return blocks.size() * (BLOCK * 4L + 48);
    }

    void add(int slot, Entry entry) {
        int place = blockOf(entry);
        if (blocks.isEmpty()) {
            blocks.add(new Block());
        }
        Block block = blocks.get(place);
        if (block.size == BLOCK) {
            Block upper = new Block();
            upper.size = BLOCK / 2;
            block.size = BLOCK / 2;
            System.arraycopy(block.slots, block.size, upper.slots, 0, upper.size);
            blocks.add(place + 1, upper);
            block = isAbove(upper.slots[0], entry) ? block : upper;
        }
        int at = firstAbove(block, entry);
        System.arraycopy(block.slots, at, block.slots, at + 1, block.size++ - at);
        block.slots[at] = slot;
    }

    /** Takes out the slot that still holds this entry. */
    void remove(Entry entry) {
        int place = blockOf(entry);
        Block block = blocks.get(place);
        int after = firstAbove(block, entry);
        System.arraycopy(block.slots, after, block.slots, after - 1, block.size-- - after);
        if (block.size == 0) {
            blocks.remove(place);
        }
    }

    /**
     * Returns the slots whose keys are above an entry's, or all slots for null. The iterator is valid until the next
     * change.
     */
    Iterator<Integer> above(@Nullable Entry entry) {
        return new Iterator<>() {
            private int place = entry == null ? 0 : blockOf(entry);
            private int at = entry == null || blocks.isEmpty() ? 0 : firstAbove(blocks.get(place), entry);

            @Override
            public boolean hasNext() {
                if (place < blocks.size() && at == blocks.get(place).size) {
                    place++;
                    at = 0;
                }
                return place < blocks.size();
            }

            @Override
            public Integer next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                return blocks.get(place).slots[at++];
            }
        };
    }

    /**
     * Returns the last slot whose key is below an entry's, or with {@code orEqual} not above it; or
     * {@link KeyIndex#NONE}.
     */
    int lastBelow(Entry entry, boolean orEqual) {
        IntPredicate isPast = slot -> key.compare(entries.apply(slot), entry) >= (orEqual ? 1 : 0);
        int place = first(blocks.size(), each -> isPast.test(blocks.get(each).slots[0])) - 1;
        if (place < 0) {
            return KeyIndex.NONE;
        }
        Block block = blocks.get(place);
        return block.slots[first(block.size, at -> isPast.test(block.slots[at])) - 1];
    }

    /** Returns the last block that starts at or below a key, or else the first. */
    private int blockOf(Entry entry) {
        return Math.max(first(blocks.size(), place -> isAbove(blocks.get(place).slots[0], entry)) - 1, 0);
    }

    private int firstAbove(Block block, Entry entry) {
        return first(block.size, at -> isAbove(block.slots[at], entry));
    }

    private boolean isAbove(int slot, Entry entry) {
        return key.compare(entries.apply(slot), entry) > 0;
    }

    /** Binary search: returns the first index from which a test holds, or the size. */
    private static int first(int size, IntPredicate holds) {
        int low = 0;
        for (int high = size; low < high; ) {
            int middle = (low + high) >>> 1;
            if (holds.test(middle)) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }
}
