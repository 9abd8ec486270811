package io.cacheport.table;

import io.cacheport.memory.HeapEstimates;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * The indexes that a table can do without: one for each mix of key fields and indexed fields that is searched by, and one in
 * key order for pages. A search that finds none goes by a declared index, or else scans the slots. They are built and dropped only between requests.
 */
public final class Indexes {
    /** Stands for the index in key order. Each other index is identified by a bit mask of its fields in {@link #searchable}. */
    public static final int SORTED = 0;

    /** The most indexes, as each one slows every add. A key of five fields has 30 subsets. */
    private static final int MOST = 32;

    private record Part(Key fields, KeyIndex index, boolean readsData) {
        /** An entry that lacks one of the data fields is left out. */
        boolean holds(Entry entry) {
            return !readsData || fields.isIn(entry);
        }
    }

    private final Key key;
    private final Slots slots;

    /** The key fields, and then as many indexed fields as a mask has room for. */
    private final Key searchable;

    private final int keyMask;
    private final List<Field> unique;

    /** In the order in which they were built. The oldest is dropped first. */
    private final Map<Integer, Part> byPart = new LinkedHashMap<>();

    private @Nullable SortedIndex sorted;

    /** With a null sheet, only the key is searched by. */
    Indexes(Key key, @Nullable Sheet sheet, Slots slots) {
        this.key = key;
        this.slots = slots;
        this.keyMask =
                sheet == null ? -1 : -1 >>> (Integer.SIZE - sheet.keyFields().size());
        this.unique = sheet == null ? List.of() : sheet.lookups().unique();
        this.searchable = sheet == null
                ? key
                : new Key(Stream.concat(sheet.keyFields().stream(), sheet.lookups().indexed().stream())
                        .limit(Integer.SIZE)
                        .toList());
    }

    /** Returns the index that would serve a search by indexed fields, or 0 if one that is always there does as well. */
    int forWhere(Entry probe) {
        int subset = searchable.subsetIn(probe);
        boolean isServed = Integer.bitCount(subset) < 2
                || key.isIn(probe)
                || unique.stream().anyMatch(field -> probe.has(field.position()));
        return isServed ? 0 : subset;
    }

    /** Returns the index of the whole key if a search has that, or else the one of just its fields, if that has been built. */
    @Nullable
    KeyIndex ofWhere(Entry probe) {
        Part part = byPart.get(searchable.subsetIn(probe));
        return key.isIn(probe) ? slots.byKey : part == null ? null : part.index;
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
        Key fields = searchable.part(index);
        Part part = new Part(fields, new KeyIndex(fields, slots::entry, false), (index & ~keyMask) != 0);
        slots.forEach(slot -> {
            if (part.holds(slots.entry(slot))) {
                part.index.add(slot, slots.entry(slot));
            }
        });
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
        if (byPart.isEmpty()) {
            return bytes;
        }
        for (Part part : byPart.values()) {
            bytes += part.index.bytes();
        }
        return bytes;
    }

    void add(int slot, Entry entry, boolean keyIsNew) {
        for (Part part : byPart.values()) {
            if ((keyIsNew || part.readsData) && part.holds(entry)) {
                part.index.add(slot, entry);
            }
        }
        if (sorted != null && keyIsNew) {
            sorted.add(slot, entry);
        }
    }

    void remove(int slot, Entry entry, boolean keyGoes) {
        for (Part part : byPart.values()) {
            if ((keyGoes || part.readsData) && part.holds(entry)) {
                part.index.remove(slot, entry);
            }
        }
        if (sorted != null && keyGoes) {
            sorted.remove(entry);
        }
    }

    /** Returns the slots that match a partial key, in no set order. An empty subset matches every slot. */
    SlotList match(Entry probe, int subset) {
        Part built = byPart.get(subset);
        if (built == null) {
            Key part = key.part(subset);
            return slots.select(entry -> part.same(probe, entry));
        }
        KeyIndex index = built.index;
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
