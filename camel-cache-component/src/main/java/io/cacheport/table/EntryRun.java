package io.cacheport.table;

import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import java.util.RandomAccess;
import java.util.function.Function;

/**
 * A list with a run of elements that are made from their entries each time they are read. It holds the rows and changes of a
 * large delete: making millions of objects, and the collector's copying of them, would hold up the shard's lookups. It can
 * only be added to.
 */
public final class EntryRun<T> extends AbstractList<T> implements RandomAccess {
    private final List<T> before;
    private final int start;
    private final byte[][] entries;
    private final Function<Entry, T> elementOf;
    private final List<T> after = new ArrayList<>(0);

    private EntryRun(List<T> before, byte[][] entries, Function<Entry, T> elementOf) {
        this.before = before;
        this.start = before.size();
        this.entries = entries;
        this.elementOf = elementOf;
    }

    /** Adds an element for each packed entry, and returns the list to use from then on. */
    public static <T> List<T> append(List<T> list, byte[][] entries, Function<Entry, T> elementOf) {
        // Each run at least doubles the list, so runs never nest deeply.
        if (entries.length > list.size()) {
            return new EntryRun<>(list, entries, elementOf);
        }
        for (byte[] entry : entries) {
            list.add(elementOf.apply(new Entry(entry)));
        }
        return list;
    }

    @Override
    public T get(int index) {
        if (index < start) {
            return before.get(index);
        }
        int inRun = index - start;
        return inRun < entries.length ? elementOf.apply(new Entry(entries[inRun])) : after.get(inRun - entries.length);
    }

    @Override
    public boolean add(T element) {
        return after.add(element);
    }

    @Override
    public int size() {
        return start + entries.length + after.size();
    }
}
