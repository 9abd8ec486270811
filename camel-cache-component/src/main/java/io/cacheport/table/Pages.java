package io.cacheport.table;

import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Cuts a table's contents into pages, each at about the cost of its own entries. */
final class Pages {
    private static final int PAGE_BYTES = 4 << 20;

    private final Key key;
    private final Contents contents;

    /** The keys in order, as of the last time that a walk by key began. Later pages search it rather than sort. */
    private SoftReference<Entry[]> sorted = new SoftReference<>(new Entry[0]);

    private long addsWhenSorted;

    Pages(Key key, Contents contents) {
        this.key = key;
        this.contents = contents;
    }

    Page after(Page.Place place, int limit, long now) {
        return place instanceof Page.ByKey byKey
                ? byKey(byKey.key(), limit, now)
                : byAge((Page.ByAge) place, limit, now);
    }

    private Page byKey(Entry after, int limit, long now) {
        boolean starts = !key.isIn(after);
        Entry[] keys = sorted.get();
        if (keys == null || ((starts || keys.length == 0) && addsWhenSorted != contents.slots.adds())) {
            keys = sort();
        }
        int at = starts ? -1 : Arrays.binarySearch(keys, after, key);
        List<Entry> entries = new ArrayList<>();
        long bytes = 0;
        for (at = at < 0 ? -at - 1 : at + 1; at < keys.length; at++) {
            int slot = contents.slots.find(keys[at]);
            if (slot != KeyIndex.NONE && !contents.isExpired(slot, now)) {
                if (entries.size() == limit || bytes > PAGE_BYTES) {
                    return new Page(entries, new Page.ByKey(entries.get(entries.size() - 1)));
                }
                entries.add(contents.slots.entry(slot));
                bytes += contents.slots.entry(slot).size();
            }
        }
        return new Page(entries, null);
    }

    private Entry[] sort() {
        Entry[] keys = contents.slots.match(Entry.EMPTY, 0).stream()
                .map(contents.slots::entry)
                .toArray(Entry[]::new);
        Arrays.sort(keys, key);
        sorted = new SoftReference<>(keys);
        addsWhenSorted = contents.slots.adds();
        return keys;
    }

    private Page byAge(Page.ByAge place, int limit, long now) {
        Order order = contents.removal;
        int slot = key.isIn(place.hint()) ? contents.slots.find(place.hint()) : KeyIndex.NONE;
        if (slot == KeyIndex.NONE || order.stamp(slot) != place.stamp()) {
            slot = order.oldest();
            while (slot != Order.END && order.stamp(slot) < place.stamp()) {
                slot = order.after(slot);
            }
        }
        List<Entry> entries = new ArrayList<>();
        for (long bytes = 0; slot != Order.END; slot = order.after(slot)) {
            Entry entry = contents.slots.entry(slot);
            if (entries.size() == limit || bytes > PAGE_BYTES) {
                return new Page(entries, new Page.ByAge(order.stamp(slot), entry));
            }
            if (!contents.isExpired(slot, now)) {
                entries.add(entry);
                bytes += entry.size();
            }
        }
        return new Page(entries, null);
    }
}
