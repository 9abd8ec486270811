package io.cacheport.shard;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.cacheport.memory.HeapEstimates;
import io.cacheport.table.Change;
import io.cacheport.table.ChangeRow;
import io.cacheport.table.Contents;
import io.cacheport.table.Table;
import io.cacheport.table.TablePart;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Parcel}s that a shard has yet to give to a change of sheet: its entries as of the beginning, and what has
 * happened to them since. Only the owner has it, so after a move the change starts again.
 */
final class Outbox {
    private static final int PARCEL_ITEMS = 2000;
    private static final int PARCEL_BYTES = 512 << 10;

    private record Unread(FeedKind kind, Iterator<ChangeRow> rows) {}

    @GuardedBy("this")
    private final Deque<Parcel.Entries> parts = new ArrayDeque<>();

    /** How many entries of the first part have been given. */
    @GuardedBy("this")
    private int given;

    @GuardedBy("this")
    private boolean hasEndedEntries;

    @GuardedBy("this")
    private final Deque<Parcel.Moment> trail = new ArrayDeque<>();

    /** Null until the rest has been given. */
    @GuardedBy("this")
    private @Nullable Deque<Unread> feeds;

    @GuardedBy("this")
    private int lastNumber = -1;

    @GuardedBy("this")
    private List<Parcel> last = List.of();

    @GuardedBy("this")
    private long changes;

    Outbox(Table table) {
        table.parts(false).forEach((part, contents) -> {
            if (part == TablePart.ENTRIES || part == TablePart.DELETES) {
                synchronized (this) {
                    parts.add(new Parcel.Entries(part, contents.freeze()));
                }
            }
        });
    }

    synchronized void record(Commit commit) {
        for (Change change : commit.changes()) {
            Parcel.Moment moment = trail.peekLast();
            if (moment == null
                    || moment.time() != commit.time()
                    || moment.changes().size() == PARCEL_ITEMS) {
                moment = new Parcel.Moment(commit.time(), new ArrayList<>());
                trail.add(moment);
            }
            moment.changes().add(change);
            changes++;
        }
    }

    synchronized long bytes() {
        return changes * HeapEstimates.KEPT_CHANGE;
    }

    /**
     * Returns the next parcel, or none if there is no other yet. A read whose answer was lost gets the same again.
     *
     * @param number counts the reads
     * @param withIds whether the rest includes the request log
     * @return null if a read was missed
     */
    synchronized @Nullable List<Parcel> read(int number, ShardState shard, boolean isFenced, boolean withIds) {
        if (number == lastNumber + 1) {
            Parcel next = next(shard, isFenced, withIds);
            last = next == null ? List.of() : List.of(next);
            lastNumber = number;
        }
        return number == lastNumber ? last : null;
    }

    @GuardedBy("this")
    private @Nullable Parcel next(ShardState shard, boolean isFenced, boolean withIds) {
        if (!parts.isEmpty()) {
            return entries();
        }
        if (!hasEndedEntries) {
            hasEndedEntries = true;
            return new Parcel.EndOfEntries();
        }
        if (!trail.isEmpty()) {
            return changes();
        }
        if (!isFenced) {
            return null;
        }
        return feeds == null ? rest(shard, withIds) : rows(feeds);
    }

    @GuardedBy("this")
    private Parcel entries() {
        Parcel.Entries whole = parts.getFirst();
        List<byte[]> all = whole.frozen().entries();
        int from = given;
        for (long bytes = 0; given < all.size() && given - from < PARCEL_ITEMS && bytes < PARCEL_BYTES; given++) {
            bytes += all.get(given).length;
        }
        int each = whole.frozen().timesPerEntry();
        Contents.Frozen piece = new Contents.Frozen(
                List.copyOf(all.subList(from, given)),
                each,
                Arrays.copyOfRange(whole.frozen().times(), from * each, given * each));
        if (given == all.size()) {
            parts.removeFirst();
            given = 0;
        }
        return new Parcel.Entries(whole.part(), piece);
    }

    @GuardedBy("this")
    private Parcel changes() {
        List<Parcel.Moment> moments = new ArrayList<>();
        long left = changes;
        for (long bytes = 0; !trail.isEmpty() && left - changes < PARCEL_ITEMS && bytes < PARCEL_BYTES; ) {
            Parcel.Moment moment = trail.removeFirst();
            moments.add(moment);
            changes -= moment.changes().size();
            bytes += moment.bytes();
        }
        return new Parcel.Changes(moments);
    }

    @GuardedBy("this")
    private Parcel rest(ShardState shard, boolean withIds) {
        Deque<Unread> unread = new ArrayDeque<>();
        shard.feeds().all.forEach(feed -> unread.add(new Unread(feed.kind, feed.frozenRows())));
        feeds = unread;
        return new Parcel.Rest(
                withIds ? Image.bytesOf(shard.requestLog()::writeIds) : new byte[0],
                shard.feeds().all.stream().map(Feed::head).toList(),
                shard.source().loadedAt(),
                shard.clearedAt());
    }

    private static @Nullable Parcel rows(Deque<Unread> feeds) {
        feeds.removeIf(feed -> !feed.rows.hasNext());
        Unread feed = feeds.peekFirst();
        if (feed == null) {
            return null;
        }
        List<ChangeRow> rows = new ArrayList<>();
        for (long bytes = 0; feed.rows.hasNext() && rows.size() < PARCEL_ITEMS && bytes < PARCEL_BYTES; ) {
            ChangeRow row = feed.rows.next();
            rows.add(row);
            bytes += row.bytes();
        }
        return new Parcel.Rows(feed.kind, rows);
    }
}
