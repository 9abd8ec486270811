package io.cacheport.table;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/**
 * Part of a walk through a table.
 *
 * @param entries the entries, which are fewer than were asked for where they are large
 * @param lives the milliseconds left of each entry's own time to live, or 0; empty if none has one, or the walk does
 *     not say
 * @param hasMore whether others follow them
 */
public record Page(List<Entry> entries, List<Long> lives, boolean hasMore) {
    private static final int BYTES = 4 << 20;

    /** Takes up to {@code limit} entries, and stops after the entry that brings their values past a few megabytes. */
    public static Page of(Iterator<Entry> source, int limit) {
        List<Entry> entries = new ArrayList<>();
        for (long bytes = 0; source.hasNext() && entries.size() < limit && bytes <= BYTES; ) {
            Entry entry = source.next();
            entries.add(entry);
            bytes += entry.size();
        }
        return new Page(entries, List.of(), source.hasNext());
    }

    /** Returns a page of this one's entries from a place on, as {@link #of} cuts it. */
    public Page from(int place, int limit) {
        Page part = of(entries.listIterator(place), limit);
        return lives.isEmpty()
                ? part
                : new Page(part.entries, List.copyOf(lives.subList(place, place + part.entries.size())), part.hasMore);
    }

    /** Returns the last entry, of a page that has any. */
    public Entry last() {
        return entries.get(entries.size() - 1);
    }
}
