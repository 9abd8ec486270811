package io.cacheport.table;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.zip.CRC32C;

/**
 * What replacing a table would do to its entries.
 *
 * @param examples some of the changes of each kind: deletes, then updates, then adds
 * @param checksum of what it would overwrite or delete. It differs after a write that the new table would undo
 */
public record ReplacePreview(Replaced counts, List<Change> examples, long checksum) {
    /** No entries. */
    public static final ReplacePreview NONE = new ReplacePreview(Replaced.NONE, List.of(), 0);

    private static final List<ChangeKind> KINDS = List.of(ChangeKind.DELETED, ChangeKind.UPDATED, ChangeKind.ADDED);
    private static final int MOST_OF_A_KIND = 100;
    private static final int BYTES_OF_A_KIND = 128 << 10;

    /** Returns the preview of two shards together. */
    public ReplacePreview plus(ReplacePreview other) {
        Tally both = new Tally();
        examples.forEach(both);
        other.examples.forEach(both);
        return new ReplacePreview(counts.plus(other.counts), both.examples(), checksum + other.checksum);
    }

    /** Counts changes, and keeps the first of each kind that are small enough. */
    static final class Tally implements Consumer<Change> {
        private final long[] counts = new long[KINDS.size()];
        private final long[] bytes = new long[KINDS.size()];
        private final List<List<Change>> kept =
                KINDS.stream().<List<Change>>map(kind -> new ArrayList<>()).toList();
        private long checksum;

        @Override
        public void accept(Change change) {
            int kind = KINDS.indexOf(change.kind());
            Entry before = change.before();
            long size = change.entry().size() + (before == null ? 0L : before.size());
            counts[kind]++;
            checksum += checksumOf(change);
            if (kept.get(kind).size() < MOST_OF_A_KIND && bytes[kind] + size <= BYTES_OF_A_KIND) {
                kept.get(kind).add(change);
                bytes[kind] += size;
            }
        }

        /** Only the entry that would be lost counts, as a new one may have the time in a computed field. */
        private static long checksumOf(Change change) {
            Entry lost = change.kind() == ChangeKind.DELETED ? change.entry() : change.before();
            if (lost == null) {
                return 1;
            }
            CRC32C sum = new CRC32C();
            sum.update(lost.packed());
            return sum.getValue();
        }

        private List<Change> examples() {
            return kept.stream().flatMap(List::stream).toList();
        }

        /** Returns the preview for a table that has so many entries now. */
        ReplacePreview of(long stored) {
            long deleted = counts[KINDS.indexOf(ChangeKind.DELETED)];
            long updated = counts[KINDS.indexOf(ChangeKind.UPDATED)];
            long added = counts[KINDS.indexOf(ChangeKind.ADDED)];
            return new ReplacePreview(
                    new Replaced(added, updated, stored - deleted - updated, deleted), examples(), checksum);
        }
    }
}
