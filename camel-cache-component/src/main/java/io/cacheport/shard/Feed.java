package io.cacheport.shard;

import io.cacheport.shard.codec.StoredCodecs;
import io.cacheport.table.Action;
import io.cacheport.table.Change;
import io.cacheport.table.ChangeRow;
import io.cacheport.table.Entry;
import io.cacheport.table.Limits;
import io.cacheport.table.Stamp;
import java.io.DataInput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one port that no route has taken yet. They are part of the shard's state, so the backup and the database
 * have them too, with the same numbers.
 *
 * <p>A server that has a route takes the feed's lease with a commit. Once that is acknowledged, every row before it is
 * on the backup and in the database, and so may be given out. The server reads the oldest rows, and when its route is
 * done, notes how far it got in the commit that gives the lease back. If it dies instead, the lease runs out, and
 * another server reads the same rows.
 *
 * <p>A feed that is full holds writers up. That would last for ever once its route has been removed from every server,
 * so a full feed that nobody has asked about for minutes is an orphan, and is dropped. If a route comes after all, it
 * is given the whole table again. Removing a route ends the wait at once only if no other server could have one.
 *
 * <p>A feed exceeds its bound by one commit at most. If that commit replaces the table, see {@link FeedRows}.
 */
public final class Feed {
    private static final long MOST_BYTES = Math.min(16 << 20, Limits.HEAP_BYTES / 10);
    private static final long BATCH_BYTES = 1 << 20;
    private static final int BATCH_ROWS = 1000;
    private static final long LEASE_MILLIS = 10_000;
    private static final long ORPHAN_MILLIS = 5 * 60_000;
    static final long NOBODY = 0;

    /** Whether a route follows the feed, or once did. */
    public enum Standing {
        NEVER_FOLLOWED,
        FOLLOWED,
        DROPPED
    }

    final FeedKind kind;
    private final long mostBytes;
    private final FeedRows rows = new FeedRows();
    private Standing standing = Standing.NEVER_FOLLOWED;
    private long nextSequence = 1;
    private Stamp stamp = Stamp.NONE;

    /** Only rows before this sequence number may be given out: they were there when the lease was last taken. */
    private long published;

    private long reader = NOBODY;
    private long leasedAt;

    /** When a server with a route last asked. Only the owner knows, and a new owner starts again. */
    private volatile long wantedAt = Long.MAX_VALUE;

    Feed(FeedKind kind, int shards) {
        this.kind = kind;
        this.mostBytes = Math.max(MOST_BYTES / shards, BATCH_BYTES / 4);
    }

    Standing standing() {
        return standing;
    }

    boolean isFollowed() {
        return standing == Standing.FOLLOWED;
    }

    int size() {
        return rows.size();
    }

    long bytes() {
        return rows.heapBytes();
    }

    long packedBytes() {
        return rows.bytes();
    }

    boolean isFull() {
        return rows.bytes() > mostBytes;
    }

    void stamp(long time, @Nullable String user) {
        if (time != stamp.time() || !Objects.equals(user, stamp.user())) {
            stamp = new Stamp(time, user);
        }
    }

    void add(Change change, boolean loaded) {
        add(change, loaded, false);
    }

    /** Adds the row that says that every entry was removed. */
    void addClear() {
        rows.add(new ChangeRow(nextSequence++, Action.CLEARED, Entry.EMPTY, null, false, stamp), false);
    }

    /** Adds one of the rows that describe a whole new table. A written entry is shared with that table. */
    void addOfTable(Change change, boolean loaded) {
        add(change, loaded, change.kind().isWrite());
    }

    private void add(Change change, boolean loaded, boolean isShared) {
        if (kind.gives(change.kind().action())) {
            rows.add(
                    new ChangeRow(
                            nextSequence++,
                            change.kind().action(),
                            change.entry(),
                            change.before(),
                            loaded && !change.isDeparture(),
                            loaded || change.isDeparture() ? stamp.withoutUser() : stamp),
                    isShared);
        }
    }

    /** Whether a sender's change of a matching entry is still to be delivered. */
    boolean holds(Predicate<Entry> wanted) {
        return StreamSupport.stream(rows.spliterator(), false)
                .anyMatch(row -> !row.loaded() && row.action().isWriteOrDelete() && wanted.test(row.entry()));
    }

    /** Takes note that a server has a route. */
    void noteRoute(long now) {
        wantedAt = now;
    }

    /** Makes the feed an orphan at once, as the only server that could have a route has removed it. */
    void disown() {
        wantedAt = 0;
    }

    /** Starts the wait for a route, unless that has begun. */
    void noteTime(long now) {
        if (wantedAt > now) {
            wantedAt = now;
        }
    }

    boolean isOrphan(long now) {
        noteTime(now);
        return now - wantedAt > ORPHAN_MILLIS;
    }

    void changeOwner() {
        wantedAt = Long.MAX_VALUE;
    }

    boolean isFreeFor(long server, long now) {
        return reader == NOBODY || reader == server || Math.abs(now - leasedAt) > LEASE_MILLIS;
    }

    boolean isHeldBy(long server) {
        return reader == server;
    }

    void follow() {
        standing = Standing.FOLLOWED;
    }

    void drop() {
        lease(NOBODY, 0, Long.MAX_VALUE);
        standing = Standing.DROPPED;
    }

    /** Drops the rows up to a number, and gives the lease to a server or to nobody. */
    void lease(long server, long now, long delivered) {
        rows.removeThrough(delivered);
        reader = server;
        leasedAt = now;
        published = nextSequence;
    }

    /** Returns the oldest rows that may be given out. */
    List<ChangeRow> oldest() {
        List<ChangeRow> batch = new ArrayList<>();
        long size = 0;
        for (ChangeRow row : rows) {
            if (row.sequence() >= published || batch.size() == BATCH_ROWS || size > BATCH_BYTES) {
                break;
            }
            batch.add(row);
            size += row.bytes();
        }
        return batch;
    }

    boolean isLeased(long now) {
        return !isFreeFor(NOBODY, now);
    }

    Parcel.FeedHead head() {
        return new Parcel.FeedHead(kind, standing, nextSequence - rows.size(), nextSequence);
    }

    Iterator<ChangeRow> frozenRows() {
        return rows.frozen();
    }

    /** Has a new feed go on from another, whose rows it is yet to {@link #append}. */
    void begin(Parcel.FeedHead head) {
        standing = head.standing();
        nextSequence = head.first();
    }

    /** Adds a row of another feed, under its own next number. */
    void append(ChangeRow row) {
        rows.add(row.numbered(nextSequence++), false);
    }

    void addTo(Image image) {
        Iterator<ChangeRow> frozen = rows.frozen();
        image.add(out -> {
            StoredCodecs.FEED_STANDING.write(out, standing);
            out.writeLong(nextSequence);
            out.writeLong(published);
            out.writeLong(reader);
            out.writeLong(leasedAt);
            out.writeInt(rows.size());
        });
        image.add(rows.size(), (out, row) -> StoredCodecs.CHANGE_ROW.write(out, frozen.next()));
    }

    void read(DataInput in, int version) throws IOException {
        standing = StoredCodecs.FEED_STANDING.read(in);
        nextSequence = in.readLong();
        published = in.readLong();
        reader = in.readLong();
        leasedAt = in.readLong();
        for (int left = in.readInt(); left > 0; left--) {
            rows.add((version == 1 ? StoredCodecs.UNSTAMPED_ROW : StoredCodecs.CHANGE_ROW).read(in), false);
        }
    }
}
