package io.cacheport.shard;

import io.cacheport.memory.HeapEstimates;
import io.cacheport.table.Change;
import io.cacheport.table.ChangeRow;
import io.cacheport.table.Contents;
import io.cacheport.table.TablePart;
import java.util.List;

/**
 * A piece of what a shard holds, on its way into the table of another sheet. A shard gives and takes them in the order in
 * which they are declared here.
 */
public sealed interface Parcel {
    /** Estimates its size. */
    long bytes();

    /** Entries or remembered deletes, as of the beginning of the change. */
    record Entries(TablePart part, Contents.Frozen frozen) implements Parcel {
        @Override
        public long bytes() {
            long bytes = (long) Long.BYTES * frozen.times().length;
            for (byte[] entry : frozen.entries()) {
                bytes += Integer.BYTES + entry.length;
            }
            return bytes;
        }
    }

    /** There are no more {@link Entries}. */
    record EndOfEntries() implements Parcel {
        @Override
        public long bytes() {
            return 0;
        }
    }

    /** What has happened to the entries since, oldest first. */
    record Changes(List<Moment> moments) implements Parcel {
        @Override
        public long bytes() {
            return moments.stream().mapToLong(Moment::bytes).sum();
        }
    }

    /** The changes of one millisecond. */
    record Moment(long time, List<Change> changes) {
        long bytes() {
            long bytes = 0;
            for (Change change : changes) {
                bytes += HeapEstimates.KEPT_CHANGE + change.entry().size();
            }
            return bytes;
        }
    }

    /**
     * All else but the rows of the feeds, once no more writes are taken.
     *
     * @param ids a request log with the ids and offsets of every shard, or nothing if each entry stays on its shard
     * @param loadedAt as {@link LoadState} has it
     */
    @SuppressWarnings("ArrayRecordComponent") // it is passed on, and never compared
    record Rest(byte[] ids, List<FeedHead> feeds, long loadedAt, long clearedAt) implements Parcel {
        @Override
        public long bytes() {
            return ids.length;
        }
    }

    /** A feed without its rows, which have the numbers from {@code first} to before {@code next}. */
    record FeedHead(FeedKind kind, Feed.Standing standing, long first, long next) {}

    /** Rows that no route has taken yet. The feed that takes them gives them its own numbers. */
    record Rows(FeedKind kind, List<ChangeRow> rows) implements Parcel {
        @Override
        public long bytes() {
            return rows.stream().mapToLong(ChangeRow::bytes).sum();
        }
    }
}
