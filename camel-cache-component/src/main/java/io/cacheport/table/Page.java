package io.cacheport.table;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/**
 * Part of a walk through a table.
 *
 * @param entries the entries, which are fewer than were asked for where they are large
 * @param hasMore whether others follow them
 */
public record Page(List<Entry> entries, boolean hasMore) {
    private static final int BYTES = 4 << 20;

    /** Takes up to so many entries, and none after the one that brings their values past a few megabytes. */
    public static Page of(Iterator<Entry> source, int limit) {
        List<Entry> entries = new ArrayList<>();
        for (long bytes = 0; source.hasNext() && entries.size() < limit && bytes <= BYTES; ) {
            Entry entry = source.next();
            entries.add(entry);
            bytes += entry.size();
        }
        return new Page(entries, source.hasNext());
    }

    /** Returns the last entry, of a page that has any. */
    public Entry last() {
        return entries.get(entries.size() - 1);
    }
}
