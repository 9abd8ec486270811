package io.cacheport.shard;

import io.cacheport.memory.HeapEstimates;
import io.cacheport.table.Action;
import io.cacheport.table.ChangeRow;
import io.cacheport.table.Entry;
import io.cacheport.table.Stamp;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;

/**
 * The rows of a {@link Feed}, oldest first, with numbers that rise by one.
 *
 * <p>One commit that replaces the table makes a row for each entry that differs, which may be very many. So a row is
 * not kept as an object, but as three references, and is put together when it is read. The rows of a swap then keep
 * only the old table's entries alive, with less overhead for each than that table had. So they fit in the room that the
 * old table took.
 */
final class FeedRows implements Iterable<ChangeRow> {

    private static final int ROWS_WORTH_SHRINKING = 1000;
    private static final int KINDS_OF_A_STAMP_BYTES = 96;
    private static final byte[] NO_ENTRY = {};

    /** What many rows have in common. {@code isShared} says that the table has the row's entry too. */
    private record Kind(Action action, boolean loaded, boolean isShared, Stamp stamp) {}

    /** The kinds of the rows with the latest stamp. They are so few that a search is faster than a hash. */
    private final List<Kind> knownKinds = new ArrayList<>();

    private Deque<Kind> kinds = new ArrayDeque<>(0);
    private Deque<byte[]> entries = new ArrayDeque<>(0);
    private Deque<byte[]> befores = new ArrayDeque<>(0);
    private long firstSequence;
    private long bytes;
    private long heapBytes;

    /**
     * Adds the row that follows the last.
     *
     * @param isShared whether the table has the row's entry, and is charged for its heap
     */
    void add(ChangeRow row, boolean isShared) {
        if (kinds.isEmpty()) {
            firstSequence = row.sequence();
        }
        if (kinds.isEmpty() || !kinds.getLast().stamp.equals(row.stamp())) {
            knownKinds.clear();
            heapBytes += heapOf(row.stamp());
        }
        kinds.add(kindOf(row, isShared));
        entries.add(row.entry().packed());
        befores.add(row.before() == null ? NO_ENTRY : row.before().packed());
        bytes += row.bytes();
        heapBytes += heapOf(row, isShared);
    }

    private Kind kindOf(ChangeRow row, boolean isShared) {
        for (int i = 0; i < knownKinds.size(); i++) {
            Kind known = knownKinds.get(i);
            if (known.action == row.action() && known.loaded == row.loaded() && known.isShared == isShared) {
                return known;
            }
        }
        Kind kind = new Kind(row.action(), row.loaded(), isShared, row.stamp());
        knownKinds.add(kind);
        return kind;
    }

    /** Drops the rows up to a number. */
    void removeThrough(long sequence) {
        boolean wasLarge = size() > ROWS_WORTH_SHRINKING;
        while (!kinds.isEmpty() && firstSequence <= sequence) {
            Kind kind = kinds.removeFirst();
            ChangeRow row = row(firstSequence++, kind, entries.removeFirst(), befores.removeFirst());
            bytes -= row.bytes();
            heapBytes -= heapOf(row, kind.isShared);
            if (kinds.isEmpty() || !kinds.getFirst().stamp.equals(kind.stamp)) {
                heapBytes -= heapOf(kind.stamp);
            }
        }
        if (wasLarge && size() <= ROWS_WORTH_SHRINKING) { // a deque never shrinks
            kinds = new ArrayDeque<>(kinds);
            entries = new ArrayDeque<>(entries);
            befores = new ArrayDeque<>(befores);
        }
    }

    private static ChangeRow row(long sequence, Kind kind, byte[] entry, byte[] before) {
        return new ChangeRow(
                sequence,
                kind.action,
                Entry.ofPacked(entry),
                before.length == 0 ? null : Entry.ofPacked(before),
                kind.loaded,
                kind.stamp);
    }

    /** A stamp is charged once for each run of rows that have it. */
    private static long heapOf(Stamp stamp) {
        return KINDS_OF_A_STAMP_BYTES + stamp.userBytes();
    }

    private static long heapOf(ChangeRow row, boolean isShared) {
        return HeapEstimates.FEED_ROW
                + (isShared ? 0 : HeapEstimates.ENTRY_ARRAY + row.entry().size())
                + (row.before() == null
                        ? 0
                        : HeapEstimates.ENTRY_ARRAY + row.before().size());
    }

    int size() {
        return kinds.size();
    }

    /** Returns the size of the rows once they are put together, which is also the most that they take in a move. */
    long bytes() {
        return bytes;
    }

    /** Estimates the heap that the rows take beside the table. */
    long heapBytes() {
        return heapBytes;
    }

    /** Returns a one-time iterator over the rows as they are now. It copies only the references. */
    Iterator<ChangeRow> frozen() {
        return rows(new ArrayDeque<>(kinds), new ArrayDeque<>(entries), new ArrayDeque<>(befores), firstSequence);
    }

    @Override
    public Iterator<ChangeRow> iterator() {
        return rows(kinds, entries, befores, firstSequence);
    }

    private static Iterator<ChangeRow> rows(
            Deque<Kind> kinds, Deque<byte[]> entries, Deque<byte[]> befores, long first) {
        Iterator<Kind> kind = kinds.iterator();
        Iterator<byte[]> entry = entries.iterator();
        Iterator<byte[]> before = befores.iterator();
        return new Iterator<>() {
            private long sequence = first;

            @Override
            public boolean hasNext() {
                return kind.hasNext();
            }

            @Override
            public ChangeRow next() {
                return row(sequence++, kind.next(), entry.next(), before.next());
            }
        };
    }
}
