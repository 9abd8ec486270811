package io.cacheport.table;

import static java.util.Objects.requireNonNull;

import io.cacheport.memory.HeapEstimates;
import java.util.BitSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The matches of a large delete, sorted before the delete takes its shard's lock. Entries never change, so that needs no lock,
 * and an entry that is still in its slot later has the same place among the others. Any that has come meanwhile is merged in.
 */
public final class Presort implements AutoCloseable {
    /** Fewer matches are sorted under the lock in a few milliseconds. */
    static final int MANY = 10_000;

    private final Slots slots;
    private final Key key;
    private final SlotList matches;

    /** What each of the matches held. Nothing here has the table's size, as only the room of the reply is reserved. */
    private final byte[][] held;

    /** The places in {@link #matches}, by key. */
    private final SlotList order = new SlotList();

    private Presort(Slots slots, Key key, SlotList matches) {
        this.slots = slots;
        this.key = key;
        this.matches = matches;
        this.held = slots.packed(matches);
    }

    /** Whether a request is a lone delete by part of the key, with room for a large reply. It needs no lock. */
    public static boolean mayHelp(Table table, Request request) {
        return request.steps().size() == 1
                && request.steps().get(0) instanceof Step.Delete delete
                && !table.key().isIn(delete.entry())
                && hasRoomForRows(request, MANY);
    }

    /**
     * Gathers the matches of such a request, while the table does not change. Returns null if they are few, or will only be
     * measured.
     */
    public static @Nullable Presort of(Table table, Request request) {
        Entry probe = request.steps().get(0).entry();
        SlotList matches = table.indexes().match(probe, table.key().subsetIn(probe));
        return matches.size() >= MANY && hasRoomForRows(request, matches.size())
                ? new Presort(requireNonNull(table.parts(false).get(TablePart.ENTRIES)).slots, table.key(), matches)
                : null;
    }

    private static boolean hasRoomForRows(Request request, int rows) {
        return request.replyRoom().bytes() / HeapEstimates.MESSAGE_ENTRY >= rows;
    }

    /** Sorts, with no need of a lock, and lets the table use the result until this is closed. */
    public void run() {
        IntStream.range(0, held.length).forEach(order::add);
        KeySort.sort(order, key, place -> new Entry(held[place]));
        slots.presort = this;
    }

    @Override
    public void close() {
        slots.presort = null;
    }

    /** Sorts any slots by key. */
    void sort(SlotList wanted) {
        BitSet unchanged = new BitSet();
        for (int i = 0; i < held.length; i++) {
            if (slots.holds(matches.get(i), held[i])) {
                unchanged.set(matches.get(i));
            }
        }
        BitSet sorted = new BitSet();
        SlotList others = new SlotList();
        for (int i = 0; i < wanted.size(); i++) {
            int slot = wanted.get(i);
            if (unchanged.get(slot)) {
                sorted.set(slot);
            } else {
                others.add(slot);
            }
        }
        KeySort.sort(others, key, slots::entry);
        wanted.keep(0);
        int at = 0;
        for (int other = 0; other <= others.size(); other++) {
            int end = other == others.size() ? order.size() : placeOf(slots.entry(others.get(other)), at);
            for (; at < end; at++) {
                int slot = matches.get(order.get(at));
                if (sorted.get(slot)) {
                    wanted.add(slot);
                }
            }
            if (other < others.size()) {
                wanted.add(others.get(other));
            }
        }
    }

    /** Returns the first place, from one on, whose key is not below an entry's. */
    private int placeOf(Entry entry, int from) {
        int low = from;
        for (int high = order.size(); low < high; ) {
            int middle = (low + high) >>> 1;
            if (key.compare(new Entry(held[order.get(middle)]), entry) < 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }
}
