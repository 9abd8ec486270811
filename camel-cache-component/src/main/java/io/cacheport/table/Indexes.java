package io.cacheport.table;

import io.cacheport.memory.HeapEstimates;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * The indexes that a table can do without: one for each subset of the key that is searched by, and one in key order for
 * pages. A search that finds none scans the slots instead. They are built and dropped only between requests.
 */
public final class Indexes {
    /** Stands for the index in key order. Each other index is identified by a bit mask of its key fields. */
    public static final int SORTED = 0;

    /** The most indexes, as each one slows every add. A key of five fields has 30 subsets. */
    private static final int MOST = 32;

    private final Key key;
    private final Slots slots;

    /** In the order in which they were built. The oldest is dropped first. */
    private final Map<Integer, KeyIndex> byPart = new LinkedHashMap<>();

    private @Nullable SortedIndex sorted;

    Indexes(Key key, Slots slots) {
        this.key = key;
        this.slots = slots;
    }

    /** Whether an index is there. */
    public boolean has(int index) {
        return index == SORTED ? sorted != null : byPart.containsKey(index);
    }

    /** Returns the most heap that building an index takes. */
    public long bytesToBuild(int index) {
        return (long) slots.highest() * (index == SORTED ? HeapEstimates.SORTED_INDEX_SLOT : HeapEstimates.INDEX_SLOT);
    }

    /** Builds an index, unless it is there. */
    public void build(int index) {
        if (has(index)) {
            return;
        }
        if (index == SORTED) {
            SlotList all = slots.select(entry -> true);
            slots.sortByKey(all);
            sorted = new SortedIndex(key, slots::entry, all);
            return;
        }
        if (byPart.size() == MOST) {
            dropOne();
        }
        KeyIndex part = new KeyIndex(key.part(index), slots::entry, false);
        slots.forEach(slot -> part.add(slot, slots.entry(slot)));
        byPart.put(index, part);
    }

    /** Drops an index, and returns whether there was one. */
    public boolean dropOne() {
        if (!byPart.isEmpty()) {
            byPart.remove(byPart.keySet().iterator().next());
            return true;
        }
        boolean had = sorted != null;
        sorted = null;
        return had;
    }

    /** Returns the heap that the indexes take. */
    public long bytes() {
        long bytes = sorted == null ? 0 : sorted.bytes();
        for (KeyIndex index : byPart.values()) {
            bytes += index.bytes();
        }
        return bytes;
    }

    void add(int slot, Entry entry) {
        byPart.values().forEach(index -> index.add(slot, entry));
        if (sorted != null) {
            sorted.add(slot, entry);
        }
    }

    void remove(int slot, Entry entry) {
        byPart.values().forEach(index -> index.remove(slot, entry));
        if (sorted != null) {
            sorted.remove(entry);
        }
    }

    /** Returns the slots that match a partial key, in no set order. An empty subset matches every slot. */
    SlotList match(Entry probe, int subset) {
        KeyIndex index = byPart.get(subset);
        if (index == null) {
            Key part = key.part(subset);
            return slots.select(entry -> part.same(probe, entry));
        }
        SlotList matches = new SlotList();
        for (int slot = index.first(probe); slot != KeyIndex.NONE; slot = index.next(slot)) {
            matches.add(slot);
        }
        return matches;
    }

    /** Returns the page of live slots whose keys follow {@code after}, or the first page if that is null. */
    Page page(@Nullable Entry after, int limit, IntPredicate isLive) {
        if (sorted != null) {
            Stream<Integer> above = StreamSupport.stream(
                    Spliterators.spliteratorUnknownSize(sorted.above(after), Spliterator.ORDERED), false);
            return Page.of(above.filter(isLive::test).map(slots::entry).iterator(), limit);
        }
        PriorityQueue<Entry> lowest = new PriorityQueue<>(key.reversed());
        slots.forEach(slot -> {
            Entry entry = slots.entry(slot);
            if (isLive.test(slot) && (after == null || key.compare(entry, after) > 0)) {
                lowest.add(entry);
                if (lowest.size() - 1 > limit) {
                    lowest.remove();
                }
            }
        });
        return Page.of(lowest.stream().sorted(key).iterator(), limit);
    }
}
